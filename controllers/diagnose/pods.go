package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/workload"
)

// evictionWindow is how long before a workload's newest pod an evicted one may have been created, and still count.
const evictionWindow = time.Hour

// podChecks follow a pod's life. The first to fail says what holds it.
var podChecks = []func(*corev1.Pod) *Cause{
	scheduled, sandboxCreated, containersWork, initContainersEnded, probesPassed, readinessGatesMet, nodeReports,
}

// Pods returns the first fault among pods, else what the first unready one waits for.
func Pods(pods []*corev1.Pod) *Cause {
	var waiting *Cause
	for _, pod := range pods {
		cause := Pod(pod)
		if cause != nil && cause.Phase == appv1.PhaseDegraded {
			return cause
		}
		waiting = cmp.Or(waiting, cause)
	}
	return cmp.Or(keepBeingEvicted(pods), waiting)
}

// Pod says what keeps a pod from being ready, or returns nil if nothing
// is known to.
func Pod(pod *corev1.Pod) *Cause {
	// A pod that has ended has been replaced, and lingers only to be looked at.
	if !workload.IsActive(pod) {
		return nil
	}
	for _, check := range podChecks {
		if cause := check(pod); cause != nil {
			cause.Since = pod.CreationTimestamp.Time
			return cause
		}
	}
	return nil
}

func scheduled(pod *corev1.Pod) *Cause {
	if gates := pod.Spec.SchedulingGates; len(gates) > 0 {
		return Progressing(appv1.ReasonSchedulingGated, fmt.Sprintf("Pod %s waits until its scheduling gate %s is removed", pod.Name, gates[0].Name))
	}
	// The scheduler reports by name, so a StatefulSet's pod that runs can have the error of the one before it.
	c := workload.PodCondition(pod, corev1.PodScheduled)
	if c.Reason == corev1.PodReasonUnschedulable || c.Reason == corev1.PodReasonSchedulerError && len(pod.Status.ContainerStatuses) == 0 {
		return Degraded(appv1.ReasonUnschedulable, fmt.Sprintf("Pod %s cannot be scheduled: %s", pod.Name, c.Message))
	}
	return nil
}

// sandboxCreated reads the reason of the kubelet's Event, which package watch puts into the condition.
func sandboxCreated(pod *corev1.Pod) *Cause {
	switch c := workload.PodCondition(pod, corev1.PodReadyToStartContainers); c.Reason {
	case "FailedMount", "FailedAttachVolume", "FailedMapVolume":
		return Degraded(appv1.ReasonVolumeFailed, fmt.Sprintf("Pod %s cannot mount a volume: %s", pod.Name, c.Message))
	case "FailedCreatePodSandBox", "FailedCreatePodContainer", "FailedPrepareDynamicResources", "NetworkNotReady":
		return Degraded(appv1.ReasonSandboxFailed, fmt.Sprintf("Pod %s cannot be set up on node %s: %s", pod.Name, pod.Spec.NodeName, c.Message))
	}
	return nil
}

func containersReady(pod *corev1.Pod) bool {
	containers := pod.Status.ContainerStatuses
	return len(containers) > 0 && !slices.ContainsFunc(containers, func(c corev1.ContainerStatus) bool { return !c.Ready })
}

func readinessGatesMet(pod *corev1.Pod) *Cause {
	for _, gate := range pod.Spec.ReadinessGates {
		if c := workload.PodCondition(pod, gate.ConditionType); c.Status != corev1.ConditionTrue && containersReady(pod) {
			return Progressing(appv1.ReasonPodsNotReady, fmt.Sprintf("Pod %s waits for its readiness gate %s: %s", pod.Name, gate.ConditionType,
				cmp.Or(c.Message, c.Reason, "no controller has set that condition to True")))
		}
	}
	return nil
}

// nodeReports recognizes the node controller's mark: it makes the pods of a lost node
// unready and leaves their containers' status alone, whereas the kubelet gives a reason.
func nodeReports(pod *corev1.Pod) *Cause {
	ready := workload.PodCondition(pod, corev1.PodReady)
	byKubelet := ready.Reason == "ContainersNotReady" || ready.Reason == "ReadinessGatesNotReady"
	if pod.Status.Phase == corev1.PodUnknown || pod.Status.Reason == "NodeLost" || ready.Status == corev1.ConditionFalse && !byKubelet && containersReady(pod) {
		return Degraded(appv1.ReasonNodeLost, fmt.Sprintf("Pod %s is not ready, as its node %s is not ready or does not answer", pod.Name, pod.Spec.NodeName))
	}
	return nil
}

// keepBeingEvicted reports pods that the kubelet evicts or rejects again and again. Each is
// replaced at once, so no live pod shows it. The kubelet gives such a pod a reason of its own.
func keepBeingEvicted(pods []*corev1.Pod) *Cause {
	if len(pods) == 0 {
		return nil
	}
	byAge := func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }
	newest := slices.MaxFunc(pods, byAge)
	evicted := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodFailed || pod.Status.Reason == "" || newest.CreationTimestamp.Sub(pod.CreationTimestamp.Time) > evictionWindow
	})
	if len(evicted) < 2 || workload.IsReady(newest) {
		return nil
	}
	// The earliest, so that the message does not change with every new pod.
	pod := slices.MinFunc(evicted, byAge)
	return Degraded(appv1.ReasonPodsEvicted, fmt.Sprintf("The kubelet keeps evicting or rejecting pods, such as %s (%s): %s", pod.Name, pod.Status.Reason, pod.Status.Message))
}

// SlowStart names the step at which a pod has been pending for long. Every pod passes
// through these, and naming each at once would only add writes.
func SlowStart(pods []*corev1.Pod, now time.Time) *Cause {
	for _, pod := range pods {
		if !IsStarting(pod) || now.Sub(pod.CreationTimestamp.Time) < workload.Patience {
			continue
		}
		var step string
		switch {
		case pod.Spec.NodeName == "":
			step = "the scheduler " + pod.Spec.SchedulerName + " to give it a node"
		case len(pod.Status.ContainerStatuses) == 0:
			step = "the kubelet of node " + pod.Spec.NodeName + " to start it"
		case workload.AwaitsSandbox(pod):
			step = "its volumes, its network or its first image on node " + pod.Spec.NodeName
		default:
			step = "an image or a postStart hook on node " + pod.Spec.NodeName
		}
		return Progressing(appv1.ReasonPodsNotReady, fmt.Sprintf("Pod %s waits for %s", pod.Name, step))
	}
	return nil
}

// IsStarting reports whether a pod is pending for no known cause.
func IsStarting(pod *corev1.Pod) bool {
	return workload.IsActive(pod) && pod.Status.Phase == corev1.PodPending && Pod(pod) == nil
}

// StuckTerminating finds a pod that is still there well after its grace period, which ends at its deletionTimestamp.
func StuckTerminating(group workload.Group, now time.Time) (*corev1.Pod, *Cause) {
	for _, pod := range group.All() {
		if pod.DeletionTimestamp == nil || now.Sub(pod.DeletionTimestamp.Time) < workload.Patience {
			continue
		}
		holder := "the kubelet of node " + pod.Spec.NodeName + " has not confirmed that it has stopped"
		if len(pod.Finalizers) > 0 {
			holder = "it has the finalizer " + strings.Join(pod.Finalizers, ", ")
		}
		return pod, Degraded(appv1.ReasonPodsTerminating, fmt.Sprintf("Pod %s is still terminating after its grace period: %s", pod.Name, holder))
	}
	return nil, nil
}
