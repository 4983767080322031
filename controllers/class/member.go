package class

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Member is an app that names a class.
type Member struct {
	App *appv1.AppService
	Pin Pin
	// Taken is set if the app has taken its turn, and Pin may not show that yet.
	Taken bool
	// Unreported is set for an app of another shard, of which the class's status does not tell. It has no Pin.
	Unreported bool
}

// standing is where an app stands in a rollout. Those that may move are in the order in which they do.
type standing int

const (
	// astray is an app that failed, or is still changing, under a revision that the class has since left.
	astray standing = iota
	// due is a Ready app that has an earlier revision.
	due
	// deferred is a stopped or broken app. It cannot show whether a revision is good, so it waits until others have.
	deferred

	// busy is an app whose own change is under way, and will soon show whether it is due.
	busy
	// skipped is an app that must not be moved as it is.
	skipped
	updating
	updated
	failed
)

func (s standing) mayMove(class State) bool {
	return s == astray || s == due || s == deferred && class.Good.ID == class.Target.ID
}

// recoveryTime is how long a failed app must stay Ready in order to lift a halt. A crash loop is Ready between its crashes.
const recoveryTime = 5 * time.Minute

// passingReasons are those that end by themselves, one way or the other, unless the phase is Degraded.
var passingReasons = []string{
	appv1.ReasonRollingOut, appv1.ReasonDeploymentPending, appv1.ReasonApplySlow, appv1.ReasonHookRunning,
	appv1.ReasonCanaryStarting, appv1.ReasonCanaryRunning, appv1.ReasonCompanionNotReady,
	// These are faults, and show with another phase only while they are given time to pass.
	appv1.ReasonUnschedulable, appv1.ReasonVolumeFailed, appv1.ReasonSandboxFailed, appv1.ReasonConfigMissing,
}

func (m Member) standing(class State) standing {
	pin, status := m.Pin, m.App.Status
	ready, onTarget := m.shows(appv1.PhaseReady), pin.Revision.ID == class.Target.ID
	switch {
	case onTarget && ready && (!pin.HasFailed(class) || m.hasRecovered(class)):
		return updated
	case onTarget && m.IsFailing(), pin.HasFailed(class):
		return failed
	case onTarget && (!pin.isMoving() || m.isAtRest()):
		return updated
	case onTarget, m.Taken:
		return updating
	case m.App.Spec.Paused, m.isRolledBackByHand():
		return skipped
	case pin.WasReady && !ready:
		return astray
	case pin.Revision.ID == "" && status.Phase == appv1.PhaseDegraded, m.isFrozen(class):
		return skipped
	case !m.isDescribed() || status.ObservedGeneration != m.App.Generation || status.ObservedCommands != m.App.Commands():
		return busy
	case ready:
		return due
	case !m.isAtRest() && slices.Contains(passingReasons, m.reason()):
		return busy
	case m.isAtRest() && !m.holdsARelease():
		return deferred
	default:
		return skipped
	}
}

// isFrozen reports whether the app has a freeze of its own.
func (m Member) isFrozen(class State) bool {
	return resolve.FreezeOf(m.App.Annotations[appv1.AnnotationFrozenUntil], class.Now) != nil
}

// isDescribed reports whether the app's status is about the pinned revision.
func (m Member) isDescribed() bool {
	return ptr.Deref(m.App.Status.Class, appv1.ClassPin{Name: "-"}) == appv1.ClassPin{Name: m.Pin.Class, Revision: m.Pin.Revision.ID}
}

func (m Member) shows(phases ...appv1.Phase) bool {
	return m.isDescribed() && slices.Contains(phases, m.App.Status.Phase)
}

func (m Member) isAtRest() bool {
	return m.shows(appv1.PhaseReady, appv1.PhaseDegraded, appv1.PhaseStopped, appv1.PhasePaused) ||
		m.shows(appv1.PhaseProgressing) && m.reason() == appv1.ReasonRollingOut && m.updatesOnDelete()
}

// updatesOnDelete reports whether the app's rollout waits, for as long as it takes, until someone deletes its pods.
func (m Member) updatesOnDelete() bool {
	set, daemons := m.App.Spec.StatefulSet, m.App.Spec.DaemonSet
	return set != nil && set.UpdateStrategy != nil && set.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType ||
		daemons != nil && daemons.UpdateStrategy != nil && daemons.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
}

func (m Member) hasRecovered(class State) bool {
	ready := meta.FindStatusCondition(m.App.Status.Conditions, appv1.ConditionReady)
	return m.shows(appv1.PhaseReady) && ready != nil && class.Now.Sub(ready.LastTransitionTime.Time) >= recoveryTime
}

// IsFailing reports whether the app was Ready until the class moved it, and has a fault now.
func (m Member) IsFailing() bool { return m.Pin.WasReady && m.shows(appv1.PhaseDegraded) }

// holdsARelease reports whether the app keeps its spec's image from its pods. New defaults
// would start a new release of that image, even if it has failed or a person has aborted it.
func (m Member) holdsARelease() bool {
	release := ptr.Deref(m.App.Status.Release, appv1.ReleaseStatus{})
	awaitsStart := m.App.Spec.Stopped && release.Stage == appv1.StageWaiting
	return release.GoodRevision != "" && !awaitsStart && release.Stage != appv1.StageComplete && release.Stage != appv1.StagePromoting
}

func (m Member) isRolledBackByHand() bool {
	release := ptr.Deref(m.App.Status.Release, appv1.ReleaseStatus{})
	return release.Stage == appv1.StageFailed && strings.HasPrefix(m.App.Annotations[appv1.AnnotationRollback], release.Revision+"/")
}

func (m Member) reason() string {
	if ready := meta.FindStatusCondition(m.App.Status.Conditions, appv1.ConditionReady); ready != nil {
		return ready.Reason
	}
	return string(appv1.PhasePending)
}

func (m Member) String() string { return m.App.Namespace + "/" + m.App.Name }
