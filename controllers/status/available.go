package status

import (
	"cmp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

var unavailableMessages = map[string]string{
	appv1.ReasonDeploymentUnavailable: "No pod is available",
	appv1.ReasonStopped:               "No pod is available, as the app is stopped",
	appv1.ReasonRestoring:             "No pod is available during a restore",
	appv1.ReasonScaledToZero:          "No pod is available, as the app is scaled to zero",
	appv1.ReasonNotStarted:            "No pod is available yet",
}

func (o Observation) available(whyNot string) *metav1ac.ConditionApplyConfiguration {
	if whyNot == "" {
		return o.condition(appv1.ConditionAvailable, true, appv1.ReasonDeploymentAvailable, "At least one pod is available")
	}
	return o.condition(appv1.ConditionAvailable, false, whyNot, unavailableMessages[whyNot])
}

// whyUnavailable returns the reason why no pod serves, or "" if one does. DeploymentUnavailable is an outage. It counts
// pods, as the Deployment's own condition will not do: with maxUnavailable 0 that is False whenever one of many is missing.
func (o Observation) whyUnavailable(cause Cause) string {
	main, was := o.main(), meta.FindStatusCondition(o.App.Status.Conditions, appv1.ConditionAvailable)
	switch {
	case main != nil && main.Serves(), o.canaryServes():
		return ""
	case o.Restore.Job != "" && !o.Restore.Failed:
		return appv1.ReasonRestoring
	case o.App.Spec.Stopped && !o.Restore.Failed && (!o.App.Spec.Paused || main == nil || !main.Runs()):
		return appv1.ReasonStopped
	case o.Restore.Failed:
	case main != nil && (main.IsIdle(o.App.Main()) || o.nodesAreGone(main)):
		return appv1.ReasonScaledToZero
	case main != nil && main.Ready > 0,
		!o.isFaulty(cause) && (was == nil || was.Status == metav1.ConditionFalse && was.Reason != appv1.ReasonDeploymentUnavailable),
		cause.Phase != appv1.PhaseDegraded && main != nil && !main.HasStarted():
		return appv1.ReasonNotStarted
	}
	return appv1.ReasonDeploymentUnavailable
}

// isFaulty looks past a cause that says nothing of the pods.
func (o Observation) isFaulty(cause Cause) bool {
	if cause.Phase == appv1.PhasePaused {
		if own := o.processCause(o.App.Main(), ""); own != nil {
			cause, _ = o.withGrace(*own)
		}
	}
	return cause.Phase == appv1.PhaseDegraded
}

// canaryServes reports whether users reach an available pod of the canary.
func (o Observation) canaryServes() bool {
	network := snapshot.Network{Snapshot: snapshot.Snapshot{Children: o.Children}, App: o.App}
	return o.canary() != nil && o.canary().Serves() && (len(network.OwnServices()) == 0 || !network.HidesCanary() || network.RouteWeight(appv1.TrackCanary) > 0)
}

// nodesAreGone reports whether a DaemonSet is on no node, and it is not the spec which leaves it so.
func (o Observation) nodesAreGone(w *workload.Workload) bool {
	return w.NoNodes && history.PlacementHasRun(o.History, w.Revision())
}

// withOutage has an outage outrank whatever else is wrong. After a failed release it gives the reason too.
func (o Observation) withOutage(cause Cause, whyUnavailable string) Cause {
	main := o.main()
	if whyUnavailable != appv1.ReasonDeploymentUnavailable || main == nil || !main.Runs() || o.App.DeletionTimestamp != nil {
		return cause
	}
	outage := o.processCause(o.App.Main(), "")
	if outage == nil || strings.Contains(cause.Message, outage.Message) {
		return cause
	}
	if o.Plan.Wait != nil && cause.Reason == o.Plan.Wait.Reason {
		if cause.Reason = outage.Reason; outage.Reason == appv1.ReasonRollingOut && cause.Phase == appv1.PhaseDegraded {
			cause.Reason = appv1.ReasonPodsNotReady
		}
	}
	cause.Message = Join([]*Cause{{Message: "No pod is available: " + outage.Message}, &cause}).Message
	return cause
}

// withGrace gives a fault that may pass half the progress deadline to do so, and returns until when. To
// Argo CD and to a class, one reading of Degraded is a failure.
func (o Observation) withGrace(cause Cause) (_ Cause, until time.Time) {
	if cause.Phase != appv1.PhaseDegraded || cause.Stalled || !cause.MayPass() {
		return cause, time.Time{}
	}
	since := cause.Since
	if was := meta.FindStatusCondition(o.App.Status.Conditions, appv1.ConditionReady); since.IsZero() && was != nil && was.Status == metav1.ConditionFalse {
		since = was.LastTransitionTime.Time
	}
	if until = cmp.Or(since, o.Now).Add(workload.ProgressDeadline(o.App.Main().Rollout.ProgressDeadlineSeconds) / 2); o.Now.Before(until) {
		cause.Phase = appv1.PhaseProgressing
	}
	return cause, until
}
