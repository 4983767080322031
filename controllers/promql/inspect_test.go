package promql

import (
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestAQueryIsRefusedBeforeItIsAsked(t *testing.T) {
	for query, want := range map[string]string{
		`sum(rate(e{pod=~$pods}[1m]))`:                                    "<nil>",
		`e{pod=~"$pods", job="$app-web", path=~"/a$"}`:                    "<nil>",
		"e{pod=~$pods} # $5 for a $pod":                                   "<nil>",
		`label_replace(e{pod=~$pods}, "a", "$1 ${2}", "b", "(.)(.)")`:     "<nil>",
		`label_replace(e{pod=~$pods}, "a", "$rest", "b", "(?P<rest>.*)")`: "<nil>",
		`e{service="$app-canary"}`:                                        "<nil>",
		`e{track=~"canary"}`:                                              "<nil>",
		`sum(rate(e{pod=~$pods}[1m])`:                                     "is not valid PromQL: unclosed left parenthesis",
		`sum(rat(e{pod=~$pods}[1m]))`:                                     `unknown function with name "rat"`,
		`e{pod=~$pods}[1m]`:                                               "gives a range vector, not a number",
		`e{pod=~$pod}`:                                                    "$pod is no placeholder",
		`e{pod=~"$pod"}`:                                                  "$pod is no placeholder",
		`e{pod=~"${pods}"}`:                                               "${pods} is no placeholder",
		`e{pod=~$pods, job="$app_web"}`:                                   "$app_web is no placeholder",
		`rate(e{pod=~$pods}[$__rate_interval])`:                           "$__rate_interval is no placeholder",
		`e{pod=$pods}`:                                                    "write pod=~$pods",
		`e{app=$app, namespace=$namespace}`:                               "cannot tell the canary's pods from others",
		`e{pod!~$pods}`:                                                   "cannot tell",
		`e{app="canary-shop"}`:                                            "cannot tell",
		`e{track!="canary"}`:                                              "cannot tell",
		"e # {pod=~$pods}":                                                "cannot tell",
		`vector(0)`:                                                       "cannot tell",
	} {
		NewWithT(t).Expect(fmt.Sprint(ValidateForCanary(query, false))).To(ContainSubstring(want), query)
	}
	NewWithT(t).Expect(ValidateForCanary(`e{track="canary"}`, true)).To(MatchError(ContainSubstring("cannot be asked of the stable pods")))
}

func TestTheInstallersMetricsAreChecked(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": {"query": "e{pod=~$pods}", "requests": "r{pod=~$pods}"}}`: "<nil>",
		`{"a": {"query": "e{pod=~$pod}"}}`:                               "a.query: $pod is no placeholder",
		`{"a": {"query": "e{pod=~$pods}", "requests": "r"}}`:             "a.requests: cannot tell",
		`{"a": {"querry": "e{pod=~$pods}"}}`:                             `unknown field "querry"`,
	} {
		NewWithT(t).Expect(fmt.Sprint(new(Metrics).Set(text))).To(ContainSubstring(want), text)
	}
}

func TestTheChartShipsTheDefaultMetrics(t *testing.T) {
	g := NewWithT(t)
	var values struct{ Prometheus struct{ Metrics Metrics } }
	text, err := os.ReadFile("../../deploy/chart/values.yaml")
	g.Expect(yaml.Unmarshal(text, &values), err).To(Succeed())
	g.Expect(values.Prometheus.Metrics).To(Equal(DefaultMetrics))
}
