package resolve

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestFaultsOfExposureNameTheFieldAndTheFix(t *testing.T) {
	const gateway = "parentRefs: [{name: public}]"
	const redirect = "filters: [{type: RequestRedirect, requestRedirect: {}}]"
	path := func(fields string) string { return "ingress: {rules: [{paths: [{" + fields + "}]}]}" }
	for spec, want := range map[string]string{
		"processes: [{name: api, port: 1}], " + path("process: api, port: http"): "",
		path("service: other, port: http"):                                       "",
		"ingress: {}, route: {}":                                                 "",
		"service: {ports: []}, ingress: {hosts: [a]}":                            "",
		"route: {" + gateway + ", rules: [{" + redirect + "}]}":                  "",
		"port: 80, ingress: {hosts: [a], tls: [{secretName: b}]}":                "",

		path(""):                      "spec.ingress.rules[0].paths[0]: process main has no Service",
		"ingress: {name: a}":          "spec.ingress: process main has no Service",
		"extraIngresses: [{name: a}]": "spec.extraIngresses[0]: process main has no Service",
		"processes: [{name: api}], " + path("process: api"):               "process api has no Service",
		"processes: [{name: api}], " + path("process: apl"):               "paths[0].process: the app has no process apl: give one of main, api",
		"port: 80, " + path("port: 81"):                                   "paths[0].port: Service shop has no port 81: give one of http (80)",
		"port: 80, " + path("port: '80'"):                                 `has no port "80"`,
		"port: 80, " + path("path: api"):                                  "paths[0].path: must start with /",
		path("service: other"):                                            "paths[0].port: Service other is not the app's own",
		path("service: other, port: 70000"):                               "70000 is not a port",
		path("service: a.b, port: 1"):                                     "paths[0].service: ",
		path("service: other, process: main"):                             "not both",
		"port: 80, ingress: {defaultBackend: {port: web}}":                "spec.ingress.defaultBackend.port: ",
		"port: 80, ingress: {hosts: [a], rules: [{host: b}]}":             "spec.ingress.rules: cannot be combined",
		"port: 80, ingress: {tlsSecretName: a, tls: [{}]}":                "spec.ingress.tls: cannot be combined",
		"port: 80, ingress: {name: Shop}":                                 "spec.ingress.name: ",
		"port: 80, ingress: {labels: {app.nebula.io/name: a}}":            "spec.ingress.labels: keys under",
		"port: 80, ingress: {hosts: [a]}, extraIngresses: [{name: shop}]": "spec.extraIngresses[0].name: spec.ingress is named shop too",
		"port: 80, route: {rules: [{}]}":                                  "spec.route.parentRefs: name a Gateway",
		"port: 80, route: {" + gateway + ", paths: [/a], rules: [{}]}":    "spec.route.rules: cannot be combined",
		"route: {" + gateway + ", rules: [{service: other, port: http}]}": "spec.route.rules[0].port: Service other is not the app's own",
		"route: {" + gateway + ", rules: [{port: 80, " + redirect + "}]}": "spec.route.rules[0]: a rule that redirects has no backend",
		"route: {" + gateway + ", rules: [{process: api}]}":               "spec.route.rules[0].process: ",
	} {
		app := newApp(t, spec)
		before := app.DeepCopy()
		err := Resolve(app, nil).Invalid
		RouteRules(app)
		if g := NewWithT(t); want == "" {
			g.Expect(app, err).To(Equal(before), spec)
		} else {
			g.Expect(err).To(MatchError(ContainSubstring(want)), spec)
		}
	}
}
