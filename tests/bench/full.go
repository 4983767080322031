package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

const (
	fullClass = `defaults: {env: [{name: TZ, value: UTC}], resources: {requests: {cpu: 1m}}, ingress: {className: public}}`
	fullApp   = `{appServiceClassName: standard, image: "shop:1", port: 80, autoscaling: {maxReplicas: 3}, ingress: {paths: [/]},
 hooks: {preDeploy: {args: [migrate]}}, processes: [{name: worker, args: [work]}, {name: digest, args: [digest], cronJob: {schedule: "@yearly"}}]}`
)

// measureFullApps creates whole applications on simulated nodes, releases each once, and restarts the operator.
func measureFullApps(ctx context.Context, b *bench) error {
	class, spec := &appv1.AppServiceClass{ObjectMeta: metav1.ObjectMeta{Name: "standard"}}, appv1.AppServiceSpec{}
	if err := errors.Join(yaml.UnmarshalStrict([]byte(fullClass), &class.Spec), yaml.UnmarshalStrict([]byte(fullApp), &spec), b.Client.Create(ctx, class)); err != nil {
		return err
	}
	b.customize = func(app *appv1.AppService) {
		app.Spec = *spec.DeepCopy()
		app.Spec.Ingress.Hosts = []string{app.Name + ".example.com"}
	}
	operator, err := b.startWithMetrics(ctx)
	if err != nil {
		return err
	}
	took, err := b.createApps(ctx, isReadyAt(1), nil)
	if err != nil {
		return err
	}
	created, err := b.addStage(ctx, "full apps, create", operator, took, usage{})
	if err != nil {
		return err
	}
	if took, err = b.releaseAll(ctx); err != nil {
		return err
	}
	if _, err := b.addStage(ctx, "full apps, release", operator, took, created); err != nil {
		return err
	}

	operator.Kill()
	began := time.Now()
	if operator, err = b.startWithMetrics(ctx); err != nil {
		return err
	}
	err = wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		// Each app's first pass ends with an apply of its status.
		applied, _ := b.metric(ctx, "appservice_applies_total", appv1.Kind, "sent")
		return applied >= float64(b.apps), nil
	})
	if err != nil {
		return err
	}
	_, err = b.addStage(ctx, "full apps, restart", operator, time.Since(began), usage{})
	return err
}

func isReadyAt(generation int64) func(*appv1.AppService) bool {
	return func(app *appv1.AppService) bool {
		return app.Status.ObservedGeneration == generation && kit.Is(app, appv1.ConditionReady)
	}
}

// releaseAll gives every app a new image, and times until all are Ready.
func (b *bench) releaseAll(ctx context.Context) (time.Duration, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	allDone, err := b.awaitAll(ctx, isReadyAt(2))
	if err != nil {
		return 0, err
	}
	began := time.Now()
	if err := b.forEachApp(ctx, b.setNewImage); err != nil {
		return 0, err
	}
	select {
	case <-allDone:
		return time.Since(began), nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// usage is what an operator has spent since it started.
type usage struct{ cpu, requests, reads, passes float64 }

// addStage notes what the operator has spent since before, and returns its usage so far.
func (b *bench) addStage(ctx context.Context, stage string, operator *cluster.Operator, took time.Duration, before usage) (now usage, err error) {
	var cpuErr, requestsErr, readsErr, passesErr error
	now.cpu, cpuErr = operator.CPUSeconds()
	now.requests, requestsErr = b.metric(ctx, "rest_client_requests_total")
	now.reads, readsErr = b.metric(ctx, "rest_client_requests_total", "GET")
	now.passes, passesErr = b.passes(ctx)
	peak, peakErr := operator.PeakMemory()
	reads := now.reads - before.reads
	b.add(stage+": seconds", took.Seconds())
	b.add(stage+": own CPU seconds", now.cpu-before.cpu)
	b.add(stage+": writes per app", (now.requests-before.requests-reads)/float64(b.apps))
	b.add(stage+": reads per app", reads/float64(b.apps))
	b.add(stage+": passes per app", (now.passes-before.passes)/float64(b.apps))
	b.add(stage+": peak MiB", float64(peak)/(1<<20))
	if err := errors.Join(cpuErr, requestsErr, readsErr, passesErr, peakErr); err != nil {
		return now, fmt.Errorf("%s: %w", stage, err)
	}
	return now, nil
}
