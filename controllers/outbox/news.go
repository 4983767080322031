package outbox

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/status"
)

const (
	// patience is how long an outage, its end or a stall must have lasted. A crash loop is available between its crashes.
	patience = 10 * time.Second
	// restartPatience is for an outage with no fault, as when the only pod is replaced.
	restartPatience = 30 * time.Second
	// trafficPatience is for a step that lacks requests, which it waits for with no deadline.
	trafficPatience = 10 * time.Minute
)

// Input is the state of an app at the end of a pass.
type Input struct {
	// App has its class's defaults, and the status that the pass has computed.
	App *appv1.AppService
	// Record is the release's as it is stored now, or nil, and Transitions are those that it has just gained.
	Record      *record.Record
	Transitions []record.Transition
	// Failures are the last ones in each version of the record that the pass has had. Any may be nil.
	Failures []*record.FailedRelease
	History  []history.Entry
	// Pin and Class are zero for an app with no class.
	Pin   class.Pin
	Class class.State
	Now   time.Time
}

// Next returns the outbox with a message for all that it has not told yet, and when time alone may bring more.
func Next(o Outbox, in Input) (Outbox, time.Time) {
	o = o.Without(func(destination string, m Message) bool {
		return !slices.Contains(in.App.Spec.Notify, destination) || in.Now.Sub(m.Time) > Lifetime
	})
	o.Told = slices.Clone(o.Told)
	n := &news{Input: in, outbox: o}
	for _, find := range []func(){n.overtakenSuccess, n.failures, n.halt, n.progress, n.stall, n.outage, n.backup} {
		find()
	}
	n.outbox.trim(n.current)
	return n.outbox, n.requeueAt
}

// news gathers the messages of one pass.
type news struct {
	Input
	outbox    Outbox
	current   []string
	requeueAt time.Time
}

// keyOf names a piece of the app's own news.
func (n *news) keyOf(t Type, parts ...any) string { return object.Hash([]any{n.App.UID, t, parts}) }

// isNew notes a key, and reports whether it was not known.
func (n *news) isNew(key string) bool {
	if n.current = append(n.current, key); slices.Contains(n.outbox.Told, key) {
		return false
	}
	n.outbox.Told = append(n.outbox.Told, key)
	return true
}

// tell adds a message, unless that has been done. The parts tell it from others of its type.
func (n *news) tell(t Type, details Details, parts ...any) {
	key := n.keyOf(t, parts...)
	if details.Class != "" {
		key = object.Hash([]any{details.Class, n.Class.Generation, n.Class.Retry, t})
	}
	if details.Cause = status.Truncate(details.Cause); n.isNew(key) {
		n.outbox.Pending = append(n.outbox.Pending, Pending{Message{key, t, n.Now.UTC(), details}, n.App.Spec.Notify})
	}
}

func (n *news) condition(conditionType string) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(n.App.Status.Conditions, conditionType), metav1.Condition{})
}

// hasLasted reports whether a condition has been as it is for a time, and otherwise asks for a pass once it has.
func (n *news) hasLasted(condition metav1.Condition, wait time.Duration) bool {
	return n.hasCome(condition.LastTransitionTime.Add(wait))
}

func (n *news) hasCome(at time.Time) bool {
	n.requeueAt = object.NextTime(n.Now, n.requeueAt, at)
	return !n.Now.Before(at)
}

// withCause adds what status says.
func (n *news) withCause(details Details) Details {
	ready := n.condition(appv1.ConditionReady)
	details.Reason, details.Cause, details.Next = ready.Reason, ready.Message, n.nextStep(ready)
	return details
}

func (n *news) nextStep(ready metav1.Condition) string {
	return cmp.Or(status.NextStep(n.App, &ready), "kubectl appservice status "+n.App.Name)
}

// about begins a message about an attempt, and reports whether that is one of a class's many, which are not told one by one.
func (n *news) about(release, summary string) (_ Details, isOfClass bool) {
	entry := ptr.Deref(history.Find(n.History, record.Transition{Release: release}.Revision()), history.Entry{})
	// The first release with an origin has nothing to compare its sources with.
	isOfClass = entry.IsOfClass() || len(entry.Triggers) == 0 && n.Pin.Previous.ID != ""
	return Details{
		Summary: summary, Release: release, Image: cmp.Or(entry.Images[resolve.MainProcess], n.App.Spec.Image),
		Triggers: entry.Triggers, By: cmp.Or(entry.RetriedBy, entry.By), ChangeCause: entry.ChangeCause,
	}, isOfClass && entry.RetriedBy == ""
}

// success tells of the end of a release whose start was told.
func (n *news) success(t record.Transition) {
	if t.Outcome == record.Succeeded && t.To == record.Complete && slices.Contains(n.outbox.Told, n.keyOf(Started, t.Revision(), t.Started.UTC())) {
		details, _ := n.about(t.Release, "is released")
		n.tell(Succeeded, details, t.Revision(), t.Started.UTC())
	}
}

// overtakenSuccess is for a release that has finished in the same pass in which the next began.
func (n *news) overtakenSuccess() {
	for _, t := range n.Transitions {
		n.success(t)
	}
}

func (n *news) failures() {
	for _, failed := range n.Failures {
		if failed == nil || n.Now.Sub(failed.Failure.At) > Lifetime {
			continue
		}
		failure, t, summary := failed.Failure, Failed, "has a failed release"
		if failure.Reason == appv1.ReasonRolledBack {
			t, summary = RolledBack, "was rolled back"
		}
		details, isOfClass := n.about(failed.Release, summary)
		details.Image, details.EndedBy = failed.Image, failure.By
		details.Reason, details.Cause, details.Next = failure.Reason, failure.Cause(), n.nextStep(metav1.Condition{Reason: failure.Reason})
		if r := n.Record; r != nil && r.Stage == record.Failed && r.Name() == failed.Release && n.condition(appv1.ConditionReady).Reason == failure.Reason {
			details = n.withCause(details)
		}
		parts := []any{failed.Release, failure.At.UTC()}
		if !isOfClass || !n.Pin.WasReady || n.Pin.Revision.ID != n.Class.Target.ID {
			n.tell(t, details, parts...)
		} else if n.isNew(n.keyOf(t, parts...)) {
			n.tellHalt(details)
		}
	}
}

func (n *news) halt() {
	if n.Pin.HasFailed(n.Class) {
		n.tellHalt(Details{Image: n.App.Spec.Image, Reason: n.Pin.Failure.Reason, Cause: n.Pin.Failure.Message})
	}
}

func (n *news) tellHalt(details Details) {
	details.Class, details.Summary = n.Pin.Class, "has failed under an edit of class "+n.Pin.Class+", whose rollout has halted"
	details.Next = "kubectl appservice status appserviceclass/" + n.Pin.Class
	n.tell(ClassHalted, details)
}

// progress tells of a release that starts, waits or has succeeded.
func (n *news) progress() {
	r, reason := n.Record, n.condition(appv1.ConditionReady).Reason
	if r == nil {
		return
	}
	n.success(r.Standing())
	if !r.UnderWay() || n.App.Spec.Stopped {
		return
	}
	details, isOfClass := n.about(r.Name(), "has started a release")
	if isHeld := r.Stage == record.Waiting && (reason == appv1.ReasonFrozen || reason == appv1.ReasonInvalidSpec); !isOfClass && !isHeld {
		n.tell(Started, details, r.Target.ID, r.Target.Started.UTC())
	}
	waits := reason == appv1.ReasonAwaitingPromotion || reason == appv1.ReasonAwaitingTraffic && n.hasCome(r.Step.Began.Add(trafficPatience))
	switch details = n.withCause(details); {
	case waits && isOfClass:
		details.Class, details.Summary = n.Pin.Class, "waits for a person in the rollout of class "+n.Pin.Class+", as its other apps may"
	case waits:
		details.Summary = "waits for a person"
	case reason == appv1.ReasonFrozen && !isOfClass:
		details.Summary = "has a release that waits for a freeze"
	default:
		return
	}
	n.tell(Waiting, details, r.Target.ID, r.Target.Started.UTC(), r.Step.Index, reason)
}

// stall tells of all else that only a person can end. A rollout that is not undone, and a postDeploy hook, fail in this way.
func (n *news) stall() {
	stalled, r := n.condition(appv1.ConditionStalled), cmp.Or(n.Record, &record.Record{})
	isTold := r.Stage == record.Failed && status.IsReleaseFailure(stalled.Reason) || stalled.Reason == appv1.ReasonFrozen || n.Pin.HasFailed(n.Class)
	if stalled.Status != metav1.ConditionTrue || isTold || !n.hasLasted(stalled, patience) {
		return
	}
	switch {
	case r.Stage.Traits().Promoted && r.UnderWay() && len(r.Failing.Processes) > 0, r.Stage == record.PostDeploy && r.Job.Failed:
		details, _ := n.about(r.Name(), "has a failed release, which was not undone")
		n.tell(Failed, n.withCause(details), r.Name(), r.Target.Started.UTC())
	case n.condition(appv1.ConditionAvailable).Reason != appv1.ReasonDeploymentUnavailable:
		n.tell(Waiting, n.withCause(Details{Summary: "waits for a person", Image: n.App.Spec.Image}), stalled.LastTransitionTime.Unix())
	}
}

func (n *news) outage() {
	available, wait := n.condition(appv1.ConditionAvailable), restartPatience
	if n.App.Status.Phase == appv1.PhaseDegraded {
		wait = patience
	}
	details := Details{Image: cmp.Or(n.App.Status.CurrentImage, n.App.Spec.Image)}
	if n.Record.UnderWay() {
		details, _ = n.about(n.Record.Name(), "")
	}
	switch since := n.outbox.DownSince; {
	case since.IsZero() && available.Reason == appv1.ReasonDeploymentUnavailable && n.hasLasted(available, wait):
		// The condition is as old as a stop that came before the outage.
		began := slices.MaxFunc([]time.Time{available.LastTransitionTime.Time, n.Now.Add(-restartPatience)}, time.Time.Compare)
		n.outbox.DownSince, details.Summary = began.UTC(), "is down"
		n.tell(Down, n.withCause(details), available.LastTransitionTime.Unix())
	case !since.IsZero() && available.Status == metav1.ConditionTrue && n.hasLasted(available, patience):
		n.outbox.DownSince, details.Summary = time.Time{}, "is back, after "+available.LastTransitionTime.Sub(since).Round(time.Second).String()
		n.tell(Back, details, since.Unix())
	}
}

func (n *news) backup() {
	backup := ptr.Deref(n.App.Status.Backup, appv1.BackupStatus{})
	for _, warning := range n.App.Status.Warnings {
		if warning.Reason == appv1.WarningBackupFailing {
			n.tell(BackupFailed, Details{
				Summary: "has a failed backup", Image: n.App.Spec.Image, Reason: warning.Reason, Cause: warning.Message, Next: "kubectl appservice backup " + n.App.Name,
			}, backup.LastSuccess, backup.LastFailure)
		}
	}
}
