package watch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ssa"
)

// firstList is how long a kind's cache may take to fill.
const firstList = 20 * time.Second

// ErrClusterScoped means that a companion's kind has no namespace.
var ErrClusterScoped = errors.New("its kind has no namespace, and a companion lives in its app's: take it out of the class")

// Companions caches the companions of each kind from when an app first has one, and starts a pass when one changes.
type Companions struct {
	children *Children
	client   dynamic.Interface
	selector string
	// running is closed when the operator stops.
	running <-chan struct{}

	mu      sync.Mutex
	watches map[schema.GroupVersionKind]*kindWatch
}

// kindWatch is not changed once ready is closed.
type kindWatch struct {
	ready    chan struct{}
	kind     object.Kind
	informer toolscache.SharedIndexInformer
}

// NewCompanions returns Companions that cache what a selector selects.
func NewCompanions(children *Children, selector labels.Selector) (*Companions, error) {
	api, err := dynamic.NewForConfigAndClient(children.mgr.GetConfig(), children.mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	c := &Companions{children: children, client: api, selector: selector.String(), watches: map[schema.GroupVersionKind]*kindWatch{}}
	return c, children.controller.Watch(source.Func(func(ctx context.Context, _ workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		c.running = ctx.Done()
		return nil
	}))
}

// Watch returns a kind once its cache has filled, or with the reason why that cannot be. Only the apps that have the kind wait for it.
func (c *Companions) Watch(ctx context.Context, kind schema.GroupVersionKind) object.Kind {
	c.mu.Lock()
	w := c.watches[kind]
	if w == nil {
		w = &kindWatch{ready: make(chan struct{}), kind: kinds.Companion(kind)}
		c.watches[kind] = w
		go c.run(context.WithoutCancel(ctx), w)
	}
	c.mu.Unlock()
	select {
	case <-w.ready:
		return w.kind
	case <-ctx.Done():
		unusable := kinds.Companion(kind)
		unusable.Unusable = ctx.Err()
		return unusable
	}
}

// run watches a kind until its CRD or the right to it is gone. The next app that has the kind then begins again.
func (c *Companions) run(ctx context.Context, w *kindWatch) {
	ctx, stop := context.WithCancelCause(ctx)
	w.informer, w.kind.Unusable = c.start(ctx, w.kind.GroupVersionKind, stop)
	if close(w.ready); w.kind.Unusable != nil {
		stop(nil)
		time.Sleep(RediscoverEvery / 2)
	}
	select {
	case <-ctx.Done():
	case <-c.running:
	}
	stop(nil)
	c.mu.Lock()
	delete(c.watches, w.kind.GroupVersionKind)
	c.mu.Unlock()
	if w.kind.Unusable == nil {
		for _, item := range w.informer.GetStore().List() {
			companion, _ := item.(client.Object)
			c.children.queue.Add(reconcile.Request{NamespacedName: appOfChild(companion)})
		}
	}
}

func (c *Companions) start(ctx context.Context, kind schema.GroupVersionKind, stop context.CancelCauseFunc) (toolscache.SharedIndexInformer, error) {
	resource, err := c.children.resourceOf(kind)
	switch {
	case err != nil:
		return nil, err
	case resource == nil:
		return nil, ssa.ErrKindNotServed
	case !resource.Namespaced:
		return nil, ErrClusterScoped
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(c.client, kind.GroupVersion().WithResource(resource.Name), metav1.NamespaceAll, 0, byApp.indexers(),
		func(options *metav1.ListOptions) { options.LabelSelector = c.selector }).Informer()
	err = informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, reflector *toolscache.Reflector, err error) {
		if refusal, _ := errors.AsType[*apierrors.StatusError](err); apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
			stop(refusal)
		} else {
			toolscache.DefaultWatchErrorHandler(ctx, reflector, err)
		}
	})
	if err != nil {
		return nil, err
	}
	go informer.RunWithContext(ctx)
	filling, cancel := context.WithTimeout(ctx, firstList)
	defer cancel()
	if !toolscache.WaitForCacheSync(filling.Done(), informer.HasSynced) {
		return nil, fmt.Errorf("watching its kind: %w", context.Cause(filling))
	}
	return informer, c.children.controller.Watch(&source.Informer{Informer: informer, Handler: c.children.handler()})
}

// Labelled returns, for each kind that is watched, the companions that name an app in their label.
func (c *Companions) Labelled(app types.NamespacedName) map[schema.GroupVersionKind][]client.Object {
	all := map[schema.GroupVersionKind][]client.Object{}
	c.mu.Lock()
	watches := slices.Collect(maps.Values(c.watches))
	c.mu.Unlock()
	for _, w := range watches {
		select {
		case <-w.ready:
			if w.kind.Unusable == nil {
				all[w.kind.GroupVersionKind] = lookUp[client.Object](w.informer, byApp, app.Namespace, app.Name)
			}
		default:
		}
	}
	return all
}
