package fleet

import (
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/watch"
)

const (
	// classIndex is the cache index that finds the apps of a class.
	classIndex = "class"
	// A pass of a class reads all its apps. So a larger class gathers their changes for longer,
	// or its work would grow with the square of their number.
	gatherAtLeast, gatherPerApp = 250 * time.Millisecond, 3 * time.Millisecond
)

// lazyWatch starts only once classes can be listed. An informer that cannot would keep the whole operator from starting.
type lazyWatch struct {
	mu        sync.Mutex
	started   bool
	fault     *class.UnusableError
	checkedAt time.Time
}

// Classes returns the cached classes, if there is a cache of them.
func (f *Fleet) Classes(ctx context.Context) ([]appv1.AppServiceClass, error) {
	f.watch.mu.Lock()
	started := f.watch.started
	f.watch.mu.Unlock()
	var list appv1.AppServiceClassList
	if !started {
		return nil, nil
	}
	err := f.classes.List(ctx, &list, client.UnsafeDisableDeepCopy)
	return list.Items, err
}

// startWatching starts the watches unless they run, or says why they cannot.
func (f *Fleet) startWatching(ctx context.Context) *class.UnusableError {
	unavailable := func(why string) *class.UnusableError {
		return &class.UnusableError{Reason: appv1.ReasonClassUnavailable, Message: "The class cannot be read: " + why}
	}
	if f.Namespaced {
		return unavailable("the operator is limited to some namespaces, and a class has none. Remove spec.appServiceClassName, or install the operator for all namespaces")
	}
	w := &f.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.started || time.Since(w.checkedAt) < watch.RediscoverEvery/2 {
		return w.fault
	}
	w.checkedAt = time.Now()
	err := f.mgr.GetAPIReader().List(ctx, &appv1.AppServiceClassList{}, client.Limit(1))
	if err == nil {
		err = f.addWatches(ctx)
	}
	switch {
	case err == nil:
		w.started, w.fault = true, nil
	case meta.IsNoMatchError(err), apierrors.IsNotFound(err):
		w.fault = unavailable("the cluster lacks the CRD appserviceclasses.app.nebula.io. Install it; the app then recovers by itself")
	default:
		w.fault = unavailable(err.Error())
	}
	return w.fault
}

func (f *Fleet) addWatches(ctx context.Context) error {
	cache := f.mgr.GetCache()
	if _, err := f.classes.GetInformer(ctx, &appv1.AppServiceClass{}); err != nil {
		return err
	}
	err := cache.IndexField(ctx, &appv1.AppService{}, classIndex, func(app client.Object) []string {
		if name := classOf(app); name != "" {
			return []string{name}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return errors.Join(
		f.controller.Watch(source.Kind[client.Object](f.classes, &appv1.AppServiceClass{}, &handler.EnqueueRequestForObject{})),
		f.controller.Watch(source.Kind[client.Object](cache, &appv1.AppService{}, f.gathering())),
		f.controller.Watch(source.Kind[client.Object](cache, &corev1.ConfigMap{}, f.gathering())),
	)
}

// classOf returns the class of an app or of a pin, or "".
func classOf(object client.Object) string {
	if app, ok := object.(*appv1.AppService); ok {
		return app.Spec.AppServiceClassName
	}
	return object.GetLabels()[appv1.LabelClass]
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// gathering starts a pass of the class of a changed app or pin, after a moment.
func (f *Fleet) gathering() handler.Funcs {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { f.gather(q, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			f.gather(q, e.ObjectOld, e.ObjectNew)
			// A failure does not wait, or its app could be deleted before it has halted the class.
			if f.hasJustFailed(ctx, e) {
				q.Add(reconcile.Request{NamespacedName: client.ObjectKey{Name: classOf(e.ObjectNew)}})
			}
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { f.gather(q, e.Object) },
	}
}

func (f *Fleet) hasJustFailed(ctx context.Context, e event.UpdateEvent) bool {
	old, _ := e.ObjectOld.(*appv1.AppService)
	app, _ := e.ObjectNew.(*appv1.AppService)
	if app == nil || classOf(app) == "" || app.Status.Phase == old.Status.Phase {
		return false
	}
	member, err := f.member(ctx, app)
	return err == nil && member.IsFailing()
}

func (f *Fleet) gather(q queue, changed ...client.Object) {
	for _, object := range changed {
		if name := classOf(object); name != "" {
			delay := max(gatherAtLeast, time.Duration(f.sizeOf(name))*gatherPerApp)
			q.AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Name: name}}, delay)
		}
	}
}

func (f *Fleet) keepAppQueue(_ context.Context, q queue) error {
	f.appQueue.Store(&q)
	return nil
}

// enqueue starts a pass of an app. Before the AppService controller has started, every app has one to come.
func (f *Fleet) enqueue(app client.ObjectKey) {
	if q := f.appQueue.Load(); q != nil {
		(*q).Add(reconcile.Request{NamespacedName: app})
	}
}
