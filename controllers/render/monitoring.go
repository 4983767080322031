package render

import (
	"slices"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1ac "github.com/prometheus-operator/prometheus-operator/pkg/client/applyconfiguration/monitoring/v1"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

func serviceMonitors(in input) []object.Config {
	monitoring, ports := in.App.Spec.Monitoring, in.mainPorts()
	if !monitoring.Enabled() || len(ports) == 0 {
		return nil
	}
	i := slices.IndexFunc(ports, func(port corev1.ServicePort) bool {
		return monitoring.Port == nil || *monitoring.Port == intstr.FromString(port.Name) || *monitoring.Port == intstr.FromInt32(port.Port)
	})
	endpoint := scraping(monitoring)
	switch {
	case i < 0:
		// Not the Service's, so one of the pod's own, such as an exporter's.
		endpoint.WithTargetPort(*monitoring.Port)
	case ports[i].Name != "":
		endpoint.WithPort(ports[i].Name)
	default:
		endpoint.WithTargetPort(ports[i].TargetPort)
	}
	if len(in.App.Spec.Trial().Steps) > 0 {
		// The job is otherwise the name of whichever Service has found the pod.
		endpoint.WithRelabelConfigs(monitoringv1ac.RelabelConfig().WithAction("replace").WithTargetLabel("job").WithReplacement(in.App.ServiceName()))
	}
	spec := monitoringv1ac.ServiceMonitorSpec().WithEndpoints(endpoint)
	if canary := in.Routing.Canary; canary != nil && canary.Monitored && i >= 0 && endpoint.TargetPort != nil && canary.Ports[i].TargetPort != ports[i].TargetPort {
		spec.WithEndpoints(new(*endpoint).WithTargetPort(canary.Ports[i].TargetPort))
	}
	// Only the main Service has this label, and the canary's while that leaves its pods out. So no pod is scraped twice.
	selector := selecting(map[string]string{appv1.LabelMonitored: in.App.Name})
	return []object.Config{monitoringv1ac.ServiceMonitor(in.App.Name, in.App.Namespace).WithSpec(spec.WithSelector(selector))}
}

// processMonitors scrapes the further processes. Each is a job of its own, named after its Service.
func processMonitors(in input) []object.Config {
	if !slices.ContainsFunc(in.App.Processes, resolve.Process.IsScraped) {
		return nil
	}
	return []object.Config{monitoringv1ac.ServiceMonitor(in.App.Name+".processes", in.App.Namespace).WithSpec(monitoringv1ac.ServiceMonitorSpec().
		WithEndpoints(scraping(in.App.Spec.Monitoring).WithPort(resolve.MetricsPort(in.App.AppService, in.main()))).
		WithSelector(selecting(map[string]string{appv1.LabelProcessMonitored: in.App.Name})))}
}

func scraping(monitoring *appv1.Monitoring) *monitoringv1ac.EndpointApplyConfiguration {
	endpoint := monitoringv1ac.Endpoint()
	if monitoring.Path != "" {
		endpoint.WithPath(monitoring.Path)
	}
	if monitoring.Interval != nil {
		endpoint.WithInterval(monitoringv1.Duration(model.Duration(monitoring.Interval.Duration).String()))
	}
	return endpoint
}
