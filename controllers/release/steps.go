package release

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/snapshot"
)

// This file is what the stages at a canary's step share: Canary, VerifyCanary and Switching.

const (
	// maxWeightByPods bounds the canary at four times the stable pods. These never
	// shrink, so a share of 100% would take endless pods.
	maxWeightByPods = 80
	// maxWeightByRoute needs only as many pods as stable has: they can take all the traffic.
	maxWeightByRoute = 50
)

func enterStep(v *view, r *record.Record, index int) decision {
	r.Step = record.Step{Index: index, Replicas: r.Step.Replicas}
	return moveTo(record.Canary).saying(appv1.EventCanaryStep, "Revision %s is %s", r.Name(), strings.Replace(place(v, r), "canary ", "", 1))
}

// restartStep has the step begin when its pods are next all ready.
func restartStep(r *record.Record) {
	r.Step.Began, r.Step.StuckSince, r.Step.Pods = time.Time{}, time.Time{}, nil
}

func promote(r *record.Record) decision {
	return moveTo(record.Promoting).saying(appv1.EventPromoted, "Revision %s passed its last step, and goes to all pods", r.Name())
}

// suspendCanary stays with no canary while the app is stopped, or while the canary would get traffic that
// it should not. If the stable pods are lost and there is no revision to give them but the target, it moves to Promoting.
func suspendCanary(v *view, r *record.Record) (_ decision, suspended bool) {
	switch {
	case v.App.Spec.Stopped:
		// A step's time must not run out while it has no pods.
		restartStep(r)
		return stay(), true
	case r.Good == nil && !v.stable.HasStarted():
		return moveTo(record.Promoting), true
	}
	if d, waits := awaitSeparateTracks(v); waits {
		return d, true
	}
	if r.Step.Replicas == 0 && v.stable != nil {
		r.Step.Replicas = v.stable.Wanted
	}
	if (hidesCanary(v, r) || v.network.Splits()) && !r.Step.Switched && v.targetCanary(r) == nil && !v.network.HidesCanary() {
		return waitFor(appv1.ReasonCanaryStarting, "%s: waiting for the Services to select only the serving pods", subject(v, r)).until(v.Now.Add(snapshot.Poll)), true
	}
	return stay(), false
}

// awaitSeparateTracks waits until the autoscaler can tell the stable pods from a canary's.
func awaitSeparateTracks(v *view) (_ decision, waits bool) {
	if v.App.Spec.Autoscaling.Enabled() && !v.network.IsTracked() {
		return waitFor(appv1.ReasonSelectorOverlap,
			"The adopted Deployment's selector would match canary pods, and its autoscaler would count them. %s", wayOutOfOverlap(v)).stalled(), true
	}
	return stay(), false
}

// wayOutOfOverlap says how to get a Deployment whose selector has the track. Orphaned pods
// go on serving meanwhile, if they have the labels that the Services will then select.
func wayOutOfOverlap(v *view) string {
	if !labels.SelectorFromSet(v.App.Main().Selector).Matches(labels.Set(v.stable.Template.Labels)) {
		return "Remove the canary or autoscaling, or delete the Deployment once to have it made anew, which stops its pods"
	}
	return fmt.Sprintf("To have it made anew with no failed request, delete the Deployment alone: kubectl delete deployment %s --cascade=orphan; "+
		"and once its new pods are ready: kubectl delete replicaset -l '%s,!%s'", v.stable.Name, metav1.FormatLabelSelector(v.stable.Selector), appv1.LabelTrack)
}

// hidesCanary reports whether the canary's pods must get no user's request yet.
func hidesCanary(v *view, r *record.Record) bool {
	return v.App.Spec.BlueGreen() != nil || v.App.Spec.HasPreview() && verifyIsDue(v, r) && r.Step.Began.IsZero() && r.Step.Index <= 1
}

// canaryReplicas returns the fewest pods that are the step's share of all pods. It
// follows the stable Deployment's count, and so any autoscaler.
func canaryReplicas(v *view, r *record.Record) int32 {
	step := v.steps[r.Step.Index-1]
	stable, weight := int64(1), int64(min(step.Weight, maxWeightByPods))
	if v.stable != nil {
		stable = max(1, int64(v.stable.Wanted))
	}
	if v.App.Spec.BlueGreen() != nil {
		return max(int32(stable), stableFloor(v, r))
	}
	if v.network.Splits() {
		weight = min(weight, maxWeightByRoute)
	}
	replicas := (stable*weight + 99 - weight) / (100 - weight)
	return int32(max(replicas, (int64(stableFloor(v, r))*int64(step.Weight)+99)/100))
}

// stableFloor returns the stable count from before the release, if an autoscaler would shrink that side
// as it loses its traffic, and otherwise 0. Neither side may then go by the present count alone.
func stableFloor(v *view, r *record.Record) int32 {
	if v.App.Spec.Autoscaling.Enabled() && (v.network.Splits() || v.App.Spec.BlueGreen() != nil) {
		return r.Step.Replicas
	}
	return 0
}

// subject begins a message about the current step, and place says within one where the release is.
func subject(v *view, r *record.Record) string {
	if v.App.Spec.BlueGreen() != nil {
		return "Blue/green preview"
	}
	text, canary := "Canary at "+step(v, r), canaryReplicas(v, r)
	// With no route, the traffic follows the pods, and few of those cannot make every share.
	if v.stable != nil && !v.network.Splits() {
		if share := 100 * int64(canary) / (int64(canary) + int64(v.stable.Wanted)); share != int64(v.steps[r.Step.Index-1].Weight) {
			text += fmt.Sprintf(" (really %d%%, its share of the pods)", share)
		}
	}
	return text
}

func step(v *view, r *record.Record) string {
	return fmt.Sprintf("step %d of %d, weight %d", r.Step.Index, len(v.steps), v.steps[r.Step.Index-1].Weight)
}

func place(v *view, r *record.Record) string {
	switch {
	case v.App.Spec.BlueGreen() == nil:
		return "at canary " + step(v, r)
	case r.Step.Switched:
		return "after its blue/green switch"
	}
	return "in its blue/green preview"
}
