package class

import (
	"fmt"
	"slices"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// failures returns the failures that halt the rollout, given those that status has. A pin goes
// with its app, so a failure stays in status until that app shows that it is well on the target.
func (d *Decision) failures(stored []appv1.ClassFailure, all []placed) []appv1.ClassFailure {
	var failures []appv1.ClassFailure
	of := func(namespace, name string) func(appv1.ClassFailure) bool {
		return func(f appv1.ClassFailure) bool { return f.Namespace == namespace && f.Name == name }
	}
	for _, f := range stored {
		if f.Revision == d.Target.ID && f.Retry == d.Retry && !slices.ContainsFunc(failures, of(f.Namespace, f.Name)) {
			failures = append(failures, f)
		}
	}
	for _, p := range all {
		isIts := of(p.App.Namespace, p.App.Name)
		switch {
		case p.standing == failed && !slices.ContainsFunc(failures, isIts):
			failures = append(failures, d.failureOf(p.Member))
		case p.standing != failed && p.Pin.Revision.ID == d.Target.ID:
			failures = slices.DeleteFunc(failures, isIts)
		}
	}
	return failures[:min(len(failures), maxNamed)]
}

// failureOf says how a member has failed. Its pin may not have that yet.
func (d *Decision) failureOf(m Member) appv1.ClassFailure {
	failure := m.Pin.Failure
	if !m.Pin.HasFailed(d.State) {
		failure = Failure{Reason: m.reason(), Message: m.App.Status.Message}
	}
	return appv1.ClassFailure{
		ClassApp: appv1.ClassApp{Namespace: m.App.Namespace, Name: m.App.Name, Reason: failure.Reason},
		Message:  failure.Message, Revision: d.Target.ID, Retry: d.Retry,
	}
}

func haltedBy(f appv1.ClassFailure) string {
	return fmt.Sprintf("Halted by %s/%s, which was Ready and failed under revision %s: %s: %s", f.Namespace, f.Name, f.Revision, f.Reason, f.Message)
}
