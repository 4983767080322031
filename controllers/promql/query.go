// Package promql runs the PromQL queries of an app's checks, and compares the results with
// the checks' bounds.
package promql

import (
	"fmt"
	"math"
	"regexp"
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

// Judge compares an answer, which must hold exactly one sample, with a check's bounds. It
// also returns text for status: the value, or why there is none.
func Judge(check appv1.Check, answer Answer) (appv1.CheckResult, string) {
	series := len(answer.Samples)
	for _, sample := range answer.Samples {
		series += sample.Others
	}
	switch {
	case answer.Problem != "":
		return appv1.CheckUnknown, answer.Problem
	case series == 0:
		return appv1.CheckUnknown, "no series"
	case series > 1:
		return appv1.CheckUnknown, fmt.Sprintf("%d series, where one is needed: use sum() or max()", series)
	}
	value := answer.Samples[0].Value
	switch {
	case math.IsNaN(value):
		return appv1.CheckUnknown, "NaN"
	case check.Min != nil && value < *check.Min:
		return appv1.CheckFailed, fmt.Sprintf("%.6g, under the min of %g", value, *check.Min)
	case check.Max != nil && value > *check.Max:
		return appv1.CheckFailed, fmt.Sprintf("%.6g, over the max of %g", value, *check.Max)
	}
	return appv1.CheckPassed, fmt.Sprintf("%.6g", value)
}
