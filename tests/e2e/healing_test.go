//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

const errorShareByPod = `sum by (pod) (rate(welcome_requests_total{namespace=$namespace, pod=~$pods, code="500"}[10s]))` +
	` / sum by (pod) (rate(welcome_requests_total{namespace=$namespace, pod=~$pods}[10s]))`

func TestAPodThatFailsItsBusinessMetricIsReplaced(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("welcome", fmt.Sprintf("image: %s, replicas: 3, port: 8088, selfHealing: {for: 3s, checks: [{name: errors, query: %q, max: 0.2}]}",
		welcomeV1, errorShareByPod))
	pods, service, good := s.Pods(), viaService(s, "welcome"), greeting("stranger", "v1")
	awaitAnswer(s, good, service)
	traffic := startLoad(s, service)
	allPass := func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status.SelfHealing).To(HaveField("Message", "0 of 3 pods fail a check"))
	}
	kit.Until(s, "welcome", allPass)

	bad, started := pods[0], time.Now()
	breakPod(s, bad)
	endpoints := func() []discoveryv1.Endpoint { return kit.List(s, &discoveryv1.EndpointSliceList{}).Items[0].Endpoints }
	s.Eventually(endpoints).ShouldNot(ContainElement(HaveField("TargetRef.Name", bad.Name)))
	t.Logf("the pod left the Service %s after it broke", time.Since(started).Round(100*time.Millisecond))
	s.Eventually(endpoints).Should(And(HaveLen(3), HaveEach(HaveField("Conditions.Ready", HaveValue(BeTrue())))))
	t.Logf("its replacement served after %s", time.Since(started).Round(100*time.Millisecond))
	s.Await("welcome", appv1.ReasonRolledOut)
	kit.Until(s, "welcome", allPass)

	failed := traffic.soFar().failed()
	traffic.await(s, good, 2*requestsPerSecond)
	answers := traffic.stop()
	t.Log(answers)
	s.Expect(answers.failed()).To(Equal(failed), "requests still fail")
	s.Expect(answers).To(And(HaveLen(2), HaveKey(broken("v1"))), "only the broken pod may fail requests")
	s.Expect(s.PodUIDs(stablePods)).To(And(HaveLen(3), ContainElements(pods[1].UID, pods[2].UID)))
	s.Expect(s.Events(appv1.EventPodIsolated)).To(ContainSubstring(bad.Name))
	s.Expect(viaPod(*kit.Get[*corev1.Pod](s, bad.Name)).get(t.Context())).To(Equal(broken("v1")), "it is kept as it was, to be looked at")
}
