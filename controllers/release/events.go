package release

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/workload"
)

// events are what can happen to a release in any stage. Next applies them in this order, and retried once the stages have acted.
// Those that people cause are:
//
//	new code                    a new release: Waiting, with SkipGates inside rollbackWindow
//	the good code again         Promoting, with SkipGates; a postDeploy that it still owes follows
//	new config, the good code   a new release: Waiting; with onConfigChange: Restart, only a restart
//	new config, other code      both sides restart, and so does the step; likewise for a Secret, see secretChanged
//	a gate is edited            a new attempt, for a preDeploy yet to pass, the steps being taken, or the hook that failed
//	rollback is set             that revision is good, and Failed, with RolledBack; its removal is a new attempt
//	abort                       Failed, with ReleaseAborted or, from Promoting on, RolledBack
//	retry, in Failed            a new attempt: Waiting; a preDeploy that has passed does not run again
var events = []func(*view, *record.Record) decision{
	unrecordedFailure,
	processFailed,
	owedHookEnded,
	targetRolledOut,
	podsShowGood,
	secretChanged,
	recordLost,
	specChanged,
	gateEdited,
	rollbackChanged,
	aborted,
}

// unrecordedFailure restores a failure that the last pass acted on but could not record. The pods
// that showed it are gone by now, so without it the release would start them again.
func unrecordedFailure(v *view, r *record.Record) decision {
	last := v.PendingRecord
	if last == nil || last.Stage != record.Failed || r.Stage == record.Failed || last.Name() != r.Name() {
		return stay()
	}
	r.Unverified = cmp.Or(last.Unverified, r.Unverified)
	return failWith(r, *last.Failure)
}

// processFailed notes which processes have failed on the stable pods' revision, until that has earned being good.
func processFailed(v *view, r *record.Record) decision {
	earlier := r.Failing
	if r.Failing = (record.Failing{}); !v.stable.HasStarted() || r.Good != nil && r.Good.ID == v.stable.Revision() && r.Provisional == nil {
		return stay()
	}
	id := v.stable.Revision()
	if entry := history.Find(v.History.Stored, id); r.Stage == "" && entry != nil {
		earlier.Processes = entry.Failing
	} else if earlier.Revision != id {
		earlier.Processes = nil
	}
	if processes := diagnose.Failing(earlier.Processes, id, workload.All(v.Children), v.Pods, v.Now); len(processes) > 0 {
		r.Failing = record.Failing{Revision: id, Processes: processes}
	}
	return stay()
}

// owedHookEnded notes what has become of a postDeploy Job that outlives its release, before that is pruned.
func owedHookEnded(v *view, r *record.Record) decision {
	if r.Owed == nil {
		return stay()
	}
	if job := object.Get[*batchv1.Job](v.Children, r.Owed.Job.Name); workload.JobEndedAs(job, batchv1.JobComplete) {
		hook := cmp.Or(job.Labels[appv1.LabelProcess], appv1.TaskPostDeploy)
		r.Owed = new(*r.Owed)
		r.Owed.Jobs = object.Merge(r.Owed.Jobs, map[string]string{hook: job.Name})
		if left := (&record.Record{Passed: record.Passed{Jobs: r.Owed.Jobs}}); len(left.DueHooks(v.App, appv1.TaskPostDeploy)) == 0 {
			r.Owed = nil
		}
	} else if workload.JobEndedAs(job, batchv1.JobFailed) {
		r.Owed = new(*r.Owed)
		r.Owed.Job.Failed = true
	}
	return stay()
}

// targetRolledOut makes the target good before the spec is read, as that may already ask for the next revision.
func targetRolledOut(v *view, r *record.Record) decision {
	if awaitsOnlyPods(v, r) && targetIsRolledOut(v, r) {
		return finish(v, r)
	}
	return stay()
}

// podsShowGood takes the revision that the pods run as the one to go back to, even if some are
// down: at the first record, and when newer code comes before the target has finished.
func podsShowGood(v *view, r *record.Record) decision {
	wasPromoted := r.Stage.Traits().Promoted || r.Failure != nil && r.Failure.Stage.Traits().Promoted
	overtaken := (awaitsOnlyPods(v, r) || awaitsItsVerify(v, r)) && r.Target.Code != v.Want.Code
	if r.Stage.Traits().Promoted && r.UnderWay() && verifyIsDue(v, r) {
		r.Unverified = r.Target.ID
	} else if r.Stage == "" && historyDoubts(v) {
		r.Unverified = v.stable.Revision()
	}
	switch {
	case r.Good == nil && !wasPromoted && r.Unverified == "" && onOneRevision(v, r):
		takeRunning(v, r)
	case overtaken && v.stable.HasStarted() && v.stable.Revision() == r.Target.ID && (r.Good == nil || r.Good.ID != r.Target.ID):
		keepOvertaken(v, r)
	case r.Provisional == nil:
	case provisionalHasFailed(v, r):
		dropProvisional(v, r)
	case len(r.Failing.Processes) == 0 && !owesVerify(v, r) && v.stable != nil && v.stable.Runs() && allRun(v, r, r.Good.ID, isRolledOut):
		r.Provisional = nil
	}
	if r.Good != nil && r.Good.Code == "" && v.Want.IDWith(r.Config.Good) == r.Good.ID {
		r.Good.Code = v.Want.Code
	}
	if r.Good != nil && r.Good.Code == v.Want.Code {
		// What is not code, such as a Service's ports, follows the spec for as long as the code is the same.
		r.Good.Contents = v.Want.Contents
	}
	return stay()
}

// specChanged starts a release if the spec's code, or its config alone, calls for one.
// Otherwise it gives each side the config that its own pods refer to.
func specChanged(v *view, r *record.Record) decision {
	switch {
	case r.Good != nil && r.Good.Code == v.Want.Code:
		return followGoodCodesConfig(v, r)
	case r.Target.Code != v.Want.Code:
		return startRelease(v, r, firstStamps(v, r))
	}
	restampBothSides(v, r)
	return stay()
}

// gateEdited begins a new attempt: a corrected hook is run afresh, and changed steps are taken from the first.
func gateEdited(v *view, r *record.Record) decision {
	hashes, traits, failure := gateHashes(v, r), r.Stage.Traits(), ptr.Deref(r.Failure, record.Failure{})
	hookFailed := failure.Reason == appv1.ReasonHookFailed
	switch {
	case hookFailed && isInWindow(v, r):
		r.SkipGates = true
	case (hookFailed || r.Stage != record.Failed && !traits.Promoted) && !r.Passed.PreDeploy && r.GateHashes.PreDeploy != hashes.PreDeploy:
	case traits.InStep && (r.GateHashes.Steps != hashes.Steps || r.Step.Index > len(v.steps)):
	case failure.Reason == appv1.ReasonVerifyFailed && r.Job.Hash != object.Hash(v.App.Spec.Verify()):
	default:
		if r.Step.Index == 0 {
			r.GateHashes.Steps = hashes.Steps
		}
		return stay()
	}
	return newAttempt(v, r)
}

// retried obeys each value of the retry annotation once.
func retried(v *view, r *record.Record) decision {
	nonce := v.App.Annotations[appv1.AnnotationRetry]
	if nonce == "" || nonce == r.Seen.Retry {
		return stay()
	}
	if r.Seen.Retry = nonce; r.Stage == record.Failed {
		d := newAttempt(v, r)
		r.Target.RetriedBy = v.App.Commander(appv1.AnnotationRetry)
		return d.saying(appv1.EventReleaseStarted, "Trying again, as revision %s%s", r.Name(), by(v, appv1.AnnotationRetry))
	}
	if r.Stage == record.PostDeploy && r.Job.Failed {
		rerunPostDeploy(v, r)
		return moveTo(record.PostDeploy)
	}
	return stay()
}

// aborted fails the attempt that the abort annotation names. Once the stable pods have the target, that needs another good revision.
func aborted(v *view, r *record.Record) decision {
	if v.App.Annotations[appv1.AnnotationAbort] != r.Name() || !r.UnderWay() {
		return stay()
	}
	if r.Provisional != nil && r.Good.ID == r.Target.ID {
		dropProvisional(v, r)
	}
	failure := failureOf(v, r, appv1.ReasonReleaseAborted, "a person aborted it"+by(v, appv1.AnnotationAbort))
	failure.Aborted, failure.By = true, v.App.Commander(appv1.AnnotationAbort)
	if r.Stage.Traits().Promoted {
		if !canGoBack(r) {
			return stay()
		}
		failure.Reason = appv1.ReasonRolledBack
	}
	return failWith(r, failure)
}
