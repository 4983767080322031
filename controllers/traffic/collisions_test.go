package traffic

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// childOf returns a route if the fields have parents, and else an Ingress. app is a namespace and a name.
func childOf(t *testing.T, app, fields string) client.Object {
	t.Helper()
	var live client.Object = &networkingv1.Ingress{}
	if strings.Contains(fields, "parentRefs") {
		live = &gatewayv1.HTTPRoute{}
	}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+fields+"}"), live)).To(Succeed(), fields)
	namespace, name, _ := strings.Cut(app, "/")
	live.SetNamespace(namespace)
	// It has no owner, as under deletionPolicy: Orphan.
	live.SetLabels(labels.Merge(labels.Set{appv1.LabelName: name}, live.GetLabels()))
	return live
}

func TestWhichClaimsCollide(t *testing.T) {
	ingress := func(class, host, pathType, path string) string {
		return fmt.Sprintf("spec: {ingressClassName: %s, rules: [{host: %q, http: {paths: [{pathType: %s, path: %q}]}}]}", class, host, pathType, path)
	}
	route := func(parent, hosts, match string) string {
		return fmt.Sprintf("spec: {parentRefs: [{%s}], hostnames: [%s], rules: [{matches: [{%s}]}]}", parent, hosts, match)
	}
	const public = "name: public, namespace: gateways"
	api, anyHost, root := ingress("a", "shop", "Prefix", "/api"), ingress("a", "", "Prefix", "/"), route(public, "shop", "")
	at := func(ip string) string { return ", status: {loadBalancer: {ingress: [{ip: " + ip + "}]}}" }
	on := func(listener string) string { return route(public+", "+listener, "shop", "") }
	when := func(match string) string { return route(public, "shop", match) }
	notAccepted := func(reason string) string {
		return root + ", status: {parents: [{parentRef: {" + public + "}, conditions: [{type: Accepted, status: 'False', reason: " + reason + "}]}]}"
	}
	for name, test := range map[string]struct{ a, b, want string }{
		"the same Ingress":          {api, api, "shop/api"},
		"another host":              {api, ingress("a", "blog", "Prefix", "/api"), ""},
		"another class":             {api, ingress("b", "shop", "Prefix", "/api"), ""},
		"no class":                  {api, ingress("null", "shop", "Prefix", "/api"), ""},
		"a class by annotation":     {api, ingress("null", "shop", "Prefix", "/api") + ", metadata: {annotations: {kubernetes.io/ingress.class: a}}", "shop/api"},
		"a longer path":             {api, ingress("a", "shop", "Prefix", "/api/v2"), ""},
		"a path in capitals":        {api, ingress("a", "shop", "Prefix", "/API"), ""},
		"a prefix with a slash":     {api, ingress("a", "shop", "Prefix", "/api/"), "shop/api"},
		"an exact path in a prefix": {api, ingress("a", "shop", "Exact", "/api"), ""},
		"exact paths":               {ingress("a", "shop", "Exact", "/a/"), ingress("a", "shop", "Exact", "/a/"), "shop/a/"},
		"an exact path's slash":     {ingress("a", "shop", "Exact", "/a/"), ingress("a", "shop", "Exact", "/a"), ""},
		"the controller's own type": {ingress("a", "shop", "Prefix", "/"), ingress("a", "shop", "ImplementationSpecific", ""), "shop/"},
		"a host in a wildcard":      {ingress("a", "*.shop", "Prefix", "/"), ingress("a", "my.shop", "Prefix", "/"), ""},
		"wildcards":                 {ingress("a", "*.shop", "Prefix", "/"), ingress("a", "*.shop", "Prefix", "/"), "*.shop/"},
		"a host and none":           {anyHost, ingress("a", "shop", "Prefix", "/"), ""},
		"no hosts":                  {anyHost, anyHost, "*/"},
		"no hosts, one address":     {anyHost + at("192.0.2.1"), anyHost + at("192.0.2.1"), "*/"},
		"no hosts, two addresses":   {anyHost + at("192.0.2.1"), anyHost + at("192.0.2.2"), ""},
		"one host, two addresses":   {api + at("192.0.2.1"), api + at("192.0.2.2"), "shop/api"},
		"a rule with no paths":      {"spec: {rules: [{host: shop}]}", "spec: {rules: [{host: shop}]}", ""},
		"a canary of nginx":         {api, api + ", metadata: {annotations: {" + nginxCanary + ": 'true'}}", ""},
		"one being deleted":         {api, api + ", metadata: {deletionTimestamp: '2020-01-01T00:00:00Z'}", ""},
		"no app's":                  {api, api + ", metadata: {labels: {" + appv1.LabelName + ": ''}}", ""},
		"a companion":               {api, api + ", metadata: {labels: {" + appv1.LabelCompanion + ": a}}", ""},
		"an Ingress and a route":    {ingress("a", "shop", "Prefix", "/"), root, ""},

		"the same route":           {root, when("path: {type: PathPrefix, value: /}"), "shop/"},
		"some hostnames":           {route(public, "c, b, a", ""), route(public, "a, c, d", ""), "a/ c/"},
		"no hostnames":             {route(public, "", ""), route(public, "", ""), "*/"},
		"another Gateway":          {root, route("name: inner, namespace: gateways", "shop", ""), ""},
		"each namespace's Gateway": {route("name: public", "shop", ""), route("name: public", "shop", ""), ""},
		"a Gateway named two ways": {route("name: public", "shop", ""), route("name: public, namespace: one, kind: Gateway", "shop", ""), "shop/"},
		"two clients of a mesh":    {on("kind: Service, group: ''"), on("kind: Service, group: ''"), ""},
		"one listener":             {on("sectionName: https"), on("sectionName: https, port: 443"), "shop/"},
		"two listeners":            {on("sectionName: a, port: 443"), on("sectionName: b, port: 443"), ""},
		"a listener and all":       {on("sectionName: https"), root, "shop/"},
		"one port":                 {on("port: 443"), on("sectionName: https, port: 443"), "shop/"},
		"two ports":                {on("port: 443"), on("port: 80"), ""},
		"a listener and a port":    {on("sectionName: https"), on("port: 80"), ""},
		"a refused route":          {root, notAccepted("NotAllowedByListeners"), ""},
		"a pending route":          {root, notAccepted("Pending"), "shop/"},
		"a route's slash":          {when("path: {value: /a}"), when("path: {value: /a/}"), "shop/a"},
		"another type of path":     {when("path: {value: /a}"), when("path: {type: Exact, value: /a}"), ""},
		"a method":                 {root, when("method: GET"), ""},
		"a header":                 {root, when("headers: [{name: a, value: b}]"), ""},
		"a header's value":         {when("headers: [{name: a, value: B}]"), when("headers: [{name: a, value: b}]"), ""},
		"headers written two ways": {when("headers: [{name: A, value: b}, {name: c, value: d}]"), when("headers: [{name: c, value: d}, {name: a, value: b, type: Exact}]"), "shop/"},
		"a header and a query":     {when("headers: [{name: a, value: b}]"), when("queryParams: [{name: a, value: b}]"), ""},
		"a query in capitals":      {when("queryParams: [{name: A, value: b}]"), when("queryParams: [{name: a, value: b}]"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			g, a, b := NewWithT(t), childOf(t, "one/web", test.a), childOf(t, "two/web", test.b)
			for own, other := range map[client.Object]client.Object{a: b, b: a} {
				var want []Collision
				if test.want != "" {
					want = []Collision{{appOf(other), strings.Fields(test.want)}}
					g.Expect(ClaimsOf(own)).To(ContainElement(WithTransform(Claim.Key, BeElementOf(object.Names(ClaimsOf(other), Claim.Key)))), "the index finds it")
				}
				g.Expect(Collisions(own, []client.Object{other, other})).To(Equal(want))
			}
			g.Expect(Collisions(a, []client.Object{childOf(t, "one/web", test.a)})).To(BeEmpty(), "an app does not collide with itself")
		})
	}
}

func TestTheClaimsOfAHugeRouteAreBounded(t *testing.T) {
	huge := fmt.Sprintf("spec: {parentRefs: [%s], hostnames: [%s], rules: [{matches: [%s]}]}", strings.Repeat("{name: a},", 32), strings.Repeat("a,", 16), strings.Repeat("{},", 64))
	NewWithT(t).Expect(ClaimsOf(childOf(t, "one/web", huge))).To(HaveLen(maxClaims))
}
