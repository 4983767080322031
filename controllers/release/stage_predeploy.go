package release

import (
	batchv1 "k8s.io/api/batch/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/record"
)

// preDeploy runs the Job of the first preDeploy hook that is due. The good revision runs.
//
//	the app is stopped or held   stay; a Job that has begun goes on. A freeze holds only the stage after
//	the Job has succeeded        Waiting, which comes back for the next
//	the Job has failed           Failed, with HookFailed
//	the hook is edited           Waiting, as a new attempt: see the event gateEdited
func preDeploy(v *view, r *record.Record) decision {
	if !preDeployIsDue(v, r) {
		return moveTo(record.Waiting)
	}
	if v.App.Spec.Stopped || v.Hold.Level >= hold.NoAdvance && !v.Hold.Waivable {
		return decision{wait: waitOf(v.Hold)}
	}
	if d, waits := awaitEarlierHook(v, r, appv1.TaskPreDeploy); waits {
		return d
	}
	switch jobOutcome(v, r) {
	case batchv1.JobComplete:
		if r.Passed.PreDeploy = passHook(v, r); !r.Passed.PreDeploy {
			r.GateHashes.PreDeploy = gateHashes(v, r).PreDeploy
		}
		return jobSucceeded(r, record.Waiting)
	case batchv1.JobFailed:
		return hookFailed(v, r, appv1.ReasonHookFailed)
	}
	return runJob(v, r)
}
