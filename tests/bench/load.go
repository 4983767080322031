package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

const namespace = "default"

// bench is one measurement on one cluster.
type bench struct {
	options
	*figures
	*kit.Env
	// metrics is the address of the operator's, where a measurement turns them on.
	metrics string
	// customize changes each app before it is created.
	customize func(*appv1.AppService)
}

func onFreshCluster(ctx context.Context, options cluster.Options, b *bench, measure func(context.Context, *bench) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c, err := cluster.Start(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	if err := c.InstallChart(ctx); err != nil {
		return err
	}
	if b.Env, err = kit.NewEnv(c); err != nil {
		return err
	}
	// A server holds back creates of a kind for its first five seconds.
	first := newApp("first")
	err = wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		began := time.Now()
		err := b.Client.Create(ctx, first.DeepCopy(), client.DryRunAll)
		return time.Since(began) < time.Second, err
	})
	if err != nil {
		return err
	}
	return measure(ctx, b)
}

func appName(i int) string { return fmt.Sprintf("app-%05d", i) }

func newApp(name string) *appv1.AppService {
	return &appv1.AppService{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       appv1.AppServiceSpec{Image: "nginx:1.25", Replicas: new(int32(2)), Port: new(int32(80))},
	}
}

func hasStatus(app *appv1.AppService) bool { return app.Status.ObservedGeneration > 0 }

// createApps creates the apps, calling created for each, and times until all are done.
func (b *bench) createApps(ctx context.Context, done func(*appv1.AppService) bool, created func(context.Context, *appv1.AppService) error) (time.Duration, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	allDone, err := b.awaitAll(ctx, done)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	err = b.forEachApp(ctx, func(ctx context.Context, name string) error {
		app := newApp(name)
		if b.customize != nil {
			b.customize(app)
		}
		if err := b.Client.Create(ctx, app); err != nil || created == nil {
			return err
		}
		return created(ctx, app)
	})
	if err != nil {
		return 0, err
	}
	select {
	case <-allDone:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	return time.Since(began), b.checkChildren(ctx)
}

// forEachApp has the clients act on each app's name.
func (b *bench) forEachApp(ctx context.Context, act func(context.Context, string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(clients)
	for i := range b.apps {
		group.Go(func() error { return act(ctx, appName(i)) })
	}
	return group.Wait()
}

// poll waits for something that costs no request to look at.
func poll(ctx context.Context, done func() bool) error {
	return wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) { return done(), nil })
}

// startOperator starts the build that is being measured. The user's flags come last, and so win.
func (b *bench) startOperator(ctx context.Context, args ...string) (*cluster.Operator, error) {
	return b.StartOperator(ctx, cluster.OperatorOptions{Binary: b.operator.Binary, Args: append(args, b.operator.Args...)})
}

// operatorClient has the operator's rights and field manager.
func (b *bench) operatorClient(ctx context.Context) (client.Client, error) {
	config, err := b.OperatorConfig(ctx)
	if err != nil {
		return nil, err
	}
	return client.New(config, client.Options{Scheme: b.Client.Scheme(), FieldOwner: appv1.FieldManager})
}

// awaitAll returns a channel that is closed once every app has been seen done.
func (b *bench) awaitAll(ctx context.Context, done func(*appv1.AppService) bool) (<-chan struct{}, error) {
	seen, all := sets.New[string](), make(chan struct{})
	note := func(object any) {
		if app, ok := object.(*appv1.AppService); ok && done(app) && !seen.Has(app.Name) && seen.Insert(app.Name).Len() == b.apps {
			close(all)
		}
	}
	_, err := b.watch(ctx, &appv1.AppService{}, toolscache.ResourceEventHandlerFuncs{AddFunc: note, UpdateFunc: func(_, now any) { note(now) }})
	return all, err
}

// watch fills a cache of one kind, until the context ends.
func (b *bench) watch(ctx context.Context, kind client.Object, handler toolscache.ResourceEventHandler) (client.Reader, error) {
	informers, err := cache.New(b.Config, cache.Options{Scheme: b.Client.Scheme(), DefaultNamespaces: map[string]cache.Config{namespace: {}}})
	if err != nil {
		return nil, err
	}
	informer, err := informers.GetInformer(ctx, kind)
	if err != nil {
		return nil, err
	}
	_, err = informer.AddEventHandler(handler)
	go func() { _ = informers.Start(ctx) }()
	informers.WaitForCacheSync(ctx)
	return informers, err
}

// checkChildren makes sure that a status was not all that each app got.
func (b *bench) checkChildren(ctx context.Context) error {
	for _, kind := range []schema.GroupVersionKind{{Group: "apps", Version: "v1", Kind: "DeploymentList"}, {Version: "v1", Kind: "ServiceList"}} {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind)
		if err := b.Client.List(ctx, list, client.HasLabels{appv1.LabelName}); err != nil {
			return err
		}
		if len(list.Items) < b.apps {
			return fmt.Errorf("the %s has %d items for %d apps", kind.Kind, len(list.Items), b.apps)
		}
	}
	return nil
}
