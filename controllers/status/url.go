package status

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"nebula.io/appservice-operator/controllers/object"
)

// url gives the outermost address of the app that is known and exists.
func (o Observation) url() string { return cmp.Or(o.ingressURL(), o.routeURL(), o.serviceURL()) }

func (o Observation) ingressURL() string {
	spec, ingress := o.App.Spec.Ingress, object.Get[*networkingv1.Ingress](o.Children, o.App.Name)
	if ingress == nil || !spec.Enabled() {
		return ""
	}
	hosts := spec.Hosts
	if addresses := ingress.Status.LoadBalancer.Ingress; len(hosts) == 0 && len(addresses) > 0 {
		hosts = []string{cmp.Or(addresses[0].Hostname, addresses[0].IP)}
	}
	return webURL(spec.TLSSecretName != "", hosts, spec.Paths)
}

// routeURL goes by the listener that the route names, as the Gateway is not ours to read.
func (o Observation) routeURL() string {
	spec := o.App.Spec.Route
	if object.Get[*gatewayv1.HTTPRoute](o.Children, o.App.Name) == nil || !spec.Enabled() {
		return ""
	}
	secure := slices.ContainsFunc(spec.ParentRefs, func(parent gatewayv1.ParentReference) bool {
		return parent.Port != nil && *parent.Port == 443 || parent.SectionName != nil && strings.HasPrefix(string(*parent.SectionName), "https")
	})
	return webURL(secure, spec.Hostnames, spec.Paths)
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
	// Only a port's name says what it speaks.
	scheme := strings.ToLower(string(port.Protocol))
	if prefix, _, _ := strings.Cut(port.Name, "-"); prefix == "http" || prefix == "https" {
		scheme = prefix
	}
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(int(port.Port)))
}
