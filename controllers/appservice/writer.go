package appservice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/internal/intern"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/observe"
	"nebula.io/appservice-operator/controllers/shard"
	"nebula.io/appservice-operator/controllers/ssa"
)

const (
	// writeBudget is how long one pass waits for writes of children before it starts no
	// more of them. The pass can then write status and give up its worker.
	writeBudget = 5 * time.Second
	// quickWrite is how long a write may take without counting against the budget.
	quickWrite = 100 * time.Millisecond
	// slowKind is how long a write must take to mark its kind as slow.
	slowKind = time.Second
)

// writer is the Applier of one Reconcile. To package ssa's, it adds the shard's labels and a time budget.
// A write that it postpones is left for the next pass, which follows at once and does not repeat the
// writes of this one. So each child gets its turn.
type writer struct {
	ssa.Applier
	observer *observe.Observer
	state    *appState
	// labels put each child in the cache of the right shard.
	labels map[string]string
	// changed are the responses to the applies that changed their object.
	changed []client.Object

	spent   time.Duration
	slowest slowWrite
	// skipSlowPrerequisites keeps a stop from waiting for prerequisites of a kind that is known to be slow.
	skipSlowPrerequisites bool
}

// slowWrites is what a writer leaves for the next.
type slowWrites struct {
	// last holds the last write of each child, if that was not quick.
	last []slowWrite
	// generation is the app's in the last pass, and postponed says that this pass left a write for the next.
	generation int64
	postponed  bool
}

type slowWrite struct {
	object.Ref
	took time.Duration
	// failure is that of the request with this hash. It is kept until a pass ends with nothing postponed.
	request string
	failure error
}

func (r *Reconciler) newWriter(observer *observe.Observer, state *appState) *writer {
	app, slow := observer.Stored, &state.slow
	w := &writer{observer: observer, state: state, skipSlowPrerequisites: app.Spec.Stopped && app.Generation != slow.generation}
	// Even with the memo off, a pass must not repeat the writes of one that ran out of time.
	w.Client, w.UseMemo = r.client, r.options.ApplyCache || slow.postponed
	for i := range slow.last {
		if !slow.postponed {
			slow.last[i].failure = nil
		}
	}
	slow.postponed, slow.generation = false, app.Generation
	w.flush()
	return w
}

// flush returns the results so far, and starts afresh from all that the observer knows by now.
func (w *writer) flush() object.Results {
	results, o := w.Results, w.observer
	for _, result := range results {
		if result.Sent && result.Live != nil && result.Live != result.Before {
			// A response is kept for a while, so it shares its long strings with the cache.
			intern.Strings(result.Live)
			if result.Before == nil || result.Before.GetResourceVersion() != result.Live.GetResourceVersion() {
				w.changed = append(w.changed, result.Live)
			}
		}
	}
	o.Note(results)
	w.Applier = ssa.Applier{
		Client: w.Client, Manager: appv1.FieldManager, Memo: &w.state.memo, UseMemo: w.UseMemo, Now: o.Now,
		Kinds: o.Kinds, Owner: o.Stored, Children: o.Children, Unwritable: o.Unwritable,
	}
	return results
}

// Apply implements Applier.
func (w *writer) Apply(ctx context.Context, desired []object.Config, replace ...object.Ref) (results object.Results) {
	for _, config := range desired {
		config = shard.Label(config, w.labels)
		result := w.obstacle(ctx, config)
		if result.Action == "" {
			began := time.Now()
			result = w.Applier.Apply(ctx, []object.Config{config}, replace...)[0]
			w.charge(ctx, result, config, time.Since(began))
		}
		results = append(results, result)
	}
	return results
}

// Prune implements Applier.
func (w *writer) Prune(ctx context.Context, unwanted []client.Object) (results object.Results) {
	for _, live := range unwanted {
		if w.spent >= writeBudget {
			return append(results, w.postpone(object.LiveRef(live), w.slowest))
		}
		began := time.Now()
		result := w.Applier.Prune(ctx, []client.Object{live})[0]
		w.charge(ctx, result, nil, time.Since(began))
		results = append(results, result)
	}
	return results
}

// obstacle returns the Result of a child whose request has just failed, or must wait. Otherwise that has no Action.
func (w *writer) obstacle(ctx context.Context, config object.Config) object.Result {
	ref, slow := object.RefOf(config), w.state.slow.last
	live := w.Children[ref]
	// No resourceVersion guards a create, so an app that may have moved to another shard is read before each.
	mayHaveMoved := live == nil && w.observer.MayMove()
	hasFailed := slices.ContainsFunc(slow, func(last slowWrite) bool { return last.failure != nil })
	if !hasFailed && !w.skipSlowPrerequisites && w.spent < writeBudget && !mayHaveMoved || !w.WouldSend(config) {
		return object.Result{}
	}
	kind, _ := w.Kinds.Of(ref)
	for _, last := range slow {
		if last.Ref == ref && last.failure != nil && last.request == object.ShortHash(object.Encode(config)) {
			return object.Result{Ref: ref, Action: object.Failed, Before: live, Live: live, Err: last.failure}
		}
		if w.skipSlowPrerequisites && kind.Prerequisite && last.Kind == ref.Kind && last.took >= slowKind {
			return w.postpone(ref, last)
		}
	}
	if w.spent >= writeBudget {
		return w.postpone(ref, w.slowest)
	}
	if mayHaveMoved {
		if err := w.observer.ConfirmApp(ctx); err != nil {
			w.Halted = w.Halted || errors.Is(err, observe.ErrAppChanged)
			return object.Result{Ref: ref, Action: object.Failed, Err: err}
		}
	}
	return object.Result{}
}

func (w *writer) postpone(ref object.Ref, cause slowWrite) object.Result {
	w.state.slow.postponed = true
	return object.Result{Ref: ref, Action: object.Postponed, Before: w.Children[ref], Live: w.Children[ref], Err: fmt.Errorf(
		"waits for its turn, as the API server took %s to answer for %s; look for a slow admission webhook", cause.took.Round(100*time.Millisecond), cause.Ref)}
}

// charge counts the time that a write took. config is nil for a deletion.
func (w *writer) charge(ctx context.Context, result object.Result, config object.Config, took time.Duration) {
	slow := &w.state.slow
	if result.Sent || config == nil {
		slow.last = slices.DeleteFunc(slow.last, func(last slowWrite) bool { return last.Ref == result.Ref })
	}
	// What a conflict has taught is lost with the pass, so the pass must have time to use it.
	if took < quickWrite || result.Action == object.Conflict || result.Action == object.Unchanged {
		return
	}
	write := slowWrite{Ref: result.Ref, took: took}
	if w.spent += took; took > w.slowest.took {
		w.slowest = write
	}
	if config == nil {
		return
	}
	if result.Err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		write.request, write.failure = object.ShortHash(object.Encode(config)), result.Err
	}
	slow.last = append(slices.DeleteFunc(slow.last, func(last slowWrite) bool { return last.Ref == result.Ref }), write)
}
