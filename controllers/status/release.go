package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/workload"
)

// checksValid fails before a release needs the checks, so that a fault shows with the edit that brings it.
func checksValid(o Observation) *Cause {
	if o.App.BadChecks == nil || o.Record != nil && o.Record.Stage == record.Failed {
		return nil
	}
	return &Cause{Phase: appv1.PhaseDegraded, Reason: appv1.ReasonInvalidSpec, Stalled: true,
		Message: "No release can start or go on: " + strings.ReplaceAll(o.App.BadChecks.Error(), "\n", "; ")}
}

// releaseNotHeld fails while a hook, a canary or a dependency holds the release back. If the pods that it
// waits for are failing, their fault becomes the reason. If they are only slow, the message says so.
func releaseNotHeld(o Observation) *Cause {
	wait := o.Plan.Wait
	if wait == nil {
		return nil
	}
	cause := diagnose.Progressing(wait.Reason, wait.Message)
	var deeper *Cause
	var awaited []*corev1.Pod
	switch job := o.hookJob(); {
	case wait.Reason == appv1.ReasonWaitingForDependency:
		cause.Phase = appv1.PhasePending
	case job != nil && (wait.Reason == appv1.ReasonHookFailed || wait.Reason == appv1.ReasonVerifyFailed):
		if how := diagnose.HowJobFailed(job, o.Pods[job.UID]); !strings.Contains(cause.Message, how) {
			cause.Message += ". " + how
		}
	case wait.Reason == appv1.ReasonHookRunning:
		for _, job := range object.All[*batchv1.Job](o.Children) {
			// A hook's pod need never be ready.
			awaited = append(awaited, slices.DeleteFunc(o.Pods[job.UID].All(), func(pod *corev1.Pod) bool { return pod.Status.Phase != corev1.PodPending })...)
		}
		if job != nil {
			deeper = diagnose.Fault(nil, o.Pods[job.UID])
		}
	case wait.Reason == appv1.ReasonCanaryStarting:
		for _, w := range workload.All(o.Children) {
			if w.IsCanary() {
				deeper, awaited = cmp.Or(deeper, diagnose.Fault(w, o.Pods[w.UID])), append(awaited, o.Pods[w.UID].Pods...)
			}
		}
	}
	// A long hold must not hide that the pods with most of the traffic are failing.
	if stable := o.main(); deeper == nil && stable != nil {
		deeper = diagnose.Fault(stable, o.Pods[stable.UID])
	}
	switch slow := cmp.Or(diagnose.Pods(awaited), diagnose.SlowStart(awaited, o.Now)); {
	case wait.Stalled:
		cause.Phase, cause.Stalled = appv1.PhaseDegraded, true
	case deeper != nil:
		cause = new(*deeper)
		cause.Message = wait.Message + ". " + deeper.Message
	case slow != nil:
		cause.Message += ". " + slow.Message
	}
	if cause.Reason == appv1.ReasonUnschedulable && mentions(cause, noVolume) {
		return withRemedy(cause, volumeRemedy)
	}
	if wait.Reason == appv1.ReasonCanaryStarting && (mentions(cause, noRoom) || mentions(cause, volumeInUse)) {
		return withRemedy(cause, "A canary runs beside all the stable pods; make room for it, or remove spec.rollout.canary")
	}
	return cause
}

func (o Observation) hookJob() *batchv1.Job {
	if o.Record == nil {
		return nil
	}
	return object.Get[*batchv1.Job](o.Children, o.Record.Job.Name)
}

// release describes what is on record, so that it shows while the app is paused too.
func (o Observation) release() *appv1ac.ReleaseStatusApplyConfiguration {
	r := o.Record
	if r == nil {
		return nil
	}
	block := appv1ac.ReleaseStatus().WithRevision(r.Name()).WithStage(r.Stage.Traits().Shown)
	if r.Good != nil {
		block.WithGoodRevision(ptr.Deref(r.Provisional, record.Provisional{Shown: r.Good.ID}).Shown)
	}
	if r.Job.Name != "" {
		block.WithJob(r.Job.Name)
	}
	if r.Step.Index > 0 && r.Finished.IsZero() {
		block.WithStep(int32(r.Step.Index))
	}
	if o.Plan.Canary != nil && !o.Routing.Draining {
		block.WithTraffic(o.traffic() + o.furtherTraffic())
	}
	for _, check := range o.Plan.Checks {
		block.WithChecks(appv1ac.CheckStatus().WithName(check.Name).WithResult(check.Result).WithValue(Truncate(check.Value)))
	}
	return block
}

// furtherTraffic says what the canary gets besides its share.
func (o Observation) furtherTraffic() (text string) {
	if o.Routing.ByHeader {
		header := o.App.Spec.Trial().Header
		text = fmt.Sprintf("; all requests with the header %s: %s", header.Name, truncateTo(header.Value, 100))
	}
	for _, p := range o.App.Processes {
		if replicas := o.Plan.Canary.Processes[p.Name]; replicas > 0 {
			text += fmt.Sprintf("; %d of the pods of process %s", replicas, p.Name)
		}
	}
	return text
}

func (o Observation) traffic() string {
	var canary, stable int32
	if w := o.canary(); w != nil {
		canary = w.Available
	}
	if w := o.main(); w != nil {
		stable = w.Available
	}
	pods := fmt.Sprintf("%d of %d pods", canary, canary+stable)
	switch {
	case o.Plan.Exposure == release.All:
		return "all traffic"
	case o.Routing.CanaryIsHidden:
		return "none yet, but through Service " + o.App.TrackName(appv1.TrackCanary)
	case o.Routing.Split:
		return fmt.Sprintf("%d%% of the gateway's traffic", o.Routing.Weight)
	case o.App.RoutesToMainService():
		return pods + "; the share of pods decides for the gateway too, as the adopted pods have no track label"
	default:
		return pods
	}
}
