package traffic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	networkingv1beta1 "k8s.io/api/networking/v1beta1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// maxClaims bounds what one object costs, as a route's parents, hostnames and matches multiply.
const maxClaims = 1024

// nginxCanary marks an Ingress that repeats another's host and path on purpose, to take a share of its requests.
const nginxCanary = "nginx.ingress.kubernetes.io/canary"

// Claim is a kind of request that an Ingress or a route asks for.
type Claim struct {
	match
	listener listener
}

// match is equal only for claims that no rule of precedence tells apart. A longer path, an
// exact one, a precise host and a further header each win their own requests, and leave the rest.
type match struct {
	// front is the ingress class, or the route's parent.
	front, host, path string
	// conditions are the type of the path, and the method, headers and query.
	conditions string
}

// listener is the part of a front that a claim is limited to. The zero listener is all of it.
type listener struct {
	name string
	port int32
}

// Key is the same for any two claims that collide.
func (c Claim) Key() string { return c.front + " " + c.host + c.path }

// MayClaim reports whether an object is of a kind that has claims.
func MayClaim(live client.Object) bool {
	switch live.(type) {
	case *networkingv1.Ingress, *gatewayv1.HTTPRoute:
		return true
	}
	return false
}

// ClaimsOf returns the claims of an app's live Ingress or route. Any other object has none.
func ClaimsOf(live client.Object) []Claim {
	switch live := live.(type) {
	case *networkingv1.Ingress:
		if counts(live) && live.Annotations[nginxCanary] != "true" {
			return ingressClaims(live)
		}
	case *gatewayv1.HTTPRoute:
		if counts(live) {
			return routeClaims(live)
		}
	}
	return nil
}

// counts is false for a companion, which its own app has only untyped, so that just one side would be told.
func counts(live client.Object) bool {
	return appOf(live).Name != "" && live.GetDeletionTimestamp() == nil && live.GetLabels()[appv1.LabelCompanion] == ""
}

// appOf goes by the label, as a child has no controller under deletionPolicy: Orphan.
func appOf(live client.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: live.GetNamespace(), Name: live.GetLabels()[appv1.LabelName]}
}

func ingressClaims(ingress *networkingv1.Ingress) (claims []Claim) {
	front := "IngressClass " + cmp.Or(ingress.Annotations[networkingv1beta1.AnnotationIngressClass], ptr.Deref(ingress.Spec.IngressClassName, ""))
	for _, rule := range ingress.Spec.Rules {
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			// Most controllers take ImplementationSpecific for a prefix.
			m := match{front: front, host: rule.Host, path: prefix(path.Path)}
			if ptr.Deref(path.PathType, "") == networkingv1.PathTypeExact {
				m.path, m.conditions = path.Path, string(networkingv1.PathTypeExact)
			}
			for _, at := range ingressListeners(ingress, rule) {
				if claims = append(claims, Claim{m, at}); len(claims) == maxClaims {
					return claims
				}
			}
		}
	}
	return claims
}

// ingressListeners limits a rule with no host to the Ingress's addresses, as some classes give each Ingress its own.
func ingressListeners(ingress *networkingv1.Ingress, rule networkingv1.IngressRule) (all []listener) {
	if rule.Host != "" || len(ingress.Status.LoadBalancer.Ingress) == 0 {
		return []listener{{}}
	}
	for _, address := range ingress.Status.LoadBalancer.Ingress {
		all = append(all, listener{name: cmp.Or(address.IP, address.Hostname)})
	}
	return all
}

func routeClaims(route *gatewayv1.HTTPRoute) (claims []Claim) {
	// The API server gives each rule a match.
	var matches []match
	for _, rule := range route.Spec.Rules {
		for _, m := range rule.Matches {
			matches = append(matches, routeMatch(m))
		}
	}
	hosts := route.Spec.Hostnames
	if len(hosts) == 0 {
		hosts = []gatewayv1.Hostname{""}
	}
	for _, parent := range route.Spec.ParentRefs {
		if isRefused(route, parent) {
			continue
		}
		front, at := frontOf(route, parent), listener{string(ptr.Deref(parent.SectionName, "")), ptr.Deref(parent.Port, 0)}
		for _, host := range hosts {
			for _, m := range matches {
				m.front, m.host = front, string(host)
				if claims = append(claims, Claim{m, at}); len(claims) == maxClaims {
					return claims
				}
			}
		}
	}
	return claims
}

func frontOf(route *gatewayv1.HTTPRoute, parent gatewayv1.ParentReference) string {
	kind := ptr.Deref(parent.Kind, "Gateway")
	front := fmt.Sprintf("%s.%s %s/%s", kind, ptr.Deref(parent.Group, gatewayv1.GroupName), ptr.Deref(parent.Namespace, gatewayv1.Namespace(route.Namespace)), parent.Name)
	if kind == "Service" {
		// A mesh keeps each namespace's routes to a Service apart.
		front += " from " + route.Namespace
	}
	return front
}

// isRefused goes by the parent's last word, of whichever generation, so that an edit of the route does not bring a claim back for a moment.
func isRefused(route *gatewayv1.HTTPRoute, parent gatewayv1.ParentReference) (refused bool) {
	for _, status := range route.Status.Parents {
		if !SameParent(route, parent, status.ParentRef) {
			continue
		}
		accepted := meta.FindStatusCondition(status.Conditions, string(gatewayv1.RouteConditionAccepted))
		if refused = accepted != nil && accepted.Status == metav1.ConditionFalse && accepted.Reason != string(gatewayv1.RouteReasonPending); !refused {
			break
		}
	}
	return refused
}

func routeMatch(m gatewayv1.HTTPRouteMatch) match {
	given := ptr.Deref(m.Path, gatewayv1.HTTPPathMatch{})
	path, pathType := ptr.Deref(given.Value, "/"), ptr.Deref(given.Type, gatewayv1.PathMatchPathPrefix)
	if pathType == gatewayv1.PathMatchPathPrefix {
		path = prefix(path)
	}
	conditions := []string{string(pathType), string(ptr.Deref(m.Method, ""))}
	for _, h := range m.Headers {
		conditions = append(conditions, fmt.Sprintf("header %s %s %q", strings.ToLower(string(h.Name)), ptr.Deref(h.Type, gatewayv1.HeaderMatchExact), h.Value))
	}
	for _, q := range m.QueryParams {
		conditions = append(conditions, fmt.Sprintf("query %s %s %q", q.Name, ptr.Deref(q.Type, gatewayv1.QueryParamMatchExact), q.Value))
	}
	slices.Sort(conditions)
	return match{path: path, conditions: strings.Join(conditions, ",")}
}

// prefix drops a trailing slash, which changes nothing in what a prefix matches.
func prefix(path string) string { return cmp.Or(strings.TrimSuffix(path, "/"), "/") }
