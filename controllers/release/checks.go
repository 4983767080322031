package release

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// question is a check with its queries for the current pods. Those that it does not need are empty.
type question struct {
	resolve.Check
	canary, stable, requests string
}

func (q question) queries() []string {
	return slices.DeleteFunc([]string{q.canary, q.stable, q.requests}, func(query string) bool { return query == "" })
}

// questions returns one for each check, or none for checks that are waived. They have no queries until the step has begun.
func questions(v *view, r *record.Record) (all []question) {
	if r.Stage != record.Canary && r.Stage != record.Switching || len(v.App.Checks) == 0 || isPromotedFully(v, r) {
		return nil
	}
	var canary, stable []string
	for _, p := range v.App.Processes {
		if live := v.runningTarget(r, workload.ProcessCanaryOf(v.App.AppService, p.Name)); live != nil {
			canary = append(canary, workload.Names(v.Pods[live.UID].Pods)...)
			stable = append(stable, v.readyPods(v.Workload(p.Workload))...)
		}
	}
	// Workers serve no request to compare with.
	if len(v.readyPods(v.stable)) == 0 {
		stable = nil
	}
	expand := func(query string, pods []string, isNeeded bool) string {
		if !isNeeded || len(pods) == 0 || len(canary) == 0 || r.Step.Began.IsZero() {
			return ""
		}
		return promql.Expand(query, v.App.AppService, pods)
	}
	for _, check := range v.App.Checks {
		all = append(all, question{
			Check: check, canary: expand(check.Query, canary, true),
			stable: expand(check.Query, stable, check.MaxIncreasePercent != nil), requests: expand(check.Requests, canary, check.MinRequests > 0),
		})
	}
	return all
}

// verdict is what the checks say at the current step.
type verdict struct {
	checks []appv1.CheckStatus
	// Each of these is the first check of its kind. failed ends the release, and tolerated has failed within its failureLimit.
	// starved has too few requests to go by. unknown has no value for another reason, and lasting says that it never will.
	failed, tolerated, starved, unknown *appv1.CheckStatus
	lasting                             bool
	// answeredAt holds the time of each check's last answer, which is zero if it has none.
	answeredAt []time.Time
}

// judge counts only the answers that are of this step. It notes in the record the failures that it tolerates.
func judge(v *view, r *record.Record) (result verdict) {
	// A preview gets no user's request, so its checks may have nothing to go by.
	isPreview := r.Stage == record.Canary && (v.App.Spec.BlueGreen() != nil || hasNoWeight(v, r))
	for _, q := range questions(v, r) {
		found := examine(v, r, q)
		if result.answeredAt = append(result.answeredAt, found.at); found.at.IsZero() {
			continue
		}
		check := &found.CheckStatus
		switch {
		case check.Result == appv1.CheckPassed:
			setTolerated(r, q.Name, record.Tolerated{})
		case check.Result == appv1.CheckFailed && tolerate(v, r, q, check):
			result.tolerated = cmp.Or(result.tolerated, check)
		case check.Result == appv1.CheckFailed:
			result.failed = cmp.Or(result.failed, check)
		case found.noData && isPreview:
		case found.noData && q.MinRequests > 0:
			result.starved = cmp.Or(result.starved, check)
		case !result.lasting:
			result.unknown, result.lasting = check, found.lasting
		}
		result.checks = append(result.checks, *check)
	}
	return result
}

// finding is what the answers to one question say.
type finding struct {
	appv1.CheckStatus
	// at is when the oldest of them was asked for, or zero if one is missing.
	at time.Time
	// These say why the result is Unknown: for want of requests, or for a cause that will last.
	noData, lasting bool
}

func examine(v *view, r *record.Record, q question) finding {
	found, answers := finding{CheckStatus: appv1.CheckStatus{Name: q.Name, Result: appv1.CheckUnknown}}, v.Signals.Answers
	for _, query := range q.queries() {
		answer := answers[query]
		if answer == nil || answer.At.Before(r.Step.Began) {
			return finding{}
		}
		if found.lasting = found.lasting || answer.Lasting; found.at.IsZero() || answer.At.Before(found.at) {
			found.at = answer.At
		}
	}
	if found.at.IsZero() {
		return found
	}
	if served := answers[q.requests]; q.requests != "" {
		if count, whyNot := served.Value(); whyNot != "" && !served.HasNoData() {
			found.Value = "for its requests: " + whyNot
			return found
		} else if count < float64(q.MinRequests) {
			if found.Value, found.noData = fmt.Sprintf("%.0f of %d requests", count, q.MinRequests), true; served.HasNoData() {
				found.Value += ", and no series yet: if the canary does get requests, have Prometheus scrape its pods"
			}
			return found
		}
	}
	own, stable := answers[q.canary], answers[q.stable]
	found.Result, found.Value = promql.Judge(q.Check.Check, *own)
	switch hasAllTraffic := r.Step.Switched || v.network.RouteWeight(appv1.TrackCanary) == 100; {
	case found.Result != appv1.CheckPassed || q.MaxIncreasePercent == nil:
		found.noData = own.HasNoData()
	case q.stable == "" || hasAllTraffic && stable.HasNoData():
		found.Value += ", and no stable pod serves to compare with"
	default:
		value, _ := own.Value()
		found.Result, found.Value = promql.JudgeIncrease(q.Check.Check, value, *stable)
		found.noData = stable.HasNoData()
	}
	return found
}

// tolerate counts a failed answer once, adds the count to its text, and reports whether that is within
// the check's limit. With a record that cannot be written, the count would never reach the limit.
func tolerate(v *view, r *record.Record, q question, check *appv1.CheckStatus) bool {
	if q.FailureLimit == 0 || v.Hold.Refused {
		return false
	}
	tolerated := r.Step.Tolerated[q.Name]
	if at := v.Signals.Answers[q.canary].At; at.After(tolerated.Last) {
		tolerated = record.Tolerated{Count: tolerated.Count + 1, Last: at}
	}
	setTolerated(r, q.Name, tolerated)
	check.Value += fmt.Sprintf(" (failure %d in a row, with a failureLimit of %d)", tolerated.Count, q.FailureLimit)
	return tolerated.Count <= q.FailureLimit
}

// setTolerated leaves the stored record's map as it is.
func setTolerated(r *record.Record, check string, tolerated record.Tolerated) {
	if r.Step.Tolerated[check] == tolerated {
		return
	}
	next := map[string]record.Tolerated{}
	maps.Copy(next, r.Step.Tolerated)
	if next[check] = tolerated; tolerated.Count == 0 {
		delete(next, check)
	}
	r.Step.Tolerated = next
}

// isOpen reports whether a check has neither passed nor ended the release.
func (v verdict) isOpen() bool { return cmp.Or(v.unknown, v.tolerated, v.starved) != nil }

// awaitVerdict waits for an open verdict. Only the lack of a value has a deadline, unless it takes a person to mend that.
func awaitVerdict(v *view, r *record.Record, verdict verdict) decision {
	if unknown := verdict.unknown; unknown != nil {
		d := waitFor(appv1.ReasonCheckUnknown, "%s: check %s gives: %s", subject(v, r), unknown.Name, unknown.Value)
		if verdict.lasting {
			return d.stalled()
		}
		return untilDeadline(v, r, d, fmt.Sprintf("check %s had no value in time: %s", unknown.Name, unknown.Value))
	}
	r.Step.StuckSince = time.Time{}
	if check := verdict.tolerated; check != nil {
		return waitFor(appv1.ReasonCanaryRunning, "%s: check %s is %s", subject(v, r), check.Name, check.Value)
	}
	return waitFor(appv1.ReasonAwaitingTraffic, "%s: waiting for more requests, as check %s has %s", subject(v, r), verdict.starved.Name, verdict.starved.Value)
}

func abortForCheck(v *view, r *record.Record, failed *appv1.CheckStatus) decision {
	return abortCanary(v, r, fmt.Sprintf("check %s was %s", failed.Name, failed.Value))
}

func (v verdict) answeredSince(since time.Time) bool {
	return !slices.ContainsFunc(v.answeredAt, func(at time.Time) bool { return at.Before(since) })
}
