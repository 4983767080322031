package appservice

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/controllers/watch"
)

// explain turns a failed write into the cause that status shows.
func explain(failure error) *status.Cause {
	if failure == nil {
		return nil
	}
	cause := &status.Cause{Phase: appv1.PhaseDegraded, Message: failure.Error(), Stalled: true}
	taken, isTaken := errors.AsType[*ssa.NameTakenError](failure)
	_, isFight := errors.AsType[*ssa.FightError](failure)
	switch {
	case errors.Is(failure, ssa.ErrTerminating), isTaken && taken.Temporary:
		cause.Reason, cause.Phase, cause.Stalled = appv1.ReasonChildTerminating, appv1.PhaseProgressing, false
	case isTaken:
		cause.Reason = appv1.ReasonNameTaken
	case errors.Is(failure, ssa.ErrKindNotServed):
		cause.Reason = appv1.ReasonAPIMissing
	case isFight:
		cause.Reason = appv1.ReasonFieldConflict
	case apierrors.IsInvalid(failure), apierrors.IsForbidden(failure), apierrors.IsBadRequest(failure),
		apierrors.IsRequestEntityTooLargeError(failure):
		cause.Reason = appv1.ReasonChildRejected
	default:
		cause.Reason, cause.Stalled = appv1.ReasonApplyFailed, false
	}
	return cause
}

// nextPass decides when to look again. Where a watch will tell, it does not poll.
// A returned error is retried with a growing delay.
func (r *Reconciler) nextPass(ctx context.Context, p *pass, failure, statusErr error) (reconcile.Result, error) {
	if errors.Is(statusErr, ssa.ErrOwnerChanged) {
		return reconcile.Result{}, nil
	}
	if p.family.AheadOfCache {
		p.again(p.now.Add(ssa.CacheLag))
	}
	if fight, ok := errors.AsType[*ssa.FightError](failure); ok {
		p.again(fight.RetryAt)
		failure = nil
	}
	if errors.Is(failure, ssa.ErrKindNotServed) {
		p.again(p.now.Add(watch.RediscoverEvery))
		failure = r.children.Rediscover(ctx)
	}
	if err := errors.Join(r.awaitName(ctx, p, failure), statusErr); err != nil {
		return reconcile.Result{}, err
	}
	if p.next.IsZero() {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{RequeueAfter: max(time.Until(p.next), time.Millisecond)}, nil
}

// awaitName watches an object that is in a child's way, and returns any other
// failure as it is.
func (r *Reconciler) awaitName(ctx context.Context, p *pass, failure error) error {
	child, isChild := errors.AsType[*ssa.ChildError](failure)
	_, isTaken := errors.AsType[*ssa.NameTakenError](failure)
	if !isChild || !isTaken && !errors.Is(failure, ssa.ErrTerminating) {
		return failure
	}
	// What else may end the refusal, or failed behind it, raises no event.
	p.again(p.now.Add(maxRetry))
	version, err := r.references.Version(ctx, p.key(), child.GVK, types.NamespacedName{Namespace: p.app.Namespace, Name: child.Name})
	if err == nil && version == "" {
		// It went before the watch began, so no event will come.
		return failure
	}
	return err
}
