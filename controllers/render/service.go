package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

func mainServices(in Input) []object.Config  { return in.services(mainService(in.App)) }
func extraServices(in Input) []object.Config { return in.services(in.App.Spec.ExtraServices...) }

func (in Input) services(given ...appv1.ExtraService) []object.Config {
	var configs []object.Config
	for _, service := range wantedOf(in.App, given) {
		if service.exposesAll {
			in.targetByNumberUntilNamed(service.Name, service.Ports)
		}
		spec := object.Convert[corev1ac.ServiceSpecApplyConfiguration](service.ServiceSettings).
			WithType(cmp.Or(service.Type, corev1.ServiceTypeClusterIP))
		if len(spec.Selector) == 0 {
			spec.WithSelector(in.appLabels())
		}
		config := corev1ac.Service(service.Name, in.App.Namespace).WithLabels(service.Labels).WithAnnotations(service.Annotations).WithSpec(spec)
		if service.Name == in.App.ServiceName() && in.App.Spec.Monitoring.Enabled() {
			config.WithLabels(map[string]string{appv1.LabelMonitored: in.App.Name})
		}
		configs = append(configs, config)
	}
	return configs
}

// targetByNumberUntilNamed keeps a Service from targeting a port name that the
// running pods do not have yet, which would cut them off.
func (in Input) targetByNumberUntilNamed(name string, ports []corev1.ServicePort) {
	service, deployment := object.Get[*corev1.Service](in.Live, name), in.liveDeployment()
	if service == nil || deployment == nil {
		return
	}
	for i, port := range ports {
		inUse := slices.ContainsFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.TargetPort == port.TargetPort })
		named := slices.ContainsFunc(deployment.Spec.Template.Spec.Containers, func(c corev1.Container) bool {
			return slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.Name == port.Name })
		})
		if !inUse && (!named || !workload.RolledOut(deployment)) {
			ports[i].TargetPort = intstr.FromInt32(port.Port)
		}
	}
}

// Outdated returns the live children that cannot be changed into what the spec
// asks for, and must be deleted first: Services that turn headless, or back.
func Outdated(in Input) []client.Object {
	var outdated []client.Object
	for _, service := range wantedServices(in.App) {
		live := object.Get[*corev1.Service](in.Live, service.Name)
		if live != nil && live.DeletionTimestamp == nil && isHeadless(live.Spec.ClusterIP) != isHeadless(service.ClusterIP) {
			outdated = append(outdated, live)
		}
	}
	return outdated
}

func isHeadless(clusterIP string) bool { return clusterIP == corev1.ClusterIPNone }

// wantedService is a Service of the spec with its ports filled in.
type wantedService struct {
	appv1.ExtraService
	exposesAll bool
}

func wantedServices(app *appv1.AppService) []wantedService {
	return wantedOf(app, append([]appv1.ExtraService{mainService(app)}, app.Spec.ExtraServices...))
}

func wantedOf(app *appv1.AppService, given []appv1.ExtraService) []wantedService {
	var wanted []wantedService
	for _, service := range given {
		exposesAll := len(service.Ports) == 0
		service.Ports = servicePorts(app, service.Ports)
		if ptr.Deref(service.Enabled, true) && (len(service.Ports) > 0 || isHeadless(service.ClusterIP)) {
			wanted = append(wanted, wantedService{service, exposesAll})
		}
	}
	return wanted
}

func mainService(app *appv1.AppService) appv1.ExtraService {
	return appv1.ExtraService{Name: app.ServiceName(), ServiceSettings: ptr.Deref(app.Spec.Service, appv1.Service{}).ServiceSettings}
}

// entryPort returns the port to which the Ingress and the route lead.
func entryPort(app *appv1.AppService) corev1.ServicePort {
	if ports := servicePorts(app, mainService(app).Ports); len(ports) > 0 {
		return ports[0]
	}
	return corev1.ServicePort{}
}

func servicePorts(app *appv1.AppService, given []corev1.ServicePort) []corev1.ServicePort {
	ports := slices.Clone(given)
	if len(ports) == 0 {
		ports = exposeAll(Ports(app))
	}
	for i := range ports {
		ports[i].Protocol = cmp.Or(ports[i].Protocol, corev1.ProtocolTCP)
		ports[i].TargetPort = cmp.Or(ports[i].TargetPort, intstr.FromInt32(ports[i].Port))
	}
	return ports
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
