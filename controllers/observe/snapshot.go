package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/restore"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/watch"
	"nebula.io/appservice-operator/controllers/workload"
)

// Snapshot returns what a pass starts from.
func (o *Observer) Snapshot(ctx context.Context, app resolve.App, children object.Set) snapshot.Snapshot {
	o.AdoptFor(app)
	snap := snapshot.New(app, children, o.Now)
	if snap.Err = o.gaveUp; snap.Err == nil && snap.PendingRollback(app) != "" {
		snap.History, snap.Err = o.History(ctx, app)
	}
	if o.Cache == nil || snap.Err != nil {
		return snap
	}
	lookup := o.Pods.For(ctx, app.AppService)
	snap.TaskPods, snap.Preserved.HistoryLimitIsImmutable = lookup.TaskPods(), o.HistoryLimitIsImmutable
	if snap.Restore = restore.Of(app, children, lookup.Jobs(), snap.TaskPods); snap.Restore.Job == "" && wouldHarmARestore(app, snap) {
		if snap.Restore = restore.Of(app, children, lookup.RestoresPastCache(), snap.TaskPods); snap.Restore.Job != "" {
			// If the Job is deleted before the informer sees it, there will be no event.
			snap.RequeueAt = o.Now.Add(watch.CacheLag)
		}
	}
	if snap.Unrestored, snap.Err = o.unrestored(ctx, app, snap); snap.Err == nil {
		snap.Secrets, snap.Err = o.secrets(ctx, app)
	}
	snap.Pods = history.MarkUnproven(app, snap.History.Stored, children, lookup.Of(children))
	snap.Err = cmp.Or(snap.Err, lookup.Err)
	return snap
}

// History returns an app's history with the contents of each entry. It costs a request, as the cache holds no ReplicaSet's template.
func (o *Observer) History(ctx context.Context, app resolve.App) (history.Log, error) {
	past := history.Log{Stored: history.Read(app, o.Children)}
	main, isDeployment := o.Children[app.Main().Workload].(*appsv1.Deployment)
	if !isDeployment {
		return past, nil
	}
	var list appsv1.ReplicaSetList
	selector, _ := metav1.LabelSelectorAsSelector(main.Spec.Selector)
	if err := o.API.List(ctx, &list, client.InNamespace(app.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return past, fmt.Errorf("listing the ReplicaSets of earlier revisions: %w", err)
	}
	past.FromReplicaSets = history.FromReplicaSets(app, main, list.Items)
	return past, nil
}

// wouldHarmARestore reports whether the pass could harm a restore that the cache does not show
// yet: by starting a workload or the preDelete hook, or by deleting the CronJob.
func wouldHarmARestore(app resolve.App, snap snapshot.Snapshot) bool {
	if ptr.Deref(app.Spec.Backup, appv1.Backup{}).Restore == nil {
		return snap.Children[app.RestoreCronJob()] != nil
	}
	return app.DeletionTimestamp != nil || slices.ContainsFunc(app.Processes, func(p resolve.Process) bool {
		live := snap.Workload(p.Workload)
		return !p.Stopped && (live == nil || !live.Runs())
	})
}

// lateReads is how long the reads for status may take once a pass has run out of time.
const lateReads = 10 * time.Second

// Dependents returns what the children control, once the pass has applied those.
func (o *Observer) Dependents(ctx context.Context, app resolve.App, children object.Set) (found snapshot.Dependents) {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lateReads)
		defer cancel()
	}
	lookup := o.Pods.For(ctx, app.AppService)
	found.Pods, found.Isolated = lookup.Of(children), lookup.Isolated()
	// For some kinds a refusal of pods is only an Event, which we do not watch.
	if slices.ContainsFunc(object.All[*batchv1.Job](children), workload.LacksPods) || slices.ContainsFunc(workload.All(children), (*workload.Workload).MayBeRefused) {
		found.RequeueAt = o.Now.Add(watch.RefusalDelay)
	}
	for _, job := range lookup.Jobs() {
		switch task := job.Labels[appv1.LabelTask]; {
		case app.Spec.Backup != nil && (task == appv1.TaskBackup || task == appv1.TaskRestore):
			found.BackupJobs, found.Pods[job.UID] = append(found.BackupJobs, job), workload.Group{Pods: lookup.Pods(job.UID)}
		case task == "" && job.Labels[appv1.LabelProcess] != "":
			if found.ScheduledJobs, found.Pods[job.UID] = append(found.ScheduledJobs, job), lookup.OfJob(job); workload.LacksPods(job) {
				// The longer a run has waited, the less often its Events are read.
				wait := min(max(o.Now.Sub(job.CreationTimestamp.Time), watch.RefusalDelay), 5*time.Minute)
				found.RequeueAt = object.NextTime(o.Now, found.RequeueAt, o.Now.Add(wait))
			}
		}
	}
	if children[workload.CanaryOf(app.AppService)] != nil && len(object.All[*gatewayv1.HTTPRoute](children)) > 0 {
		found.BackendPolicies = o.backendPolicies(ctx)
	}
	for _, child := range children {
		found.Rivals = append(found.Rivals, o.Stores.Rivals(child)...)
	}
	found.Err = lookup.Err
	return found
}

// backendPolicies reads past the cache, as they matter only during a canary. They are only for a warning, so a failure holds nothing up.
func (o *Observer) backendPolicies(ctx context.Context) []*gatewayv1.BackendTLSPolicy {
	all, err := watch.List[*gatewayv1.BackendTLSPolicy](ctx, o.API, &gatewayv1.BackendTLSPolicyList{}, client.InNamespace(o.Stored.Namespace))
	if err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
		log.FromContext(ctx).Error(err, "The BackendTLSPolicies cannot be checked")
	}
	return all
}
