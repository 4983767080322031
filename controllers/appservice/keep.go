package appservice

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/workload"
)

// keepOf returns all the children that must not be pruned. applied are the results of those that
// are desired, and more are what the release, the traffic and the history need.
func keepOf(app resolve.App, snap snapshot.Snapshot, held hold.Hold, live object.Set, applied object.Results, more ...object.Keep) object.Keep {
	keep, notApplied, ownFailed := object.Keep{}, sets.New[string](), false
	for _, needed := range more {
		maps.Copy(keep, needed)
	}
	for _, result := range applied {
		if keep.Add("it is desired", result.Ref); !result.Accepted() && !errors.Is(result.Err, ssa.ErrKindNotServed) {
			notApplied.Insert(result.Kind)
			ownFailed = ownFailed || !result.IsCompanion()
		}
	}
	hasOlderPods := slices.ContainsFunc(workload.All(live), func(w *workload.Workload) bool { return !w.RolledOut })
	restores := snap.Restore.Job != "" || live[app.RestoreRecord()] != nil
	for ref := range live {
		switch kind, _ := kinds.Children.Of(ref); {
		case ref == app.RestoreRecord() && held.Level < hold.NoWrites:
			// It must go as soon as it is not desired, while the Job is there to show that the restore has succeeded.
		case held.Level >= hold.StopOnly:
			keep.Add("the app is held", ref)
		case ref.Kind == "ConfigMap" && ref.Name == app.OutboxName() && len(app.Spec.Notify) > 0:
			keep.Add("it is the outbox", ref)
		case kinds.HoldsData(ref):
			keep.Add("it holds data", ref)
		case restores && (ref == app.RestoreCronJob() || kind.Prerequisite || ref.Kind == "NetworkPolicy"):
			// Its Job would be deleted with the CronJob that owns it.
			keep.Add("a restore may need it", ref)
		case notApplied.Has(ref.Kind):
			keep.Add("a child that may replace it could not be applied", ref)
		case ownFailed && (kind.Prerequisite || ref.Kind == "Service"):
			keep.Add("a child that could not be applied may still refer to it", ref)
		case hasOlderPods && kind.Prerequisite:
			keep.Add("a pod of an earlier template may need it in order to be replaced", ref)
		}
	}
	return keep
}

// usePoll is how often to ask again whether a child is still in use. Not every pod's end starts a pass.
const usePoll = 30 * time.Second

// unused are the children to prune now.
type unused struct {
	children  []client.Object
	requeueAt time.Time
	err       error
}

// withoutUsed leaves out of the unwanted children the files and the ServiceAccount of any pod that
// has not ended, and of any Job that may still start one. It reads only if there is such a child.
func (p Pass) withoutUsed(ctx context.Context, app resolve.App, snap snapshot.Snapshot, unwanted []client.Object) unused {
	mayBeUsed := func(child client.Object) bool {
		ref := object.LiveRef(child)
		kind, _ := kinds.Children.Of(ref)
		return kind.Prerequisite && !release.IsTransient(app, ref)
	}
	if !slices.ContainsFunc(unwanted, mayBeUsed) {
		return unused{children: unwanted}
	}
	found := p.Observer.Gather(ctx, snapshot.Reads{Selectors: snap.Preserved.PodSelectors(app)})
	used := sets.New[object.Ref]()
	for _, pod := range found.Pods {
		if !workload.HasEnded(pod) {
			used.Insert(app.Prerequisites(&pod.Spec)...)
		}
	}
	for _, job := range found.Jobs {
		if workload.JobEnd(job) == nil {
			used.Insert(app.Prerequisites(&job.Spec.Template.Spec)...)
		}
	}
	result := unused{err: found.Err}
	for _, child := range unwanted {
		if mayBeUsed(child) && (found.Err != nil || used.Has(object.LiveRef(child))) {
			result.requeueAt = snap.Now.Add(usePoll)
		} else {
			result.children = append(result.children, child)
		}
	}
	return result
}
