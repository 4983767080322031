package integration

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// These tests check that the serving revision keeps what it needs while a change is not released.

// endpointsOf lists where a Service's ready endpoints lead, each as "image port".
func endpointsOf(s *kit.Space, service string) []string {
	images := map[string]string{}
	for _, pod := range s.Pods() {
		images[pod.Name] = pod.Spec.Containers[0].Image
	}
	var endpoints []string
	for _, slice := range kit.List(s, &discoveryv1.EndpointSliceList{}, client.MatchingLabels{discoveryv1.LabelServiceName: service}).Items {
		for _, endpoint := range slice.Endpoints {
			for _, port := range slice.Ports {
				if *endpoint.Conditions.Ready {
					endpoints = append(endpoints, fmt.Sprint(images[endpoint.TargetRef.Name], " ", *port.Port))
				}
			}
		}
	}
	return endpoints
}

// Each changes from port 80 to another, or to another name.
var portChanges = map[string]struct{ from, to, newPort string }{
	"number":       {"ports: [{containerPort: 80}]", "ports: [{containerPort: 8080}]", "8080"},
	"name":         {"ports: [{name: http, containerPort: 80}]", "ports: [{name: web, containerPort: 80}]", "80"},
	"name, number": {"ports: [{name: http, containerPort: 80}]", "ports: [{name: web, containerPort: 8080}]", "8080"},
	"targetPort": {
		"ports: [{containerPort: 80}], service: {ports: [{port: 80, targetPort: 80}]}",
		"ports: [{containerPort: 8080}], service: {ports: [{port: 80, targetPort: 8080}]}", "8080",
	},
}

func TestAnAbortedPortChangeKeepsTheGoodPodsReachable(t *testing.T) {
	t.Parallel()
	for name, change := range portChanges {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			const canary = ", replicas: 2, rollout: {canary: {" + oneStep + "}}"
			endpoints := func() []string { return endpointsOf(s, "web") }
			s.ReadyApp("web", "image: 'web:1', "+change.from+canary)
			s.App("web", "image: 'web:2', "+change.to+canary)
			atStep(s, 1, appv1.ReasonAwaitingPromotion)
			s.Consistently(endpoints, "1s").Should(ContainElements("web:1 80", "web:1 80"))

			s.Plugin("abort", "web")
			s.Await("web", appv1.ReasonReleaseAborted)
			awaitImages(s, "web:1", "web:1")
			s.Eventually(endpoints).Should(ConsistOf("web:1 80", "web:1 80"))

			s.Plugin("retry", "web")
			atStep(s, 1, appv1.ReasonAwaitingPromotion)
			s.Plugin("promote", "web")
			s.Await("web", appv1.ReasonRolledOut)
			s.Eventually(endpoints).Should(ConsistOf("web:2 "+change.newPort, "web:2 "+change.newPort))
		})
	}
}

func TestAPortChangeThatNeverRollsOutKeepsTheOldPodsReachable(t *testing.T) {
	t.Parallel()
	for name, change := range portChanges {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			endpoints := func() []string { return endpointsOf(s, "web") }
			s.ReadyApp("web", "image: 'web:1', "+change.from)
			s.App("web", "image: 'web:typo', "+change.to)
			s.Await("web", appv1.ReasonImagePullBackOff)
			s.Consistently(endpoints, "1s").Should(ConsistOf("web:1 80"))

			s.ReadyApp("web", "image: 'web:2', "+change.to)
			s.Eventually(endpoints).Should(ConsistOf("web:2 " + change.newPort))
		})
	}
}

func TestAPolicyKeepsAdmittingToThePortOfTheGoodPods(t *testing.T) {
	s := parallel(t)
	spec := func(image string, port int) string {
		return fmt.Sprintf("image: %q, ports: [{containerPort: %d}], rollout: {canary: {%s}}, "+
			"network: {profile: Isolated, allowFrom: [{app: client, ports: [{port: %[2]d}]}]}", image, port, oneStep)
	}
	admitted := func() (ports []intstr.IntOrString) {
		for _, rule := range kit.Get[*networkingv1.NetworkPolicy](s, "web").Spec.Ingress {
			for _, port := range rule.Ports {
				ports = append(ports, *port.Port)
			}
		}
		return ports
	}
	s.ReadyApp("web", spec("web:1", 80))
	s.App("web", spec("web:2", 8080))
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	s.Expect(admitted()).To(ConsistOf(intstr.FromInt32(80), intstr.FromInt32(8080)))
	s.Plugin("abort", "web")
	s.Await("web", appv1.ReasonReleaseAborted)
	s.Expect(admitted()).To(ContainElement(intstr.FromInt32(80)))

	s.App("web", spec("web:3", 8080))
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	s.Plugin("promote", "web")
	s.Eventually(admitted).Should(ConsistOf(intstr.FromInt32(8080)))
}

func TestTheGoodRevisionsFilesAreRepairedAfterAnAbort(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", canaried("web:1", oneStep)+", configFiles: [{path: /a, content: old}]")
	files := kit.Get[*appsv1.Deployment](s, "web").Spec.Template.Spec.Volumes[0].ConfigMap.Name
	s.App("web", canaried("web:1", oneStep)+addsFiles)
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	s.Plugin("abort", "web")
	s.Await("web", appv1.ReasonReleaseAborted)

	s.Expect(deleteAndAwaitRepair[*corev1.ConfigMap](s, files).Data).To(ConsistOf("old"))
}

func TestTheCanarysServiceBehavesAsTheMainOne(t *testing.T) {
	s := parallel(t)
	const (
		scheme   = "traefik.ingress.kubernetes.io/service.serversscheme"
		hostname = "external-dns.alpha.kubernetes.io/hostname"
	)
	s.App("web", canaried("web:1", oneStep)+withRoute+fmt.Sprintf(
		", service: {type: LoadBalancer, sessionAffinity: ClientIP, trafficDistribution: PreferClose, annotations: {%s: https, %s: web.example.com}}", scheme, hostname))
	service := kit.Appears[*corev1.Service](s, "web-canary")
	s.Expect(service.Annotations).To(And(HaveKeyWithValue(scheme, "https"), Not(HaveKey(hostname))))
	s.Expect(service.Spec).To(And(
		HaveField("Type", corev1.ServiceTypeNodePort),
		HaveField("SessionAffinity", corev1.ServiceAffinityClientIP),
		HaveField("TrafficDistribution", HaveValue(Equal("PreferClose")))))
}

func TestABudgetCountsTheSideToWhichARouteSendsMost(t *testing.T) {
	s := parallel(t)
	const steps, rest = "steps: [{weight: 10}, {weight: 80}]", withRoute + ", disruptionBudget: {minAvailable: 1}"
	counts := func(track string) {
		t.Helper()
		kit.Until(s, "web", func(g Gomega, budget *policyv1.PodDisruptionBudget) {
			g.Expect(budget.Spec.Selector.MatchLabels).To(HaveKeyWithValue(appv1.LabelTrack, track))
		})
	}
	s.ReadyApp("web", canaried("web:1", steps)+rest)
	s.App("web", canaried("web:2", steps)+rest)
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	counts(appv1.TrackStable)
	s.Plugin("promote", "web")
	counts(appv1.TrackCanary)
}

func TestAPolicyThatLeavesTheCanaryOutDrawsAWarning(t *testing.T) {
	s := parallel(t)
	policy := func(name, services string) {
		var targets []string
		for service := range strings.FieldsSeq(services) {
			targets = append(targets, "{group: '', kind: Service, name: "+service+"}")
		}
		s.Apply(`{apiVersion: gateway.networking.k8s.io/v1, kind: BackendTLSPolicy, metadata: {name: ` + name + `}, spec: {
			targetRefs: [` + strings.Join(targets, ", ") + `], validation: {hostname: a.example, wellKnownCACertificates: System}}}`)
	}
	warns := func(matcher OmegaMatcher) {
		t.Helper()
		kit.Until(s, "web", func(g Gomega, app *appv1.AppService) { g.Expect(app.Status.Warnings).To(matcher) })
	}
	policy("tls", "web")
	policy("theirs", "other")
	s.ReadyApp("web", canaried("web:1", oneStep)+withRoute)
	s.App("web", canaried("web:2", oneStep)+withRoute)
	warns(ContainElement(And(HaveField("Name", "tls"), HaveField("Message", ContainSubstring("web-canary")))))
	warns(Not(ContainElement(HaveField("Name", "theirs"))))
	policy("tls", "web web-canary")
	s.Kubectl("annotate", "appservice/web", "another=pass")
	warns(Not(ContainElement(HaveField("Name", "tls"))))
}
