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
	spec := appsv1ac.StatefulSetSpec().WithSelector(d.LabelSelector).WithTemplate(d.gatedTemplate()).
		WithServiceName(d.StatefulSet.ServiceName).WithVolumeClaimTemplates(ClaimTemplates(d.Process, d.Preserved)...).
		// An adopted StatefulSet may have been told to delete its claims.
		WithPersistentVolumeClaimRetentionPolicy(appsv1ac.StatefulSetPersistentVolumeClaimRetentionPolicy().
			WithWhenDeleted(appsv1.RetainPersistentVolumeClaimRetentionPolicyType).WithWhenScaled(appsv1.RetainPersistentVolumeClaimRetentionPolicyType))
	spec.Replicas, spec.MinReadySeconds, spec.RevisionHistoryLimit = d.replicas(), d.Rollout.MinReadySeconds, d.Rollout.RevisionHistoryLimit
	if policy := d.StatefulSet.PodManagementPolicy; policy != "" {
		spec.WithPodManagementPolicy(policy)
	}
	if strategy := d.StatefulSet.UpdateStrategy; strategy != nil && *strategy != (appsv1.StatefulSetUpdateStrategy{}) {
		spec.WithUpdateStrategy(object.Convert[appsv1ac.StatefulSetUpdateStrategyApplyConfiguration](strategy))
	}
	if s := spec.UpdateStrategy; s != nil && s.RollingUpdate == nil && d.StatefulSet.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType {
		// With a type and no partition, Kubernetes may make a pod again from the template before.
		s.WithRollingUpdate(appsv1ac.RollingUpdateStatefulSetStrategy().WithPartition(0))
	}
	if d.Preserved != nil {
		// These cannot change, though their defaults follow other fields of the spec.
		spec.WithServiceName(d.Preserved.statefulSet.ServiceName).WithPodManagementPolicy(d.Preserved.statefulSet.PodManagementPolicy)
		if d.HistoryLimitIsImmutable {
			spec.RevisionHistoryLimit = d.Preserved.statefulSet.RevisionHistoryLimit
		}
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
		Selector: set.Spec.Selector, Template: &set.Spec.Template, OnDelete: set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
		Wanted: ptr.Deref(set.Spec.Replicas, 1), Replicas: status.Replicas, Updated: status.UpdatedReplicas, Ready: status.ReadyReplicas, Available: status.AvailableReplicas,
		Started: status.ObservedGeneration > 0, Observed: status.ObservedGeneration >= set.Generation, RefusalIsAnEvent: true,
	}
	partition := partitionOf(set.Spec.UpdateStrategy)
	w.RolledOut, w.Replacing = countsAgree(w, set), status.CurrentRevision != status.UpdateRevision && !w.OnDelete && partition == 0
	if w.Observed && !w.RolledOut && w.Replicas == w.Wanted && w.Available == w.Wanted && w.Updated >= w.Wanted-partition {
		w.Partition = partition
	}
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
	for _, pod := range podsInTheWay(set, group) {
		if hasFailed(pod) {
			group.Blocking = append(group.Blocking, pod)
		} else {
			group.Starting = append(group.Starting, pod)
		}
	}
	group.Completed = set.Status.CurrentRevision
	return group
}

func partitionOf(strategy appsv1.StatefulSetUpdateStrategy) int32 {
	return ptr.Deref(ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0)
}

// podsInTheWay returns the unready pods of earlier templates. A StatefulSet waits for each
// pod to be ready before it replaces any, even the one that its new template would mend.
func podsInTheWay(set *appsv1.StatefulSet, group Group) []*corev1.Pod {
	// If a pod of the new template is unready too, more of those would only do harm.
	_, waiting := lastProgress(group.Pods)
	leftAlone := waiting || set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
	return slices.DeleteFunc(slices.Clone(group.Older), func(pod *corev1.Pod) bool {
		ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.Name, set.Name+"-"))
		// The controller gave a pod that it made since the last apply an earlier template on purpose.
		chosen := pod.CreationTimestamp.After(LastApplied(set))
		return !IsActive(pod) || IsReady(pod) || ordinal < int(partitionOf(set.Spec.UpdateStrategy)) || (leftAlone || chosen) && !IsGated(&pod.Spec)
	})
}

// hasFailed reports whether a pod has no node, or a container that cannot start or has crashed. Any other may be recovering its data.
func hasFailed(pod *corev1.Pod) bool {
	return IsGated(&pod.Spec) || PodCondition(pod, corev1.PodScheduled).Reason == corev1.PodReasonUnschedulable ||
		slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(c corev1.ContainerStatus) bool {
			return c.State.Waiting != nil && !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, c.State.Waiting.Reason) ||
				c.State.Terminated != nil && c.State.Terminated.ExitCode != 0
		})
}

func (statefulSetDriver) deadline(w *Workload, pods Group) time.Time { return untimedDeadline(w, pods) }
