package model

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/outbox"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// These are the invariants about freezes, previews, workers' canaries and notifications.

// storedRecord returns the record that is stored, whether or not the app needs it, or nil.
func storedRecord(now Snapshot) *record.Record {
	stored, _ := record.Read(resolve.App{AppService: now.App, Freeze: &resolve.Freeze{}}, now.Children)
	return stored
}

// freezeHolds leaves out an app's first start, a release of the Secret alone, and a Deployment that is made anew with nothing to say what it ran.
func (r *Run) freezeHolds(now Snapshot) string {
	if !r.frozen || r.previous.App == nil {
		return ""
	}
	for _, d := range object.All[*appsv1.Deployment](now.Children) {
		code, before := codeOf(&d.Spec.Template.Spec), object.Get[*appsv1.Deployment](r.previous.Children, d.Name)
		isNew := before != nil && workload.Of(before).HasStarted() && codeOf(&before.Spec.Template.Spec) != code && !r.served.Has(code) && !r.wasGood.Has(code) && !r.waived.Has(code)
		if w := workload.Of(d); isNew && !w.IsCanary() && w.Runs() {
			return "Deployment " + d.Name + " was given " + code
		}
	}
	was, is := storedRecord(r.previous), storedRecord(now)
	switch {
	case was == nil || is == nil || is.Step.Index == 0 || r.waived.Has(r.spec.code()) || is.Good != nil && is.Good.Code == is.Target.Code:
	case is.Name() != was.Name() || is.Step.Index > was.Step.Index:
		return fmt.Sprintf("release %s has come to step %d", is.Name(), is.Step.Index)
	case is.Step.Index == was.Step.Index && was.Step.Began.IsZero() && !is.Step.Began.IsZero() && !is.Step.HadBegun:
		return fmt.Sprintf("step %d of release %s has begun", is.Step.Index, is.Name())
	}
	return ""
}

func (r *Run) isAtPreview(now Snapshot) bool {
	release := now.App.Status.Release
	return r.spec.Preview && release != nil && release.Step == 1 && (release.Stage == appv1.StageCanary || release.Stage == appv1.StageFailed)
}

func (r *Run) previewIsHidden(now Snapshot) string {
	service := object.Get[*corev1.Service](now.Children, AppName)
	if !r.isAtPreview(now) || service == nil || r.spec.Stopped || r.waived.Has(r.spec.code()) {
		return ""
	}
	reached := readyPodsOf(service, now.Pods)
	if route := object.Get[*gatewayv1.HTTPRoute](now.Children, AppName); route != nil && len(route.Spec.Rules[0].BackendRefs) > 1 {
		return "the route gives it a weight"
	}
	return anyPod(now, func(pod *corev1.Pod) bool {
		canary := workload.Of(now.Children[workload.ControllerOf(pod)])
		return isCanary(pod) && (slices.Contains(reached, pod) || isWorker(pod) && canary != nil && canary.Runs())
	})
}

func (r *Run) headerLeadsToCanary(now Snapshot) string {
	route := object.Get[*gatewayv1.HTTPRoute](now.Children, AppName)
	if !r.spec.Preview || route == nil || readyReason(now.App) != appv1.ReasonAwaitingPromotion {
		return ""
	}
	last := route.Spec.Rules[len(route.Spec.Rules)-1]
	if len(last.Matches[0].Headers) != 1 || len(last.BackendRefs) != 1 || string(last.BackendRefs[0].Name) != now.App.TrackName(appv1.TrackCanary) {
		return "its last rule is " + string(object.Encode(last))
	}
	return ""
}

// crashingWorkerStaysOut leaves out a worker that has had no pod to try.
func (r *Run) crashingWorkerStaysOut(now Snapshot) string {
	return anyPod(now, func(pod *corev1.Pod) bool {
		code := codeOf(&pod.Spec)
		return r.spec.WorkerCanary && r.good != "" && !isCanary(pod) && strings.Contains(code, "broken=true") &&
			!r.served.Has(code) && !r.waived.Has(code) && !r.untried.Has(code)
	})
}

// failuresAreTold leaves out what was lost with a record or an outbox that someone deleted, or that a quota refused.
func (r *Run) failuresAreTold(now Snapshot) string {
	if r.restarted && (r.everDeleted || r.everRefused) {
		return ""
	}
	for failure := range r.failures {
		if !slices.ContainsFunc(now.Told, func(m outbox.Message) bool { return strings.Contains(m.Cause, failure) || m.Type == outbox.ClassHalted }) {
			return "nothing says: " + failure
		}
	}
	return ""
}

func (r *Run) learnFailure(now Snapshot) {
	if stored := storedRecord(now); r.spec.Notify && stored != nil && stored.LastFailure != nil {
		r.failures.Insert(stored.LastFailure.Failure.Message)
	} else if r.spec.Notify && stored != nil && stored.Failure != nil && !r.recordLost {
		r.failures.Insert(stored.Failure.Message)
	}
}
