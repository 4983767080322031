package workload

import (
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// RevisionAnnotation ties a Deployment to its newest ReplicaSet.
const RevisionAnnotation = "deployment.kubernetes.io/revision"

// ReplicaSetCreateError is the reason of a Deployment's condition, and of its Event, when its ReplicaSet is refused.
const ReplicaSetCreateError = "ReplicaSetCreateError"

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

// DeadlineExceeded reports whether a Deployment's newest pods ran out of time.
func DeadlineExceeded(deployment *appsv1.Deployment, newest Group, now time.Time) bool {
	return Of(deployment).TimedOut(newest, now)
}

// reportsDeadline reports whether Kubernetes says that the rollout ran out of time. The condition
// outlives the rollout that caused it, so it counts only if it names the newest ReplicaSet, or none at all.
func reportsDeadline(deployment *appsv1.Deployment, newest Group) bool {
	progress := Condition(deployment, appsv1.DeploymentProgressing)
	return Observed(deployment) && progress.Reason == "ProgressDeadlineExceeded" &&
		(!strings.HasPrefix(progress.Message, "ReplicaSet ") || strings.Contains(progress.Message, strconv.Quote(newest.ReplicaSet)))
}

// wasComplete reports whether Kubernetes counts the current rollout as done, whatever has become of its pods since.
func wasComplete(deployment *appsv1.Deployment) bool {
	return Observed(deployment) && Condition(deployment, appsv1.DeploymentProgressing).Reason == "NewReplicaSetAvailable" &&
		deployment.Status.Replicas == deployment.Status.UpdatedReplicas
}

// OwnDeadline returns when pods that Kubernetes does not time run out of time, or
// zero. Kubernetes stops timing a Deployment that was once complete, even at no
// pods, until it makes a ReplicaSet or has pods of two. So it misses a start from
// zero, and a Recreate that returns to an earlier template.
func OwnDeadline(deployment *appsv1.Deployment, newest Group) time.Time {
	if !wasComplete(deployment) || RolledOut(deployment) || deployment.Spec.Paused {
		return time.Time{}
	}
	refusal := Condition(deployment, appsv1.DeploymentReplicaFailure)
	last, waiting := lastProgress(newest.Pods)
	// If all the pods that the cache shows are ready, it has yet to show the others.
	if !waiting && refusal.Status != corev1.ConditionTrue {
		return time.Time{}
	}
	return latest(last, refusal.LastTransitionTime.Time).Add(ProgressDeadline(deployment.Spec.ProgressDeadlineSeconds))
}
