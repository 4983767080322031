package workload

import (
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// ProgressDeadline returns how long pods may make no progress, given progressDeadlineSeconds.
func ProgressDeadline(seconds *int32) time.Duration {
	return time.Duration(ptr.Deref(seconds, 600)) * time.Second
}

// DeadlineExceeded reports whether a Deployment's newest pods ran out of time.
func DeadlineExceeded(deployment *appsv1.Deployment, newest Group, now time.Time) bool {
	if own := OwnDeadline(deployment, newest); !own.IsZero() {
		return !now.Before(own)
	}
	// The condition outlives the rollout that caused it, so it counts only if it
	// names the newest ReplicaSet, or none at all.
	progress := Condition(deployment, appsv1.DeploymentProgressing)
	return Observed(deployment) && progress.Reason == "ProgressDeadlineExceeded" &&
		(!strings.HasPrefix(progress.Message, "ReplicaSet ") || strings.Contains(progress.Message, strconv.Quote(newest.ReplicaSet)))
}

// OwnDeadline returns when pods that Kubernetes does not time run out of time, or
// zero. Kubernetes stops timing a Deployment that was once complete, even at no
// pods, until it makes a ReplicaSet or has pods of two. So it misses a start from
// zero, and a Recreate that returns to an earlier template.
func OwnDeadline(deployment *appsv1.Deployment, newest Group) time.Time {
	untimed := Condition(deployment, appsv1.DeploymentProgressing).Reason == "NewReplicaSetAvailable" &&
		deployment.Status.Replicas == deployment.Status.UpdatedReplicas
	if !untimed || !Observed(deployment) || RolledOut(deployment) || deployment.Spec.Paused {
		return time.Time{}
	}
	refusal := Condition(deployment, appsv1.DeploymentReplicaFailure)
	waiting, changes := refusal.Status == corev1.ConditionTrue, []time.Time{refusal.LastTransitionTime.Time}
	for _, pod := range newest.Pods {
		if pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed {
			ready := PodCondition(pod, corev1.PodReady)
			waiting = waiting || ready.Status != corev1.ConditionTrue
			changes = append(changes, pod.CreationTimestamp.Time, ready.LastTransitionTime.Time)
		}
	}
	// If only ready pods are in sight, the cache has yet to show the others.
	if !waiting {
		return time.Time{}
	}
	return slices.MaxFunc(changes, time.Time.Compare).Add(ProgressDeadline(deployment.Spec.ProgressDeadlineSeconds))
}
