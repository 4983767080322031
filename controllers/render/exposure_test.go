package render_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
)

// The release renumbers the port admin, and its canary has a tenth of the traffic.
func TestRulesFollowTheServingPortsAndTheCanary(t *testing.T) {
	app := decode[appv1.AppService](t, `{metadata: {name: web}, spec: {image: "shop:2",
		ports: [{name: http, containerPort: 80}, {name: admin, containerPort: 91}],
		service: {ports: [{name: http, port: 80}, {name: admin, port: 91}]},
		processes: [{name: api, port: 70}], rollout: {canary: {steps: [{weight: 10}]}},
		ingress: {rules: [{paths: [{port: 91}, {port: admin}]}]},
		route: {parentRefs: [{name: public}], rules: [{}, {port: 91}, {service: web, port: admin}, {process: api}]}}}`)
	good := revisionOf(decode[corev1ac.PodTemplateSpecApplyConfiguration](t, `{
		metadata: {labels: {app: web, app.nebula.io/track: stable}},
		spec: {containers: [{name: web, ports: [{name: http, containerPort: 80, protocol: TCP}, {name: admin, containerPort: 90, protocol: TCP}]}]}}`))
	good.Ports = map[string][]corev1.ServicePort{
		"web": *decode[[]corev1.ServicePort](t, `[{name: http, port: 80, targetPort: 80, protocol: TCP}, {name: admin, port: 90, targetPort: 90, protocol: TCP}]`),
	}
	plan := release.Plan{Stable: &good, Canary: &release.Canary{Replicas: 1, Weight: 10}}
	live := object.NewSet(
		decode[appsv1.Deployment](t, `{metadata: {name: web}, spec: {selector: {matchLabels: {app: web, app.nebula.io/track: stable}}}}`))
	children, _ := childrenUnder(app, plan, live)

	got := map[string][]string{}
	for _, config := range children {
		switch name := *config.GetName(); *config.GetKind() {
		case "Service":
			for _, port := range object.Convert[corev1.Service](config).Spec.Ports {
				got[name] = append(got[name], fmt.Sprintf("%d>%s", port.Port, &port.TargetPort))
			}
		case "Ingress":
			for _, path := range object.Convert[networkingv1.Ingress](config).Spec.Rules[0].HTTP.Paths {
				got["Ingress"] = append(got["Ingress"], fmt.Sprint(path.Backend.Service.Port))
			}
		case "HTTPRoute":
			for i, rule := range object.Convert[gatewayv1.HTTPRoute](config).Spec.Rules {
				for _, ref := range rule.BackendRefs {
					got["HTTPRoute"] = append(got["HTTPRoute"], fmt.Sprintf("%d %s:%d*%d", i, ref.Name, *ref.Port, *ref.Weight))
				}
			}
		}
	}
	NewWithT(t).Expect(got).To(Equal(map[string][]string{
		"web": {"80>80", "90>90"}, "web-canary": {"80>80", "90>91"}, "web-api": {"70>http"},
		"Ingress": {"{ 90}", "{admin 0}"},
		"HTTPRoute": {
			"0 web:80*90", "0 web-canary:80*10", "1 web:90*90", "1 web-canary:90*10",
			"2 web:90*90", "2 web-canary:90*10", "3 web-api:70*1",
		},
	}))

	app.Spec.Route.Rules = app.Spec.Route.Rules[3:]
	_, routing := childrenUnder(app, plan, live)
	NewWithT(t).Expect(routing.Split).To(BeFalse(), "no rule leads to the main Service")
}
