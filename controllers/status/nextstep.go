package status

import (
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
)

// nextSteps says what to do about each reason. NAME stands for the app, and WORKLOAD for the one at fault.
var nextSteps = map[string]string{
	appv1.ReasonImagePullBackOff:         "check the image's name and tag, and spec.pod.imagePullSecrets",
	appv1.ReasonCrashLoopBackOff:         "kubectl appservice logs NAME --previous",
	appv1.ReasonOOMKilled:                "raise spec.resources.limits.memory",
	appv1.ReasonConfigMissing:            "create what is missing; the app then recovers by itself",
	appv1.ReasonUnschedulable:            "lower spec.resources.requests, loosen the placement in spec.pod, or add a node",
	appv1.ReasonPodsRefused:              "change the spec, or the quota or policy, as the message says",
	appv1.ReasonPodsNotReady:             "kubectl appservice logs NAME, and check that the app listens on its first port",
	appv1.ReasonProgressDeadlineExceeded: "kubectl describe a pod above, and read its Events",
	appv1.ReasonChildRejected:            "fix the field that the message names; kubectl appservice diff checks a fix",
	appv1.ReasonNameTaken:                "delete or rename that object, or move it in with kubectl appservice import",
	appv1.ReasonAPIMissing:               "install the CRD; the app then recovers by itself",
	appv1.ReasonClassMissing:             "kubectl get appserviceclass, for the names that exist",
	appv1.ReasonClassInvalid:             "ask the class's owner to correct it; the app then starts by itself",
	appv1.ReasonRouteRejected:            "check spec.route.parentRefs, and the Gateway's allowedRoutes",
	appv1.ReasonRouteUnresolved:          "check that the Service has ready pods, and a protocol that the Gateway supports",
	appv1.ReasonSchedulingGated:          "check the controller that should remove the gate, or spec.pod.schedulingGates",
	appv1.ReasonVolumeFailed:             "check spec.pod.volumes and spec.storage, and the volume's driver",
	appv1.ReasonSandboxFailed:            "check the node's network plugin and container runtime, and spec.pod.runtimeClassName",
	appv1.ReasonPodsEvicted:              "raise spec.resources for what the message names, or check the node",
	appv1.ReasonPodsTerminating:          "check the finalizer's controller, or the node, that the message names",
	appv1.ReasonNodeLost:                 "kubectl describe the node that the message names",
	appv1.ReasonClaimLost:                "bring back the PersistentVolume, or delete the claim and restore a backup",
	appv1.ReasonClaimResizeFailed:        "kubectl describe the claim, and check the limits of its StorageClass",
	appv1.ReasonLoadBalancerFailed:       "change the ports or annotations that the load balancer refuses",
	appv1.ReasonAutoscalerFailed:         "kubectl describe the autoscaler, and check that no other one selects the same pods",
	appv1.ReasonBudgetFailed:             "check that no other workload's pods have the app's labels",
	appv1.ReasonMonitorRejected:          "correct spec.monitoring as the message says",
	appv1.ReasonFieldConflict:            "kubectl appservice owners NAME",
	appv1.ReasonDeploymentPaused:         "kubectl rollout resume WORKLOAD",
	appv1.ReasonWaitingForDependency:     "kubectl appservice status, for each app that the message names",
	appv1.ReasonHookFailed:               "fix the hook or the image, or: kubectl appservice retry NAME",
	appv1.ReasonReleaseAborted:           "fix or revert the spec, or: kubectl appservice retry NAME",
	appv1.ReasonVerifyFailed:             "fix the image or the hook, or: kubectl appservice retry NAME",
	appv1.ReasonRolledBack:               "fix or revert the spec, or: kubectl appservice retry NAME",
	appv1.ReasonAwaitingPromotion:        "kubectl appservice promote NAME, or abort",
	appv1.ReasonCheckUnknown:             "check that the canary gets traffic and is scraped, and try the query in Prometheus",
	appv1.ReasonAwaitingTraffic:          "send the canary more requests, or: kubectl appservice promote NAME --full",
	appv1.ReasonFrozen:                   "wait for the freeze to end, or: kubectl appservice promote NAME --full",
	appv1.ReasonInvalidSpec:              "correct the field that the message names; kubectl appservice render checks a fix",
	appv1.ReasonPaused:                   "remove spec.paused",
	appv1.ReasonRestoring:                "wait for the Job, or follow it with: kubectl appservice restore NAME",
	appv1.ReasonStopped:                  "remove spec.stopped",
}

// aboutStorage matches what the scheduler's volume plugins say of a claim.
var aboutStorage = regexp.MustCompile(`(?i)persistent ?volume|volume node affinity|volume zone|free storage`)

// NextStep says what to do about a Ready condition, or returns "". It is aimed at the
// additional process that the message is about, if there is one.
func NextStep(app *appv1.AppService, ready *metav1.Condition) string {
	next, target := nextSteps[ready.Reason], resolve.MainWorkload(app).Kind+"/"+app.WorkloadName()
	if ready.Reason == appv1.ReasonUnschedulable && aboutStorage.MatchString(ready.Message) {
		next = "kubectl describe the pod's claims, and check that their StorageClass exists and has a volume of that size and access mode for a node"
	}
	for _, process := range app.Status.Processes {
		if process.Name != resolve.MainProcess && IsAboutProcess(ready, process.Name) {
			target, next = process.Workload, strings.NewReplacer(
				"logs NAME", "logs NAME --process "+process.Name,
				"spec.resources", "spec.processes["+process.Name+"].resources",
			).Replace(next)
		}
	}
	return strings.NewReplacer("NAME", app.Name, "WORKLOAD", strings.ToLower(target)).Replace(next)
}

// IsAboutProcess reports whether Ready's message names a process as the one at fault.
func IsAboutProcess(ready *metav1.Condition, process string) bool {
	return strings.Contains(ready.Message, "Process "+process+": ")
}

// IsReleaseFailure reports whether a reason of Ready says how a release has failed.
func IsReleaseFailure(reason string) bool {
	return slices.Contains([]string{appv1.ReasonHookFailed, appv1.ReasonVerifyFailed, appv1.ReasonReleaseAborted, appv1.ReasonRolledBack}, reason)
}
