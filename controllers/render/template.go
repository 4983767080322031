package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

const (
	defaultPortName = "http"
	// drainSeconds gives every proxy time to stop sending to a pod before it is told to stop.
	drainSeconds = 5
)

// Template returns the pod template that the spec asks for.
//
// What a spec renders here is API: any change restarts every such app when the
// operator is upgraded. The golden files in testdata pin it.
func Template(in Input) *corev1ac.PodTemplateSpecApplyConfiguration {
	pod := podOf(in.App)
	template := corev1ac.PodTemplateSpec().
		WithLabels(merge(pod.Labels, in.deploymentSelector().MatchLabels, in.appLabels())).
		WithAnnotations(pod.Annotations).
		WithSpec(podSpec(in.App))
	if baseline, current := in.configHashes(); current != baseline {
		template.WithAnnotations(map[string]string{appv1.AnnotationConfigHash: current})
	}
	return template
}

func podOf(app *appv1.AppService) appv1.Pod { return ptr.Deref(app.Spec.Pod, appv1.Pod{}) }

func podSpec(app *appv1.AppService) *corev1ac.PodSpecApplyConfiguration {
	pod := podOf(app)
	spec, main := object.Convert[corev1ac.PodSpecApplyConfiguration](pod), mainContainer(app)
	mountConfigFiles(app, spec, main)
	mountStorage(app, spec, main)
	spec.WithContainers(main)
	for _, extra := range pod.ExtraContainers {
		spec.WithContainers(object.Convert[corev1ac.ContainerApplyConfiguration](extra))
	}
	for _, containers := range [][]corev1ac.ContainerApplyConfiguration{spec.InitContainers, spec.Containers} {
		for i := range containers {
			dropEmptyResources(&containers[i])
		}
	}
	if name := serviceAccountName(app); name != "" {
		// The API server copies each of the two into the other. If we did not own
		// the deprecated one, it would bring back a name that we had removed.
		spec.WithServiceAccountName(name).WithDeprecatedServiceAccount(name)
	}
	return spec
}

func mainContainer(app *appv1.AppService) *corev1ac.ContainerApplyConfiguration {
	given := app.Spec.Container
	given.Ports = Ports(app)
	container := object.Convert[corev1ac.ContainerApplyConfiguration](given).WithName(app.MainContainerName()).WithImage(app.Spec.Image)

	port, guarded := guardedPort(app)
	if guarded && container.ReadinessProbe == nil {
		container.WithReadinessProbe(corev1ac.Probe().WithTCPSocket(corev1ac.TCPSocketAction().WithPort(intstr.FromInt32(port))))
	}
	grace := ptr.Deref(podOf(app).TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	if lifecycle := cmp.Or(container.Lifecycle, corev1ac.Lifecycle()); guarded && lifecycle.PreStop == nil && grace > drainSeconds {
		container.WithLifecycle(lifecycle.WithPreStop(corev1ac.LifecycleHandler().WithSleep(corev1ac.SleepAction().WithSeconds(drainSeconds))))
	}
	return container
}

// Ports returns the main container's ports, each with its protocol.
func Ports(app *appv1.AppService) []corev1.ContainerPort {
	if app.Spec.Port != nil {
		return []corev1.ContainerPort{{Name: defaultPortName, ContainerPort: *app.Spec.Port, Protocol: corev1.ProtocolTCP}}
	}
	var ports []corev1.ContainerPort
	for _, port := range app.Spec.Ports {
		port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
		ports = append(ports, port)
	}
	return ports
}

// guardedPort returns the port whose traffic the V1 defaults guard during a rollout.
func guardedPort(app *appv1.AppService) (port int32, guarded bool) {
	ports := Ports(app)
	if app.Spec.Defaults == appv1.DefaultsNone || len(ports) == 0 || ports[0].Protocol != corev1.ProtocolTCP {
		return 0, false
	}
	return ports[0].ContainerPort, true
}

// dropEmptyResources removes the `resources: {}` that every corev1.Container encodes.
func dropEmptyResources(container *corev1ac.ContainerApplyConfiguration) {
	if r := container.Resources; r != nil && r.Limits == nil && r.Requests == nil && len(r.Claims) == 0 {
		container.Resources = nil
	}
}
