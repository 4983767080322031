package status

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

func TestCollisionsAreWarningsOfBoundedSize(t *testing.T) {
	ingress := func(namespace, app string, created int64, paths ...string) client.Object {
		live := parse[networkingv1.Ingress](t, fmt.Sprintf(`metadata: {namespace: %q, name: edge, labels: {app.nebula.io/name: %s}},
			spec: {ingressClassName: a, rules: [{host: shop, http: {paths: [{path: %s}]}}]}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`,
			namespace, app, strings.Join(paths, "}, {path: ")))
		live.CreationTimestamp = metav1.Unix(created, 0)
		return live
	}
	long := "/" + strings.Repeat("x", 1000)
	paths := []string{"/e", "/d", "/c", "/b", "/a", long + "1", long + "2", long + "3"}
	said := func(rivals ...client.Object) ([]string, string) {
		o := observe(t, done+"2", "")
		o.App.Spec.ExtraIngresses = []appv1.Ingress{{Name: "edge"}}
		o.Children[object.Ref{Kind: "Ingress", Name: "edge"}], o.Rivals = ingress("", "web", 0, paths...), rivals
		return verdict(o)
	}
	var crowd []client.Object
	for i := range int64(50) {
		crowd = append(crowd, ingress("team", fmt.Sprint("app", 50-i), i, "/a"))
	}
	const mend = "so one of them may get none of those requests. Change the host or the path in spec.extraIngresses[0], or in that app"
	for name, test := range map[string]struct {
		rivals   []client.Object
		warnings int
		want     string
	}{
		"no collision":      {[]client.Object{ingress("", "blog", 1, "/z")}, 0, "ready$"},
		"the same":          {[]client.Object{ingress("", "blog", 1, "/a", "/z")}, 1, "\nIngress edge claims shop/a, and so does app blog, "},
		"another namespace": {[]client.Object{ingress("team", "web", 1, "/a")}, 1, "app team/web, "},
		"two of one app":    {[]client.Object{ingress("", "blog", 1, "/b"), ingress("", "blog", 2, "/a")}, 1, "claims shop/a, shop/b, and so"},
		"many paths":        {[]client.Object{ingress("", "blog", 1, paths...)}, 1, "claims shop/a, shop/b, shop/c and 5 more, and so"},
		"long paths":        {[]client.Object{ingress("", "blog", 1, paths[5:]...)}, 1, `xxx\.\.\., and so does app blog`},
		"many apps":         {crowd, maxRivals, `team/app50.*\n.*team/app49.*\n.*team/app48.*Further apps are left out$`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			reasons, messages := said(test.rivals...)
			g.Expect(reasons).To(Equal(append([]string{appv1.ReasonRolledOut}, slices.Repeat([]string{appv1.WarningHostConflict}, test.warnings)...)))
			g.Expect(messages).To(MatchRegexp(test.want))
			g.Expect(strings.Count(messages, mend)).To(Equal(test.warnings))
		})
	}

	_, before := said(crowd[:maxRivals+1]...)
	slices.Reverse(crowd)
	_, after := said(crowd...)
	NewWithT(t).Expect(after).To(Equal(before), "neither newcomers nor the cache's order change status")
}
