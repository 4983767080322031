// Package traffic decides where requests go: the selector and the ports of every Service,
// the backends of Ingresses and of the route, and the ports and peers of network policies. It is pure.
package traffic

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/types"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

// Routing says where requests go now. The zero Routing is that of a pass that writes nothing.
type Routing struct {
	// Services holds each Service that should exist, by name.
	Services map[string]Service
	// Canary is the canary's own Service, if it has one.
	Canary *Service
	// Serving narrows the main process's labels to the pods that get users' requests, unless all do.
	Serving map[string]string
	// PinsRevision is set if those are one ReplicaSet's, and KeepOldPods until they are the newest one's.
	PinsRevision, KeepOldPods bool
	// Replace are the Services that turn headless, or back, which no apply can do.
	Replace []object.Ref
	// Rules are the route's. Destinations holds what each backend of an Ingress leads to.
	Rules        []Rule
	Destinations map[backendKey]Backend
	// Split is set if the route gives the canary a Weight, and CanaryIsHidden if no user's request reaches it.
	Split, CanaryIsHidden bool
	Weight                int32
	// ByHeader is set if the route gives the canary the requests that have its header.
	ByHeader bool
	// AllowedPorts holds the ports of each entry of network.allowFrom. Peers holds the
	// selectors of the pods of each app that the network rules name, and of this one.
	AllowedPorts [][]networkingv1.NetworkPolicyPort
	Peers        map[types.NamespacedName][]map[string]string
	// Draining leaves a canary that has ended as it is, since a gateway may still use it.
	Draining bool
	// FollowsPods is set while a Service or the route must move as soon as enough pods are ready.
	FollowsPods bool
	Keep        object.Keep
	// RequeueAt is when time alone may change the Routing.
	RequeueAt time.Time
}

// Service is where a Service leads.
type Service struct {
	Selector map[string]string
	Ports    []corev1.ServicePort
	// Monitored is set on the canary's, if Prometheus can find its pods through no other.
	Monitored bool
}

// planner is what a Routing depends on. Nothing changes it.
type planner struct {
	snapshot.Network
	plan release.Plan
}

// Plan returns the Routing for what a release runs.
func Plan(app resolve.App, plan release.Plan, snap snapshot.Snapshot, in snapshot.Signals) Routing {
	if plan.Target == nil {
		return Routing{}
	}
	app.Processes = plan.Processes
	t := planner{snapshot.Network{Snapshot: snap, App: app, Endpoints: in.Endpoints}, plan}
	routing := Routing{Services: map[string]Service{}, Split: t.Splits()}
	var weightUntil time.Time
	routing.Weight, weightUntil = t.canaryWeight()
	if plan.Exposure == release.All && t.selects(appv1.LabelTrack) != appv1.TrackCanary && t.Now.Before(t.RoutedAt()) {
		// The route moves first.
		t.plan.Exposure = release.Hidden
	}
	side := t.side()
	routing.CanaryIsHidden = plan.Exposure == release.Hidden && side.label != nil
	routing.PinsRevision, routing.KeepOldPods = side.label[revisionKey] != "", side.keepOldPods
	routing.Serving = side.label
	if t.plan.Exposure == release.Routed && routing.Weight > 50 {
		// A budget over both sides would let a drain take all the pods of either.
		routing.Serving = trackLabel(appv1.TrackCanary)
	}
	for _, p := range app.Processes {
		for _, service := range p.Services {
			routing.Services[service.Name] = t.service(p, service, side)
			if live := object.Get[*corev1.Service](snap.Children, service.Name); live != nil && isHeadless(live.Spec.ClusterIP) != isHeadless(service.ClusterIP) {
				routing.Replace = append(routing.Replace, object.LiveRef(live))
			}
		}
	}
	main, _ := app.Main().MainService()
	if monitored := app.Spec.Monitoring.Enabled() && t.leavesCanaryOut(routing.Services[main.Name].Selector); t.hasCanaryService(main, monitored) {
		routing.Canary = new(t.canaryService(main, routing.Services[main.Name].Ports))
		routing.Canary.Monitored = monitored
	}
	var drainedAt time.Time
	routing.Draining, routing.Keep, drainedAt = t.drain(routing.Weight > 0 || side.lingers)
	routing.ByHeader = plan.Canary != nil && plan.Canary.ByHeader
	routing.Rules = t.routeRules(routing)
	routing.Destinations, routing.AllowedPorts, routing.Peers = t.ingressBackends(routing), t.allowedPorts(), t.peers(in.Apps)
	routing.FollowsPods, routing.RequeueAt = t.followsPods(routing), object.NextTime(snap.Now, drainedAt, weightUntil)
	return routing
}

func (t planner) canary() *workload.Workload { return t.Workload(workload.CanaryOf(t.App.AppService)) }

// podsOf returns a workload's pods, the older ones first. The workload may be nil.
func (t planner) podsOf(w *workload.Workload) []*corev1.Pod {
	if w == nil {
		return nil
	}
	return t.Pods[w.UID].All()
}
