package metrics

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// seriesOf returns those of an app's series that contain a text.
func seriesOf(t *testing.T, app *appv1.AppService, text string) []string {
	t.Helper()
	g, registry := NewWithT(t), prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { CollectApp(out, app) }))
	families, err := registry.Gather()
	g.Expect(err).NotTo(HaveOccurred())
	var all strings.Builder
	for _, family := range families {
		g.Expect(expfmt.MetricFamilyToText(&all, family)).To(BeNumerically(">", 0))
	}
	return slices.DeleteFunc(strings.Split(all.String(), "\n"), func(line string) bool { return !strings.Contains(line, text) })
}

func TestAvailabilityIsReportedWhateverElseIsWrong(t *testing.T) {
	for name, test := range map[string]struct {
		status  metav1.ConditionStatus
		reason  string
		deleted bool
		want    string
	}{
		"it serves":           {metav1.ConditionTrue, appv1.ReasonDeploymentAvailable, false, `reason="DeploymentAvailable"} 1`},
		"it is down":          {metav1.ConditionFalse, appv1.ReasonDeploymentUnavailable, false, `reason="DeploymentUnavailable"} 0`},
		"it is stopped":       {metav1.ConditionFalse, appv1.ReasonStopped, false, `reason="Stopped"} 0`},
		"it is being deleted": {metav1.ConditionFalse, appv1.ReasonDeploymentUnavailable, true, `reason="Terminating"} 0`},
	} {
		t.Run(name, func(t *testing.T) {
			g, app := NewWithT(t), &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", Generation: 2}}
			g.Expect(seriesOf(t, app, "appservice_available{")).To(BeEmpty())
			app.Status.Conditions = []metav1.Condition{{Type: appv1.ConditionAvailable, Status: test.status, Reason: test.reason, ObservedGeneration: 1}}
			if test.deleted {
				app.DeletionTimestamp = new(metav1.Now())
			}
			g.Expect(seriesOf(t, app, "appservice_available{")).To(ConsistOf(`appservice_available{name="web",namespace="shop",` + test.want))
		})
	}
}

func TestAnOutageDoesNotHideAFailedRelease(t *testing.T) {
	for name, test := range map[string]struct {
		stage           appv1.ReleaseStage
		reason, warning string
		want            string
	}{
		"failed":                      {appv1.StageFailed, appv1.ReasonRolledBack, "", "1"},
		"failed, and down":            {appv1.StageFailed, appv1.ReasonUnschedulable, "", "1"},
		"only down":                   {appv1.StageComplete, appv1.ReasonUnschedulable, "", "0"},
		"postDeploy runs":             {appv1.StagePostDeploy, appv1.ReasonHookRunning, "", "0"},
		"postDeploy failed":           {appv1.StagePostDeploy, appv1.ReasonHookFailed, "", "1"},
		"postDeploy failed, and down": {appv1.StagePostDeploy, appv1.ReasonUnschedulable, appv1.ReasonHookFailed, "1"},
	} {
		t.Run(name, func(t *testing.T) {
			app := &appv1.AppService{Status: appv1.AppServiceStatus{
				Release: &appv1.ReleaseStatus{Stage: test.stage}, Warnings: []appv1.Warning{{Reason: test.warning}},
				Conditions: []metav1.Condition{{Type: appv1.ConditionReady, Status: metav1.ConditionFalse, Reason: test.reason}},
			}}
			NewWithT(t).Expect(seriesOf(t, app, "appservice_release_failed{")).To(ConsistOf(HaveSuffix("} " + test.want)))
		})
	}
}

func TestEachProcessHasItsSeries(t *testing.T) {
	app := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
	app.Status.Processes = []appv1.ProcessStatus{
		{Name: "main", Workload: "Deployment/web", Reason: appv1.ReasonOOMKilled},
		{Name: "digest", Workload: "CronJob/web-digest", Ready: true, FailedJob: "a", LastSuccess: new(metav1.Unix(60, 0))},
	}
	NewWithT(t).Expect(seriesOf(t, app, "process=")).To(ConsistOf(
		`appservice_process_ready{name="web",namespace="shop",process="digest",reason="RolledOut"} 1`,
		`appservice_process_ready{name="web",namespace="shop",process="main",reason="OOMKilled"} 0`,
		`appservice_run_failed{name="web",namespace="shop",process="digest"} 1`,
		`appservice_run_last_success_timestamp_seconds{name="web",namespace="shop",process="digest"} 60`))
}
