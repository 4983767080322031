package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/object"
)

// Pods holds the pods of workloads and Jobs, by the UID of the workload or the Job.
type Pods map[types.UID]Group

// Group is the pods of a Job or of a workload, sorted by name.
type Group struct {
	// ReplicaSet names a Deployment's newest one.
	ReplicaSet string
	// Pods are those of the current template, and Older those of earlier ones.
	Pods, Older []*corev1.Pod
	// Blocking are those of Older that have failed, and must be deleted before the rollout can go on.
	// Starting are those that are in its way too, but may yet get ready.
	Blocking, Starting []*corev1.Pod
	// Completed is the revision label of a StatefulSet's last complete rollout, or of its first template.
	Completed string
	// Unproven is set if the current template is known never to have rolled out.
	Unproven bool
	// AwaitsNodes is set for a DaemonSet that has no node, through no fault of its template.
	AwaitsNodes bool
	// Refusal says, from an Event, why pods cannot be made.
	Refusal string
}

// Dependents lists the objects that have a given one as their controller.
type Dependents interface {
	ReplicaSets(controller types.UID) []*appsv1.ReplicaSet
	Pods(controller types.UID) []*corev1.Pod
}

// sortByName keeps status from naming a different pod on every pass.
func sortByName(pods []*corev1.Pod) {
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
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

// IsActive reports whether a pod has neither ended nor been deleted.
func IsActive(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && !HasEnded(pod)
}

// HasEnded reports whether all of a pod's containers have stopped for good. One that is being deleted may still run.
func HasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// IsReady reports whether a pod gets traffic.
func IsReady(pod *corev1.Pod) bool {
	return IsActive(pod) && PodCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

// ControllerOf returns the workload or Job that runs a pod or a ReplicaSet, or an empty Ref.
func ControllerOf(owned metav1.Object) object.Ref {
	owner := metav1.GetControllerOfNoCopy(owned)
	if owner == nil {
		return object.Ref{}
	}
	if owner.Kind == "ReplicaSet" {
		return object.Ref{Kind: "Deployment", Name: strings.TrimSuffix(owner.Name, "-"+owned.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey])}
	}
	return object.Ref{Kind: owner.Kind, Name: owner.Name}
}

// ProgressDeadline returns how long pods may make no progress, given progressDeadlineSeconds.
func ProgressDeadline(seconds *int32) time.Duration {
	return time.Duration(ptr.Deref(seconds, 600)) * time.Second
}

// lastProgress returns when one of the pods was last created or changed its readiness,
// and whether any of them is not ready.
func lastProgress(pods []*corev1.Pod) (last time.Time, waiting bool) {
	for _, pod := range pods {
		if pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed {
			ready := PodCondition(pod, corev1.PodReady)
			waiting = waiting || ready.Status != corev1.ConditionTrue
			last = latest(last, pod.CreationTimestamp.Time, ready.LastTransitionTime.Time)
		}
	}
	return last, waiting
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// RevisionLabel returns the label by which a pod's controller tells its pod templates apart.
func RevisionLabel(pod *corev1.Pod) (key, value string) {
	key = appsv1.ControllerRevisionHashLabelKey
	if _, has := pod.Labels[key]; !has {
		key = appsv1.DefaultDeploymentUniqueLabelKey
	}
	return key, pod.Labels[key]
}

// All returns the older pods, then the current ones.
func (g Group) All() []*corev1.Pod { return slices.Concat(g.Older, g.Pods) }

// Names returns the names of pods.
func Names(pods []*corev1.Pod) []string {
	names := make([]string, len(pods))
	for i, pod := range pods {
		names[i] = pod.Name
	}
	return names
}

// Patience is how long a pod may take to start, or to go once its grace period has ended, before status asks why.
const Patience = 20 * time.Second

// AwaitsSandbox reports whether a pod has a node, and nothing shows that its volumes and network are set up.
func AwaitsSandbox(pod *corev1.Pod) bool {
	hasRun := func(c corev1.ContainerStatus) bool { return c.State.Waiting == nil }
	return IsActive(pod) && pod.Status.Phase == corev1.PodPending && pod.Spec.NodeName != "" &&
		PodCondition(pod, corev1.PodReadyToStartContainers).Status != corev1.ConditionTrue &&
		!slices.ContainsFunc(pod.Status.InitContainerStatuses, hasRun) && !slices.ContainsFunc(pod.Status.ContainerStatuses, hasRun)
}

// JobEnd returns the condition with which a Job has ended, or nil while it has not.
func JobEnd(job *batchv1.Job) *batchv1.JobCondition {
	for i, condition := range job.Status.Conditions {
		if (condition.Type == batchv1.JobComplete || condition.Type == batchv1.JobFailed) && condition.Status == corev1.ConditionTrue {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

// JobEndedAs reports whether a Job, which may be nil, has ended with a condition.
func JobEndedAs(job *batchv1.Job, end batchv1.JobConditionType) bool {
	return job != nil && JobEnd(job) != nil && JobEnd(job).Type == end
}

// LacksPods reports whether a Job that should run has never had a pod.
func LacksPods(job *batchv1.Job) bool {
	return JobEnd(job) == nil && job.Status.Active+job.Status.Succeeded+job.Status.Failed == 0
}
