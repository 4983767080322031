package appservice

import (
	"context"
	"time"

	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/restore"
	"nebula.io/appservice-operator/controllers/snapshot"
)

// restoring is what a pass has done about a restore.
type restoring struct {
	// obstacle names what the restore waits for.
	obstacle  string
	results   object.Results
	requeueAt time.Time
	err       error
}

// tendRestore stores that a restore has begun and then, if nothing of the app is left, lets its Job start.
func (p Pass) tendRestore(ctx context.Context, app resolve.App, snap snapshot.Snapshot, held hold.Hold, live object.Set) (r restoring) {
	if held.Level >= hold.NoWrites {
		return r
	}
	begun, next := snap.Restore.Record, snap.Restore.Next
	if next != nil {
		// The cache has no pods of an adopted workload, and tells nothing of their end.
		found := p.Observer.Gather(ctx, snapshot.Reads{Selectors: snap.Preserved.PodSelectors(app)})
		r.obstacle, r.err, r.requeueAt = restore.Obstacle(live, found.Jobs, found.Pods), found.Err, snap.Now.Add(snapshot.Poll)
	}
	starts := next != nil && r.obstacle == "" && r.err == nil
	if starts {
		begun = restore.RecordOf(next)
	}
	if r.results = p.Applier.Apply(ctx, render.RestoreRecord(app, begun)); starts && r.results.Accepted() {
		_, r.err = p.Applier.ApplyTo(ctx, render.Resumed(next.Name, next.Namespace), next)
	}
	return r
}
