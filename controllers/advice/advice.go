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
	"nebula.io/appservice-operator/controllers/resolve"
)

// All returns every warning about a spec.
func All(app *appv1.AppService) []string { return given(append([]string{Image(app)}, Risks(app)...)) }

// Risks returns the warnings about settings that can block traffic, a scrape, a drain or a rollout.
func Risks(app *appv1.AppService) []string {
	return given([]string{Budget(app), Canary(app), Network(app), Monitoring(app)})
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
	if !budget.Enabled() || app.Spec.Stopped {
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

// Monitoring warns of a metrics port that nothing declares, or returns "". Prometheus finds only declared ports.
func Monitoring(app *appv1.AppService) string {
	if !app.Spec.Monitoring.Enabled() || app.Spec.Monitoring.Port == nil {
		return ""
	}
	wanted, main := *app.Spec.Monitoring.Port, resolve.Resolve(app, nil).Main()
	is := func(name string, number int32) bool {
		return wanted == intstr.FromString(name) || wanted == intstr.FromInt32(number)
	}
	ports := main.Container.Ports
	for _, container := range slices.Concat(main.Pod.InitContainers, main.Pod.ExtraContainers) {
		ports = slices.Concat(ports, container.Ports)
	}
	service, _ := main.MainService()
	if slices.ContainsFunc(ports, func(p corev1.ContainerPort) bool { return is(p.Name, p.ContainerPort) }) ||
		slices.ContainsFunc(service.Ports, func(p corev1.ServicePort) bool { return is(p.Name, p.Port) }) {
		return ""
	}
	return fmt.Sprintf("spec.monitoring.port %s is no port of the Service or of a container, so nothing is scraped: add it to spec.ports", wanted.String())
}
