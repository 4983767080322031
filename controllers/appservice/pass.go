// Package appservice is the AppService controller. Start reading at Pass.Run.
package appservice

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/outbox"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/controllers/traffic"
)

// Pass is one pass over one app.
type Pass struct {
	Observer Observer
	Applier  Applier
	Classes  Classes
	Notifier Notifier
	// Kinds are those whose children the Observer has looked for.
	Kinds object.Kinds
	// Metrics are the queries that a check can name.
	Metrics promql.Metrics
	// Memory is that of the last pass's Outcome.
	Memory Memory
	// TakenBy is the value of the app's AnnotationTakenBy, or "" for none.
	TakenBy string
	// Failures are those of moving the children to this shard, for status to show.
	Failures []error
	// MayWritePods says that the operator has the rights that self-healing needs.
	MayWritePods bool
}

// Run submits every child that the app should have, and deletes the rest. It never asks what
// differs: the API server works that out. Each step takes values and returns one. None returns
// early: what goes wrong is a value too, and a Hold keeps the later steps from writing.
func (p Pass) Run(ctx context.Context, stored *appv1.AppService, children object.Set) Outcome {
	// What does the app ask for, and what is there?
	pin := p.pinClass(ctx, stored, children) // write 1: the class pin
	app := p.resolve(pin)
	snap := p.Observer.Snapshot(ctx, app, children)
	app = app.StoppedIf(snap.Restore.Job != "")
	own := p.applyMetadata(ctx, app, snap)
	held := hold.Of(app, snap, pin.missing(stored), cmp.Or(pin.err, own.err))
	held = held.Or(p.awaitKinds(app, pin, snap), p.generateSecrets(ctx, app, snap, held))

	// Could the spec's revision run?
	pre := p.Applier.Apply(ctx, held.Permit(render.Prerequisites(app, snap.Preserved), snap)) // write 2
	companions := p.Applier.Apply(ctx, held.Permit(render.Companions(app), snap))
	in := p.Observer.Gather(ctx, release.Reads(app, snap, held))
	want := revision.Of(app, snap.Preserved, in.Config)
	changes, unquiet := p.Memory.changes.Next(app, want, held, snap.Now)
	held = held.Or(unquiet, hold.OfRelease(app, snap, in, want, pre), hold.OfConflict(companions))

	// Which revision runs where? That is recorded before anything acts on it.
	known := release.Input{App: app, Snapshot: snap, Signals: in, Want: want, PendingRecord: p.Memory.pendingRecord}
	rel := release.Next(known, held)
	recorded := p.Applier.Apply(ctx, render.Record(app, rel.Record, snap.Preserved)) // write 3
	if !recorded.Accepted() {
		held = held.Or(hold.OfRecord(recorded))
		rel = release.Next(known, held).Unwritten()
	}

	// Submit the children, and delete those that nothing needs.
	net := traffic.Plan(app, rel.Plan, snap, in)
	objs := render.Objects(app, rel.Plan, net, snap.Preserved)
	rest := p.Applier.Apply(ctx, held.Permit(objs, snap), net.Replace...) // write 4
	restored := p.tendRestore(ctx, app, snap, held, children.With(rest))
	done := slices.Concat(pin.results, pre, companions, recorded, rest, restored.results)
	live := children.With(done)
	past := history.Next(app, live, snap.History.Stored, rel.ForHistory(app, snap), snap.Now)
	saved := p.Applier.Apply(ctx, held.Permit(render.History(app, past.Write), snap))
	keep := keepOf(app, snap, held, live, done, rel.Plan.Keep, net.Keep, past.Keep, p.keepCompanions(app, pin, rel, live))
	unused := p.withoutUsed(ctx, app, snap, ssa.Unwanted(live, keep, appv1.FieldManager))
	pruned := p.Applier.Prune(ctx, unused.children)
	// How is the app doing?
	live = live.With(pruned)
	pods := p.tendPods(ctx, app, snap, held, rel, live, p.Observer.Dependents(ctx, app, live))
	v := values{p, pin, app, snap, own, held, in, changes, rel, net, restored, past, unused, live, recorded, done, saved, pruned, pods}
	computed := status.Compute(v.observation())
	return v.outcome(computed, v.notify(ctx, computed))
}

// Observer makes all the reads of a pass. In the operator it is an *observe.Observer.
type Observer interface {
	// Time returns the one time of the whole pass.
	Time() time.Time
	Snapshot(ctx context.Context, app resolve.App, children object.Set) snapshot.Snapshot
	Gather(ctx context.Context, reads snapshot.Reads) snapshot.Signals
	Dependents(ctx context.Context, app resolve.App, children object.Set) snapshot.Dependents
}

// Applier makes all the writes of a pass. In the operator it is an *ssa.Applier, within a time budget.
type Applier interface {
	Apply(ctx context.Context, desired []object.Config, replace ...object.Ref) object.Results
	Prune(ctx context.Context, unwanted []client.Object) object.Results
	ApplyMetadata(ctx context.Context, config object.Config, finalizer string) object.Result
	OrphanChildren(ctx context.Context) error
	ApplyTo(ctx context.Context, config object.Config, live client.Object) (applied bool, err error)
	ApplyOnce(ctx context.Context, config object.Config) error
	DeleteOther(ctx context.Context, live client.Object) (deleted bool, err error)
}

// Classes says which revision of its class an app should have. In the operator it is the class controller.
type Classes interface {
	Assign(ctx context.Context, app *appv1.AppService, pin class.Pin, code string) (class.Pin, *class.UnusableError, error)
	State(name string) class.State
}

// Notifier says what has become of the messages in outboxes. In the operator it is a *notify.Sender.
type Notifier interface {
	Fault(namespace, destination string) string
	IsDone(destination string, m outbox.Message) bool
}
