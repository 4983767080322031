package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	networkingv1 "k8s.io/api/networking/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/tests/kit"
)

func TestRulesMayLeadOnlyToAnotherProcess(t *testing.T) {
	s := parallel(t)
	const start = "image: 'web:1', processes: [{name: api, port: 81}], "
	app := s.ReadyApp("web", start+`extraIngresses: [{name: more, defaultBackend: {process: api}}],
		ingress: {name: edge, className: a, rules: [{host: a.example.com, paths: [{path: /api, process: api}]}, {host: b.example.com}]},
		route: {name: edge, parentRefs: [{name: public}], rules: [
			{filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]},
			{process: api, timeouts: {request: 5s}, matches: [{headers: [{name: a, value: b}], queryParams: [{name: a, value: b}]}],
				filters: [{type: RequestMirror, requestMirror: {backendRef: {name: copy, port: 80}, fraction: {numerator: 1}}},
					{type: CORS, cors: {allowOrigins: ["https://example.com"]}}]}]}`)
	s.Expect(app.Status.URL).To(Equal("http://a.example.com/api"))
	s.Expect(kit.Exists[*networkingv1.Ingress](s, "more")).To(BeTrue())
	// The rules are atomic, so a default that the operator left to the server would make every apply a change.
	children, _ := preview.Render(resolve.Resolve(app, nil), nil, nil)
	s.Expect(children).To(ContainElement(WithTransform(func(config object.Config) string {
		if *config.GetKind() != "HTTPRoute" {
			return "[]"
		}
		return string(object.Encode(object.Convert[gatewayv1.HTTPRoute](config).Spec.Rules))
	}, MatchJSON(object.Encode(kit.Get[*gatewayv1.HTTPRoute](s, "edge").Spec.Rules)))))

	s.App("web", start+"ingress: {name: edge, rules: [{paths: [{process: api, port: 82}]}]}")
	kit.Until(s, "web", hasCause(appv1.ReasonInvalidSpec, "spec.ingress.rules[0].paths[0].port"))
	s.Expect(kit.Get[*networkingv1.Ingress](s, "edge").Generation).To(BeEquivalentTo(1))
	s.ReadyApp("web", start+"ingress: {}")
	kit.Gone[*networkingv1.Ingress](s, "more")
	kit.Gone[*gatewayv1.HTTPRoute](s, "edge")

	for spec, says := range map[string]string{
		"extraIngresses: [{hosts: [a]}]":                                         "give each of extraIngresses a name",
		"network: {profile: Isolated, allowFrom: [{podLabels: {}}]}":             "podLabels",
		"network: {profile: Isolated, allowFrom: [{podLabels: {a: b}, app: c}]}": "make them separate entries",
	} {
		s.Expect(s.TryApplyAs("user", kit.Manifest("bad", start+spec))).To(MatchError(ContainSubstring(says)), spec)
	}
}

func TestAnIngressWithAnothersBackendIsAdoptedOnlyIfTheSpecNamesIt(t *testing.T) {
	s := parallel(t)
	applyText(s, `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: edge}, spec: {defaultBackend: {service: {name: docs, port: {number: 80}}},
		rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}`)
	app := func(ingress string) {
		s.App("web", web+", adoptionPolicy: IfUnowned, ingress: {name: edge, "+ingress+"}")
	}
	app("rules: [{paths: [{port: 80}]}]")
	kit.Until(s, "web", hasCause(appv1.ReasonNameTaken, "docs"))
	app("rules: [{paths: [{port: 80}]}], defaultBackend: {service: docs, port: 80}")
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(kit.Get[*networkingv1.Ingress](s, "edge")).To(And(HaveField("Generation", int64(1)), HaveField("OwnerReferences", HaveLen(1))))
}
