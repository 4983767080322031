package render

import (
	"cmp"
	"maps"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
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
			config := in.service(service.Name, service.ServiceSettings)
			if p.IsMain() && service.Main && in.App.Spec.Monitoring.Enabled() {
				config.WithLabels(map[string]string{appv1.LabelMonitored: in.App.Name})
			}
			configs = append(configs, ofProcess(p, config))
		}
	}
	return configs
}

// trackServices behave as the main Service does, but ask for no load balancer or DNS name of their own.
func trackServices(in input) []object.Config {
	main, _ := in.main().MainService()
	var configs []object.Config
	for _, track := range in.Routing.Tracks {
		annotations := maps.Clone(main.Annotations)
		maps.DeleteFunc(annotations, func(key, _ string) bool { return asksForAnAddress.MatchString(key) })
		configs = append(configs, in.service(in.App.TrackName(track), appv1.ServiceSettings{
			Labels: main.Labels, Annotations: annotations,
			SessionAffinity: main.SessionAffinity, SessionAffinityConfig: main.SessionAffinityConfig, TrafficDistribution: main.TrafficDistribution,
			InternalTrafficPolicy: main.InternalTrafficPolicy, PublishNotReadyAddresses: main.PublishNotReadyAddresses, IPFamilyPolicy: main.IPFamilyPolicy,
		}))
	}
	return configs
}

// asksForAnAddress matches the annotations by which a Service gets a DNS name or a load balancer.
var asksForAnAddress = regexp.MustCompile(`(?i)dns|load-?balancer|hostname|metallb|lbipam|kube-vip|tailscale\.com/`)

func (in input) service(name string, settings appv1.ServiceSettings) *corev1ac.ServiceApplyConfiguration {
	settings.Selector, settings.Ports = in.Routing.Services[name].Selector, in.Routing.Services[name].Ports
	spec := object.Convert[corev1ac.ServiceSpecApplyConfiguration](settings).WithType(cmp.Or(settings.Type, corev1.ServiceTypeClusterIP))
	return corev1ac.Service(name, in.App.Namespace).WithLabels(settings.Labels).WithAnnotations(settings.Annotations).WithSpec(spec)
}

// mainPorts returns the ports that the main Service has now.
func (in input) mainPorts() []corev1.ServicePort {
	main, _ := in.main().MainService()
	return in.Routing.Services[main.Name].Ports
}
