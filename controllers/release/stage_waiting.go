package release

import (
	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/snapshot"
)

// waiting chooses the next gate. The good revision runs.
//
//	the app is stopped or held        stay
//	the code is known to be good      Promoting
//	an earlier migration runs         stay
//	the preDeploy hook is due         PreDeploy, which comes back here
//	no canary is due                  Promoting
//	the canary cannot start yet       stay
//	otherwise                         Canary, at its first step
func waiting(v *view, r *record.Record) decision {
	if v.App.Spec.Stopped || v.Hold.Level >= hold.NoAdvance {
		return decision{wait: waitOf(v.Hold)}
	}
	if r.SkipGates {
		return moveTo(record.Promoting)
	}
	if d, waits := awaitEarlierHook(v, r, appv1.TaskPreDeploy); waits {
		return d
	}
	switch {
	case preDeployIsDue(v, r):
		r.LastPreDeploy = r.JobName(v.App, appv1.TaskPreDeploy)
		return startHook(v, r, record.PreDeploy)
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
	return v.App.Spec.PreDeploy() != nil && !r.Passed.PreDeploy
}

// canaryIsDue is false for a first install, and for a release that changes only additional
// processes, in which a canary would try nothing new.
func canaryIsDue(v *view, r *record.Record) bool {
	if len(v.steps) == 0 || r.Good == nil {
		return len(v.steps) > 0 && v.stable.HasStarted()
	}
	return len(v.Want.Templates)+len(r.Good.Templates) == 2 ||
		object.Hash(v.Want.Stamped(r.Config.Target).Main()) != object.Hash(r.Good.Stamped(r.Config.Good).Main())
}
