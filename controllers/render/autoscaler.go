package render

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	autoscalingv2ac "k8s.io/client-go/applyconfigurations/autoscaling/v2"
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

func autoscalers(in input) []object.Config {
	var configs []object.Config
	for _, p := range in.App.Processes {
		if !p.Autoscaling.Managed() || !in.isReleased(p) {
			continue
		}
		spec := autoscalerSpec(p)
		if canary := in.Plan.Canary; canary != nil && p.IsMain() {
			spec.WithMinReplicas(max(*spec.MinReplicas, min(canary.StableReplicas, *spec.MaxReplicas)))
		}
		configs = append(configs, ofProcess(p, autoscalingv2ac.HorizontalPodAutoscaler(p.AutoscalerName(), in.App.Namespace).WithSpec(spec)))
	}
	return configs
}

func autoscalerSpec(p resolve.Process) *autoscalingv2ac.HorizontalPodAutoscalerSpecApplyConfiguration {
	autoscaling, kind := p.Autoscaling, workload.DriverFor(p.Workload.Kind).Kind()
	spec := autoscalingv2ac.HorizontalPodAutoscalerSpec().
		WithScaleTargetRef(autoscalingv2ac.CrossVersionObjectReference().WithAPIVersion(kind.GroupVersion().String()).WithKind(kind.Kind).WithName(p.Workload.Name)).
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
	return spec
}

func utilization(resource corev1.ResourceName, percent int32) *autoscalingv2ac.MetricSpecApplyConfiguration {
	return autoscalingv2ac.MetricSpec().
		WithType(autoscalingv2.ResourceMetricSourceType).
		WithResource(autoscalingv2ac.ResourceMetricSource().WithName(resource).
			WithTarget(autoscalingv2ac.MetricTarget().WithType(autoscalingv2.UtilizationMetricType).WithAverageUtilization(percent)))
}
