package release

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

const (
	// maxWeightByPods bounds the canary at four times the stable pods. These never
	// shrink, so a share of 100% would take endless pods.
	maxWeightByPods = 80
	// maxWeightByRoute needs only as many pods as stable has: they can take all the traffic.
	maxWeightByRoute = 50
	// gatewayLag is how long a promoted canary outlives its place in the route.
	gatewayLag = 5 * time.Second
)

func (d *decision) steps() []appv1.CanaryStep {
	return ptr.Deref(d.App.Spec.Canary(), appv1.Canary{}).Steps
}

func (d *decision) stepsHash() string { return hashOf(d.steps()) }

// canary returns the canary Deployment, if it runs the target.
func (d *decision) canary() *appsv1.Deployment {
	live := object.Get[*appsv1.Deployment](d.Live, d.App.TrackName(appv1.TrackCanary))
	if live == nil || revisionOf(live) != d.target.ID || live.DeletionTimestamp != nil {
		return nil
	}
	return live
}

// runCanary plans the canary, and reports whether every step is taken. The stable
// pods' health plays no part: the target may be their fix.
func (d *decision) runCanary() bool {
	r := d.Record
	if len(d.steps()) == 0 || r.Good == nil && d.neverStarted() {
		return true
	}
	if d.App.Spec.Autoscaling.Enabled() && !isTracked(d.stable) {
		d.Wait = &Wait{Stalled: true, Note: Note{appv1.ReasonSelectorOverlap,
			"The adopted Deployment's selector would match canary pods, and its autoscaler would count them; " +
				"remove rollout.canary or autoscaling, or delete the Deployment once to have it made anew"}}
		return false
	}
	if r.Step == 0 {
		d.enterStep(1)
	}
	for r.Step <= len(d.steps()) && d.stepDone() {
		if r.Step == len(d.steps()) {
			d.Wait, d.Checks = nil, nil
			d.decide(appv1.EventPromoted, "Revision %s passed its last step, and goes to all pods", r.Name())
			return true
		}
		d.enterStep(r.Step + 1)
	}
	return false
}

func (d *decision) enterStep(step int) {
	r := d.Record
	r.Step, r.StepBegan, r.StuckSince, d.Checks = step, time.Time{}, time.Time{}, nil
	d.decide(appv1.EventCanaryStep, "Revision %s is at %s", r.Name(), d.describeStep())
}

func (d *decision) describeStep() string {
	return fmt.Sprintf("step %d of %d, weight %d", d.Record.Step, len(d.steps()), d.steps()[d.Record.Step-1].Weight)
}

func (d *decision) stepDone() bool {
	r, step, live := d.Record, d.steps()[d.Record.Step-1], d.canary()
	ready := live != nil && workload.Wanted(live) == d.replicasFor(step) && workload.RolledOut(live)
	if ready && r.StepBegan.IsZero() {
		r.StepBegan, r.StuckSince = d.Now, time.Time{}
	}
	d.Canary = d.canaryAt(r.Step)

	// Checks go on while pods come and go: a failing one need not wait for them.
	d.failOnRestart(live)
	open, lasting := d.judge()
	switch {
	case r.Failure != nil:
		return false
	case !ready:
		d.wait(appv1.ReasonCanaryStarting, "Canary at %s: waiting for its pods", d.describeStep())
		d.stuck("its pods were not ready in time. " + d.faultOf(live))
		return false
	case open != nil:
		d.wait(appv1.ReasonCheckUnknown, "Canary at %s: check %s gives: %s", d.describeStep(), open.Name, open.Value)
		if d.Wait.Stalled = lasting; !lasting {
			d.stuck(fmt.Sprintf("check %s had no value in time: %s", open.Name, open.Value))
		}
		return false
	}
	return d.holdOver(step) && !d.ConfigMissing
}

// holdOver reports whether a step's time is up, and its checks have passed since.
func (d *decision) holdOver(step appv1.CanaryStep) bool {
	r := d.Record
	if d.answeredSince(r.StepBegan) {
		r.StuckSince = time.Time{}
	}
	end := r.StepBegan
	switch {
	case d.App.Annotations[appv1.AnnotationPromote] == fmt.Sprintf("%s/%d", r.Name(), r.Step):
		d.wait(appv1.ReasonCanaryRunning, "Canary at %s: promoted, once its checks answer", d.describeStep())
	case step.Hold == nil:
		d.wait(appv1.ReasonAwaitingPromotion, "Canary at %s; to go on: kubectl appservice promote %s", d.describeStep(), d.App.Name)
		return false
	default:
		end = end.Add(step.Hold.Duration)
		d.wait(appv1.ReasonCanaryRunning, "Canary at %s, until %s", d.describeStep(), end.UTC().Format(time.RFC3339))
		d.lookAgain(end)
	}
	return !d.Now.Before(end) && d.answeredSince(end)
}

// stuck fails the release once it has been stuck for the progress deadline.
func (d *decision) stuck(why string) {
	r := d.Record
	if r.StuckSince.IsZero() {
		r.StuckSince = d.Now
	}
	deadline := r.StuckSince.Add(workload.ProgressDeadline(d.App.Spec.Rollout.ProgressDeadlineSeconds))
	if d.lookAgain(deadline); !d.Now.Before(deadline) {
		d.fail(appv1.ReasonReleaseAborted, "at canary %s, %s", d.describeStep(), why)
	}
}

func (d *decision) faultOf(canary *appsv1.Deployment) string {
	if canary == nil {
		return ""
	}
	return d.Fault(canary)
}

// keepCanary keeps a promoted canary serving until the stable pods can.
func (d *decision) keepCanary() {
	r := d.Record
	idle := d.App.Spec.Stopped || d.stable != nil && workload.Wanted(d.stable) == 0
	if r.Step == 0 || r.Step > len(d.steps()) || idle {
		d.Canary = nil
		return
	}
	if d.Canary = d.canaryAt(r.Step); r.Finished.IsZero() {
		return
	}
	gone := r.Finished.Add(gatewayLag)
	if d.Canary.Weight = 0; !SplitsTraffic(d.App, d.Live) || !d.Now.Before(gone) {
		d.Canary = nil
	}
	if d.Canary != nil {
		d.lookAgain(gone)
	}
}

// canaryAt sizes the canary for a step. Traffic follows only once the pods are there.
func (d *decision) canaryAt(step int) *Canary {
	canary := &Canary{Replicas: d.replicasFor(d.steps()[step-1])}
	if d.Record.StepBegan.IsZero() {
		step--
	}
	if live := d.canary(); step > 0 && live != nil && live.Status.AvailableReplicas > 0 {
		canary.Weight = d.steps()[step-1].Weight
	}
	return canary
}

// replicasFor returns the fewest pods that are a step's share of all pods. It
// follows the stable Deployment's count, and so any autoscaler.
func (d *decision) replicasFor(step appv1.CanaryStep) int32 {
	stable, weight := int64(1), int64(min(step.Weight, maxWeightByPods))
	if d.stable != nil {
		stable = max(1, int64(workload.Wanted(d.stable)))
	}
	if SplitsTraffic(d.App, d.Live) {
		weight = min(weight, maxWeightByRoute)
	}
	return int32((stable*weight + 99 - weight) / (100 - weight))
}
