package release

import (
	"cmp"
	"slices"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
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
	return allRun(v, r, r.Target.ID, func(w *workload.Workload) bool { return w.RolledOut }) &&
		v.stable.Runs() && !slices.ContainsFunc(v.App.Processes, hasOtherConfig)
}

// onOneRevision reports whether all the pods are of the same revision, and each process that should have some has one that is available.
func onOneRevision(v *view, r *record.Record) bool {
	return v.stable.HasStarted() && v.stable.Serves() && allRun(v, r, v.stable.Revision(), func(w *workload.Workload) bool {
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
	}
	// A workload that is yet to be adopted has no revision of ours.
	found.ID = cmp.Or(found.ID, found.Templates.Hash())
	return found, stampsIn(v, found.Contents)
}
