package integration

import (
	"testing"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// awaitCollisions waits until an app is Ready, and has just one warning of a collision for each text.
func awaitCollisions(s *kit.Space, name string, texts ...string) {
	s.T.Helper()
	var want []any
	for _, text := range texts {
		want = append(want, ContainSubstring(text))
	}
	kit.Until(s, name, func(g Gomega, app *appv1.AppService) {
		var messages []string
		for _, warning := range app.Status.Warnings {
			if warning.Reason == appv1.WarningHostConflict {
				messages = append(messages, warning.Message)
			}
		}
		g.Expect(messages).To(ConsistOf(want...))
		g.Expect(app.Status).To(And(HaveField("Phase", appv1.PhaseReady), HaveField("ObservedGeneration", app.Generation)))
	})
}

func TestTwoIngressesForOneHostAndPathWarnBothApps(t *testing.T) {
	s := parallel(t)
	other, host := env.NewSpace(t), s.Name+".example.com"
	s.Class("defaults: {ingress: {className: a, hosts: ['$(app.namespace).example.com']}}")
	s.ReadyApp("shop", s.OfClass(single+", ingress: {paths: [/, /api]}"))
	second := func(path string) string {
		return single + ", deletionPolicy: Orphan, extraIngresses: [{name: edge, className: a, rules: [{host: " + host + ", paths: [{path: " + path + "}]}]}]"
	}
	other.App("blog", second("/api"))
	awaitCollisions(other, "blog", "Ingress edge claims "+host+"/api, and so does app "+s.Name+"/shop,")
	awaitCollisions(s, "shop", "Ingress shop claims "+host+"/api, and so does app "+other.Name+"/blog,")
	s.Expect(s.Plugin("status", "shop")).To(ContainSubstring("Warning: HostConflict"))

	other.App("blog", second("/blog"))
	awaitCollisions(other, "blog")
	awaitCollisions(s, "shop")
}

func TestTwoRoutesForOneHostAndPathWarnBothApps(t *testing.T) {
	s := parallel(t)
	spec := func(match string) string {
		return single + ", route: {parentRefs: [{name: public}], hostnames: [a.example.com], rules: [{matches: [{" + match + "}]}]}"
	}
	s.App("beta", spec("headers: [{name: beta, value: a}]"))
	s.ReadyApp("shop", spec(""))
	s.App("blog", spec("path: {value: /}"))
	awaitCollisions(s, "blog", "HTTPRoute blog claims a.example.com/, and so does app shop,")
	awaitCollisions(s, "shop", "app blog,")
	awaitCollisions(s, "beta")

	kit.Delete[*appv1.AppService](s, "blog")
	awaitCollisions(s, "shop")
}

func TestCollisionsAreRightAfterARestart(t *testing.T) {
	s := alone(t)
	spec := func(host string) string {
		return single + ", ingress: {hosts: [" + host + "." + s.Name + ".example.com]}"
	}
	s.App("left", spec("a"))
	s.App("mover", spec("a"))
	s.App("joined", spec("b"))
	awaitCollisions(s, "left", "app mover,")
	awaitCollisions(s, "joined")

	operator.Kill()
	s.App("mover", spec("b"))
	s.Expect(startOperator(t.Context())).To(Succeed())
	awaitCollisions(s, "left")
	awaitCollisions(s, "joined", "app mover,")
	awaitCollisions(s, "mover", "app joined,")
}
