package traffic

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

// maxDrain ends a canary even if the route cannot be changed.
const maxDrain = 30 * time.Second

// drain leaves a canary that has ended, and track Services that are no longer wanted, as
// they are for as long as a proxy may use them. It also returns when that may end.
func (t planner) drain() (canaryDrains bool, keep object.Keep, until time.Time) {
	keep = object.Keep{}
	mayBeUsed := func(times ...time.Time) bool {
		next := object.NextTime(t.Now, times...)
		until = object.NextTime(t.Now, until, next)
		return !next.IsZero()
	}
	if live := t.canary(); live != nil && live.Wanted > 0 && !t.App.Spec.Stopped && (t.plan.Canary == nil || live.Revision() != t.plan.Target.ID) {
		var switchedBackAt time.Time
		if t.App.Spec.BlueGreen() != nil {
			switchedBackAt = t.SwitchedAt(false)
		}
		if canaryDrains = mayBeUsed(t.usedUntil(appv1.TrackCanary), switchedBackAt); canaryDrains {
			keep.Add("the canary is draining", append(t.App.Prerequisites(&live.Template.Spec), live.Ref)...)
		}
	}
	for _, track := range []string{appv1.TrackStable, appv1.TrackCanary} {
		if !t.Splits() && mayBeUsed(t.usedUntil(track)) {
			keep.Add("a gateway may still use it", object.Ref{Kind: "Service", Name: t.App.TrackName(track)})
		}
	}
	return canaryDrains, keep, until
}

// usedUntil returns until when a gateway may send requests to a track's Service.
func (t planner) usedUntil(track string) time.Time {
	switch route := t.Route(); {
	case route == nil || object.Get[*corev1.Service](t.Children, t.App.TrackName(track)) == nil:
		return time.Time{}
	case t.RouteLacks(track):
		return workload.LastApplied(route).Add(snapshot.ProxyLag)
	case t.plan.FailedAt.IsZero():
		return t.Now.Add(snapshot.ProxyLag)
	}
	return t.plan.FailedAt.Add(maxDrain)
}
