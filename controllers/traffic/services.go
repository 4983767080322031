package traffic

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// service returns where one of a process's own Services leads. side narrows those of the main process to some of its pods.
func (t planner) service(p resolve.Process, service resolve.Service, side side) Service {
	if live := object.Get[*corev1.Service](t.Children, service.Name); side.lingers && p.IsMain() && live != nil {
		return Service{Selector: live.Spec.Selector, Ports: withoutNodePorts(live.Spec.Ports, service.Ports)}
	}
	ports, selector := t.servingPorts(p, service), service.Selector
	if len(selector) == 0 {
		selector = t.Preserved.PodLabels(p)
	}
	if p.IsMain() && p.SelectsOwnPods(service) {
		selector = labels.Merge(selector, side.label)
	}
	// The revision that listens on the ports comes before the busiest one. A headless
	// Service also gives each pod its name in DNS, which none must lose.
	if !isHeadless(service.ClusterIP) && (!p.IsMain() || t.plan.Exposure != release.All) {
		selector = labels.Merge(selector, t.listeners(ports, t.Workload(p.Workload), t.Workload(workload.ProcessCanaryOf(t.App.AppService, p.Name))))
	}
	return Service{Selector: selector, Ports: ports}
}

func isHeadless(clusterIP string) bool { return clusterIP == corev1.ClusterIPNone }

// listeners returns a label that narrows a Service to one revision among a workload's pods,
// if it would otherwise send requests to pods that listen on none of its ports: the workload's
// own, or those of another beside it. A port that is targeted by name needs no such help: it
// leads only to pods that have the name.
func (t planner) listeners(ports []corev1.ServicePort, own, beside *workload.Workload) map[string]string {
	if !slices.ContainsFunc(ports, func(port corev1.ServicePort) bool { return port.TargetPort.Type == intstr.Int }) {
		return nil
	}
	listens := listensOn(ports)
	cannotServe := func(pod *corev1.Pod) bool {
		return workload.IsActive(pod) && len(portsOf(pod.Spec.Containers)) > 0 && !listens(pod)
	}
	pods := t.podsOf(own)
	if !slices.ContainsFunc(pods, cannotServe) {
		if !slices.ContainsFunc(t.podsOf(beside), cannotServe) {
			return nil
		}
		// Unlike a revision's label, the track takes in the pods that replace these.
		if own == nil || own.Track() != "" {
			return trackLabel(appv1.TrackStable)
		}
	}
	return busiestRevision(slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !listens(pod) }), own)
}

// hasCanaryService reports whether the canary has a Service of its own. By it the route weighs it, and people
// and the verify hook reach it, so it exists between releases too. Otherwise only Prometheus may need it.
func (t planner) hasCanaryService(main resolve.Service, monitored bool) bool {
	nameIsFree := !slices.ContainsFunc(t.App.Main().Services, func(s resolve.Service) bool { return s.Name == t.App.TrackName(appv1.TrackCanary) })
	return len(main.Ports) > 0 && (t.Splits() || t.App.Spec.HasPreview() || monitored && nameIsFree)
}

// leavesCanaryOut reports whether there is a canary, whose pods a selector of the main Service does not choose.
func (t planner) leavesCanaryOut(selector map[string]string) bool {
	return t.canary() != nil && (selector[appv1.LabelTrack] == appv1.TrackStable || selector[revisionKey] != "")
}

// canaryService has the main Service's serving ports, which lead to where the canary's own pods listen.
func (t planner) canaryService(main resolve.Service, serving []corev1.ServicePort) Service {
	ports := slices.Clone(serving)
	for i, port := range serving {
		ports[i].NodePort, ports[i].TargetPort = 0, t.canaryTarget(main, counterpart(port, serving, main.Ports))
	}
	if t.App.Spec.Verify() == nil && t.App.Spec.BlueGreen() == nil && t.RoutesToCanary() && t.App.Spec.Route != nil && len(t.App.Spec.Route.Rules) == 0 {
		// Such a route leads to the first port, whatever its name.
		ports[0].TargetPort = t.canaryTarget(main, main.Ports[0])
	}
	return Service{Selector: labels.Merge(t.Preserved.TrackLabels(t.App.Main(), appv1.TrackCanary), t.listeners(ports, t.canary(), nil)), Ports: ports}
}
