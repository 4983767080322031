package release

import (
	"slices"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// promoting gives the target to all the processes. A canary goes on serving until they can.
//
//	rolled out, and verify is due            VerifyStable, which comes back here
//	rolled out                               the target is good: PostDeploy, or Complete with no such hook or no gates
//	a process has failed, and has no pods    stay, stalled; with autoRollback, only until the deadline
//	only the canary has pods                 stay, until the autoscaler gives the stable side some
//	a process runs out of time               with autoRollback, Failed, with RolledBack; otherwise stay
//
// The event targetRolledOut usually finishes the release first, as newer code must not overtake one that is done.
func promoting(v *view, r *record.Record) decision {
	if slices.ContainsFunc(v.App.Processes, func(p resolve.Process) bool { return p.Stopped || p.Replicas == 0 }) {
		r.RanWell = r.RanWell || runsWell(v, r)
	}
	switch {
	case onlyCanaryHasPods(v, r):
		return stayRollingOut(v, r, waitFor(appv1.ReasonAwaitingScaleUp,
			"The canary has the traffic, and the autoscaler has left %s no pod; the release ends once that is scaled up", v.stable.Ref))
	case !targetIsRolledOut(v, r):
		return stayRollingOut(v, r, awaitFailedProcess(v, r))
	case awaitsOnlyPods(v, r):
		return finish(v, r)
	}
	return stayRollingOut(v, r, startVerify(v, r, record.VerifyStable))
}

// awaitFailedProcess is for a process that has failed on the target and then lost its pods, so that none shows the fault.
func awaitFailedProcess(v *view, r *record.Record) decision {
	i := slices.IndexFunc(v.App.Processes, func(p resolve.Process) bool {
		w := v.Workload(p.Workload)
		return r.Failing.Revision == r.Target.ID && slices.Contains(r.Failing.Processes, p.Name) && w != nil && w.IsIdle(p)
	})
	if i < 0 || v.App.Spec.Stopped {
		return stay()
	}
	p := v.App.Processes[i]
	d := waitFor(appv1.ReasonProcessFailed, "Process %s failed on revision %s and has no pods now, so the release cannot finish; start it again, release a fix, or abort", p.Name, r.Name())
	switch deadline := r.Target.Started.Add(workload.ProgressDeadline(p.Rollout.ProgressDeadlineSeconds)); {
	case !v.App.Main().Rollout.AutoRollback || !canGoBack(r):
		return d.stalled()
	case v.isAhead(deadline):
		return d.until(deadline)
	}
	return fail(v, r, appv1.ReasonRolledBack, "process %s failed on it, and has had no pods since", p.Name)
}

// awaitsOnlyPods reports whether the target lacks nothing but its pods in order to be good. Each gate that comes after the rollout has its say here.
func awaitsOnlyPods(v *view, r *record.Record) bool {
	return r.Stage.Traits().Promoted && r.UnderWay() && !verifyIsDue(v, r)
}

// finish makes the target the good revision.
func finish(v *view, r *record.Record) decision {
	owed := r.Owed
	if r.Good == nil || r.Good.ID != r.Target.ID {
		owed = nil
	}
	r.Good, r.Config.Good = running(v, r)
	r.Provisional, r.Owed, r.Unverified, r.Finished = nil, nil, "", v.Now
	d := decision{to: record.Complete, outcome: record.Succeeded}
	if v.App.Spec.HasHook(appv1.HookPostDeploy) && (!r.SkipGates || owed != nil) {
		d.to = record.PostDeploy
	}
	if owed != nil && len(owed.Jobs) > 0 {
		r.Passed.Jobs = owed.Jobs
	}
	if owed != nil && owed.Job.Name != "" {
		// The good revision is back, and its hook stands where it was left.
		r.Target.Attempt, r.Job = owed.Attempt, owed.Job
	}
	return d.saying(appv1.EventReleased, "Revision %s is fully rolled out", r.Name())
}

// stayRollingOut adds to a decision to stay: the canary stays too, and with autoRollback all the processes go back if
// one runs out of time. Only an unfinished revision is rolled back, as a later crash has other causes.
func stayRollingOut(v *view, r *record.Record, d decision) decision {
	idle := v.App.Spec.Stopped || v.stable != nil && v.stable.Wanted == 0 && !onlyCanaryHasPods(v, r)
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
		if r.Target.Attempt == 1 || w.NoNodes || !v.isAhead(earliest) {
			return fail(v, r, appv1.ReasonRolledBack, "it did not roll out in time. %s", diagnose.Delay(w, v.Pods))
		}
		d = d.until(earliest)
	}
	return d
}
