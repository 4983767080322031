package importer

import (
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

func ingressEntrance(ingress *source[*networkingv1.Ingress]) *entrance {
	from := &ingress.typed.Spec
	e := &entrance{
		source: &source[client.Object]{ingress.entry, ingress.typed},
		forms: func(x exposing) []exposure {
			return []exposure{{ingress: x.shortIngress(from)}, {ingress: x.fullIngress(from)}}
		},
		differences: func(children map[object.Ref]object.Config) []string {
			return differences("spec", from, childOf[networkingv1.Ingress](children, ingress.Name).Spec)
		},
	}
	for _, backend := range serviceBackends(from) {
		e.services = append(e.services, backend.Name)
	}
	if from.DefaultBackend != nil && from.DefaultBackend.Service != nil {
		e.services = append(e.services, from.DefaultBackend.Service.Name)
	}
	return e
}

// shortIngress is right only if all hosts have the same paths and certificate, and lead to the main Service.
func (x exposing) shortIngress(from *networkingv1.IngressSpec) *appv1.Ingress {
	to := &appv1.Ingress{Name: x.name, Labels: x.labels, Annotations: x.annotations, ClassName: ptr.Deref(from.IngressClassName, "")}
	for i, rule := range from.Rules {
		if rule.Host != "" {
			to.Hosts = append(to.Hosts, rule.Host)
		}
		if i == 0 && rule.HTTP != nil {
			for _, path := range rule.HTTP.Paths {
				to.Paths = append(to.Paths, path.Path)
			}
		}
	}
	if len(to.Hosts) > 0 && slices.Equal(to.Paths, []string{"/"}) {
		to.Paths = nil
	}
	if len(from.TLS) > 0 {
		to.TLSSecretName = from.TLS[0].SecretName
	}
	return to
}

func (x exposing) fullIngress(from *networkingv1.IngressSpec) *appv1.Ingress {
	to := &appv1.Ingress{Name: x.name, Labels: x.labels, Annotations: x.annotations, ClassName: ptr.Deref(from.IngressClassName, ""), TLS: from.TLS}
	for _, rule := range from.Rules {
		converted := appv1.IngressRule{Host: rule.Host}
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			entry := appv1.IngressPath{Path: path.Path, PathType: ptr.Deref(path.PathType, ""), Backend: x.ingressBackend(path.Backend)}
			if unset(&entry.PathType, networkingv1.PathTypePrefix); entry.PathType == "" {
				unset(&entry.Path, "/")
			}
			converted.Paths = append(converted.Paths, entry)
		}
		to.Rules = append(to.Rules, converted)
	}
	if from.DefaultBackend != nil {
		to.DefaultBackend = orMain(x.ingressBackend(*from.DefaultBackend))
	}
	return to
}

func (x exposing) ingressBackend(from networkingv1.IngressBackend) appv1.Backend {
	switch service := from.Service; {
	case service == nil:
		return appv1.Backend{}
	case service.Port.Name != "":
		return x.backend(service.Name, intstr.FromString(service.Port.Name), false)
	default:
		return x.backend(service.Name, intstr.FromInt32(service.Port.Number), false)
	}
}
