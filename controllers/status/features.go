package status

import (
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/object"
)

// A feature that is off returns no block, and the apply then removes the old one.

func (o Observation) autoscaling() *appv1ac.AutoscalingStatusApplyConfiguration {
	autoscaler := object.Get[*autoscalingv2.HorizontalPodAutoscaler](o.Children, o.App.Main().AutoscalerName())
	if autoscaler == nil || !o.App.Spec.Autoscaling.Managed() {
		return nil
	}
	block := appv1ac.AutoscalingStatus().WithDesiredReplicas(autoscaler.Status.DesiredReplicas)
	for _, condition := range autoscaler.Status.Conditions {
		if (condition.Type == autoscalingv2.ScalingActive || condition.Type == autoscalingv2.AbleToScale) && condition.Status == corev1.ConditionFalse {
			block.WithMessage(Truncate(condition.Message))
		}
	}
	return block
}

func (o Observation) storage() []*appv1ac.StorageStatusApplyConfiguration {
	var blocks []*appv1ac.StorageStatusApplyConfiguration
	for _, storage := range o.App.Spec.Storage {
		claim := object.Get[*corev1.PersistentVolumeClaim](o.Children, o.App.ClaimName(storage))
		if storage.PerPod {
			claim = object.Get[*corev1.PersistentVolumeClaim](o.Children, o.App.PodClaimName(storage, 0))
		}
		if claim == nil {
			continue
		}
		block := appv1ac.StorageStatus().WithName(storage.Name).WithClaimName(claim.Name).WithPhase(claim.Status.Phase)
		if capacity, bound := claim.Status.Capacity[corev1.ResourceStorage]; bound {
			block.WithCapacity(capacity.String())
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func configPresent(o Observation) *Cause {
	var names []string
	for _, missing := range o.MissingConfig {
		// At a first start the kubelet tells of a missing key.
		if missing.Key == "" || o.Plan.Stable != nil || o.Plan.ScaledToZero || o.main() != nil && o.main().Serves() {
			names = append(names, missing.String())
		}
	}
	if len(names) == 0 {
		return nil
	}
	if cause := companionsReady(o); cause != nil {
		// It may be what makes the Secret.
		return diagnose.Degraded(appv1.ReasonConfigMissing, fmt.Sprintf("Not found: %s. Pods cannot start without it, and %s", strings.Join(names, ", "), cause.Message))
	}
	return diagnose.Degraded(appv1.ReasonConfigMissing,
		fmt.Sprintf("Not found: %s. Pods cannot start without it; create it, or correct the reference", strings.Join(names, ", ")))
}

func (o Observation) selfHealing() *appv1ac.SelfHealingStatusApplyConfiguration {
	if !o.App.Spec.SelfHealing.Enabled() {
		return nil
	}
	status := ptr.Deref(o.Healing, appv1.SelfHealingStatus{Message: "Holding back while the spec is not being applied"})
	return object.Convert[appv1ac.SelfHealingStatusApplyConfiguration](status).WithMessage(Truncate(status.Message))
}

func (o Observation) verticalAutoscaling() *appv1ac.VerticalAutoscalingStatusApplyConfiguration {
	autoscaler := object.Get[*vpav1.VerticalPodAutoscaler](o.Children, o.App.Name)
	if autoscaler == nil || !o.App.Spec.VerticalAutoscaling.Enabled() {
		return nil
	}
	block := appv1ac.VerticalAutoscalingStatus()
	if resources := o.App.Spec.Resources; resources != nil && len(resources.Requests) > 0 {
		block.WithRequests(resources.Requests)
	}
	for _, container := range ptr.Deref(autoscaler.Status.Recommendation, vpav1.RecommendedPodResources{}).ContainerRecommendations {
		if container.ContainerName == o.App.MainContainerName() && len(container.Target) > 0 {
			return block.WithRecommended(container.Target)
		}
	}
	return block.WithMessage("The VerticalPodAutoscaler has no recommendation yet")
}
