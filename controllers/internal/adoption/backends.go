package adoption

import (
	"context"
	"fmt"
	"slices"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/watch"
)

// These kinds reach pods through Services, each of which must serve the app's pods alone,
// unless the spec itself names it as a backend of that very Ingress or route.

func (c *Checker) ingress(ctx context.Context, ingress *networkingv1.Ingress) (string, error) {
	var backends []object.Ref
	add := func(backend networkingv1.IngressBackend) {
		if backend.Service != nil {
			backends = append(backends, object.Ref{Kind: "Service", Name: backend.Service.Name})
		} else if backend.Resource != nil {
			backends = append(backends, object.Ref{Kind: backend.Resource.Kind, Name: backend.Resource.Name})
		}
	}
	add(ptr.Deref(ingress.Spec.DefaultBackend, networkingv1.IngressBackend{}))
	for _, rule := range ingress.Spec.Rules {
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			add(path.Backend)
		}
	}
	var declared []string
	for _, own := range resolve.Ingresses(c.App.AppService) {
		if own.Name != ingress.Name {
			continue
		}
		declared = append(declared, ptr.Deref(own.DefaultBackend, appv1.Backend{}).Service)
		for _, rule := range own.Rules {
			for _, path := range rule.Paths {
				declared = append(declared, path.Service)
			}
		}
	}
	named := ptr.Deref(c.App.Spec.Ingress, appv1.Ingress{}).Name == ingress.Name ||
		slices.ContainsFunc(c.App.Spec.ExtraIngresses, func(extra appv1.Ingress) bool { return extra.Name == ingress.Name })
	if named && allDeclared(backends, declared) {
		return "", nil
	}
	return c.leadsToAppAlone(ctx, backends, declared...)
}

func (c *Checker) route(ctx context.Context, route *gatewayv1.HTTPRoute) (string, error) {
	var backends []object.Ref
	for _, rule := range route.Spec.Rules {
		for _, backend := range rule.BackendRefs {
			ref := object.Ref{Kind: string(ptr.Deref(backend.Kind, "Service")), Name: string(backend.Name)}
			if group := ptr.Deref(backend.Group, ""); group != "" {
				ref.Kind += "." + string(group)
			}
			if backend.Namespace != nil && string(*backend.Namespace) != route.Namespace {
				return fmt.Sprintf("it leads to %s %s/%s", ref.Kind, *backend.Namespace, ref.Name), nil
			}
			backends = append(backends, ref)
		}
	}
	rules := resolve.RouteRules(c.App.AppService)
	var declared []string
	for _, rule := range rules {
		declared = append(declared, rule.Service)
	}
	redirects := slices.ContainsFunc(rules, appv1.RouteRule.Redirects)
	if ptr.Deref(c.App.Spec.Route, appv1.Route{}).Name == route.Name && (allDeclared(backends, declared) || len(backends) == 0 && redirects) {
		return "", nil
	}
	return c.leadsToAppAlone(ctx, backends, declared...)
}

func (c *Checker) monitor(ctx context.Context, monitor *monitoringv1.ServiceMonitor) (string, error) {
	namespaces := monitor.Spec.NamespaceSelector
	if namespaces.Any || slices.ContainsFunc(namespaces.MatchNames, func(name string) bool { return name != monitor.Namespace }) {
		return "it selects Services of other namespaces", nil
	}
	selector, err := metav1.LabelSelectorAsSelector(&monitor.Spec.Selector)
	if err != nil {
		return fmt.Sprintf("its selector is not valid: %v", err), nil
	}
	if selector.Matches(labels.Set{}) {
		return "it selects Services of any app", nil
	}
	services, err := watch.List[client.Object](ctx, c.API, &corev1.ServiceList{}, client.InNamespace(monitor.Namespace), client.MatchingLabelsSelector{Selector: selector})
	if err != nil {
		return "", err
	}
	return c.leadsToAppAlone(ctx, object.NewSet(services...).Refs())
}

// allDeclared reports whether the spec names every backend. If it also names the Ingress or the
// route, nothing is taken by accident, even one that leads only to Services which the app shares.
func allDeclared(backends []object.Ref, declared []string) bool {
	return len(backends) > 0 && !slices.ContainsFunc(backends, func(backend object.Ref) bool {
		return backend.Kind != "Service" || !slices.Contains(declared, backend.Name)
	})
}

// leadsToAppAlone wants one backend that is the app's own, and allows no others but the declared Services.
func (c *Checker) leadsToAppAlone(ctx context.Context, backends []object.Ref, declared ...string) (string, error) {
	refusal := servesNone
	slices.SortFunc(backends, object.Ref.Compare)
	for _, backend := range slices.Compact(backends) {
		switch own, err := c.isOwnBackend(ctx, backend); {
		case err != nil:
			return "", err
		case own:
			refusal = ""
		case backend.Kind != "Service" || !slices.Contains(declared, backend.Name):
			return "it leads to " + backend.String() + ", which does not serve this app's pods alone", nil
		}
	}
	return refusal, nil
}

func (c *Checker) isOwnBackend(ctx context.Context, backend object.Ref) (bool, error) {
	if backend.Kind != "Service" {
		return false, nil
	}
	service := &corev1.Service{}
	err := c.API.Get(ctx, client.ObjectKey{Namespace: c.App.Namespace, Name: backend.Name}, service)
	switch {
	case apierrors.IsNotFound(err):
		return c.willHaveService(backend.Name), nil
	case err != nil:
		return false, fmt.Errorf("reading its backend: %w", err)
	case c.isLabelled(service):
		return true, nil
	}
	refusal, err := c.service(ctx, service)
	return refusal == "", err
}

func (c *Checker) willHaveService(name string) bool {
	return slices.ContainsFunc(c.App.Processes, func(p resolve.Process) bool {
		return slices.ContainsFunc(p.Services, func(service resolve.Service) bool { return service.Name == name })
	})
}
