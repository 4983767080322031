package faults

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// An operator that reads classes watches all namespaces, so these cases run alone, before the parallel tests.

func TestANewProxyReachesAPlatformsAppsWaveByWave(t *testing.T) {
	apps, maxConcurrent, staging := 2, 1, 1
	if *all {
		apps, maxConcurrent, staging = 200, 20, 30
	}
	r := newClusterRig(t, env.NewSpace(t))
	r.InstallCRD("external-secrets.io", "ExternalSecret")
	withProxy := func(tag string) {
		r.ApplyPlatform("nginx-unprivileged:1.29", "nginx-unprivileged:"+tag, "maxConcurrent: 10%", fmt.Sprint("maxConcurrent: ", maxConcurrent), "replicas: 2", "replicas: 1")
	}
	withProxy("1.29")
	// The first wave comes last by name.
	isStaging := func(i int) bool { return i >= apps-staging }
	for i := range apps {
		name := fmt.Sprintf("app-%03d", i)
		r.ProvideSecret(name + "-env")
		r.Apply(r.PlatformExample("app.yaml", "name: orders", fmt.Sprintf("name: %s\n  labels: {tier: %s}", name, map[bool]string{true: "staging", false: "live"}[isStaging(i)])))
	}
	for i := range apps {
		r.Await(fmt.Sprintf("app-%03d", i), appv1.ReasonRolledOut)
	}
	workers := client.MatchingLabels{appv1.LabelProcess: "worker"}
	rollouts, workerPods, began := followRollouts(r), r.PodUIDs(workers), time.Now()

	withProxy("1.30")
	for done := maxConcurrent; done < apps; done += maxConcurrent {
		kit.Until(r.Space, r.Name, func(g Gomega, class *appv1.AppServiceClass) {
			g.Expect(class.Status).To(And(HaveField("ObservedGeneration", class.Generation), HaveField("Updated", BeNumerically(">=", done))))
		})
	}
	r.AwaitClass(appv1.ClassReady, kit.Updated(apps))
	order := rollouts.order()
	touched, most := rollouts.take()
	t.Logf("the proxy reached %d apps in %s, at most %d at once", touched, time.Since(began).Round(time.Second), most)
	r.Expect(touched).To(Equal(apps))
	r.Expect(most).To(BeNumerically("<=", maxConcurrent))
	r.Expect(order[:staging]).To(HaveEach(WithTransform(func(name string) bool { return name >= fmt.Sprintf("app-%03d", apps-staging) }, BeTrue())))
	for _, deployment := range kit.List(r.Space, &appsv1.DeploymentList{}).Items {
		if containers := deployment.Spec.Template.Spec.Containers; !strings.HasSuffix(deployment.Name, "-worker") {
			r.Expect(containers[1].Image).To(HaveSuffix(":1.30"))
		}
	}
	r.Expect(r.PodUIDs(workers)).To(Equal(workerPods), "a worker has no proxy, and so no cause to restart")

	withProxy("crash")
	r.AwaitClass(appv1.ClassHalted, HaveField("Updating", BeZero()))
	withProxy("1.30")
	r.AwaitClass(appv1.ClassReady, kit.Updated(apps))
	touched, _ = rollouts.take()
	t.Logf("the bad proxy touched %d apps", touched)
	r.Expect(touched).To(And(BeNumerically(">", 0), BeNumerically("<=", maxConcurrent)))
	count("a platform's rollout")
}

func TestACompanionIsPrunedThroughCrashes(t *testing.T) {
	r := newClusterRig(t, env.NewSpace(t))
	const plain = "defaults: {childLabels: {a: b}}"
	r.Class(plain)
	r.ReadyApp("web", r.OfClass("image: web:1"))
	crashAfterEvery(r, 1)
	r.Class(plain + ", companions: [{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: $(app.name)}}]")
	kit.Appears[*rbacv1.Role](r.Space, "web")
	// No class has the kind any more, so only the pin can tell a new operator to look for it.
	r.Class(plain)
	kit.Gone[*rbacv1.Role](r.Space, "web")
	r.AwaitClass(appv1.ClassReady, kit.Updated(1))
	r.Expect(r.proxy.injected.Load()).To(BeNumerically(">", 3))
	count("a companion through crashes")
}

func TestALostSecretIsNotMadeAgainFromAStaleCache(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const spec = "image: web:1, generatedSecrets: [{name: password, env: PASSWORD}]"
	lagging(true)(r)
	r.App("web", spec)
	kit.Appears[*appsv1.Deployment](r.Space, "web")
	kit.Delete[*corev1.Secret](r.Space, "web-password")
	r.Await("web", appv1.ReasonSecretLost)
	r.Expect(r.restart()).To(Succeed())
	r.Consistently(func() bool { return kit.Exists[*corev1.Secret](r.Space, "web-password") }).WithTimeout(4 * time.Second).Should(BeFalse())
	count("a lost Secret")
}
