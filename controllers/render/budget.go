package render

import (
	policyv1 "k8s.io/api/policy/v1"
	policyv1ac "k8s.io/client-go/applyconfigurations/policy/v1"

	"nebula.io/appservice-operator/controllers/object"
)

func disruptionBudgets(in Input) []object.Config {
	budget := in.App.Spec.DisruptionBudget
	if !budget.Enabled() {
		return nil
	}
	spec := policyv1ac.PodDisruptionBudgetSpec().
		WithSelector(selecting(in.appLabels())).
		// Otherwise an app whose pods crash would block every drain.
		WithUnhealthyPodEvictionPolicy(policyv1.AlwaysAllow)
	spec.MaxUnavailable, spec.MinAvailable = budget.MaxUnavailable, budget.MinAvailable
	return []object.Config{policyv1ac.PodDisruptionBudget(in.App.Name, in.App.Namespace).WithSpec(spec)}
}
