// Package advice warns about settings that are valid but probably not intended. It makes
// no API requests.
package advice

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/resolve"
)

// All returns every warning about a spec.
func All(app *appv1.AppService) []string { return given(append([]string{Image(app)}, Risks(app)...)) }

// Risks returns the warnings about settings that can block traffic, a scrape, a task, a drain or a rollout.
func Risks(app *appv1.AppService) []string {
	return given(slices.Concat([]string{Budget(app), Canary(app), Network(app), Monitoring(app), SelfHealing(app)}, Tasks(app), Names(app)))
}

func given(warnings []string) []string {
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

// Image warns of an image whose name does not say which version runs, or returns "".
func Image(app *appv1.AppService) string {
	// A colon before the last slash is a registry's port.
	name := path.Base(app.Spec.Image)
	if _, tag, tagged := strings.Cut(name, ":"); tagged && tag != "latest" {
		return ""
	}
	return "spec.image has no tag, or the tag latest, so pods may run different versions and a push rolls nothing out: name a version"
}

// Canary warns that canary and stable pods would share a PersistentVolumeClaim whose
// access modes the spec does not show, or returns "".
func Canary(app *appv1.AppService) string {
	if len(app.Spec.Trial().Steps) == 0 || !ptr.Deref(app.Spec.Pod, appv1.Pod{}).WritesClaim() {
		return ""
	}
	field := "spec.rollout.canary"
	if app.Spec.BlueGreen() != nil {
		field = "spec.rollout.blueGreen"
	}
	return field + " runs two versions on the claim in spec.pod.volumes, which must then be ReadWriteMany"
}

// Budget warns of a disruption budget that allows no eviction, or returns "".
func Budget(app *appv1.AppService) string {
	budget := app.Spec.DisruptionBudget
	// A drain leaves a DaemonSet's pods alone.
	if !budget.Enabled() || app.Spec.Stopped || app.Spec.WorkloadKind() == appv1.WorkloadDaemonSet {
		return ""
	}
	fewest := int(ptr.Deref(app.Spec.Replicas, 1))
	if app.Spec.Autoscaling.Managed() {
		fewest = int(ptr.Deref(app.Spec.Autoscaling.MinReplicas, 1))
	}
	// Kubernetes rounds both kinds of percentage up.
	evictable, err := intstr.GetScaledValueFromIntOrPercent(budget.MaxUnavailable, fewest, true)
	if budget.MinAvailable != nil {
		var needed int
		needed, err = intstr.GetScaledValueFromIntOrPercent(budget.MinAvailable, fewest, true)
		evictable = fewest - needed
	}
	if err != nil || evictable > 0 {
		return ""
	}
	return fmt.Sprintf("spec.disruptionBudget allows no eviction at %d replicas, so a node drain would hang: use maxUnavailable: 1", fewest)
}

// Monitoring warns of a metrics port that Prometheus may not find, or returns "". A sidecar that is injected may yet declare it.
func Monitoring(app *appv1.AppService) string {
	monitoring := app.Spec.Monitoring
	if !monitoring.Enabled() {
		return ""
	}
	resolved := resolve.Resolve(app, nil)
	main := resolved.Main()
	if fault := resolve.Unscraped(monitoring, main); fault != nil && resolved.Invalid == nil {
		return fault.Error()
	}
	wanted := monitoring.Port
	service, _ := main.MainService()
	if wanted == nil || main.Declares(*wanted) || slices.ContainsFunc(resolved.Processes, resolve.Process.IsScraped) || slices.ContainsFunc(service.Ports, func(p corev1.ServicePort) bool {
		return *wanted == intstr.FromString(p.Name) || *wanted == intstr.FromInt32(p.Port)
	}) {
		return ""
	}
	return fmt.Sprintf("spec.monitoring.port %s is no port of the Service or of a container, so nothing is scraped: add it to spec.ports", wanted)
}

// SelfHealing warns of a query that can never have an answer, or returns "".
func SelfHealing(app *appv1.AppService) string {
	for _, check := range ptr.Deref(app.Spec.SelfHealing, appv1.SelfHealing{}).Checks {
		if err := promql.Validate(check.Query); err != nil && check.Metric == "" {
			return fmt.Sprintf("spec.selfHealing.checks[%s].query heals nothing: %v", check.Name, err)
		}
	}
	return ""
}

// Tasks warns of each task that can start only at times when the app has no pod.
func Tasks(app *appv1.AppService) (warnings []string) {
	if !slices.ContainsFunc(app.Spec.Storage, appv1.Storage.SinglePod) {
		return nil
	}
	for _, task := range resolve.BlockedTasks(app, resolve.Resolve(app, nil).Main()) {
		if !task.Always {
			warnings = append(warnings, task.Error())
		}
	}
	return warnings
}
