package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	batchv1ac "k8s.io/client-go/applyconfigurations/batch/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"
)

// Zero replicas cannot keep a workload from starting: KEDA, or anyone else, can scale it up, and its
// pods start before the operator has set it back. A gate can.
const (
	// firstReleaseGate holds a StatefulSet before the app's first release. A Deployment is paused instead.
	firstReleaseGate = "app.nebula.io/first-release"
	// stopGate holds the pods of a process that is stopped.
	stopGate = "app.nebula.io/stopped"
)

// gated reports whether the workload is held until the app's first release. The count then stays KEDA's.
func (d Desired) gated() bool {
	switch {
	case !d.NotStarted || !d.ScaledByOthers():
		return false
	case d.StatefulSet != nil:
		// With OnDelete, the gated pods would not be replaced.
		return d.partition() == 0 && ptr.Deref(d.StatefulSet.UpdateStrategy, appsv1.StatefulSetUpdateStrategy{}).Type != appsv1.OnDeleteStatefulSetStrategyType
	default:
		// A paused Deployment makes no ReplicaSet, but it does scale one that it has.
		return d.Preserved == nil || !d.Preserved.hasReplicaSet
	}
}

func (d Desired) partition() int32 {
	if d.StatefulSet == nil || d.StatefulSet.UpdateStrategy == nil {
		return 0
	}
	return partitionOf(*d.StatefulSet.UpdateStrategy)
}

// gatedTemplate returns the pod template of a Deployment or a StatefulSet. One that exists with no pod, and
// that nothing is known to scale, is left as it is, since a gate makes another ReplicaSet.
func (d Desired) gatedTemplate() *corev1ac.PodTemplateSpecApplyConfiguration {
	switch live := ptr.Deref(d.Preserved, Preserved{}); {
	case d.gated() && d.StatefulSet != nil:
		return withGate(d.Template, firstReleaseGate)
	// Pods under a partition are made from an earlier template, and so would keep the gate.
	case d.Stopped && !d.gated() && d.partition() == 0 && (d.Preserved == nil && d.AppIsStopped || d.ScaledByOthers() || d.Restoring || live.Wanted > 0 || live.gated):
		return withGate(d.Template, stopGate)
	}
	return d.Template
}

// FailAtOnce keeps a CronJob's runs away from a restore, even if someone resumes it or starts one by hand.
// Such a run gets no node and fails, so that it does not wait for the restore to end either.
func FailAtOnce(job *batchv1ac.JobSpecApplyConfiguration) {
	job.WithActiveDeadlineSeconds(1).WithTemplate(withGate(job.Template, stopGate))
}

func withGate(template *corev1ac.PodTemplateSpecApplyConfiguration, gate string) *corev1ac.PodTemplateSpecApplyConfiguration {
	pod := *template.Spec
	pod.SchedulingGates = slices.Clip(pod.SchedulingGates)
	return new(*template).WithSpec(pod.WithSchedulingGates(corev1ac.PodSchedulingGate().WithName(gate)))
}

func isOurs(gate corev1.PodSchedulingGate) bool {
	return gate.Name == firstReleaseGate || gate.Name == stopGate
}

// IsGated reports whether one of the operator's gates holds a pod, which thus never starts.
func IsGated(pod *corev1.PodSpec) bool { return slices.ContainsFunc(pod.SchedulingGates, isOurs) }

// WithoutStop returns a live template without what holds its pods, which is no part of a revision, or of a Job that is made from it.
func WithoutStop(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	if _, stopped := template.Spec.NodeSelector[stoppedNodeLabel]; !stopped && !IsGated(&template.Spec) {
		return template
	}
	template = template.DeepCopy()
	template.Spec.SchedulingGates = slices.DeleteFunc(template.Spec.SchedulingGates, isOurs)
	delete(template.Spec.NodeSelector, stoppedNodeLabel)
	return template
}

// removeStop is WithoutStop for the operator's own fields, in place.
func removeStop(pod *corev1ac.PodSpecApplyConfiguration) {
	pod.SchedulingGates = slices.DeleteFunc(pod.SchedulingGates, func(gate corev1ac.PodSchedulingGateApplyConfiguration) bool {
		return isOurs(corev1.PodSchedulingGate{Name: *gate.Name})
	})
	delete(pod.NodeSelector, stoppedNodeLabel)
}
