package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// report is what `status` shows.
type report struct {
	Name      string                `json:"name"`
	Phase     appv1.Phase           `json:"phase"`
	Replicas  string                `json:"replicas,omitempty"`
	URL       string                `json:"url,omitempty"`
	Reason    string                `json:"reason"`
	Message   string                `json:"message"`
	Next      string                `json:"next,omitempty"`
	Release   *appv1.ReleaseStatus  `json:"release,omitempty"`
	Steps     []appv1.CanaryStep    `json:"steps,omitempty"`
	Notes     []string              `json:"notes,omitempty"`
	Warnings  []appv1.Warning       `json:"warnings,omitempty"`
	Processes []appv1.ProcessStatus `json:"processes,omitempty"`
	Class     *classReport          `json:"class,omitempty"`
	Children  []node                `json:"children,omitempty"`

	// causeFirst is set if the cause matters more than the failed release that is shown too.
	causeFirst bool
}

type node struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	State    string `json:"state,omitempty"`
	Children []node `json:"children,omitempty"`
}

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
	appv1.ReasonPaused:                   "remove spec.paused",
	appv1.ReasonRestoring:                "wait for the Job, or follow it with: kubectl appservice restore NAME",
	appv1.ReasonStopped:                  "remove spec.stopped",
}

// aboutStorage matches what the scheduler's volume plugins say of a claim.
var aboutStorage = regexp.MustCompile(`(?i)persistent ?volume|volume node affinity|volume zone|free storage`)

// releaseReasons are those of Ready that say how a release failed.
var releaseReasons = []string{appv1.ReasonHookFailed, appv1.ReasonVerifyFailed, appv1.ReasonReleaseAborted, appv1.ReasonRolledBack}

// HidesFailedRelease reports whether the release has failed, and Ready tells of something worse, such as an outage.
func HidesFailedRelease(app *appv1.AppService, ready *metav1.Condition) bool {
	release := app.Status.Release
	return release != nil && release.Stage == appv1.StageFailed && app.Status.Phase == appv1.PhaseDegraded && !slices.Contains(releaseReasons, ready.Reason)
}

// IsAboutProcess reports whether Ready's message names a process as the one at fault.
func IsAboutProcess(ready *metav1.Condition, process string) bool {
	return strings.Contains(ready.Message, "Process "+process+": ")
}

func readReport(ctx context.Context, s *connection.Session, name string) (*report, error) {
	stored, err := s.StoredApp(ctx, name)
	if err != nil {
		return nil, err
	}
	pin, err := preview.ReadClassPin(ctx, s, stored)
	if err != nil {
		return nil, err
	}
	app := pin.Fill(stored)
	r := &report{Name: name, Phase: app.Status.Phase, Replicas: app.Status.ReplicaSummary, URL: app.Status.URL, Release: app.Status.Release}
	r.Notes, r.Warnings, r.Processes = statusNotes(app.Status), app.Status.Warnings, app.Status.Processes
	r.Class = reportClass(stored, pin)
	if canary := app.Spec.Canary(); canary != nil {
		r.Steps = canary.Steps
	}
	if ready := meta.FindStatusCondition(app.Status.Conditions, appv1.ConditionReady); ready != nil && ready.ObservedGeneration == app.Generation {
		r.Reason, r.Message, r.Next = ready.Reason, ready.Message, NextStep(app, ready)
		r.causeFirst = HidesFailedRelease(app, ready)
	} else {
		r.Phase, r.Reason, r.Message = appv1.PhasePending, "NotObserved", "The operator has not seen the current spec"
		r.Next = "if this lasts, check that the operator runs and watches this namespace"
	}

	live, err := s.Children(ctx, resolve.App{AppService: app}, kinds.Children)
	if err != nil {
		return nil, err
	}
	for _, ref := range live.Refs() {
		child, err := treeOf(ctx, s, live[ref])
		if err != nil {
			return nil, err
		}
		r.Children = append(r.Children, child)
	}
	return r, nil
}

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

// treeOf returns a child with its pods, or with its Jobs and their pods.
func treeOf(ctx context.Context, s *connection.Session, child client.Object) (node, error) {
	top := node{Kind: object.LiveRef(child).Kind, Name: child.GetName(), State: stateOf(child)}
	runs, errs := s.RunsOf(ctx, child)
	for _, job := range runs {
		below, err := treeOf(ctx, s, job)
		top.Children, errs = append(top.Children, below), cmp.Or(errs, err)
	}
	pods, err := s.PodsOf(ctx, child)
	for _, pod := range pods {
		top.Children = append(top.Children, node{Kind: "Pod", Name: pod.Name, State: podState(&pod)})
	}
	return top, cmp.Or(errs, err)
}

// statusNotes returns one line each for backups, self-healing and right-sizing.
func statusNotes(status appv1.AppServiceStatus) []string {
	var notes []string
	when := func(at *metav1.Time) string {
		if at == nil {
			return "never"
		}
		return at.UTC().Format(time.RFC3339)
	}
	if backup := status.Backup; backup != nil {
		notes = append(notes, strings.TrimSpace(fmt.Sprintf("Backup: last succeeded %s, last failed %s. %s",
			when(backup.LastSuccess), when(backup.LastFailure), backup.Failure)))
	}
	if healing := status.SelfHealing; healing != nil {
		notes = append(notes, "Self-healing: "+healing.Message+". Isolated: "+cmp.Or(healing.Isolated, "none"))
	}
	if sizes := status.VerticalAutoscaling; sizes != nil {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(sizes.Recommended)) {
			pairs = append(pairs, fmt.Sprintf("%s requests %s, recommended %s", name, new(sizes.Requests[name]), new(sizes.Recommended[name])))
		}
		notes = append(notes, "Right-sizing: "+sizes.Message+strings.Join(pairs, "; "))
	}
	return notes
}

func stateOf(child client.Object) string {
	if w := workload.Of(child); w != nil && w.Selector != nil {
		return fmt.Sprintf("%d/%d ready, %d up to date", w.Ready, w.Wanted, w.Updated)
	}
	switch child := child.(type) {
	case *batchv1.Job:
		if end := workload.JobEnd(child); end != nil {
			return string(end.Type)
		}
		return "Running"
	case *batchv1.CronJob:
		if child.Spec.Suspend != nil && *child.Spec.Suspend {
			return "suspended"
		}
		return child.Spec.Schedule
	case *corev1.Service:
		words := []string{string(child.Spec.Type), child.Spec.ClusterIP}
		for _, port := range child.Spec.Ports {
			words = append(words, fmt.Sprintf("%d/%s", port.Port, port.Protocol))
		}
		return strings.Join(words, " ")
	case *corev1.PersistentVolumeClaim:
		return fmt.Sprintf("%s %s", child.Status.Phase, child.Spec.Resources.Requests.Storage())
	case *autoscalingv2.HorizontalPodAutoscaler:
		return fmt.Sprintf("wants %d, at most %d", child.Status.DesiredReplicas, child.Spec.MaxReplicas)
	case *policyv1.PodDisruptionBudget:
		return fmt.Sprintf("allows %d evictions", child.Status.DisruptionsAllowed)
	}
	return ""
}

func podState(pod *corev1.Pod) string {
	state := cmp.Or(pod.Status.Reason, string(pod.Status.Phase))
	if cause := diagnose.Pod(pod); cause != nil {
		state = cause.Reason
	}
	if pod.DeletionTimestamp != nil {
		state = "Terminating"
	}
	return state + "  " + pod.Spec.Containers[0].Image
}
