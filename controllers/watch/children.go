package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
)

// RediscoverEvery is how often an absent optional kind is looked for while some
// app wants it. Watching CRDs instead would need a cluster-wide right.
const RediscoverEvery = 5 * time.Second

// byApp finds children by the label that names their app.
var byApp = index{"app", func(child client.Object) string { return child.GetLabels()[appv1.LabelName] }}

// CacheLag is how long the cache may take to show a write.
const CacheLag = 2 * time.Second

// Children caches each kind of child that the cluster serves, and starts a pass
// when one changes.
type Children struct {
	// Echoes filters the children's events, and Progress holds back those that are no news.
	Echoes   Echoes
	Progress Progress

	mgr        manager.Manager
	stores     *Stores
	controller controller.Controller
	discovery  discovery.DiscoveryInterface
	watched    atomic.Pointer[object.Kinds]
	queue      workqueue.TypedInterface[reconcile.Request]
	notFound   chan struct{}

	mu        sync.Mutex
	checkedAt time.Time
}

// NewChildren watches each kind of child, and starts passes of c.
func NewChildren(ctx context.Context, mgr manager.Manager, stores *Stores, c controller.Controller) (*Children, error) {
	apis, err := discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	children := &Children{mgr: mgr, stores: stores, controller: c, discovery: apis, notFound: make(chan struct{}, 1)}
	children.watched.Store(&object.Kinds{})
	children.Echoes.Missed = func(app types.NamespacedName) { children.queue.Add(reconcile.Request{NamespacedName: app}) }
	return children, errors.Join(children.Rediscover(ctx), c.Watch(children))
}

// Start implements source.Source. The controller calls it before its first pass.
func (c *Children) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	c.queue = queue
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-c.notFound:
				if err := c.Rediscover(ctx); err != nil {
					c.mgr.GetLogger().Error(err, "A watch has lost its kind")
				}
			}
		}
	}()
	return nil
}

// WatchFailed hears of each failure of a watch, which is then retried. When a CRD is
// removed, no delete events may arrive, and the cache would keep its objects for ever.
func (c *Children) WatchFailed(ctx context.Context, reflector *toolscache.Reflector, err error) {
	toolscache.DefaultWatchErrorHandler(ctx, reflector, err)
	if apierrors.IsNotFound(err) {
		select {
		case c.notFound <- struct{}{}:
		default:
		}
	}
}

// Kinds returns the kinds that are watched.
func (c *Children) Kinds() object.Kinds { return *c.watched.Load() }

// Rediscover starts or stops watching each optional kind that has come or gone.
func (c *Children) Rediscover(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.checkedAt) < RediscoverEvery/2 {
		return nil
	}
	c.checkedAt = time.Now()
	for _, kind := range kinds.Children {
		if err := c.sync(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

func (c *Children) sync(ctx context.Context, kind object.Kind) error {
	served, err := c.served(kind)
	if err != nil || served == slices.Contains(c.Kinds(), kind) {
		return err
	}
	child := kinds.New(kind.GroupVersionKind)
	if !served {
		c.watched.Store(new(slices.DeleteFunc(slices.Clone(c.Kinds()), func(k object.Kind) bool { return k == kind })))
		defer c.stores.forget(kind.Kind)
		return errors.Join(c.enqueueOwners(ctx, kind), c.mgr.GetCache().RemoveInformer(ctx, child))
	}
	if err := c.watch(ctx, child); err != nil {
		return fmt.Errorf("watching %s: %w", kind.Kind, err)
	}
	c.watched.Store(new(append(slices.Clone(c.Kinds()), kind)))
	return nil
}

// enqueueOwners starts a pass of each app that has a child of the kind in the cache.
func (c *Children) enqueueOwners(ctx context.Context, kind object.Kind) error {
	// A cache that has not filled yet never will.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	children, err := List[client.Object](ctx, c.mgr.GetCache(), kinds.NewList(kind.GroupVersionKind), client.UnsafeDisableDeepCopy)
	for _, child := range children {
		c.queue.Add(reconcile.Request{NamespacedName: appOfChild(child)})
	}
	return err
}

func (c *Children) served(kind object.Kind) (bool, error) {
	if !kind.Optional {
		return true, nil
	}
	resource, err := c.resourceOf(kind.GroupVersionKind)
	return resource != nil, err
}

// resourceOf returns nil for a kind that the cluster does not serve.
func (c *Children) resourceOf(kind schema.GroupVersionKind) (*metav1.APIResource, error) {
	resources, err := c.discovery.ServerResourcesForGroupVersion(kind.GroupVersion().String())
	if err != nil {
		return nil, client.IgnoreNotFound(fmt.Errorf("looking for %s: %w", kind.Kind, err))
	}
	if i := slices.IndexFunc(resources.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Kind && !strings.Contains(r.Name, "/") }); i >= 0 {
		return &resources.APIResources[i], nil
	}
	return nil, nil
}

func (c *Children) watch(ctx context.Context, child client.Object) error {
	if err := byApp.addTo(ctx, c.mgr.GetCache(), child); err != nil {
		return err
	}
	if err := c.watchRivals(ctx, child); err != nil {
		return err
	}
	return c.controller.Watch(source.Kind(c.mgr.GetCache(), child, c.handler()))
}

func (c *Children) handler() handler.EventHandler {
	return c.Echoes.Filter(c.Progress.handler(OwnerOf, childIsNews), appOfChild)
}

func appOfChild(child client.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: child.GetNamespace(), Name: child.GetLabels()[appv1.LabelName]}
}
