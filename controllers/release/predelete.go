package release

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

// PreDelete is the state of the preDelete hook of an app that is being deleted.
type PreDelete struct {
	// Job names the Job to run and wait for, until Deadline.
	Job      string
	Deadline time.Time
	// Transitions say what became of the hook, once there is nothing to wait for.
	Transitions []record.Transition
}

// NextPreDelete decides about the preDelete hook of an app that is being deleted.
func NextPreDelete(app resolve.App, snap snapshot.Snapshot) PreDelete {
	// The hook cleans up after an app that ends. An orphaned one goes on.
	stable := snap.Workload(app.Main().Workload)
	orphaned := slices.Contains(app.Finalizers, metav1.FinalizerOrphanDependents) || stable != nil && !metav1.IsControlledBy(stable.Object, app)
	if app.Spec.PreDelete() == nil || orphaned || !slices.Contains(app.Finalizers, appv1.Finalizer) {
		return PreDelete{}
	}
	// From the Job's start if it has one, as the operator may have been down. A Job
	// that cannot be made is given the same time from the deletion.
	name, timeout := app.JobName("delete-"+object.ShortHash([]byte(app.UID))), app.Spec.PreDelete().Timeout(appv1.HookTimeout)
	job := object.Get[*batchv1.Job](snap.Children, name)
	if job == nil {
		return PreDelete{Job: name, Deadline: app.DeletionTimestamp.Add(timeout)}
	}
	switch end, deadline := workload.JobEnd(job), job.CreationTimestamp.Add(timeout); {
	case end == nil && snap.Now.Before(deadline):
		return PreDelete{Job: name, Deadline: deadline}
	case end != nil && end.Type == batchv1.JobComplete:
		return PreDelete{Transitions: []record.Transition{{Reason: appv1.EventHookSucceeded, Message: "Job " + name + " succeeded"}}}
	}
	return PreDelete{Transitions: []record.Transition{{Reason: appv1.ReasonHookFailed, Message: "Job " + name + " failed or ran out of time; the deletion goes on"}}}
}
