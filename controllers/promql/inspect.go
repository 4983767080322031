package promql

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/internal/reuse"
)

// reading is what can be known of a query before it is asked.
type reading struct {
	fault error
	// byPods is set if a selector has $pods, and byCanary if one names the canary in another way, as by its Service.
	byPods, byCanary bool
}

var (
	// Every pass of an app checks its queries.
	readings = reuse.New(1<<20, func(query []byte) (reading, int) {
		r := read(string(query))
		return r, len(fmt.Sprint(r.fault))
	})
	// placeholder also matches a mistyped one, and Grafana's forms. label_replace's $1 is none.
	placeholder = regexp.MustCompile(`\$(?:[A-Za-z_]\w*|\{[A-Za-z_][\w:]*\})`)
)

// samplePod stands in for the pods' names.
const samplePod = "judged-pod"

func read(query string) (r reading) {
	code := token.ReplaceAllStringFunc(query, func(found string) string {
		if strings.HasPrefix(found, "#") {
			return ""
		}
		return found
	})
	for _, found := range placeholder.FindAllString(code, -1) {
		// label_replace also refers to a group by its name.
		if !variable.MatchString(found) && !strings.Contains(code, "<"+strings.Trim(found, "${}")+">") {
			return reading{fault: fmt.Errorf("%s is no placeholder: there are $app, $namespace and $pods", found)}
		}
	}
	sample := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "app", Namespace: "namespace"}}
	expression, err := queryParser.ParseExpr(Expand(query, sample, []string{samplePod}))
	// Its position is one in the expanded text, which the user has never seen.
	if all, found := errors.AsType[parser.ParseErrors](err); found {
		err = all[0].Err
	}
	if err != nil {
		return reading{fault: fmt.Errorf("is not valid PromQL: %w", err)}
	}
	if kind := expression.Type(); kind != parser.ValueTypeVector && kind != parser.ValueTypeScalar {
		return reading{fault: fmt.Errorf("gives a %s, not a number: use rate() or avg_over_time()", parser.DocumentedType(kind))}
	}
	for _, selector := range parser.ExtractSelectors(expression) {
		for _, matcher := range selector {
			hasPods, isPositive := strings.Contains(matcher.Value, samplePod), matcher.Type == labels.MatchRegexp || matcher.Type == labels.MatchEqual
			if hasPods && (matcher.Type == labels.MatchEqual || matcher.Type == labels.MatchNotEqual) {
				return reading{fault: fmt.Errorf("$pods is a regular expression: write %s=~$pods", matcher.Name)}
			}
			r.byPods = r.byPods || isPositive && hasPods
			r.byCanary = r.byCanary || isPositive && (matcher.Value == appv1.TrackCanary || strings.Contains(matcher.Value, "-"+appv1.TrackCanary))
		}
	}
	return r
}

// Validate returns why no Prometheus could answer a query, or nil.
func Validate(query string) error { return readings.Of([]byte(query)).fault }

// ValidateForCanary is Validate for a query that must judge a canary alone. One that is compared is asked of the stable pods too.
func ValidateForCanary(query string, compared bool) error {
	switch r := readings.Of([]byte(query)); {
	case r.fault != nil || r.byPods || r.byCanary && !compared:
		return r.fault
	case r.byCanary:
		return errors.New("cannot be asked of the stable pods, as maxIncreasePercent needs: select the pods by pod=~$pods")
	}
	return errors.New("cannot tell the canary's pods from others: add pod=~$pods to its selectors")
}
