package appservice

import (
	"cmp"
	"context"
	"errors"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/internal/fairqueue"
	"nebula.io/appservice-operator/controllers/internal/fleet"
	"nebula.io/appservice-operator/controllers/notify"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/observe"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/watch"
)

// Reconciler keeps each AppService's children and status right. It runs the passes, and does what they leave to do.
type Reconciler struct {
	sources  *observe.Sources
	client   ssa.Client
	children *watch.Children
	fleet    *fleet.Fleet
	sender   *notify.Sender
	reporter *reporter
	queue    *fairqueue.Queue[reconcile.Request]
	options  Options

	interrupter interrupter
	// states holds an *appState for each app. Passes of one app never overlap, so a state needs no lock.
	states sync.Map
	// departed holds, for each app that has left the shard, when to ask whether another has taken it.
	departed sync.Map
}

// appState is all that is remembered of an app between its passes.
type appState struct {
	uid    types.UID
	memory Memory
	memo   ssa.Memo
	seen   observe.Seen
	slow   slowWrites
}

// Reconcile makes one pass over one app. Whatever becomes of the children, it
// applies the status, so that a failure is explained where people look.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	var settled []client.Object
	var out Outcome
	r.children.Progress.BeginPass(key)
	defer func() { r.children.Progress.EndPass(key, out.FollowsPods) }()
	r.children.Echoes.BeginPass(key)
	defer func() { r.children.Echoes.EndPass(key, settled) }()
	defer r.sources.References.EndPass(key)

	w, err := r.begin(ctx, key)
	if w != nil {
		out, err = r.converge(ctx, w)
	}
	if out.Status != nil && !errors.Is(err, observe.ErrAppChanged) {
		err = cmp.Or(r.applyStatus(ctx, w, out), err)
	}
	if errors.Is(err, observe.ErrAppChanged) {
		return reconcile.Result{}, nil
	} else if w == nil {
		return reconcile.Result{}, err
	}
	result, err := r.nextPass(ctx, w, out, err)
	settled = w.settledWrites(out, err != nil)
	return result, err
}

// begin reads an app and its children from the cache. It returns no writer for an app that is gone, or is another shard's.
func (r *Reconciler) begin(ctx context.Context, key types.NamespacedName) (*writer, error) {
	cached := &appv1.AppService{}
	if err := r.sources.Cache.Get(ctx, key, cached, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) {
		_, wasKnown := r.states.LoadAndDelete(key)
		r.sources.Pods.Forget(key)
		r.reporter.metrics.Forget(key)
		return nil, r.followDeparted(ctx, key, wasKnown)
	} else if err != nil {
		return nil, err
	}
	observer, err := r.sources.Observe(ctx, cached, r.children.Kinds())
	if err != nil {
		return nil, err
	}
	stored, _ := r.states.Load(key)
	state, _ := stored.(*appState)
	if state == nil || state.uid != cached.UID || r.hasReturned(observer.Stored) {
		state = &appState{uid: cached.UID}
		r.states.Store(key, state)
	}
	// Another shard may have begun to relabel the children while the app was away.
	state.seen.MaySearch = r.stopFollowing(key) && observer.MayMove() || state.seen.MaySearch
	if err := observer.CatchUp(ctx, state.seen); err != nil {
		return nil, err
	}
	return r.newWriter(observer, state), nil
}

// converge runs the pass until it has worked from current children. It gives up
// with ErrAppChanged if the app is stopped or aborted while it waits for a slow request.
func (r *Reconciler) converge(ctx context.Context, w *writer) (out Outcome, err error) {
	ctx, cancel := context.WithTimeout(ctx, convergeTimeout)
	defer cancel()
	ctx, end := r.interrupter.begin(ctx, client.ObjectKeyFromObject(w.observer.Stored))
	defer end()
	err = w.observer.UntilCurrent(ctx, func() (*object.Result, error) {
		failures, err := w.relabel(ctx)
		if conflict := r.endWrites(w); conflict != nil || err != nil {
			out = Outcome{}
			return conflict, err
		}
		out = Pass{
			Observer: w.observer, Applier: w, Classes: r.fleet, Notifier: r.sender, Kinds: w.observer.Kinds, Metrics: r.options.Prometheus.Metrics,
			Memory: w.state.memory, MayWritePods: r.options.SelfHealing, TakenBy: r.takenBy(w.observer.Stored, w.state.memory), Failures: failures,
		}.Run(ctx, w.observer.Stored, w.observer.Children)
		w.state.memory = out.Memory
		conflict := r.endWrites(w)
		r.reporter.passed(out, w.observer.Children[record.RefOf(out.App)])
		r.sender.Send(client.ObjectKeyFromObject(out.App), out.Notifications)
		return conflict, nil
	})
	if err == nil {
		w.state.seen = w.observer.Seen()
	}
	if cause := context.Cause(ctx); errors.Is(cause, observe.ErrAppChanged) {
		return out, cause
	}
	return out, err
}

func (r *Reconciler) applyStatus(ctx context.Context, w *writer, out Outcome) error {
	result := w.ApplyStatus(ctx, appv1ac.AppService(out.App.Name, out.App.Namespace).WithStatus(out.Status))
	if r.endWrites(w) != nil {
		return observe.ErrAppChanged
	}
	r.reporter.statusChanged(ctx, out.App.AppService, w.observer.Stored)
	return result.Failure()
}

// endWrites reports a writer's writes so far, and has it go on from their responses. It returns the one that met a conflict, if any.
func (r *Reconciler) endWrites(w *writer) *object.Result {
	results := w.flush()
	r.reporter.wrote(w.observer.Stored, results)
	return results.First(object.Conflict)
}
