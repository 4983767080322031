package appservice

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/internal/fairqueue"
	"nebula.io/appservice-operator/controllers/internal/fleet"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/metrics"
	"nebula.io/appservice-operator/controllers/notify"
	"nebula.io/appservice-operator/controllers/observe"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/shard"
	"nebula.io/appservice-operator/controllers/watch"
)

const (
	// A refusal such as a quota's ends with no event that we watch, so it is retried.
	firstRetry = 100 * time.Millisecond
	maxRetry   = time.Minute
)

// DefaultWorkers is how many apps are worked on at once by default.
const DefaultWorkers = 16

// Options configure the controller.
type Options struct {
	// ApplyCache skips applies that are known to change nothing.
	ApplyCache bool
	// Workers is how many apps are worked on at once. While they are all busy, an edit in a
	// namespace that has less than its share of them gets a spare one.
	Workers int
	// Prometheus answers the apps' checks.
	Prometheus promql.Config
	// NotificationsFile lists the destinations that apps may name.
	NotificationsFile string
	// SelfHealing says that the operator has been given the right to write pods.
	SelfHealing bool
	// Namespaces are the only ones watched; none means all.
	Namespaces []string
	// Shard limits the operator, and the manager's cache, to some of the apps. The zero Shard takes all.
	Shard shard.Shard
}

// cacheOptions limit the manager's cache to AppServices and what is labelled as
// theirs, so that its size does not depend on the rest of the cluster.
//
// A shard caches every shard's ReplicaSets and pods, whose labels cannot change without a
// restart, and Jobs, most of which are made by CronJobs or by people and so lack its labels.
func (o Options) cacheOptions(stores *watch.Stores) cache.Options {
	ofShard, _ := o.Shard.Children().Requirements()
	return cache.Options{
		ReaderFailOnMissingInformer: true,
		DefaultNamespaces:           o.namespaces(),
		DefaultTransform:            watch.Slim,
		NewInformer:                 stores.NewInformer,
		DefaultLabelSelector:        hasLabel(appv1.LabelName).Add(ofShard...),
		ByObject: map[client.Object]cache.ByObject{
			&appv1.AppService{}:  {Label: o.Shard.Apps()},
			&batchv1.Job{}:       {Label: hasLabel(appv1.LabelName)},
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
	r, stores := &Reconciler{options: options}, &watch.Stores{}
	base.Scheme, base.Cache = kinds.Scheme, options.cacheOptions(stores)
	base.Cache.DefaultWatchErrorHandler = func(ctx context.Context, reflector *toolscache.Reflector, err error) {
		r.children.WatchFailed(ctx, reflector, err)
	}
	mgr, err := manager.New(config, base)
	if err != nil {
		return nil, err
	}
	return mgr, r.setUp(ctx, mgr, stores, options)
}

func isOlderThan(mgr manager.Manager, release *version.Version) (bool, error) {
	info, err := discovery.NewDiscoveryClientForConfigOrDie(mgr.GetConfig()).ServerVersion()
	if err != nil {
		return false, fmt.Errorf("asking for the API server's version: %w", err)
	}
	server, err := version.ParseGeneric(info.GitVersion)
	return err == nil && server.LessThan(release), err
}

func (r *Reconciler) setUp(ctx context.Context, mgr manager.Manager, stores *watch.Stores, options Options) error {
	sources := &observe.Sources{API: mgr.GetAPIReader(), Cache: mgr.GetCache(), Stores: stores, Shard: options.Shard, Recent: utilcache.NewExpiring()}
	r.sources, r.client = sources, mgr.GetClient()
	r.reporter = &reporter{recorder: mgr.GetEventRecorder(appv1.FieldManager), log: mgr.GetLogger(), metrics: metrics.New(mgr.GetCache())}
	if err := ctrlmetrics.Registry.Register(r.reporter.metrics); err != nil {
		return fmt.Errorf("registering the metrics: %w", err)
	}
	// Asked for now, it fills with the other caches: before /readyz answers, and on a standby.
	apps, err := mgr.GetCache().GetInformer(ctx, &appv1.AppService{})
	if err == nil {
		_, err = apps.AddEventHandler(toolscache.ResourceEventHandlerFuncs{UpdateFunc: r.interrupter.appUpdated})
	}
	if err == nil && !options.Shard.IsZero() {
		_, err = apps.AddEventHandler(toolscache.ResourceEventHandlerFuncs{DeleteFunc: r.interrupter.appLeft})
	}
	if err != nil {
		return fmt.Errorf("watching AppServices: %w", err)
	}
	if sources.HistoryLimitIsImmutable, err = isOlderThan(mgr, version.MajorMinor(1, 34)); err != nil {
		return err
	}
	workers := max(options.Workers, 1)
	c, err := controller.New("appservice", mgr, controller.Options{
		Reconciler:              r,
		MaxConcurrentReconciles: fairqueue.Goroutines(workers),
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, maxRetry),
		ReconciliationTimeout:   convergeTimeout + statusTimeout,
		NewQueue: func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
			r.queue = fairqueue.New(name, workers, limiter, func(request reconcile.Request) string { return request.Namespace })
			return r.queue
		},
	})
	if err != nil {
		return fmt.Errorf("making the controller: %w", err)
	}
	if r.children, err = watch.NewChildren(ctx, mgr, stores, c); err != nil {
		return err
	}
	ofShard, _ := options.Shard.Children().Requirements()
	if sources.Companions, err = watch.NewCompanions(r.children, hasLabel(appv1.LabelCompanion).Add(ofShard...)); err != nil {
		return err
	}
	if sources.Pods, err = watch.NewPods(ctx, mgr, stores, c, &r.children.Progress); err != nil {
		return err
	}
	if sources.References, err = watch.NewReferences(mgr, c, options.namespaces()); err != nil {
		return err
	}
	if sources.Poller, err = promql.NewPoller(options.Prometheus); err != nil {
		return err
	}
	r.sender = notify.NewSender(notify.Options{File: options.NotificationsFile, Timing: notify.DefaultTiming, Log: mgr.GetLogger(), Count: r.reporter.metrics.Notified})
	if err := errors.Join(c.Watch(sources.Poller), c.Watch(r.sender)); err != nil {
		return err
	}
	r.fleet, err = fleet.New(ctx, mgr, fleet.Options{Metrics: r.reporter.metrics, UseMemo: options.ApplyCache, Apps: c, Shard: options.Shard.String(), Namespaced: len(options.Namespaces) > 0})
	if err != nil {
		return err
	}
	if err := ctrlmetrics.Registry.Register(metrics.Classes(r.fleet.Classes)); err != nil {
		return fmt.Errorf("registering the metrics of classes: %w", err)
	}
	return errors.Join(
		c.Watch(source.Kind[client.Object](mgr.GetCache(), &appv1.AppService{}, r.children.Echoes.Filter(&watch.Apps{}, client.ObjectKeyFromObject))),
		c.Watch(source.Kind[client.Object](mgr.GetCache(), &appv1.AppService{}, sources.References.Handler(appv1.Kind))))
}
