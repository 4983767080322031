package render

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	autoscalingv2ac "k8s.io/client-go/applyconfigurations/autoscaling/v2"
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/object"
)

func autoscalers(in Input) []object.Config {
	autoscaling := in.App.Spec.Autoscaling
	if !autoscaling.Managed() {
		return nil
	}
	spec := autoscalingv2ac.HorizontalPodAutoscalerSpec().
		WithScaleTargetRef(autoscalingv2ac.CrossVersionObjectReference().WithAPIVersion("apps/v1").WithKind("Deployment").WithName(in.App.Name)).
		WithMinReplicas(ptr.Deref(autoscaling.MinReplicas, 1)).
		WithMaxReplicas(autoscaling.MaxReplicas)
	if target := autoscaling.TargetCPUUtilization; target != nil {
		spec.WithMetrics(utilization(corev1.ResourceCPU, *target))
	}
	if target := autoscaling.TargetMemoryUtilization; target != nil {
		spec.WithMetrics(utilization(corev1.ResourceMemory, *target))
	}
	for _, metric := range autoscaling.Metrics {
		spec.WithMetrics(object.Convert[autoscalingv2ac.MetricSpecApplyConfiguration](metric))
	}
	if behavior := autoscaling.Behavior; behavior != nil && (behavior.ScaleUp != nil || behavior.ScaleDown != nil) {
		spec.WithBehavior(object.Convert[autoscalingv2ac.HorizontalPodAutoscalerBehaviorApplyConfiguration](behavior))
	}
	return []object.Config{autoscalingv2ac.HorizontalPodAutoscaler(in.App.Name, in.App.Namespace).WithSpec(spec)}
}

func utilization(resource corev1.ResourceName, percent int32) *autoscalingv2ac.MetricSpecApplyConfiguration {
	return autoscalingv2ac.MetricSpec().
		WithType(autoscalingv2.ResourceMetricSourceType).
		WithResource(autoscalingv2ac.ResourceMetricSource().WithName(resource).
			WithTarget(autoscalingv2ac.MetricTarget().WithType(autoscalingv2.UtilizationMetricType).WithAverageUtilization(percent)))
}
