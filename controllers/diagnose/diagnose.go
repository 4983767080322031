// Package diagnose says what is wrong with pods, and with the workloads and Jobs that run them. It is pure.
package diagnose

import (
	"cmp"
	"slices"
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/workload"
)

// Cause says why an app is not ready.
type Cause struct {
	Phase   appv1.Phase
	Reason  string
	Message string
	// Stalled is set when waiting will not help.
	Stalled bool
	// Since is when the pod that it is about was made, if it is about one.
	Since time.Time
}

// MayPass reports whether a fault is one that healthy rollouts have too, for a while: a
// pod waits for a new node or for its volume, or a Secret comes a little after the app.
func (c Cause) MayPass() bool {
	return slices.Contains([]string{appv1.ReasonUnschedulable, appv1.ReasonVolumeFailed, appv1.ReasonSandboxFailed, appv1.ReasonConfigMissing}, c.Reason)
}

// Failing returns the processes that have failed on a revision and not run it well since, given those that had
// before. Stopping one does not take it off the list, although its workload then counts as rolled out.
func Failing(earlier []string, revision string, workloads []*workload.Workload, pods workload.Pods, now time.Time) (processes []string) {
	for _, w := range workloads {
		if w.Revision() != revision || w.IsCanary() || w.RunsWell() {
			continue
		}
		fault := Pods(pods[w.UID].Pods)
		if slices.Contains(earlier, w.Process()) || w.TimedOut(pods[w.UID], now) || fault != nil && fault.Phase == appv1.PhaseDegraded && !fault.MayPass() {
			processes = append(processes, w.Process())
		}
	}
	return processes
}

// Progressing returns a cause that ends by itself.
func Progressing(reason, message string) *Cause {
	return &Cause{Phase: appv1.PhaseProgressing, Reason: reason, Message: message}
}

// Degraded returns a cause that is a fault.
func Degraded(reason, message string) *Cause {
	return &Cause{Phase: appv1.PhaseDegraded, Reason: reason, Message: message}
}

// Refused says why the pods of a workload or a Job cannot be created, or returns nil. w is nil for a Job.
func Refused(w *workload.Workload, pods workload.Group) *Cause {
	if w != nil && w.Refusal != "" {
		return Degraded(appv1.ReasonPodsRefused, w.Refusal)
	}
	if pods.Refusal != "" {
		return Degraded(appv1.ReasonPodsRefused, pods.Refusal)
	}
	return nil
}

// NoNodes returns the cause of a DaemonSet that fits no node.
func NoNodes(w *workload.Workload) *Cause {
	return &Cause{Phase: appv1.PhaseDegraded, Reason: appv1.ReasonNoNodes, Stalled: true,
		Message: w.String() + " fits no node, so it has no pods; check spec.pod.nodeSelector, affinity and tolerations"}
}

// Fault says what is wrong with the pods of a workload or a Job, or returns nil if they only need time. w is nil for a Job.
func Fault(w *workload.Workload, pods workload.Group) *Cause {
	if cause := cmp.Or(Refused(w, pods), Pods(pods.Pods)); cause != nil && cause.Phase == appv1.PhaseDegraded {
		return cause
	}
	return nil
}

// Delay says what holds the pods of a workload, which may be nil, whether or not that is a fault.
func Delay(w *workload.Workload, pods workload.Pods) string {
	if w == nil {
		return ""
	} else if w.NoNodes {
		return NoNodes(w).Message
	}
	return cmp.Or(Refused(w, pods[w.UID]), Pods(pods[w.UID].Pods), &Cause{}).Message
}
