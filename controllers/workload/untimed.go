package workload

import (
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ownership"
)

// This file is what StatefulSets and DaemonSets share. Both control their pods
// directly, and Kubernetes gives neither a progress deadline.

// restartsOfACrashLoop is from how many restarts on a pod that turns ready and unready is making no progress.
const restartsOfACrashLoop = 3

func deadlineAnnotation(d Desired) map[string]string {
	if d.Rollout.ProgressDeadlineSeconds == nil {
		return nil
	}
	return map[string]string{appv1.AnnotationProgressDeadline: strconv.Itoa(int(*d.Rollout.ProgressDeadlineSeconds))}
}

func splitByRevision(pods []*corev1.Pod, current string) Group {
	var group Group
	for _, pod := range pods {
		if pod.Labels[appsv1.ControllerRevisionHashLabelKey] == current {
			group.Pods = append(group.Pods, pod)
		} else {
			group.Older = append(group.Older, pod)
		}
	}
	return group
}

// LastApplied returns when an apply of the operator's last changed an object.
func LastApplied(live metav1.Object) time.Time {
	if entry := ownership.Applied(live, appv1.FieldManager, ""); entry != nil && entry.Time != nil {
		return entry.Time.Time
	}
	return live.GetCreationTimestamp().Time
}

// LastProgress returns when it was last changed by an apply, or one of its pods was created or changed its readiness.
func (w *Workload) LastProgress(group Group) time.Time {
	last := LastApplied(w.Object)
	for _, pod := range group.All() {
		last = latest(last, pod.CreationTimestamp.Time)
		if !isInCrashLoop(pod) {
			last = latest(last, PodCondition(pod, corev1.PodReady).LastTransitionTime.Time)
		}
	}
	return last
}

func untimedDeadline(w *Workload, group Group) time.Time {
	if w.NoNodes && !group.AwaitsNodes {
		return LastApplied(w.Object)
	}
	// If all the pods that the cache shows are ready, it may have yet to show the others.
	if _, waiting := lastProgress(group.All()); w.RolledOut || !w.Observed || !waiting && group.Refusal == "" {
		return time.Time{}
	}
	var seconds *int32
	if given, err := strconv.ParseInt(w.Object.GetAnnotations()[appv1.AnnotationProgressDeadline], 10, 32); err == nil {
		seconds = new(int32(given))
	}
	if !w.Replacing && !group.Unproven {
		// A pod that comes long after the rollout, as on a new node, needs its own time to start.
		return w.LastProgress(group).Add(ProgressDeadline(seconds))
	}
	// Only a new pod that turns ready is progress. Any other may be one more that never will.
	last := LastApplied(w.Object)
	for _, pod := range group.Pods {
		if IsReady(pod) && !isInCrashLoop(pod) {
			last = latest(last, PodCondition(pod, corev1.PodReady).LastTransitionTime.Time)
		}
	}
	// The next old pod must stop first, which may take long.
	grace := ptr.Deref(w.Template.Spec.TerminationGracePeriodSeconds, 0) - corev1.DefaultTerminationGracePeriodSeconds
	return last.Add(ProgressDeadline(seconds) + time.Duration(max(0, grace))*time.Second)
}

func isInCrashLoop(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.RestartCount >= restartsOfACrashLoop })
}
