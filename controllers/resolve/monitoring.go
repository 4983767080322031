package resolve

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// Declares reports whether one of the process's containers has a port of that name or number.
func (p Process) Declares(port intstr.IntOrString) bool {
	return slices.ContainsFunc(p.Containers(), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(own corev1.ContainerPort) bool {
			return port == intstr.FromString(own.Name) || port == intstr.FromInt32(own.ContainerPort)
		})
	})
}

// Unscraped says why a port behind the main Service cannot be scraped, or returns nil. A ServiceMonitor
// finds a port only by its name in the Service, or by a container's declaration.
func Unscraped(monitoring *appv1.Monitoring, main Process) *FieldError {
	service, _ := main.MainService()
	if !monitoring.Enabled() || !main.SelectsOwnPods(service) {
		return nil
	}
	hidden := func(port corev1.ServicePort) bool {
		return port.TargetPort.Type == intstr.Int && !main.Declares(port.TargetPort)
	}
	const cause = "Prometheus cannot find port %s, which no container declares: add it to spec.ports, or "
	wanted := monitoring.Port
	for _, port := range service.Ports {
		if wanted != nil && *wanted != intstr.FromString(port.Name) && *wanted != intstr.FromInt32(port.Port) {
			continue
		}
		if port.Name != "" || !hidden(port) {
			return nil
		}
		return &FieldError{"spec.monitoring", fmt.Sprintf(cause+"give that entry of spec.service.ports a name", &port.TargetPort)}
	}
	if slices.ContainsFunc(service.Ports, func(port corev1.ServicePort) bool { return port.TargetPort == *wanted && hidden(port) }) {
		return &FieldError{"spec.monitoring.port", fmt.Sprintf(cause+"give the name of its entry in spec.service.ports", wanted)}
	}
	return nil
}

// checkMonitoring lets an app be that asks only for alerts, as those need no scrape of it.
func (v *validator) checkMonitoring() {
	monitoring := v.app.Spec.Monitoring
	if fault := Unscraped(monitoring, v.all[0]); fault != nil && *monitoring != (appv1.Monitoring{Alerts: true}) {
		v.faults = append(v.faults, fault)
	}
}
