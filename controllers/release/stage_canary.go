package release

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/workload"
)

// maxLosses is how often a step may begin again because it has lost a pod.
const maxLosses = 3

// canary takes one step. The good revision runs, with the canaries beside it. The stable
// pods' health plays no part: the target may be their fix.
//
//	the app is stopped, or not split by track    stay, with no canary
//	no pods and no good revision are left        Promoting
//	a container of a canary has restarted        Failed, with ReleaseAborted
//	a pod is lost                                the step begins again; the third time, Failed
//	a freeze comes before the step has begun     the step before, or Waiting
//	a person promotes in full                    Promoting, once verify has passed; for blue/green, the step has no hold and no checks
//	the pods are ready, and verify is due        VerifyCanary, which comes back here
//	the pods are ready                           the step begins, once the gateway knows of the header
//	a check fails more often than it may         Failed
//	no pods, or no answer, until the deadline    Failed
//	too few requests for a check                 stay, with no deadline
//	the hold is over, or a person promotes       the next step, once the checks have passed and nothing holds the app
//	that was the last step                       Promoting or, for blue/green, Switching
func canary(v *view, r *record.Record) decision {
	if d, suspended := suspendCanary(v, r); suspended {
		return d
	}
	canaries := trials(v, r)
	if why := cmp.Or(restartedContainer(v, r, canaries), noteLostPods(v, r, canaries)); why != "" {
		return abortCanary(v, r, why)
	}
	if v.holdOf(r).Waivable && r.Step.Began.IsZero() && !r.Step.HadBegun {
		return stepBack(v, r)
	}
	if isPromotedFully(v, r) && !awaitsVerify(v, r) && v.App.Spec.BlueGreen() == nil && v.holdOf(r).Level < hold.NoAdvance {
		return promote(v, r)
	}
	late := slices.IndexFunc(canaries, func(t trial) bool { return !podsAreReady(v, r, t) })
	if late < 0 && r.Step.Began.IsZero() {
		if hidesCanary(v, r) && verifyIsDue(v, r) {
			return startVerify(v, r, record.VerifyCanary).withCanary()
		}
		if at := v.network.RoutedAt(); v.App.Spec.Trial().Header != nil && r.Step.Index == 1 && v.isAhead(at) {
			wait := waitFor(appv1.ReasonCanaryStarting, "%s: waiting for the gateway to learn of its header", subject(v, r)).until(at)
			return untilDeadline(v, r, wait, "the route did not lead to it in time").withCanary()
		}
		r.Step.Began, r.Step.StuckSince, r.Step.Pods = v.Now, time.Time{}, readyPodsOf(v, canaries)
	}
	// Checks go on while pods come and go: a failing one need not wait for them.
	verdict := judge(v, r)
	var d decision
	switch {
	case verdict.failed != nil:
		return abortForCheck(v, r, verdict.failed)
	case late >= 0:
		pods := "its pods"
		if p := canaries[late].process; !p.IsMain() {
			pods += " of process " + p.Name
		}
		d = untilDeadline(v, r, waitFor(appv1.ReasonCanaryStarting, "%s: waiting for %s", subject(v, r), pods),
			pods+" were not ready in time. "+diagnose.Delay(canaries[late].live, v.Pods))
	case verdict.isOpen():
		d = awaitVerdict(v, r, verdict)
	default:
		d = holdStep(v, r, verdict)
	}
	d.checks = verdict.checks
	return d.withCanary()
}

// holdStep waits until the step's time is up and its checks have passed since, and then ends it.
func holdStep(v *view, r *record.Record, verdict verdict) decision {
	if verdict.answeredSince(r.Step.Began) {
		r.Step.StuckSince = time.Time{}
	}
	var d decision
	end, held := r.Step.Began, v.holdOf(r)
	switch step := v.steps[r.Step.Index-1]; {
	case held.Waivable:
		return decision{wait: &Wait{held.Reason, subject(v, r) + ". " + held.Message, held.Stalled}}
	case isPromotedFully(v, r), v.App.Annotations[appv1.AnnotationPromote] == fmt.Sprintf("%s/%d", r.Name(), r.Step.Index):
		d = waitFor(appv1.ReasonCanaryRunning, "%s: promoted, once its checks answer", subject(v, r))
	case step.Hold == nil:
		return waitFor(appv1.ReasonAwaitingPromotion, "%s; to go on: kubectl appservice promote %s", subject(v, r), v.App.Name)
	default:
		end = end.Add(step.Hold.Duration)
		d = waitFor(appv1.ReasonCanaryRunning, "%s, until %s", subject(v, r), end.UTC().Format(time.RFC3339)).until(end)
	}
	switch {
	case v.isAhead(end) || !verdict.answeredSince(end) || held.Level >= hold.NoAdvance:
		return d
	case r.Step.Index < len(v.steps):
		return enterStep(v, r, r.Step.Index+1)
	case v.App.Spec.BlueGreen() != nil:
		r.Step.Switched = true
		return moveTo(record.Switching).saying(appv1.EventTrafficSwitched, "All traffic goes to revision %s", r.Name())
	}
	return promote(v, r)
}

// untilDeadline waits, and fails the release once the step has been stuck for the progress deadline.
func untilDeadline(v *view, r *record.Record, wait decision, why string) decision {
	if r.Step.StuckSince.IsZero() {
		r.Step.StuckSince = v.Now
	}
	if deadline := r.Step.StuckSince.Add(workload.ProgressDeadline(v.App.Main().Rollout.ProgressDeadlineSeconds)); v.isAhead(deadline) {
		return wait.until(deadline)
	}
	return abortCanary(v, r, why)
}

func abortCanary(v *view, r *record.Record, why string) decision {
	return fail(v, r, appv1.ReasonReleaseAborted, "%s, %s", place(v, r), why)
}

// podsAreReady reports whether a canary has the step's pods, and can be given its traffic. For the
// step to begin, the pass must also see them all, and they must have the target's config.
func podsAreReady(v *view, r *record.Record, t trial) bool {
	if t.live == nil || t.live.Wanted != t.replicas || !t.live.RolledOut || v.isAhead(v.network.RoutableAt()) {
		return false
	}
	return !r.Step.Began.IsZero() || len(v.readyPods(t.live)) >= int(t.replicas) &&
		t.live.Template.Annotations[appv1.AnnotationConfigHash] == r.Config.Target[t.process.Name].Annotation
}

// restartedContainer names a container that has ended during the step, or returns "". One that is ready between crashes would
// otherwise outlast any hold. A worker takes work whether or not it is ready, so its crash counts from the release's start.
func restartedContainer(v *view, r *record.Record, canaries []trial) string {
	for _, t := range canaries {
		since, of := r.Step.Began, ""
		if !t.process.IsMain() {
			// A pod's times are whole seconds.
			since, of = r.Target.Started.Add(-time.Second), " of process "+t.process.Name
		}
		if t.live == nil || since.IsZero() {
			continue
		}
		for _, pod := range v.Pods[t.live.UID].Pods {
			for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
				if exit := container.LastTerminationState.Terminated; exit != nil && pod.DeletionTimestamp == nil && exit.FinishedAt.After(since) {
					return fmt.Sprintf("container %s of pod %s%s ended with exit code %d (%s)", container.Name, pod.Name, of, exit.ExitCode, exit.Reason)
				}
			}
		}
	}
	return ""
}

// noteLostPods has the step begin again if one of its pods has gone or turned unready, and says
// so if that keeps happening. Pods that are scaled away are no loss.
func noteLostPods(v *view, r *record.Record, canaries []trial) string {
	if r.Step.Began.IsZero() || slices.ContainsFunc(canaries, func(t trial) bool { return t.live != nil && !t.live.Observed }) {
		return ""
	}
	now, wanted := readyPodsOf(v, canaries), 0
	for _, t := range canaries {
		if t.live != nil {
			wanted += int(t.live.Wanted)
		} else {
			wanted += len(r.Step.Pods)
		}
	}
	if sets.New(r.Step.Pods...).Intersection(sets.New(now...)).Len() >= min(len(r.Step.Pods), wanted) {
		r.Step.Pods = now
		return ""
	}
	// A long hold may well meet a node drain now and then.
	if v.Now.Sub(r.Step.Began) > workload.ProgressDeadline(nil) {
		r.Step.Losses = 0
	}
	restartStep(r)
	if r.Step.Losses++; r.Step.Losses < maxLosses {
		return ""
	}
	return fmt.Sprintf("its pods were evicted, deleted or turned unready %d times", r.Step.Losses)
}

func readyPodsOf(v *view, canaries []trial) (names []string) {
	for _, t := range canaries {
		names = append(names, v.readyPods(t.live)...)
	}
	return names
}
