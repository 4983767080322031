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

func enterStep(v *view, r *record.Record, index int) decision {
	r.Step = record.Step{Index: index, Replicas: r.Step.Replicas}
	return moveTo(record.Canary).saying(appv1.EventCanaryStep, "Revision %s is %s", r.Name(), strings.Replace(place(v, r), "canary ", "", 1))
}

// restartStep has the step begin when its pods are next all ready.
func restartStep(r *record.Record) {
	r.Step.HadBegun = r.Step.HadBegun || !r.Step.Began.IsZero()
	r.Step.Began, r.Step.StuckSince, r.Step.Pods, r.Step.Tolerated = time.Time{}, time.Time{}, nil, nil
}

// stepBack leaves a step that a freeze keeps from beginning. The one before has its checks running while it waits.
func stepBack(v *view, r *record.Record) decision {
	if r.Step.Index == 1 {
		r.Step = record.Step{}
		return moveTo(record.Waiting)
	}
	d := enterStep(v, r, r.Step.Index-1)
	r.Step.HadBegun = true
	return d
}

func promote(v *view, r *record.Record) decision {
	if isPromotedFully(v, r) {
		return moveTo(record.Promoting).saying(appv1.EventPromoted, "Revision %s is promoted in full%s, and goes to all pods", r.Name(), by(v, appv1.AnnotationPromote))
	}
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

// subject begins a message about the current step, and place says within one where the release is.
func subject(v *view, r *record.Record) string {
	if v.App.Spec.BlueGreen() != nil {
		return "Blue/green preview"
	}
	text, canary := "Canary at "+step(v, r), canaryReplicas(v, r)
	// With no route, the traffic follows the pods, and few of those cannot make every share.
	if v.stable != nil && !v.network.Splits() && !hasNoWeight(v, r) {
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
