package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// tried keeps its place in a class's rollout until it is promoted, and fails if it is aborted.
const tried = single + ", rollout: {canary: {steps: [{weight: 50}]}}"

// appsOn returns the names of the apps that have a revision of their class.
func appsOn(s *kit.Space, revision string) (names []string) {
	for _, app := range kit.List(s, &appv1.AppServiceList{}).Items {
		if app.Status.Class != nil && app.Status.Class.Revision == revision {
			names = append(names, app.Name)
		}
	}
	return names
}

func hasApps(count int) OmegaMatcher { return HaveField("Apps", BeEquivalentTo(count)) }

func TestAHaltStandsWhenTheFailedAppLeavesItsClassAndComesBack(t *testing.T) {
	s := parallel(t)
	s.Class("defaults: {" + zone("a") + "}")
	s.ReadyApp("a", s.OfClass(tried))
	s.ReadyApp("b", s.OfClass(single))
	s.Class("defaults: {" + zone("b") + "}")
	s.Await("a", appv1.ReasonAwaitingPromotion)
	s.Plugin("abort", "a")
	s.Await("a", appv1.ReasonReleaseAborted)

	s.App("a", single)
	kit.Gone[*corev1.ConfigMap](s, "a-class")
	halted := HaveField("Message", ContainSubstring("Halted by "+s.Name+"/a"))
	s.AwaitClass(appv1.ClassHalted, halted, hasApps(1))
	s.ReadyApp("a", s.OfClass(single))
	s.Expect(appsOn(s, s.AwaitClass(appv1.ClassHalted, halted, hasApps(2)).Revision)).To(BeEmpty())

	s.Class("defaults: {" + zone("c") + "}")
	s.AwaitClass(appv1.ClassReady, kit.Updated(2))
}

func TestWavesTheLimitAndAHaltHoldAcrossShards(t *testing.T) {
	s := alone(t)
	s.Expect(operator.Stop()).To(Succeed())
	start := func(shard string) *cluster.Operator {
		return env.StartOperatorFor(t, "--watch-label-selector="+shardSelector(shard))
	}
	edit := func(value string) {
		s.Class("defaults: {" + zone(value) + "}, rollout: {maxConcurrent: 1, waves: [{selector: {matchLabels: {wave: first}}}]}")
	}
	edit("a")
	a, b := start("a"), start("b")
	for name, shard := range map[string]string{"first": "a", "in-a": "a", "in-b": "b"} {
		appInShard(s, name, shard, s.OfClass(tried))
	}
	s.Kubectl("label", "appservice", "first", "wave=first")
	for _, name := range []string{"first", "in-a", "in-b"} {
		s.Await(name, appv1.ReasonRolledOut)
	}
	s.AwaitClass(appv1.ClassReady, kit.Updated(3))

	t.Log("The first wave is in a shard that is down, and of which status knows nothing")
	a.Kill()
	s.Kubectl("patch", "appserviceclass", s.Name, "--subresource=status", "--type=json", "-p", `[{"op": "remove", "path": "/status/shards"}]`)
	edit("b")
	revision := s.AwaitClass(appv1.ClassProgressing, HaveField("Message", ContainSubstring(s.Name+"/first"))).Revision
	moved := func() []string { return appsOn(s, revision) }
	s.Consistently(moved).Should(BeEmpty())
	a = start("a")
	s.Await("first", appv1.ReasonAwaitingPromotion)
	s.Expect(moved()).To(ConsistOf("first"))

	t.Log("One shard gets the only place")
	s.Plugin("promote", "first")
	s.Eventually(moved).Should(HaveLen(2))
	failing := moved()[1]
	s.Await(failing, appv1.ReasonAwaitingPromotion)
	s.Expect(moved()).To(HaveLen(2))

	t.Log("The halt outlives the app and the operators")
	s.Plugin("abort", failing)
	s.AwaitClass(appv1.ClassHalted)
	a.Kill()
	b.Kill()
	kit.Delete[*appv1.AppService](s, failing)
	start("a")
	start("b")
	s.AwaitClass(appv1.ClassHalted, hasApps(2), HaveField("Message", ContainSubstring("Halted by "+s.Name+"/"+failing)))
	s.Consistently(moved).Should(ConsistOf("first"))
	s.Kubectl("annotate", "appserviceclass", s.Name, appv1.AnnotationRetry+"=1")
	s.Eventually(moved).Should(HaveLen(2))
}
