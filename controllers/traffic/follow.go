package traffic

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// followsPods reports whether one more ready pod, or one fewer, may change a Routing. In a plain
// rollout it cannot: the Services select all the pods, and Kubernetes keeps their endpoints.
func (t planner) followsPods(routing Routing) bool {
	for _, service := range routing.Services {
		if service.Selector[revisionKey] != "" || service.Selector[appsv1.ControllerRevisionHashLabelKey] != "" {
			return true
		}
	}
	return routing.Draining || routing.KeepOldPods || t.plan.Exposure == release.All || slices.ContainsFunc(t.App.Processes, t.portsAreChanging)
}

// portsAreChanging reports whether some of a process's pods, or those that its workload makes, lack a port of the spec.
func (t planner) portsAreChanging(p resolve.Process) bool {
	live, wanted := t.Workload(p.Workload), wantedPorts(p)
	if live == nil || len(p.Services) == 0 {
		return false
	}
	lacksOne := func(spec *corev1.PodSpec) bool {
		own := portsOf(spec.Containers)
		return slices.ContainsFunc(wanted, func(port corev1.ContainerPort) bool { return !own.has(port) })
	}
	return lacksOne(&live.Template.Spec) || slices.ContainsFunc(t.podsOf(live), func(pod *corev1.Pod) bool { return workload.IsActive(pod) && lacksOne(&pod.Spec) })
}
