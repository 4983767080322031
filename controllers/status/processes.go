package status

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// workloadsRolledOut gives the worst cause among the processes, and of equal ones the first.
func workloadsRolledOut(o Observation) *Cause {
	var worst *Cause
	processes := o.App.Processes
	for _, p := range processes {
		prefix := ""
		if len(processes) > 1 {
			prefix = "Process " + p.Name + ": "
		}
		if cause := o.processCause(p, prefix); severity(cause) > severity(worst) {
			worst = cause
		}
	}
	return worst
}

func severity(cause *Cause) int {
	switch {
	case cause == nil:
		return 0
	case cause.Phase != appv1.PhaseDegraded:
		return 1
	case !cause.Stalled:
		return 2
	default:
		return 3
	}
}

// processCause says, after a prefix, why a process is not rolled out, or returns nil.
func (o Observation) processCause(p resolve.Process, prefix string) *Cause {
	w := workload.Of(o.Children[p.Workload])
	if w == nil || !w.Started && o.Pods[w.UID].Refusal == "" {
		return &Cause{Phase: appv1.PhasePending, Reason: appv1.ReasonDeploymentPending, Message: prefix + "Waiting for the " + p.Workload.Kind + " to start"}
	}
	cause := rolloutCause(w, o.Pods[w.UID], o.Now)
	if cause == nil || o.nodesAreGone(w) {
		return nil
	}
	remedy := rolloutRemedy(p, w, o.Pods[w.UID], cause)
	if !p.IsMain() {
		remedy = strings.ReplaceAll(remedy, "spec.", "spec.processes["+p.Name+"].")
	}
	cause.Message = prefix + cause.Message
	return withRemedy(cause, remedy)
}

// addProcesses adds nothing for an app that the rest of status describes in full.
func (o Observation) addProcesses(status *appv1ac.AppServiceStatusApplyConfiguration) {
	processes := o.App.Processes
	if len(processes) == 1 && o.App.Main().CronJob == nil {
		return
	}
	var ready, stopped int
	for _, p := range processes {
		line := o.processStatus(p)
		if *line.Ready {
			ready++
		} else if *line.Reason == appv1.ReasonStopped {
			stopped++
		}
		status.WithProcesses(line)
	}
	summary := fmt.Sprintf("%d/%d", ready, len(processes)-stopped)
	if stopped > 0 {
		summary += fmt.Sprintf(" (+%d stopped)", stopped)
	}
	status.WithProcessSummary(summary)
}

func (o Observation) processStatus(p resolve.Process) *appv1ac.ProcessStatusApplyConfiguration {
	line := appv1ac.ProcessStatus().WithName(p.Name).WithWorkload(p.Workload.Kind + "/" + p.Workload.Name)
	w, cause := workload.Of(o.Children[p.Workload]), o.processCause(p, "")
	switch {
	case w == nil:
	case p.Stopped && !w.Runs() && (cause == nil || w.Revision() == workload.NotStarted):
		cause = &Cause{Reason: appv1.ReasonStopped, Message: "It is stopped"}
	case w.Revision() == workload.NotStarted:
		cause = &Cause{Reason: appv1.ReasonDeploymentPending, Message: "Waiting for the app's first release"}
	}
	if line.WithReady(cause == nil); cause != nil {
		line.WithReason(cause.Reason).WithMessage(Truncate(cause.Message))
	}
	if w == nil {
		return line
	}
	if containers := w.Template.Spec.Containers; len(containers) > 0 {
		// An adopted or an earlier template may name its container otherwise.
		i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == p.ContainerName })
		line.WithImage(containers[max(i, 0)].Image)
	}
	if p.CronJob == nil {
		return line.WithReplicas(w.Wanted).WithReadyReplicas(w.Ready)
	}
	runs := o.runsOf(w)
	line.LastSuccess, line.LastFailure = runs.lastSuccess, runs.lastFailure
	if runs.failedJob != "" {
		line.WithFailedJob(runs.failedJob).WithFailure(Truncate(runs.failure))
	}
	return line
}
