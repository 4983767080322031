package watch

import (
	"cmp"
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/workload"
)

// RefusalDelay is how long a Job may have no pod before we ask why.
const RefusalDelay = 5 * time.Second

const failedCreate = "FailedCreate"

// ofJob returns a Job's pods, or why it has none. Unlike a ReplicaSet, a Job tells
// that only in an Event.
func (p *Pods) ofJob(ctx context.Context, job *batchv1.Job) (group workload.Group, err error) {
	if group.Pods, err = (cached{ctx, p.cache}).Pods(job); err != nil || !workload.LacksPods(job) || time.Since(job.CreationTimestamp.Time) < RefusalDelay {
		return group, err
	}
	group.Refusal, err = p.refusal(ctx, job, failedCreate, time.Time{})
	return group, err
}

// refusal returns what the newest Event with a reason says of a Job or a workload, if that is not older than since.
func (p *Pods) refusal(ctx context.Context, live client.Object, reason string, since time.Time) (message string, err error) {
	const maxEvents = 50
	var events corev1.EventList
	err = p.api.List(ctx, &events, client.InNamespace(live.GetNamespace()), client.Limit(maxEvents),
		client.MatchingFields{"involvedObject.uid": string(live.GetUID()), "reason": reason})
	if err != nil {
		return "", fmt.Errorf("reading the Events of %s: %w", object.LiveRef(live), err)
	}
	for _, event := range events.Items {
		if !event.LastTimestamp.Time.Before(since) {
			message, since = event.Message, event.LastTimestamp.Time
		}
	}
	return message, nil
}

// withRefusal adds why a workload lacks pods, once it has made no progress for a while.
func (p *Pods) withRefusal(ctx context.Context, w *workload.Workload, group workload.Group) (_ workload.Group, err error) {
	last, reason := w.LastProgress(group), failedCreate
	if !w.MayBeRefused() || time.Since(last) < RefusalDelay {
		return group, nil
	}
	if w.TemplateRefusal != "" {
		// The condition keeps the message of the first refusal, so an Event may know better.
		reason = workload.ReplicaSetCreateError
	}
	group.Refusal, err = p.refusal(ctx, w.Object, reason, last)
	group.Refusal = cmp.Or(group.Refusal, w.TemplateRefusal)
	return group, err
}

// BackupJobs returns the Jobs of an app's backup and restore, and adds their pods to pods.
func (p *Pods) BackupJobs(ctx context.Context, app *appv1.AppService, pods workload.Pods) ([]*batchv1.Job, error) {
	if app.Spec.Backup == nil {
		return nil, nil
	}
	return p.jobs(ctx, app, pods, func(job *batchv1.Job) bool {
		return job.Labels[appv1.LabelTask] == appv1.TaskBackup || job.Labels[appv1.LabelTask] == appv1.TaskRestore
	})
}

// ScheduledJobs returns the Jobs of an app's scheduled processes, and adds their pods to pods.
func (p *Pods) ScheduledJobs(ctx context.Context, app *appv1.AppService, pods workload.Pods) ([]*batchv1.Job, error) {
	jobs, err := p.jobs(ctx, app, pods, workload.IsScheduledRun)
	for _, job := range jobs {
		if workload.LacksPods(job) && err == nil {
			pods[job.UID], err = p.ofJob(ctx, job)
		}
	}
	return jobs, err
}

// jobs returns those Jobs with the app's label that are wanted, by name. They are its CronJobs' children, not its own.
func (p *Pods) jobs(ctx context.Context, app *appv1.AppService, pods workload.Pods, wanted func(*batchv1.Job) bool) ([]*batchv1.Job, error) {
	var list batchv1.JobList
	err := p.cache.List(ctx, &list, client.InNamespace(app.Namespace), client.MatchingFields{ssa.OwnerIndex: app.Name}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, fmt.Errorf("listing Jobs: %w", err)
	}
	jobs := object.Set{}
	for _, job := range pointersTo(list.Items) {
		if !wanted(job) {
			continue
		}
		own, err := (cached{ctx, p.cache}).Pods(job)
		if err != nil {
			return nil, err
		}
		jobs[object.LiveRef(job)], pods[job.UID] = job, workload.Group{Pods: own}
	}
	return object.All[*batchv1.Job](jobs), nil
}
