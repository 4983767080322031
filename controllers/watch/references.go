package watch

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// References follows objects that apps depend on but do not own. These carry no
// label to filter by, so it keeps only their names and versions, and watches a
// kind only once some app refers to one.
type References struct {
	controller controller.Controller
	names      cache.Cache
	api        client.Reader
	contents   *lru.Cache

	mu       sync.Mutex
	watched  sets.Set[schema.GroupVersionKind]
	byTarget map[target]sets.Set[types.NamespacedName]
	byApp    map[types.NamespacedName]*targets
}

type target struct {
	kind string
	types.NamespacedName
}

// targets are what an app's current pass, and the one before it, referred to.
type targets struct{ current, previous []target }

// NewReferences returns References that start passes of c.
func NewReferences(mgr manager.Manager, c controller.Controller, namespaces map[string]cache.Config) (*References, error) {
	names, err := cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		DefaultNamespaces: namespaces, DefaultTransform: nameAndVersion,
	})
	if err != nil {
		return nil, fmt.Errorf("making the cache of references: %w", err)
	}
	return &References{
		controller: c, names: names, api: mgr.GetAPIReader(), contents: lru.New(maxContents), watched: sets.New[schema.GroupVersionKind](),
		byTarget: map[target]sets.Set[types.NamespacedName]{}, byApp: map[types.NamespacedName]*targets{},
	}, mgr.Add(names)
}

// nameAndVersion drops the rest: an annotation can hold a copy of a whole Secret.
func nameAndVersion(in any) (any, error) {
	if metadata, ok := in.(*metav1.PartialObjectMetadata); ok {
		metadata.ObjectMeta = metav1.ObjectMeta{
			Namespace: metadata.Namespace, Name: metadata.Name, UID: metadata.UID, ResourceVersion: metadata.ResourceVersion,
		}
	}
	return in, nil
}

// Version returns an object's resourceVersion, or "" if there is no such object,
// and has its next change start a pass of app.
func (r *References) Version(ctx context.Context, app types.NamespacedName, gvk schema.GroupVersionKind, key types.NamespacedName) (string, error) {
	r.Track(app, gvk.Kind, key)
	if err := r.watch(gvk); err != nil {
		return "", err
	}
	metadata := metadataOf(gvk)
	if err := r.names.Get(ctx, key, metadata); err != nil && !apierrors.IsNotFound(err) {
		return "", fmt.Errorf("looking up %s %s: %w", gvk.Kind, key.Name, err)
	}
	return metadata.ResourceVersion, nil
}

func (r *References) watch(gvk schema.GroupVersionKind) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.watched.Has(gvk) {
		return nil
	}
	if err := r.controller.Watch(source.Kind[client.Object](r.names, metadataOf(gvk), r.Handler(gvk.Kind))); err != nil {
		return fmt.Errorf("watching %s: %w", gvk.Kind, err)
	}
	r.watched.Insert(gvk)
	return nil
}

func metadataOf(gvk schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	metadata := &metav1.PartialObjectMetadata{}
	metadata.SetGroupVersionKind(gvk)
	return metadata
}

// Handler starts a pass of each app that refers to a changed object of a kind.
func (r *References) Handler(kind string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, changed client.Object) []reconcile.Request {
		r.mu.Lock()
		defer r.mu.Unlock()
		var requests []reconcile.Request
		for app := range r.byTarget[target{kind, client.ObjectKeyFromObject(changed)}] {
			requests = append(requests, reconcile.Request{NamespacedName: app})
		}
		return requests
	})
}

// Track notes that app's current pass refers to an object. Call it before
// reading the object, so that no change falls in between.
func (r *References) Track(app types.NamespacedName, kind string, key types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	to := target{kind, key}
	if r.byTarget[to] == nil {
		r.byTarget[to] = sets.New[types.NamespacedName]()
	}
	r.byTarget[to].Insert(app)
	if r.byApp[app] == nil {
		r.byApp[app] = &targets{}
	}
	r.byApp[app].current = append(r.byApp[app].current, to)
}

// EndPass forgets what app's earlier pass referred to and this one did not.
func (r *References) EndPass(app types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known := r.byApp[app]
	if known == nil {
		return
	}
	for _, to := range known.previous {
		if !slices.Contains(known.current, to) && r.byTarget[to].Delete(app).Len() == 0 {
			delete(r.byTarget, to)
		}
	}
	if known.previous, known.current = known.current, nil; known.previous == nil {
		delete(r.byApp, app)
	}
}

// IsNewer reports whether a is a later version of an object than b.
func IsNewer(a, b metav1.Object) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order > 0
}
