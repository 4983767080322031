package render

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

const (
	defaultPortName = "http"
	// drainSeconds gives every proxy time to stop sending to a pod before it is told to stop.
	drainSeconds = 5
)

func deployments(in Input) []object.Config {
	app := in.App
	labels := map[string]string{appv1.LabelApp: app.Name, appv1.LabelTrack: appv1.TrackStable}
	container := corev1ac.Container().WithName(app.Name).WithImage(app.Spec.Image)
	spec := appsv1ac.DeploymentSpec().
		WithReplicas(ptr.Deref(app.Spec.Replicas, 1)).
		WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels))

	if port := app.Spec.Port; port != nil {
		container.WithPorts(corev1ac.ContainerPort().
			WithName(defaultPortName).WithContainerPort(*port).WithProtocol(corev1.ProtocolTCP))
		if app.Spec.Defaults != appv1.DefaultsNone {
			container.
				WithReadinessProbe(corev1ac.Probe().WithTCPSocket(corev1ac.TCPSocketAction().WithPort(intstr.FromInt32(*port)))).
				WithLifecycle(corev1ac.Lifecycle().WithPreStop(
					corev1ac.LifecycleHandler().WithSleep(corev1ac.SleepAction().WithSeconds(drainSeconds))))
			spec.WithStrategy(appsv1ac.DeploymentStrategy().
				WithType(appsv1.RollingUpdateDeploymentStrategyType).
				WithRollingUpdate(appsv1ac.RollingUpdateDeployment().WithMaxUnavailable(intstr.FromInt32(0))))
		}
	}
	spec.WithTemplate(corev1ac.PodTemplateSpec().WithLabels(labels).WithSpec(corev1ac.PodSpec().WithContainers(container)))
	return []object.Config{appsv1ac.Deployment(app.Name, app.Namespace).WithSpec(spec)}
}
