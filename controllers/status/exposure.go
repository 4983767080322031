package status

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	networkingv1beta1 "k8s.io/api/networking/v1beta1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/traffic"
)

func serviceFindings(service *corev1.Service) []finding {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return nil
	}
	if c := currentCondition(service.Status.Conditions, corev1.LoadBalancerPortsError, service.Generation); c.Status == metav1.ConditionTrue {
		return fail(appv1.ReasonLoadBalancerFailed, "has ports that its load balancer refuses (%s): %s", c.Reason, c.Message)
	}
	for _, address := range service.Status.LoadBalancer.Ingress {
		for _, port := range address.Ports {
			if ptr.Deref(port.Error, "") != "" {
				return portFailed(port.Port, *port.Error)
			}
		}
	}
	if len(service.Status.LoadBalancer.Ingress) == 0 {
		return warn(appv1.WarningNoAddress, "has no address from a load balancer yet; if this lasts, read: kubectl describe service/%s", service.Name)
	}
	return nil
}

func portFailed(port int32, problem string) []finding {
	return fail(appv1.ReasonLoadBalancerFailed, "has an error on port %d of its load balancer: %s", port, problem)
}

// ingressField returns the field of the spec that an Ingress comes from.
func (o Observation) ingressField(name string) string {
	if i := slices.IndexFunc(o.App.Spec.ExtraIngresses, func(extra appv1.Ingress) bool { return extra.Name == name }); i >= 0 {
		return fmt.Sprintf("extraIngresses[%d]", i)
	}
	return "ingress"
}

func (o Observation) ingressFindings(ingress *networkingv1.Ingress) []finding {
	var found []finding
	if ingress.Spec.IngressClassName == nil && ingress.Annotations[networkingv1beta1.AnnotationIngressClass] == "" {
		found = warn(appv1.WarningNoIngressClass, "has no class, so controllers may ignore it. Set spec.%s.className, "+
			"or delete the Ingress once: Kubernetes gives the default class only to a new one", o.ingressField(ingress.Name))
	}
	for _, address := range ingress.Status.LoadBalancer.Ingress {
		for _, port := range address.Ports {
			if ptr.Deref(port.Error, "") != "" {
				return append(found, portFailed(port.Port, *port.Error)...)
			}
		}
	}
	if len(ingress.Status.LoadBalancer.Ingress) == 0 {
		found = append(found, warn(appv1.WarningNoAddress, "has no address yet; if this lasts, check that a controller serves its class")...)
	}
	return found
}

// routeFindings goes by the parents in the spec, as status may still list one that was removed.
func routeFindings(route *gatewayv1.HTTPRoute) []finding {
	var found []finding
	for _, parent := range route.Spec.ParentRefs {
		var conditions []metav1.Condition
		for _, status := range route.Status.Parents {
			if traffic.SameParent(route, parent, status.ParentRef) {
				conditions = append(conditions, status.Conditions...)
			}
		}
		name := string(parent.Name)
		if parent.Namespace != nil {
			name = string(*parent.Namespace) + "/" + name
		}
		found = append(found, parentFindings(string(ptr.Deref(parent.Kind, "Gateway"))+" "+name, conditions, route.Generation)...)
	}
	return slices.Compact(found)
}

func parentFindings(parent string, conditions []metav1.Condition, generation int64) []finding {
	get := func(conditionType gatewayv1.RouteConditionType) metav1.Condition {
		return currentCondition(conditions, string(conditionType), generation)
	}
	denies := func(c metav1.Condition) bool {
		return c.Status == metav1.ConditionFalse && c.Reason != string(gatewayv1.RouteReasonPending)
	}
	accepted, refs, partly := get(gatewayv1.RouteConditionAccepted), get(gatewayv1.RouteConditionResolvedRefs), get(gatewayv1.RouteConditionPartiallyInvalid)
	switch {
	case denies(accepted):
		return fail(appv1.ReasonRouteRejected, "is refused by %s (%s): %s", parent, accepted.Reason, accepted.Message)
	case denies(refs):
		return fail(appv1.ReasonRouteUnresolved, "has a backend that %s cannot use (%s): %s", parent, refs.Reason, refs.Message)
	case partly.Status == metav1.ConditionTrue:
		return fail(appv1.ReasonRouteRejected, "is refused in part by %s (%s): %s", parent, partly.Reason, partly.Message)
	case accepted.Status != metav1.ConditionTrue:
		return warn(appv1.WarningRoutePending, "is not yet accepted by %s: %s", parent,
			cmp.Or(accepted.Message, "if this lasts, check that it exists and that its controller runs"))
	}
	return nil
}

// currentCondition returns a condition unless it is absent or out of date, and else an empty one.
func currentCondition(conditions []metav1.Condition, conditionType string, generation int64) metav1.Condition {
	if c := meta.FindStatusCondition(conditions, conditionType); c != nil && isCurrent(c.ObservedGeneration, generation) {
		return *c
	}
	return metav1.Condition{}
}

// policyFindings are about the policies that hold for the main Service and not for the canary's.
func (o Observation) policyFindings() (all []finding) {
	canary := o.App.TrackName(appv1.TrackCanary)
	for _, policy := range o.BackendPolicies {
		if targets(o.App.ServiceName())(policy) && !slices.ContainsFunc(o.BackendPolicies, targets(canary)) {
			all = append(all, finding{
				Ref: object.Ref{Kind: "BackendTLSPolicy", Name: policy.Name}, reason: appv1.WarningPolicyLacksCanary,
				message: fmt.Sprintf("BackendTLSPolicy %s does not hold for the canary's requests; add Service %s to its targetRefs", policy.Name, canary),
			})
		}
	}
	return all
}

func targets(service string) func(*gatewayv1.BackendTLSPolicy) bool {
	return func(policy *gatewayv1.BackendTLSPolicy) bool {
		return slices.ContainsFunc(policy.Spec.TargetRefs, func(ref gatewayv1.LocalPolicyTargetReferenceWithSectionName) bool {
			return ref.Kind == "Service" && string(ref.Name) == service
		})
	}
}
