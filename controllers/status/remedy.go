package status

import (
	"fmt"
	"slices"
	"strings"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// These are the words of the scheduler, of quotas and of the attach controller for
// obstacles that the app's own pods can be. None has a reason code.
var (
	noRoom      = []string{"free ports", "anti-affinity", "topology spread", "Insufficient ", "Too many pods", "max volume count", "exceeded quota"}
	volumeInUse = []string{"Multi-Attach", "ReadWriteOncePod", "no available disk"}
)

// noVolume are the scheduler's words for a claim that has no volume, or has it where the pod cannot run.
var noVolume = []string{
	"unbound immediate PersistentVolumeClaims", "persistent volumes to bind", "enough free storage", `"VolumeBinding"`, `persistentvolumeclaim "`,
	"non-existent pv", "volume node affinity", "PersistentVolume's node affinity", "volume zone",
}

const volumeRemedy = "A claim has no volume that the pod can use; check that its StorageClass exists and offers that size and access mode, and read: kubectl describe pvc"

func mentions(cause *Cause, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(cause.Message, phrase) })
}

// withRemedy shortens the cause's message if the remedy would not fit after it.
func withRemedy(cause *Cause, remedy string) *Cause {
	if remedy != "" {
		cause.Message = truncateTo(strings.TrimRight(cause.Message, ". "), MaxMessage-len(remedy)-2) + ". " + remedy
	}
	return cause
}

// rolloutRemedy names the setting that may be what blocks a rollout, or returns "". The
// operator does not give way by itself, as that would stop a pod that serves.
func rolloutRemedy(p resolve.Process, w *workload.Workload, pods workload.Group, cause *Cause) string {
	hasOldPods := w.Replicas > w.Updated
	awaitsClaim := p.TiedToNode && cause.Reason != appv1.ReasonRollingOut && slices.ContainsFunc(pods.Pods, workload.AwaitsSandbox) &&
		(cause.Reason == appv1.ReasonPodsNotReady || cause.Reason == appv1.ReasonProgressDeadlineExceeded)
	switch {
	case hasOldPods && w.MayRecreate && (mentions(cause, volumeInUse) || awaitsClaim):
		return "If an old pod holds a ReadWriteOnce volume, set spec.rollout.strategy.type: Recreate"
	case hasOldPods && w.KeepsOldPods && mentions(cause, noRoom):
		return "No old pod stops until a new one is available; if the old ones are in the way, set spec.rollout.strategy.rollingUpdate.maxUnavailable: 1"
	case cause.Reason == appv1.ReasonUnschedulable && mentions(cause, noVolume):
		return volumeRemedy
	case strings.Contains(cause.Message, "Container "+p.ContainerName+" ") && strings.HasSuffix(cause.Message, diagnose.NotProbedReady):
		for _, container := range w.Template.Spec.Containers {
			if probe := container.ReadinessProbe; container.Name == p.ContainerName && probe != nil && probe.TCPSocket != nil {
				return fmt.Sprintf("The probe connects to TCP port %s; spec.readinessProbe sets another", probe.TCPSocket.Port.String())
			}
		}
	}
	return ""
}
