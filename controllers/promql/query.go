// Package promql runs the PromQL queries of an app's checks, and compares the results with
// the checks' bounds.
package promql

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

var (
	variable = regexp.MustCompile(`\$(app|namespace|pods)\b`)
	// token is a string, a comment, or a variable outside both.
	token = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`" + `|#.*|` + variable.String())
)

// Expand substitutes $app, $namespace and $pods in a query. A value becomes a string
// literal, or part of the literal that the variable is in, so it cannot change the query's
// syntax.
func Expand(query string, app *appv1.AppService, pods []string) string {
	patterns := make([]string, len(pods))
	for i, pod := range pods {
		patterns[i] = regexp.QuoteMeta(pod)
	}
	values := map[string]string{"$app": app.Name, "$namespace": app.Namespace, "$pods": "(" + strings.Join(patterns, "|") + ")"}
	return token.ReplaceAllStringFunc(query, func(found string) string {
		if value, isVariable := values[found]; isVariable {
			return strconv.Quote(value)
		}
		return variable.ReplaceAllStringFunc(found, func(name string) string {
			if found[0] == '`' {
				return values[name]
			}
			// Object names cannot contain quotes, so only backslashes need escaping.
			return strings.ReplaceAll(values[name], `\`, `\\`)
		})
	})
}

// Answer is the result of one query.
type Answer struct {
	// At is when the query was sent.
	At      time.Time
	Samples []Sample
	// Problem says why there are no samples.
	Problem string
	// Lasting is set if a retry cannot solve the problem, as with a syntax error.
	Lasting bool
}

// Sample is one series' value.
type Sample struct {
	// Pod is the series' pod label.
	Pod   string
	Value float64
	// Others counts the further series that were dropped in favour of this one.
	Others int
}

// HasNoData reports whether Prometheus has answered, with no number.
func (a Answer) HasNoData() bool {
	return a.Problem == "" && !slices.ContainsFunc(a.Samples, func(s Sample) bool { return !math.IsNaN(s.Value) })
}

// Value returns the one number of an answer, or else why it has none.
func (a Answer) Value() (value float64, whyNot string) {
	series := len(a.Samples)
	for _, sample := range a.Samples {
		series += sample.Others
	}
	switch {
	case a.Problem != "":
		return 0, a.Problem
	case series == 0:
		return 0, "no series"
	case series > 1:
		return 0, fmt.Sprintf("%d series, where one is needed: use sum() or max()", series)
	case math.IsNaN(a.Samples[0].Value):
		return 0, "NaN"
	}
	return a.Samples[0].Value, ""
}

// Judge compares an answer with a check's min and max. It also returns text for status: the value, or why there is none.
func Judge(check appv1.Check, answer Answer) (appv1.CheckResult, string) {
	switch value, whyNot := answer.Value(); {
	case whyNot != "":
		return appv1.CheckUnknown, whyNot
	case check.Min != nil && value < *check.Min:
		return appv1.CheckFailed, fmt.Sprintf("%.6g, under the min of %g", value, *check.Min)
	case check.Max != nil && value > *check.Max:
		return appv1.CheckFailed, fmt.Sprintf("%.6g, over the max of %g", value, *check.Max)
	default:
		return appv1.CheckPassed, fmt.Sprintf("%.6g", value)
	}
}

// JudgeIncrease compares the canary's value with the stable pods' answer, by a check's maxIncreasePercent.
func JudgeIncrease(check appv1.Check, value float64, stable Answer) (appv1.CheckResult, string) {
	if check.IgnoreBelow != nil && value < *check.IgnoreBelow {
		return appv1.CheckPassed, fmt.Sprintf("%.6g, under the ignoreBelow of %g", value, *check.IgnoreBelow)
	}
	switch baseline, whyNot := stable.Value(); {
	case whyNot != "":
		return appv1.CheckUnknown, fmt.Sprintf("%.6g, but for the stable pods: %s", value, whyNot)
	case value > baseline+math.Abs(baseline)**check.MaxIncreasePercent/100:
		return appv1.CheckFailed, fmt.Sprintf("%.6g, more than %g%% over the stable pods' %.6g", value, *check.MaxIncreasePercent, baseline)
	default:
		return appv1.CheckPassed, fmt.Sprintf("%.6g, beside the stable pods' %.6g", value, baseline)
	}
}
