//go:build e2e

package e2e

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestCPULoadAddsPodsAndTheOperatorLeavesTheCountAlone(t *testing.T) {
	s := parallel(t)
	const spec = "image: " + welcomeV1 + ", port: 8088, resources: {requests: {cpu: 40m}}, autoscaling: {minReplicas: 1, maxReplicas: 3, targetCPUUtilization: 50}"
	s.ReadyApp("welcome", spec)
	kit.Until(s, "welcome", func(g Gomega, hpa *autoscalingv2.HorizontalPodAutoscaler) {
		g.Expect(hpa.Status.CurrentMetrics).To(ConsistOf(HaveField("Resource", Not(BeNil()))), "%v", hpa.Status.Conditions)
	})
	s.Expect(s.Pods()).To(HaveLen(1), "an idle app was scaled")

	// Up to a fifth of a core, which is ten times one pod's target.
	traffic, started := startLoad(s, viaService(s, "welcome").at("/burn?for=4ms")), time.Now()
	kit.Until(s, "welcome", func(g Gomega, app *appv1.AppService) { g.Expect(app.Status.ReplicaSummary).To(Equal("3/3")) })
	t.Logf("3 pods were ready %s after the load began: %s", time.Since(started).Round(time.Second), traffic.stop())
	pods := s.PodUIDs()

	// This has the operator apply the Deployment again, with the same pod template.
	s.ReadyApp("welcome", spec+", childLabels: {team: shop}")
	s.Expect(kit.Get[*appsv1.Deployment](s, "welcome").Labels).To(HaveKey("team"))
	s.Consistently(func() int32 { return *kit.Get[*appsv1.Deployment](s, "welcome").Spec.Replicas }).Should(BeEquivalentTo(3))
	s.Expect(s.PodUIDs()).To(ConsistOf(pods))
}
