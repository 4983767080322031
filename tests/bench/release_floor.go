package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// floor makes the operator's changes to the two Deployments, with its rights, and writes nothing else.
type floor struct {
	client      client.Client
	deployments client.Reader
	// turns limits the requests at a time, as the operator's workers do.
	turns chan struct{}
}

func measureFloorRelease(ctx context.Context, b *bench) error {
	bare, err := b.operatorClient(ctx)
	if err != nil {
		return err
	}
	f := floor{client: bare, turns: make(chan struct{}, clients)}
	if f.deployments, err = b.watch(ctx, &appsv1.Deployment{}, toolscache.ResourceEventHandlerFuncs{}); err != nil {
		return err
	}
	// A release that fails ends the measurement.
	releases, ctx := errgroup.WithContext(ctx)
	err = b.measureRelease(ctx, releaser{
		name: "release, floor",
		create: func(ctx context.Context, name string) (err error) {
			for _, child := range unownedChildren(name, oldImage) {
				err = errors.Join(err, f.client.Apply(ctx, child))
			}
			return err
		},
		release: func(_ context.Context, name string) error {
			releases.Go(func() error { return f.release(ctx, name) })
			return nil
		},
	})
	return errors.Join(err, releases.Wait())
}

// unownedChildren returns what the operator makes for an app of the release load, with no AppService to own it.
func unownedChildren(name, image string) []object.Config {
	children, _ := preview.Render(resolve.Resolve(newCanaryApp(name, image), nil), nil, nil)
	for _, child := range children {
		object.Metadata(child).OwnerReferences = nil
	}
	return children
}

func (f floor) release(ctx context.Context, name string) error {
	children := unownedChildren(name, newImage)
	stable := children[slices.IndexFunc(children, func(child object.Config) bool { return *child.GetKind() == "Deployment" })]
	canaryName := newApp(name).TrackName(appv1.TrackCanary)
	canary := func(replicas int32) object.Config {
		d := object.Convert[appsv1ac.DeploymentApplyConfiguration](stable).WithName(canaryName)
		d.Spec.WithReplicas(replicas)
		d.Spec.Selector.MatchLabels[appv1.LabelTrack], d.Spec.Template.Labels[appv1.LabelTrack] = appv1.TrackCanary, appv1.TrackCanary
		return d
	}
	for _, weight := range canarySteps {
		// The fewest pods that are the step's share of all.
		if err := f.rollOut(ctx, canary((releasePods*weight+99-weight)/(100-weight))); err != nil {
			return err
		}
		time.Sleep(stepHold)
	}
	if err := f.rollOut(ctx, stable); err != nil {
		return err
	}
	return f.inTurn(func() error {
		return errors.Join(f.client.Apply(ctx, canary(0)), f.client.Delete(ctx, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: canaryName}}))
	})
}

// rollOut applies a Deployment, and waits for its pods.
func (f floor) rollOut(ctx context.Context, desired object.Config) error {
	applied := object.Convert[appsv1ac.DeploymentApplyConfiguration](desired)
	if err := f.inTurn(func() error { return f.client.Apply(ctx, applied) }); err != nil {
		return err
	}
	return poll(ctx, func() bool {
		live := &appsv1.Deployment{}
		err := f.deployments.Get(ctx, client.ObjectKey{Namespace: namespace, Name: *applied.Name}, live, client.UnsafeDisableDeepCopy)
		return err == nil && live.Generation >= *applied.Generation && workload.Of(live).RolledOut
	})
}

func (f floor) inTurn(request func() error) error {
	f.turns <- struct{}{}
	defer func() { <-f.turns }()
	return request()
}
