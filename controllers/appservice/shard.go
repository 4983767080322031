package appservice

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/shard"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/status"
)

// An app moves between shards in three steps, none of which needs the shard that it leaves:
//
//  1. The new shard lists the children past its cache (Observer.CatchUp).
//  2. It relabels them, which moves them from the old shard's cache to its own (relabel).
//  3. It annotates the app as taken, before it writes any status (takenBy).

// hasReturned reports whether another shard may have written to an app, so that what is remembered
// of it must go. The memo cannot see such writes, as all shards share one field manager.
func (r *Reconciler) hasReturned(app *appv1.AppService) bool {
	return readyReason(app) == appv1.ReasonUnassigned || !r.options.Shard.IsZero() && shard.TakenBy(app) == ""
}

// relabel gives every child the labels of the app's shard, even if the app is paused or being
// deleted. The main workload comes last, so that an interrupted move is taken up again.
func (w *writer) relabel(ctx context.Context) (failures []error, err error) {
	// A conflict may have turned up more children.
	w.flush()
	w.labels = w.observer.Shard.ChildLabels(w.observer.Stored, w.Children)
	var others, main []object.Ref
	for ref, child := range w.Children {
		// An apply would make a child that we never applied one to prune.
		if _, mislabelled := shard.Mislabelled(child, w.labels); !mislabelled || ssa.NeverApplied(child, w.Manager) {
			continue
		}
		if ref == resolve.MainWorkload(w.observer.Stored) {
			main = append(main, ref)
		} else {
			others = append(others, ref)
		}
	}
	if len(others)+len(main) == 0 {
		return nil, nil
	}
	// Another operator may have labelled them for a version of the app that our cache has yet to show.
	if err := w.observer.ConfirmApp(ctx); err != nil {
		return nil, err
	}
	slices.SortFunc(others, object.Ref.Compare)
	for _, ref := range append(others, main...) {
		surplus, _ := shard.Mislabelled(w.Children[ref], w.labels)
		w.ApplyLabels(ctx, w.Children[ref], w.labels, surplus)
	}
	return w.Results.Failures(), nil
}

// takenBy returns the value of the app's AnnotationTakenBy, or "" for none. A shard writes its own selector
// once and then keeps any that holds, so that two whose selectors overlap do not fight over it.
func (r *Reconciler) takenBy(app *appv1.AppService, memory Memory) string {
	if memory.annotated || r.options.Shard.IsZero() {
		return cmp.Or(shard.TakenBy(app), r.options.Shard.String())
	}
	return r.options.Shard.String()
}

// takeoverTime is how long another shard has to take an app before that is reported as unassigned.
const takeoverTime = 10 * time.Second

// followDeparted is the whole pass for an app that is not in the shard's cache. If the app was
// this shard's and no other takes it, it must not go on saying that it is Ready.
func (r *Reconciler) followDeparted(ctx context.Context, key types.NamespacedName, wasKnown bool) error {
	if r.options.Shard.IsZero() {
		return nil
	}
	stored, following := r.departed.Load(key)
	due, _ := stored.(time.Time)
	switch {
	case !following:
		// An app that was relabelled while the operator was down is known only by its workloads.
		if !wasKnown && len(r.sources.Stores.Labelled(key, kinds.Workloads())) == 0 {
			return nil
		}
		due = time.Now().Add(takeoverTime)
	case !time.Now().Before(due):
		unassigned, err := r.reportIfUnassigned(ctx, key)
		switch {
		case apierrors.IsConflict(err), apierrors.IsNotFound(err):
			due = time.Now().Add(firstRetry)
		case err != nil:
			return err
		case !unassigned:
			r.stopFollowing(key)
			return nil
		default:
			// No watch of this shard tells when the app is taken or deleted, and its metric must then go.
			r.reporter.metrics.SetUnassigned(key, true)
			due = time.Now().Add(maxRetry)
		}
	}
	r.departed.Store(key, due)
	r.queue.AddAfter(reconcile.Request{NamespacedName: key}, time.Until(due))
	return nil
}

func (r *Reconciler) stopFollowing(key types.NamespacedName) (followed bool) {
	if _, followed = r.departed.LoadAndDelete(key); followed {
		r.reporter.metrics.SetUnassigned(key, false)
	}
	return followed
}

// reportIfUnassigned never overwrites another shard's status: that shard annotates the app before
// it writes any, and the apply here carries the resourceVersion at which there was no such annotation.
func (r *Reconciler) reportIfUnassigned(ctx context.Context, key types.NamespacedName) (unassigned bool, err error) {
	app := &appv1.AppService{}
	if err := r.sources.API.Get(ctx, key, app); apierrors.IsNotFound(err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("reading an app that has left the shard: %w", err)
	}
	// An app that is being deleted may not get the annotation, but its shard makes it unready.
	terminating := app.DeletionTimestamp != nil && !meta.IsStatusConditionTrue(app.Status.Conditions, appv1.ConditionReady)
	switch {
	case shard.TakenBy(app) != "", r.options.Shard.Apps().Matches(labels.Set(app.Labels)):
		return false, nil
	case readyReason(app) == appv1.ReasonUnassigned:
		return true, nil
	case terminating:
		return false, nil
	}
	applier := ssa.Applier{Client: r.client, Manager: appv1.FieldManager, Memo: &ssa.Memo{}, Owner: app}
	result := applier.ApplyStatus(ctx, appv1ac.AppService(app.Name, app.Namespace).WithStatus(status.Unassigned(app, time.Now())))
	r.reporter.wrote(app, applier.Results)
	after, _ := result.Live.(*appv1.AppService)
	r.reporter.statusChanged(ctx, app, after)
	return result.Err == nil, result.Err
}
