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

// MetricsPort returns the name of the port that serves metrics, or "" if the spec names none or that has none.
func MetricsPort(app *appv1.AppService, main Process) string {
	monitoring := app.Spec.Monitoring
	if monitoring == nil || monitoring.Port == nil {
		return ""
	} else if monitoring.Port.Type == intstr.String {
		return monitoring.Port.StrVal
	}
	service, _ := main.MainService()
	for _, port := range service.Ports {
		if monitoring.Port.IntVal == port.Port {
			return port.Name
		}
	}
	for _, container := range main.Containers() {
		for _, port := range container.Ports {
			if monitoring.Port.IntVal == port.ContainerPort {
				return port.Name
			}
		}
	}
	return ""
}

// addMonitoring has a further process scraped if it has that port. A ServiceMonitor
// finds pods through a Service, so one whose own lacks the port gets a headless one.
func (p *Process) addMonitoring(app *appv1.AppService, main Process) {
	name := MetricsPort(app, main)
	if name == "" {
		return
	}
	if own, _ := p.MainService(); p.SelectsOwnPods(own) && slices.ContainsFunc(own.Ports, func(port corev1.ServicePort) bool { return port.Name == name }) {
		p.Services[0].Scraped = true
		return
	}
	for _, container := range p.Containers() {
		if i := slices.IndexFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.Name == name }); i >= 0 {
			settings := appv1.ServiceSettings{ClusterIP: corev1.ClusterIPNone, Ports: exposeAll(appv1.Ports(nil, container.Ports[i:i+1]))}
			p.Services = append(p.Services, Service{Name: app.ProcessName(p.Name + "-scrape"), ServiceSettings: settings, Scraped: true})
			return
		}
	}
}

// IsScraped reports whether Prometheus finds a further process.
func (p Process) IsScraped() bool {
	return slices.ContainsFunc(p.Services, func(s Service) bool { return s.Scraped })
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
	// The CRD has this rule for an app with neither processes nor a class.
	_, hasService := v.all[0].MainService()
	if monitoring.Enabled() && !monitoring.Alerts && !hasService && !slices.ContainsFunc(v.all, Process.IsScraped) && v.app.Spec.AppServiceClassName == "" {
		v.refuse(0, "monitoring", "needs a Service to scrape: set spec.port and leave the Service enabled, or name a port that a process has")
	}
}
