package workload

import (
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

type statefulSetDriver struct{}

func (statefulSetDriver) Kind() schema.GroupVersionKind {
	return appsv1.SchemeGroupVersion.WithKind("StatefulSet")
}

func (statefulSetDriver) Render(d Desired) object.Config {
	spec := appsv1ac.StatefulSetSpec().WithSelector(d.LabelSelector).WithTemplate(d.Template).
		WithServiceName(d.StatefulSet.ServiceName).WithVolumeClaimTemplates(ClaimTemplates(d.Process, d.Preserved)...).
		// An adopted StatefulSet may have been told to delete its claims.
		WithPersistentVolumeClaimRetentionPolicy(appsv1ac.StatefulSetPersistentVolumeClaimRetentionPolicy().
			WithWhenDeleted(appsv1.RetainPersistentVolumeClaimRetentionPolicyType).WithWhenScaled(appsv1.RetainPersistentVolumeClaimRetentionPolicyType))
	spec.Replicas, spec.MinReadySeconds, spec.RevisionHistoryLimit = d.replicas(), d.Rollout.MinReadySeconds, d.Rollout.RevisionHistoryLimit
	if d.gated() {
		spec.WithTemplate(withSchedulingGate(d.Template))
	}
	if policy := d.StatefulSet.PodManagementPolicy; policy != "" {
		spec.WithPodManagementPolicy(policy)
	}
	if strategy := d.StatefulSet.UpdateStrategy; strategy != nil && *strategy != (appsv1.StatefulSetUpdateStrategy{}) {
		spec.WithUpdateStrategy(object.Convert[appsv1ac.StatefulSetUpdateStrategyApplyConfiguration](strategy))
	}
	if s := spec.UpdateStrategy; s != nil && s.RollingUpdate == nil && d.Autoscaling != nil && d.Autoscaling.External &&
		d.StatefulSet.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType {
		// With a type and no partition, Kubernetes may make a gated pod again from the gated template.
		s.WithRollingUpdate(appsv1ac.RollingUpdateStatefulSetStrategy().WithPartition(0))
	}
	if d.Preserved != nil {
		// These cannot change, though their defaults follow other fields of the spec.
		spec.WithServiceName(d.Preserved.statefulSet.ServiceName).WithPodManagementPolicy(d.Preserved.statefulSet.PodManagementPolicy)
	}
	return appsv1ac.StatefulSet(d.Workload.Name, d.Namespace).WithAnnotations(deadlineAnnotation(d)).WithSpec(spec)
}

// ClaimTemplates returns the claim templates of a process's StatefulSet. They cannot
// change, so those of a live one are returned as they are.
func ClaimTemplates(p resolve.Process, live *Preserved) []*corev1ac.PersistentVolumeClaimApplyConfiguration {
	var templates []*corev1ac.PersistentVolumeClaimApplyConfiguration
	if live != nil && live.statefulSet != nil {
		for _, template := range live.statefulSet.VolumeClaimTemplates {
			templates = append(templates, object.Convert[corev1ac.PersistentVolumeClaimApplyConfiguration](template))
		}
		return templates
	}
	for _, storage := range p.Storage {
		if !storage.PerPod {
			continue
		}
		// The list is one atomic field. Without the server's defaults spelled out, every apply would differ from it.
		template := corev1ac.PersistentVolumeClaim(storage.Name, "").WithLabels(storage.Labels).WithAnnotations(storage.Annotations).
			WithSpec(ClaimSpec(storage).WithVolumeMode(corev1.PersistentVolumeFilesystem)).
			WithStatus(corev1ac.PersistentVolumeClaimStatus().WithPhase(corev1.ClaimPending))
		template.Namespace = nil
		templates = append(templates, template)
	}
	return templates
}

// ClaimSpec returns the spec of a new claim for an entry of spec.storage.
func ClaimSpec(storage appv1.Storage) *corev1ac.PersistentVolumeClaimSpecApplyConfiguration {
	spec := corev1ac.PersistentVolumeClaimSpec().WithAccessModes(storage.AccessModes...).
		WithResources(corev1ac.VolumeResourceRequirements().WithRequests(corev1.ResourceList{corev1.ResourceStorage: storage.Size}))
	if spec.StorageClassName = storage.StorageClassName; len(storage.AccessModes) == 0 {
		spec.WithAccessModes(corev1.ReadWriteOnce)
	}
	return spec
}

func (statefulSetDriver) read(live client.Object) *Workload {
	set, _ := live.(*appsv1.StatefulSet)
	if set == nil {
		return nil
	}
	status := set.Status
	w := &Workload{
		Selector: set.Spec.Selector, Template: withoutSchedulingGate(&set.Spec.Template), OnDelete: set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
		Wanted: ptr.Deref(set.Spec.Replicas, 1), Replicas: status.Replicas, Updated: status.UpdatedReplicas, Ready: status.ReadyReplicas, Available: status.AvailableReplicas,
		Started: status.ObservedGeneration > 0, Observed: status.ObservedGeneration >= set.Generation, RefusalIsAnEvent: true,
	}
	w.RolledOut = countsAgree(w, set)
	return w
}

func (statefulSetDriver) appliedTemplate(w *Workload) *corev1ac.PodTemplateSpecApplyConfiguration {
	set, _ := w.Object.(*appsv1.StatefulSet)
	if ours, err := appsv1ac.ExtractStatefulSet(set, appv1.FieldManager); err == nil && ours.Spec != nil {
		return ours.Spec.Template
	}
	return nil
}

func (statefulSetDriver) pods(w *Workload, dependents Dependents) Group {
	set, _ := w.Object.(*appsv1.StatefulSet)
	group := splitByRevision(dependents.Pods(w.UID), set.Status.UpdateRevision)
	group.Blocking = blockingPods(set, group)
	return group
}

// blockingPods returns the unready pods of earlier templates. A StatefulSet waits for each
// pod to be ready before it replaces any, even the one that its new template would mend.
func blockingPods(set *appsv1.StatefulSet, group Group) []*corev1.Pod {
	// If a pod of the new template is unready too, more of those would only do harm.
	if _, waiting := lastProgress(group.Pods); waiting || set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return nil
	}
	partition := ptr.Deref(ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0)
	return slices.DeleteFunc(slices.Clone(group.Older), func(pod *corev1.Pod) bool {
		ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.Name, set.Name+"-"))
		// The controller gave a pod that it made since the last apply an earlier template on purpose.
		chosen := pod.CreationTimestamp.After(LastApplied(set))
		// A pod of the last complete rollout that was ready, and still runs, may well recover.
		recovering := pod.Labels[appsv1.ControllerRevisionHashLabelKey] == set.Status.CurrentRevision && lostReadiness(pod)
		return !IsActive(pod) || IsReady(pod) || ordinal < int(partition) || chosen || recovering
	})
}

func lostReadiness(pod *corev1.Pod) bool {
	running := !slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Running == nil })
	return running && pod.Status.Phase == corev1.PodRunning && pod.Status.StartTime != nil &&
		PodCondition(pod, corev1.PodReady).LastTransitionTime.After(pod.Status.StartTime.Add(time.Second))
}

func (statefulSetDriver) deadline(w *Workload, pods Group) time.Time { return untimedDeadline(w, pods) }
