package render

import (
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1ac "sigs.k8s.io/gateway-api/applyconfiguration/apis/v1"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/traffic"
)

func routes(in input) []object.Config {
	route := in.App.Spec.Route
	if !route.Enabled() {
		return nil
	}
	spec := gatewayv1ac.HTTPRouteSpec()
	for _, rule := range in.Routing.Rules {
		config := object.Convert[gatewayv1ac.HTTPRouteRuleApplyConfiguration](
			gatewayv1.HTTPRouteRule{Matches: rule.Matches, Filters: rule.Filters, Timeouts: rule.Timeouts})
		if rule.Name != "" {
			config.WithName(gatewayv1.SectionName(rule.Name))
		}
		for _, to := range rule.Backends {
			config.WithBackendRefs(backend(to))
		}
		spec.WithRules(config)
	}
	for _, parent := range route.ParentRefs {
		spec.WithParentRefs(object.Convert[gatewayv1ac.ParentReferenceApplyConfiguration](parent))
	}
	for _, hostname := range route.Hostnames {
		spec.WithHostnames(gatewayv1.Hostname(hostname))
	}
	return []object.Config{gatewayv1ac.HTTPRoute(in.App.RouteName(), in.App.Namespace).WithLabels(route.Labels).WithAnnotations(route.Annotations).WithSpec(spec)}
}

// backend spells out the CRD's defaults: rules are one atomic field, and would
// otherwise differ from the stored ones on every apply.
func backend(to traffic.Backend) *gatewayv1ac.HTTPBackendRefApplyConfiguration {
	return gatewayv1ac.HTTPBackendRef().WithGroup("").WithKind("Service").
		WithName(gatewayv1.ObjectName(to.Service)).WithPort(to.Port.Port).WithWeight(to.Weight)
}
