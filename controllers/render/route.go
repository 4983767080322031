package render

import (
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1ac "sigs.k8s.io/gateway-api/applyconfiguration/apis/v1"

	"nebula.io/appservice-operator/controllers/object"
)

func routes(in Input) []object.Config {
	route := in.App.Spec.Route
	if !route.Enabled() {
		return nil
	}
	rule := gatewayv1ac.HTTPRouteRule().WithBackendRefs(backend(in, in.App.ServiceName(), 1))
	for _, path := range pathsOrRoot(route.Paths) {
		rule.WithMatches(gatewayv1ac.HTTPRouteMatch().WithPath(gatewayv1ac.HTTPPathMatch().WithType(gatewayv1.PathMatchPathPrefix).WithValue(path)))
	}
	spec := gatewayv1ac.HTTPRouteSpec().WithRules(rule)
	for _, parent := range route.ParentRefs {
		spec.WithParentRefs(object.Convert[gatewayv1ac.ParentReferenceApplyConfiguration](parent))
	}
	for _, hostname := range route.Hostnames {
		spec.WithHostnames(gatewayv1.Hostname(hostname))
	}
	return []object.Config{gatewayv1ac.HTTPRoute(in.App.Name, in.App.Namespace).WithSpec(spec)}
}

// backend spells out the CRD's defaults: rules are one atomic field, and would
// otherwise differ from the stored ones on every apply.
func backend(in Input, service string, weight int32) *gatewayv1ac.HTTPBackendRefApplyConfiguration {
	return gatewayv1ac.HTTPBackendRef().WithGroup("").WithKind("Service").
		WithName(gatewayv1.ObjectName(service)).WithPort(entryPort(in.App).Port).WithWeight(weight)
}
