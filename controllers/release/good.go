package release

import (
	"cmp"
	"slices"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// The good revision is the one that serves while a release is held, and that a failed release goes back to.

func canGoBack(r *record.Record) bool { return r.Good != nil && r.Good.ID != r.Target.ID }

// targetIsRolledOut reports whether every process runs the target, with the target's config.
func targetIsRolledOut(v *view, r *record.Record) bool {
	hasOtherConfig := func(p resolve.Process) bool {
		w := v.Workload(p.Workload)
		return w != nil && r.Target.Code != "" && w.Template.Annotations[appv1.AnnotationConfigHash] != r.Config.Target[p.Name].Annotation
	}
	// One that was stopped is rolled out too, until it has been started again.
	hasYetToStart := func(p resolve.Process) bool {
		w := v.Workload(p.Workload)
		return w != nil && !w.Runs() && !w.IsIdle(p)
	}
	return allRun(v, r, r.Target.ID, isRolledOut) && len(r.Failing.Processes) == 0 &&
		(v.stable.Runs() || !v.App.Spec.Stopped && !onlyCanaryHasPods(v, r)) &&
		!slices.ContainsFunc(v.App.Processes, hasOtherConfig) && !slices.ContainsFunc(v.App.Processes, hasYetToStart)
}

func isRolledOut(w *workload.Workload) bool { return w.RolledOut }

// onlyCanaryHasPods reports whether an autoscaler has taken the stable pods away because the canary has their traffic.
func onlyCanaryHasPods(v *view, r *record.Record) bool {
	return !v.App.Spec.Stopped && v.stable != nil && v.stable.Wanted == 0 && stableFloor(v, r) > 0 && v.targetCanary(r) != nil
}

// runsWell reports whether some process has rolled the target out to its pods, as far as it is to, and users are served.
func runsWell(v *view, r *record.Record) bool {
	isDown := v.App.Main().CronJob == nil && v.stable != nil && v.stable.Runs() && !v.stable.Serves()
	return !isDown && slices.ContainsFunc(v.App.Processes, func(p resolve.Process) bool {
		w := v.Workload(p.Workload)
		return p.CronJob == nil && w != nil && w.Revision() == r.Target.ID && (w.RunsWell() || w.Partition > 0 && w.Updated > 0)
	})
}

// takeRunning makes the revision that the workloads have the good one.
func takeRunning(v *view, r *record.Record) {
	r.Good, r.Config.Good = running(v, r)
	r.Provisional, r.Owed, r.Unverified = nil, nil, ""
	notePendingConfig(v, r)
}

// keepOvertaken decides what serves while newer code is held, if the target had not finished. It is good if all
// that it lacked were some available pods. Otherwise it still stays if users are on it and it serves them well.
func keepOvertaken(v *view, r *record.Record) {
	unverified := verifyIsDue(v, r)
	serves := r.Step.Switched || r.RanWell || runsWell(v, r) || !v.App.Spec.Stopped && v.stable.IsIdle(v.App.Main())
	switch {
	case len(r.Failing.Processes) == 0 && !unverified && onOneRevision(v, r):
		takeRunning(v, r)
	case r.Good == nil, r.Good.Code == v.Want.Code, !serves, failsItsUsers(v, r):
		return
	default:
		shown := cmp.Or(r.Provisional, &record.Provisional{Shown: r.Good.ID}).Shown
		takeRunning(v, r)
		r.Provisional = &record.Provisional{Shown: shown, Unverified: unverified}
	}
	if v.App.Spec.HasHook(appv1.HookPostDeploy) && !r.SkipGates {
		r.Owed = &record.OwedHook{}
	}
}

// failsItsUsers reports whether the stable pods' revision has a fault for which it must not stay until it is good.
func failsItsUsers(v *view, r *record.Record) bool {
	return slices.Contains(r.Failing.Processes, resolve.MainProcess) || len(r.Failing.Processes) > 0 && v.App.Main().Rollout.AutoRollback
}

// awaitsItsVerify reports whether the main process has done its part, and the verify hook cannot start for want of other pods.
func awaitsItsVerify(v *view, r *record.Record) bool {
	return r.Stage == record.Promoting && verifyIsDue(v, r) && v.stable != nil && !v.App.Spec.Stopped &&
		(v.stable.IsIdle(v.App.Main()) || v.stable.RunsWell() && !targetIsRolledOut(v, r))
}

// owesVerify reports whether the good revision is a provisional one that has yet to pass its verify hook.
func owesVerify(v *view, r *record.Record) bool {
	return r.Provisional != nil && r.Provisional.Unverified && v.App.Spec.Verify() != nil
}

// provisionalHasFailed reports whether a revision that was kept for its users has turned out bad. One that a person has named stays.
func provisionalHasFailed(v *view, r *record.Record) bool {
	return r.Provisional.Shown != r.Good.ID && r.Failing.Revision == r.Good.ID && failsItsUsers(v, r)
}

// onOneRevision reports whether all the pods are of the same revision, and each process that should have some has one that is available.
func onOneRevision(v *view, r *record.Record) bool {
	return v.stable.HasStarted() && (v.stable.Serves() || !v.App.Spec.Stopped && v.stable.IsIdle(v.App.Main())) && allRun(v, r, v.stable.Revision(), func(w *workload.Workload) bool {
		return w.Observed && w.Updated == w.Replicas && (w.Available > 0 || w.Wanted == 0)
	})
}

// allRun reports whether every process has been given a revision, and passes a test.
func allRun(v *view, r *record.Record, id string, passes func(*workload.Workload) bool) bool {
	return !slices.ContainsFunc(v.App.Processes, func(p resolve.Process) bool {
		w := v.Workload(p.Workload)
		if w == nil {
			// A process that the spec has only just gained is no part of that revision.
			return p.IsMain() || r.Target.Code == v.Want.Code
		}
		return w.Revision() != id || !passes(w)
	})
}

// running returns the revision that the workloads have, and its config.
func running(v *view, r *record.Record) (*revision.Revision, revision.Stamps) {
	found := &revision.Revision{ID: v.stable.Revision(), Code: v.Want.Code, Contents: v.Want.Contents}
	switch {
	case found.ID == r.Target.ID && r.Target.Code == v.Want.Code:
		return found, r.Config.Target.WithoutPending()
	case found.ID == v.Want.ID:
		return found, firstStamps(v, r)
	}
	found.Code, found.Contents = "", revision.Running(v.App, v.Children, v.stable.AppliedTemplate())
	if found.ID == r.Target.ID {
		found.Code = r.Target.Code
	} else if entry := history.Find(v.History.Stored, found.ID); entry != nil {
		found.Code = entry.Code
	}
	// A workload that is yet to be adopted has no revision of ours.
	found.ID = cmp.Or(found.ID, found.Templates.Hash())
	return found, stampsIn(v, found.Contents)
}
