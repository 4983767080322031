package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/appservice"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// measureFloor has the clients themselves make the operator's three applies, with
// its rights, but with no cache, queue or watch.
func measureFloor(ctx context.Context, b *bench) error {
	bare, err := b.operatorClient(ctx)
	if err != nil {
		return err
	}
	took, err := b.createApps(ctx, hasStatus, func(ctx context.Context, app *appv1.AppService) error {
		resolved := resolve.Resolve(app, nil)
		children, _ := preview.Render(resolved, nil, nil)
		for _, child := range children {
			if err := bare.Apply(ctx, child, client.ForceOwnership); err != nil {
				return err
			}
		}
		computed := status.Compute(status.Observation{App: resolved, Now: time.Now()})
		return bare.Status().Apply(ctx, appv1ac.AppService(app.Name, app.Namespace).WithStatus(computed.Status), client.ForceOwnership)
	})
	b.add("floor: seconds", took.Seconds())
	return err
}

func measureClassic(ctx context.Context, b *bench) error {
	binary, err := cluster.Build(ctx, "./tests/bench/classic")
	if err != nil {
		return err
	}
	config, err := b.PeerConfig(ctx)
	if err != nil {
		return err
	}
	options := cluster.OperatorOptions{Binary: binary, Config: config, Args: []string{fmt.Sprint("--workers=", appservice.DefaultWorkers)}}
	return b.measureProcess(ctx, "classic", options, hasStatus)
}

func measureOperator(ctx context.Context, b *bench) error {
	return b.measureProcess(ctx, "operator", b.operator, hasStatus)
}

func measureWithPods(ctx context.Context, b *bench) error {
	return b.measureProcess(ctx, "with pods, until Ready", b.operator,
		func(app *appv1.AppService) bool { return kit.Is(app, appv1.ConditionReady) })
}

func (b *bench) measureProcess(ctx context.Context, name string, options cluster.OperatorOptions, done func(*appv1.AppService) bool) error {
	operator, err := b.StartOperator(ctx, options)
	if err != nil {
		return err
	}
	took, err := b.createApps(ctx, done, nil)
	if err != nil {
		return err
	}
	b.add(name+": seconds", took.Seconds())
	// The passes that its own writes set off are part of its cost.
	if err := untilSteady(ctx, 2*time.Second, func() (float64, error) { cpu, err := operator.CPUSeconds(); return math.Round(cpu * 10), err }); err != nil {
		return err
	}
	cpu, cpuErr := operator.CPUSeconds()
	peak, peakErr := operator.PeakMemory()
	b.add(name+": own CPU seconds", cpu)
	b.add(name+": peak MiB", float64(peak)/(1<<20))
	return errors.Join(cpuErr, peakErr)
}

// untilSteady waits until a count stays the same for a whole period.
func untilSteady(ctx context.Context, period time.Duration, count func() (float64, error)) error {
	last := -1.0
	return wait.PollUntilContextCancel(ctx, period, true, func(context.Context) (bool, error) {
		now, err := count()
		steady := now == last
		last = now
		return steady, err
	})
}
