package snapshot

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// A gateway learns of routes and of endpoints through separate watches, and answers
// 503 for a backend with no endpoints. So a Service enters the route only after its
// endpoints have appeared, and keeps them until after it has left the route.
const (
	// endpointsLead is how long a Service has had endpoints before the route leads to it.
	endpointsLead = 3 * time.Second
	// Poll is how often endpoints are read while something waits for them.
	Poll = time.Second
	// proxyLag is how long every node and gateway takes to learn of a changed Service or route.
	proxyLag = 5 * time.Second
)

// Network says where the live Services and the route send requests. A release waits for it,
// and package traffic changes it. A method that ends in At returns the time from which
// something holds or, if that is not known yet, the time to look again.
type Network struct {
	Snapshot
	App       resolve.App
	Endpoints map[string]time.Time
}

// ProxyLag returns how long every node and gateway takes to learn of a changed Service or route.
func (n Network) ProxyLag() time.Duration { return n.delay(proxyLag) }

func (n Network) delay(usual time.Duration) time.Duration {
	if seconds := n.App.Main().Rollout.TrafficDelaySeconds; seconds != nil {
		return time.Duration(*seconds) * time.Second
	}
	return usual
}

// Splits reports whether a release moves the route's traffic by weights, from the main Service to the canary's.
// A canary needs the main Service to select by track for that, which an adopted Deployment's pods do not have.
func (n Network) Splits() bool {
	return n.App.RoutesToMainService() && (n.App.Spec.Canary() != nil && n.IsTracked() || n.App.Spec.BlueGreen() != nil)
}

// RoutesToCanary reports whether a release has the route lead to the canary's Service, by weights or by a header.
func (n Network) RoutesToCanary() bool { return n.Splits() || n.App.Spec.Trial().Header != nil }

// IsTracked reports whether the main workload's selector keeps its pods apart from a canary's.
func (n Network) IsTracked() bool {
	stable := n.Workload(n.App.Main().Workload)
	return stable == nil || stable.Selector != nil && stable.Selector.MatchLabels[appv1.LabelTrack] == appv1.TrackStable
}

// Route returns the live route, or nil.
func (n Network) Route() *gatewayv1.HTTPRoute {
	return object.Get[*gatewayv1.HTTPRoute](n.Children, n.App.RouteName())
}

// RouteLacks reports whether there is a route, and it does not lead to a track's Service.
func (n Network) RouteLacks(track string) bool {
	weight, alone := n.routeTo(track)
	return n.Route() != nil && weight == 0 && !alone
}

// RouteWeight returns the share of the ordinary requests that the live route gives a track's Service.
func (n Network) RouteWeight(track string) int32 {
	weight, _ := n.routeTo(track)
	return weight
}

// routeTo returns the weight of a track's Service beside another, and whether a rule, such as a header's, leads to it alone.
func (n Network) routeTo(track string) (weight int32, alone bool) {
	for _, rule := range ptr.Deref(n.Route(), gatewayv1.HTTPRoute{}).Spec.Rules {
		for _, ref := range rule.BackendRefs {
			switch own := ptr.Deref(ref.Weight, 1); {
			case string(ref.Name) != n.App.TrackName(track):
			case len(rule.BackendRefs) == 1 && own == 1:
				alone = true
			default:
				weight = max(weight, own)
			}
		}
	}
	return weight, alone
}

// ReachableAt returns from when every node and gateway knows of a Service's endpoints.
func (n Network) ReachableAt(service string) time.Time {
	if since := n.Endpoints[service]; !since.IsZero() {
		return since.Add(n.delay(endpointsLead))
	}
	return n.Now.Add(Poll)
}

// RoutableAt returns from when the route can lead to the canary's Service with no failed request.
func (n Network) RoutableAt() time.Time {
	if !n.RoutesToCanary() || !n.RouteLacks(appv1.TrackCanary) {
		return time.Time{}
	}
	return n.ReachableAt(n.App.TrackName(appv1.TrackCanary))
}

// RoutedAt returns from when every gateway knows that the route leads to the canary's Service, if it is to.
func (n Network) RoutedAt() time.Time {
	switch {
	case !n.RoutesToCanary() || n.Route() == nil:
		return time.Time{}
	case n.RouteLacks(appv1.TrackCanary):
		return n.Now.Add(Poll)
	}
	return workload.LastApplied(n.Route()).Add(n.ProxyLag())
}

// MayHaveOrphans reports whether the Deployment is being made anew, so that the pods of the one before it may be all that serve.
func (n Network) MayHaveOrphans(hasGood bool) bool {
	stable := n.Workload(n.App.Main().Workload)
	return hasGood && n.Children[workload.CanaryOf(n.App.AppService)] == nil && (stable == nil || stable.Available == 0 &&
		n.Now.Before(stable.Object.GetCreationTimestamp().Add(workload.ProgressDeadline(n.App.Main().Rollout.ProgressDeadlineSeconds))))
}

// OrphansServe reports whether those pods do serve.
func (n Network) OrphansServe(hasGood bool) bool {
	return n.MayHaveOrphans(hasGood) && !n.Endpoints[n.App.ServiceName()].IsZero()
}

// OwnServices returns the live Services of the main process that lead to its own pods, and so to a canary's too.
func (n Network) OwnServices() []*corev1.Service {
	var services []*corev1.Service
	for _, service := range n.App.Main().Services {
		if live := object.Get[*corev1.Service](n.Children, service.Name); live != nil && n.App.Main().SelectsOwnPods(service) {
			services = append(services, live)
		}
	}
	return services
}

// HidesCanary reports whether none of OwnServices would select a new canary pod.
func (n Network) HidesCanary() bool {
	own := labels.Merge(n.App.Main().Pod.Labels, n.App.Main().Selector)
	if stable := n.Workload(n.App.Main().Workload); stable != nil {
		maps.Copy(own, stable.Selector.MatchLabels)
	}
	own[appv1.LabelTrack] = appv1.TrackCanary
	return !slices.ContainsFunc(n.OwnServices(), func(service *corev1.Service) bool {
		return labels.SelectorFromSet(service.Spec.Selector).Matches(own)
	})
}

// SwitchedAt returns from when every node and gateway knows that OwnServices are all on the canary, or all off it.
func (n Network) SwitchedAt(onCanary bool) time.Time {
	var last time.Time
	for _, service := range n.OwnServices() {
		if (service.Spec.Selector[appv1.LabelTrack] == appv1.TrackCanary) != onCanary {
			return n.Now.Add(Poll)
		}
		if applied := workload.LastApplied(service); applied.After(last) {
			last = applied
		}
	}
	return last.Add(n.ProxyLag())
}
