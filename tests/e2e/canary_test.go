//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

var canaryPods = client.MatchingLabels{appv1.LabelTrack: appv1.TrackCanary}

// canaryApp starts two pods of v1 behind a route. It returns the rest of their spec, and the ways to reach them.
func canaryApp(s *kit.Space, steps string) (spec string, ways map[string]target) {
	s.T.Helper()
	host := s.Name + ".example.com"
	spec = fmt.Sprintf("replicas: 2, port: 8088, %s, rollout: {canary: {steps: [%s], checks: [{name: errors, query: %q, max: 0.01}]}}",
		routeFor(host), steps, errorShare)
	s.ReadyApp("welcome", spec+", image: "+welcomeV1)
	return spec, map[string]target{"Service": viaService(s, "welcome"), "gateway": viaTraefik(host)}
}

func TestAGoodCanaryIsPromotedWithNoFailedRequest(t *testing.T) {
	s := parallel(t)
	spec, ways := canaryApp(s, "{weight: 10, hold: 3s}, {weight: 50, hold: 3s}")
	release := func() {
		s.ReadyApp("welcome", spec+", image: "+welcomeV2)
		awaitNoCanary(s)
	}
	for way, answers := range loadDuringRollout(s, ways, release, greeting("stranger", "v1"), greeting("stranger", "v2")) {
		t.Logf("through the %s: %s", way, answers)
		s.Expect(answers.failed()).To(BeZero(), "through the %s", way)
	}
	s.Expect(s.Events(appv1.EventCanaryStep)).To(And(ContainSubstring("step 1 of 2"), ContainSubstring("step 2 of 2")))
	s.Expect(kit.Get[*appv1.AppService](s, "welcome").Status.CurrentImage).To(Equal(welcomeV2))
}

func TestACanaryThatAnswers500IsAborted(t *testing.T) {
	s := parallel(t)
	spec, ways := canaryApp(s, "{weight: 10, hold: 1m}, {weight: 50, hold: 1m}")
	pods, good := s.PodUIDs(), greeting("stranger", "v1")
	awaitAnswer(s, good, ways["gateway"])
	traffic := startLoad(s, ways["gateway"])

	s.App("welcome", spec+", image: "+welcomeV2+", env: [{name: BROKEN, value: 'true'}]")
	s.Eventually(traffic.soFar).Should(HaveKey(broken("v2")))
	firstError := time.Now()
	app := s.Await("welcome", appv1.ReasonReleaseAborted)
	t.Logf("%s after the first error: %s", time.Since(firstError).Round(100*time.Millisecond), app.Status.Message)
	s.Expect(app.Status.Message).To(And(ContainSubstring("step 1 of 2"), ContainSubstring("check errors was 1, over the max of 0.01")))
	s.Expect(kit.Is(app, appv1.ConditionAvailable)).To(BeTrue())

	awaitNoCanary(s)
	failed := traffic.soFar().failed()
	traffic.await(s, good, 2*requestsPerSecond)
	answers := traffic.stop()
	t.Log(answers)
	s.Expect(answers.failed()).To(Equal(failed), "requests still fail after the abort")
	s.Expect(answers).To(HaveLen(2), "the abort itself failed requests")
	s.Expect(s.PodUIDs()).To(ConsistOf(pods))
}

// The canary is one pod of three, so a split by pods would give it a third.
func TestAWeightOf10GetsATenthOfTheGatewaysRequests(t *testing.T) {
	s := parallel(t)
	spec, ways := canaryApp(s, "{weight: 10}")
	stable, canary := greeting("stranger", "v1"), greeting("stranger", "v2")
	awaitAnswer(s, stable, ways["gateway"])
	traffic := startLoad(s, ways["gateway"])
	s.App("welcome", spec+", image: "+welcomeV2)
	traffic.await(s, canary, 1)
	kit.Until(s, "welcome", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status.Release).To(HaveField("Checks", ConsistOf(HaveField("Result", appv1.CheckPassed))))
	})
	s.Await("welcome", appv1.ReasonAwaitingPromotion)
	s.Expect(s.Pods(canaryPods)).To(HaveLen(1))

	before := traffic.soFar()
	traffic.await(s, stable, 450)
	after := traffic.soFar()
	got, all := after[canary]-before[canary], after.total()-before.total()
	t.Logf("the canary got %d of %d requests", got, all)
	s.Expect(float64(got) / float64(all)).To(BeNumerically("~", 0.1, 0.03))

	s.Plugin("promote", "welcome")
	s.Await("welcome", appv1.ReasonRolledOut)
	awaitAnswer(s, canary, ways["gateway"])
	answers := traffic.stop()
	s.Expect(answers.failed()).To(BeZero(), "%s", answers)
}

// awaitNoCanary waits for the pods' very end, as requests can fail until then.
func awaitNoCanary(s *kit.Space) {
	s.T.Helper()
	s.Eventually(func() []corev1.Pod { return kit.List(s, &corev1.PodList{}, canaryPods).Items }).Should(BeEmpty())
}
