package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/workload"
)

// readinessChecks run in order, deepest cause first. The first to fail gives the
// reason and the message; an app that passes all of them is ready.
var readinessChecks = []func(Observation) *Cause{
	notBeingDeleted,
	notPaused,
	childrenApplied,
	notRestoring,
	notStopped,
	configPresent,
	claimsKept,
	checksValid,
	releaseNotHeld,
	workloadsRolledOut,
	childrenWell,
	companionsReady,
}

func rootCause(o Observation) Cause {
	for _, check := range readinessChecks {
		if cause := check(o); cause != nil {
			return *cause
		}
	}
	cause := Cause{Phase: appv1.PhaseReady, Reason: appv1.ReasonRolledOut, Message: "All replicas are ready"}
	if main := o.main(); main.Partition > 0 {
		cause.Reason, cause.Message = appv1.ReasonPartitioned, fmt.Sprintf("%d of %d replicas are updated, as far as the partition of %d allows; "+
			"the revision is good once you lower spec.statefulSet.updateStrategy.rollingUpdate.partition to 0", main.Updated, main.Wanted, main.Partition)
	} else if main.NoNodes {
		cause.Message = "No node fits at present, so there are no pods"
	}
	return cause
}

func notBeingDeleted(o Observation) *Cause {
	if o.App.DeletionTimestamp == nil {
		return nil
	}
	cause := &Cause{Phase: appv1.PhaseTerminating, Reason: appv1.ReasonTerminating, Message: "The AppService is being deleted"}
	if o.PreDeleteJob != "" {
		cause.Message += ", once its preDelete hook, Job " + o.PreDeleteJob + ", has ended"
	}
	if o.Failure != nil {
		cause.Message += ". " + o.Failure.Message
	}
	return cause
}

func notPaused(o Observation) *Cause {
	if !o.App.Spec.Paused {
		return nil
	}
	return &Cause{Phase: appv1.PhasePaused, Reason: appv1.ReasonPaused, Message: "spec.paused is set, so the spec is not being applied"}
}

func notStopped(o Observation) *Cause {
	if !o.App.Spec.Stopped {
		return nil
	}
	for _, p := range o.App.Processes {
		w := workload.Of(o.Children[p.Workload])
		if w == nil {
			continue
		}
		if w.Replicas > 0 || w.ActiveJobs > 0 {
			return diagnose.Progressing(appv1.ReasonRollingOut, "Waiting for the pods to stop")
		}
		if _, cause := diagnose.StuckTerminating(o.Pods[w.UID], o.Now); cause != nil {
			return cause
		}
	}
	return &Cause{Phase: appv1.PhaseStopped, Reason: appv1.ReasonStopped, Message: "spec.stopped is set, so no pods run"}
}

func childrenApplied(o Observation) *Cause { return o.Failure }

// rolloutCause says why a workload is not rolled out, or returns nil.
func rolloutCause(w *workload.Workload, newest workload.Group, now time.Time) *Cause {
	switch {
	case !w.Observed && newest.Refusal == "":
		// Its conditions and counts still describe the spec before.
		return diagnose.Progressing(appv1.ReasonRollingOut, "Waiting for the rollout to start")
	case w.Paused:
		return &Cause{Phase: appv1.PhaseDegraded, Reason: appv1.ReasonDeploymentPaused, Stalled: true,
			Message: "Someone paused the Deployment; run: kubectl rollout resume deployment/" + w.Name}
	case w.RolledOut, w.Partition > 0:
		return nil
	case w.NoNodes:
		return diagnose.NoNodes(w)
	}

	cause := cmp.Or(diagnose.Refused(w, newest), diagnose.Pods(newest.Pods), diagnose.SlowStart(newest.Pods, now), olderPodsCause(w, newest))
	if cause == nil && !slices.ContainsFunc(newest.Pods, workload.IsActive) {
		// A workload that replaces its pods without overlap creates none until the old ones are gone.
		_, cause = diagnose.StuckTerminating(newest, now)
	}
	if cause == nil {
		cause = diagnose.Progressing(appv1.ReasonRollingOut, describeProgress(w))
	}
	if w.TimedOut(newest, now) {
		if cause.Phase != appv1.PhaseDegraded {
			cause.Reason = appv1.ReasonProgressDeadlineExceeded
		}
		cause.Phase, cause.Stalled = appv1.PhaseDegraded, true
		cause.Message = "The progress deadline has passed. " + cause.Message
	}
	return cause
}

// olderPodsCause says which pods of an earlier template are in the way, in a workload that does not replace them by itself.
func olderPodsCause(w *workload.Workload, pods workload.Group) *Cause {
	switch {
	case len(pods.Blocking) > 0:
		return diagnose.Progressing(appv1.ReasonRollingOut, fmt.Sprintf(
			"Pod %s is of an earlier template and not ready, which blocks the rollout; if it stays, run: kubectl delete pod %[1]s", pods.Blocking[0].Name))
	case len(pods.Starting) > 0:
		return diagnose.Progressing(appv1.ReasonRollingOut, fmt.Sprintf(
			"Pod %s is of an earlier template and not ready, which blocks the rollout. It may be recovering its data; if not, run: kubectl delete pod %[1]s", pods.Starting[0].Name))
	case w.OnDelete && len(pods.Older) > 0:
		return diagnose.Progressing(appv1.ReasonRollingOut, fmt.Sprintf(
			"%s; with updateStrategy OnDelete, run: kubectl delete pod %s", describeProgress(w), pods.Older[0].Name))
	case w.RefusalIsAnEvent:
		// It replaces pods one by one, and only while the others are ready.
		return diagnose.Pods(pods.Older)
	}
	return nil
}

func describeProgress(w *workload.Workload) string {
	switch {
	case w.Updated < w.Wanted:
		return fmt.Sprintf("%d of %d replicas are updated", w.Updated, w.Wanted)
	case w.Replicas > w.Wanted:
		return fmt.Sprintf("%d surplus replicas have yet to stop", w.Replicas-w.Wanted)
	case w.Ready >= w.Wanted && w.Available < w.Wanted:
		return fmt.Sprintf("%d of %d replicas are available; the others have been ready for less than minReadySeconds", w.Available, w.Wanted)
	default:
		return fmt.Sprintf("%d of %d replicas are available", w.Available, w.Wanted)
	}
}
