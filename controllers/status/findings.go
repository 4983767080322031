package status

import (
	"fmt"
	"slices"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/advice"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/workload"
)

// maxWarnings bounds the size of status. The last one then counts the rest.
const maxWarnings = 32

// finding is something that a child's own status says, or leaves unsaid.
type finding struct {
	object.Ref
	reason, message string
	// fault is set when the child says that something is wrong, which makes the app not
	// ready. What is only missing does not: the cluster may have no controller for it.
	fault bool
}

// warn and fail take the rest of a sentence that begins with the child's kind and name.

func warn(reason, format string, args ...any) []finding {
	return []finding{{reason: reason, message: fmt.Sprintf(format, args...)}}
}

func fail(reason, format string, args ...any) []finding {
	return []finding{{reason: reason, message: fmt.Sprintf(format, args...), fault: true}}
}

func (o Observation) examine(child client.Object) []finding {
	switch child := child.(type) {
	case *corev1.PersistentVolumeClaim:
		return o.storageFindings(child)
	case *corev1.Service:
		return serviceFindings(child)
	case *networkingv1.Ingress:
		return o.ingressFindings(child)
	case *gatewayv1.HTTPRoute:
		return routeFindings(child)
	case *autoscalingv2.HorizontalPodAutoscaler:
		return autoscalerFindings(child)
	case *vpav1.VerticalPodAutoscaler:
		return verticalAutoscalerFindings(child)
	case *policyv1.PodDisruptionBudget:
		return budgetFindings(child)
	case *monitoringv1.ServiceMonitor:
		return bindingFindings(child.Status, child.Generation)
	case *monitoringv1.PrometheusRule:
		return bindingFindings(child.Status, child.Generation)
	case *appsv1.StatefulSet:
		if limit := o.App.Main().Rollout.RevisionHistoryLimit; o.Preserved.HistoryLimitIsImmutable && limit != nil && !ptr.Equal(limit, child.Spec.RevisionHistoryLimit) {
			return warn(appv1.WarningFieldImmutable, "keeps its revisionHistoryLimit, which this version of Kubernetes does not let change")
		}
	case *batchv1.CronJob:
		return append(o.backupFindings(child), o.runFindings(workload.Of(child))...)
	}
	return nil
}

func (o Observation) findings() []finding {
	var all []finding
	for _, ref := range o.Children.Refs() {
		if o.Children[ref].GetDeletionTimestamp() != nil || o.isSpareClaim(ref) {
			continue
		}
		for _, f := range o.examine(o.Children[ref]) {
			f.Ref, f.message = ref, ref.String()+" "+f.message
			all = append(all, f)
		}
	}
	return all
}

// isSpareClaim reports whether a child is a claim that was kept after its entry left spec.storage.
func (o Observation) isSpareClaim(ref object.Ref) bool {
	return ref.Kind == "PersistentVolumeClaim" &&
		!slices.ContainsFunc(o.App.Spec.Storage, func(storage appv1.Storage) bool {
			return o.App.ClaimName(storage) == ref.Name || o.App.IsPodClaim(storage, ref.Name)
		})
}

// claimsKept comes before the pods, as a lost claim is why they fail.
func claimsKept(o Observation) *Cause {
	for _, f := range o.findings() {
		if f.reason == appv1.ReasonClaimLost {
			return &Cause{Phase: appv1.PhaseDegraded, Reason: f.reason, Message: f.message, Stalled: true}
		}
	}
	return nil
}

// childrenWell comes after the pods, as a child may complain only because there are none.
func childrenWell(o Observation) *Cause {
	for _, f := range o.findings() {
		if f.fault {
			return diagnose.Degraded(f.reason, f.message)
		}
	}
	return nil
}

// warnings returns all that was found, other than the root cause.
func (o Observation) warnings(root Cause) []*appv1ac.WarningApplyConfiguration {
	app := object.Ref{Kind: appv1.Kind, Name: o.App.Name}
	var all []finding
	for _, risk := range advice.Risks(o.App.AppService) {
		all = append(all, finding{Ref: app, reason: appv1.WarningRiskySpec, message: risk})
	}
	if freeze := o.App.Freeze; freeze != nil && freeze.Fault != nil && root.Reason != appv1.ReasonFrozen {
		all = append(all, finding{Ref: app, reason: appv1.WarningInvalidFreeze, message: freeze.String()})
	}
	for _, w := range o.Warnings {
		all = append(all, finding{Ref: object.Ref{Kind: w.Kind, Name: w.Name}, reason: w.Reason, message: w.Message})
	}
	// No stage says that this hook has failed, so a worse fault would hide it.
	if r := o.Record; r != nil && r.Stage == record.PostDeploy && r.Job.Failed && root.Reason != appv1.ReasonHookFailed {
		all = append(all, finding{Ref: object.Ref{Kind: "Job", Name: r.Job.Name}, reason: appv1.ReasonHookFailed, message: "The postDeploy hook did not succeed"})
	}
	all = append(all, o.policyFindings()...)
	for _, w := range workload.All(o.Children) {
		if pod, cause := diagnose.StuckTerminating(o.Pods[w.UID], o.Now); cause != nil && root.Reason != cause.Reason {
			all = append(all, finding{Ref: object.LiveRef(pod), reason: cause.Reason, message: cause.Message})
		}
	}
	// Collisions come last, so that other apps cannot push this one's own warnings out.
	all = slices.DeleteFunc(slices.Concat(all, o.findings(), o.collisionFindings()), func(f finding) bool { return f.message == root.Message })
	if shown := maxWarnings - 1; len(all) > maxWarnings {
		all = append(all[:shown], finding{Ref: app, reason: all[shown].reason, message: fmt.Sprintf("%d more warnings are left out", len(all)-shown)})
	}
	warnings := make([]*appv1ac.WarningApplyConfiguration, len(all))
	for i, f := range all {
		warnings[i] = appv1ac.Warning().WithKind(f.Kind).WithName(f.Name).WithReason(f.reason).WithMessage(Truncate(f.message))
	}
	return warnings
}

// isCurrent reports whether a condition describes an object's generation. Its observedGeneration is optional.
func isCurrent(observed, generation int64) bool { return observed == 0 || observed >= generation }
