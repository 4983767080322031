package appservice

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"

	"nebula.io/appservice-operator/controllers/healing"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/workload"
)

// heal takes a pod that fails the app's checks out of service, and deletes one that
// has been kept long enough. Pods are no children: a ReplicaSet makes them.
func (r *Reconciler) heal(ctx context.Context, p *pass, in render.Input) error {
	isolated, err := r.pods.Isolated(ctx, p.app)
	if err != nil || len(isolated) == 0 && !p.app.Spec.SelfHealing.Enabled() {
		return err
	}
	pods, err := r.observePods(ctx, p)
	if err != nil {
		return err
	}
	stable := object.Get[*appsv1.Deployment](p.family.Children, p.app.Name)
	plan := healing.Decide(healing.Input{
		App: p.app, Allowed: r.mayWritePods, Serving: pods[stable.UID].Pods, Isolated: isolated, Now: p.now,
		Settled: workload.RolledOut(stable) && workload.Wanted(stable) > 0 && !p.plan.UnderWay(),
		Answer:  func(query string) *promql.Answer { return r.answer(p, query) },
	})
	p.again(plan.Again)
	if plan.Isolate != nil {
		if applied, err := p.family.ApplyTo(ctx, render.Isolation(in, plan.Isolate, p.now), plan.Isolate); !applied {
			p.healing = p.app.Status.SelfHealing
			return err
		}
		r.reporter.isolated(p.app, plan.Isolate, plan.Why)
	}
	p.healing = plan.Status
	for _, pod := range plan.Delete {
		if err := p.family.DeleteOther(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}
