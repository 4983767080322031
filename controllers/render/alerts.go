package render

import (
	"fmt"
	"slices"
	"strings"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1ac "github.com/prometheus-operator/prometheus-operator/pkg/client/applyconfiguration/monitoring/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

func prometheusRules(in input) []object.Config {
	if !ptr.Deref(in.App.Spec.Monitoring, appv1.Monitoring{}).Alerts {
		return nil
	}
	alerts := Alerts(fmt.Sprintf("namespace=%q", in.App.Namespace), fmt.Sprintf("name=%q", in.App.Name))
	return []object.Config{monitoringv1ac.PrometheusRule(in.App.Name, in.App.Namespace).WithSpec(monitoringv1ac.PrometheusRuleSpec().WithGroups(alerts))}
}

// Alerts returns the alerts on the operator's metrics, for the apps that label
// matchers choose. The chart has the same ones for all apps.
func Alerts(matchers ...string) *monitoringv1ac.RuleGroupApplyConfiguration {
	// The reason changes while an app stays unready, and each operator replica reports.
	series := func(metric string, more ...string) string {
		return fmt.Sprintf("max by (namespace, name) (%s{%s})", metric, strings.Join(slices.Concat(matchers, more), ", "))
	}
	alert := func(name, expression string, lasting monitoringv1.Duration, summary string) *monitoringv1ac.RuleApplyConfiguration {
		return monitoringv1ac.Rule().WithAlert(name).WithExpr(intstr.FromString(expression)).WithFor(lasting).
			WithLabels(map[string]string{"severity": "warning"}).
			WithAnnotations(map[string]string{
				"summary":     "AppService {{ $labels.namespace }}/{{ $labels.name }} " + summary,
				"description": "Run: kubectl appservice status {{ $labels.name }} --namespace {{ $labels.namespace }}",
				"runbook":     "docs/troubleshooting.md#" + strings.ToLower(name),
			})
	}
	reasons := func(operator string, values ...string) string {
		return fmt.Sprintf("reason%s%q", operator, strings.Join(values, "|"))
	}
	onPurpose := []string{appv1.ReasonPaused, appv1.ReasonStopped, appv1.ReasonRestoring}
	ofRelease := []string{
		appv1.ReasonCanaryRunning, appv1.ReasonAwaitingPromotion, appv1.ReasonFrozen,
		appv1.ReasonHookFailed, appv1.ReasonVerifyFailed, appv1.ReasonReleaseAborted, appv1.ReasonRolledBack,
	}
	// A release that holds is no fault, and one that has failed has its own alert. Neither may hide a process that is not ready.
	notReady := fmt.Sprintf("%s == 0 or %s == 0 and %s",
		series("appservice_ready", reasons("!~", slices.Concat(onPurpose, ofRelease)...)),
		series("appservice_process_ready", reasons("!~", appv1.ReasonRolledOut, appv1.ReasonStopped, appv1.ReasonDeploymentPending)),
		series("appservice_ready", reasons("=~", ofRelease...)))
	down := series("appservice_available", reasons("=", appv1.ReasonDeploymentUnavailable)) + " == 0"
	// With a scrape each minute, this interval lets AppServiceDown fire within 105 seconds.
	return monitoringv1ac.RuleGroup().WithName("appservice").WithInterval("15s").WithRules(
		alert("AppServiceDown", down, "30s", "should run, and has no ready pod").WithLabels(map[string]string{"severity": "critical"}),
		alert("AppServiceNotReady", notReady, "15m", "has not been ready for 15 minutes"),
		alert("AppServiceReleaseFailed", series("appservice_release_failed")+" == 1", "1m", "has a failed release"),
		alert("AppServiceBackupOverdue", series("appservice_backup_overdue_timestamp_seconds")+" < time()", "5m", "has missed a backup"),
		alert("AppServiceRunFailed", fmt.Sprintf("max by (namespace, name, process) (appservice_run_failed{%s}) == 1", strings.Join(matchers, ", ")),
			"1m", "has a failed run of process {{ $labels.process }}"),
	)
}
