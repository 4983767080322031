package render

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	networkingv1ac "k8s.io/client-go/applyconfigurations/networking/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/traffic"
)

func ingresses(in input) []object.Config {
	var configs []object.Config
	for _, ingress := range resolve.Ingresses(in.App.AppService) {
		configs = append(configs, in.ingress(ingress))
	}
	return configs
}

func (in input) ingress(ingress resolve.Ingress) object.Config {
	child := networkingv1ac.Ingress(ingress.Name, in.App.Namespace).WithLabels(ingress.Labels).WithAnnotations(ingress.Annotations)
	spec, kept := networkingv1ac.IngressSpec(), in.Kept.Ingresses[ingress.Name]
	for _, rule := range ingress.Rules {
		config, http := networkingv1ac.IngressRule(), networkingv1ac.HTTPIngressRuleValue()
		for _, path := range rule.Paths {
			to := in.Routing.Destination(path.Backend)
			if ingress.Short && to.Port.Name != "" && kept.PortNumbers[rule.Host+path.Path] == to.Port.Port {
				to.Port.Name = ""
				child.WithAnnotations(map[string]string{appv1.AnnotationPortNumbers: "true"})
			}
			entry := networkingv1ac.HTTPIngressPath().WithPathType(path.PathType).WithBackend(ingressBackend(path.Backend, to))
			if path.Path != "" {
				entry.WithPath(path.Path)
			}
			config.WithHTTP(http.WithPaths(entry))
		}
		if rule.Host != "" {
			config.WithHost(rule.Host)
		}
		spec.WithRules(config)
	}
	keepChallenges(spec, kept.Challenges)
	if backend := ingress.DefaultBackend; backend.Enabled() {
		spec.WithDefaultBackend(ingressBackend(*backend, in.Routing.Destination(*backend)))
	}
	if ingress.ClassName != "" {
		spec.WithIngressClassName(ingress.ClassName)
	}
	for _, tls := range ingress.TLS {
		spec.WithTLS(object.Convert[networkingv1ac.IngressTLSApplyConfiguration](tls))
	}
	return child.WithSpec(spec)
}

// ingressBackend gives the port by its name, unless it has none or the spec gives a number.
func ingressBackend(given appv1.Backend, to traffic.Backend) *networkingv1ac.IngressBackendApplyConfiguration {
	port := networkingv1ac.ServiceBackendPort().WithName(to.Port.Name)
	if to.Port.Name == "" || given.Port != nil && given.Port.Type == intstr.Int {
		port = networkingv1ac.ServiceBackendPort().WithNumber(to.Port.Port)
	}
	return networkingv1ac.IngressBackend().WithService(networkingv1ac.IngressServiceBackend().WithName(to.Service).WithPort(port))
}

// keepChallenges repeats the paths that cert-manager has added to an Ingress to answer HTTP-01 challenges, until
// it removes them. The rules are one atomic field, so an apply without them would fail the challenge. Each
// goes where cert-manager puts it, first in its host's rule or in a last rule, so that the apply changes nothing.
func keepChallenges(spec *networkingv1ac.IngressSpecApplyConfiguration, challenges []preserved.Challenge) {
	for _, challenge := range challenges {
		i := slices.IndexFunc(spec.Rules, func(r networkingv1ac.IngressRuleApplyConfiguration) bool {
			return ptr.Deref(r.Host, "") == challenge.Host
		})
		if i < 0 {
			i = len(spec.Rules)
			spec.WithRules(networkingv1ac.IngressRule().WithHost(challenge.Host))
		}
		http := cmp.Or(spec.Rules[i].HTTP, networkingv1ac.HTTPIngressRuleValue())
		if !slices.ContainsFunc(http.Paths, func(p networkingv1ac.HTTPIngressPathApplyConfiguration) bool {
			return ptr.Deref(p.Path, "") == challenge.Path
		}) {
			http.Paths = slices.Insert(http.Paths, 0, *object.Convert[networkingv1ac.HTTPIngressPathApplyConfiguration](challenge.HTTPIngressPath))
		}
		spec.Rules[i].HTTP = http
	}
}
