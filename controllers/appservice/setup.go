package appservice

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/metrics"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/watch"
)

const (
	// A refusal such as a quota's ends with no event that we watch, so it is retried.
	firstRetry = 100 * time.Millisecond
	maxRetry   = time.Minute
	// passTimeout keeps an admission webhook that hangs from holding a worker for good.
	passTimeout = 2 * time.Minute
)

// DefaultWorkers is how many apps are worked on at once by default.
const DefaultWorkers = 16

// Options configure the controller.
type Options struct {
	// ApplyCache skips applies that are known to change nothing.
	ApplyCache bool
	// Workers is how many apps are worked on at once.
	Workers int
	// Prometheus answers the apps' checks.
	Prometheus promql.Config
	// SelfHealing says that the operator has been given the right to write pods.
	SelfHealing bool
	// Namespaces are the only ones watched; none means all.
	Namespaces []string
}

// cacheOptions limit the manager's cache to AppServices and what is labelled as
// theirs, so that its size does not depend on the rest of the cluster.
func (o Options) cacheOptions() cache.Options {
	return cache.Options{
		ReaderFailOnMissingInformer: true,
		DefaultNamespaces:           o.namespaces(),
		DefaultTransform:            watch.Slim,
		DefaultLabelSelector:        hasLabel(appv1.LabelName),
		ByObject: map[client.Object]cache.ByObject{
			&appv1.AppService{}:  {Label: labels.Everything()},
			&appsv1.ReplicaSet{}: {Label: hasLabel(appv1.LabelTrack), Transform: watch.SlimReplicaSet},
			&corev1.Pod{}:        {Label: hasLabel(appv1.LabelTrack), Transform: watch.SlimPod},
		},
	}
}

func (o Options) namespaces() map[string]cache.Config {
	if len(o.Namespaces) == 0 {
		return nil
	}
	configs := map[string]cache.Config{}
	for _, namespace := range o.Namespaces {
		configs[namespace] = cache.Config{}
	}
	return configs
}

func hasLabel(key string) labels.Selector {
	requirement, err := labels.NewRequirement(key, selection.Exists, nil)
	utilruntime.Must(err)
	return labels.NewSelector().Add(*requirement)
}

// NewManager returns a manager that runs the controller. It sets the scheme and the cache of base.
func NewManager(ctx context.Context, config *rest.Config, base manager.Options, options Options) (manager.Manager, error) {
	r := &Reconciler{mayWritePods: options.SelfHealing}
	base.Scheme, base.Cache = NewScheme(), options.cacheOptions()
	base.Cache.DefaultWatchErrorHandler = func(ctx context.Context, reflector *toolscache.Reflector, err error) {
		r.children.WatchFailed(ctx, reflector, err)
	}
	mgr, err := manager.New(config, base)
	if err != nil {
		return nil, err
	}
	return mgr, r.setUp(ctx, mgr, options)
}

func (r *Reconciler) setUp(ctx context.Context, mgr manager.Manager, options Options) error {
	r.cache, r.api = mgr.GetCache(), mgr.GetAPIReader()
	r.reporter = &reporter{recorder: mgr.GetEventRecorder(appv1.FieldManager), log: mgr.GetLogger(), metrics: metrics.New(mgr.GetCache())}
	if err := ctrlmetrics.Registry.Register(r.reporter.metrics); err != nil {
		return fmt.Errorf("registering the metrics: %w", err)
	}
	r.applier = ssa.NewClient(ssa.Options{
		Client: mgr.GetClient(), Indexed: true, APIReader: mgr.GetAPIReader(), Observer: r.reporter,
		Manager: appv1.FieldManager, OwnerLabel: appv1.LabelName, Memo: options.ApplyCache,
	})
	// Asked for now, it fills with the other caches: before /readyz answers, and on a standby.
	if _, err := mgr.GetCache().GetInformer(ctx, &appv1.AppService{}); err != nil {
		return fmt.Errorf("watching AppServices: %w", err)
	}
	c, err := builder.ControllerManagedBy(mgr).
		Named("appservice").
		Watches(&appv1.AppService{}, &watch.Apps{}).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: options.Workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, maxRetry),
			ReconciliationTimeout:   passTimeout,
		}).
		Build(r)
	if err != nil {
		return fmt.Errorf("making the controller: %w", err)
	}
	if r.children, err = watch.NewChildren(ctx, mgr, c, ChildKinds); err != nil {
		return err
	}
	if r.pods, err = watch.NewPods(ctx, mgr, c); err != nil {
		return err
	}
	if r.references, err = watch.NewReferences(mgr, c, options.namespaces()); err != nil {
		return err
	}
	if r.poller, err = promql.NewPoller(options.Prometheus); err != nil {
		return err
	}
	if err := c.Watch(r.poller); err != nil {
		return err
	}
	r.configs = watch.NewConfigs(r.references, mgr.GetAPIReader())
	return c.Watch(source.Kind[client.Object](mgr.GetCache(), &appv1.AppService{}, r.references.Handler(appv1.Kind)))
}
