// Package workload reads how far a Deployment or a Job has come. It is pure.
package workload

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// RevisionAnnotation ties a Deployment to its newest ReplicaSet.
const RevisionAnnotation = "deployment.kubernetes.io/revision"

// Pods holds the pods of workloads, by the workload's UID.
type Pods map[types.UID]Group

// Group is the pods of a Job, or of a Deployment's newest ReplicaSet, by name.
type Group struct {
	ReplicaSet string
	Pods       []*corev1.Pod
	// Refusal says why a Job's pods cannot be made.
	Refusal string
}

// Wanted returns how many pods a Deployment should have.
func Wanted(deployment *appsv1.Deployment) int32 { return ptr.Deref(deployment.Spec.Replicas, 1) }

// Observed reports whether a Deployment's status describes its current spec.
func Observed(deployment *appsv1.Deployment) bool {
	return deployment.Status.ObservedGeneration >= deployment.Generation
}

// RolledOut reports whether every pod is of the current template and available.
func RolledOut(deployment *appsv1.Deployment) bool {
	have, want := deployment.Status, Wanted(deployment)
	return Observed(deployment) && deployment.DeletionTimestamp == nil &&
		have.Replicas == want && have.UpdatedReplicas == want && have.AvailableReplicas == want
}

// IsNewest reports whether a ReplicaSet runs a Deployment's current template.
func IsNewest(replicaSet *appsv1.ReplicaSet, deployment *appsv1.Deployment) bool {
	return metav1.IsControlledBy(replicaSet, deployment) &&
		replicaSet.Annotations[RevisionAnnotation] == deployment.Annotations[RevisionAnnotation]
}

// Condition returns one of a Deployment's conditions, or an empty one.
func Condition(deployment *appsv1.Deployment, conditionType appsv1.DeploymentConditionType) appsv1.DeploymentCondition {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return appsv1.DeploymentCondition{}
}

// PodCondition returns one of a pod's conditions, or an empty one.
func PodCondition(pod *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// Above returns the name of the workload that runs a pod or a ReplicaSet, or "".
func Above(owned metav1.Object) string {
	owner := metav1.GetControllerOfNoCopy(owned)
	if owner == nil {
		return ""
	}
	if owner.Kind == "ReplicaSet" {
		return strings.TrimSuffix(owner.Name, "-"+owned.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey])
	}
	return owner.Name
}
