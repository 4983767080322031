// Package status works out an AppService's status from what a pass observed. It
// is pure: no client, and the time is passed in.
//
// Status is output. A pass reads the old one only:
//
//   - for the conditions' transition times;
//   - to tell a first start from an outage, and since when config has been missing;
//   - to keep a Ready app Ready when an apply that it only repeats has to wait;
//   - after a restart, to learn since when a pod has failed its self-healing checks;
//   - in an app with a class, to learn whether it is Ready to be moved, and how it has fared since.
package status

import (
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/restore"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/traffic"
	"nebula.io/appservice-operator/controllers/workload"
)

// MaxMessage is the most bytes in a message; an Event may hold no more.
const MaxMessage = 1024

// Observation is what a pass saw and did.
type Observation struct {
	// App has the processes that run.
	App resolve.App
	// Class is the revision of its class that the App has.
	Class *appv1.ClassPin
	// Warnings say what is wrong with that class, and with the app's notifications.
	Warnings []appv1.Warning
	// Children are the live children, as the pass's applies left them.
	Children object.Set
	snapshot.Dependents
	// Record is the release's, as the pass has decided or else as it is stored, or nil.
	Record  *record.Record
	Plan    release.Plan
	Routing traffic.Routing
	// PreDeleteJob names the Job that a deletion waits for.
	PreDeleteJob string
	// Healing is what self-healing found, if the pass came that far.
	Healing *appv1.SelfHealingStatus
	// Restore says which restore keeps the app down, and RestoreObstacle what that waits for.
	Restore         restore.State
	RestoreObstacle string
	MissingConfig   []revision.Missing
	// History holds the stored entries, newest first.
	History   []history.Entry
	Preserved preserved.Values
	// LastImage is the currentImage of the pass before, unless the operator has restarted since.
	LastImage string
	// Failure says why the pass could not write every child, or is nil.
	Failure *Cause
	Now     time.Time
}

// Cause says why an app is not ready.
type Cause = diagnose.Cause

// Join returns the first of several causes, with the messages of all. Each message gets
// a share of the room, so that a long one hides no other.
func Join(causes []*Cause) *Cause {
	const separator, leastShare = "; also ", 120
	joined, messages := *causes[0], make([]string, len(causes))
	room := MaxMessage - len(separator)*(len(causes)-1)
	for i, cause := range causes {
		messages[i] = truncateTo(cause.Message, max(room/(len(causes)-i), leastShare))
		room -= len(messages[i])
	}
	joined.Message = strings.Join(messages, separator)
	return &joined
}

// Computed is an app's whole status, and when time alone may change it.
type Computed struct {
	Status    *appv1ac.AppServiceStatusApplyConfiguration
	RequeueAt time.Time
}

// Compute returns the app's status.
func Compute(o Observation) Computed {
	cause, graceUntil := o.withGrace(rootCause(o))
	unavailable := o.whyUnavailable(cause)
	cause = o.withOutage(cause, unavailable)
	ready := cause.Phase == appv1.PhaseReady
	atRest := ready || cause.Phase == appv1.PhasePaused || cause.Phase == appv1.PhaseStopped

	status := appv1ac.AppServiceStatus().
		WithObservedGeneration(o.App.Generation).
		WithPhase(cause.Phase).
		WithMessage(Truncate(cause.Message)).
		WithConditions(
			o.condition(appv1.ConditionReady, ready, cause.Reason, cause.Message),
			o.available(unavailable),
			o.flag(appv1.ConditionReconciling, !atRest && !cause.Stalled, cause),
			o.flag(appv1.ConditionStalled, cause.Stalled, cause),
		)
	o.addReplicas(status, ready)
	o.addProcesses(status)
	companionsChange := o.addCompanions(status)
	status.WithWarnings(o.warnings(cause)...)
	status.WithRelease(o.release()).WithAutoscaling(o.autoscaling()).WithStorage(o.storage()...).
		WithVerticalAutoscaling(o.verticalAutoscaling()).WithSelfHealing(o.selfHealing()).WithBackup(o.backup())
	if image := o.currentImage(); image != "" {
		status.WithCurrentImage(image)
	}
	if commands := o.App.Commands(); commands != "" {
		status.WithObservedCommands(commands)
	}
	if o.Class != nil {
		status.WithClass(appv1ac.ClassPin().WithName(o.Class.Name).WithRevision(o.Class.Revision))
	}
	if freeze := o.App.Freeze; freeze != nil && freeze.Fault == nil {
		status.WithFrozenUntil(metav1.NewTime(freeze.Until))
	}
	if url := o.url(); url != "" {
		status.WithURL(url)
	}
	return Computed{status, object.NextTime(o.Now, nextChange(o), graceUntil, companionsChange)}
}

// main returns the main process's workload, or nil.
func (o Observation) main() *workload.Workload {
	return workload.Of(o.Children[resolve.MainWorkload(o.App.AppService)])
}

func (o Observation) canary() *workload.Workload {
	return workload.Of(o.Children[workload.CanaryOf(o.App.AppService)])
}

// flag returns a condition that has something to say only when True.
func (o Observation) flag(conditionType string, holds bool, cause Cause) *metav1ac.ConditionApplyConfiguration {
	if !holds {
		cause.Message = ""
	}
	return o.condition(conditionType, holds, cause.Reason, cause.Message)
}

func (o Observation) condition(conditionType string, holds bool, reason, message string) *metav1ac.ConditionApplyConfiguration {
	value := metav1.ConditionFalse
	if holds {
		value = metav1.ConditionTrue
	}
	// A fresh time on every pass would make every pass a write.
	since := metav1.NewTime(o.Now)
	if old := meta.FindStatusCondition(o.App.Status.Conditions, conditionType); old != nil && old.Status == value {
		since = old.LastTransitionTime
	}
	return metav1ac.Condition().
		WithType(conditionType).
		WithStatus(value).
		WithReason(reason).
		WithMessage(Truncate(message)).
		WithObservedGeneration(o.App.Generation).
		WithLastTransitionTime(since)
}

// Truncate cuts a message to MaxMessage bytes, between characters.
func Truncate(message string) string { return truncateTo(message, MaxMessage) }

func truncateTo(message string, limit int) string {
	const ellipsis = "..."
	if len(message) <= limit {
		return message
	}
	end := limit - len(ellipsis)
	for !utf8.RuneStart(message[end]) {
		end--
	}
	return message[:end] + ellipsis
}

// Unassigned returns the status of an app that a shard has lost and no other has taken. What it
// says of the pods stays as it was last seen. It is not Stalled, as a shard may only be late.
func Unassigned(app *appv1.AppService, now time.Time) *appv1ac.AppServiceStatusApplyConfiguration {
	o := Observation{App: resolve.App{AppService: app}, Now: now}
	cause := Cause{Phase: appv1.PhaseDegraded, Reason: appv1.ReasonUnassigned,
		Message: "No shard has taken the app; correct its labels, or start a shard that selects them"}
	available := o.available(appv1.ReasonDeploymentUnavailable)
	for _, last := range app.Status.Conditions {
		if last.Type == appv1.ConditionAvailable {
			available = o.condition(last.Type, last.Status == metav1.ConditionTrue, last.Reason, last.Message)
		}
	}
	status := object.Convert[appv1ac.AppServiceStatusApplyConfiguration](app.Status)
	status.Conditions = nil
	return status.WithObservedGeneration(app.Generation).WithPhase(cause.Phase).WithMessage(Truncate(cause.Message)).WithConditions(
		o.condition(appv1.ConditionReady, false, cause.Reason, cause.Message),
		available,
		o.flag(appv1.ConditionReconciling, true, cause),
		o.flag(appv1.ConditionStalled, false, cause),
	)
}

// nextChange returns when the status may change with no change to a watched object, or zero.
func nextChange(o Observation) time.Time {
	var times []time.Time
	for _, w := range workload.All(o.Children) {
		times = append(times, w.Deadline(o.Pods[w.UID]))
	}
	for _, group := range o.Pods {
		for _, pod := range group.All() {
			slow := pod.CreationTimestamp.Add(workload.Patience)
			switch {
			case pod.DeletionTimestamp != nil:
				times = append(times, pod.DeletionTimestamp.Add(workload.Patience))
			case slow.After(o.Now) && (diagnose.IsStarting(pod) || workload.AwaitsSandbox(pod)):
				times = append(times, slow)
			case workload.AwaitsSandbox(pod):
				// Its Events are not watched. The longer it has waited, the less often they are read.
				times = append(times, o.Now.Add(min(o.Now.Sub(pod.CreationTimestamp.Time), 5*time.Minute)))
			}
		}
	}
	if o.App.Freeze != nil {
		times = append(times, o.App.Freeze.Until)
	}
	if overdue := o.backupStatus().OverdueAfter; overdue != nil {
		times = append(times, overdue.Time)
	}
	return object.NextTime(o.Now, times...)
}
