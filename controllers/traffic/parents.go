package traffic

import (
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// SameParent reports whether an entry of a route's status is about a parent in its spec.
// It allows for controllers that fill in the namespace, or leave out the listener.
func SameParent(route *gatewayv1.HTTPRoute, asked, reported gatewayv1.ParentReference) bool {
	own := gatewayv1.Namespace(route.Namespace)
	return asked.Name == reported.Name && ptr.Deref(asked.Namespace, own) == ptr.Deref(reported.Namespace, own) &&
		agree(asked.Kind, reported.Kind) && agree(asked.SectionName, reported.SectionName) && agree(asked.Port, reported.Port)
}

func agree[T comparable](a, b *T) bool { return a == nil || b == nil || *a == *b }
