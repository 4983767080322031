package resolve

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// drainSeconds gives every proxy time to stop sending to a pod before it is told to stop.
const drainSeconds = 5

// ProtectsTraffic reports whether the process gets the V1 defaults that keep a
// rollout from dropping requests. They need a first port that is TCP.
func (p Process) ProtectsTraffic() bool {
	ports := p.Container.Ports
	return p.Defaults != appv1.DefaultsNone && p.CronJob == nil && len(ports) > 0 && ports[0].Protocol == corev1.ProtocolTCP
}

func (p *Process) addDefaults() {
	if !p.ProtectsTraffic() {
		return
	}
	container := &p.Container
	container.ReadinessProbe = cmp.Or(container.ReadinessProbe, &corev1.Probe{ProbeHandler: corev1.ProbeHandler{
		TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(container.Ports[0].ContainerPort)},
	}})
	grace := ptr.Deref(p.Pod.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	if lifecycle := ptr.Deref(container.Lifecycle, corev1.Lifecycle{}); lifecycle.PreStop == nil && grace > drainSeconds {
		lifecycle.PreStop = &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: drainSeconds}}
		container.Lifecycle = &lifecycle
	}
}

// settleSeconds is how long a pod with no readiness probe must stay up before its rollout goes on.
const settleSeconds = 5

// awaitEarlyCrashes keeps a process that crashes as it starts from completing its rollout, which would
// make its revision good. With no probe, it is ready from the moment that it runs.
func (p *Process) awaitEarlyCrashes() {
	if rollout := &p.Rollout; p.Defaults != appv1.DefaultsNone && p.Container.ReadinessProbe == nil {
		rollout.MinReadySeconds = cmp.Or(rollout.MinReadySeconds, new(min(settleSeconds, ptr.Deref(rollout.ProgressDeadlineSeconds, 600)/3)))
	}
}
