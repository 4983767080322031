package release

import (
	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/record"
)

// switching gives a blue/green release's canary all the traffic. The good revision still runs.
//
//	the app is stopped, or not split by track    stay, with no canary
//	no pods and no good revision are left        Promoting
//	the canary has no available pod              Failed, with ReleaseAborted
//	every proxy knows of the switch              Promoting
func switching(v *view, r *record.Record) decision {
	if d, suspended := suspendCanary(v, r); suspended {
		return d
	}
	if v.App.Spec.BlueGreen() == nil {
		// It has been replaced by a canary with the same single step, which needs no switch.
		return promote(r)
	}
	if live := v.targetCanary(r); live == nil || live.Available == 0 {
		return fail(v, r, appv1.ReasonReleaseAborted, "its pods were lost as the traffic moved to them. %s", diagnose.Delay(live, v.Pods))
	}
	if at := v.network.SwitchedAt(true); v.isAhead(at) {
		return waitFor(appv1.ReasonCanaryRunning, "Moving all traffic to the new pods").until(at).withCanary()
	}
	return promote(r)
}
