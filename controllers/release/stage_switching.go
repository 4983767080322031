package release

import (
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/record"
)

// checkTime is how long the new pods have the traffic before their checks count, so that Prometheus has scraped them since.
const checkTime = 30 * time.Second

// switching gives a blue/green release's canary all the traffic. The good revision still runs.
//
//	the app is stopped, or not split by track    stay, with no canary
//	no pods and no good revision are left        Promoting
//	the canary has no available pod              Failed, with ReleaseAborted
//	a check fails, or has no value in time       Failed
//	every proxy knows of the switch              Promoting, once the checks have passed on real traffic
func switching(v *view, r *record.Record) decision {
	if d, suspended := suspendCanary(v, r); suspended {
		return d
	}
	if v.App.Spec.BlueGreen() == nil {
		// It has been replaced by a canary with the same single step, which needs no switch.
		return promote(v, r)
	}
	if live := v.targetCanary(r); live == nil || live.Available == 0 {
		return fail(v, r, appv1.ReasonReleaseAborted, "its pods were lost as the traffic moved to them. %s", diagnose.Delay(live, v.Pods))
	}
	if r.Step.Began.IsZero() {
		// New config has restarted the step.
		r.Step.Began = v.Now
	}
	var d decision
	switch verdict, switched := judge(v, r), v.network.SwitchedAt(true); {
	case verdict.failed != nil:
		return abortForCheck(v, r, verdict.failed)
	case v.isAhead(switched):
		d = waitFor(appv1.ReasonCanaryRunning, "Moving all traffic to the new pods").until(switched)
	case v.App.BadChecks != nil && !isPromotedFully(v, r):
		d = decision{wait: waitOf(v.Hold)}
	case !verdict.answeredSince(switched.Add(checkTime)):
		d = waitFor(appv1.ReasonCanaryRunning, "The new pods have all the traffic; the old ones stay until the checks have passed").until(switched.Add(checkTime))
		d.checks = verdict.checks
	case verdict.isOpen():
		d = awaitVerdict(v, r, verdict)
		d.checks = verdict.checks
	default:
		return promote(v, r)
	}
	return d.withCanary()
}
