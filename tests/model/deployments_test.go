package model

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// This file follows Kubernetes' Deployment and ReplicaSet controllers, without proportional scaling.

func (c *cluster) runDeployment(d *appsv1.Deployment) {
	newest := c.newestReplicaSet(d)
	older := slices.DeleteFunc(controlledBy(d, c.replicaSets), func(r *appsv1.ReplicaSet) bool { return r == newest })
	wanted := workload.Of(d).Wanted
	switch {
	case wanted > 0 && d.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType:
		c.roll(d, newest, older)
	case size(older...) > 0:
		for _, replicaSet := range older {
			*replicaSet.Spec.Replicas = 0
		}
	default:
		*newest.Spec.Replicas = wanted
	}
	for _, replicaSet := range append(older, newest) {
		c.runReplicaSet(replicaSet)
	}
	c.updateStatus(d)
}

func (c *cluster) newestReplicaSet(d *appsv1.Deployment) *appsv1.ReplicaSet {
	own := controlledBy(d, c.replicaSets)
	if d.Status.ObservedGeneration == d.Generation {
		return own[slices.IndexFunc(own, func(r *appsv1.ReplicaSet) bool { return workload.IsNewest(r, d) })]
	}
	hash := object.ShortHash(object.Encode(d.Spec.Template))
	i := slices.IndexFunc(own, func(r *appsv1.ReplicaSet) bool { return r.Name == d.Name+"-"+hash })
	if i < 0 {
		created := &appsv1.ReplicaSet{ObjectMeta: c.newMetadata(d.Name + "-" + hash)}
		created.OwnerReferences, created.Spec = ownedBy("Deployment", d), appsv1.ReplicaSetSpec{Replicas: new(int32(0)), Template: d.Spec.Template}
		created.Spec.Template.Labels = maps.Clone(d.Spec.Template.Labels)
		created.Spec.Template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = hash
		c.replicaSets, own, i = append(c.replicaSets, created), append(own, created), len(own)
		d.Status.Conditions = c.progress("NewReplicaSetCreated", created)
	}
	c.version++
	revision := strconv.Itoa(c.version)
	// Only the newest ReplicaSet gets it. A wait of some seconds passes within a step.
	own[i].Spec.MinReadySeconds = d.Spec.MinReadySeconds / 60 * 60
	own[i].Annotations, d.Annotations[workload.RevisionAnnotation] = map[string]string{workload.RevisionAnnotation: revision}, revision
	d.Status.ObservedGeneration = d.Generation
	return own[i]
}

func size(replicaSets ...*appsv1.ReplicaSet) (pods int32) {
	for _, replicaSet := range replicaSets {
		pods += *replicaSet.Spec.Replicas
	}
	return pods
}

func (c *cluster) available(replicaSets ...*appsv1.ReplicaSet) (pods int32) {
	for _, replicaSet := range replicaSets {
		for _, pod := range controlledBy(replicaSet, c.pods) {
			readyFor := c.now.Sub(workload.PodCondition(pod, corev1.PodReady).LastTransitionTime.Time)
			if workload.IsReady(pod) && readyFor >= time.Duration(replicaSet.Spec.MinReadySeconds)*time.Second {
				pods++
			}
		}
	}
	return pods
}

func (c *cluster) roll(d *appsv1.Deployment, newest *appsv1.ReplicaSet, older []*appsv1.ReplicaSet) {
	wanted, rolling := workload.Of(d).Wanted, ptr.Deref(d.Spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	scaled := func(amount *intstr.IntOrString, roundUp bool) int32 {
		pods, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(amount, intstr.FromString("25%")), int(wanted), roundUp)
		return int32(pods)
	}
	if next := min(wanted, max(size(newest), wanted+scaled(rolling.MaxSurge, true)-size(older...))); next != size(newest) {
		*newest.Spec.Replicas = next
		return
	}
	spare := size(older...) + c.available(newest) - (wanted - scaled(rolling.MaxUnavailable, false))
	for _, keep := range []func(...*appsv1.ReplicaSet) int32{c.available, func(...*appsv1.ReplicaSet) int32 { return 0 }} {
		// First the pods that are not available, then the others.
		for _, replicaSet := range older {
			fewer := max(0, min(spare, size(replicaSet)-keep(replicaSet)))
			*replicaSet.Spec.Replicas -= fewer
			spare -= fewer
		}
	}
}

func (c *cluster) runReplicaSet(replicaSet *appsv1.ReplicaSet) {
	pods := controlledBy(replicaSet, c.pods)
	for range int(size(replicaSet)) - len(pods) {
		c.addPod("ReplicaSet", replicaSet, &replicaSet.Spec.Template)
	}
	for excess := len(pods) - int(size(replicaSet)); excess > 0; excess-- {
		i := max(0, slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return !workload.IsReady(pod) }))
		c.removePods(pods[i])
		pods = slices.Delete(pods, i, i+1)
	}
}

func (c *cluster) updateStatus(d *appsv1.Deployment) {
	own, was := controlledBy(d, c.replicaSets), d.Status
	i := slices.IndexFunc(own, func(r *appsv1.ReplicaSet) bool { return workload.IsNewest(r, d) })
	if i < 0 {
		return
	}
	now := &d.Status
	now.Replicas, now.UpdatedReplicas, now.AvailableReplicas = size(own...), size(own[i]), c.available(own...)
	now.ReadyReplicas = 0
	for _, replicaSet := range own {
		now.ReadyReplicas += int32(len(slices.DeleteFunc(controlledBy(replicaSet, c.pods), func(pod *corev1.Pod) bool { return !workload.IsReady(pod) })))
	}
	progress := workload.Condition(d, appsv1.DeploymentProgressing)
	switch {
	case now.Replicas == now.UpdatedReplicas && progress.Reason == "NewReplicaSetAvailable":
	case workload.Of(d).RolledOut:
		now.Conditions = c.progress("NewReplicaSetAvailable", own[i])
	case now.UpdatedReplicas > was.UpdatedReplicas || now.AvailableReplicas > was.AvailableReplicas ||
		now.Replicas-now.UpdatedReplicas < was.Replicas-was.UpdatedReplicas:
		now.Conditions = c.progress("ReplicaSetUpdated", own[i])
	case progress.Reason != "NewReplicaSetAvailable" && progress.Reason != "ProgressDeadlineExceeded" &&
		c.now.Sub(progress.LastUpdateTime.Time) > workload.ProgressDeadline(d.Spec.ProgressDeadlineSeconds):
		now.Conditions = c.progress("ProgressDeadlineExceeded", own[i])
		now.Conditions[0].Status = corev1.ConditionFalse
	}
	if !reflect.DeepEqual(was, *now) {
		c.version++
	}
}

func (c *cluster) progress(reason string, newest *appsv1.ReplicaSet) []appsv1.DeploymentCondition {
	return []appsv1.DeploymentCondition{{
		Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: reason,
		Message: fmt.Sprintf("ReplicaSet %q", newest.Name), LastUpdateTime: c.time(), LastTransitionTime: c.time(),
	}}
}
