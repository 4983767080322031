// Package promql asks Prometheus about checks, and judges the answers.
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

// Expand fills a query's variables in. A variable becomes a quoted string, or
// part of the string that it stands in, and so can never change the query's shape.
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
			// Kubernetes' names hold no quotes, so only the backslashes need care.
			return strings.ReplaceAll(values[name], `\`, `\\`)
		})
	})
}

// Answer is what came of one query.
type Answer struct {
	// At is when it was asked.
	At      time.Time
	Samples []Sample
	// Problem says why there are no samples.
	Problem string
	// Lasting is set for a problem that asking again will not solve.
	Lasting bool
}

// Sample is one series' value.
type Sample struct {
	// Pod is the series' pod label.
	Pod   string
	Value float64
}

// Judge gives the verdict on an answer that should be one number, and that
// number or why there is none.
func Judge(check appv1.Check, answer Answer) (appv1.CheckResult, string) {
	switch {
	case answer.Problem != "":
		return appv1.CheckUnknown, answer.Problem
	case len(answer.Samples) == 0:
		return appv1.CheckUnknown, "no series"
	case len(answer.Samples) > 1:
		return appv1.CheckUnknown, fmt.Sprintf("%d series, where one is needed: use sum() or max()", len(answer.Samples))
	}
	return JudgeValue(check, answer.Samples[0].Value)
}

// JudgeValue gives the verdict on one number, and the number in words.
func JudgeValue(check appv1.Check, value float64) (appv1.CheckResult, string) {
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
