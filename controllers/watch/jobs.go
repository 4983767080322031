package watch

import (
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

// ofJob returns a Job's pods, or why it has none. Unlike a ReplicaSet, a Job tells
// that only in an Event.
func (p *Pods) ofJob(ctx context.Context, job *batchv1.Job) (group workload.Group, err error) {
	if group.Pods, err = p.podsOf(ctx, job); err != nil || !workload.LacksPods(job) || time.Since(job.CreationTimestamp.Time) < RefusalDelay {
		return group, err
	}
	var events corev1.EventList
	err = p.api.List(ctx, &events, client.InNamespace(job.Namespace), client.Limit(1),
		client.MatchingFields{"involvedObject.uid": string(job.UID), "reason": "FailedCreate"})
	if err != nil {
		return group, fmt.Errorf("reading the Events of Job %s: %w", job.Name, err)
	}
	if len(events.Items) > 0 {
		group.Refusal = events.Items[0].Message
	}
	return group, nil
}

// BackupJobs returns the Jobs that an app's CronJobs control, and adds their pods to pods.
func (p *Pods) BackupJobs(ctx context.Context, app *appv1.AppService, pods workload.Pods) ([]*batchv1.Job, error) {
	if app.Spec.Backup == nil {
		return nil, nil
	}
	var list batchv1.JobList
	err := p.cache.List(ctx, &list, client.InNamespace(app.Namespace), client.MatchingFields{ssa.OwnerIndex: app.Name}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, fmt.Errorf("listing Jobs: %w", err)
	}
	jobs := object.Set{}
	for i := range list.Items {
		job := &list.Items[i]
		if task := job.Labels[appv1.LabelTask]; task != appv1.TaskBackup && task != appv1.TaskRestore {
			continue
		}
		own, err := p.podsOf(ctx, job)
		if err != nil {
			return nil, err
		}
		jobs[object.LiveRef(job)], pods[job.UID] = job, workload.Group{Pods: own}
	}
	return object.All[*batchv1.Job](jobs), nil
}
