package status

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/workload"
)

// readinessChecks run in order, deepest cause first. The first to object gives the
// reason and the message; an app that passes all of them is ready.
var readinessChecks = []func(Observation) *Cause{
	notBeingDeleted,
	notPaused,
	childrenApplied,
	notStopped,
	configPresent,
	released,
	deploymentRolledOut,
	routeAccepted,
}

func rootCause(o Observation) Cause {
	for _, check := range readinessChecks {
		if cause := check(o); cause != nil {
			return *cause
		}
	}
	return Cause{Phase: appv1.PhaseReady, Reason: appv1.ReasonRolledOut, Message: "All replicas are ready"}
}

func notBeingDeleted(o Observation) *Cause {
	if o.App.DeletionTimestamp == nil {
		return nil
	}
	cause := &Cause{Phase: appv1.PhaseTerminating, Reason: appv1.ReasonTerminating, Message: "The AppService is being deleted"}
	if o.Farewell != "" {
		cause.Message += ", once its preDelete hook, Job " + o.Farewell + ", has ended"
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
	if deployment := o.deployment(); deployment != nil && deployment.Status.Replicas > 0 {
		return progressing(appv1.ReasonRollingOut, "Waiting for the pods to stop")
	}
	return &Cause{Phase: appv1.PhaseStopped, Reason: appv1.ReasonStopped, Message: "spec.stopped is set, so no pods run"}
}

func childrenApplied(o Observation) *Cause { return o.Failure }

func deploymentRolledOut(o Observation) *Cause {
	deployment := o.deployment()
	if deployment == nil || deployment.Status.ObservedGeneration == 0 {
		return &Cause{Phase: appv1.PhasePending, Reason: appv1.ReasonDeploymentPending,
			Message: "Waiting for the Deployment to start"}
	}
	return rolloutCause(deployment, o.Pods[deployment.UID], o.Now)
}

// rolloutCause says why a Deployment is not rolled out, or returns nil.
func rolloutCause(deployment *appsv1.Deployment, newest workload.Group, now time.Time) *Cause {
	switch {
	case !workload.Observed(deployment):
		// Its conditions and counts still describe the spec before.
		return progressing(appv1.ReasonRollingOut, "Waiting for the rollout to start")
	case deployment.Spec.Paused:
		return &Cause{Phase: appv1.PhaseDegraded, Reason: appv1.ReasonDeploymentPaused, Stalled: true,
			Message: "Someone paused the Deployment; run: kubectl rollout resume deployment/" + deployment.Name}
	case workload.RolledOut(deployment):
		return nil
	}

	cause := podsRefused(deployment)
	if cause == nil {
		cause = podsCause(newest.Pods)
	}
	if cause == nil {
		cause = progressing(appv1.ReasonRollingOut, describeProgress(deployment))
	}
	if workload.DeadlineExceeded(deployment, newest, now) {
		if cause.Phase != appv1.PhaseDegraded {
			cause.Reason = appv1.ReasonProgressDeadlineExceeded
		}
		cause.Phase, cause.Stalled = appv1.PhaseDegraded, true
		cause.Message = "The progress deadline has passed. " + cause.Message
	}
	return cause
}

func podsRefused(deployment *appsv1.Deployment) *Cause {
	if refusal := workload.Condition(deployment, appsv1.DeploymentReplicaFailure); refusal.Status == corev1.ConditionTrue {
		return degraded(appv1.ReasonPodsRefused, refusal.Message)
	}
	return nil
}

func describeProgress(deployment *appsv1.Deployment) string {
	have, want := deployment.Status, workload.Wanted(deployment)
	switch {
	case have.UpdatedReplicas < want:
		return fmt.Sprintf("%d of %d replicas are updated", have.UpdatedReplicas, want)
	case have.Replicas > want:
		return fmt.Sprintf("%d surplus replicas have yet to stop", have.Replicas-want)
	default:
		return fmt.Sprintf("%d of %d replicas are available", have.AvailableReplicas, want)
	}
}

func progressing(reason, message string) *Cause {
	return &Cause{Phase: appv1.PhaseProgressing, Reason: reason, Message: message}
}

func degraded(reason, message string) *Cause {
	return &Cause{Phase: appv1.PhaseDegraded, Reason: reason, Message: message}
}
