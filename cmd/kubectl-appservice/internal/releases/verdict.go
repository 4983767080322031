package releases

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// verdict is what an app's status means to someone who waits for it.
type verdict int

const (
	underWay verdict = iota
	succeeded
	// failed is final. stalled is final once it has lasted, as the rest of one `kubectl apply` may end it.
	failed
	stalled
	needsPerson
	// frozen ends the wait if it lasts, and the freeze will outlast the timeout.
	frozen
)

var (
	personReasons = []string{appv1.ReasonAwaitingPromotion, appv1.ReasonPaused, appv1.ReasonStopped, appv1.ReasonDeploymentPaused}
	// The operator keeps trying after these, and recovers with no change to the app.
	passingReasons = []string{appv1.ReasonFieldConflict, appv1.ReasonAPIMissing, appv1.ReasonConfigMissing, appv1.ReasonClassMissing}
	// A kubelet keeps trying after these, but seldom to any avail.
	failFastReasons = []string{
		appv1.ReasonCrashLoopBackOff, appv1.ReasonOOMKilled, appv1.ReasonImagePullBackOff, "InvalidImageName", "ErrImageNeverPull",
	}
)

// currentReady returns the Ready condition, or nil if status is from before the app's spec or its last command.
func currentReady(app *appv1.AppService) *metav1.Condition {
	ready := meta.FindStatusCondition(app.Status.Conditions, appv1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != app.Generation || app.Status.ObservedCommands != app.Commands() {
		return nil
	}
	return ready
}

func judge(app *appv1.AppService, failFast bool) verdict {
	ready, release := currentReady(app), ptr.Deref(app.Status.Release, appv1.ReleaseStatus{})
	switch {
	case app.DeletionTimestamp != nil:
		return failed
	case ready == nil:
		return underWay
	case ready.Status == metav1.ConditionTrue:
		return succeeded
	case ready.Reason == appv1.ReasonFrozen:
		return frozen
	case slices.Contains(personReasons, ready.Reason):
		return needsPerson
	case failFast && slices.Contains(failFastReasons, ready.Reason):
		return failed
	case slices.Contains(passingReasons, ready.Reason):
		return underWay
	case release.Stage == appv1.StageFailed && app.Status.Phase == appv1.PhaseDegraded:
		// An outage may end by itself, but the release will still have failed.
		return failed
	case !meta.IsStatusConditionTrue(app.Status.Conditions, appv1.ConditionStalled):
		return underWay
	case release.Stage == appv1.StageFailed, ready.Reason == appv1.ReasonHookFailed, ready.Reason == appv1.ReasonInvalidSpec:
		return failed
	case mayRollBack(app, release) && !isRefusal(ready.Reason):
		// After a retry the workload still shows the deadline of the attempt before, so the operator has the last word.
		return underWay
	default:
		return stalled
	}
}

func mayRollBack(app *appv1.AppService, release appv1.ReleaseStatus) bool {
	return app.Spec.Rollout != nil && app.Spec.Rollout.AutoRollback && release.Stage == appv1.StagePromoting &&
		release.GoodRevision != "" && !strings.HasPrefix(release.Revision, release.GoodRevision)
}
