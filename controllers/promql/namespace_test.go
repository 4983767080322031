package promql

import (
	"io"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
)

func TestAQueryReadsOnlyItsNamespace(t *testing.T) {
	sent := make(chan string, 1)
	g, poller := startPoller(t, func(w http.ResponseWriter, r *http.Request) {
		sent <- r.FormValue("query")
		_, _ = io.WriteString(w, `{"status": "success", "data": {"resultType": "scalar", "result": [1, "7"]}}`)
	})
	ask := func(query string) *Answer {
		latest := func() *Answer { return answerOf(poller.Latest(types.NamespacedName{Namespace: "shop"}, query)) }
		g.Eventually(latest).ShouldNot(BeNil())
		return latest()
	}

	for query, want := range map[string]string{
		`up`:                                  `up{namespace="shop"}`,
		`up{namespace="shop"}`:                `up{namespace="shop"}`,
		`up{namespace=~".+"}`:                 `up{namespace="shop",namespace=~".+"}`,
		`up{namespace!="bank"}`:               `up{namespace!="bank",namespace="shop"}`,
		`{__name__=~".+"}`:                    `{__name__=~".+",namespace="shop"}`,
		`{"a.b", pod=~"(a\\.b|c)"}`:           `{__name__="a.b",namespace="shop",pod=~"(a\\.b|c)"}`,
		`rate(a[1m] offset 5m) / -b @ 7`:      `rate(a{namespace="shop"}[1m] offset 5m) / -b{namespace="shop"} @ 7.000`,
		`max_over_time((a or b)[5m:1m])`:      `max_over_time((a{namespace="shop"} or b{namespace="shop"})[5m:1m])`,
		`topk(scalar(a), b)`:                  `topk(scalar(a{namespace="shop"}), b{namespace="shop"})`,
		`a * on (pod) group_left (team) b`:    `a{namespace="shop"} * on (pod) group_left (team) b{namespace="shop"}`,
		`absent(a) or vector(0)`:              `absent(a{namespace="shop"}) or vector(0)`,
		`mad_over_time(a[5m])`:                `mad_over_time(a{namespace="shop"}[5m])`,
		"a # {namespace=\"shop\"}\n + b # or": `a{namespace="shop"} + b{namespace="shop"}`,
	} {
		g.Expect(ask(query).Problem).To(BeEmpty(), query)
		g.Expect(sent).To(Receive(Equal(want)))
	}

	for query, why := range map[string]string{
		`up{namespace="bank"}`:                          `namespace="bank"`,
		`up{"namespace"="bank"}`:                        `namespace="bank"`,
		`up{namespace=""}`:                              `namespace=""`,
		`up{namespace!="shop"}`:                         `namespace!="shop"`,
		`up{namespace=~"shop|bank"}`:                    `namespace=~"shop|bank"`,
		`up{namespace=~"b.*"}`:                          `namespace=~"b.*"`,
		`a + max_over_time(b{namespace="bank"}[5m:1m])`: "only namespace shop",
		`info(up)`:                      "info()",
		`sum(info(up, {team=~".+"}))`:   "info()",
		`sum(up`:                        "parse error",
		`up{a="b" or namespace="bank"}`: "parse error",
		`WITH (a = up) a`:               "parse error",
	} {
		g.Expect(ask(query)).To(And(HaveField("Problem", ContainSubstring(why)), HaveField("Lasting", true)), query)
		g.Expect(sent).NotTo(Receive(), query)
	}
}

func TestATrustedQueryIsSentAsItIs(t *testing.T) {
	const query = `up{namespace="bank"} default 0`
	g, poller := startPoller(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("query") == query {
			_, _ = io.WriteString(w, `{"status": "success", "data": {"resultType": "scalar", "result": [1, "7"]}}`)
		}
	})
	app, answered := types.NamespacedName{Namespace: "shop"}, HaveField("Samples", ConsistOf(Sample{Value: 7}))
	g.Eventually(func() *Answer { return answerOf(poller.LatestTrusted(app, query)) }).Should(And(Not(BeNil()), answered))

	own := func() *Answer { return answerOf(poller.Latest(app, query)) }
	g.Eventually(own).ShouldNot(BeNil())
	g.Expect(own().Samples).To(BeEmpty(), "the same text in the app's own spec does not share that answer")
	poller.config.AllNamespaces = true
	g.Expect(own()).To(answered)
}
