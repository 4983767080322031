package release

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

func (d *decision) hookJob() string  { return d.App.JobName("deploy-" + d.Record.Name()) }
func (d *decision) hookHash() string { return hashOf(d.App.Spec.PreDeploy()) }

// spareRunningJobs lets a migration finish, whatever has become of its revision.
// One whose pods cannot start has done nothing, and is pruned before it can.
func (d *decision) spareRunningJobs() {
	for _, job := range d.runningHooks() {
		pods := d.Pods[job.UID].Pods
		started := slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Status.Phase != corev1.PodPending })
		if started || d.Fault(job) == "" {
			d.spared = append(d.spared, job.Name)
		}
	}
}

// spareEndedJob keeps the last hook's Job for people to read.
func (d *decision) spareEndedJob() {
	if job := object.Get[*batchv1.Job](d.Live, d.Record.Job); job != nil && workload.JobEnd(job) != nil {
		d.spared = append(d.spared, job.Name)
	}
}

func (d *decision) runningHooks() []*batchv1.Job {
	return slices.DeleteFunc(object.All[*batchv1.Job](d.Live), func(job *batchv1.Job) bool {
		return job.Labels[appv1.LabelTask] != appv1.TaskPreDeploy || workload.JobEnd(job) != nil
	})
}

// runHook plans the hook, and reports whether it is done.
func (d *decision) runHook() bool {
	r, name := d.Record, d.hookJob()
	for _, other := range d.runningHooks() {
		if other.Name != name {
			d.wait(appv1.ReasonHookRunning, "Waiting for Job %s, of an earlier revision, to end", other.Name)
			return false
		}
	}
	if r.HookDone || d.App.Spec.PreDeploy() == nil {
		return true
	}
	if r.Job != name {
		r.Job = name
		d.decide(appv1.EventHookStarted, "Running the preDeploy hook as Job %s", name)
	}
	job := object.Get[*batchv1.Job](d.Live, name)
	if job == nil || workload.JobEnd(job) == nil {
		d.Hook = name
		d.wait(appv1.ReasonHookRunning, "Waiting for the preDeploy hook, Job %s", name)
		return false
	}
	if end := workload.JobEnd(job); end.Type == batchv1.JobFailed {
		d.fail(appv1.ReasonHookFailed, "its preDeploy hook did not succeed; read: kubectl logs job/%s", name)
		return false
	}
	r.HookDone = true
	d.decide(appv1.EventHookSucceeded, "Job %s succeeded", name)
	return true
}

// Farewell is what stands between a deleted app and its end.
type Farewell struct {
	// Job names the preDelete Job to run and wait for, until Deadline.
	Job      string
	Deadline time.Time
	// Outcome says what became of the hook, once there is nothing to wait for.
	Outcome *Note
}

// DecideFarewell decides about the preDelete hook of an app that is being deleted.
func DecideFarewell(app *appv1.AppService, live object.Set, now time.Time) Farewell {
	// The hook cleans up after an app that ends. An orphaned one goes on.
	stable := object.Get[*appsv1.Deployment](live, app.Name)
	orphaned := app.Spec.DeletionPolicy == appv1.DeletionOrphan || slices.Contains(app.Finalizers, metav1.FinalizerOrphanDependents) ||
		stable != nil && !metav1.IsControlledBy(stable, app)
	if app.Spec.PreDelete() == nil || orphaned || !slices.Contains(app.Finalizers, appv1.Finalizer) {
		return Farewell{}
	}
	name := app.JobName("delete-" + object.ShortHash([]byte(app.UID)))
	job := object.Get[*batchv1.Job](live, name)
	// From the Job's start if it has one, as the operator may have been down. A Job
	// that cannot be made is given the same time from the deletion.
	since := app.DeletionTimestamp.Time
	if job != nil {
		since = job.CreationTimestamp.Time
	}
	deadline := since.Add(app.Spec.PreDelete().Timeout(appv1.HookTimeout))
	switch {
	case job == nil:
	case workload.JobEnd(job) != nil && workload.JobEnd(job).Type == batchv1.JobComplete:
		return Farewell{Outcome: &Note{appv1.EventHookSucceeded, "Job " + name + " succeeded"}}
	case workload.JobEnd(job) != nil || !now.Before(deadline):
		return Farewell{Outcome: &Note{appv1.ReasonHookFailed, "Job " + name + " failed or ran out of time; the deletion goes on"}}
	}
	return Farewell{Job: name, Deadline: deadline}
}
