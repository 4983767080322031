package render

import (
	policyv1 "k8s.io/api/policy/v1"
	policyv1ac "k8s.io/client-go/applyconfigurations/policy/v1"

	"nebula.io/appservice-operator/controllers/object"
)

func disruptionBudgets(in input) []object.Config {
	var configs []object.Config
	for _, p := range in.App.Processes {
		if !p.DisruptionBudget.Enabled() {
			continue
		}
		serving := in.Kept.PodLabels(p)
		if p.IsMain() {
			// A preview's pods must not count for those that have the traffic.
			serving = object.Merge(serving, in.Routing.Serving)
		}
		spec := policyv1ac.PodDisruptionBudgetSpec().
			WithSelector(selecting(serving)).
			// Otherwise an app whose pods crash would block every drain.
			WithUnhealthyPodEvictionPolicy(policyv1.AlwaysAllow)
		spec.MaxUnavailable, spec.MinAvailable = p.DisruptionBudget.MaxUnavailable, p.DisruptionBudget.MinAvailable
		configs = append(configs, ofProcess(p, policyv1ac.PodDisruptionBudget(p.BudgetName(), in.App.Namespace).WithSpec(spec)))
	}
	return configs
}
