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
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// maxLosses is how often a step may begin again because it has lost a pod.
const maxLosses = 3

// canary takes one step. The good revision runs, with the canary beside it. The stable
// pods' health plays no part: the target may be their fix.
//
//	the app is stopped, or not split by track    stay, with no canary
//	no pods and no good revision are left        Promoting
//	a container of the canary has restarted      Failed, with ReleaseAborted
//	a pod is lost                                the step begins again; the third time, Failed
//	the pods are ready, and verify is due        VerifyCanary, which comes back here
//	the pods are ready                           the step begins
//	a check fails                                Failed
//	no pods, or no answer, until the deadline    Failed
//	the hold is over, or a person promotes       the next step, once the checks have passed and nothing holds the app
//	that was the last step                       Promoting or, for blue/green, Switching
func canary(v *view, r *record.Record) decision {
	if d, suspended := suspendCanary(v, r); suspended {
		return d
	}
	live := v.targetCanary(r)
	if why := cmp.Or(restartedContainer(v, r, live), noteLostPods(v, r, live)); why != "" {
		return abortCanary(v, r, why)
	}
	ready := podsAreReady(v, r, live)
	if ready && r.Step.Began.IsZero() {
		if hidesCanary(v, r) && verifyIsDue(v, r) {
			return startVerify(v, r, record.VerifyCanary).withCanary()
		}
		r.Step.Began, r.Step.StuckSince, r.Step.Pods = v.Now, time.Time{}, readyPods(v, live)
	}
	// Checks go on while pods come and go: a failing one need not wait for them.
	verdict := judge(v, r)
	var d decision
	switch {
	case verdict.failed != nil:
		return abortForCheck(v, r, verdict.failed)
	case !ready:
		d = untilDeadline(v, r, waitFor(appv1.ReasonCanaryStarting, "%s: waiting for its pods", subject(v, r)),
			"its pods were not ready in time. "+diagnose.Delay(live, v.Pods))
	case verdict.unknown != nil:
		d = awaitValue(v, r, verdict)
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
	end := r.Step.Began
	switch step := v.steps[r.Step.Index-1]; {
	case v.App.Annotations[appv1.AnnotationPromote] == fmt.Sprintf("%s/%d", r.Name(), r.Step.Index):
		d = waitFor(appv1.ReasonCanaryRunning, "%s: promoted, once its checks answer", subject(v, r))
	case step.Hold == nil:
		return waitFor(appv1.ReasonAwaitingPromotion, "%s; to go on: kubectl appservice promote %s", subject(v, r), v.App.Name)
	default:
		end = end.Add(step.Hold.Duration)
		d = waitFor(appv1.ReasonCanaryRunning, "%s, until %s", subject(v, r), end.UTC().Format(time.RFC3339)).until(end)
	}
	switch {
	case v.isAhead(end) || !verdict.answeredSince(end) || v.Hold.Level >= hold.NoAdvance:
		return d
	case r.Step.Index < len(v.steps):
		return enterStep(v, r, r.Step.Index+1)
	case v.App.Spec.BlueGreen() != nil:
		r.Step.Switched = true
		return moveTo(record.Switching).saying(appv1.EventTrafficSwitched, "All traffic goes to revision %s", r.Name())
	}
	return promote(r)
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

// podsAreReady reports whether the canary has the step's pods, and can be given its traffic. For the
// step to begin, the pass must also see them all, and they must have the target's config.
func podsAreReady(v *view, r *record.Record, live *workload.Workload) bool {
	if live == nil || live.Wanted != canaryReplicas(v, r) || !live.RolledOut || v.isAhead(v.network.RoutableAt()) {
		return false
	}
	return !r.Step.Began.IsZero() || len(readyPods(v, live)) >= int(live.Wanted) &&
		live.Template.Annotations[appv1.AnnotationConfigHash] == r.Config.Target[resolve.MainProcess].Annotation
}

// restartedContainer names a container that has ended during the step, or returns "". One that
// is ready between crashes would otherwise outlast any hold.
func restartedContainer(v *view, r *record.Record, live *workload.Workload) string {
	if live == nil || r.Step.Began.IsZero() {
		return ""
	}
	for _, pod := range v.Pods[live.UID].Pods {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if exit := container.LastTerminationState.Terminated; exit != nil && pod.DeletionTimestamp == nil && exit.FinishedAt.After(r.Step.Began) {
				return fmt.Sprintf("container %s of pod %s ended with exit code %d (%s)", container.Name, pod.Name, exit.ExitCode, exit.Reason)
			}
		}
	}
	return ""
}

// noteLostPods has the step begin again if one of its pods has gone or turned unready, and says
// so if that keeps happening. Pods that are scaled away are no loss.
func noteLostPods(v *view, r *record.Record, live *workload.Workload) string {
	if r.Step.Began.IsZero() || live != nil && !live.Observed {
		return ""
	}
	now, needed := readyPods(v, live), len(r.Step.Pods)
	if live != nil {
		needed = min(needed, int(live.Wanted))
	}
	if sets.New(r.Step.Pods...).Intersection(sets.New(now...)).Len() >= needed {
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

func readyPods(v *view, live *workload.Workload) (names []string) {
	if live == nil {
		return nil
	}
	for _, pod := range v.Pods[live.UID].Pods {
		if workload.IsReady(pod) {
			names = append(names, pod.Name)
		}
	}
	return names
}
