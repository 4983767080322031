package class

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Status returns a class's whole status. Every shard computes the same from the same parts.
func Status(class *appv1.AppServiceClass, d Decision) *appv1ac.AppServiceClassStatusApplyConfiguration {
	status := appv1.AppServiceClassStatus{ObservedGeneration: class.Generation, ClassProgress: d.Own, Shards: d.Shards, Failures: d.Failures}
	if len(d.Shards) > 0 {
		status.ClassProgress = sum(appv1.ClassProgress{Revision: d.Own.Revision}, d.Shards)
	}
	// Only the pins can tell which revision is good, so a shard with no apps never is the first to name it.
	if d.Good.ID != "" && (d.Own.Apps > 0 || class.Status.GoodRevision != "") {
		status.GoodRevision, status.GoodDefaults = d.Good.ID, d.Good.Spec().Defaults
		if d.Good.Extras != "" {
			status.GoodExtras = &runtime.RawExtension{Raw: []byte(d.Good.Extras)}
		}
	}

	counts := fmt.Sprintf("%d of %d apps are updated", status.Updated, status.Apps)
	if status.Skipped > 0 {
		first := status.SkippedApps[0]
		counts += fmt.Sprintf(", and %d skipped, such as %s/%s (%s)", status.Skipped, first.Namespace, first.Name, first.Reason)
	}
	var reason string
	unreported := awaitedApp(status)
	switch {
	case d.Invalid != nil:
		status.Phase, reason, status.Message = appv1.ClassInvalid, appv1.ReasonInvalidSpec, "The apps are left as they are: "+d.Invalid.Error()
	case status.Failed > 0:
		status.Phase, reason = appv1.ClassHalted, appv1.ReasonHalted
	case len(status.Failures) > 0:
		status.Phase, reason = appv1.ClassHalted, appv1.ReasonHalted
		status.Message = haltedBy(status.Failures[0]) + ". Removing that app mends nothing: edit the defaults, or give the class a new annotation " + appv1.AnnotationRetry
	case d.Frozen && (status.Updating+status.Waiting > 0 || d.Good.ID != d.Target.ID):
		status.Phase, reason, status.Message = appv1.ClassPaused, appv1.ReasonFrozen, counts
	case status.Updating+status.Waiting == 0 && unreported == "":
		status.Phase, reason, status.Message = appv1.ClassReady, appv1.ReasonRolledOut, counts
	case ptr.Deref(class.Spec.Rollout, appv1.ClassRollout{}).Paused:
		status.Phase, reason, status.Message = appv1.ClassPaused, appv1.ReasonPaused, "spec.rollout.paused is set; "+counts
	default:
		awaited := cmp.Or(status.Message, unreported, awaitedShard(status.Shards))
		status.Phase, reason, status.Message = appv1.ClassProgressing, appv1.ReasonRollingOut, strings.TrimSuffix(counts+". "+awaited, ". ")
	}
	if freeze := resolve.FreezeOf(d.FrozenUntil, d.Now); freeze != nil {
		status.Message += ". " + freeze.String()
	}

	condition := func(conditionType string, holds bool) metav1.Condition {
		c := metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: reason, ObservedGeneration: class.Generation, LastTransitionTime: metav1.NewTime(d.Now)}
		if holds {
			c.Status = metav1.ConditionTrue
		}
		if holds || conditionType == appv1.ConditionReady {
			c.Message = status.Message
		}
		if old := meta.FindStatusCondition(class.Status.Conditions, conditionType); old != nil && old.Status == c.Status {
			c.LastTransitionTime = old.LastTransitionTime
		}
		return c
	}
	status.Conditions = []metav1.Condition{
		condition(appv1.ConditionReady, status.Phase == appv1.ClassReady),
		condition(appv1.ConditionReconciling, status.Phase == appv1.ClassProgressing),
		condition(appv1.ConditionStalled, status.Phase == appv1.ClassHalted || status.Phase == appv1.ClassInvalid),
	}
	// The printed columns show a count of 0 only if it is sent.
	return object.Convert[appv1ac.AppServiceClassStatusApplyConfiguration](status).
		WithApps(status.Apps).WithUpdated(status.Updated).WithFailed(status.Failed).WithSkipped(status.Skipped)
}
