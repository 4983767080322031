package resolve

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/promql"
)

const (
	withHeader = "rollout: {canary: {steps: [{weight: 0}], header: {name: X-Canary, value: v}}}, "
	processes  = "processes: [{name: worker}, {name: api, port: 81}, {name: mail, cronJob: {schedule: '@daily'}}, {name: lone, rollout: {strategy: {type: Recreate}}}], "
)

func shop(t *testing.T, spec string) *appv1.AppService {
	t.Helper()
	app := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{image: a, port: 80, "+spec+"}"), &app.Spec)).To(Succeed(), spec)
	return app
}

func routeWith(rules string) string {
	return "route: {parentRefs: [{name: g}], rules: [" + rules + "]}"
}

func TestTheHeaderGetsACopyOfEachRuleThatItCouldTakeRequestsFrom(t *testing.T) {
	for rules, want := range map[string]string{
		``: "/ X-Canary",
		`{name: a, matches: [{path: {value: /a}}, {path: {value: /b}}]}, {}`:                                 "a-canary /a X-Canary /b X-Canary; / X-Canary",
		`{matches: [{headers: [{name: Tenant, value: t}]}]}`:                                                 "/ Tenant X-Canary",
		`{matches: [{headers: [{name: x-canary, value: never}]}]}, {}`:                                       "/ X-Canary",
		`{process: api, matches: [{path: {value: /api}}]}, {}`:                                               "/ X-Canary",
		`{process: api, matches: [{queryParams: [{name: q, value: v}]}, {path: {value: /api}}]}, {}`:         "api / X-Canary; / X-Canary",
		`{matches: [{path: {value: /old}}], filters: [{type: RequestRedirect, requestRedirect: {}}]}, {}`:    "/ X-Canary",
		`{service: shop-canary, port: 80, matches: [{headers: [{name: X-Canary, value: v}]}]}, {port: http}`: "/ X-Canary",
	} {
		app := shop(t, withHeader+processes+routeWith(rules))
		var copies []string
		for _, rule := range HeaderRules(app) {
			words := []string{rule.Name, rule.Process}
			for _, match := range rule.Matches {
				words = append(words, *match.Path.Value)
				for _, header := range match.Headers {
					words = append(words, string(header.Name))
				}
			}
			copies = append(copies, strings.TrimSpace(strings.ReplaceAll(strings.Join(words, " "), "  ", " ")))
		}
		NewWithT(t).Expect(strings.Join(copies, "; "), Resolve(app, nil).Invalid).To(Equal(want), rules)
	}
}

func TestACanaryThatCannotWorkIsRefusedWithItsFix(t *testing.T) {
	tried := func(process string) string {
		return processes + "rollout: {canary: {steps: [{weight: 1}], processes: [" + process + "]}}"
	}
	checked := func(check string) string {
		return "rollout: {canary: {steps: [{weight: 1}], checks: [{name: c, " + check + "}]}}"
	}
	metrics := promql.Metrics{"known": {Query: "e{pod=~$pods}"}, "by-track": {Query: `e{track="canary"}`}}
	for spec, want := range map[string]string{
		withHeader: "spec.rollout.canary.header: needs a spec.route",
		withHeader + processes + routeWith("{process: api}"):                              "needs a spec.route that leads to the main Service",
		withHeader + routeWith(strings.Repeat("{}, ", 8)):                                 "<nil>",
		withHeader + routeWith(strings.Repeat("{}, ", 9)):                                 "holds 16 rules and 128 matches, not 18 and 18",
		withHeader + routeWith("{matches: ["+strings.Repeat("{}, ", 64)+"]}, {}"):         "not 4 and 130",
		withHeader + routeWith("{name: a}, {name: a-canary}"):                             "the name a-canary is taken",
		withHeader + routeWith("{matches: [{headers: [{name: x-canary, value: v}]}]}"):    "spec.route.rules[0] matches x-canary itself",
		"rollout: {canary: {processes: [worker]}}":                                        "spec.rollout.canary.steps: header and processes act during steps",
		"rollout: {canary: {steps: [{weight: 0}]}}, extraServices: [{name: shop-canary}]": "the name shop-canary is needed",
		strings.Replace(tried("worker"), "name: lone", "name: worker-canary", 1):          "already belongs to the canary of process worker",
		tried("worker, api"): "<nil>",
		tried("wroker"):      "the app has no process wroker: name one of spec.processes, [worker, api, mail, lone]",
		strings.Replace(tried("worker"), "weight: 1", "weight: 0", 1): "spec.rollout.canary.processes: a worker takes real work",
		tried("main"): "remove main",
		tried("mail"): "spec.rollout.canary.processes: process mail runs on a schedule",
		checked("metric: known, maxIncreasePercent: 1"):                   "<nil>",
		checked("metric: unknown, max: 1"):                                `spec.rollout.canary.checks[c].metric: the operator has no metric "unknown": give one of [by-track, known]`,
		checked("metric: known, max: 1, minRequests: 1"):                  "checks[c].minRequests: metric known cannot count requests",
		checked("metric: by-track, maxIncreasePercent: 1"):                "checks[c].maxIncreasePercent: metric by-track cannot be asked",
		checked("query: e, max: 1"):                                       "checks[c].query: cannot tell",
		"rollout: {blueGreen: {checks: [{name: c, query: '(', max: 1}]}}": "spec.rollout.blueGreen.checks[c].query: is not valid PromQL",
		"selfHealing: {checks: [{name: c, metric: known, max: 1}]}":       "spec.selfHealing.checks[c]: metric, maxIncreasePercent and failureLimit are for a release",
	} {
		app := Resolve(shop(t, spec), nil).WithMetrics(metrics)
		NewWithT(t).Expect(fmt.Sprint(cmp.Or(app.Invalid, app.BadChecks))).To(ContainSubstring(want), spec)
	}
}

// A class's pin, which a team may edit, has not passed the API server's validation.
func TestOnlyTheOperatorsOwnQueryIsTrustedForAMetric(t *testing.T) {
	app := Resolve(shop(t, "rollout: {canary: {steps: [{weight: 1}], checks: [{name: c, metric: known, query: revenue, max: 1}]}}"), nil)
	NewWithT(t).Expect(app.WithMetrics(promql.Metrics{"known": {Query: "e{pod=~$pods}"}}).Checks).To(ConsistOf(HaveField("Query", "e{pod=~$pods}")))
}

func TestAnAppGetsWhatItCanHaveOfItsClasssCanaryAndDestinations(t *testing.T) {
	var defaults appv1.ClassDefaults
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(`{notify: [platform],
		rollout: {canary: {steps: [{weight: 5}], header: {name: A, value: b}, processes: [worker, mail, lone, other]}}}`), &defaults)).To(Succeed())
	for spec, want := range map[string]string{
		"":                                  `[{steps: [{weight: 5}]}, [platform]]`,
		processes + routeWith(""):           `[{steps: [{weight: 5}], header: {name: A, value: b}, processes: [worker]}, [platform]]`,
		"rollout: {canary: {}}, notify: []": `[{}, []]`,
		"notify: [team, platform]":          `[{steps: [{weight: 5}]}, [team, platform]]`,
		processes + "rollout: {canary: {processes: [api]}}, notify: [team]": `[{steps: [{weight: 5}], processes: [api]}, [platform, team]]`,
	} {
		app := shop(t, spec+map[bool]string{false: ", "}[spec == ""]+"appServiceClassName: c")
		filled := Resolve(app, &appv1.AppServiceClassSpec{Defaults: &defaults})
		NewWithT(t).Expect(object.Encode([]any{filled.Spec.Rollout.Canary, filled.Spec.Notify}), filled.Invalid).To(MatchYAML(want), spec)
	}
}

func TestTheLongerFreezeHolds(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for given, want := range map[[2]string]string{
		{"", ""}: "<nil>",
		{"2030-01-01T00:00:00Z", "2029-01-01T00:00:00Z"}: "<nil>",
		{" 2030-01-02t01:00:00+01:00\n", ""}:             "frozen until 2030-01-02T00:00:00Z",
		{"2030-01-02T00:00:00Z", "2030-01-03T00:00:00Z"}: "frozen by class c until 2030-01-03T00:00:00Z",
		{"2030-01-04T00:00:00Z", "2030-01-03T00:00:00Z"}: "frozen until 2030-01-04T00:00:00Z",
		{"Monday", "2030-01-03T00:00:00Z"}:               `until this is corrected: metadata.annotations[app.nebula.io/frozen-until]: "Monday" is no RFC 3339 time`,
		{"2030-01-02T00:00:00Z", "2030-01-03 09:00"}:     "by class c until this is corrected",
	} {
		app := shop(t, "appServiceClassName: c")
		app.Annotations = map[string]string{appv1.AnnotationFrozenUntil: given[0]}
		NewWithT(t).Expect(fmt.Sprint(Resolve(app, nil).FrozenAt(now, given[1]).Freeze)).To(ContainSubstring(want), "%q", given)
	}
}
