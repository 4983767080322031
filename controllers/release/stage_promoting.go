package release

import (
	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/workload"
)

// promoting gives the target to all the processes. A canary goes on serving until they can.
//
//	rolled out, and verify is due            VerifyStable, which comes back here
//	rolled out                               the target is good: PostDeploy, or Complete with no such hook or no gates
//	a process runs out of time               with autoRollback, Failed, with RolledBack; otherwise stay
//
// The event targetRolledOut usually finishes the release first, as newer code must not overtake one that is done.
func promoting(v *view, r *record.Record) decision {
	switch {
	case !targetIsRolledOut(v, r):
		return stayRollingOut(v, r, stay())
	case awaitsOnlyPods(v, r):
		return finish(v, r)
	}
	return stayRollingOut(v, r, startVerify(v, r, record.VerifyStable))
}

// awaitsOnlyPods reports whether the target lacks nothing but its pods in order to be good. Each gate that comes after the rollout has its say here.
func awaitsOnlyPods(v *view, r *record.Record) bool {
	return r.Stage.Traits().Promoted && r.UnderWay() && !verifyIsDue(v, r)
}

// finish makes the target the good revision.
func finish(v *view, r *record.Record) decision {
	r.Good, r.Config.Good = running(v, r)
	r.Unverified, r.Finished = "", v.Now
	d := decision{to: record.Complete, outcome: record.Succeeded}
	if v.App.Spec.PostDeploy() != nil && !r.SkipGates {
		d.to = record.PostDeploy
	}
	return d.saying(appv1.EventReleased, "Revision %s is fully rolled out", r.Name())
}

// stayRollingOut adds to a decision to stay: the canary stays too, and with autoRollback all the processes go back if
// one runs out of time. Only an unfinished revision is rolled back, as a later crash has other causes.
func stayRollingOut(v *view, r *record.Record, d decision) decision {
	idle := v.App.Spec.Stopped || v.stable != nil && v.stable.Wanted == 0
	d.canary = r.Step.Index > 0 && r.Step.Index <= len(v.steps) && !idle
	if d.to != "" || !v.App.Main().Rollout.AutoRollback || !canGoBack(r) || v.stable == nil {
		return d
	}
	if onlyCanaryServes := d.canary && v.stable.Available == 0; onlyCanaryServes {
		return d
	}
	for _, p := range v.App.Processes {
		w := v.Workload(p.Workload)
		if w == nil || w.Revision() != r.Target.ID || !w.TimedOut(v.Pods[w.UID], v.Now) {
			continue
		}
		// After a quick retry, the workload still shows the deadline that the attempt before passed.
		earliest := r.Target.Started.Add(workload.ProgressDeadline(p.Rollout.ProgressDeadlineSeconds))
		if r.Target.Attempt == 1 || !v.isAhead(earliest) {
			return fail(v, r, appv1.ReasonRolledBack, "it did not roll out in time. %s", diagnose.Delay(w, v.Pods))
		}
		d = d.until(earliest)
	}
	return d
}
