package render

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1ac "sigs.k8s.io/gateway-api/applyconfiguration/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
)

func routes(in Input) []object.Config {
	route := in.App.Spec.Route
	if !route.Enabled() {
		return nil
	}
	rule := gatewayv1ac.HTTPRouteRule().WithBackendRefs(backends(in)...)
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

// backends leads to the main Service, or to a Service for each track once those exist.
func backends(in Input) []*gatewayv1ac.HTTPBackendRefApplyConfiguration {
	stable, canary := in.App.TrackName(appv1.TrackStable), in.App.TrackName(appv1.TrackCanary)
	if !release.SplitsTraffic(in.App, in.Live) || object.Get[*corev1.Service](in.Live, stable) == nil {
		return []*gatewayv1ac.HTTPBackendRefApplyConfiguration{backend(in, in.App.ServiceName(), 1)}
	}
	weight := ptr.Deref(in.Plan.Canary, release.Canary{}).Weight
	refs := []*gatewayv1ac.HTTPBackendRefApplyConfiguration{backend(in, stable, 100-weight)}
	// Some gateways refuse a whole route over one backend with no pods, whatever its weight.
	if weight > 0 {
		refs = append(refs, backend(in, canary, weight))
	}
	return refs
}

// backend spells out the CRD's defaults: rules are one atomic field, and would
// otherwise differ from the stored ones on every apply.
func backend(in Input, service string, weight int32) *gatewayv1ac.HTTPBackendRefApplyConfiguration {
	return gatewayv1ac.HTTPBackendRef().WithGroup("").WithKind("Service").
		WithName(gatewayv1.ObjectName(service)).WithPort(entryPort(in.App).Port).WithWeight(weight)
}
