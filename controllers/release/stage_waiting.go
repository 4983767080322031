package release

import (
	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/snapshot"
)

// waiting chooses the next gate. The good revision runs.
//
//	the app is stopped or held        stay
//	the code is known to be good      Promoting
//	an earlier migration runs         stay
//	the preDeploy hook is due         PreDeploy, which comes back here
//	no canary is due, or it is waived Promoting
//	the canary cannot start yet       stay
//	otherwise                         Canary, at its first step
func waiting(v *view, r *record.Record) decision {
	if held := v.holdOf(r); v.App.Spec.Stopped || held.Level >= hold.NoAdvance {
		return decision{wait: waitOf(held)}
	}
	if r.SkipGates {
		return moveTo(record.Promoting)
	}
	if d, waits := awaitEarlierHook(v, r, appv1.TaskPreDeploy); waits {
		return d
	}
	switch {
	case preDeployIsDue(v, r):
		r.LastPreDeploy = r.DueJob(v.App, appv1.TaskPreDeploy)
		return startHook(v, r, record.PreDeploy)
	case !canaryIsDue(v, r) && isPromotedFully(v, r):
		return promote(v, r)
	case !canaryIsDue(v, r):
		return moveTo(record.Promoting)
	case v.network.OrphansServe(r.Good != nil):
		return waitFor(appv1.ReasonCanaryStarting, "Waiting for the new Deployment to have a ready pod").until(v.Now.Add(snapshot.Poll))
	}
	if d, waits := awaitSeparateTracks(v); waits {
		return d
	}
	return enterStep(v, r, 1)
}

func preDeployIsDue(v *view, r *record.Record) bool {
	return !r.Passed.PreDeploy && len(r.DueHooks(v.App, appv1.TaskPreDeploy)) > 0
}
