package appservice

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/status"
)

// planRelease decides which revision runs where, and records that before anything
// acts on it. If the record has changed meanwhile, the error is ssa.ErrStale.
func (r *Reconciler) planRelease(ctx context.Context, p *pass, in render.Input) (release.Plan, error) {
	observed, err := r.observeRelease(ctx, p, in)
	if err != nil {
		return release.Plan{}, err
	}
	if in.Plan, err = release.Decide(observed); err != nil {
		return release.Plan{}, err
	}
	if err := p.family.Apply(ctx, render.Record(in)); err != nil {
		return release.Plan{}, err
	}
	p.plan = in.Plan
	p.again(in.Plan.Again)
	r.reporter.decided(p, in.Plan.Decisions...)
	return in.Plan, nil
}

func (r *Reconciler) observeRelease(ctx context.Context, p *pass, in render.Input) (release.Input, error) {
	for _, ref := range release.MustKnow(p.app, in.Live) {
		if err := p.family.Refresh(ctx, ref); err != nil {
			return release.Input{}, err
		}
	}
	pods, err := r.observePods(ctx, p)
	return release.Input{
		App: p.app, Live: in.Live, Pods: pods, Now: p.now, ConfigMissing: len(p.missingConfig) > 0,
		Target: func() release.Revision { return render.Target(in) },
		Fault:  func(child client.Object) string { return status.Fault(child, pods) },
		Answer: func(query string) *promql.Answer { return r.answer(p, query) },
		Sibling: func(name string) *appv1.AppService {
			return r.observeApp(ctx, p, types.NamespacedName{Namespace: p.app.Namespace, Name: name})
		},
	}, err
}

// answer gives one answer per query for the whole pass, so that what is judged
// and what is acted on are the same.
func (r *Reconciler) answer(p *pass, query string) *promql.Answer {
	answer, known := p.answers[query]
	if !known {
		var next time.Time
		answer, next = r.poller.Latest(p.key(), query)
		p.answers[query] = answer
		p.again(next)
	}
	return answer
}
