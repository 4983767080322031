package model

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// anyPod names the first pod that is wrong, or returns "".
func anyPod(now Snapshot, isWrong func(*corev1.Pod) bool) string {
	if i := slices.IndexFunc(now.Pods, isWrong); i >= 0 {
		return "see pod " + now.Pods[i].Name
	}
	return ""
}

func isReady(app *appv1.AppService) bool {
	return app.Status.ObservedGeneration == app.Generation && meta.IsStatusConditionTrue(app.Status.Conditions, appv1.ConditionReady)
}

func hasFailed(app *appv1.AppService) bool {
	return app.Status.ObservedGeneration == app.Generation && app.Status.Release != nil && app.Status.Release.Stage == appv1.StageFailed
}

func runningHooks(now Snapshot) []*batchv1.Job {
	return slices.DeleteFunc(object.All[*batchv1.Job](now.Children), func(job *batchv1.Job) bool { return workload.JobEnd(job) != nil })
}

func isCanary(pod *corev1.Pod) bool { return pod.Labels[appv1.LabelTrack] == appv1.TrackCanary }

func isWorker(pod *corev1.Pod) bool { return pod.Labels[appv1.LabelProcess] == workerName }

func isStable(pod *corev1.Pod) bool { return !isCanary(pod) && !isWorker(pod) }

// isSlow reports whether a pod is a slow worker that is still starting.
func isSlow(pod *corev1.Pod) bool {
	return strings.HasPrefix(pod.Spec.Containers[0].Image, "slow") && pod.Status.Phase == corev1.PodPending
}

func stablePods(now Snapshot) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(now.Pods), func(pod *corev1.Pod) bool { return !isStable(pod) })
}

func workerPods(now Snapshot) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(now.Pods), func(pod *corev1.Pod) bool { return !isWorker(pod) })
}

func readyPodsOf(service *corev1.Service, pods []*corev1.Pod) []*corev1.Pod {
	selector := labels.ValidatedSetSelector(service.Spec.Selector)
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !workload.IsReady(pod) || !selector.Matches(labels.Set(pod.Labels)) })
}

func declares(pod *corev1.Pod, target intstr.IntOrString) bool {
	return slices.ContainsFunc(pod.Spec.Containers[0].Ports, func(port corev1.ContainerPort) bool {
		return target == intstr.FromInt32(port.ContainerPort) || target == intstr.FromString(port.Name)
	})
}

func missingVolumes(pod *corev1.PodSpec, children object.Set) []object.Ref {
	var missing []object.Ref
	for _, volume := range pod.Volumes {
		if volume.ConfigMap != nil {
			missing = append(missing, object.Ref{Kind: "ConfigMap", Name: volume.ConfigMap.Name})
		}
		if volume.PersistentVolumeClaim != nil {
			missing = append(missing, object.Ref{Kind: "PersistentVolumeClaim", Name: volume.PersistentVolumeClaim.ClaimName})
		}
	}
	return slices.DeleteFunc(missing, func(ref object.Ref) bool { return children[ref] != nil })
}

func isCrashing(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.RestartCount > 0 })
}

// livePods returns all the pods that run, or are about to.
func livePods(now Snapshot) []*corev1.Pod {
	return slices.DeleteFunc(slices.Concat(now.Pods, now.OtherPods), func(pod *corev1.Pod) bool { return workload.HasEnded(pod) || len(pod.Spec.SchedulingGates) > 0 })
}

func readyReason(app *appv1.AppService) string {
	return ptr.Deref(meta.FindStatusCondition(app.Status.Conditions, appv1.ConditionReady), metav1.Condition{}).Reason
}

// restoreHolds reports whether status says that a restore keeps the app down.
func restoreHolds(now Snapshot) bool {
	return readyReason(now.App) == appv1.ReasonRestoring || readyReason(now.App) == appv1.ReasonRestoreFailed
}

// isHalfRestored reports whether the last restore that has had a pod has not succeeded.
func isHalfRestored(now Snapshot) (half bool) {
	for _, job := range now.Restores {
		if job.Status.StartTime != nil {
			half = !workload.JobEndedAs(job, batchv1.JobComplete)
		}
	}
	return half
}
