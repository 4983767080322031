package render

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

func services(in Input) []object.Config {
	app := in.App
	if app.Spec.Port == nil {
		return nil
	}
	return []object.Config{corev1ac.Service(app.Name, app.Namespace).WithSpec(corev1ac.ServiceSpec().
		WithType(corev1.ServiceTypeClusterIP).
		WithSelector(map[string]string{appv1.LabelApp: app.Name}).
		WithPorts(corev1ac.ServicePort().
			WithName(defaultPortName).
			WithProtocol(corev1.ProtocolTCP).
			WithPort(*app.Spec.Port).
			WithTargetPort(intstr.FromString(defaultPortName))))}
}
