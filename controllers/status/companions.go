package status

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/workload"
)

// companionCause says why a companion is not ready, or returns nil. kstatus takes a Ready
// condition that is False for progress, so that is given until the app's progress deadline.
func (o Observation) companionCause(ref object.Ref) (_ *Cause, deadline time.Time) {
	live, exists := o.Children[ref].(*unstructured.Unstructured)
	if !exists {
		return diagnose.Progressing(appv1.ReasonCompanionNotReady, ref.String()+" does not exist"), deadline
	}
	result, err := kstatus.Compute(live)
	switch {
	case err != nil:
		return diagnose.Degraded(appv1.ReasonCompanionFailed, fmt.Sprintf("%s has a status that cannot be read: %v", ref, err)), deadline
	case result.Status == kstatus.CurrentStatus:
		return nil, deadline
	case result.Status == kstatus.FailedStatus:
		return &Cause{Phase: appv1.PhaseDegraded, Reason: appv1.ReasonCompanionFailed, Stalled: true, Message: fmt.Sprintf("%s has failed: %s", ref, result.Message)}, deadline
	}
	cause := diagnose.Progressing(appv1.ReasonCompanionNotReady, fmt.Sprintf("%s is not ready: %s", ref, cmp.Or(result.Message, "read: kubectl describe "+ref.PlainKind()+" "+ref.Name)))
	if deadline = lastChange(live).Add(workload.ProgressDeadline(o.App.Main().Rollout.ProgressDeadlineSeconds)); !o.Now.Before(deadline) {
		cause.Phase, cause.Stalled = appv1.PhaseDegraded, true
	}
	return cause, deadline
}

// lastChange returns when a companion was last applied, or changed its readiness.
func lastChange(live *unstructured.Unstructured) time.Time {
	last := live.GetCreationTimestamp().Time
	if entry := ownership.Applied(live, appv1.FieldManager, ""); entry != nil && entry.Time != nil {
		last = entry.Time.Time
	}
	var judged struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &judged)
	if ready := meta.FindStatusCondition(judged.Status.Conditions, appv1.ConditionReady); ready != nil && ready.LastTransitionTime.After(last) {
		return ready.LastTransitionTime.Time
	}
	return last
}

// companionsReady comes after the pods, as a companion may wait for them. One that has failed is named first.
func companionsReady(o Observation) (first *Cause) {
	for _, companion := range o.App.Companions {
		cause, _ := o.companionCause(object.RefOf(companion))
		if cause != nil && cause.Phase == appv1.PhaseDegraded {
			return cause
		}
		first = cmp.Or(first, cause)
	}
	return first
}

// addCompanions returns when time alone may change what it has added.
func (o Observation) addCompanions(status *appv1ac.AppServiceStatusApplyConfiguration) (next time.Time) {
	for _, companion := range o.App.Companions {
		ref := object.RefOf(companion)
		cause, deadline := o.companionCause(ref)
		line := appv1ac.CompanionStatus().WithKind(ref.PlainKind()).WithName(ref.Name).WithReady(cause == nil)
		if cause != nil {
			line.WithMessage(Truncate(cause.Message))
		}
		status.WithCompanions(line)
		next = object.NextTime(o.Now, next, deadline)
	}
	return next
}
