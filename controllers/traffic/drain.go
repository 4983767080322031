package traffic

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// maxDrain ends a canary even if the route cannot be changed.
const maxDrain = 30 * time.Second

// drain leaves a canary that has ended, and track Services that are no longer wanted, as
// they are for as long as a proxy may use them. It also returns when that may end.
func (t planner) drain(canaryServes bool) (canaryDrains bool, keep object.Keep, until time.Time) {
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
		if canaryDrains = mayBeUsed(t.usedUntil(appv1.TrackCanary), switchedBackAt) || canaryServes; canaryDrains {
			keep.Add("the canary is draining", append(t.App.Prerequisites(&live.Template.Spec), live.Ref)...)
		}
	}
	for _, track := range []string{appv1.TrackStable, appv1.TrackCanary} {
		// Only a route from before the upgrade leads to the stable track's.
		if (track == appv1.TrackStable || !t.RoutesToCanary()) && mayBeUsed(t.usedUntil(track)) {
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
		return workload.LastApplied(route).Add(t.ProxyLag())
	case t.plan.FailedAt.IsZero():
		return t.Now.Add(t.ProxyLag())
	}
	// The route may have stayed on the canary on purpose.
	since := slices.MaxFunc([]time.Time{t.plan.FailedAt, workload.LastApplied(t.Route())}, time.Time.Compare)
	if service := t.Children[object.Ref{Kind: "Service", Name: t.App.ServiceName()}]; service != nil && workload.LastApplied(service).After(since) {
		since = workload.LastApplied(service)
	}
	return since.Add(maxDrain + t.ProxyLag())
}
