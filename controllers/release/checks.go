package release

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/workload"
)

// verdict is what the checks say at the current step.
type verdict struct {
	checks []appv1.CheckStatus
	// failed is the first check that has failed. unknown is one that has no value, and lasting says that it never will.
	failed, unknown *appv1.CheckStatus
	lasting         bool
	// answeredAt holds the time of each check's last answer, which is zero if it has none.
	answeredAt []time.Time
}

// judge counts only the answers that are of this step.
func judge(v *view, r *record.Record) verdict {
	checks := v.App.Spec.Trial().Checks
	result := verdict{answeredAt: make([]time.Time, len(checks))}
	for i, query := range queries(v, r) {
		answer := v.Signals.Answers[query]
		if answer == nil || answer.At.Before(r.Step.Began) {
			continue
		}
		check := appv1.CheckStatus{Name: checks[i].Name}
		check.Result, check.Value = promql.Judge(checks[i], *answer)
		result.checks, result.answeredAt[i] = append(result.checks, check), answer.At
		if check.Result == appv1.CheckFailed {
			result.failed = cmp.Or(result.failed, &check)
		}
		// A preview gets no user's request, so its checks may have nothing to go by.
		excused := v.App.Spec.BlueGreen() != nil && r.Stage == record.Canary && hasNoData(answer)
		if check.Result == appv1.CheckUnknown && !result.lasting && !excused {
			result.unknown, result.lasting = &check, answer.Lasting
		}
	}
	return result
}

func hasNoData(answer *promql.Answer) bool {
	return answer.Problem == "" && !slices.ContainsFunc(answer.Samples, func(s promql.Sample) bool { return !math.IsNaN(s.Value) })
}

// awaitValue waits for a check that has no value, until the deadline unless only a person can mend that.
func awaitValue(v *view, r *record.Record, verdict verdict) decision {
	unknown := verdict.unknown
	d := waitFor(appv1.ReasonCheckUnknown, "%s: check %s gives: %s", subject(v, r), unknown.Name, unknown.Value)
	if verdict.lasting {
		return d.stalled()
	}
	return untilDeadline(v, r, d, fmt.Sprintf("check %s had no value in time: %s", unknown.Name, unknown.Value))
}

func abortForCheck(v *view, r *record.Record, failed *appv1.CheckStatus) decision {
	return abortCanary(v, r, fmt.Sprintf("check %s was %s", failed.Name, failed.Value))
}

func (v verdict) answeredSince(since time.Time) bool {
	return !slices.ContainsFunc(v.answeredAt, func(at time.Time) bool { return at.Before(since) })
}

// queries returns each check's query about the canary's pods, or none until the step has begun.
func queries(v *view, r *record.Record) (expanded []string) {
	live := v.targetCanary(r)
	if r.Stage != record.Canary && r.Stage != record.Switching || r.Step.Began.IsZero() || live == nil || len(v.Pods[live.UID].Pods) == 0 {
		return nil
	}
	for _, check := range v.App.Spec.Trial().Checks {
		expanded = append(expanded, promql.Expand(check.Query, v.App.AppService, workload.Names(v.Pods[live.UID].Pods)))
	}
	return expanded
}
