package appservice

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/observe"
)

const (
	// convergeTimeout ends requests that get no answer, while there is still time to write status.
	convergeTimeout = 2 * time.Minute
	statusTimeout   = 30 * time.Second
	// slowPass is how long a pass may hold up a stop or an abort. One that takes longer
	// and fails is retried in the background.
	slowPass = time.Second
)

// interrupter cancels slow passes. As after a time-out, a cancelled write may still
// succeed, and its preconditions keep it from undoing a later one.
type interrupter struct{ running sync.Map }

func (i *interrupter) begin(ctx context.Context, app types.NamespacedName) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	i.running.Store(app, cancel)
	return ctx, func() {
		i.running.Delete(app)
		cancel(nil)
	}
}

// appLeft ends the pass of an app that has left the shard's cache.
func (i *interrupter) appLeft(app any) {
	name, _ := toolscache.DeletionHandlingObjectToName(app)
	running, _ := i.running.Load(name.AsNamespacedName())
	if cancel, ok := running.(context.CancelCauseFunc); ok {
		cancel(observe.ErrAppChanged)
	}
}

// appUpdated hears of each change of an AppService. Other edits wait for the request
// in flight, or frequent ones would keep a slow child from ever being written.
func (i *interrupter) appUpdated(oldObject, newObject any) {
	before, _ := oldObject.(*appv1.AppService)
	after, _ := newObject.(*appv1.AppService)
	stopped := after.Spec.Stopped && !before.Spec.Stopped
	aborted := after.Annotations[appv1.AnnotationAbort] != before.Annotations[appv1.AnnotationAbort] ||
		after.Annotations[appv1.AnnotationRollback] != before.Annotations[appv1.AnnotationRollback]
	if !stopped && !aborted {
		return
	}
	running, _ := i.running.Load(client.ObjectKeyFromObject(after))
	if cancel, ok := running.(context.CancelCauseFunc); ok {
		time.AfterFunc(slowPass, func() { cancel(observe.ErrAppChanged) })
	}
}
