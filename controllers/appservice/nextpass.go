package appservice

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/watch"
)

// settledWrites returns the responses to those of the pass's writes that call for no further pass.
// A release, a first start and a failure go a step at a time, and each step's watch event starts the next.
// A pass that is retried needs no event for its status, which would count as a second failure and double the delay.
func (w *writer) settledWrites(out Outcome, retried bool) []client.Object {
	switch failed := len(out.Failures) > 0 || out.Postponed; {
	case out.Status == nil, failed && !retried:
		return nil
	case !failed && !out.Stepwise:
		return w.changed
	default:
		return slices.DeleteFunc(w.changed, func(written client.Object) bool { return written != w.Owner })
	}
}

// nextPass decides when to look again. Where a watch will tell, it does not poll.
// A returned error is retried with a growing delay.
func (r *Reconciler) nextPass(ctx context.Context, w *writer, out Outcome, err error) (reconcile.Result, error) {
	now, request := w.Now, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(w.Owner)}
	times := []time.Time{out.RequeueAt}
	if w.observer.AheadOfCache {
		times = append(times, now.Add(watch.CacheLag))
	}
	if w.state.slow.postponed {
		times = append(times, time.Now())
	}
	if out.ClassFault != nil && out.ClassFault.Reason == appv1.ReasonClassUnavailable && !r.fleet.Namespaced {
		times = append(times, now.Add(watch.RediscoverEvery))
	}
	for _, failure := range out.Failures {
		at, retry := r.planRetry(ctx, request.NamespacedName, failure)
		times, err = append(times, at), errors.Join(err, retry)
	}
	var result reconcile.Result
	if (len(out.Failures) > 0 || out.Postponed) && time.Since(now) > slowPass {
		// The next attempt will probably be slow too, so it gives way to edits.
		result.Priority = new(handler.LowPriority)
	}
	next := object.NextTime(now, times...)
	if next.IsZero() {
		return result, err
	}
	delay := max(time.Until(next), time.Millisecond)
	if err != nil {
		// The controller ignores RequeueAfter beside an error, and a deadline must not wait for the back-off.
		r.queue.AddWithOpts(priorityqueue.AddOpts{After: delay, Priority: result.Priority}, request)
		return result, err
	}
	result.RequeueAfter = delay
	return result, nil
}

// planRetry returns when to try again after one failure. It returns the failure itself if
// only retrying with a growing delay can tell when that has ended.
func (r *Reconciler) planRetry(ctx context.Context, app types.NamespacedName, failure error) (time.Time, error) {
	_, lacksClass := errors.AsType[*class.UnusableError](failure)
	_, isTaken := errors.AsType[*ssa.NameTakenError](failure)
	fight, isFight := errors.AsType[*ssa.FieldConflictError](failure)
	child, isChild := errors.AsType[*object.ChildError](failure)
	_, isLost := errors.AsType[*lostSecretError](failure)
	switch {
	case lacksClass, isLost:
		return time.Time{}, nil
	case isFight:
		return fight.RetryAt, nil
	case errors.Is(failure, ssa.ErrKindNotServed):
		return time.Now().Add(watch.RediscoverEvery), r.children.Rediscover(ctx)
	case !isChild || child.IsCompanion() || !isTaken && !errors.Is(failure, ssa.ErrTerminating):
		return time.Time{}, failure
	}
	// Watch the object that has the child's name, so that its deletion starts a pass.
	kind, _ := kinds.Children.Of(child.Ref)
	version, err := r.sources.References.Version(ctx, app, kind.GroupVersionKind, types.NamespacedName{Namespace: app.Namespace, Name: child.Name})
	if err == nil && version == "" {
		// It went before the watch began, so no event will come.
		err = failure
	}
	// The conflict can also end through a change of some other object, which we do not watch.
	return time.Now().Add(maxRetry), err
}
