package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/workload"
)

// podDeadlineExceeded is the kubelet's reason for a pod that it stops at its activeDeadlineSeconds.
const podDeadlineExceeded = "DeadlineExceeded"

// HowJobFailed says that a failed Job ran out of time, or how its pod ended, or else gives the Job's own words.
func HowJobFailed(job *batchv1.Job, group workload.Group) string {
	end := workload.JobEnd(job)
	if end == nil {
		return ""
	}
	how := cmp.Or(outOfTime(job, end, group.Pods), howPodsFailed(group.Pods), end.Message)
	if len(group.Pods) == 0 {
		how += ", and no pod is left to have a log"
	}
	return how
}

func outOfTime(job *batchv1.Job, end *batchv1.JobCondition, pods []*corev1.Pod) string {
	stopped := slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Status.Reason == podDeadlineExceeded })
	// A task's own limit is on its pod, and the Job's is a little longer.
	limit := cmp.Or(job.Spec.ActiveDeadlineSeconds, job.Spec.Template.Spec.ActiveDeadlineSeconds)
	if limit == nil || !stopped && end.Reason != batchv1.JobReasonDeadlineExceeded {
		return ""
	}
	return fmt.Sprintf("It ran out of time after %ds", min(*limit, ptr.Deref(job.Spec.Template.Spec.ActiveDeadlineSeconds, *limit)))
}

// howPodsFailed prefers a pod that failed by itself. The exit code of one that was stopped says nothing.
func howPodsFailed(pods []*corev1.Pod) (how string) {
	for _, pod := range pods {
		switch disruption := workload.PodCondition(pod, corev1.DisruptionTarget); {
		case pod.Status.Phase != corev1.PodFailed:
		case disruption.Status == corev1.ConditionTrue:
			how = cmp.Or(how, fmt.Sprintf("Its pod was stopped (%s): %s", disruption.Reason, disruption.Message))
		case pod.Status.Reason != "":
			return fmt.Sprintf("Its pod was stopped (%s): %s", pod.Status.Reason, pod.Status.Message)
		default:
			for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
				if exit := container.State.Terminated; exit != nil && exit.ExitCode != 0 {
					return fmt.Sprintf("Container %s ended with exit code %d (%s)", container.Name, exit.ExitCode, exit.Reason)
				}
			}
		}
	}
	return how
}
