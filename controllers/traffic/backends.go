package traffic

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Backend is the Service and the port that a backend of the spec leads to now.
type Backend struct {
	Service string
	Port    corev1.ServicePort
	// Weight is its share of a rule's requests.
	Weight int32
}

type backendKey struct {
	service, process string
	port             intstr.IntOrString
}

func keyOf(given appv1.Backend) backendKey {
	return backendKey{given.Service, given.Process, ptr.Deref(given.Port, intstr.IntOrString{})}
}

// Destination returns what a backend of one of the Ingresses leads to.
func (r Routing) Destination(given appv1.Backend) Backend { return r.Destinations[keyOf(given)] }

func (t planner) ingressBackends(routing Routing) map[backendKey]Backend {
	all := map[backendKey]Backend{}
	for _, ingress := range resolve.Ingresses(t.App.AppService) {
		for _, rule := range ingress.Rules {
			for _, path := range rule.Paths {
				all[keyOf(path.Backend)] = t.backend(routing, path.Backend)
			}
		}
		if given := ingress.DefaultBackend; given.Enabled() {
			all[keyOf(*given)] = t.backend(routing, *given)
		}
	}
	return all
}

// Rule is a rule of the route, and where it leads now.
type Rule struct {
	appv1.RouteRule
	Backends []Backend
}

// routeRules gives the canary's Service a weight beside the main one. That stays the stable side's, as policies name it.
// The header's rules come last, so that a rule of the spec wins a tie with one of them.
func (t planner) routeRules(routing Routing) (rules []Rule) {
	canary, own := t.App.TrackName(appv1.TrackCanary), resolve.RouteRules(t.App.AppService)
	all := own
	if routing.ByHeader {
		all = slices.Concat(own, resolve.HeaderRules(t.App.AppService))
	}
	for i, rule := range all {
		var backends []Backend
		switch to, weight := t.backend(routing, rule.Backend), routing.Weight; {
		case rule.Redirects():
		case to.Service == t.App.ServiceName() && i >= len(own):
			backends = []Backend{{canary, to.Port, 1}}
		case weight == 0 || to.Service != t.App.ServiceName():
			// Some gateways refuse a whole route over one backend with no pods, whatever its weight.
			backends = []Backend{to}
		default:
			backends = []Backend{{to.Service, to.Port, 100 - weight}, {canary, to.Port, weight}}
		}
		rules = append(rules, Rule{rule, backends})
	}
	return rules
}

// backend follows a Service that keeps the ports of the pods that serve, while the spec has new ones.
func (t planner) backend(routing Routing, given appv1.Backend) Backend {
	_, service, own := t.App.Processes.ServiceOf(given)
	wanted, found := service.Port(given.Port)
	switch serving := routing.Services[service.Name].Ports; {
	case own && found && given.Port == nil:
		return Backend{service.Name, serving[0], 1}
	case own && found:
		return Backend{service.Name, counterpart(wanted, service.Ports, serving), 1}
	}
	port := ptr.Deref(given.Port, intstr.IntOrString{})
	to := Backend{given.Service, corev1.ServicePort{Name: port.StrVal, Port: port.IntVal}, 1}
	if t.App.IsMainService(given) {
		to.Service = t.App.ServiceName()
	} else if own {
		to.Service = service.Name
	}
	return to
}

// counterpart returns the port among others that stands for one of ports: the one with its
// name, else its number, else its place. If there is none, it returns the port itself.
func counterpart(port corev1.ServicePort, ports, others []corev1.ServicePort) corev1.ServicePort {
	find := func(port corev1.ServicePort, among []corev1.ServicePort) int {
		if i := slices.IndexFunc(among, func(other corev1.ServicePort) bool { return other.Name != "" && other.Name == port.Name }); i >= 0 {
			return i
		}
		return slices.IndexFunc(among, func(other corev1.ServicePort) bool { return other.Port == port.Port && other.Protocol == port.Protocol })
	}
	if i := find(port, others); i >= 0 {
		return others[i]
	}
	if i := find(port, ports); i >= 0 && i < len(others) && find(others[i], ports) < 0 {
		return others[i]
	}
	return port
}
