package render

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/workload"
)

// Record returns the ConfigMap that records the release, if the app has one.
func Record(in Input) []object.Config {
	if in.Plan.Record == nil {
		return nil
	}
	record := corev1ac.ConfigMap(in.App.RecordName(), in.App.Namespace).
		WithData(map[string]string{release.RecordKey: string(object.Encode(in.Plan.Record))})
	mark(in.App, record)
	return []object.Config{record}
}

// canaries runs the target beside the stable pods, with the same labels but for the track.
func canaries(in Input) []object.Config {
	name, plan := in.App.TrackName(appv1.TrackCanary), in.Plan.Canary
	// A canary that has ended is emptied before it is pruned: nothing is pruned while
	// any other child is refused, and a bad canary must not serve on.
	if live := object.Get[*appsv1.Deployment](in.Live, name); plan == nil && in.Plan.Record != nil && live != nil && workload.Wanted(live) > 0 {
		plan = &release.Canary{}
	}
	if plan == nil {
		return nil
	}
	target := Target(in)
	target.Template.WithLabels(map[string]string{appv1.LabelTrack: appv1.TrackCanary})
	canary := in.deployment(name, target)
	canary.Spec.WithReplicas(plan.Replicas).WithSelector(selecting(in.trackLabels(appv1.TrackCanary)))
	return []object.Config{canary}
}

// trackServices let the route weigh the tracks. They exist between releases too,
// so that the gateway never meets one that has no endpoints yet.
func trackServices(in Input) []object.Config {
	if !release.SplitsTraffic(in.App, in.Live) {
		return nil
	}
	var configs []object.Config
	for _, track := range []string{appv1.TrackStable, appv1.TrackCanary} {
		name, ports := in.App.TrackName(track), []corev1.ServicePort{entryPort(in.App)}
		if ports[0].NodePort = 0; len(mainService(in.App).Ports) == 0 {
			in.targetByNumberUntilNamed(name, ports)
		}
		configs = append(configs, corev1ac.Service(name, in.App.Namespace).WithSpec(corev1ac.ServiceSpec().
			WithType(corev1.ServiceTypeClusterIP).
			WithSelector(in.trackLabels(track)).
			WithPorts(object.Convert[corev1ac.ServicePortApplyConfiguration](ports[0]))))
	}
	return configs
}

func (in Input) trackLabels(track string) map[string]string {
	return merge(in.appLabels(), map[string]string{appv1.LabelTrack: track})
}
