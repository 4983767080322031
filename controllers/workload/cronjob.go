package workload

import (
	"cmp"
	"time"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	batchv1ac "k8s.io/client-go/applyconfigurations/batch/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// cronJobDriver drives a scheduled process. That has no rollout: its next run has the new template.
type cronJobDriver struct{}

func (cronJobDriver) Kind() schema.GroupVersionKind {
	return batchv1.SchemeGroupVersion.WithKind("CronJob")
}

func (cronJobDriver) Render(d Desired) object.Config {
	given := d.CronJob
	job := batchv1ac.JobSpec().WithTemplate(d.Template)
	job.ActiveDeadlineSeconds, job.BackoffLimit, job.TTLSecondsAfterFinished = given.TimeoutSeconds, given.BackoffLimit, given.TTLSecondsAfterFinished
	job.Parallelism, job.Completions = given.Parallelism, given.Completions
	if d.Restoring {
		FailAtOnce(job)
	}
	spec := batchv1ac.CronJobSpec().WithSchedule(given.Schedule).WithSuspend(d.Stopped).
		WithJobTemplate(batchv1ac.JobTemplateSpec().WithLabels(given.JobLabels).WithAnnotations(given.JobAnnotations).
			// These put its Jobs in the operator's cache, so that status can report a failed run.
			WithLabels(map[string]string{appv1.LabelName: d.App, appv1.LabelProcess: d.Name}).WithSpec(job))
	spec.StartingDeadlineSeconds = StartingDeadline(given.Schedule, given.StartingDeadlineSeconds)
	spec.SuccessfulJobsHistoryLimit, spec.FailedJobsHistoryLimit = given.SuccessfulJobsHistoryLimit, given.FailedJobsHistoryLimit
	if given.TimeZone != "" {
		spec.WithTimeZone(given.TimeZone)
	}
	if given.ConcurrencyPolicy != "" {
		spec.WithConcurrencyPolicy(given.ConcurrencyPolicy)
	}
	cronJob := batchv1ac.CronJob(d.Workload.Name, d.Namespace).WithSpec(spec)
	if resumed, deadline := d.skipMissedRun(); StartingDeadline(given.Schedule, deadline) != nil {
		cronJob.WithAnnotations(map[string]string{appv1.AnnotationResumed: resumed}).Spec.StartingDeadlineSeconds = deadline
	}
	return cronJob
}

// StartingDeadline returns the deadline, or nil if no run could start under it. Kubernetes counts an
// interval such as "@every 6h" from the earliest time that the deadline allows, so a longer one never ends.
func StartingDeadline(schedule string, seconds *int64) *int64 {
	parsed, _ := cron.ParseStandard(schedule)
	if interval, ok := parsed.(cron.ConstantDelaySchedule); ok && float64(ptr.Deref(seconds, 0)) <= interval.Delay.Seconds() {
		return nil
	}
	return seconds
}

// skipMissedRun keeps a CronJob that is resumed from making up for the last run that it has missed. It returns
// a starting deadline which that run is past, and which lasts until the next: a late run is otherwise better than none.
func (d Desired) skipMissedRun() (resumed string, deadline *int64) {
	if d.Stopped || d.CronJob.StartingDeadlineSeconds != nil || d.Preserved == nil || d.Preserved.cronJob == nil {
		return "", nil
	}
	live, now := d.Preserved.cronJob, d.Preserved.now
	lastRun := cmp.Or(live.Status.LastScheduleTime, &live.CreationTimestamp).Time
	if !ptr.Deref(live.Spec.Suspend, false) {
		if at, err := time.Parse(time.RFC3339, live.Annotations[appv1.AnnotationResumed]); err != nil || lastRun.After(at) {
			return "", nil
		}
		return live.Annotations[appv1.AnnotationResumed], live.Spec.StartingDeadlineSeconds
	}
	schedule, err := cron.ParseStandard("TZ=" + cmp.Or(d.CronJob.TimeZone, "UTC") + " " + d.CronJob.Schedule)
	missedSince := func(since time.Time) bool { next := schedule.Next(since); return !next.IsZero() && !next.After(now) }
	if err != nil || !missedSince(lastRun) {
		return "", nil
	}
	longest := leastStartingDeadline
	for !missedSince(now.Add(-2 * longest)) {
		longest *= 2
	}
	return now.UTC().Format(time.RFC3339), new(int64(longest.Seconds()))
}

// leastStartingDeadline is the shortest with which Kubernetes is sure to start a run at all.
const leastStartingDeadline = 10 * time.Second

func (cronJobDriver) read(live client.Object) *Workload {
	cronJob, _ := live.(*batchv1.CronJob)
	// The CronJobs of the backup and the restore are tasks, not processes.
	if cronJob == nil || cronJob.Spec.JobTemplate.Labels[appv1.LabelTask] != "" {
		return nil
	}
	return &Workload{
		Template: &cronJob.Spec.JobTemplate.Spec.Template, Started: true, Observed: true, RolledOut: cronJob.DeletionTimestamp == nil,
		Scheduled: !ptr.Deref(cronJob.Spec.Suspend, false), ActiveJobs: len(cronJob.Status.Active),
	}
}

func (cronJobDriver) appliedTemplate(w *Workload) *corev1ac.PodTemplateSpecApplyConfiguration {
	cronJob, _ := w.Object.(*batchv1.CronJob)
	ours, err := batchv1ac.ExtractCronJob(cronJob, appv1.FieldManager)
	if err != nil || ours.Spec == nil || ours.Spec.JobTemplate == nil || ours.Spec.JobTemplate.Spec == nil {
		return nil
	}
	return ours.Spec.JobTemplate.Spec.Template
}

// pods returns none, as a run's pods are its Job's.
func (cronJobDriver) pods(*Workload, Dependents) Group { return Group{} }

func (cronJobDriver) deadline(*Workload, Group) time.Time { return time.Time{} }
