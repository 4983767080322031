package watch

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/workload"
)

// News is what someone may be waiting for: an edit, a fault, or the end of a rollout or a Job. The rest is Progress.
// An event that is wrongly taken for progress is not lost. Its pass only comes ProgressLag later.

// childIsNews is false only if a child's controller has counted its pods again.
func childIsNews(before, after client.Object) bool {
	if before == nil || after == nil || !onlyStatusDiffers(before, after) {
		return true
	}
	switch now := after.(type) {
	case *batchv1.Job:
		was, _ := before.(*batchv1.Job)
		return len(now.Status.Conditions) != len(was.Status.Conditions) || now.Status.Failed != was.Status.Failed
	case *policyv1.PodDisruptionBudget:
		was, _ := before.(*policyv1.PodDisruptionBudget)
		return failsToSync(now) != failsToSync(was)
	}
	now := workload.Of(after)
	return now == nil || !now.OnlyCountsMoved(workload.Of(before))
}

// onlyStatusDiffers goes by what the memo does: a hand edit changes the generation, or takes a field from us.
func onlyStatusDiffers(before, after client.Object) bool {
	was, now := ownership.Applied(before, appv1.FieldManager, ""), ownership.Applied(after, appv1.FieldManager, "")
	return before.GetUID() == after.GetUID() && before.GetGeneration() == after.GetGeneration() &&
		was != nil && now != nil && was.FieldsV1 != nil && now.FieldsV1 != nil && was.FieldsV1.Equal(*now.FieldsV1)
}

func failsToSync(budget *policyv1.PodDisruptionBudget) bool {
	allowed := meta.FindStatusCondition(budget.Status.Conditions, policyv1.DisruptionAllowedCondition)
	return allowed != nil && allowed.Reason == policyv1.SyncFailedReason
}

// podIsNews is false for a pod that starts or stops as it should. above is its workload, or nil for the pod of a Job.
func podIsNews(before, after *corev1.Pod, above *workload.Workload, now time.Time) bool {
	switch {
	case isTroubled(before, now), isTroubled(after, now):
		return true
	case above == nil:
		// A hook or a restore may be waiting for it to end.
		return after == nil || workload.HasEnded(after)
	case before == nil || after == nil:
		return false
	case workload.IsReady(before) == workload.IsReady(after):
		return restarts(before) != restarts(after)
	case workload.IsReady(after):
		// The watches are apart, so a workload can be rolled out before its last pod is seen to be ready.
		return above.RolledOut
	}
	// No rollout takes a canary's pods away.
	return workload.IsActive(after) || above.IsCanary() && above.Wanted > 0
}

func isTroubled(pod *corev1.Pod, now time.Time) bool {
	if pod == nil {
		return false
	}
	pods := workload.Group{Pods: []*corev1.Pod{pod}}
	stuck, _ := diagnose.StuckTerminating(pods, now)
	evicted := pod.Status.Phase == corev1.PodFailed && pod.DeletionTimestamp == nil
	return stuck != nil || evicted || diagnose.Fault(nil, pods) != nil
}

func restarts(pod *corev1.Pod) (count int32) {
	for _, containers := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for _, container := range containers {
			count += container.RestartCount
		}
	}
	return count
}
