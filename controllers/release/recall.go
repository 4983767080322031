package release

import (
	"slices"
	"strings"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
)

// A record can be deleted. The history then still knows what has failed, so that it does not ship after all.

// historyDoubts reports whether the stable pods have a revision that has failed, even in one process, or has yet to pass its verify hook.
func historyDoubts(v *view) bool {
	if !v.stable.HasStarted() {
		return false
	}
	entry := history.Find(v.History.Stored, v.stable.Revision())
	return entry != nil && !entry.WasGood() && (entry.HasFailed() || len(entry.Failing) > 0 || v.App.Spec.Verify() != nil)
}

// recordLost begins a record where the history has left the spec's revision, if that was at a failure.
func recordLost(v *view, r *record.Record) decision {
	if r.Stage != "" || len(v.History.Stored) == 0 || v.History.Stored[0].Code != v.Want.Code {
		return stay()
	}
	last := v.History.Stored[0]
	recalled := record.Record{Target: record.Target{ID: last.Revision, Code: last.Code, Attempt: max(1, last.Attempt), Started: last.Started}}
	if owed := recallHooks(v, &recalled, appv1.TaskPostDeploy); owed != nil && r.Good != nil && r.Good.ID == last.Revision {
		r.Owed = owed
		return owedHookEnded(v, r)
	}
	if r.Good == nil && len(last.Failing) > 0 {
		recallGood(v, r)
	}
	// A failure of the good code was one of its config, which may be other by now.
	if !last.HasFailed() || r.Good != nil && r.Good.Code == last.Code && (last.Revision != v.Want.ID || last.Revision == r.Good.ID) {
		return stay()
	}
	if r.Good == nil {
		recallGood(v, r)
	}
	r.Target, r.Config.Target, r.GateHashes = recalled.Target, firstStamps(v, r), gateHashes(v, r)
	r.Failure = &record.Failure{Stage: record.Waiting, Reason: last.Outcome, Message: last.Message, At: last.Finished}
	switch last.Outcome {
	case appv1.ReasonHookFailed:
		if last := recallHooks(v, r, appv1.TaskPreDeploy); last != nil && len(last.Jobs) > 0 {
			r.Passed.Jobs = last.Jobs
		}
		r.Job.Name, r.GateHashes = r.DueJob(v.App, appv1.TaskPreDeploy), gateHashes(v, r)
	case appv1.ReasonVerifyFailed:
		r.Job = record.Job{Name: r.JobName(v.App, appv1.TaskVerify), Hash: object.Hash(v.App.Spec.Verify())}
	}
	return moveTo(record.Failed)
}

// recallGood takes the good revision that the workloads have been given, or else the last one.
func recallGood(v *view, r *record.Record) {
	good := slices.DeleteFunc(history.Read(v.App, v.Children), func(e history.Entry) bool { return !e.Good() || e.Code == v.Want.Code })
	switch {
	case v.stable.HasStarted() && history.Find(good, v.stable.Revision()) != nil:
		takeRunning(v, r)
	case len(good) > 0:
		r.Good, r.Config.Good = good[0].AsRevision(), stampsIn(v, *good[0].Contents)
	}
}

// dropProvisional goes back to the revision that was good before the provisional one, if the history has it.
func dropProvisional(v *view, r *record.Record) {
	if entry := history.Find(history.Read(v.App, v.Children), r.Provisional.Shown); entry != nil && entry.Good() {
		r.Good, r.Config.Good, r.Provisional, r.Owed = entry.AsRevision(), stampsIn(v, *entry.Contents), nil, nil
	}
}

// commandedAttempt returns the attempt at a revision that an abort or a rollback names, or 0. With neither
// a record nor a history of that revision, the command is all that is left of its failure.
func commandedAttempt(v *view, id string) int {
	rolledBack, _, _ := strings.Cut(v.App.Annotations[appv1.AnnotationRollback], "/")
	for _, name := range []string{rolledBack, v.App.Annotations[appv1.AnnotationAbort]} {
		if t := (record.Transition{Release: name}); t.Revision() == id && history.Find(v.History.Stored, id) == nil {
			return t.Attempt()
		}
	}
	return 0
}

// recallHooks returns where an attempt's hooks with a task label stand by their Jobs, or nil if it has none.
func recallHooks(v *view, attempt *record.Record, task string) (owed *record.OwedHook) {
	passed := map[string]string{}
	for _, hook := range v.App.HooksOf(task) {
		job := attempt.JobName(v.App, hook.Name)
		if v.Children[object.Ref{Kind: "Job", Name: job}] != nil {
			owed = &record.OwedHook{Attempt: attempt.Target.Attempt, Job: record.Job{Name: job, Hash: hook.Hash()}, Jobs: object.Merge(passed)}
		}
		// A hook starts only once those before it have succeeded.
		passed[hook.Name] = job
	}
	return owed
}
