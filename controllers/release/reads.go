package release

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

// Reads lists what the rest of a pass needs besides its Snapshot. It goes by the stored record. A stage
// that Next has only just entered finds its signals missing, and waits for the next pass to read them.
func Reads(app resolve.App, snap snapshot.Snapshot, held hold.Hold) snapshot.Reads {
	if held.Level >= hold.NoWrites {
		return snapshot.Reads{}
	}
	v := newView(Input{App: app, Snapshot: snap}, held)
	reads := snapshot.Reads{Config: configToRead(v), ConfigNamespace: snap.Preserved.ConfigNamespace, Borrowed: borrowedToRead(v), Peers: app.Peers()}
	if !v.stable.HasStarted() && !hold.HasRun(app, snap.Children) {
		reads.Dependencies = resolve.Dependencies(app.AppService)
	}
	if !snap.IsRecorded(app) {
		return reads
	}
	r := cmp.Or(snap.Record, &record.Record{})
	reads.Endpoints = endpointsToRead(v, r)
	for _, q := range questions(v, r) {
		if q.Trusted {
			reads.TrustedQueries = append(reads.TrustedQueries, q.queries()...)
		} else {
			reads.Queries = append(reads.Queries, q.queries()...)
		}
	}
	// A stale cache would start a hook twice, or make the app look new and so skip its canary.
	reads.Uncached = []object.Ref{app.Main().Workload}
	if task := r.Stage.Traits().Hook; task != "" && r.Job.Name == r.DueJob(app, task) && !r.Job.Failed {
		reads.Uncached = append(reads.Uncached, object.Ref{Kind: "Job", Name: r.Job.Name})
	}
	reads.Uncached = slices.DeleteFunc(reads.Uncached, func(ref object.Ref) bool { return snap.Children[ref] != nil })
	return reads
}

// configToRead returns the config of each revision that Next may give pods: the spec's, the good one, the
// one that runs, and one that a rollback asks for.
func configToRead(v *view) revision.Refs {
	refs := revision.NeededRefs(v.App)
	if ptr.Deref(v.App.Spec.RestartOnConfigChange, true) {
		for _, p := range v.App.Processes {
			// Only our own fields count. Finding those takes time, and seldom adds anything.
			if w := v.Workload(p.Workload); w != nil && !sets.KeySet(refs).IsSuperset(sets.KeySet(revision.PodRefs(v.App, &w.Template.Spec))) {
				refs.Merge(revision.TemplateRefs(v.App, w.AppliedTemplate()))
			}
		}
		if v.Record != nil && v.Record.Good != nil {
			refs.Merge(v.Record.Good.Refs(v.App))
		}
	}
	if to := v.PendingRollback(v.App); to != "" {
		if entry := history.Find(v.History.All(), to); entry != nil && entry.Contents != nil {
			refs.Merge(entry.Contents.Refs(v.App))
		}
	}
	return refs
}

// borrowedToRead returns what else new pods need, where a rollout would stop a pod that serves before it found that out.
func borrowedToRead(v *view) (refs []object.Ref) {
	for _, p := range v.App.Processes {
		if w := v.Workload(p.Workload); w != nil && w.Serves() && workload.StopsOldPodsFirst(p) {
			refs = append(refs, slices.DeleteFunc(v.App.Borrowed(p), func(ref object.Ref) bool { return slices.Contains(refs, ref) })...)
		}
	}
	return refs
}

// endpointsToRead returns the Services whose first endpoints something may be waiting for. Each costs a request.
func endpointsToRead(v *view, r *record.Record) (services []string) {
	add := func(service string, needed bool) {
		if needed && service != "" && !slices.Contains(services, service) {
			services = append(services, service)
		}
	}
	live := v.targetCanary(r)
	orphans := len(v.steps) > 0 && v.network.MayHaveOrphans(r.Good != nil)
	canaryServes := live != nil && live.Available > 0
	add(v.App.ServiceName(), orphans)
	add(v.App.TrackName(appv1.TrackCanary), canaryServes && r.UnderWay() && v.network.RoutesToCanary() && v.network.RouteLacks(appv1.TrackCanary))
	add(verifiedService(v.App, record.VerifyCanary), verifyIsDue(v, r) && r.Stage == record.Canary && canaryServes && r.Step.Began.IsZero())
	add(verifiedService(v.App, record.VerifyStable), verifyIsDue(v, r) && r.Stage == record.Promoting && v.stable != nil && v.stable.RolledOut)
	return services
}
