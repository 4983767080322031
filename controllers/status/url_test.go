package status

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

func TestURL(t *testing.T) {
	ingress, route := parse[networkingv1.Ingress](t, "status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}"), &gatewayv1.HTTPRoute{}
	ingress.Name, route.Name = "edge", "edge"
	for spec, want := range map[string]string{
		"ingress: {name: edge, hosts: ['*.a', b], paths: [/c], tlsSecretName: d}": "https://b/c",
		"ingress: {name: edge}":                            "http://192.0.2.1",
		"ingress: {name: edge, defaultBackend: {port: 1}}": "http://192.0.2.1",
		"ingress: {name: edge, rules: [{host: a, paths: [{path: /api, process: api}, {path: /b}]}], tls: [{hosts: [z]}]}":         "http://a/b",
		"extraIngresses: [{name: absent, hosts: [z]}, {name: edge, rules: [{host: a.b}], tls: [{hosts: ['*.b']}]}]":               "https://a.b",
		"ingress: {name: edge, rules: [{host: a, paths: [{path: '/(.*)', pathType: ImplementationSpecific}]}]}":                   "http://a",
		"route: {name: edge, parentRefs: [{name: g}], hostnames: [a], rules: [{process: api}, {matches: [{path: {value: /b}}]}]}": "http://a/b",
	} {
		o := Observation{App: resolve.Resolve(parse[appv1.AppService](t, "spec: {"+spec+"}"), nil), Children: object.NewSet(ingress, route)}
		NewWithT(t).Expect(o.url()).To(Equal(want), spec)
	}
}

func TestAServicesURLHasASchemeOnlyIfSomethingSaysSo(t *testing.T) {
	for spec, want := range map[string]string{
		"port: 5432": "tcp",
		"port: 5432, monitoring: {port: 9187}, livenessProbe: {httpGet: {port: 8008}}":      "tcp",
		"port: 5432, ingress: {defaultBackend: {service: admin, port: 80}}":                 "tcp",
		"port: 5432, route: {parentRefs: [{name: a}], rules: [{service: admin, port: 80}]}": "tcp",
		"port: 80":                          "http",
		"port: 8080":                        "http",
		"port: 443":                         "https",
		"port: 4567, ingress: {hosts: [a]}": "http",
		"port: 4567, route: {parentRefs: [{name: a}]}":                      "http",
		"port: 4567, readinessProbe: {httpGet: {port: http}}":               "http",
		"port: 4567, livenessProbe: {httpGet: {port: 4567, scheme: HTTPS}}": "https",
		"ports: [{name: http, containerPort: 4567}]":                        "http",
		"port: 4567, service: {ports: [{name: http, port: 4567}]}":          "http",
		"port: 4567, service: {ports: [{port: 4567, appProtocol: https}]}":  "https",
		"ports: [{name: dns, containerPort: 53, protocol: UDP}]":            "udp",
	} {
		stored := parse[appv1.AppService](t, "metadata: {name: web}, spec: {"+spec+"}")
		app := resolve.Resolve(stored, nil)
		service := &corev1.Service{ObjectMeta: stored.ObjectMeta, Spec: corev1.ServiceSpec{Ports: app.Main().Services[0].Ports}}
		NewWithT(t).Expect(Observation{App: app, Children: object.NewSet(service)}.url()).To(HavePrefix(want+"://web."), spec)
	}
}
