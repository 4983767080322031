package release

import (
	batchv1 "k8s.io/api/batch/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/record"
)

// postDeploy runs the Job of each postDeploy hook in turn. The target runs, and is good already, so the hook cannot fail the release.
//
//	the Job has succeeded, or the hook is removed   the next hook, or Complete
//	the app is stopped, or a write is refused       stay; a Job that has begun goes on
//	the Job has failed                              stay, stalled, until a retry or an edit of the hook runs another
func postDeploy(v *view, r *record.Record) decision {
	due := r.DueHooks(v.App, appv1.TaskPostDeploy)
	switch {
	case len(due) == 0:
		r.Job.Failed = false
		return moveTo(record.Complete)
	case v.App.Spec.Stopped || v.Hold.Refused:
		return stay()
	case r.Job.Failed && r.Job.Hash != due[0].Hash():
		rerunPostDeploy(v, r)
	}
	if r.Job.Name != r.JobName(v.App, due[0].Name) {
		return startHook(v, r, record.PostDeploy)
	}
	r.Job.Hash = due[0].Hash()
	const failure = "Revision %s is released, but its postDeploy hook did not succeed; read: kubectl logs job/%s"
	switch outcome := jobOutcome(v, r); {
	case r.Job.Failed:
		return waitFor(appv1.ReasonHookFailed, failure, r.Name(), r.Job.Name).stalled()
	case outcome == batchv1.JobFailed:
		r.Job.Failed = true
		return moveTo(record.PostDeploy).saying(appv1.ReasonHookFailed, failure, r.Name(), r.Job.Name)
	case outcome == batchv1.JobComplete && passHook(v, r):
		return jobSucceeded(r, record.Complete)
	case outcome == batchv1.JobComplete:
		return jobSucceeded(r, record.PostDeploy)
	}
	return runJob(v, r)
}

// rerunPostDeploy gives the hook a Job of another name, and leaves the release finished.
func rerunPostDeploy(v *view, r *record.Record) {
	r.Job.Failed = false
	nameAttempt(v, r)
}
