// Package diagnose says what is wrong with pods, and with the workloads and Jobs that run them. It is pure.
package diagnose

import (
	"cmp"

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
	}
	return cmp.Or(Refused(w, pods[w.UID]), Pods(pods[w.UID].Pods), &Cause{}).Message
}
