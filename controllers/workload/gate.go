package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"
)

// KEDA scales a workload up from zero, and does so again each time that it is set back. So zero replicas cannot
// keep such a workload from starting before the app's first release. A gate does, and the count stays KEDA's.

// schedulingGate is a StatefulSet's gate, as that kind cannot be paused.
const schedulingGate = "app.nebula.io/first-release"

// gated reports whether the workload is held by a gate.
func (d Desired) gated() bool {
	switch {
	case !d.NotStarted || d.Autoscaling == nil || !d.Autoscaling.External:
		return false
	case d.StatefulSet != nil:
		// With OnDelete or a partition, the gated pods would not be replaced.
		strategy := ptr.Deref(d.StatefulSet.UpdateStrategy, appsv1.StatefulSetUpdateStrategy{})
		return strategy.Type != appsv1.OnDeleteStatefulSetStrategyType && (strategy.RollingUpdate == nil || ptr.Deref(strategy.RollingUpdate.Partition, 0) == 0)
	default:
		// A paused Deployment makes no ReplicaSet, but it does scale one that it has.
		return d.Preserved == nil || !d.Preserved.hasReplicaSet
	}
}

func withSchedulingGate(template *corev1ac.PodTemplateSpecApplyConfiguration) *corev1ac.PodTemplateSpecApplyConfiguration {
	pod := *template.Spec
	pod.SchedulingGates = slices.Clip(pod.SchedulingGates)
	return new(*template).WithSpec(pod.WithSchedulingGates(corev1ac.PodSchedulingGate().WithName(schedulingGate)))
}

// withoutSchedulingGate keeps the gate from the Jobs that are made from a live template.
func withoutSchedulingGate(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	i := slices.Index(template.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: schedulingGate})
	if i < 0 {
		return template
	}
	template = template.DeepCopy()
	template.Spec.SchedulingGates = slices.Delete(template.Spec.SchedulingGates, i, i+1)
	return template
}
