package release

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/revision"
)

// startRelease begins a release of the spec's code, with the given config.
func startRelease(v *view, r *record.Record, stamps revision.Stamps) decision {
	isFirst, id := r.Stage == "", v.Want.IDWith(stamps)
	isGood := r.Good != nil && r.Good.Code == v.Want.Code && stamps.SameAs(r.Config.Good)
	if isGood {
		id = r.Good.ID
	} else if r.Good != nil && r.Good.ID == id {
		// The good pods have restarted with other config since that name was given.
		id = object.Hash([]any{id, r.Config.Good})
	}
	if r.Stage == record.PostDeploy {
		r.Owed = &record.OwedHook{Jobs: r.Passed.Jobs}
		// Until the hook has begun, the record's Job is an earlier hook's.
		if r.Job.Name == r.DueJob(v.App, appv1.TaskPostDeploy) {
			r.Owed.Attempt, r.Owed.Job = r.Target.Attempt, r.Job
		}
		owedHookEnded(v, r)
	}
	r.Target, r.Passed, r.Config.Target = record.Target{ID: id, Code: v.Want.Code}, record.Passed{}, stamps
	r.SkipGates = isGood || isInWindow(v, r) || isFirst && adoptsAsItRuns(v)
	d := newAttempt(v, r)
	if isFirst {
		r.Target.Attempt = cmp.Or(commandedAttempt(v, id), r.Target.Attempt)
	}
	switch {
	case isGood && isFirst && r.Owed == nil:
		r.Finished = v.Now
		return moveTo(record.Complete)
	case isGood, isFirst && v.stable != nil && v.stable.Revision() == id:
		// No hook or canary stands before a revision that is known to be good, or already runs.
		d = moveTo(record.Promoting)
	}
	if r.Good != nil && r.Good.Code != r.Target.Code {
		notePendingConfig(v, r)
	}
	return d.saying(appv1.EventReleaseStarted, "Releasing revision %s, with image %s", r.Name(), v.App.Spec.Image)
}

// newAttempt begins the release again. It forgets all that is not listed here.
func newAttempt(v *view, r *record.Record) decision {
	*r = record.Record{
		Stage: r.Stage, Target: r.Target, Good: r.Good, Config: r.Config, SkipGates: r.SkipGates, Unverified: r.Unverified, Seen: r.Seen,
		Provisional: r.Provisional, Owed: r.Owed, Failing: r.Failing, LastFailure: r.LastFailure, Ungated: !record.IsAlwaysNeeded(&v.App.Spec),
		Passed: passedPreDeploy(v, r), Job: record.Job{Name: r.LastPreDeploy}, LastPreDeploy: r.LastPreDeploy,
	}
	r.Target.Started, r.Target.RetriedBy, r.GateHashes = v.Now, "", gateHashes(v, r)
	nameAttempt(v, r)
	return moveTo(record.Waiting)
}

// nameAttempt picks a name that no command or Job has yet, so that one left over from an earlier attempt does nothing.
func nameAttempt(v *view, r *record.Record) {
	promoted, _, _ := strings.Cut(v.App.Annotations[appv1.AnnotationPromote], "/")
	rolledBack, _, _ := strings.Cut(r.Seen.Rollback, "/")
	hooks := slices.Collect(maps.Keys(HookNames))
	for _, p := range v.App.Hooks {
		hooks = append(hooks, p.Name)
	}
	isTaken := func() bool {
		for _, hook := range hooks {
			if job := r.JobName(v.App, hook); job == r.LastPreDeploy || v.Children[object.Ref{Kind: "Job", Name: job}] != nil {
				return true
			}
		}
		return slices.Contains([]string{promoted, rolledBack, v.App.Annotations[appv1.AnnotationAbort]}, r.Name())
	}
	r.Target.Attempt++
	for isTaken() {
		r.Target.Attempt++
	}
}

// gateHashes takes only the preDeploy hook that is due, as an edit of a later one is no cause to run that again.
func gateHashes(v *view, r *record.Record) record.GateHashes {
	hashes := record.GateHashes{PreDeploy: object.Hash(v.App.Spec.PreDeploy()), Steps: object.Hash(v.steps)}
	if due := r.DueHooks(v.App, appv1.TaskPreDeploy); len(due) > 0 {
		hashes.PreDeploy = due[0].Hash()
	}
	return hashes
}

// passedPreDeploy returns the part of Passed that outlasts an attempt.
func passedPreDeploy(v *view, r *record.Record) record.Passed {
	passed := record.Passed{PreDeploy: r.Passed.PreDeploy}
	for _, hook := range v.App.HooksOf(appv1.TaskPreDeploy) {
		if job := r.Passed.Jobs[hook.Name]; job != "" {
			passed.Jobs = object.Merge(passed.Jobs, map[string]string{hook.Name: job})
		}
	}
	return passed
}

// isInWindow reports whether the target's code is an earlier good revision's, within rollout.rollbackWindow.
func isInWindow(v *view, r *record.Record) bool {
	window := v.App.Spec.RollbackWindow()
	return window > 0 && r.Good != nil && r.Good.Code != r.Target.Code && v.History.InWindow(r.Target.Code, window)
}
