package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/workload"
)

// A runtime may give any text as its reason, but a condition's reason is one word.
var validReason = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,127}$`)

func containersWork(pod *corev1.Pod) *Cause {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if reason, detail := containerFault(container); reason != "" && !wasReady(pod, container) {
			return Degraded(reason, fmt.Sprintf("Container %s of pod %s %s", container.Name, pod.Name, detail))
		}
	}
	return nil
}

func initContainersEnded(pod *corev1.Pod) *Cause {
	for _, container := range pod.Status.InitContainerStatuses {
		isSidecar := slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
			return c.Name == container.Name && ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
		})
		if container.State.Running != nil && !isSidecar {
			return Progressing(appv1.ReasonPodsNotReady, fmt.Sprintf("Init container %[1]s of pod %[2]s has not ended; read: kubectl logs %[2]s -c %[1]s", container.Name, pod.Name))
		}
	}
	return nil
}

// probesPassed covers sidecars too, which are among the init containers.
func probesPassed(pod *corev1.Pod) *Cause {
	for _, container := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		subject := fmt.Sprintf("Container %s of pod %s", container.Name, pod.Name)
		switch {
		case container.Ready || container.State.Running == nil:
		case !ptr.Deref(container.Started, true):
			return Progressing(appv1.ReasonPodsNotReady, subject+" runs, but has not passed its startup probe")
		case wasReady(pod, container):
			return Degraded(appv1.ReasonPodsNotReady, subject+" was ready, and now fails its readiness probe")
		default:
			return Progressing(appv1.ReasonPodsNotReady, subject+" runs, but "+NotProbedReady)
		}
	}
	return nil
}

// NotProbedReady ends the message about a container that has never been ready.
const NotProbedReady = "has not passed its readiness probe"

// wasReady reports whether a container's current run has been ready, which makes
// its earlier crashes history.
func wasReady(pod *corev1.Pod, container corev1.ContainerStatus) bool {
	if container.State.Running == nil {
		return false
	}
	started := container.State.Running.StartedAt.Time
	if container.RestartCount > 0 {
		// The kubelet may report a crash only once the next run has begun.
		started = started.Add(time.Minute)
	}
	return workload.PodCondition(pod, corev1.PodReady).LastTransitionTime.After(started)
}

// containerFault gives one steady reason for each of the kubelet's retry loops,
// whichever step of the loop the container is in.
func containerFault(container corev1.ContainerStatus) (reason, detail string) {
	state, last := container.State, container.LastTerminationState.Terminated
	switch {
	case container.Ready:
		return "", ""
	case state.Terminated != nil && (state.Terminated.ExitCode != 0 || container.RestartCount > 1):
		return crash(state.Terminated)
	case state.Running != nil && container.RestartCount > 1 && last != nil:
		return crash(last)
	case state.Waiting == nil:
		return "", ""
	}
	switch waiting := state.Waiting; waiting.Reason {
	case "", "ContainerCreating", "PodInitializing":
		return "", ""
	case "ErrImagePull", appv1.ReasonImagePullBackOff:
		return appv1.ReasonImagePullBackOff, "cannot pull its image: " + waiting.Message
	case appv1.ReasonCrashLoopBackOff, "RunContainerError":
		if last != nil {
			return crash(last)
		}
		return appv1.ReasonCrashLoopBackOff, "keeps failing: " + waiting.Message
	default:
		if !validReason.MatchString(waiting.Reason) {
			return appv1.ReasonPodsNotReady, "cannot start: " + waiting.Reason + " " + waiting.Message
		}
		return waiting.Reason, "cannot start: " + waiting.Message
	}
}

// crash leaves out what the container itself wrote on exit, which may hold secrets.
func crash(exit *corev1.ContainerStateTerminated) (reason, detail string) {
	if exit.Reason == appv1.ReasonOOMKilled {
		return appv1.ReasonOOMKilled, fmt.Sprintf("ran out of memory (exit code %d); raise resources.limits.memory", exit.ExitCode)
	}
	detail = fmt.Sprintf("keeps exiting with exit code %d", exit.ExitCode)
	if _, command, found := strings.Cut(exit.Message, "exec: "); found && exit.Reason == "StartError" {
		detail += ": " + command
	}
	return appv1.ReasonCrashLoopBackOff, detail
}
