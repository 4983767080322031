package integration

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

func TestChartNeverRunsTwoOperatorsWithoutLeaderElection(t *testing.T) {
	t.Parallel()
	s := emptyCluster(t)
	install := func(chart, elected string) *appsv1.Deployment {
		t.Helper()
		_, err := s.Env.Helm(t.Context(), "upgrade", "--install", cluster.Release, chart, "--namespace", s.Name,
			"--set=crd.install=false,admissionPolicies.enabled=false,leaderElection.enabled="+elected)
		s.Expect(err).NotTo(HaveOccurred())
		return kit.Get[*appsv1.Deployment](s, cluster.Release)
	}
	today := filepath.Join(cluster.Root(), "deploy", "chart")
	// Released charts left the strategy to the API server's defaults.
	released := editedChart(s, filepath.Join("templates", "deployment.yaml"), func(template string) string {
		before, rest, _ := strings.Cut(template, "  strategy:\n")
		_, after, _ := strings.Cut(rest, "  selector:\n")
		return before + "  selector:\n" + after
	})

	first := install(released, "false")
	s.Expect(first.Spec.Strategy.RollingUpdate).NotTo(BeNil())
	recreates := And(HaveField("UID", first.UID), HaveField("Annotations", Not(HaveKey("helm.sh/hook"))),
		HaveField("Spec.Strategy", appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}))
	s.Expect(install(today, "false")).To(And(recreates, HaveField("Spec.Template", first.Spec.Template)))
	s.Expect(install(today, "true").Spec.Strategy.Type).To(Equal(appsv1.RollingUpdateDeploymentStrategyType))
	s.Expect(install(today, "false")).To(recreates)
}
