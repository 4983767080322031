package render

import (
	networkingv1 "k8s.io/api/networking/v1"
	networkingv1ac "k8s.io/client-go/applyconfigurations/networking/v1"

	"nebula.io/appservice-operator/controllers/object"
)

func ingresses(in Input) []object.Config {
	ingress := in.App.Spec.Ingress
	if !ingress.Enabled() {
		return nil
	}
	port := networkingv1ac.ServiceBackendPort()
	if entry := entryPort(in.App); entry.Name != "" {
		port.WithName(entry.Name)
	} else {
		port.WithNumber(entry.Port)
	}
	backend := networkingv1ac.IngressBackend().WithService(networkingv1ac.IngressServiceBackend().WithName(in.App.ServiceName()).WithPort(port))
	http := networkingv1ac.HTTPIngressRuleValue()
	for _, path := range pathsOrRoot(ingress.Paths) {
		http.WithPaths(networkingv1ac.HTTPIngressPath().WithPath(path).WithPathType(networkingv1.PathTypePrefix).WithBackend(backend))
	}

	spec := networkingv1ac.IngressSpec()
	for _, host := range ingress.Hosts {
		spec.WithRules(networkingv1ac.IngressRule().WithHost(host).WithHTTP(http))
	}
	if len(ingress.Hosts) == 0 {
		spec.WithRules(networkingv1ac.IngressRule().WithHTTP(http))
	}
	if ingress.ClassName != "" {
		spec.WithIngressClassName(ingress.ClassName)
	}
	if ingress.TLSSecretName != "" {
		spec.WithTLS(networkingv1ac.IngressTLS().WithHosts(ingress.Hosts...).WithSecretName(ingress.TLSSecretName))
	}
	return []object.Config{networkingv1ac.Ingress(in.App.Name, in.App.Namespace).WithAnnotations(ingress.Annotations).WithSpec(spec)}
}

func pathsOrRoot(paths []string) []string {
	if len(paths) == 0 {
		return []string{"/"}
	}
	return paths
}
