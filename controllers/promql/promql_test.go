package promql

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func TestExpand(t *testing.T) {
	app := &appv1.AppService{}
	app.Namespace, app.Name = "shop", "web"
	for query, want := range map[string]string{
		`up{app=$app,namespace=$namespace}`:   `up{app="web",namespace="shop"}`,
		`up{job="$namespace/$app", a='$app'}`: `up{job="shop/web", a='web'}`,
		`up{pod=~$pods}`:                      `up{pod=~"(a\\.b|c)"}`,
		`up{pod=~"x|$pods"}`:                  `up{pod=~"x|(a\\.b|c)"}`,
		"up{pod=~`$pods`}":                    "up{pod=~`(a\\.b|c)`}",
		`f("\"", $app, "$1", $apple)`:         `f("\"", "web", "$1", $apple)`,
		"# it's\nup{a=$app} # isn't":          "# it's\nup{a=\"web\"} # isn't",
	} {
		NewWithT(t).Expect(Expand(query, app, []string{"a.b", "c"})).To(Equal(want))
	}
}

func TestOnlyOneNumberWithinBoundsPasses(t *testing.T) {
	success := func(resultType, result string) string {
		return `{"status": "success", "data": {"resultType": "` + resultType + `", "result": ` + result + `}}`
	}
	vector := func(values ...string) string {
		return success("vector", `[{"metric": {}, "value": [1, "`+strings.Join(values, `"]}, {"metric": {}, "value": [1, "`)+`"]}]`)
	}
	with := func(fields string) string { return "{" + fields + ", " + vector("0")[1:] }
	for name, test := range map[string]struct {
		code    int
		body    string
		result  appv1.CheckResult
		value   string
		lasting bool
	}{
		"at the bound":                  {200, vector("0.5"), appv1.CheckPassed, "0.5", false},
		"a scalar":                      {200, success("scalar", `[1, "0"]`), appv1.CheckPassed, "0", false},
		"over":                          {200, vector("+Inf"), appv1.CheckFailed, "over the max", false},
		"under":                         {200, vector("-1"), appv1.CheckFailed, "under the min", false},
		"NaN":                           {200, vector("NaN"), appv1.CheckUnknown, "NaN", false},
		"no series":                     {200, success("vector", "[]"), appv1.CheckUnknown, "no series", false},
		"two series":                    {200, vector("0", "0"), appv1.CheckUnknown, "2 series", false},
		"a range":                       {200, success("matrix", "[]"), appv1.CheckUnknown, "range", true},
		"rejected":                      {400, `{"status": "error", "errorType": "bad_data", "error": "parse error"}`, appv1.CheckUnknown, "parse error", true},
		"a histogram":                   {200, success("vector", `[{"metric": {}, "histogram": [1, {"count": "1"}]}]`), appv1.CheckUnknown, "histogram", true},
		"failed":                        {422, `{"status": "error", "errorType": "execution", "error": "too many samples"}`, appv1.CheckUnknown, "too many samples", false},
		"partial, from Thanos":          {200, with(`"warnings": ["receive series from 10.0.0.1: unavailable"]`), appv1.CheckUnknown, "may be partial: receive series", false},
		"partial, from VictoriaMetrics": {200, with(`"isPartial": true`), appv1.CheckUnknown, "may be partial", false},
		"whole":                         {200, with(`"isPartial": false, "warnings": [], "infos": ["a"]`), appv1.CheckPassed, "0", false},
		"advice on the query":           {200, with(`"warnings": ["PromQL info: metric might not be a counter"]`), appv1.CheckPassed, "0", false},
		"rejected by VictoriaMetrics":   {422, `{"status": "error", "errorType": "422", "error": "error when executing query=\"up{\": unexpected token; unparsed data: \"\""}`, appv1.CheckUnknown, "unparsed data", true},
		"timed out in VictoriaMetrics":  {422, `{"status": "error", "errorType": "422", "error": "timeout exceeded during query execution"}`, appv1.CheckUnknown, "timeout", false},
		"no tenant":                     {401, "no org id", appv1.CheckUnknown, "the operator may not query Prometheus (401", true},
		"forbidden":                     {403, "", appv1.CheckUnknown, "the operator may not query Prometheus (403", true},
		"cut short":                     {200, strings.TrimSuffix(vector("0"), "]}}"), appv1.CheckUnknown, "error from Prometheus", false},
		"other JSON":                    {200, "{}", appv1.CheckUnknown, "error from Prometheus", false},
		"down":                          {503, "", appv1.CheckUnknown, "503", false},
		"a login page":                  {200, "<html>", appv1.CheckUnknown, "error from Prometheus", false},
		"a redirect":                    {302, "", appv1.CheckUnknown, "error from Prometheus", false},
		"endless":                       {200, strings.Repeat(" ", maxAnswerSize) + vector("0"), appv1.CheckUnknown, "too large", false},
	} {
		g := NewWithT(t)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(test.code)
			_, _ = io.WriteString(w, test.body)
		}))
		client, err := newClient(Config{URL: server.URL, Timeout: time.Minute, Interval: time.Minute})
		g.Expect(err).NotTo(HaveOccurred())
		answer := client.ask(t.Context(), "up", nil)
		server.Close()
		result, value := Judge(appv1.Check{Min: new(0.0), Max: new(0.5)}, answer)
		g.Expect([]any{result, value, answer.Lasting}).To(HaveExactElements(test.result, ContainSubstring(test.value), test.lasting), name)
	}
}

func TestAProxyThatAllowsOnlyGETIsAskedThatWay(t *testing.T) {
	g := NewWithT(t)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /prefix/api/v1/query", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, `{"status": "success", "data": {"resultType": "scalar", "result": [1, "`+r.FormValue("query")+`"]}}`)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	client, err := newClient(Config{URL: server.URL + "/prefix/", Timeout: time.Minute, Interval: time.Minute})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(client.ask(t.Context(), "7", nil).Samples).To(ConsistOf(Sample{Value: 7}))
}

func TestATenantHeaderIsSent(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, `{"status": "success", "data": {"resultType": "scalar", "result": [1, "`+r.Header.Get("X-Scope-OrgID")+`"]}}`)
	}))
	defer server.Close()
	config := Config{URL: server.URL, Timeout: time.Minute, Interval: time.Minute}
	g.Expect(config.AddHeader("no colon")).To(MatchError(ContainSubstring("Name: value")))
	g.Expect(config.AddHeader("x-scope-orgid:  7 ")).To(Succeed())
	client, err := newClient(config)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(client.ask(t.Context(), "up", nil).Samples).To(ConsistOf(Sample{Value: 7}))
}

func TestTheCAAndTheTokenAreUsed(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer sesame" {
			_, _ = io.WriteString(w, `{"status": "success", "data": {"resultType": "scalar", "result": [1, "7"]}}`)
		}
	}))
	defer server.Close()
	config := Config{URL: server.URL, CAFile: filepath.Join(dir, "ca"), TokenFile: filepath.Join(dir, "token"), Timeout: time.Minute, Interval: time.Minute}
	_, err := newClient(config)
	g.Expect(err).To(MatchError(ContainSubstring("--prometheus-ca-file")))

	g.Expect(os.WriteFile(config.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(config.TokenFile, []byte("sesame\n"), 0o600)).To(Succeed())
	client, err := newClient(config)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(client.ask(t.Context(), "up", nil).Samples).To(ConsistOf(Sample{Value: 7}))
}
