package status

import (
	"testing"

	. "github.com/onsi/gomega"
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
