package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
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
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/controllers/workload"
)

// report is what `status` shows.
type report struct {
	Name        string                `json:"name"`
	Phase       appv1.Phase           `json:"phase"`
	Replicas    string                `json:"replicas,omitempty"`
	URL         string                `json:"url,omitempty"`
	Reason      string                `json:"reason"`
	Message     string                `json:"message"`
	Next        string                `json:"next,omitempty"`
	Release     *appv1.ReleaseStatus  `json:"release,omitempty"`
	Steps       []appv1.CanaryStep    `json:"steps,omitempty"`
	FrozenUntil *metav1.Time          `json:"frozenUntil,omitempty"`
	Notes       []string              `json:"notes,omitempty"`
	Warnings    []appv1.Warning       `json:"warnings,omitempty"`
	Processes   []appv1.ProcessStatus `json:"processes,omitempty"`
	Class       *classReport          `json:"class,omitempty"`
	Children    []node                `json:"children,omitempty"`

	// causeFirst is set if the cause matters more than the failed release that is shown too.
	causeFirst bool
}

type node struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	State    string `json:"state,omitempty"`
	Children []node `json:"children,omitempty"`
}

// HidesFailedRelease reports whether the release has failed, and Ready tells of something worse, such as an outage.
func HidesFailedRelease(app *appv1.AppService, ready *metav1.Condition) bool {
	release := app.Status.Release
	return release != nil && release.Stage == appv1.StageFailed && app.Status.Phase == appv1.PhaseDegraded && !status.IsReleaseFailure(ready.Reason)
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
	if r.Class, r.FrozenUntil = reportClass(stored, pin), app.Status.FrozenUntil; r.FrozenUntil != nil {
		r.Notes = append(r.Notes, describeFreeze(pin.Resolve(stored, time.Now()))...)
	}
	if len(app.Spec.Notify) > 0 {
		r.Notes = append(r.Notes, "Notifies: "+strings.Join(app.Spec.Notify, ", "))
	}
	if canary := app.Spec.Canary(); canary != nil {
		r.Steps = canary.Steps
	}
	if ready := meta.FindStatusCondition(app.Status.Conditions, appv1.ConditionReady); ready != nil && ready.ObservedGeneration == app.Generation {
		r.Reason, r.Message, r.Next = ready.Reason, ready.Message, status.NextStep(app, ready)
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
	// These are read from status, as an app's team often has no right to their kinds.
	for _, companion := range app.Status.Companions {
		state := cmp.Or(strings.TrimPrefix(companion.Message, companion.Kind+" "+companion.Name+" "), "ready")
		r.Children = append(r.Children, node{Kind: companion.Kind, Name: companion.Name, State: "companion, " + terminal.Shorten(state)})
	}
	return r, nil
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

func describeFreeze(app resolve.App) []string {
	switch user := appv1.Signer(app.Annotations, appv1.AnnotationFrozenUntil); {
	case app.Freeze == nil:
		return nil
	case user != "" && app.Freeze.Class == "":
		return []string{app.Freeze.String() + " (asked by " + user + ")"}
	}
	return []string{app.Freeze.String()}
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
