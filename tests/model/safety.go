package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/metrics"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// These are the invariants about data, about which revision is good, and about outages.

func (r *Run) oneHookPodAtATime(now Snapshot) string {
	running := map[string]string{}
	for _, pod := range livePods(now) {
		task := pod.Labels[appv1.LabelTask]
		if other := running[task]; task != "" && other != "" {
			return other + " and " + pod.Name
		}
		running[task] = pod.Name
	}
	return ""
}

func (r *Run) restoreRunsAlone(now Snapshot) string {
	// Deleting the restore's record is a person's word too.
	if !isHalfRestored(now) || r.deleted[object.Ref{Kind: "ConfigMap", Name: now.App.RestoreRecordName()}] {
		return ""
	}
	for _, pod := range livePods(now) {
		if pod.Labels[appv1.LabelTask] != appv1.TaskRestore {
			return "see pod " + pod.Name
		}
	}
	return ""
}

// goesNoFurtherBack leaves out what a person has asked for, and a revision whose main process has crashed or that autoRollback has cause to undo.
func (r *Run) goesNoFurtherBack(now Snapshot) string {
	if r.recordLost || r.everRefused || r.everDeleted || now.App.Annotations[appv1.AnnotationRollback] != "" {
		return ""
	}
	for name, well := range r.ranWell {
		d, before := object.Get[*appsv1.Deployment](now.Children, name), object.Get[*appsv1.Deployment](r.previous.Children, name)
		isBad := Crashes(well) || strings.HasSuffix(well, "crash") || r.spec.AutoRollback && strings.Contains(well, "broken=true")
		if d == nil || before == nil || isBad || now.App.Status.Release != nil && r.isAborted(now, well) {
			continue
		}
		if code := codeOf(&d.Spec.Template.Spec); code != codeOf(&before.Spec.Template.Spec) && code != well && code != r.spec.code() && !r.ranSince(code, well) {
			return fmt.Sprintf("Deployment %s ran %s well, and was given %s", name, well, code)
		}
	}
	return ""
}

// isAborted reports whether the release of some code is the spec's and has just failed, or a person has aborted it.
func (r *Run) isAborted(now Snapshot, code string) bool {
	aborted, _, _ := strings.Cut(now.App.Annotations[appv1.AnnotationAbort], "-")
	return code == r.spec.code() || r.named[aborted] == code
}

// ranSince reports whether the stable pods were given some code later than another.
func (r *Run) ranSince(code, other string) bool { return r.given[code] > r.given[other] }

// serviceKeepsItsPods leaves out a change of the port, as no pod listens on both.
func (r *Run) serviceKeepsItsPods(now Snapshot) string {
	if r.disturbed || r.spec.Recreate || r.spec.Stopped || restoreHolds(now) {
		return ""
	}
	ports := sets.New[corev1.ContainerPort]()
	for _, pod := range slices.Concat(now.Pods, r.previous.Pods) {
		ports.Insert(pod.Spec.Containers[0].Ports...)
	}
	if has, had := r.countServing(now), r.behindService; ports.Len() == 1 && has < min(had, int(r.spec.Replicas)) {
		return fmt.Sprintf("it had %d, and has %d", had, has)
	}
	return ""
}

// countServing counts the ready pods behind the Service, but not those of a canary that is there only for its share.
func (r *Run) countServing(now Snapshot) int {
	service := object.Get[*corev1.Service](now.Children, AppName)
	if service == nil {
		return 0
	}
	return len(slices.DeleteFunc(readyPodsOf(service, now.Pods), func(pod *corev1.Pod) bool { return isCanary(pod) && !r.spec.BlueGreen }))
}

func (r *Run) usedIsKept(now Snapshot) string {
	var users []*corev1.PodSpec
	for _, pod := range livePods(now) {
		users = append(users, &pod.Spec)
	}
	for _, job := range runningHooks(now) {
		users = append(users, &job.Spec.Template.Spec)
	}
	for _, user := range users {
		for _, volume := range missingVolumes(user, now.Children) {
			if r.previous.Children[volume] != nil && !r.deleted[volume] {
				return "a pod of " + codeOf(user) + " needs " + volume.String()
			}
		}
	}
	return ""
}

func (r *Run) goodIsEarned(now Snapshot) string {
	release := now.App.Status.Release
	if release == nil {
		return ""
	}
	name, _, _ := strings.Cut(release.Revision, "-")
	good := r.named[release.GoodRevision]
	if name == release.GoodRevision {
		good = r.spec.code()
	}
	switch {
	case good == "" || r.recordLost && (r.everRefused || r.everDeleted || r.restarted):
	case r.spec.Verify && !r.passed[appv1.TaskVerify].Has(good):
		return good + " has not passed its verify hook"
	case r.wasGood.Has(good):
	case good == r.failed:
		return good + " has failed"
	case r.crashedNow == good:
		return "a process has crashed on " + good
	}
	return ""
}

func (r *Run) releaseEnds(now Snapshot) string {
	release := now.App.Status.Release
	if release == nil || release.Stage == appv1.StageComplete || release.Stage == appv1.StageFailed {
		return ""
	}
	waitsForPods := readyReason(now.App) == appv1.ReasonRollingOut
	if isReady(now.App) || waitsForPods && anyPod(now, func(pod *corev1.Pod) bool { return !workload.IsReady(pod) }) == "" {
		return "its stage is " + string(release.Stage)
	}
	return ""
}

func (r *Run) outageShows(now Snapshot) string {
	service, main := object.Get[*corev1.Service](now.Children, AppName), workload.Of(now.Children[object.Ref{Kind: "Deployment", Name: AppName}])
	serves := slices.ContainsFunc(now.Pods, func(pod *corev1.Pod) bool {
		return workload.IsReady(pod) && (isStable(pod) || isCanary(pod) && (service == nil || r.spec.Route || slices.Contains(readyPodsOf(service, now.Pods), pod)))
	})
	if serves || main == nil || !main.Runs() || r.spec.Stopped || restoreHolds(now) {
		return ""
	}
	available := ptr.Deref(meta.FindStatusCondition(now.App.Status.Conditions, appv1.ConditionAvailable), metav1.Condition{})
	ofRelease := []string{appv1.ReasonHookFailed, appv1.ReasonVerifyFailed, appv1.ReasonReleaseAborted, appv1.ReasonRolledBack, appv1.ReasonAwaitingPromotion}
	switch {
	case available.Status != metav1.ConditionFalse, r.out && r.wasAvailable && available.Reason != appv1.ReasonDeploymentUnavailable:
		return "Available is " + string(available.Status) + ": " + available.Reason
	case !slices.Equal(availableSeries(now.App), []string{available.Reason + " 0"}):
		return fmt.Sprintf("appservice_available is %q", availableSeries(now.App))
	case slices.Contains(ofRelease, readyReason(now.App)) && available.Reason == appv1.ReasonDeploymentUnavailable:
		return "the reason is " + readyReason(now.App)
	}
	return ""
}

// availableSeries returns the reason and the value of each of an app's appservice_available series.
func availableSeries(app *appv1.AppService) (series []string) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { metrics.CollectApp(out, app) }))
	families, err := registry.Gather()
	if err != nil {
		return []string{err.Error()}
	}
	for _, family := range families {
		if family.GetName() == "appservice_available" {
			for _, metric := range family.Metric {
				// Labels are sorted by name, so the reason is the last.
				series = append(series, fmt.Sprint(metric.Label[len(metric.Label)-1].GetValue(), " ", metric.Gauge.GetValue()))
			}
		}
	}
	return series
}
