package appservice

import (
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/workload"
)

// keepOf returns all the children that must not be pruned. applied are the results of those that
// are desired, and more are what the release, the traffic and the history need.
func keepOf(app resolve.App, snap snapshot.Snapshot, held hold.Hold, live object.Set, applied object.Results, more ...object.Keep) object.Keep {
	keep, notApplied := object.Keep{}, sets.New[string]()
	for _, needed := range more {
		maps.Copy(keep, needed)
	}
	for _, result := range applied {
		if keep.Add("it is desired", result.Ref); !result.Accepted() && !errors.Is(result.Err, ssa.ErrKindNotServed) {
			notApplied.Insert(result.Kind)
		}
	}
	hasOlderPods := slices.ContainsFunc(workload.All(live), func(w *workload.Workload) bool { return !w.RolledOut })
	for ref := range live {
		switch kind, _ := kinds.Children.Of(ref); {
		case held.Level >= hold.StopOnly:
			keep.Add("the app is held", ref)
		case kind.HoldsData:
			keep.Add("it holds data", ref)
		case snap.RestoreJob != "" && (ref == app.RestoreCronJob() || kind.Prerequisite || ref.Kind == "NetworkPolicy"):
			// Its Job would be deleted with the CronJob that owns it.
			keep.Add("a restore may need it", ref)
		case notApplied.Has(ref.Kind):
			keep.Add("a child that may replace it could not be applied", ref)
		case len(notApplied) > 0 && (kind.Prerequisite || ref.Kind == "Service"):
			keep.Add("a child that could not be applied may still refer to it", ref)
		case hasOlderPods && kind.Prerequisite:
			keep.Add("a pod of an earlier template may need it in order to be replaced", ref)
		}
	}
	return keep
}
