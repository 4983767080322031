package traffic

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// When ports change, pods that listen on different ports run side by side: during a
// rollout, beside a canary, or for good if the new pods never start. A Service keeps
// the ports of the pods that serve, and moves once most of the ready pods are new.

// declared are the ports that a pod's containers declare.
type declared []corev1.ContainerPort

func portsOf(containers []corev1.Container) declared {
	var ports declared
	for _, container := range containers {
		ports = append(ports, appv1.Ports(nil, container.Ports)...)
	}
	return ports
}

// number returns the number that a target port has in the pod, or 0 if the pod does not declare it.
func (ports declared) number(target intstr.IntOrString) int32 {
	for _, port := range ports {
		if target == intstr.FromString(port.Name) || target == intstr.FromInt32(port.ContainerPort) {
			return port.ContainerPort
		}
	}
	return 0
}

func (ports declared) serves(port corev1.ServicePort) bool { return ports.number(port.TargetPort) != 0 }

func (ports declared) equal(other declared) bool {
	return slices.EqualFunc(ports, other, func(a, b corev1.ContainerPort) bool {
		return a.Name == b.Name && a.ContainerPort == b.ContainerPort && a.Protocol == b.Protocol
	})
}

// wantedPorts are those of the spec's pod template.
func wantedPorts(p resolve.Process) declared {
	return append(slices.Clone(p.Container.Ports), portsOf(p.Pod.ExtraContainers)...)
}

// stablePorts are those of the pod template that the process's workload is given.
func (t planner) stablePorts(p resolve.Process) declared {
	if t.plan.Stable == nil || t.plan.Stable.Templates[p.Name] == nil {
		return wantedPorts(p)
	}
	return portsOf(*object.Convert[[]corev1.Container](t.plan.Stable.Templates[p.Name].Spec.Containers))
}

// outgoingPorts returns the ports of a process's pods that are being replaced by pods with
// other ports, and whether those pods are still the majority.
func (t planner) outgoingPorts(p resolve.Process) (ports declared, majority bool) {
	live := t.Workload(p.Workload)
	if live == nil || p.Stopped {
		return nil, false
	}
	stable := t.stablePorts(p)
	pods, lead := t.podsOf(live), 0
	if own := portsOf(live.Template.Spec.Containers); !own.equal(stable) && !slices.ContainsFunc(pods, workload.IsReady) {
		return own, live.Ready > 0
	}
	for _, pod := range pods {
		switch own := portsOf(pod.Spec.Containers); {
		case !workload.IsReady(pod):
		// Admission may have added a container, and with it ports.
		case !slices.ContainsFunc(stable, func(port corev1.ContainerPort) bool { return !own.has(port) }):
			lead--
		default:
			ports, lead = own, lead+1
		}
	}
	return ports, lead > 0
}

func (ports declared) has(port corev1.ContainerPort) bool {
	return slices.ContainsFunc(ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == port.ContainerPort && p.Name == port.Name })
}

// podsUnknown reports whether a process is rolling out, and the pass has yet to see any of its ready pods.
func (t planner) podsUnknown(p resolve.Process) bool {
	live := t.Workload(p.Workload)
	if live == nil || t.Pods == nil || live.RolledOut || live.Ready == 0 || p.Stopped {
		return false
	}
	return !slices.ContainsFunc(t.podsOf(live), workload.IsReady)
}

// servingPorts returns the ports that a Service should have now.
func (t planner) servingPorts(p resolve.Process, service resolve.Service) []corev1.ServicePort {
	if p.IsMain() && t.plan.Exposure == release.All {
		return service.Ports
	}
	ports, stable, wanted := service.Ports, t.stablePorts(p), wantedPorts(p)
	if held := t.plan.Stable; held != nil {
		good, redirected := held.Ports[service.Name], redirect(service, ports, wanted, stable)
		if (!stable.equal(wanted) || strands(ports, good, stable)) && isAsGood(good, redirected, stable) {
			ports = good
		} else {
			ports = redirected
		}
	}
	outgoing, majority := t.outgoingPorts(p)
	live := object.Get[*corev1.Service](t.Children, service.Name)
	if live != nil && len(live.Spec.Ports) > 0 && !sameTargets(ports, live.Spec.Ports) && t.podsUnknown(p) {
		return withoutNodePorts(live.Spec.Ports, ports)
	}
	ports = byNumberIfRenamed(ports, stable, wanted, outgoing)
	if !majority {
		return ports
	}
	redirected := redirect(service, ports, stable, outgoing)
	if live != nil && strands(ports, live.Spec.Ports, outgoing) && isAsGood(live.Spec.Ports, redirected, outgoing) {
		return withoutNodePorts(live.Spec.Ports, ports)
	}
	return redirected
}

// isAsGood reports whether the ports that a Service had reach some pods as well as redirected ones
// would. They may not: the Service may be new, or have moved on while those pods were not ready.
func isAsGood(had, redirected []corev1.ServicePort, pods declared) bool {
	return len(had) > 0 && (slices.ContainsFunc(had, pods.serves) || !slices.ContainsFunc(redirected, pods.serves))
}

// redirect makes ports that are meant for some pods lead to the ones that those replace in
// other pods. A number that the user gave stays, since pods may listen on it without declaring it.
func redirect(service resolve.Service, ports []corev1.ServicePort, meant, other declared) []corev1.ServicePort {
	ports = slices.Clone(ports)
	for i, port := range ports {
		if !meant.serves(port) || other.serves(port) || !service.PortsAreDefault && port.TargetPort.Type == intstr.Int {
			continue
		}
		if before, found := other.predecessor(meant, meant.number(port.TargetPort)); found {
			ports[i].TargetPort = intstr.FromInt32(before.ContainerPort)
		}
	}
	return ports
}

// canaryTarget returns the port of the canary's pods to which its Service leads. Those may
// still be an earlier revision's, to which a gateway goes on sending requests for a while.
func (t planner) canaryTarget(service resolve.Service, port corev1.ServicePort) intstr.IntOrString {
	ports := []corev1.ServicePort{port}
	ready := slices.DeleteFunc(t.podsOf(t.canary()), func(pod *corev1.Pod) bool { return !workload.IsReady(pod) })
	if len(ready) > 0 && !slices.ContainsFunc(ready, listensOn(ports)) {
		ports = redirect(service, ports, wantedPorts(t.App.Main()), portsOf(ready[0].Spec.Containers))
	}
	return ports[0].TargetPort
}

func listensOn(ports []corev1.ServicePort) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool { return slices.ContainsFunc(ports, portsOf(pod.Spec.Containers).serves) }
}

// strands reports whether going from one set of Service ports to another leads to a port that the pods lack.
func strands(to, from []corev1.ServicePort, pods declared) bool {
	return slices.ContainsFunc(to, func(port corev1.ServicePort) bool {
		return !pods.serves(port) && !slices.ContainsFunc(from, func(old corev1.ServicePort) bool { return old.TargetPort == port.TargetPort })
	})
}

func sameTargets(a, b []corev1.ServicePort) bool {
	return slices.EqualFunc(a, b, func(a, b corev1.ServicePort) bool { return a.TargetPort == b.TargetPort })
}

// withoutNodePorts returns live ports without the node ports that the cluster chose, which are not ours to own.
func withoutNodePorts(live, wanted []corev1.ServicePort) []corev1.ServicePort {
	ports := slices.Clone(live)
	for i, port := range ports {
		if !slices.ContainsFunc(wanted, func(w corev1.ServicePort) bool { return w.NodePort == port.NodePort }) {
			ports[i].NodePort = 0
		}
	}
	return ports
}

// byNumberIfRenamed targets a port by its number while some of the pods have that number under another name.
func byNumberIfRenamed(ports []corev1.ServicePort, stable declared, others ...declared) []corev1.ServicePort {
	ports = slices.Clone(ports)
	for i, port := range ports {
		number := intstr.FromInt32(stable.number(port.TargetPort))
		if slices.ContainsFunc(others, func(other declared) bool { return !other.serves(port) && other.number(number) != 0 }) {
			ports[i].TargetPort = number
		}
	}
	return ports
}

// predecessor returns the port that a number among wanted has replaced or renamed.
func (ports declared) predecessor(wanted declared, number int32) (corev1.ContainerPort, bool) {
	i := slices.IndexFunc(wanted, func(port corev1.ContainerPort) bool { return port.ContainerPort == number })
	for _, port := range ports {
		if port.ContainerPort == number || port.Name != "" && port.Name == wanted[i].Name {
			return port, true
		}
	}
	if i < len(ports) && wanted.number(intstr.FromInt32(ports[i].ContainerPort)) == 0 {
		return ports[i], true
	}
	return corev1.ContainerPort{}, false
}
