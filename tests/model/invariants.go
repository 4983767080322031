package model

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// Moment says how far the operator has caught up with a Snapshot.
type Moment int

const (
	// Anytime is any state, also one in the middle of a pass.
	Anytime Moment = iota
	// AfterPass is a state that a whole pass has just left.
	AfterPass
	// AtRest is a state that lasts until a hold or a deadline ends.
	AtRest
)

// invariants each say how they are broken, or return "". One holds from its Moment on.
var invariants = []struct {
	from   Moment
	name   string
	broken func(*Run, Snapshot) string
}{
	{Anytime, "a failed revision gets no new pod until a person asks", (*Run).failedStaysOut},
	{Anytime, "no pod runs a revision before its hook has passed", (*Run).hookComesFirst},
	{Anytime, "no revision skips its canary", (*Run).canaryComesFirst},
	{Anytime, "two migrations never run at once", (*Run).oneHookAtATime},
	{Anytime, "no hook runs beside itself", (*Run).oneHookPodAtATime},
	{Anytime, "no pod runs beside a restore, or after one that has failed", (*Run).restoreRunsAlone},
	{Anytime, "no process goes back further than the last revision that it ran well", (*Run).goesNoFurtherBack},
	{Anytime, "the Service never has fewer ready pods than the strategy allows", (*Run).serviceKeepsItsPods},
	{Anytime, "nothing that a pod or a live Job refers to is pruned", (*Run).usedIsKept},
	{AfterPass, "a revision that has failed is not good until it has passed", (*Run).goodIsEarned},
	{AtRest, "a release ends, or says whom it waits for", (*Run).releaseEnds},
	{AtRest, "when no pod serves, status and the metrics say so", (*Run).outageShows},
	{Anytime, "a canary that fails its check or its verify hook goes no further", (*Run).badCanaryStaysOut},
	{AfterPass, "postDeploy runs only for a revision that all the pods have had", (*Run).postDeployComesLast},
	{AfterPass, "no user reaches a canary before its verify hook has passed", (*Run).verifyComesFirst},
	{AfterPass, "Ready is true only when it is", (*Run).readyIsTrue},
	{AfterPass, "every Service port leads to a port that its pods declare", (*Run).portsLeadToPods},
	{AfterPass, "with blue/green, the Service leads to one version", (*Run).oneVersionServes},
	{Anytime, "under a freeze, no new code starts and no step ends", (*Run).freezeHolds},
	{AfterPass, "at weight 0, no ordinary request reaches the canary, and no worker runs it", (*Run).previewIsHidden},
	{Anytime, "a worker that crashes in the canary gets no further", (*Run).crashingWorkerStaysOut},
	{AtRest, "at a step, the header leads to the canary", (*Run).headerLeadsToCanary},
	{AtRest, "each failure is told, whenever the operator dies", (*Run).failuresAreTold},
	{AtRest, "the Service leads to pods", (*Run).serviceLeadsToPods},
	{AtRest, "a stopped app or process reaches zero pods", (*Run).stoppedHasNoPods},
	{AtRest, "an abort ends the release", (*Run).abortIsObeyed},
	{AtRest, "a rollback brings back the revision that it names", (*Run).rollbackIsObeyed},
	{AtRest, "a class's edit reaches an app that is well", (*Run).classIsCurrent},
	{AtRest, "after a failure, the good revision serves alone", (*Run).goodServesAfterFailure},
	{AtRest, "a deleted child comes back", (*Run).childrenExist},
	{AtRest, "no pod lacks its files or its claim", (*Run).volumesExist},
	{AtRest, "the route leads to pods", (*Run).routeLeadsToPods},
	{AtRest, "an edit of the Secret reaches the pods", (*Run).secretIsCurrent},
}

// Check returns an error if a Snapshot breaks an invariant. A World calls it with every state that it can show.
func (r *Run) Check(now Snapshot, moment Moment) error {
	r.learnGates(now)
	for _, invariant := range invariants {
		// The others that hold at rest take it that pods can run.
		if moment < invariant.from || invariant.from == AtRest && !strings.Contains(invariant.name, "no pod serves") && (r.out || isHalfRestored(now)) {
			continue
		}
		if how := invariant.broken(r, now); how != "" {
			return r.broken(invariant.name, how, now)
		}
	}
	r.learnOutcome(now, moment)
	return nil
}

// failedStaysOut allows only what Kubernetes does by itself: a ReplicaSet that is yet to
// be scaled down replaces a pod that it has lost.
func (r *Run) failedStaysOut(now Snapshot) string {
	if r.failed == "" || r.good == "" {
		return ""
	}
	runsFailed := func(in Snapshot, name string) bool {
		d := object.Get[*appsv1.Deployment](in.Children, name)
		return d != nil && workload.Of(d).Wanted > 0 && codeOf(&d.Spec.Template.Spec) == r.failed
	}
	for _, d := range object.All[*appsv1.Deployment](now.Children) {
		if runsFailed(now, d.Name) && !runsFailed(r.previous, d.Name) {
			return "Deployment " + d.Name + " was given " + r.failed
		}
	}
	return anyPod(now, func(pod *corev1.Pod) bool {
		hadSibling := slices.ContainsFunc(slices.Concat(r.previous.Pods, r.evicted), func(other *corev1.Pod) bool {
			return metav1.GetControllerOfNoCopy(other).UID == metav1.GetControllerOfNoCopy(pod).UID
		})
		return codeOf(&pod.Spec) == r.failed && !hadSibling && !runsFailed(r.previous, workload.ControllerOf(pod).Name)
	})
}

func (r *Run) hookComesFirst(now Snapshot) string {
	return anyPod(now, func(pod *corev1.Pod) bool {
		return r.spec.Hook && !r.passed[appv1.TaskPreDeploy].Has(codeOf(&pod.Spec))
	})
}

func (r *Run) canaryComesFirst(now Snapshot) string {
	return anyPod(now, func(pod *corev1.Pod) bool {
		code := codeOf(&pod.Spec)
		return (r.spec.Canary || r.spec.BlueGreen) && r.good != "" && !isCanary(pod) && !r.served.Has(code) && !r.canaried.Has(code) && !r.waived.Has(code)
	})
}

func (r *Run) oneHookAtATime(now Snapshot) string {
	running := slices.DeleteFunc(runningHooks(now), func(job *batchv1.Job) bool { return job.Labels[appv1.LabelTask] == appv1.TaskVerify })
	if len(running) > 1 {
		return running[0].Name + " and " + running[1].Name
	}
	return ""
}

func (r *Run) badCanaryStaysOut(now Snapshot) string {
	return anyPod(now, func(pod *corev1.Pod) bool {
		unverified := r.spec.Verify && (r.spec.Canary || r.spec.BlueGreen) && !r.passed[appv1.TaskVerify].Has(codeOf(&pod.Spec))
		return (unverified || r.spec.Check && misbehaves(&pod.Spec) && !r.waived.Has(codeOf(&pod.Spec))) && r.good != "" && !isCanary(pod) && !r.served.Has(codeOf(&pod.Spec))
	})
}

func (r *Run) postDeployComesLast(now Snapshot) string {
	for _, job := range runningHooks(now) {
		if job.Labels[appv1.LabelTask] == appv1.TaskPostDeploy && !r.proven.Has(codeOf(&job.Spec.Template.Spec)) {
			return "see Job " + job.Name
		}
	}
	return ""
}

func (r *Run) verifyComesFirst(now Snapshot) string {
	service := object.Get[*corev1.Service](now.Children, AppName)
	if !r.spec.Verify || service == nil || r.spec.Stopped {
		return ""
	}
	reached := readyPodsOf(service, now.Pods)
	return anyPod(now, func(pod *corev1.Pod) bool {
		return isCanary(pod) && slices.Contains(reached, pod) && !r.passed[appv1.TaskVerify].Has(codeOf(&pod.Spec))
	})
}

func (r *Run) rollbackIsObeyed(now Snapshot) string {
	from, to, _ := strings.Cut(now.App.Annotations[appv1.AnnotationRollback], "/")
	if release := now.App.Status.Release; release == nil || release.Revision != from || from == to || r.cannotRepair() || !r.spec.Rollback {
		return ""
	}
	if r.recordLost && r.retries > 0 {
		// The attempt that a retry began has its first name again.
		return ""
	}
	if !hasFailed(now.App) {
		return "its stage is " + string(now.App.Status.Release.Stage)
	}
	return anyPod(now, func(pod *corev1.Pod) bool { return workload.IsReady(pod) && codeOf(&pod.Spec) != r.named[to] })
}

// classIsCurrent leaves out a class whose rollout has halted at the app, or waits for its freeze.
func (r *Run) classIsCurrent(now Snapshot) string {
	if isReady(now.App) && r.spec.Zone != r.classZone && !r.frozen && pinOf(now).Failure.Revision == "" {
		return "the app has zone " + r.spec.Zone
	}
	return ""
}

func (r *Run) readyIsTrue(now Snapshot) string {
	if !isReady(now.App) {
		return ""
	}
	switch stable, workers := stablePods(now), workerPods(now); {
	case r.spec.Stopped || len(stable) != int(r.spec.Replicas) || len(workers) != r.spec.workers():
		return fmt.Sprintf("there are %d stable pods and %d workers", len(stable), len(workers))
	case r.spec.Verify && !r.passed[appv1.TaskVerify].Has(r.spec.code()):
		return "the verify hook has not passed"
	case r.spec.PostDeploy && !r.passed[appv1.TaskPostDeploy].Has(r.spec.code()) && !r.recordLost && now.App.Annotations[appv1.AnnotationRollback] == "":
		return "the postDeploy hook has not passed"
	case object.Get[*corev1.Service](now.Children, AppName) == nil:
		return "there is no Service"
	}
	return anyPod(now, func(pod *corev1.Pod) bool {
		return !isCanary(pod) && (!workload.IsReady(pod) || codeOf(&pod.Spec) != r.spec.code())
	})
}

// portsLeadToPods asks of each Service port that no ready pod gets traffic on a port that
// it does not declare, and that the pods which it is there for are not all cut off. A pod
// that lacks a port's name gets no traffic.
func (r *Run) portsLeadToPods(now Snapshot) string {
	if r.spec.Stopped {
		// The same pass has told all the pods to go.
		return ""
	}
	for _, service := range object.All[*corev1.Service](now.Children) {
		pods := readyPodsOf(service, now.Pods)
		for _, port := range service.Spec.Ports {
			lacking := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return declares(pod, port.TargetPort) })
			cutOff := len(lacking) == len(pods) && slices.ContainsFunc(lacking, func(pod *corev1.Pod) bool {
				return isCanary(pod) == (service.Name == now.App.TrackName(appv1.TrackCanary))
			})
			if cutOff || len(lacking) > 0 && port.TargetPort.Type == intstr.Int {
				return fmt.Sprintf("Service %s targets port %s of %s", service.Name, port.TargetPort.String(), lacking[0].Name)
			}
		}
	}
	return ""
}

func (r *Run) oneVersionServes(now Snapshot) string {
	service := object.Get[*corev1.Service](now.Children, AppName)
	if !r.spec.BlueGreen || service == nil || r.spec.Stopped {
		return ""
	}
	pods := readyPodsOf(service, now.Pods)
	return anyPod(now, func(pod *corev1.Pod) bool {
		return slices.Contains(pods, pod) && codeOf(&pod.Spec) != codeOf(&pods[0].Spec)
	})
}

func (r *Run) serviceLeadsToPods(now Snapshot) string {
	service := object.Get[*corev1.Service](now.Children, AppName)
	if service == nil || len(readyPodsOf(service, now.Pods)) > 0 {
		return ""
	}
	return anyPod(now, func(pod *corev1.Pod) bool { return isStable(pod) && workload.IsReady(pod) })
}

func (r *Run) stoppedHasNoPods(now Snapshot) string {
	return anyPod(now, func(pod *corev1.Pod) bool { return r.spec.Stopped || r.spec.WorkerStopped && isWorker(pod) })
}

func (r *Run) abortIsObeyed(now Snapshot) string {
	release := now.App.Status.Release
	if release == nil || now.App.Annotations[appv1.AnnotationAbort] != release.Revision || hasFailed(now.App) || r.spec.Class && pinOf(now).Revision.ID == "" {
		return ""
	}
	// A revision that is going to all pods can be aborted only in favour of another. A record that a freeze has begun midway knows none.
	goesToAll := release.Stage == appv1.StagePromoting || release.Stage == appv1.StageVerify && release.Step == 0
	if release.Stage == appv1.StageComplete || release.Stage == appv1.StagePostDeploy || goesToAll && (r.good == "" || r.good == r.spec.code() || !r.spec.Recorded() && release.GoodRevision == "") {
		return ""
	}
	return "its stage is " + string(release.Stage)
}

func (r *Run) goodServesAfterFailure(now Snapshot) string {
	restoreWaits := len(now.Restores) > 0 && r.refused == "ConfigMap"
	if !hasFailed(now.App) || r.good == "" || r.spec.Stopped || r.cannotRepair() || restoreWaits {
		return ""
	}
	if stable := stablePods(now); len(stable) != int(r.spec.Replicas) {
		return fmt.Sprintf("there are %d stable pods", len(stable))
	}
	slowWorkerStarts := slices.ContainsFunc(now.Pods, func(pod *corev1.Pod) bool { return isSlow(pod) && codeOf(&pod.Spec) != r.failed })
	// A revision can become good while its worker is idle, and with no autoRollback it stays for its users.
	goodWorkerCrashes := anyPod(now, func(pod *corev1.Pod) bool { return isWorker(pod) && isCrashing(pod) && codeOf(&pod.Spec) != r.failed }) != ""
	return anyPod(now, func(pod *corev1.Pod) bool {
		return (isCanary(pod) || !workload.IsReady(pod) || codeOf(&pod.Spec) == r.failed) && (!isWorker(pod) || !slowWorkerStarts && !goodWorkerCrashes)
	})
}

// cannotRepair reports whether the quota refuses a child that was deleted.
func (r *Run) cannotRepair() bool {
	for child := range r.deleted {
		if child.Kind == r.refused {
			return true
		}
	}
	return false
}

func (r *Run) childrenExist(now Snapshot) string {
	for _, kind := range []string{"Deployment", "Service"} {
		if child := (object.Ref{Kind: kind, Name: AppName}); now.Children[child] == nil && r.refused != kind && r.good != "" {
			return child.String() + " is missing"
		}
	}
	return ""
}

// volumesExist leaves out the deleted files of a revision that no record holds.
func (r *Run) volumesExist(now Snapshot) string {
	var pods []*corev1.PodSpec
	for _, pod := range now.Pods {
		pods = append(pods, &pod.Spec)
	}
	for _, job := range runningHooks(now) {
		pods = append(pods, &job.Spec.Template.Spec)
	}
	for _, pod := range pods {
		code := codeOf(pod)
		known := code == r.spec.code() || r.spec.Recorded() && code == r.good
		for _, volume := range missingVolumes(pod, now.Children) {
			if !r.deleted[volume] || known && r.refused != volume.Kind {
				return "a pod of " + code + " lacks " + volume.String()
			}
		}
	}
	return ""
}

func (r *Run) routeLeadsToPods(now Snapshot) string {
	route := object.Get[*gatewayv1.HTTPRoute](now.Children, AppName)
	serves := slices.ContainsFunc(now.Pods, func(pod *corev1.Pod) bool { return isStable(pod) && workload.IsReady(pod) })
	if route == nil || !serves || r.cannotRepair() {
		return ""
	}
	var backends []gatewayv1.HTTPBackendRef
	for _, rule := range route.Spec.Rules {
		backends = append(backends, rule.BackendRefs...)
	}
	for _, backend := range backends {
		if backend.Weight != nil && *backend.Weight == 0 {
			continue
		}
		service := object.Get[*corev1.Service](now.Children, string(backend.Name))
		if service == nil && backend.Name == AppName && r.refused == "Service" {
			continue
		}
		if service == nil || len(readyPodsOf(service, now.Pods)) == 0 ||
			!slices.ContainsFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return port.Port == *backend.Port }) {
			return fmt.Sprintf("nothing serves port %d of Service %s", *backend.Port, backend.Name)
		}
	}
	return ""
}

// secretIsCurrent leaves out the cases in which old pods rightly stay: their replacements
// cannot start, or the edit is part of a release that has not finished.
func (r *Run) secretIsCurrent(now Snapshot) string {
	// With no record, a restarted operator cannot tell whether the edit came together with a refused revision.
	forgotten := !r.spec.Recorded() && r.restarted && r.refused != ""
	if r.cannotRepair() || r.good == "" || forgotten {
		return ""
	}
	return anyPod(now, func(pod *corev1.Pod) bool {
		replacementsFail := slices.ContainsFunc(now.Pods, func(other *corev1.Pod) bool {
			return workload.ControllerOf(other) == workload.ControllerOf(pod) && !workload.IsReady(other)
		})
		return r.stale.Has(pod.UID) && !replacementsFail && (isReady(now.App) || !r.secretIsReleased)
	})
}
