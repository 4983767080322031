package watch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ssa"
)

// RediscoverEvery is how often an absent optional kind is looked for while some
// app wants it. Watching CRDs instead would need a cluster-wide right.
const RediscoverEvery = 5 * time.Second

// Children caches each kind of child that the cluster serves, and starts a pass
// when one changes.
type Children struct {
	mgr        manager.Manager
	controller controller.Controller
	discovery  discovery.DiscoveryInterface
	all        []ssa.Kind
	watched    atomic.Pointer[[]ssa.Kind]

	mu        sync.Mutex
	checkedAt time.Time
}

// NewChildren watches kinds, and starts passes of c.
func NewChildren(ctx context.Context, mgr manager.Manager, c controller.Controller, kinds []ssa.Kind) (*Children, error) {
	apis, err := discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	children := &Children{mgr: mgr, controller: c, discovery: apis, all: kinds}
	children.watched.Store(&[]ssa.Kind{})
	return children, children.Rediscover(ctx)
}

// Kinds returns the kinds that are watched.
func (c *Children) Kinds() []ssa.Kind { return *c.watched.Load() }

// Rediscover starts or stops watching each optional kind that has come or gone.
func (c *Children) Rediscover(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.checkedAt) < RediscoverEvery/2 {
		return nil
	}
	c.checkedAt = time.Now()
	for _, kind := range c.all {
		if err := c.sync(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

func (c *Children) sync(ctx context.Context, kind ssa.Kind) error {
	served, err := c.served(kind)
	if err != nil || served == slices.Contains(c.Kinds(), kind) {
		return err
	}
	empty, err := c.mgr.GetScheme().New(kind.GroupVersionKind)
	if err != nil {
		return err
	}
	child, _ := empty.(client.Object)
	if !served {
		c.watched.Store(new(slices.DeleteFunc(slices.Clone(c.Kinds()), func(k ssa.Kind) bool { return k == kind })))
		return c.mgr.GetCache().RemoveInformer(ctx, child)
	}
	if err := c.watch(ctx, child); err != nil {
		return fmt.Errorf("watching %s: %w", kind.Kind, err)
	}
	c.watched.Store(new(append(slices.Clone(c.Kinds()), kind)))
	return nil
}

func (c *Children) served(kind ssa.Kind) (bool, error) {
	if !kind.Optional {
		return true, nil
	}
	resources, err := c.discovery.ServerResourcesForGroupVersion(kind.GroupVersion().String())
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("looking for %s: %w", kind.Kind, err)
	}
	return slices.ContainsFunc(resources.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Kind }), nil
}

func (c *Children) watch(ctx context.Context, child client.Object) error {
	err := c.mgr.GetFieldIndexer().IndexField(ctx, child, ssa.OwnerIndex, func(child client.Object) []string {
		return []string{child.GetLabels()[appv1.LabelName]}
	})
	if err != nil {
		return err
	}
	return c.controller.Watch(source.Kind(c.mgr.GetCache(), child, handler.EnqueueRequestsFromMapFunc(OwnerOf)))
}
