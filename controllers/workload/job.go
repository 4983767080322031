package workload

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// JobEnd returns the condition with which a Job has ended, or nil while it has not.
func JobEnd(job *batchv1.Job) *batchv1.JobCondition {
	for i, condition := range job.Status.Conditions {
		if (condition.Type == batchv1.JobComplete || condition.Type == batchv1.JobFailed) && condition.Status == corev1.ConditionTrue {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

// LacksPods reports whether a Job that should run has never had a pod.
func LacksPods(job *batchv1.Job) bool {
	return JobEnd(job) == nil && job.Status.Active+job.Status.Succeeded+job.Status.Failed == 0
}
