package traffic

import (
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/release"
)

const (
	// returnTime is how long a failed canary's traffic takes to return to stable pods that an autoscaler has taken away. It returns in returnSteps.
	returnTime  = 2 * time.Minute
	returnSteps = 8
)

// canaryWeight returns the canary's share of the route's requests, and when time alone may change that.
func (t planner) canaryWeight() (weight int32, until time.Time) {
	live, current := t.canary(), t.RouteWeight(appv1.TrackCanary)
	switch {
	case t.Splits() && t.App.Spec.BlueGreen() == nil && t.plan.Canary != nil && (live == nil || live.Revision() == t.plan.Target.ID):
		return t.plan.Canary.Weight, time.Time{}
	case !t.Splits() || live == nil || live.Available == 0 || t.App.Spec.Stopped:
		return 0, time.Time{}
	}
	if t.App.Spec.BlueGreen() != nil {
		// A load balancer takes a Service's new endpoints for new targets, which take time to register. So the route
		// leaves the main Service before that changes its pods, and comes back after it has changed them again.
		switch backAt := t.SwitchedAt(false); {
		case t.plan.Exposure == release.All && !t.Now.Before(t.RoutableAt()):
			return 100, t.RoutedAt()
		case t.plan.Exposure == release.All:
			return 0, t.RoutableAt()
		case current > 0 && t.Now.Before(backAt):
			return current, backAt
		}
	}
	return t.returningWeight(current)
}

// returningWeight gives the stable side what its pods can take, and a little more at each step, so that its autoscaler adds some.
func (t planner) returningWeight(current int32) (weight int32, until time.Time) {
	const stepTime = returnTime / returnSteps
	stable, before, done := t.Workload(t.App.Main().Workload), int64(t.plan.StableBefore), int64(t.Now.Sub(t.plan.FailedAt)/stepTime)
	if stable == nil || int64(stable.Wanted) >= before && stable.Available == 0 || int64(stable.Available) >= before || done >= returnSteps {
		return 0, time.Time{}
	}
	lacking := 100 - 100*int64(stable.Available)/before
	return min(current, int32(lacking*(returnSteps-done)/returnSteps)), t.plan.FailedAt.Add(time.Duration(done+1) * stepTime)
}
