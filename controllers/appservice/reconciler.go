// Package appservice is the AppService controller. One pass reads:
//
//	observe -> release.Decide -> render.Objects -> Apply, Prune -> status.Compute -> ApplyStatus
package appservice

import (
	"cmp"
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/controllers/watch"
)

// Reconciler keeps each AppService's children and status right.
type Reconciler struct {
	cache, api client.Reader
	applier    *ssa.Client
	children   *watch.Children
	pods       *watch.Pods
	references *watch.References
	configs    *watch.Configs
	poller     *promql.Poller
	reporter   *reporter

	mayWritePods bool
}

// Reconcile makes one pass over one app. Whatever becomes of the children, it
// applies the status, so that a failure is explained where people look.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	defer r.references.EndPass(request.NamespacedName)
	p, err := r.observe(ctx, request.NamespacedName)
	if p == nil {
		return reconcile.Result{}, err
	}

	failure := ssa.UntilCurrent(func() error { return r.converge(ctx, p) })
	if errors.Is(failure, ssa.ErrOwnerChanged) {
		return reconcile.Result{}, nil
	}

	outcome, err := r.observeOutcome(ctx, p, failure)
	if err != nil {
		return reconcile.Result{}, err
	}
	err = p.family.ApplyStatus(ctx, appv1ac.AppService(p.app.Name, p.app.Namespace).WithStatus(status.Compute(outcome)))
	r.reporter.statusChanged(ctx, p.app, p.latest())
	return r.nextPass(ctx, p, failure, err)
}

// converge submits every child that the app should have and deletes the rest. It
// never asks what differs: the API server works that out.
func (r *Reconciler) converge(ctx context.Context, p *pass) error {
	if err := r.keepFinalizer(ctx, p); err != nil || p.app.DeletionTimestamp != nil || p.app.Spec.Paused {
		return err
	}
	in, err := r.observeInput(ctx, p)
	if err != nil {
		return err
	}
	if in.Plan, err = r.planRelease(ctx, p, in); err != nil {
		return err
	}
	desired := render.Objects(in)
	applyErr := p.family.Apply(ctx, desired, render.Outdated(in)...)
	// A kind that the cluster lacks is reported, but holds nothing up.
	if applyErr != nil && !errors.Is(applyErr, ssa.ErrKindNotServed) {
		return applyErr
	}
	if err := p.family.Prune(ctx, desired, p.stillNeeded); err != nil {
		return err
	}
	return cmp.Or(r.heal(ctx, p, in), applyErr)
}
