// Package alerts runs the alert rules, and the example's query, in promtool. It needs no cluster.
package alerts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	monitoringv1ac "github.com/prometheus-operator/prometheus-operator/pkg/client/applyconfiguration/monitoring/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(cluster.Root(), path))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(content)
}

// testRules runs `promtool test rules` on cases, with rules as their rules.yaml.
func testRules(t *testing.T, rules, cases string) {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "rules.yaml"), []byte(rules), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "cases.yaml"), []byte(cases), 0o600)).To(Succeed())
	promtool := exec.CommandContext(t.Context(), kit.Tool(t, "promtool"), "test", "rules", "cases.yaml")
	promtool.Dir = dir
	output, err := promtool.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
}

func TestTheChartsAlertsFireAndStayQuiet(t *testing.T) {
	testRules(t, read(t, "deploy/chart/files/alerts.yaml"), read(t, "tests/alerts/testdata/alerts.yaml")+read(t, "tests/alerts/testdata/classes.yaml"))
}

func TestAnAppsOwnAlertsFireOnlyForIt(t *testing.T) {
	rules, err := yaml.Marshal(monitoringv1ac.PrometheusRuleSpec().WithGroups(render.Alerts(`namespace="shop"`, `name="web"`)))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	testRules(t, string(rules), read(t, "tests/alerts/testdata/alerts.yaml")+read(t, "tests/alerts/testdata/other-apps.yaml"))
}

func TestEachAlertHasCasesAndARunbook(t *testing.T) {
	g := NewWithT(t)
	var chart monitoringv1ac.PrometheusRuleSpecApplyConfiguration
	g.Expect(yaml.UnmarshalStrict([]byte(read(t, "deploy/chart/files/alerts.yaml")), &chart)).To(Succeed())
	// promtool takes the interval from the cases, and not from the rules.
	g.Expect(chart.Groups[0].Interval).NotTo(BeNil())
	g.Expect(read(t, "tests/alerts/testdata/alerts.yaml")).To(ContainSubstring("evaluation_interval: %s\n", *chart.Groups[0].Interval))
	for _, rule := range chart.Groups[0].Rules {
		g.Expect(read(t, "tests/alerts/testdata/alerts.yaml") + read(t, "tests/alerts/testdata/classes.yaml")).To(ContainSubstring("alertname: " + *rule.Alert))
		page, anchor, _ := strings.Cut(rule.Annotations["runbook"], "#")
		g.Expect(strings.ToLower(read(t, page))).To(ContainSubstring("# %s\n", anchor))
	}
}

func TestTheExamplesQueryFindsTheOutlier(t *testing.T) {
	g, app := NewWithT(t), &appv1.AppService{}
	manifest, _, _ := strings.Cut(read(t, "deploy/examples/myapp.yaml"), "\n---\n")
	g.Expect(yaml.UnmarshalStrict([]byte(manifest), app)).To(Succeed())
	app.Namespace = "shop"
	check := app.Spec.SelfHealing.Checks[0]
	query := promql.Expand(check.Query, app, []string{"a", "b", "c"})
	testRules(t, "groups: []", strings.NewReplacer(
		"$judged", fmt.Sprintf("%q", fmt.Sprintf("(%s) > bool %g", query, *check.Max)),
	).Replace(read(t, "tests/alerts/testdata/outlier.yaml")))
}
