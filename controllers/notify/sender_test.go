package notify

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"nebula.io/appservice-operator/controllers/outbox"
)

const patience = 10 * time.Second

var shop = types.NamespacedName{Namespace: "team", Name: "shop"}

// receiver answers with its codes in turn, and then with 200.
type receiver struct {
	*httptest.Server
	mu     sync.Mutex
	codes  []int
	bodies []string
}

func newReceiver(t *testing.T, codes ...int) *receiver {
	t.Helper()
	r := &receiver{codes: codes}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.bodies = append(r.bodies, string(body)); len(r.codes) > 0 {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, request.URL.String(), r.codes[0])
			r.codes = r.codes[1:]
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.bodies)
}

type rig struct {
	*WithT
	*Sender
	log    *gbytes.Buffer
	passes workqueue.TypedRateLimitingInterface[reconcile.Request]
}

func start(t *testing.T, destinations string) *rig {
	t.Helper()
	r := &rig{WithT: NewWithT(t), log: gbytes.NewBuffer(), passes: workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())}
	r.SetDefaultEventuallyTimeout(patience)
	file := filepath.Join(t.TempDir(), "destinations")
	r.Expect(os.WriteFile(file, []byte("destinations: ["+destinations+"]"), 0o600)).To(Succeed())
	r.Sender = NewSender(Options{
		File: file, Timing: Timing{FirstRetry: time.Millisecond, MaxRetry: 10 * time.Millisecond, Reload: 10 * time.Millisecond}, Count: func(string, string) {},
		Log: funcr.New(func(_, line string) { _, _ = fmt.Fprintln(r.log, line) }, funcr.Options{}),
	})
	r.Expect(r.Start(t.Context(), r.passes)).To(Succeed())
	return r
}

func named(name, url string) string {
	return fmt.Sprintf("{name: %s, format: CloudEvents, url: '%s/hunter2'}, ", name, url)
}

func message(id string, to ...string) []outbox.Pending {
	return []outbox.Pending{{Message: outbox.Message{ID: id, Type: outbox.Failed, Time: time.Now()}, To: to}}
}

func TestAMessageIsTriedUntilItIsTakenOrRefused(t *testing.T) {
	for _, test := range []struct {
		codes    []int
		requests int
		fault    string
	}{
		{nil, 1, ""},
		{[]int{500, 429, 404, 401}, 5, ""},
		{[]int{307}, 2, ""},
		{[]int{410}, 1, "410 Gone"},
		{[]int{400}, 1, "400 Bad Request"},
	} {
		receiver := newReceiver(t, test.codes...)
		r, pending := start(t, named("a", receiver.URL)), message("1", "a")
		r.Send(shop, pending)
		r.Send(shop, pending)
		r.Eventually(r.passes.Len).Should(Equal(1))
		r.Expect(r.IsDone("a", pending[0].Message)).To(BeTrue())
		r.Send(shop, pending)
		r.Expect(receiver.requests()).To(HaveLen(test.requests), "%v", test.codes)
		r.Expect(r.Fault("team", "a")).To(And(ContainSubstring(test.fault), WithTransform(func(s string) bool { return s == "" }, Equal(test.fault == ""))))
		r.Expect(string(r.log.Contents())).NotTo(Or(ContainSubstring("hunter2"), ContainSubstring("127.0.0.1")))
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	for value, want := range map[string]time.Duration{"7": 7 * time.Second, "999999": maxRetryAfter, "Fri, 01 Jan 2100 00:00:00 GMT": maxRetryAfter, "soon": 0} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", value)
			w.WriteHeader(http.StatusTooManyRequests)
		}))
		NewWithT(t).Expect(post(t.Context(), destination{URL: server.URL}, nil).retryAfter).To(Equal(want), value)
		server.Close()
	}
}

func TestADeadDestinationHoldsUpNoOtherAndFillsNoMoreThanItsQueue(t *testing.T) {
	dead, alive := newReceiver(t), newReceiver(t)
	dead.Close()
	r := start(t, named("dead", dead.URL)+named("alive", alive.URL))
	for i := range 2 * queueLength {
		r.Send(shop, message(fmt.Sprint(i), "dead"))
	}
	r.Send(shop, message("last", "dead", "alive"))
	r.Eventually(alive.requests).Should(HaveLen(1))
	r.Eventually(func() string { return r.Fault("team", "dead") }).Should(ContainSubstring("the connection to it fails"))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Expect(len(r.queues["dead"].waiting)).To(BeNumerically("<=", queueLength+1))
	r.Expect(string(r.log.Contents())).To(And(ContainSubstring("dead"), Not(ContainSubstring("127.0.0.1"))))
}

func TestTheAppsOfAClassShareOneMessage(t *testing.T) {
	receiver := newReceiver(t, 500, 500, 500)
	r := start(t, named("a", receiver.URL))
	for i := range 500 {
		r.Send(types.NamespacedName{Namespace: "team", Name: fmt.Sprint(i)}, message("halt", "a"))
	}
	r.Send(shop, message("last", "a"))
	r.Eventually(receiver.requests).Should(ContainElement(ContainSubstring(`"last"`)))
	r.Expect(receiver.requests()).To(HaveLen(3 + 2))
}

func TestADestinationIsOnlyForItsNamespacesAndFollowsTheFile(t *testing.T) {
	receiver := newReceiver(t)
	r := start(t, strings.Replace(named("a", receiver.URL), "}", ", namespaces: [other]}", 1)+named("b", receiver.URL))
	r.Expect(r.Fault("team", "a")).To(ContainSubstring(`has no destination "a": give one of [b]`))
	r.Send(shop, message("1", "a"))
	r.Expect(r.queues).To(BeEmpty())

	replace := func(text string) {
		r.Expect(os.WriteFile(r.File+".new", []byte(text), 0o600), os.Rename(r.File+".new", r.File)).To(Succeed())
	}
	replace("destinations: [")
	r.Eventually(r.log).Should(gbytes.Say("The destinations stay as they were"))
	r.Expect(r.Fault("team", "b")).To(BeEmpty())
	replace("destinations: [" + named("a", receiver.URL) + "]")
	r.Eventually(func() string { return r.Fault("team", "a") }).Should(BeEmpty())
}

func TestABadFileAtTheStartStopsOnlyTheMessages(t *testing.T) {
	r := start(t, "{name: a, format: Teams}")
	r.Eventually(r.log).Should(gbytes.Say(`destinations\[0\].format`))
	r.Expect(r.Fault("team", "a")).To(ContainSubstring("The operator cannot read its destinations"))
}

func TestAFileOfDestinationsIsReadAsPeopleSaveItAndNoErrorHasAURL(t *testing.T) {
	const (
		url  = "https://example.com/hunter2"
		good = "destinations:\n- name: a\n  format: Slack\n  url: " + url + "\n"
	)
	for text, want := range map[string]string{
		good: "1 <nil>",
		"\ufeff" + strings.ReplaceAll(good, "\n", "\r\n"):                 "1 <nil>",
		"---\n" + good + "---\n" + strings.Replace(good, ": a", ": b", 1): "2 <nil>",
		strings.Replace(good, "url: ", "url: |\n    ", 1):                 "1 <nil>",
		strings.Replace(good, "Slack", "slack", 1):                        "1 <nil>",
		"":                                     "0 <nil>",
		good + "---\n" + good:                  "destinations[1].name: an earlier destination has it too",
		strings.Replace(good, "Slack", url, 1): "destinations[0].format: give Slack or CloudEvents",
		strings.Replace(good, ": a", ": "+url, 1):                 "destinations[0].name",
		strings.Replace(good, "https://", "", 1):                  "destinations[0].url",
		good + "  namespace: [a]\n":                               "field namespace not found",
		good + "  namespaces: []\n":                               "destinations[0].namespaces: is empty",
		good + "  namespaces: [a b]\n":                            "as an item of its own",
		"destinations: [{name: a, format: Slack, '" + url + "'}]": "field (a URL) not found",
		strings.TrimPrefix(good, "destinations:\n"):               "write destinations: [",
	} {
		all, err := parseDestinations([]byte(text))
		NewWithT(t).Expect(fmt.Sprint(len(all), " ", err)).To(And(ContainSubstring(want), Not(ContainSubstring("hunter2"))), text)
	}
}

var hostile = outbox.Message{ID: "1", Type: outbox.Failed, Time: time.Unix(0, 0), Details: outbox.Details{
	Summary: "has a failed release", Image: "shop:2", By: "ci", ChangeCause: "<!channel> & \"a\"\nNext: <https://a|b>\u202e", Reason: "HookFailed", Cause: "why", Next: "retry",
}}

func TestInSlackUsersTextStaysText(t *testing.T) {
	NewWithT(t).Expect(toSlack(shop, hostile)).To(MatchJSON(`{"mrkdwn": false, "unfurl_links": false, "unfurl_media": false, "text":
		"team/shop has a failed release\nImage: shop:2\nWho: ci\nChange-cause: &lt;!channel&gt; &amp; \"a\" Next: &lt;https://a|b&gt;\nCause: HookFailed: why\nNext: retry"}`))
}

func TestTheCloudEventsSDKReadsAMessage(t *testing.T) {
	g, format := NewWithT(t), formats["cloudevents"]
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", bytes.NewReader(format.encode(shop, hostile)))
	request.Header.Set("Content-Type", format.contentType)
	event, err := cehttp.NewEventFromHTTPRequest(request)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(event.Validate()).To(Succeed())
	g.Expect([]string{event.ID(), event.Type(), event.Source()}).To(Equal([]string{
		"1", "io.nebula.appservice.release.failed", "/apis/app.nebula.io/v1/namespaces/team/appservices/shop",
	}))
	var data eventData
	g.Expect(json.Unmarshal(event.Data(), &data)).To(Succeed())
	g.Expect(data).To(And(HaveField("App", "shop"), HaveField("ChangeCause", hostile.ChangeCause)))
}
