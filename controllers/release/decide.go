package release

import (
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// decision is one call of Decide.
type decision struct {
	Input
	Plan
	target Revision
	stable *appsv1.Deployment
}

// Decide returns what should run now.
func Decide(in Input) (Plan, error) {
	d := &decision{Input: in, stable: object.Get[*appsv1.Deployment](in.Live, in.App.Name)}
	d.spareRunningJobs()
	if !IsRecorded(in.App) {
		if d.neverStarted() {
			d.Wait = dependencies(in.App, in.Sibling)
			d.Held = d.Wait != nil || in.App.Spec.Stopped
		}
		return d.Plan, nil
	}
	var err error
	if d.Record, err = ReadRecord(in.App, in.Live); err != nil {
		return Plan{}, err
	}
	d.target = in.Target()
	d.followSpec()
	d.obeyCommands()
	d.advance()
	d.spareEndedJob()
	return d.Plan, nil
}

// followSpec brings the record up to date with the running pods and the spec.
func (d *decision) followSpec() {
	if d.Record == nil {
		d.Record = &Record{Version: recordVersion, Retry: d.App.Annotations[appv1.AnnotationRetry]}
	}
	r := d.Record
	// A template that all the pods run is the one to go back to, even if some are
	// down: at the first record, and when a newer one comes before it has finished.
	overtaken := r.Promoted && r.Failure == nil && r.Target != d.target.ID
	if (r.Good == nil && !r.Promoted || overtaken && r.Finished.IsZero()) && d.onOneTemplate() {
		r.Good = d.running()
	}
	if r.Promoted && r.Finished.IsZero() && r.Failure == nil && d.serving() && revisionOf(d.stable) == r.Target {
		r.Good, r.Finished = d.running(), d.Now
		d.decide(appv1.EventReleased, "Revision %s is fully rolled out", r.Name())
	}
	if r.Target != d.target.ID {
		d.start()
	}

	// A corrected hook is run afresh, and changed steps are taken from the first.
	hookChanged := !r.HookDone && r.HookHash != d.hookHash() && (r.Failure == nil || r.Failure.Reason == appv1.ReasonHookFailed)
	stepsChanged := r.Step > 0 && r.StepsHash != d.stepsHash() && r.Failure == nil
	if !r.Promoted && (hookChanged || stepsChanged) {
		d.nextAttempt()
	}
	if r.Step == 0 {
		r.StepsHash = d.stepsHash()
	}
}

func (d *decision) start() {
	r := d.Record
	first := r.Target == ""
	*r = Record{Version: recordVersion, Good: r.Good, Retry: r.Retry, Job: r.Job, Target: d.target.ID}
	d.nextAttempt()
	// No gate stands before a template that is known to be good, or already runs.
	known := r.Good != nil && r.Good.ID == r.Target
	r.Promoted = known || first && d.stable != nil && revisionOf(d.stable) == r.Target
	if known && first {
		r.Finished = d.Now
		return
	}
	d.decide(appv1.EventReleaseStarted, "Releasing revision %s, with image %s", r.Name(), d.App.Spec.Image)
}

// nextAttempt picks a name that no command or Job has yet, so that one left over
// from an earlier attempt does nothing.
func (d *decision) nextAttempt() {
	r := d.Record
	*r = Record{
		Version: recordVersion, Good: r.Good, Retry: r.Retry, Job: r.Job, Target: r.Target, HookDone: r.HookDone,
		Attempt: r.Attempt, Started: d.Now, HookHash: d.hookHash(), StepsHash: d.stepsHash(),
	}
	for r.Attempt++; ; r.Attempt++ {
		promoted, _, _ := strings.Cut(d.App.Annotations[appv1.AnnotationPromote], "/")
		if promoted != r.Name() && d.App.Annotations[appv1.AnnotationAbort] != r.Name() &&
			r.Job != d.hookJob() && object.Get[*batchv1.Job](d.Live, d.hookJob()) == nil {
			return
		}
	}
}

func (d *decision) obeyCommands() {
	r := d.Record
	if nonce := d.App.Annotations[appv1.AnnotationRetry]; nonce != "" && nonce != r.Retry {
		if r.Retry = nonce; r.Failure != nil {
			d.nextAttempt()
			d.decide(appv1.EventReleaseStarted, "Trying again, as revision %s", r.Name())
		}
	}
	if d.App.Annotations[appv1.AnnotationAbort] != r.Name() || r.Failure != nil || !r.Finished.IsZero() {
		return
	}
	if !r.Promoted {
		d.fail(appv1.ReasonReleaseAborted, "a person aborted it")
	} else if d.canGoBack() {
		d.fail(appv1.ReasonRolledBack, "a person aborted it")
	}
}

// advance takes the release through as many gates as are open.
func (d *decision) advance() {
	r := d.Record
	if r.Failure == nil && !r.Promoted {
		r.Promoted = d.mayStart() && d.runHook() && d.runCanary()
	}
	if r.Failure == nil && r.Promoted {
		d.promote()
	}
	if r.Failure != nil {
		d.Wait, d.Canary, d.Hook = &Wait{Note: *r.Failure, Stalled: true}, nil, ""
	}
	switch {
	case r.Promoted && r.Failure == nil:
	case r.Good != nil:
		d.Stable = r.Good
	case d.neverStarted():
		d.Held = true
	default:
		d.Stable = d.running()
	}
}

func (d *decision) mayStart() bool {
	if d.App.Spec.Stopped {
		// A step's time must not run out while it has no pods.
		d.Record.StepBegan, d.Record.StuckSince = time.Time{}, time.Time{}
		return false
	}
	if d.Record.Good == nil && d.neverStarted() {
		d.Wait = dependencies(d.App, d.Sibling)
	}
	// New pods could not start, but a canary that runs stays, and is judged.
	return d.Wait == nil && (!d.ConfigMissing || d.Record.Step > 0)
}

// promote watches over the stable pods as they take the target. Only an
// unfinished revision is rolled back: a later crash has other causes.
func (d *decision) promote() {
	r := d.Record
	d.keepCanary()
	if !r.Finished.IsZero() || !autoRollback(d.App) || !d.canGoBack() || d.stable == nil || revisionOf(d.stable) != r.Target {
		return
	}
	onlyCanaryServes := d.Canary != nil && d.stable.Status.AvailableReplicas == 0
	if workload.DeadlineExceeded(d.stable, d.Pods[d.stable.UID], d.Now) && !onlyCanaryServes {
		d.fail(appv1.ReasonRolledBack, "it did not roll out in time. %s", d.Fault(d.stable))
	}
}

func (d *decision) canGoBack() bool {
	return d.Record.Good != nil && d.Record.Good.ID != d.Record.Target
}

func (d *decision) neverStarted() bool { return d.stable == nil || revisionOf(d.stable) == NotStarted }

func (d *decision) onOneTemplate() bool {
	return !d.neverStarted() && workload.Observed(d.stable) &&
		d.stable.Status.UpdatedReplicas == d.stable.Status.Replicas && d.stable.Status.AvailableReplicas > 0
}

func (d *decision) serving() bool {
	return !d.neverStarted() && workload.RolledOut(d.stable) && workload.Wanted(d.stable) > 0
}

// running returns the template that the stable Deployment has: our own part of
// it, or all of it if it is only now being adopted.
func (d *decision) running() *Revision {
	id := revisionOf(d.stable)
	if id == d.target.ID {
		return &d.target
	}
	revision := NewRevision(object.Convert[corev1ac.PodTemplateSpecApplyConfiguration](d.stable.Spec.Template))
	if ours, err := appsv1ac.ExtractDeployment(d.stable, appv1.FieldManager); err == nil && id != "" &&
		ours.Spec != nil && ours.Spec.Template != nil && ours.Spec.Template.Spec != nil {
		revision.Template = ours.Spec.Template
	}
	if id != "" {
		revision.ID = id
	}
	return &revision
}

func (d *decision) fail(reason, format string, args ...any) {
	message := fmt.Sprintf("Revision %s (%s) failed: ", d.Record.Name(), d.App.Spec.Image) + strings.TrimSpace(fmt.Sprintf(format, args...))
	d.Record.Failure = &Note{reason, message}
	d.Decisions = append(d.Decisions, Note{appv1.EventReleaseFailed, message})
}

func (d *decision) decide(reason, format string, args ...any) {
	d.Decisions = append(d.Decisions, Note{reason, fmt.Sprintf(format, args...)})
}

func (d *decision) wait(reason, format string, args ...any) {
	d.Wait = &Wait{Note: Note{reason, fmt.Sprintf(format, args...)}}
}

func (d *decision) lookAgain(at time.Time) {
	if at.After(d.Now) && (d.Again.IsZero() || at.Before(d.Again)) {
		d.Again = at
	}
}
