package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// Service is a Service of a process, with its ports filled in.
type Service struct {
	Name string
	appv1.ServiceSettings
	// Main marks the process's own Service, as against one of extraServices.
	Main bool
	// PortsAreDefault is set when its ports are derived from the container's.
	PortsAreDefault bool
	// Scraped marks the one through which Prometheus finds a further process.
	Scraped bool
}

// MainService returns the process's own Service, if it has one.
func (p Process) MainService() (Service, bool) {
	if len(p.Services) > 0 && p.Services[0].Main {
		return p.Services[0], true
	}
	return Service{}, false
}

// SelectsOwnPods reports whether one of the process's Services leads to its pods, and not to someone else's.
func (p Process) SelectsOwnPods(service Service) bool {
	return labels.SelectorFromSet(service.Selector).Matches(labels.Merge(p.Pod.Labels, p.Selector))
}

func (p Process) headlessService() string {
	if i := slices.IndexFunc(p.Services, func(s Service) bool { return s.ClusterIP == corev1.ClusterIPNone }); i >= 0 {
		return p.Services[i].Name
	}
	return ""
}

// addServices takes the main Service first. It leaves out those that are disabled or have nothing to expose.
func (p *Process) addServices(given []appv1.ExtraService) {
	for i, entry := range given {
		service := Service{Name: entry.Name, ServiceSettings: entry.ServiceSettings, Main: i == 0, PortsAreDefault: len(entry.Ports) == 0}
		if service.Ports = slices.Clone(entry.Ports); service.PortsAreDefault {
			service.Ports = exposeAll(p.Container.Ports)
		}
		for i := range service.Ports {
			port := &service.Ports[i]
			port.Protocol, port.TargetPort = cmp.Or(port.Protocol, corev1.ProtocolTCP), cmp.Or(port.TargetPort, intstr.FromInt32(port.Port))
		}
		if ptr.Deref(service.Enabled, true) && (len(service.Ports) > 0 || service.ClusterIP == corev1.ClusterIPNone) {
			p.Services = append(p.Services, service)
		}
	}
}

func exposeAll(containerPorts []corev1.ContainerPort) []corev1.ServicePort {
	var ports []corev1.ServicePort
	for _, port := range containerPorts {
		exposed := corev1.ServicePort{Name: port.Name, Protocol: port.Protocol, Port: port.ContainerPort}
		if port.Name != "" {
			// By name, old and new pods both keep serving while the number changes.
			exposed.TargetPort = intstr.FromString(port.Name)
		} else if len(containerPorts) > 1 {
			// Not tcp-80: a mesh would read that as "not HTTP".
			exposed.Name = fmt.Sprintf("port-%d-%s", port.ContainerPort, strings.ToLower(string(port.Protocol)))
		}
		ports = append(ports, exposed)
	}
	return ports
}
