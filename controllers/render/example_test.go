package render_test

import (
	"bytes"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Rendering needs no cluster: a spec goes in, and every child comes out, in the order of applying.
func ExampleObjects() {
	for _, child := range childrenOf(`
image: shop:1.4
port: 8080
processes:
  - {name: worker, command: [shop, work]}
  - {name: digest, command: [shop, digest], cronJob: {schedule: "0 3 * * *"}}
`) {
		fmt.Println(object.RefOf(child))
	}
	// Output:
	// Deployment web
	// Deployment web-worker
	// CronJob web-digest
	// Service web
}

// A child is an ordinary apply configuration. Apart from its owner reference, the
// Service is the same as this one, which is built by hand.
func ExampleObjects_service() {
	service := corev1ac.Service("web", "default").
		WithLabels(map[string]string{"app": "web", "app.nebula.io/name": "web"}).
		WithAnnotations(map[string]string{"team": "shop"}).
		WithSpec(corev1ac.ServiceSpec().
			WithType(corev1.ServiceTypeClusterIP).
			WithSelector(map[string]string{"app": "web"}).
			WithPorts(corev1ac.ServicePort().
				WithName("http").WithProtocol(corev1.ProtocolTCP).WithPort(80).WithTargetPort(intstr.FromString("http"))))

	rendered := childrenOf(`{image: "nginx:1.25", replicas: 2, port: 80, service: {annotations: {team: shop}}}`)[1]
	object.Metadata(rendered).OwnerReferences = nil
	fmt.Println(bytes.Equal(object.Encode(rendered), object.Encode(service)))
	// Output: true
}

// childrenOf renders an app named web that has the given spec.
func childrenOf(spec string) []object.Config {
	app := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: "default"}}
	if err := yaml.UnmarshalStrict([]byte(spec), &app.Spec); err != nil {
		panic(err)
	}
	// A new app has no live children, and this one names no other app.
	children, _ := preview.Render(resolve.Resolve(app, nil), nil, nil)
	return children
}
