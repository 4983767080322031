package main

import (
	monitoringv1ac "github.com/prometheus-operator/prometheus-operator/pkg/client/applyconfiguration/monitoring/v1"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/controllers/render"
)

// writeAlerts writes the alerts for all apps as a Prometheus rule file, which is also a PrometheusRule's spec.
func writeAlerts(path string) error {
	rules, err := yaml.Marshal(monitoringv1ac.PrometheusRuleSpec().WithGroups(render.Alerts()))
	if err != nil {
		return err
	}
	return write(path, rules)
}
