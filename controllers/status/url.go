package status

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// url gives the outermost address of the app that is known and exists.
func (o Observation) url() string { return cmp.Or(o.ingressURL(), o.routeURL(), o.serviceURL()) }

func (o Observation) ingressURL() string {
	for _, spec := range resolve.Ingresses(o.App.AppService) {
		ingress := object.Get[*networkingv1.Ingress](o.Children, spec.Name)
		if ingress == nil {
			continue
		}
		rules, address := spec.Rules, ""
		if addresses := ingress.Status.LoadBalancer.Ingress; len(addresses) > 0 {
			address = cmp.Or(addresses[0].Hostname, addresses[0].IP)
		}
		if spec.DefaultBackend.Enabled() {
			rules = append(rules, appv1.IngressRule{})
		}
		for _, rule := range rules {
			secure := slices.ContainsFunc(spec.TLS, func(tls networkingv1.IngressTLS) bool { return covers(tls, rule.Host) })
			if url := webURL(secure, []string{cmp.Or(rule.Host, address)}, o.entryPaths(rule)); url != "" {
				return url
			}
		}
	}
	return ""
}

func covers(tls networkingv1.IngressTLS, host string) bool {
	_, domain, _ := strings.Cut(host, ".")
	return len(tls.Hosts) == 0 || slices.Contains(tls.Hosts, host) || slices.Contains(tls.Hosts, "*."+domain)
}

// entryPaths returns a rule's paths, first those that lead to the main Service. It leaves out
// those that may be regular expressions.
func (o Observation) entryPaths(rule appv1.IngressRule) []string {
	var main, others []string
	for _, path := range rule.Paths {
		switch {
		case path.PathType == networkingv1.PathTypeImplementationSpecific && strings.ContainsAny(path.Path, "*([$"):
		case o.App.IsMainService(path.Backend):
			main = append(main, path.Path)
		default:
			others = append(others, path.Path)
		}
	}
	return append(main, others...)
}

// routeURL goes by the listener that the route names, as the Gateway is not ours to read.
func (o Observation) routeURL() string {
	spec := o.App.Spec.Route
	if object.Get[*gatewayv1.HTTPRoute](o.Children, o.App.RouteName()) == nil || !spec.Enabled() {
		return ""
	}
	secure := slices.ContainsFunc(spec.ParentRefs, func(parent gatewayv1.ParentReference) bool {
		return parent.Port != nil && *parent.Port == 443 || parent.SectionName != nil && strings.HasPrefix(string(*parent.SectionName), "https")
	})
	var main, others []string
	for _, rule := range resolve.RouteRules(o.App.AppService) {
		for _, match := range rule.Matches {
			switch {
			case *match.Path.Type == gatewayv1.PathMatchRegularExpression:
			case !rule.Redirects() && o.App.IsMainService(rule.Backend):
				main = append(main, *match.Path.Value)
			default:
				others = append(others, *match.Path.Value)
			}
		}
	}
	return webURL(secure, spec.Hostnames, append(main, others...))
}

func webURL(secure bool, hosts, paths []string) string {
	i := slices.IndexFunc(hosts, func(host string) bool { return host != "" && !strings.HasPrefix(host, "*") })
	if i < 0 {
		return ""
	}
	scheme, host, path := "http://", hosts[i], ""
	if secure {
		scheme = "https://"
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if len(paths) > 0 && paths[0] != "/" {
		path = paths[0]
	}
	return scheme + host + path
}

func (o Observation) serviceURL() string {
	service := object.Get[*corev1.Service](o.Children, o.App.ServiceName())
	if service == nil || len(service.Spec.Ports) == 0 {
		return ""
	}
	host, port := service.Name+"."+service.Namespace+".svc", service.Spec.Ports[0]
	if addresses := service.Status.LoadBalancer.Ingress; len(addresses) > 0 {
		host = cmp.Or(addresses[0].Hostname, addresses[0].IP, host)
	}
	return cmp.Or(o.webScheme(port), strings.ToLower(string(port.Protocol))) + "://" + net.JoinHostPort(host, strconv.Itoa(int(port.Port)))
}

// webPorts are those that are HTTP or HTTPS by custom.
var webPorts = map[int32]string{80: "http", 3000: "http", 8000: "http", 8080: "http", 8081: "http", 8088: "http", 8888: "http", 443: "https", 8443: "https"}

// webScheme returns http or https if something says that the main Service's first port speaks that, and otherwise "".
func (o Observation) webScheme(port corev1.ServicePort) string {
	main := o.App.Main()
	// The name of spec.port is our own default, and says nothing.
	if service, _ := main.MainService(); o.App.Spec.Port == nil || !service.PortsAreDefault {
		if said, _, _ := strings.Cut(ptr.Deref(port.AppProtocol, port.Name), "-"); said == "http" || said == "https" {
			return said
		}
		return ""
	}
	for _, probe := range []*corev1.Probe{main.Container.ReadinessProbe, main.Container.LivenessProbe, main.Container.StartupProbe} {
		if get := ptr.Deref(probe, corev1.Probe{}).HTTPGet; get != nil && (get.Port == port.TargetPort || get.Port == intstr.FromInt32(port.Port)) {
			return strings.ToLower(string(cmp.Or(get.Scheme, corev1.URISchemeHTTP)))
		}
	}
	if webPorts[port.Port] == "" && (o.App.RoutesToMainService() || slices.ContainsFunc(resolve.Ingresses(o.App.AppService), o.leadsToMainService)) {
		return "http"
	}
	return webPorts[port.Port]
}

func (o Observation) leadsToMainService(ingress resolve.Ingress) bool {
	return ingress.DefaultBackend.Enabled() && o.App.IsMainService(*ingress.DefaultBackend) ||
		slices.ContainsFunc(ingress.Rules, func(rule appv1.IngressRule) bool {
			return slices.ContainsFunc(rule.Paths, func(path appv1.IngressPath) bool { return o.App.IsMainService(path.Backend) })
		})
}
