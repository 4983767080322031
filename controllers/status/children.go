package status

import (
	"strings"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// storageFindings adds why a claim asks for more than the spec does. A failure to get that is no fault of the app's.
func (o Observation) storageFindings(claim *corev1.PersistentVolumeClaim) []finding {
	found := claimFindings(claim)
	var storage appv1.Storage
	for _, entry := range o.App.Spec.Storage {
		if o.App.ClaimName(entry) == claim.Name || o.App.IsPodClaim(entry, claim.Name) {
			storage = entry
		}
	}
	size, request, capacity := &storage.Size, *claim.Spec.Resources.Requests.Storage(), claim.Status.Capacity.Storage()
	if len(found) == 0 || size.IsZero() || size.Cmp(request) >= 0 || capacity.Cmp(request) >= 0 {
		return found
	}
	switch said := found[0].message; {
	case claim.Status.Phase == corev1.ClaimPending && !storage.PerPod:
		return warn(appv1.WarningClaimPending, "%s. Its request of %s cannot change; delete it, and it is made again with %s", said, &request, size)
	case claim.Status.Phase != corev1.ClaimBound:
		return found
	case size.Cmp(*capacity) <= 0:
		return warn(appv1.WarningClaimResizing, "%s. Kubernetes lowers a request only to a size above the %s that the volume has; set such a size to end this", said, capacity)
	default:
		return warn(appv1.WarningClaimResizing, "%s. Its request has not been lowered to %s: someone else has set it, or the cluster refuses, "+
			"as it does without the feature RecoverVolumeExpansionFailure", said, size)
	}
}

func claimFindings(claim *corev1.PersistentVolumeClaim) []finding {
	status := claim.Status
	if status.Phase == corev1.ClaimLost {
		return fail(appv1.ReasonClaimLost, "has lost its PersistentVolume %s", claim.Spec.VolumeName)
	}
	if status.Phase != corev1.ClaimBound {
		return warn(appv1.WarningClaimPending, "is not bound to a volume yet; if this lasts while a pod needs it, read: kubectl describe pvc/%s", claim.Name)
	}
	var underWay []finding
	if status.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0 {
		underWay = warn(appv1.WarningClaimResizing, "still has %s of the %s that it asks for", status.Capacity.Storage(), claim.Spec.Resources.Requests.Storage())
	}
	for _, c := range status.Conditions {
		switch {
		case c.Status != corev1.ConditionTrue:
		case c.Type == corev1.PersistentVolumeClaimControllerResizeError, c.Type == corev1.PersistentVolumeClaimNodeResizeError,
			c.Type == corev1.PersistentVolumeClaimVolumeModifyVolumeError:
			return fail(appv1.ReasonClaimResizeFailed, "cannot be changed (%s): %s", c.Type, c.Message)
		case c.Type == corev1.PersistentVolumeClaimFileSystemResizePending:
			underWay = warn(appv1.WarningClaimResizing, "waits for its file system to grow: %s", c.Message)
		}
	}
	// Kubernetes 1.30 says Failed, where later versions say Infeasible.
	if state := string(status.AllocatedResourceStatuses[corev1.ResourceStorage]); strings.HasSuffix(state, "Infeasible") || strings.HasSuffix(state, "Failed") {
		return fail(appv1.ReasonClaimResizeFailed, "cannot grow to %s (%s)", claim.Spec.Resources.Requests.Storage(), state)
	}
	if change := status.ModifyVolumeStatus; change != nil {
		if change.Status == corev1.PersistentVolumeClaimModifyVolumeInfeasible {
			return fail(appv1.ReasonClaimResizeFailed, "cannot change to VolumeAttributesClass %s", change.TargetVolumeAttributesClassName)
		}
		return warn(appv1.WarningClaimResizing, "has yet to change to VolumeAttributesClass %s", change.TargetVolumeAttributesClassName)
	}
	return underWay
}

func autoscalerFindings(autoscaler *autoscalingv2.HorizontalPodAutoscaler) []finding {
	if !isCurrent(ptr.Deref(autoscaler.Status.ObservedGeneration, 0), autoscaler.Generation) {
		return nil
	}
	var found []finding
	for _, c := range autoscaler.Status.Conditions {
		inactive := c.Type == autoscalingv2.ScalingActive && c.Status == corev1.ConditionFalse
		switch {
		case inactive && c.Reason == "ScalingDisabled":
			// The workload has no replicas, which is no fault of the autoscaler's.
		case inactive && strings.HasPrefix(c.Reason, "FailedGet"):
			// New pods have no metrics yet, and a cluster may have no metrics server.
			found = append(found, warn(appv1.WarningNoMetrics, "has no metrics to scale by (%s): %s", c.Reason, c.Message)...)
		case inactive, c.Type == autoscalingv2.AbleToScale && c.Status == corev1.ConditionFalse:
			found = append(found, fail(appv1.ReasonAutoscalerFailed, "cannot scale (%s): %s", c.Reason, c.Message)...)
		case c.Type == autoscalingv2.ScalingLimited && c.Status == corev1.ConditionTrue && c.Reason == "TooManyReplicas":
			found = append(found, warn(appv1.WarningAtMaxReplicas, "wants more pods than its maxReplicas, %d", autoscaler.Spec.MaxReplicas)...)
		}
	}
	return found
}

func verticalAutoscalerFindings(autoscaler *vpav1.VerticalPodAutoscaler) []finding {
	var found []finding
	for _, c := range autoscaler.Status.Conditions {
		holds := c.Status == corev1.ConditionTrue
		switch {
		case holds && c.Type == vpav1.ConfigUnsupported:
			return fail(appv1.ReasonAutoscalerFailed, "has settings that are not supported: %s", c.Message)
		case holds && (c.Type == vpav1.NoPodsMatched || c.Type == vpav1.LowConfidence || c.Type == vpav1.FetchingHistory || c.Type == vpav1.ConfigDeprecated),
			c.Status == corev1.ConditionFalse && c.Type == vpav1.RecommendationProvided:
			found = append(found, warn(appv1.WarningNoRecommendation, "reports %s=%s. %s", c.Type, c.Status, c.Message)...)
		}
	}
	return found
}

func budgetFindings(budget *policyv1.PodDisruptionBudget) []finding {
	// The controller leaves observedGeneration as it was when a sync fails, so that says nothing here.
	for _, c := range budget.Status.Conditions {
		if c.Type == policyv1.DisruptionAllowedCondition && c.Reason == policyv1.SyncFailedReason {
			return fail(appv1.ReasonBudgetFailed, "cannot count its pods, and so allows no eviction: %s", c.Message)
		}
	}
	return nil
}

// bindingFindings says nothing of a monitor with no bindings, as reporting them is optional in the Prometheus operator.
func bindingFindings(status monitoringv1.ConfigResourceStatus, generation int64) []finding {
	var found []finding
	for _, binding := range status.Bindings {
		for _, c := range binding.Conditions {
			if c.Type == monitoringv1.Accepted && c.Status == monitoringv1.ConditionFalse && isCurrent(c.ObservedGeneration, generation) {
				found = append(found, fail(appv1.ReasonMonitorRejected, "is refused by %s %s/%s (%s): %s",
					binding.Resource, binding.Namespace, binding.Name, c.Reason, c.Message)...)
			}
		}
	}
	return found
}
