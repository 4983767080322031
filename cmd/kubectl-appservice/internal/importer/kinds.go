package importer

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// This file holds what differs between the kinds of workload.

// undefaultWorkload removes the server's defaults from a workload, and returns its spec.
func undefaultWorkload(from client.Object) any {
	switch from := from.(type) {
	case *appsv1.Deployment:
		undefaultDeployment(&from.Spec)
		return &from.Spec
	case *appsv1.StatefulSet:
		undefaultStatefulSet(&from.Spec)
		return &from.Spec
	case *appsv1.DaemonSet:
		undefaultDaemonSet(&from.Spec)
		return &from.Spec
	case *batchv1.CronJob:
		undefaultCronJob(&from.Spec)
		return &from.Spec
	}
	return nil
}

// comparableSpec returns a workload's spec without defaults, and without what import changes on purpose.
func (c *conversion) comparableSpec(from client.Object) any {
	copied, _ := from.DeepCopyObject().(client.Object)
	spec := undefaultWorkload(copied)
	switch spec := spec.(type) {
	case *appsv1.StatefulSetSpec:
		spec.PersistentVolumeClaimRetentionPolicy = nil
	case *batchv1.CronJobSpec:
		spec.JobTemplate.Labels, _ = c.withoutToolKeys(spec.JobTemplate.Labels)
		spec.JobTemplate.Annotations, _ = c.withoutToolKeys(spec.JobTemplate.Annotations)
	}
	return spec
}

// convertKind fills in the fields that come from outside the pod template.
func (c *conversion) convertKind(spec *appv1.AppServiceSpec) {
	switch from := c.workload.typed.(type) {
	case *appsv1.Deployment:
		spec.Replicas = from.Spec.Replicas
		spec.Rollout = nilIfEmpty(&appv1.Rollout{
			Strategy: nilIfEmpty(&from.Spec.Strategy), MinReadySeconds: nilIfEmpty(&from.Spec.MinReadySeconds),
			ProgressDeadlineSeconds: from.Spec.ProgressDeadlineSeconds, RevisionHistoryLimit: from.Spec.RevisionHistoryLimit,
		})
	case *appsv1.StatefulSet:
		c.convertStatefulSet(&from.Spec, spec)
	case *appsv1.DaemonSet:
		spec.Workload, spec.DaemonSet = appv1.WorkloadDaemonSet, nilIfEmpty(&appv1.DaemonSet{UpdateStrategy: nilIfEmpty(&from.Spec.UpdateStrategy)})
		spec.Rollout = nilIfEmpty(&appv1.Rollout{MinReadySeconds: nilIfEmpty(&from.Spec.MinReadySeconds), RevisionHistoryLimit: from.Spec.RevisionHistoryLimit})
	case *batchv1.CronJob:
		c.convertCronJob(&from.Spec, spec)
	}
}

func (c *conversion) convertStatefulSet(from *appsv1.StatefulSetSpec, spec *appv1.AppServiceSpec) {
	spec.Workload, spec.Replicas = appv1.WorkloadStatefulSet, from.Replicas
	spec.StatefulSet = nilIfEmpty(&appv1.StatefulSet{
		ServiceName: from.ServiceName, PodManagementPolicy: from.PodManagementPolicy, UpdateStrategy: nilIfEmpty(&from.UpdateStrategy),
	})
	spec.Rollout = nilIfEmpty(&appv1.Rollout{MinReadySeconds: nilIfEmpty(&from.MinReadySeconds), RevisionHistoryLimit: from.RevisionHistoryLimit})
	const deletes = appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	if policy := from.PersistentVolumeClaimRetentionPolicy; policy != nil && (policy.WhenDeleted == deletes || policy.WhenScaled == deletes) {
		c.remark("%s: its persistentVolumeClaimRetentionPolicy becomes Retain, as an AppService never deletes a claim", c.workload.Object)
	}
	for _, claim := range from.VolumeClaimTemplates {
		storage := appv1.Storage{
			Name: claim.Name, PerPod: true, Size: *claim.Spec.Resources.Requests.Storage(), StorageClassName: claim.Spec.StorageClassName,
			Labels: without(claim.Labels, c.selector()),
		}
		// The StatefulSet's controller adds the selector's labels to each claim by itself.
		storage.Labels, _ = c.withoutToolKeys(storage.Labels)
		storage.Annotations, _ = c.withoutToolKeys(claim.Annotations)
		if !slices.Equal(claim.Spec.AccessModes, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}) {
			storage.AccessModes = claim.Spec.AccessModes
		}
		if lost := differences("spec", claim.Spec, object.Convert[corev1.PersistentVolumeClaimSpec](workload.ClaimSpec(storage))); len(lost) > 0 {
			c.remark("%s keeps its claim template %s, but if it is ever made anew that lacks %s", c.workload.Object, claim.Name, strings.Join(lost, ", "))
		}
		spec.Storage = append(spec.Storage, storage)
	}
}

// firstOrdinal returns the number of a StatefulSet's first pod, and 0 for any other kind.
func firstOrdinal(from client.Object) int32 {
	if set, ok := from.(*appsv1.StatefulSet); ok && set.Spec.Ordinals != nil {
		return set.Spec.Ordinals.Start
	}
	return 0
}

// dropDefaultServiceName shortens a StatefulSet's app, once that has its Services.
func (c *conversion) dropDefaultServiceName() {
	given := c.app.Spec.StatefulSet
	if given == nil {
		return
	}
	name := given.ServiceName
	given.ServiceName = ""
	if resolve.Resolve(c.app, nil).Main().StatefulSet.ServiceName != name {
		given.ServiceName = name
	}
	c.app.Spec.StatefulSet = nilIfEmpty(given)
}

func (c *conversion) convertCronJob(from *batchv1.CronJobSpec, spec *appv1.AppServiceSpec) {
	job := &from.JobTemplate.Spec
	spec.Stopped = ptr.Deref(from.Suspend, false)
	spec.CronJob = &appv1.CronJob{
		Schedule: from.Schedule, TimeZone: ptr.Deref(from.TimeZone, ""), ConcurrencyPolicy: from.ConcurrencyPolicy,
		StartingDeadlineSeconds:    from.StartingDeadlineSeconds,
		SuccessfulJobsHistoryLimit: from.SuccessfulJobsHistoryLimit, FailedJobsHistoryLimit: from.FailedJobsHistoryLimit,
		TimeoutSeconds: job.ActiveDeadlineSeconds, BackoffLimit: job.BackoffLimit, TTLSecondsAfterFinished: job.TTLSecondsAfterFinished,
		Parallelism: job.Parallelism, Completions: job.Completions, RestartPolicy: job.Template.Spec.RestartPolicy,
	}
	spec.CronJob.JobLabels, _ = c.withoutToolKeys(from.JobTemplate.Labels)
	spec.CronJob.JobAnnotations, _ = c.withoutToolKeys(from.JobTemplate.Annotations)
}

// kindOrder puts first the kind that makes the best main process, and that keeps a name which two kinds share.
func kindOrder(a, b *entry) int {
	order := []string{"Deployment", "StatefulSet", "DaemonSet", "CronJob"}
	return cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind))
}
