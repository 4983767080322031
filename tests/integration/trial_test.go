package integration

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// These tests are about what a canary is given to try, and how it is judged.

// routeRules describes each rule by its path, its headers and its backends.
func routeRules(s *kit.Space) (rules []string) {
	for _, rule := range kit.Get[*gatewayv1.HTTPRoute](s, "web").Spec.Rules {
		words := []string{*rule.Matches[0].Path.Value}
		for _, header := range rule.Matches[0].Headers {
			words = append(words, string(header.Name))
		}
		for _, backend := range rule.BackendRefs {
			words = append(words, fmt.Sprint(backend.Name, "=", *backend.Weight))
		}
		rules = append(rules, strings.Join(words, " "))
	}
	return rules
}

func TestAtWeight0OnlyTheHeaderLeadsToTheCanary(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string {
		return canaried(image, "header: {name: X-Canary, value: always}, steps: [{weight: 0}, {weight: 10}]") +
			", route: {parentRefs: [{name: public}], rules: [{name: api, matches: [{path: {value: /api}}], timeouts: {request: 5s}}, {}]}"
	}
	s.ReadyApp("web", spec("web:1"))
	atRest := []string{"/api web=1", "/ web=1"}
	s.Expect(routeRules(s)).To(Equal(atRest))

	s.App("web", spec("web:2"))
	s.Expect(atStep(s, 1, appv1.ReasonAwaitingPromotion).Status.Release.Traffic).To(HaveSuffix("all requests with the header X-Canary: always"))
	s.Expect(routeRules(s)).To(Equal([]string{"/api web=1", "/ web=1", "/api X-Canary web-canary=1", "/ X-Canary web-canary=1"}))
	s.Expect([]int{len(endpointsOf(s, "web")), len(endpointsOf(s, "web-canary"))}).To(Equal([]int{2, 1}))
	s.Expect(kit.Get[*gatewayv1.HTTPRoute](s, "web").Spec.Rules[2].Timeouts).NotTo(BeNil())

	s.Plugin("promote", "web")
	atStep(s, 2, appv1.ReasonAwaitingPromotion)
	s.Expect(routeRules(s)[1:3]).To(Equal([]string{"/ web=90 web-canary=10", "/api X-Canary web-canary=1"}))
	s.Plugin("abort", "web")
	kit.Gone[*appsv1.Deployment](s, "web-canary")
	s.Expect(routeRules(s)).To(Equal(atRest))
}

func TestAWorkerHasACanaryOfItsOwn(t *testing.T) {
	s := parallel(t)
	spec := func(worker string) string {
		return canaried("web:1", "processes: [worker], steps: [{weight: 0}, {weight: 25}]") +
			fmt.Sprintf(", processes: [{name: worker, image: %q, replicas: 3, rollout: {minReadySeconds: 0}}]", worker)
	}
	workers := func() (images []string) {
		for _, pod := range s.Pods(client.MatchingLabels{appv1.LabelProcess: "worker"}) {
			images = append(images, pod.Spec.Containers[0].Image)
		}
		return images
	}
	s.ReadyApp("web", spec("work:1"))
	pods := s.PodUIDs()
	s.App("web", spec("crash:2"))
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	s.Expect(endpointsOf(s, "web")).To(HaveLen(2))
	s.Expect(kit.Exists[*appsv1.Deployment](s, "web-worker-canary")).To(BeFalse())
	s.Plugin("promote", "web")
	kit.Until(s, "web", hasCause(appv1.ReasonReleaseAborted, "of process worker ended with exit code 1"))
	kit.Gone[*appsv1.Deployment](s, "web-worker-canary")
	s.Eventually(s.PodUIDs).Should(ConsistOf(pods))

	s.App("web", spec("work:3"))
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	s.Plugin("promote", "web")
	atStep(s, 2, appv1.ReasonAwaitingPromotion)
	s.Expect(workers()).To(ConsistOf("work:1", "work:1", "work:1", "work:3"))
	s.Plugin("promote", "web")
	s.Await("web", appv1.ReasonRolledOut)
	s.Eventually(workers).Should(ConsistOf("work:3", "work:3", "work:3"))
	kit.Gone[*appsv1.Deployment](s, "web-worker-canary")
}

func TestAClasssMetricWaitsForRequestsAndComparesTheSides(t *testing.T) {
	s := parallel(t)
	var requests atomic.Int64
	prometheus.Answer(s, func(w http.ResponseWriter, r *http.Request) {
		value := "0.1"
		if query := r.FormValue("query"); strings.HasPrefix(query, "sum(") {
			value = fmt.Sprint(requests.Load())
		} else if strings.Contains(query, "web-canary") {
			value = "0.3"
		}
		kit.Value(value)(w, r)
	})
	s.Class(`defaults: {rollout: {canary: {steps: [{weight: 50, hold: 0s}],
		checks: [{name: slower, metric: latency-p99, maxIncreasePercent: 20, minRequests: 100, failureLimit: 2}]}}}`)
	s.ReadyApp("web", s.OfClass("image: 'web:1', port: 80"))
	requests.Store(12)
	s.App("web", s.OfClass("image: 'web:2', port: 80"))
	kit.Until(s, "web", hasCause(appv1.ReasonAwaitingTraffic, "check slower has 12 of 100 requests"))
	requests.Store(100)
	kit.Until(s, "web", hasCause(appv1.ReasonReleaseAborted, "check slower was 0.3, more than 20% over the stable pods' 0.1 (failure 3 in a row"))
}

func TestABadCheckHoldsReleasesAndNothingElse(t *testing.T) {
	s := parallel(t)
	spec := func(image, check string) string {
		return canaried(image, "steps: [{weight: 50}], checks: [{name: c, max: 1, "+check+"}]")
	}
	s.ReadyApp("web", spec("web:1", "metric: error-rate"))
	pods := s.PodUIDs()
	for check, fault := range map[string]string{
		"metric: eror-rate":                `the operator has no metric "eror-rate": give one of [error-rate, latency-p99]`,
		"query: 'sum(e{pod=~$pods}'":       "is not valid PromQL",
		"query: 'e{pod=~$pod}'":            "$pod is no placeholder",
		"query: 'e{namespace=$namespace}'": "cannot tell the canary's pods from others",
	} {
		s.App("web", spec("web:2", check))
		kit.Until(s, "web", hasCause(appv1.ReasonInvalidSpec, fault))
		s.Expect(s.TryPlugin(kit.Manifest("web", spec("web:2", check)), "render", "-f", "-")).To(And(
			HaveField("Remarks", ContainSubstring(fault)), HaveField("Code", strings.Count(check, "query"))))
	}
	deleteAndAwaitRepair[*corev1.Service](s, "web")
	s.Expect(s.PodUIDs()).To(ConsistOf(pods))
	s.Expect(s.Events(appv1.EventCanaryStep)).To(BeEmpty())
}
