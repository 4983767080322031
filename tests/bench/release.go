package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/watch"
	"nebula.io/appservice-operator/controllers/workload"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// Each app has releasePods pods, and goes from one image to the other through canarySteps, each held for stepHold.
const (
	releasePods        = 4
	oldImage, newImage = "shop:1", "shop:2"
	stepHold           = time.Second
)

var canarySteps = []int32{25, 50}

// releaser is a way to release apps.
type releaser struct {
	name string
	// create makes an app with the old image, and release gives it the new one.
	create, release func(ctx context.Context, name string) error
	// process is nil for the floor, which has no passes either.
	process *cluster.Operator
	passes  func(context.Context) (float64, error)
}

// measureRelease creates the apps, and then times a release of them all. Its cost is counted until the releaser has fallen silent.
func (b *bench) measureRelease(ctx context.Context, r releaser) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pods, err := b.countPods(ctx)
	if err != nil {
		return err
	}
	var began time.Time
	var took time.Duration
	// Longer than the operator lets any event wait with so many apps.
	silence := min(time.Duration(b.apps)*50*time.Millisecond, watch.MaxProgressLag) + watch.ProgressLag
	run := func(act func(context.Context, string) error, image string) ([]cluster.Request, error) {
		return b.sentDuring(ctx, silence, func() error {
			began = time.Now()
			if err := b.forEachApp(ctx, act); err != nil {
				return err
			}
			err := pods.awaitOnly(ctx, image, releasePods*b.apps)
			took = time.Since(began)
			return err
		})
	}
	if _, err := run(r.create, oldImage); err != nil {
		return err
	}
	before, beforeErr := b.spentBy(ctx, r)
	sent, err := run(r.release, newImage)
	after, afterErr := b.spentBy(ctx, r)
	if err := errors.Join(beforeErr, err, afterErr); err != nil {
		return err
	}

	perApp := func(measure string, total float64) { b.add(r.name+": "+measure+" per app", total/float64(b.apps)) }
	b.add(r.name+": seconds", took.Seconds())
	b.add(r.name+": seconds until its last request", sent[len(sent)-1].Time.Sub(began).Seconds())
	b.add(r.name+": API server's CPU seconds", after.serverCPU-before.serverCPU)
	if r.process != nil {
		peak, err := r.process.PeakMemory()
		if err != nil {
			return err
		}
		b.add(r.name+": own CPU seconds", after.cpu-before.cpu)
		b.add(r.name+": peak MiB", float64(peak)/(1<<20))
		perApp("passes", after.passes-before.passes)
	}
	perApp("pods started", float64(pods.started(newImage)))
	writes, byKind := slices.DeleteFunc(slices.Clone(sent), kit.IsRead), map[string]float64{}
	perApp("reads", float64(len(sent)-len(writes)))
	perApp("writes", float64(len(writes)))
	for _, write := range writes {
		byKind[write.Target()]++
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		perApp("writes of "+kind, byKind[kind])
	}
	return nil
}

type spent struct{ serverCPU, cpu, passes float64 }

func (b *bench) spentBy(ctx context.Context, r releaser) (s spent, err error) {
	if s.serverCPU, err = b.APIServerCPUSeconds(); err != nil || r.process == nil {
		return s, err
	}
	if s.cpu, err = r.process.CPUSeconds(); err != nil {
		return s, err
	}
	s.passes, err = r.passes(ctx)
	return s, err
}

// podCounts counts the apps' pods by image.
type podCounts struct {
	mu                   sync.Mutex
	created, live, ready map[string]int
}

func (b *bench) countPods(ctx context.Context) (*podCounts, error) {
	counts := &podCounts{created: map[string]int{}, live: map[string]int{}, ready: map[string]int{}}
	count := func(before, after any) {
		counts.mu.Lock()
		defer counts.mu.Unlock()
		for change, object := range map[int]any{-1: before, 1: after} {
			if lost, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
				object = lost.Obj
			}
			if pod, ok := object.(*corev1.Pod); ok {
				image := pod.Spec.Containers[0].Image
				if counts.live[image] += change; workload.IsReady(pod) {
					counts.ready[image] += change
				}
				if before == nil {
					counts.created[image]++
				}
			}
		}
	}
	_, err := b.watch(ctx, &corev1.Pod{}, toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(pod any) { count(nil, pod) }, UpdateFunc: count, DeleteFunc: func(pod any) { count(pod, nil) },
	})
	return counts, err
}

// awaitOnly waits until no pod has another image, and enough are ready.
func (c *podCounts) awaitOnly(ctx context.Context, image string, ready int) error {
	return poll(ctx, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.live[image] == c.live[oldImage]+c.live[newImage] && c.ready[image] >= ready
	})
}

func (c *podCounts) started(image string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.created[image]
}

// newCanaryApp returns the app of the release load.
func newCanaryApp(name, image string) *appv1.AppService {
	app, canary := newApp(name), &appv1.Canary{}
	for _, weight := range canarySteps {
		canary.Steps = append(canary.Steps, appv1.CanaryStep{Weight: weight, Hold: &metav1.Duration{Duration: stepHold}})
	}
	app.Spec.Image, app.Spec.Replicas, app.Spec.Rollout = image, new(int32(releasePods)), &appv1.Rollout{Canary: canary}
	return app
}

func measureOperatorRelease(ctx context.Context, b *bench) error {
	operator, err := b.startWithMetrics(ctx)
	if err != nil {
		return err
	}
	return b.measureRelease(ctx, releaser{
		name: "release, operator", process: operator, passes: b.passes,
		create: func(ctx context.Context, name string) error {
			return b.Client.Create(ctx, newCanaryApp(name, oldImage))
		},
		release: b.setNewImage,
	})
}
