package watch

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const (
	// ProgressLag is how long an event that is no news waits for its pass.
	ProgressLag = 2 * time.Second
	// lagPerApp makes that longer when very many apps roll out at once. Their pods then take turns, and
	// each event would be alone in its pass just when the API server has no time for another status.
	lagPerApp = 40 * time.Millisecond
	// MaxProgressLag is the longest that this gets.
	MaxProgressLag = 20 * time.Second
)

// Progress makes one pass of a burst of events. Each pod that a rollout replaces causes a dozen, of
// which few are news. The others wait for the app's next pass, and start one if none comes in time.
type Progress struct {
	mu sync.Mutex
	// timers has one for each app with such events.
	timers map[types.NamespacedName]*time.Timer
	// followed are the apps none of whose events may wait.
	followed map[types.NamespacedName]bool
}

// BeginPass must come before the pass reads the cache, which by then shows all the events that have waited.
func (p *Progress) BeginPass(app types.NamespacedName) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if timer := p.timers[app]; timer != nil {
		timer.Stop()
		delete(p.timers, app)
	}
}

// EndPass says whether all of the app's events need a pass at once, until its next pass has ended.
func (p *Progress) EndPass(app types.NamespacedName, follow bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if delete(p.followed, app); !follow {
		return
	}
	if p.followed == nil {
		p.followed = map[types.NamespacedName]bool{}
	}
	p.followed[app] = true
	if timer := p.timers[app]; timer != nil {
		timer.Reset(0)
	}
}

func (p *Progress) addLater(q queue, requests []reconcile.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timers == nil {
		p.timers = map[types.NamespacedName]*time.Timer{}
	}
	for _, request := range requests {
		app, lag := request.NamespacedName, min(max(ProgressLag, time.Duration(len(p.timers))*lagPerApp), MaxProgressLag)
		if p.followed[app] {
			lag = 0
		}
		if p.timers[app] == nil {
			p.timers[app] = time.AfterFunc(lag, func() { q.Add(request) })
		}
	}
}

// newsFunc reports whether a change needs a pass at once. before is nil for a new object, and after for a deleted one.
type newsFunc func(before, after client.Object) bool

// handler starts passes of the apps that an object maps to.
func (p *Progress) handler(appsOf handler.MapFunc, isNews newsFunc) handler.EventHandler {
	atOnce := handler.EnqueueRequestsFromMapFunc(appsOf)
	later := func(ctx context.Context, q queue, changed ...client.Object) {
		for _, object := range changed {
			p.addLater(q, appsOf(ctx, object))
		}
	}
	// The first list and a resync are no progress: they are queued in the background.
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) {
			if e.IsInInitialList || isNews(nil, e.Object) {
				atOnce.Create(ctx, e, q)
			} else {
				later(ctx, q, e.Object)
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			if versionOf(e.ObjectOld) == versionOf(e.ObjectNew) || isNews(e.ObjectOld, e.ObjectNew) {
				atOnce.Update(ctx, e, q)
			} else {
				later(ctx, q, e.ObjectOld, e.ObjectNew)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) {
			if isNews(e.Object, nil) {
				atOnce.Delete(ctx, e, q)
			} else {
				later(ctx, q, e.Object)
			}
		},
	}
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
