package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

const withRoute = ", route: {parentRefs: [{name: public}]}"

// withholdEndpoints keeps the namespace's EndpointSlices as they are until the returned function is called.
func withholdEndpoints(s *kit.Space) (publish func()) {
	published := make(chan struct{})
	s.Admit("endpointslices", func(admission.Request) admission.Response {
		select {
		case <-published:
			return admission.Allowed("")
		default:
			return admission.Denied("not yet")
		}
	})
	return func() { close(published) }
}

func TestTheRouteLeadsToACanaryOnlyWhileItHasEndpoints(t *testing.T) {
	s := parallel(t)
	route := func() map[string]int32 { return weights(s) }
	s.ReadyApp("web", canaried("web:1", oneStep)+withRoute)
	s.Expect(route()).To(Equal(map[string]int32{"web": 1}), "a policy names the main Service")
	publish := withholdEndpoints(s)
	s.App("web", canaried("web:2", oneStep)+withRoute)
	kit.Until(s, "web-canary", func(g Gomega, d *appsv1.Deployment) { g.Expect(d.Status.AvailableReplicas).NotTo(BeZero()) })
	s.Consistently(route).ShouldNot(HaveKey("web-canary"))
	publish()
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	s.Expect(route()).To(And(HaveKey("web"), HaveKey("web-canary")))
	s.Expect(imagesBehind(s, "web")).To(ConsistOf("web:1"), "the canary would get more than its weight")
	s.Plugin("abort", "web")
	s.Eventually(route).ShouldNot(HaveKey("web-canary"))
	s.Expect(servingImages(s)).To(ContainElement("web:2"), "a gateway may not have seen the new route yet")
	awaitImages(s, "web:1", "web:1")
}

func TestBlueGreenMovesARouteByItsWeights(t *testing.T) {
	s := parallel(t)
	route := func() map[string]int32 { return weights(s) }
	spec := func(image string) string {
		return "image: '" + image + "', port: 80, rollout: {blueGreen: {hold: 0s}, trafficDelaySeconds: 2}" + withRoute
	}
	s.ReadyApp("web", spec("web:1"))
	s.App("web", spec("web:2"))
	s.Eventually(route).Should(Equal(map[string]int32{"web": 0, "web-canary": 100}))
	s.Eventually(route).Should(Equal(map[string]int32{"web": 1}))
	s.Expect(imagesBehind(s, "web")).To(ConsistOf("web:2"))
	s.Await("web", appv1.ReasonRolledOut)
}
