package render

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/traffic"
)

func mainServices(in input) []object.Config  { return in.services(true) }
func extraServices(in input) []object.Config { return in.services(false) }

func (in input) services(main bool) []object.Config {
	var configs []object.Config
	for _, p := range in.App.Processes {
		for _, service := range p.Services {
			if service.Main != main {
				continue
			}
			config := in.service(service.Name, service.ServiceSettings, in.Routing.Services[service.Name])
			if p.IsMain() && service.Main && in.App.Spec.Monitoring.Enabled() {
				config.WithLabels(map[string]string{appv1.LabelMonitored: in.App.Name})
			}
			if service.Scraped {
				config.WithLabels(map[string]string{appv1.LabelProcessMonitored: in.App.Name})
			}
			configs = append(configs, ofProcess(p, config))
		}
	}
	return configs
}

// canaryServices returns the canary's Service. It behaves as the main one does, but asks for nothing that only one Service can have.
func canaryServices(in input) []object.Config {
	if in.Routing.Canary == nil {
		return nil
	}
	main, _ := in.main().MainService()
	settings := appv1.ServiceSettings{
		Labels: object.Merge(main.Labels, map[string]string{appv1.LabelTrack: appv1.TrackCanary}), Annotations: sharedAnnotations(main.Annotations),
		SessionAffinity: main.SessionAffinity, SessionAffinityConfig: main.SessionAffinityConfig, TrafficDistribution: main.TrafficDistribution,
		InternalTrafficPolicy: main.InternalTrafficPolicy, PublishNotReadyAddresses: main.PublishNotReadyAddresses, IPFamilyPolicy: main.IPFamilyPolicy,
	}
	// A gateway may reach its backends through the nodes.
	if (in.Routing.Split || in.App.Spec.Trial().Header != nil) && (main.Type == corev1.ServiceTypeNodePort || main.Type == corev1.ServiceTypeLoadBalancer && ptr.Deref(main.AllocateLoadBalancerNodePorts, true)) {
		settings.Type, settings.ExternalTrafficPolicy = corev1.ServiceTypeNodePort, main.ExternalTrafficPolicy
	}
	if in.Routing.Canary.Monitored {
		settings.Labels[appv1.LabelMonitored] = in.App.Name
	}
	return []object.Config{in.service(in.App.TrackName(appv1.TrackCanary), settings, *in.Routing.Canary)}
}

func sharedAnnotations(own map[string]string) map[string]string {
	shared := maps.Clone(own)
	maps.DeleteFunc(shared, func(key, _ string) bool { return onlyForOne.MatchString(key) })
	// A network endpoint group for an exposed port may have a name, which is unique.
	const negKey = "cloud.google.com/neg"
	var neg struct{ Ingress bool }
	if delete(shared, negKey); json.Unmarshal([]byte(own[negKey]), &neg) == nil && neg.Ingress {
		shared[negKey] = `{"ingress": true}`
	}
	return shared
}

// onlyForOne matches the annotations by which a Service gets a DNS name, a load balancer or a certificate, or has its pods scraped.
var onlyForOne = regexp.MustCompile(`(?i)dns|load-?balancer|hostname|metallb|lbipam|kube-vip|tailscale\.com/|serving-cert|` +
	`prometheus\.io/|k8s\.grafana\.com/|ad\.datadoghq\.com/`)

func (in input) service(name string, settings appv1.ServiceSettings, to traffic.Service) *corev1ac.ServiceApplyConfiguration {
	settings.Selector, settings.Ports = to.Selector, to.Ports
	spec := object.Convert[corev1ac.ServiceSpecApplyConfiguration](settings).WithType(cmp.Or(settings.Type, corev1.ServiceTypeClusterIP))
	return corev1ac.Service(name, in.App.Namespace).WithLabels(settings.Labels).WithAnnotations(settings.Annotations).WithSpec(spec)
}

// mainPorts returns the ports that the main Service has now.
func (in input) mainPorts() []corev1.ServicePort {
	main, _ := in.main().MainService()
	return in.Routing.Services[main.Name].Ports
}
