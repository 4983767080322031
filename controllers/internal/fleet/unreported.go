package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
)

const pageSize = 500

// unreported are a class's apps that belong to none of the shards in its status. No shard's
// cache shows another's apps, so only a list tells a shard that is down from one that has none.
type unreported struct {
	members []class.Member
	// listedFor names the class's spec and the shards at the time.
	listedFor string
	listedAt  time.Time
}

// findUnreported lists the apps once for each edit and each set of shards, and again while it finds any.
func (f *Fleet) findUnreported(ctx context.Context, last unreported, latest *appv1.AppServiceClass) (unreported, error) {
	if f.Shard == "" || latest.Status.GoodRevision == class.RevisionOf(latest.Spec).ID {
		return unreported{}, nil
	}
	shards := []string{f.Shard}
	for _, shard := range latest.Status.Shards {
		if shard.Name != f.Shard {
			shards = append(shards, shard.Name)
		}
	}
	found := unreported{listedFor: fmt.Sprintln(latest.UID, latest.Generation, shards), listedAt: time.Now()}
	if found.listedFor == last.listedFor && (len(last.members) == 0 || time.Since(last.listedAt) < turnTimeout) {
		return last, nil
	}
	for next, more := "", true; more; more = next != "" {
		var page appv1.AppServiceList
		if err := f.mgr.GetAPIReader().List(ctx, &page, client.Limit(pageSize), client.Continue(next)); err != nil {
			return last, fmt.Errorf("listing the apps of class %s in all shards: %w", latest.Name, err)
		}
		for i := range page.Items {
			app := &page.Items[i]
			selects := func(shard string) bool {
				selector, err := labels.Parse(shard)
				return err == nil && selector.Matches(labels.Set(app.Labels))
			}
			// An app that has no revision yet starts on the good one, so no rollout waits for it.
			hasRevision := app.Spec.AppServiceClassName == latest.Name && app.Status.Class != nil && app.Status.Class.Name == latest.Name
			if hasRevision && app.DeletionTimestamp == nil && !slices.ContainsFunc(shards, selects) {
				found.members = append(found.members, class.Member{Unreported: true, App: &appv1.AppService{
					ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name, Labels: app.Labels},
					Status:     appv1.AppServiceStatus{Phase: app.Status.Phase},
				}})
			}
		}
		next = page.Continue
	}
	return found, nil
}
