// Package upgrade runs each released chart and operator, built from git history, and upgrades
// them to the working tree's while apps are in every stage of a release.
//
// It fails on a replaced pod, a hook that runs again, a canary step that restarts, a Service that leads
// elsewhere, a release that cannot be finished, or an install.yaml that cannot be applied over a released one.
// The builds are kept in the user's cache folder, as appservice-operator/released-<commit>.
package upgrade

import (
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

func TestAnUpgradeDisturbsNoApp(t *testing.T) {
	log.SetLogger(logr.Discard())
	var known []scenario
	for _, commit := range releasedCommits(t) {
		NewWithT(t).Expect(scenariosSince).To(HaveKey(short(commit)))
		known = slices.Concat(known, scenariosSince[short(commit)])
		scenarios := known
		// Each release needs a cluster of its own for its CRDs. They mostly wait, so they run side by side.
		t.Run("from "+short(commit), func(t *testing.T) {
			t.Parallel()
			upgradeFrom(t, releasedSource(t, commit), scenarios)
		})
	}
}

func upgradeFrom(t *testing.T, source string, scenarios []scenario) {
	t.Helper()
	g, ctx := NewWithT(t), t.Context()
	releasedBinary := buildOperator(t, source)

	c, err := cluster.Start(ctx, cluster.Options{Audit: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(c.Stop()).To(Succeed()) })
	env, err := kit.NewEnv(c)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(env.InstallOptionalCRDs(ctx)).To(Succeed())
	g.Expect(env.ProvideVolumes(ctx, 3, "/simulated")).To(Succeed())
	prometheus := kit.NewFakePrometheus()
	t.Cleanup(prometheus.Close)

	values := []string{"--set", "selfHealing.enabled=true"}
	flags := []string{"--self-healing", "--prometheus-url=" + prometheus.URL}
	g.Expect(c.InstallChartFrom(ctx, filepath.Join(source, "deploy", "chart"), values...)).To(Succeed())
	released, err := c.StartOperator(ctx, cluster.OperatorOptions{Binary: releasedBinary, Args: flags})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(released.Kill)

	// Every scenario must be under way at once, which t.Parallel does not promise.
	var prepared, finished sync.WaitGroup
	var upgradedAt time.Time
	upgradeEnded := make(chan struct{})
	for _, scenario := range scenarios {
		prepared.Add(1)
		finished.Go(func() {
			markPrepared := sync.OnceFunc(prepared.Done)
			defer markPrepared()
			t.Run(scenario.name, func(t *testing.T) {
				s := env.NewSpace(t)
				scenario.prepare(s)
				awaitImages(s, scenario.images...)
				s.AwaitSilence()
				before := observe(s)
				markPrepared()

				<-upgradeEnded
				s.Expect(upgradedAt).NotTo(BeZero(), "the upgrade failed")
				expectUndisturbed(s, before, upgradedAt)
				scenario.finish(s)
			})
		})
	}
	defer finished.Wait()
	defer close(upgradeEnded)

	prepared.Wait()
	g.Expect(c.InstallChart(ctx, values...)).To(Succeed())
	g.Expect(released.Stop()).To(Succeed())
	stoppedAt := time.Now()
	env.StartOperatorFor(t, flags...)
	upgradedAt = stoppedAt
}

// expectUndisturbed waits until the new operator has done all that it wants to, and checks that the apps are as before.
func expectUndisturbed(s *kit.Space, before state, upgradedAt time.Time) {
	s.T.Helper()
	newWrites := func() []cluster.Request {
		return slices.DeleteFunc(s.Writes(), func(r cluster.Request) bool { return r.Time.Before(upgradedAt) })
	}
	// An operator that has just started applies each app's status, even if nothing has changed.
	for name := range before.Apps {
		s.Eventually(newWrites).WithPolling(time.Second).Should(
			ContainElement(And(HaveField("Name", name), HaveField("Subresource", "status"), HaveField("Code", http.StatusOK))),
			"the new operator has not reconciled %s", name)
	}
	kit.Gone[*corev1.Service](s, stableService)
	s.AwaitSilence()
	s.Expect(observe(s)).To(BeComparableTo(withoutStableService(before)))
	// The audit log also shows a canary or a hook that came and went in between.
	s.Expect(newWrites()).NotTo(ContainElement(And(
		HaveField("Resource", BeElementOf("deployments", "statefulsets", "cronjobs", "jobs", "pods", "services")), HaveField("Name", Not(Equal(stableService))),
		Or(HaveField("Code", http.StatusCreated), HaveField("Verb", "delete")))))
}
