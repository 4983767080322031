package resolve

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// What an HTTPRoute can hold.
const (
	maxRules        = 16
	maxMatches      = 128
	maxMatchHeaders = 16
	maxRuleName     = 253
)

// HeaderRules returns a copy of each rule of the route that leads to the main Service, for the requests that have the
// canary's header. One rule for them all would lose to any that has a longer path.
//
// The further header would let a copy take requests from a rule of the same path that leads
// elsewhere. So such a rule is copied too, and the copies rank among themselves as the rules do.
func HeaderRules(app *appv1.AppService) (copies []appv1.RouteRule) {
	header := app.Spec.Trial().Header
	if header == nil {
		return nil
	}
	rules, paths := RouteRules(app), map[string]bool{}
	for _, rule := range rules {
		for _, match := range rule.Matches {
			paths[pathOf(match)] = paths[pathOf(match)] || app.LeadsToMainService(rule)
		}
	}
	own := gatewayv1.HTTPHeaderMatch{Type: new(gatewayv1.HeaderMatchExact), Name: gatewayv1.HTTPHeaderName(header.Name), Value: header.Value}
	for _, rule := range rules {
		var matches []gatewayv1.HTTPRouteMatch
		for _, match := range rule.Matches {
			// A match that has this header already wants another value, or leads elsewhere on purpose.
			if paths[pathOf(match)] && headerIn(match, header) == nil {
				match.Headers = append(slices.Clip(match.Headers), own)
				matches = append(matches, match)
			}
		}
		if rule.Matches = matches; rule.Name != "" {
			rule.Name += "-" + appv1.TrackCanary
		}
		if len(matches) > 0 {
			copies = append(copies, rule)
		}
	}
	return copies
}

// pathOf is the same for matches between which the path may not decide.
func pathOf(match gatewayv1.HTTPRouteMatch) string {
	if *match.Path.Type == gatewayv1.PathMatchRegularExpression {
		return string(*match.Path.Type)
	}
	return string(*match.Path.Type) + strings.TrimSuffix(*match.Path.Value, "/")
}

func headerIn(match gatewayv1.HTTPRouteMatch, header *appv1.CanaryHeader) *gatewayv1.HTTPHeaderMatch {
	if i := slices.IndexFunc(match.Headers, func(h gatewayv1.HTTPHeaderMatch) bool { return strings.EqualFold(string(h.Name), header.Name) }); i >= 0 {
		return &match.Headers[i]
	}
	return nil
}

func (v *validator) checkCanary() {
	canary := ptr.Deref(ptr.Deref(v.app.Spec.Rollout, appv1.Rollout{}).Canary, appv1.Canary{})
	if len(canary.Steps) == 0 && (canary.Header != nil || len(canary.Processes) > 0) {
		v.refuse(0, "rollout.canary.steps", "header and processes act during steps: give at least one, such as {weight: 10}")
		return
	}
	const field = "rollout.canary.processes"
	if len(canary.Processes) > 0 && !slices.ContainsFunc(canary.Steps, func(step appv1.CanaryStep) bool { return step.Weight > 0 }) {
		v.refuse(0, field, "a worker takes real work, so it has no canary at weight 0: add a step such as {weight: 10}")
	}
	for _, name := range canary.Processes {
		switch p, found := v.all.Named(name); {
		case !found:
			v.refuse(0, field, "the app has no process %s: name one of spec.processes, [%s]", name, strings.Join(object.Names(v.all[1:], func(p Process) string { return p.Name }), ", "))
		case p.IsMain():
			v.refuse(0, field, "the main process always has the canary: remove main")
		case p.CronJob != nil:
			v.refuse(0, field, "process %s runs on a schedule, and a canary would do each run twice: remove it", name)
		}
	}
	if canary.Header != nil {
		v.checkHeader(canary.Header)
	}
}

func (v *validator) checkHeader(header *appv1.CanaryHeader) {
	const field = "rollout.canary.header"
	if !v.app.RoutesToMainService() {
		v.refuse(0, field, "needs a spec.route that leads to the main Service: add one, or remove the header and reach the canary through Service %s",
			v.app.TrackName(appv1.TrackCanary))
		return
	}
	rules, copies, matches := RouteRules(v.app), HeaderRules(v.app), 0
	for i, rule := range rules {
		for _, match := range rule.Matches {
			if h := headerIn(match, header); h != nil && v.app.LeadsToMainService(rule) && (*h.Type != gatewayv1.HeaderMatchExact || h.Value == header.Value) {
				v.refuse(0, field, "spec.route.rules[%d] matches %s itself, and would keep those requests from the canary: choose another header", i, h.Name)
				return
			}
		}
		matches += len(rule.Matches)
	}
	var fault string
	for _, rule := range copies {
		matches += len(rule.Matches)
		if slices.ContainsFunc(rule.Matches, func(match gatewayv1.HTTPRouteMatch) bool { return len(match.Headers) > maxMatchHeaders }) {
			fault = fmt.Sprintf("a match would then have over %d headers: remove one", maxMatchHeaders)
		} else if rule.Name != "" && (len(rule.Name) > maxRuleName || slices.ContainsFunc(rules, func(own appv1.RouteRule) bool { return own.Name == rule.Name })) {
			fault = fmt.Sprintf("the name %s is taken or too long: rename the rule", rule.Name)
		}
	}
	if len(rules)+len(copies) > maxRules || matches > maxMatches {
		fault = fmt.Sprintf("an HTTPRoute holds %d rules and %d matches, not %d and %d: join some rules, or remove the header", maxRules, maxMatches, len(rules)+len(copies), matches)
	}
	if fault != "" {
		v.refuse(0, field, "needs a copy of the rules of spec.route, and %s", fault)
	}
}
