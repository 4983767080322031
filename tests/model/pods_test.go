package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/workload"
)

// stepsToStop is how long a pod that is deleted goes on running.
const stepsToStop = 3

func ownedBy(kind string, owner metav1.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{{Kind: kind, Name: owner.GetName(), UID: owner.GetUID(), Controller: new(true)}}
}

func (c *cluster) addPod(ownerKind string, owner metav1.Object, template *corev1.PodTemplateSpec) {
	pod := &corev1.Pod{ObjectMeta: c.newMetadata(fmt.Sprintf("%s-%05d", owner.GetName(), c.version)), Spec: template.Spec}
	pod.Labels, pod.Annotations, pod.OwnerReferences = maps.Clone(template.Labels), template.Annotations, ownedBy(ownerKind, owner)
	pod.Status.Phase = corev1.PodPending
	c.pods = append(c.pods, pod)
}

func (c *cluster) removePods(pods ...*corev1.Pod) {
	c.pods = slices.DeleteFunc(c.pods, func(pod *corev1.Pod) bool { return slices.Contains(pods, pod) })
	c.version += len(pods)
	for _, pod := range pods {
		c.stopping[pod] = stepsToStop
	}
}

// runPod is the kubelet. A pod whose volumes exist gets its final status in one step.
func (c *cluster) runPod(pod *corev1.Pod) {
	if c.out && pod.Status.Phase == corev1.PodPending && len(pod.Status.Conditions) == 0 {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable}}
		c.version++
	}
	if c.out || len(pod.Spec.SchedulingGates) > 0 || pod.Status.Phase != corev1.PodPending || len(missingVolumes(&pod.Spec, c.children)) > 0 ||
		isSlow(pod) && c.now.Sub(pod.CreationTimestamp.Time) < slowStart {
		return
	}
	c.version++
	main := pod.Spec.Containers[0]
	container := corev1.ContainerStatus{Name: main.Name, Image: main.Image}
	crash := &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", FinishedAt: c.time()}
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: c.time()}
	task := pod.Labels[appv1.LabelTask]
	switch isTask := pod.Spec.RestartPolicy == corev1.RestartPolicyNever; {
	case isTask && (Crashes(main.Image) || task != appv1.TaskPreDeploy && task != appv1.TaskRestore && misbehaves(&pod.Spec)):
		pod.Status.Phase, container.State.Terminated = corev1.PodFailed, crash
	case isTask:
		pod.Status.Phase = corev1.PodSucceeded
	case Crashes(main.Image) || strings.HasSuffix(codeOf(&pod.Spec), "crash"):
		pod.Status.Phase, container.LastTerminationState.Terminated = corev1.PodRunning, crash
		container.State.Waiting, container.RestartCount = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}, 3
	default:
		pod.Status.Phase, ready.Status, container.Ready = corev1.PodRunning, corev1.ConditionTrue, true
		container.State.Running = &corev1.ContainerStateRunning{StartedAt: c.time()}
	}
	pod.Status.Conditions, pod.Status.ContainerStatuses = []corev1.PodCondition{ready}, []corev1.ContainerStatus{container}
}

// runJob is the Job controller, for one pod that is not tried again.
func (c *cluster) runJob(job *batchv1.Job) {
	pods := controlledBy(job, c.pods)
	end := batchv1.JobCondition{Type: batchv1.JobComplete, Status: corev1.ConditionTrue, LastTransitionTime: c.time()}
	switch {
	case workload.JobEnd(job) != nil, ptr.Deref(job.Spec.Suspend, false):
		return
	case len(pods) == 0:
		c.addPod("Job", job, &job.Spec.Template)
		job.Status.Active, job.Status.StartTime = 1, new(c.time())
		return
	case pods[0].Status.Phase == corev1.PodFailed:
		end.Type = batchv1.JobFailed
	case c.now.Sub(job.Status.StartTime.Time).Seconds() > float64(*job.Spec.ActiveDeadlineSeconds):
		c.removePods(pods...)
		end.Type = batchv1.JobFailed
	case pods[0].Status.Phase != corev1.PodSucceeded:
		return
	}
	job.Status.Active, job.Status.Conditions = 0, []batchv1.JobCondition{end}
	c.version++
}
