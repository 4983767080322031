package integration

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/api"
	prometheusv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	appsv1 "k8s.io/api/apps/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

type dashboardPanel struct {
	Title   string
	Targets []struct{ Expr string }
}

func dashboardPanels(s *kit.Space) []dashboardPanel {
	raw, err := os.ReadFile(filepath.Join(cluster.Root(), "deploy", "chart", "files", "dashboard.json"))
	s.Expect(err).NotTo(HaveOccurred())
	var dashboard struct{ Panels []dashboardPanel }
	s.Expect(json.Unmarshal(raw, &dashboard)).To(Succeed())
	s.Expect(dashboard.Panels).To(HaveEach(HaveField("Targets", Not(BeEmpty()))))
	return dashboard.Panels
}

// giveEveryMetricAValue leaves four apps, of which two are not ready: one has a failed release, and one is down.
func giveEveryMetricAValue(s *kit.Space) {
	s.ReadyApp("healed", healed)
	failFirst(s)
	s.ReadyApp("failed", hooked("web:1", "migrate:1"))
	s.App("failed", hooked("web:2", "crash:1"))
	s.ReadyApp("down", single+", rollout: {strategy: {type: Recreate}}")
	s.App("down", "image: crash:1, port: 80, rollout: {strategy: {type: Recreate}}")
	s.ReadyApp("web", backedUp("save:1", "restore:1")+", hooks: {preDeploy: {command: [migrate]}}")
	s.Plugin("backup", "web")
	kit.Edit(s, "web", func(deployment *appsv1.Deployment) { deployment.Spec.Template.Spec.Containers[0].Image = "edited:1" })
	s.Await("failed", appv1.ReasonHookFailed)
}

func TestEveryDashboardQueryHasDataAndADeletedAppHasNone(t *testing.T) {
	address := kit.FreeAddress(t)
	url := kit.StartPrometheus(t, address)
	s := alone(t)
	restartOperator(s, "--metrics-bind-address="+address)
	giveEveryMetricAValue(s)

	client, err := api.NewClient(api.Config{Address: url})
	s.Expect(err).NotTo(HaveOccurred())
	variables := strings.NewReplacer("$namespace", s.Name, "$__rate_interval", "1m")
	values := func(g Gomega, query string) (found []float64) {
		answer, warnings, err := prometheusv1.NewAPI(client).Query(t.Context(), variables.Replace(query), time.Time{})
		g.Expect(warnings, err).To(BeEmpty())
		g.Expect(answer).To(BeAssignableToTypeOf(model.Vector{}))
		samples, _ := answer.(model.Vector)
		for _, sample := range samples {
			g.Expect(math.IsNaN(float64(sample.Value))).To(BeFalse())
			found = append(found, float64(sample.Value))
		}
		return found
	}
	exactly := map[string]float64{"Apps": 4, "Down": 1, "Not ready": 2, "Failed releases": 1, "Overdue backups": 0}
	for _, panel := range dashboardPanels(s) {
		want := ContainElement(BeNumerically(">", 0))
		if value, known := exactly[panel.Title]; known {
			want = ConsistOf(value)
		}
		for _, target := range panel.Targets {
			s.Eventually(values).WithArguments(target.Expr).Should(want, "%s: %s", panel.Title, target.Expr)
		}
	}

	for _, name := range []string{"web", "healed", "failed", "down"} {
		series := `{__name__=~"appservice_.+", namespace="$namespace", name="` + name + `"}`
		s.Expect(values(s, series)).NotTo(BeEmpty(), name)
		kit.Delete[*appv1.AppService](s, name)
		s.Eventually(values).WithArguments(series).Should(BeEmpty(), name)
	}
}
