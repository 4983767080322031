package watch

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/traffic"
)

// byClaim names the index that finds Ingresses and routes by their hosts and paths. Unlike the others, it spans namespaces.
const byClaim = "claim"

func claimKeys(live client.Object) []string {
	return object.Names(traffic.ClaimsOf(live), traffic.Claim.Key)
}

// Rivals returns the other apps' Ingresses or routes that have a host and path of a child's, in no order.
func (s *Stores) Rivals(child client.Object) []client.Object {
	keys := claimKeys(child)
	if len(keys) == 0 {
		return nil
	}
	found := sets.New[client.Object]()
	for _, informer := range s.informers(object.LiveRef(child).Kind) {
		for key := range sets.New(keys...) {
			// It fails only if the index is yet to be added.
			stored, _ := informer.GetIndexer().ByIndex(byClaim, key)
			for _, item := range stored {
				if other, _ := item.(client.Object); appOfChild(other) != appOfChild(child) {
					found.Insert(other)
				}
			}
		}
	}
	return found.UnsortedList()
}

// watchRivals starts a pass of each app that a change of claims may concern. That is Progress,
// so an app that keeps changing its host, or a thousand that share one, cost the others few passes.
func (c *Children) watchRivals(ctx context.Context, child client.Object) error {
	if !traffic.MayClaim(child) {
		return nil
	}
	informer, err := c.mgr.GetCache().GetInformer(ctx, child)
	if err != nil {
		return err
	}
	err = informer.AddIndexers(toolscache.Indexers{byClaim: func(stored any) ([]string, error) {
		live, _ := stored.(client.Object)
		return claimKeys(live), nil
	}})
	if err != nil {
		return err
	}
	noNews := func(_, _ client.Object) bool { return false }
	return c.controller.Watch(source.Kind[client.Object](c.mgr.GetCache(), child, c.Progress.handler(c.claimants, noNews), predicate.Funcs{
		// Each app in the first list has a pass to come, which sees all of that list.
		CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList },
		UpdateFunc: func(e event.UpdateEvent) bool {
			return appOfChild(e.ObjectOld) != appOfChild(e.ObjectNew) || !slices.Equal(traffic.ClaimsOf(e.ObjectOld), traffic.ClaimsOf(e.ObjectNew))
		},
	}))
}

// claimants includes the child's own app. Between its pass and the cache showing that pass's write, a rival may have come or gone unheard.
func (c *Children) claimants(ctx context.Context, child client.Object) (apps []reconcile.Request) {
	for _, claimant := range append(c.stores.Rivals(child), child) {
		apps = append(apps, OwnerOf(ctx, claimant)...)
	}
	return apps
}
