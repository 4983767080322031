package appservice

import (
	"context"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/advice"
	"nebula.io/appservice-operator/controllers/metrics"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/status"
)

// reporter tells people what happened, in Events, the log and metrics. They name
// fields, never their values.
type reporter struct {
	recorder events.EventRecorder
	log      logr.Logger
	metrics  *metrics.Metrics
}

// warnings are the reasons of the Events of a pass that are of type Warning.
var warnings = sets.New(appv1.EventReleaseFailed, appv1.ReasonHookFailed, appv1.ReasonRolledBack, appv1.EventRollbackRefused, appv1.EventHistoryNotSaved, appv1.EventPodIsolated)

// passed reports a pass's transitions and Events. With the record's version as the related object, no two transitions are folded into one.
func (r *reporter) passed(out Outcome, storedRecord client.Object) {
	var all []Event
	for _, t := range out.Transitions {
		if t.Reason == appv1.EventReleased || t.Reason == appv1.EventReleaseFailed {
			r.metrics.Released(out.App, t.Outcome, t.At.Sub(t.Started))
		}
		if t.Reason != "" {
			all = append(all, Event{t.Reason, t.Message, storedRecord})
		}
	}
	for _, event := range append(all, out.Events...) {
		eventType := corev1.EventTypeNormal
		if warnings.Has(event.Reason) {
			eventType = corev1.EventTypeWarning
		}
		if event.Reason == appv1.EventPodIsolated {
			r.metrics.Isolated(out.App)
		}
		r.event(out.App.AppService, event.About, eventType, event.Reason, event.Message)
	}
}

// wrote counts applies, and reports adoptions and repairs.
func (r *reporter) wrote(app *appv1.AppService, results object.Results) {
	r.metrics.Applied(results...)
	for _, result := range results {
		if result.Action == object.Adopted {
			r.event(app, result.Live, corev1.EventTypeNormal, appv1.EventAdopted, "Took over "+result.String())
		}
		if len(result.Reverted) == 0 {
			continue
		}
		message, separator := "Restored "+result.String(), ": "
		for _, change := range result.Reverted {
			message, separator = message+separator+change.String(), "; "
		}
		if slices.ContainsFunc(result.Reverted, isRolloutUndo) {
			message = "kubectl rollout undo does not last; to go back: kubectl appservice rollback " + app.Name + ". " + message
		}
		r.metrics.Repaired(app, result.Kind)
		r.event(app, result.Live, corev1.EventTypeWarning, appv1.EventDriftRepaired, message)
	}
}

// isRolloutUndo knows the command by its field manager. Those that edit a pod template have one of their own, such as kubectl-set.
func isRolloutUndo(change object.Change) bool {
	return change.Manager == "kubectl" && slices.ContainsFunc(change.Fields, func(field string) bool { return strings.Contains(field, "spec.template") })
}

// statusChanged warns of a risky new spec, of a failed run, and of a new fault.
func (r *reporter) statusChanged(ctx context.Context, before, after *appv1.AppService) {
	if risks := advice.Risks(before); len(risks) > 0 && after.Status.ObservedGeneration != before.Status.ObservedGeneration {
		// One Event, as the recorder would fold several into the first.
		r.event(after, nil, corev1.EventTypeWarning, appv1.EventRiskySpec, strings.Join(risks, ". "))
	}
	for _, process := range after.Status.Processes {
		reported := slices.ContainsFunc(before.Status.Processes, func(old appv1.ProcessStatus) bool { return old.FailedJob == process.FailedJob })
		if process.FailedJob != "" && !reported {
			job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: after.Namespace, Name: process.FailedJob}}
			r.event(after, job, corev1.EventTypeWarning, appv1.EventRunFailed, "Process "+process.Name+": "+process.Failure)
		}
	}
	reason := readyReason(after)
	if after.Status.Phase == before.Status.Phase && reason == readyReason(before) {
		return
	}
	log.FromContext(ctx).V(1).Info("Status changed", "phase", after.Status.Phase, "reason", reason)
	// A release's failure has had its Event.
	if after.Status.Phase == appv1.PhaseDegraded && !status.IsReleaseFailure(reason) {
		r.event(after, nil, corev1.EventTypeWarning, reason, after.Status.Message)
	}
}

// event names the child too, or the recorder would fold Events about different
// children into one series with the first one's message.
func (r *reporter) event(app, child client.Object, eventType, reason, message string) {
	message = status.Truncate(message)
	r.log.Info(message, "namespace", app.GetNamespace(), "name", app.GetName(), "reason", reason)
	r.recorder.Eventf(app, child, eventType, reason, "Reconcile", "%s", message)
}

func readyReason(app *appv1.AppService) string {
	if ready := meta.FindStatusCondition(app.Status.Conditions, appv1.ConditionReady); ready != nil {
		return ready.Reason
	}
	return ""
}
