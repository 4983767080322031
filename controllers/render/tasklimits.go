package render

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	batchv1ac "k8s.io/client-go/applyconfigurations/batch/v1"
	"k8s.io/utils/ptr"
)

// The functions in this file decide when a task's Job gives up.

const (
	// leastGraceSeconds and reportSeconds add up to the 10 s that a Job waits before it tries again.
	leastGraceSeconds = 3
	// reportSeconds is for the scheduler to place a pod, and for the kubelet to see its deadline and report its end.
	reportSeconds = 7
)

// limitTime has the kubelet stop the pod, which then stays with its log. At its own deadline a Job deletes
// its pods, so that comes once a pod has had time to stop. It bounds a pod that never starts, and all retries.
func limitTime(spec *batchv1ac.JobSpecApplyConfiguration, timeout time.Duration) {
	pod, seconds := spec.Template.Spec, int64(timeout.Seconds())
	toStop := max(seconds/10, leastGraceSeconds)
	if *spec.BackoffLimit > 0 {
		// The Job must end before it would start another pod, only to kill it.
		toStop = leastGraceSeconds
	}
	if pod.TerminationGracePeriodSeconds == nil && toStop < corev1.DefaultTerminationGracePeriodSeconds {
		// A shell that is process 1 ignores SIGTERM, and takes the whole period.
		pod.WithTerminationGracePeriodSeconds(toStop)
	}
	toStop = min(toStop, ptr.Deref(pod.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds))
	pod.WithActiveDeadlineSeconds(seconds)
	spec.WithActiveDeadlineSeconds(seconds + toStop + reportSeconds)
}

// ignoreDisruptions keeps an eviction or a preemption from counting against backoffLimit.
func ignoreDisruptions(spec *batchv1ac.JobSpecApplyConfiguration) {
	spec.WithPodFailurePolicy(batchv1ac.PodFailurePolicy().WithRules(batchv1ac.PodFailurePolicyRule().
		WithAction(batchv1.PodFailurePolicyActionIgnore).
		WithOnPodConditions(batchv1ac.PodFailurePolicyOnPodConditionsPattern().WithType(corev1.DisruptionTarget).WithStatus(corev1.ConditionTrue))))
}
