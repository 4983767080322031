package status

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/workload"
)

// runs is how the Jobs of a CronJob have gone.
type runs struct {
	lastSuccess, lastFailure *metav1.Time
	// failure says how failedJob has failed, if that is set.
	failedJob, failure string
}

// endedRuns reads a CronJob, and those of its own Jobs that have ended. Kubernetes keeps the last one that failed.
func (o Observation) endedRuns(cronJob *batchv1.CronJob, jobs []*batchv1.Job, isOwn func(*batchv1.Job) bool) runs {
	r := runs{lastSuccess: cronJob.Status.LastSuccessfulTime}
	for _, job := range jobs {
		switch end := workload.JobEnd(job); {
		case end == nil || !isOwn(job):
		case end.Type == batchv1.JobComplete && (r.lastSuccess == nil || r.lastSuccess.Before(job.Status.CompletionTime)):
			r.lastSuccess = job.Status.CompletionTime
		case end.Type == batchv1.JobFailed && (r.lastFailure == nil || !end.LastTransitionTime.Before(r.lastFailure)):
			r.lastFailure, r.failedJob = &end.LastTransitionTime, job.Name
			verb := "logs"
			if len(o.Pods[job.UID].Pods) == 0 {
				verb = "describe"
			}
			r.failure = fmt.Sprintf("%s; read: kubectl %s job/%s", diagnose.HowJobFailed(job, o.Pods[job.UID]), verb, job.Name)
		}
	}
	return r
}

// runsOf says how the runs of a scheduled process stand.
func (o Observation) runsOf(w *workload.Workload) runs {
	cronJob, _ := w.Object.(*batchv1.CronJob)
	isOwn := func(job *batchv1.Job) bool { return metav1.IsControlledBy(job, cronJob) }
	r := o.endedRuns(cronJob, o.ScheduledJobs, isOwn)
	if r.failure = "Job " + r.failedJob + " failed: " + r.failure; !w.Scheduled || r.lastSuccess != nil && !r.lastSuccess.Before(r.lastFailure) {
		r.failedJob = ""
	}
	for _, job := range slices.Backward(o.ScheduledJobs) {
		// A Job whose pod cannot start never fails by itself, unless it has a timeout.
		if cause := diagnose.Fault(nil, o.Pods[job.UID]); w.Scheduled && isOwn(job) && workload.JobEnd(job) == nil && cause != nil {
			r.failedJob, r.failure = job.Name, fmt.Sprintf("Job %s cannot run. %s", job.Name, cause.Message)
		}
	}
	return r
}

// runFindings are never faults: the other processes serve all the same, and the next run may succeed.
func (o Observation) runFindings(w *workload.Workload) []finding {
	if w == nil {
		return nil
	}
	if r := o.runsOf(w); r.failedJob != "" {
		return warn(appv1.WarningRunFailed, "of process %s: %s", w.Process(), r.failure)
	}
	return nil
}
