package status

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/workload"
)

// released objects while a gate holds the target back, and adds what the pods
// behind that gate have to say.
func released(o Observation) *Cause {
	wait := o.Plan.Wait
	if wait == nil {
		return nil
	}
	cause := progressing(wait.Reason, wait.Message)
	if wait.Stalled {
		cause.Phase, cause.Stalled = appv1.PhaseDegraded, true
	}
	var deeper *Cause
	switch wait.Reason {
	case appv1.ReasonWaitingForDependency:
		cause.Phase = appv1.PhasePending
	case appv1.ReasonHookFailed:
		if job := o.hookJob(); job != nil {
			cause.Message += ". " + HowJobFailed(job, o.Pods[job.UID])
		}
	case appv1.ReasonHookRunning:
		if job := o.hookJob(); job != nil {
			deeper = fault(job, o.Pods[job.UID])
		}
	case appv1.ReasonCanaryStarting:
		if canary := o.canary(); canary != nil {
			deeper = fault(canary, o.Pods[canary.UID])
		}
	}
	// A long hold must not hide that the pods with most of the traffic are failing.
	if stable := o.deployment(); deeper == nil && !wait.Stalled && stable != nil {
		deeper = fault(stable, o.Pods[stable.UID])
	}
	if deeper != nil {
		return degraded(deeper.Reason, wait.Message+". "+deeper.Message)
	}
	return cause
}

// Fault says what is wrong with the pods of a Deployment or a Job, or "".
func Fault(child client.Object, pods workload.Pods) string {
	if cause := fault(child, pods[child.GetUID()]); cause != nil {
		return cause.Message
	}
	return ""
}

func fault(child client.Object, group workload.Group) *Cause {
	if deployment, ok := child.(*appsv1.Deployment); ok && podsRefused(deployment) != nil {
		return podsRefused(deployment)
	}
	if group.Refusal != "" {
		return degraded(appv1.ReasonPodsRefused, group.Refusal)
	}
	if cause := podsCause(group.Pods); cause != nil && cause.Phase == appv1.PhaseDegraded {
		return cause
	}
	return nil
}

// HowJobFailed gives a failed Job's exit code, or else the Job's own words.
func HowJobFailed(job *batchv1.Job, group workload.Group) string {
	end := workload.JobEnd(job)
	if end == nil {
		return ""
	}
	for _, pod := range group.Pods {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			exit := container.State.Terminated
			if pod.Status.Phase == corev1.PodFailed && exit != nil && exit.ExitCode != 0 && end.Reason != batchv1.JobReasonDeadlineExceeded {
				return fmt.Sprintf("Container %s ended with exit code %d (%s)", container.Name, exit.ExitCode, exit.Reason)
			}
		}
	}
	return end.Message
}

func (o Observation) hookJob() *batchv1.Job {
	if o.Plan.Record == nil {
		return nil
	}
	return object.Get[*batchv1.Job](o.Children, o.Plan.Record.Job)
}

func (o Observation) canary() *appsv1.Deployment {
	return object.Get[*appsv1.Deployment](o.Children, o.App.TrackName(appv1.TrackCanary))
}

// release describes what is on record, so that it shows while the app is paused too.
func (o Observation) release() *appv1ac.ReleaseStatusApplyConfiguration {
	record, _ := release.ReadRecord(o.App, o.Children)
	if record == nil {
		return nil
	}
	block := appv1ac.ReleaseStatus().WithRevision(record.Name()).WithStage(record.Stage())
	if record.Good != nil {
		block.WithGoodRevision(record.Good.ID)
	}
	if record.Job != "" {
		block.WithJob(record.Job)
	}
	if record.Step > 0 && record.Finished.IsZero() {
		block.WithStep(int32(record.Step))
	}
	if o.Plan.Canary != nil && record.Finished.IsZero() {
		block.WithTraffic(o.traffic())
	}
	for _, check := range o.Plan.Checks {
		block.WithChecks(appv1ac.CheckStatus().WithName(check.Name).WithResult(check.Result).WithValue(Truncate(check.Value)))
	}
	return block
}

func (o Observation) traffic() string {
	var canary, stable int32
	if deployment := o.canary(); deployment != nil {
		canary = deployment.Status.AvailableReplicas
	}
	if deployment := o.deployment(); deployment != nil {
		stable = deployment.Status.AvailableReplicas
	}
	pods := fmt.Sprintf("%d of %d pods", canary, canary+stable)
	switch {
	case release.SplitsTraffic(o.App, o.Children):
		return fmt.Sprintf("%d%% of the gateway's traffic, and %s", o.Plan.Canary.Weight, pods)
	case o.App.Spec.Route.Enabled():
		return pods + "; the share of pods decides for the gateway too, as the adopted pods have no track label"
	default:
		return pods
	}
}
