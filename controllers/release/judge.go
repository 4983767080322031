package release

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
)

// failOnRestart fails the release if a container has ended during the step. One that
// is ready between crashes would otherwise outlast any hold.
func (d *decision) failOnRestart(canary *appsv1.Deployment) {
	if canary == nil || d.Record.StepBegan.IsZero() {
		return
	}
	for _, pod := range d.Pods[canary.UID].Pods {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			exit := container.LastTerminationState.Terminated
			if exit != nil && pod.DeletionTimestamp == nil && exit.FinishedAt.After(d.Record.StepBegan) {
				d.fail(appv1.ReasonReleaseAborted, "at canary %s, container %s of pod %s ended with exit code %d (%s)",
					d.describeStep(), container.Name, pod.Name, exit.ExitCode, exit.Reason)
				return
			}
		}
	}
}

// judge fails the release on a failed check. It returns a check that has no
// verdict, and whether that will last.
func (d *decision) judge() (open *appv1.CheckStatus, lasting bool) {
	d.Checks = nil
	for _, check := range d.App.Spec.Canary().Checks {
		answer := d.answer(check)
		if answer == nil {
			continue
		}
		verdict := appv1.CheckStatus{Name: check.Name}
		verdict.Result, verdict.Value = promql.Judge(check, *answer)
		d.Checks = append(d.Checks, verdict)
		if verdict.Result == appv1.CheckFailed && d.Record.Failure == nil {
			d.fail(appv1.ReasonReleaseAborted, "at canary %s, check %s was %s", d.describeStep(), check.Name, verdict.Value)
		}
		if verdict.Result == appv1.CheckUnknown && !lasting {
			open, lasting = &verdict, answer.Lasting
		}
	}
	return open, lasting
}

// answer returns a check's last answer about the canary's pods, if it is of this step.
func (d *decision) answer(check appv1.Check) *promql.Answer {
	live := d.canary()
	if live == nil || d.Record.StepBegan.IsZero() {
		return nil
	}
	var pods []string
	for _, pod := range d.Pods[live.UID].Pods {
		pods = append(pods, pod.Name)
	}
	if len(pods) == 0 {
		return nil
	}
	if answer := d.Answer(promql.Expand(check.Query, d.App, pods)); answer != nil && !answer.At.Before(d.Record.StepBegan) {
		return answer
	}
	return nil
}

func (d *decision) answeredSince(since time.Time) bool {
	for _, check := range d.App.Spec.Canary().Checks {
		if answer := d.answer(check); answer == nil || answer.At.Before(since) {
			return false
		}
	}
	return true
}
