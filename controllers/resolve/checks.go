package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
)

// Check is one of a release's checks. If it names a metric, it has that one's Query.
type Check struct {
	appv1.Check
	// Requests is the query for minRequests.
	Requests string
	// Trusted is set if the app's author has not written the queries, so that they may read any series.
	Trusted bool
}

// WithMetrics returns the app with those of its release's Checks that can be asked, and with BadChecks for the others.
func (app App) WithMetrics(metrics promql.Metrics) App {
	var faults []error
	app.Checks = nil
	for _, given := range app.Spec.Trial().Checks {
		metric, known := metrics[given.Metric]
		check, fault := Check{Check: given, Requests: metric.Requests, Trusted: known}, queryFault(given)
		// The metric's comes first: a class's pin may have both, as no API server validates it.
		check.Query = cmp.Or(metric.Query, given.Query)
		switch {
		case given.Metric == "":
		case !known:
			fault = &FieldError{"metric", fmt.Sprintf("the operator has no metric %q: give one of [%s], or have it added to the chart's prometheus.metrics",
				given.Metric, strings.Join(metrics.Names(), ", "))}
		case given.MinRequests > 0 && metric.Requests == "":
			fault = &FieldError{"minRequests", fmt.Sprintf("metric %s cannot count requests: remove it, or have requests added to that metric", given.Metric)}
		case promql.ValidateForCanary(metric.Query, given.MaxIncreasePercent != nil) != nil:
			fault = &FieldError{"maxIncreasePercent", fmt.Sprintf("metric %s cannot be asked of the stable pods: use max", given.Metric)}
		}
		if fault != nil {
			faults = append(faults, fault.below("spec."+checkPath(&app.Spec, given)))
		} else {
			app.Checks = append(app.Checks, check)
		}
	}
	app.BadChecks = errors.Join(faults...)
	return app
}

// ValidateQueries returns the faults of the queries among the checks of a rollout, whose parent is at a path.
// It leaves out the metrics, which only the operator knows.
func ValidateQueries(at string, rollout *appv1.Rollout) error {
	var faults []error
	spec := &appv1.AppServiceSpec{Rollout: rollout}
	for _, check := range spec.Trial().Checks {
		if fault := queryFault(check); fault != nil {
			faults = append(faults, fault.below(at+"."+checkPath(spec, check)))
		}
	}
	return errors.Join(faults...)
}

func queryFault(check appv1.Check) *FieldError {
	if check.Metric != "" {
		return nil
	}
	if err := promql.ValidateForCanary(check.Query, check.MaxIncreasePercent != nil); err != nil {
		return &FieldError{"query", err.Error()}
	}
	return nil
}

func checkPath(spec *appv1.AppServiceSpec, check appv1.Check) string {
	if spec.BlueGreen() != nil {
		return "rollout.blueGreen.checks[" + check.Name + "]"
	}
	return "rollout.canary.checks[" + check.Name + "]"
}

func (e *FieldError) below(path string) *FieldError { return &FieldError{path + "." + e.Field, e.Fix} }

// checkSelfHealing refuses what only a release's checks can have.
func (v *validator) checkSelfHealing() {
	if !v.app.Spec.SelfHealing.Enabled() {
		return
	}
	for _, check := range v.app.Spec.SelfHealing.Checks {
		if check.Metric != "" || check.MaxIncreasePercent != nil || check.FailureLimit > 0 {
			v.refuse(0, "selfHealing.checks["+check.Name+"]",
				"metric, maxIncreasePercent and failureLimit are for a release: give a query that has a value for each pod, with min or max")
		}
	}
}
