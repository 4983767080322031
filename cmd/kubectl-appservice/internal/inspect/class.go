package inspect

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
)

// ClassRollout is what `status` shows of a class.
type ClassRollout struct {
	Name   string           `json:"name"`
	Phase  appv1.ClassPhase `json:"phase"`
	Reason string           `json:"reason"`
	Next   string           `json:"next,omitempty"`
	appv1.ClassProgress
	GoodRevision string               `json:"goodRevision,omitempty"`
	Failures     []appv1.ClassFailure `json:"failures,omitempty"`
}

// ReportClass says how far a class's rollout has come, and what to do next.
func ReportClass(class *appv1.AppServiceClass) ClassRollout {
	status := class.Status
	r := ClassRollout{Name: class.Name, Phase: status.Phase, ClassProgress: status.ClassProgress, GoodRevision: status.GoodRevision, Failures: status.Failures}
	ready := meta.FindStatusCondition(status.Conditions, appv1.ConditionReady)
	if ready == nil || status.ObservedGeneration != class.Generation {
		r.Phase, r.Reason, r.Message = appv1.ClassProgressing, "NotObserved", "The operator has not seen the current spec"
		r.Next = "if this lasts, check that the operator runs, and for all namespaces"
		return r
	}
	switch r.Reason = ready.Reason; {
	case r.Reason == appv1.ReasonHalted:
		r.Next = "put status.goodDefaults back in spec.defaults, or mend the edit"
		if status.GoodExtras != nil {
			r.Next = "put status.goodDefaults and status.goodExtras back in the spec, or mend the edit"
		}
		if len(r.Failures) > 0 {
			r.Next = fmt.Sprintf("kubectl appservice status %s -n %s; then %s", r.Failures[0].Name, r.Failures[0].Namespace, r.Next)
		}
	case r.Reason == appv1.ReasonInvalidSpec:
		r.Next = "correct the field that the message names; kubectl appservice diff checks a fix"
	case r.Reason == appv1.ReasonPaused:
		r.Next = "remove spec.rollout.paused"
	case r.Reason == appv1.ReasonFrozen:
		r.Next = "wait for the freeze to end, or: kubectl appservice unfreeze, for the class or the apps that have it"
	case r.AwaitsPromotion():
		r.Next = "kubectl appservice promote, for the app that the message names"
	}
	return r
}

// AwaitsPromotion reports whether one of the apps that are changing does.
func (r ClassRollout) AwaitsPromotion() bool {
	return r.Phase == appv1.ClassProgressing && strings.Contains(r.Message, "("+appv1.ReasonAwaitingPromotion+")")
}

// Cause returns the lines that say why the class is not ready, and what to do.
func (r ClassRollout) Cause() string {
	return describeCause(&report{Reason: r.Reason, Message: r.Message, Next: r.Next})
}

func formatClass(p *connection.Plugin, r ClassRollout) string {
	var text strings.Builder
	colour := cmp.Or(map[appv1.ClassPhase]int{appv1.ClassReady: terminal.Green, appv1.ClassHalted: terminal.Red, appv1.ClassInvalid: terminal.Red}[r.Phase], terminal.Yellow)
	fmt.Fprintf(&text, "AppServiceClass/%s  %s  %d/%d\n", r.Name, p.Colourize(colour, string(r.Phase)), r.Updated, r.Apps)
	fmt.Fprintf(&text, "Revision %s: %d updated, %d updating, %d waiting, %d failed, %d skipped\n", r.Revision, r.Updated, r.Updating, r.Waiting, r.Failed, r.Skipped)
	if r.GoodRevision != "" && r.GoodRevision != r.Revision {
		fmt.Fprintf(&text, "New apps get revision %s, the last that was rolled out\n", r.GoodRevision)
	}
	for _, app := range r.Failures {
		fmt.Fprintf(&text, "  failed:  %s/%s: %s: %s\n", app.Namespace, app.Name, terminal.Plain(app.Reason), terminal.Shorten(app.Message))
	}
	for _, app := range r.SkippedApps {
		fmt.Fprintf(&text, "  skipped: %s/%s: %s\n", app.Namespace, app.Name, terminal.Plain(app.Reason))
	}
	if r.Phase == appv1.ClassReady {
		return text.String() + "\n" + terminal.Plain(r.Message) + "\n"
	}
	return text.String() + "\n" + r.Cause()
}
