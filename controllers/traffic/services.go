package traffic

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// service returns where one of a process's own Services leads. side narrows those of the main process to some of its pods.
func (t planner) service(p resolve.Process, service resolve.Service, side map[string]string) Service {
	ports, selector := t.servingPorts(p, service), service.Selector
	if len(selector) == 0 {
		selector = t.Preserved.PodLabels(p)
	}
	if p.IsMain() && p.SelectsOwnPods(service) {
		selector = labels.Merge(selector, side)
	}
	// The revision that listens on the ports comes before the busiest one. A headless
	// Service also gives each pod its name in DNS, which none must lose.
	if !isHeadless(service.ClusterIP) && (!p.IsMain() || t.plan.Exposure != release.All) {
		var canary *workload.Workload
		if p.IsMain() {
			canary = t.canary()
		}
		selector = labels.Merge(selector, t.listeners(ports, t.Workload(p.Workload), canary))
	}
	return Service{selector, ports}
}

func isHeadless(clusterIP string) bool { return clusterIP == corev1.ClusterIPNone }

func trackLabel(track string) map[string]string { return map[string]string{appv1.LabelTrack: track} }

// side returns one more label for the selectors of the main process's Services, which select canary
// pods too unless the release says otherwise. It returns nil if no label is known yet that hides those.
func (t planner) side() map[string]string {
	stable := t.Workload(t.App.Main().Workload)
	switch {
	case t.plan.Exposure == release.Weighted:
		return nil
	case t.plan.Exposure == release.All:
		return trackLabel(appv1.TrackCanary)
	case stable == nil || stable.Wanted == 0 || t.IsTracked() && !t.plan.OneVersion:
		return trackLabel(appv1.TrackStable)
	}
	if busiest := busiestRevision(t.podsOf(stable)); busiest != nil {
		return busiest
	}
	for _, service := range t.OwnServices() {
		if key := appsv1.DefaultDeploymentUniqueLabelKey; service.Spec.Selector[key] != "" {
			return map[string]string{key: service.Spec.Selector[key]}
		}
	}
	if t.IsTracked() {
		return trackLabel(appv1.TrackStable)
	}
	return nil
}

// busiestRevision returns the label of the revision with most ready pods, or nil if no pod is
// active. The pods come oldest first, so the newest revision takes over once it has as many as any other.
func busiestRevision(pods []*corev1.Pod) (label map[string]string) {
	ready, best := map[string]int{}, ""
	for _, pod := range pods {
		key, hash := workload.RevisionLabel(pod)
		if workload.IsReady(pod) {
			ready[hash]++
		}
		if hash != "" && (workload.IsReady(pod) && ready[hash] >= ready[best] || workload.IsActive(pod) && best == "") {
			label, best = map[string]string{key: hash}, hash
		}
	}
	return label
}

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
	return busiestRevision(slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !listens(pod) }))
}

// tracks returns those that have a Service, by which the route weighs them, and people and the
// verify hook reach the new pods alone. These exist between releases too.
func (t planner) tracks(main resolve.Service) []string {
	switch {
	case len(main.Ports) == 0:
	case t.Splits():
		return []string{appv1.TrackStable, appv1.TrackCanary}
	case t.App.Spec.HasPreview():
		return []string{appv1.TrackCanary}
	}
	return nil
}

// trackService has those of the main Service's serving ports that the route may lead to: the first, or
// all with rules or a preview. The canary's lead to where its own pods listen.
func (t planner) trackService(main resolve.Service, serving []corev1.ServicePort, track string) Service {
	all, own := t.App.Spec.HasPreview() || len(t.App.Spec.Route.Rules) > 0, t.Workload(t.App.Main().Workload)
	ports := slices.Clone(serving)
	for i, port := range serving {
		ports[i].NodePort = 0
		switch {
		case track != appv1.TrackCanary:
		case all:
			ports[i].TargetPort = t.canaryTarget(main, counterpart(port, serving, main.Ports))
		default:
			ports[i].TargetPort = t.canaryTarget(main, main.Ports[0])
		}
	}
	if !all {
		ports = ports[:1]
	}
	if track == appv1.TrackCanary {
		own = t.canary()
	}
	return Service{labels.Merge(t.Preserved.TrackLabels(t.App.Main(), track), t.listeners(ports, own, nil)), ports}
}
