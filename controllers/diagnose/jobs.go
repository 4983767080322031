package diagnose

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"nebula.io/appservice-operator/controllers/workload"
)

// HowJobFailed gives a failed Job's exit code, or else the Job's own words.
func HowJobFailed(job *batchv1.Job, group workload.Group) string {
	end := workload.JobEnd(job)
	if end == nil {
		return ""
	}
	for _, pod := range group.Pods {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			exit := container.State.Terminated
			if pod.Status.Phase == corev1.PodFailed && exit != nil && exit.ExitCode != 0 && end.Reason != batchv1.JobReasonDeadlineExceeded {
				return fmt.Sprintf("Container %s ended with exit code %d (%s)", container.Name, exit.ExitCode, exit.Reason)
			}
		}
	}
	return end.Message
}
