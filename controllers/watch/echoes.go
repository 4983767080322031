package watch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Echoes keeps the watch events for a pass's own writes from starting another pass, which
// would find nothing to do. An event is known by its object's resourceVersion. It can come
// before the response to the write, so an app's events are held for as long as its pass runs.
type Echoes struct {
	// Missed starts a pass of an app whose echo did not come. The object may have been deleted before the informer saw it.
	Missed func(types.NamespacedName)

	mu    sync.Mutex
	byApp map[types.NamespacedName]*echoes
}

// echoes exists from the start of an app's pass until the last of its echoes has come.
type echoes struct {
	running bool
	held    []heldEvent
	awaited []version
	timeout *time.Timer
}

type version struct {
	uid             types.UID
	resourceVersion string
}

func versionOf(object client.Object) version {
	return version{object.GetUID(), object.GetResourceVersion()}
}

type heldEvent struct {
	version
	deliver func()
}

// BeginPass holds the app's events until EndPass.
func (e *Echoes) BeginPass(app types.NamespacedName) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byApp == nil {
		e.byApp = map[types.NamespacedName]*echoes{}
	}
	if e.byApp[app] == nil {
		e.byApp[app] = &echoes{}
	}
	e.byApp[app].running = true
}

// EndPass delivers the held events, but for the echoes of written, which are the responses
// to those of the pass's writes that call for no further pass.
func (e *Echoes) EndPass(app types.NamespacedName, written []client.Object) {
	e.mu.Lock()
	state := e.byApp[app]
	for _, object := range written {
		state.awaited = append(state.awaited, versionOf(object))
	}
	others := slices.DeleteFunc(state.held, func(held heldEvent) bool { return state.hear(held.version) })
	state.running, state.held = false, nil
	if !e.forgetIfDone(app) && state.timeout == nil {
		state.timeout = time.AfterFunc(CacheLag, func() { e.giveUp(app, state) })
	}
	e.mu.Unlock()
	for _, held := range others {
		held.deliver()
	}
}

// Filter returns a handler that passes all events but echoes on to inner. appOf names an object's app.
func (e *Echoes) Filter(inner handler.EventHandler, appOf func(client.Object) types.NamespacedName) handler.EventHandler {
	return filter{inner, e, appOf}
}

type filter struct {
	handler.EventHandler
	echoes *Echoes
	appOf  func(client.Object) types.NamespacedName
}

func (f filter) Create(ctx context.Context, e event.CreateEvent, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) {
	f.echoes.route(f.appOf(e.Object), e.Object, func() { f.EventHandler.Create(ctx, e, queue) })
}

func (f filter) Update(ctx context.Context, e event.UpdateEvent, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) {
	f.echoes.route(f.appOf(e.ObjectNew), e.ObjectNew, func() { f.EventHandler.Update(ctx, e, queue) })
}

func (e *Echoes) route(app types.NamespacedName, changed client.Object, deliver func()) {
	e.mu.Lock()
	state := e.byApp[app]
	switch {
	case state == nil:
	case state.running:
		state.held, deliver = append(state.held, heldEvent{versionOf(changed), deliver}), nil
	case state.hear(versionOf(changed)):
		e.forgetIfDone(app)
		deliver = nil
	}
	e.mu.Unlock()
	if deliver != nil {
		deliver()
	}
}

// hear reports whether an event is an awaited echo, which is then no longer awaited.
func (s *echoes) hear(v version) bool {
	i := slices.Index(s.awaited, v)
	if i >= 0 {
		s.awaited = slices.Delete(s.awaited, i, i+1)
	}
	return i >= 0
}

func (e *Echoes) forgetIfDone(app types.NamespacedName) bool {
	state := e.byApp[app]
	if state.running || len(state.awaited) > 0 {
		return false
	}
	if state.timeout != nil {
		state.timeout.Stop()
	}
	delete(e.byApp, app)
	return true
}

func (e *Echoes) giveUp(app types.NamespacedName, state *echoes) {
	e.mu.Lock()
	missed := e.byApp[app] == state
	if missed {
		state.awaited, state.timeout = nil, nil
		e.forgetIfDone(app)
	}
	e.mu.Unlock()
	if missed {
		e.Missed(app)
	}
}

// Apps starts a pass when an AppService changes.
type Apps struct {
	handler.EnqueueRequestForObject
}

// Update holds back a change of status alone as a retry is held back, since it may be
// a late echo of our own write. Otherwise a refusal that is worded differently each time
// would write status, and so start the next pass, without end.
func (a *Apps) Update(ctx context.Context, e event.UpdateEvent, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) {
	before, after := e.ObjectOld, e.ObjectNew
	statusOnly := before.GetUID() == after.GetUID() && before.GetGeneration() == after.GetGeneration() && maps.Equal(before.GetLabels(), after.GetLabels()) &&
		maps.Equal(before.GetAnnotations(), after.GetAnnotations()) && slices.Equal(before.GetFinalizers(), after.GetFinalizers())
	if prioritized, ok := queue.(priorityqueue.PriorityQueue[reconcile.Request]); ok && statusOnly {
		prioritized.AddWithOpts(priorityqueue.AddOpts{RateLimited: true, Priority: new(handler.LowPriority)},
			reconcile.Request{NamespacedName: client.ObjectKeyFromObject(after)})
		return
	}
	a.EnqueueRequestForObject.Update(ctx, e, queue)
}
