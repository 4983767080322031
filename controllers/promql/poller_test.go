package promql

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func startPoller(t *testing.T, prometheus http.HandlerFunc) (*WithT, *Poller) {
	t.Helper()
	g, server := NewWithT(t), httptest.NewServer(prometheus)
	g.SetDefaultEventuallyTimeout(time.Minute)
	t.Cleanup(server.Close)
	passes := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	t.Cleanup(passes.ShutDown)
	poller, err := NewPoller(Config{URL: server.URL, Timeout: time.Hour, Interval: time.Hour})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(poller.Start(t.Context(), passes)).To(Succeed())
	return g, poller
}

func answerOf(answer *Answer, _ time.Time) *Answer { return answer }

func TestOfALargeAnswerOnlyWhatIsJudgedIsKept(t *testing.T) {
	var series []string
	for i := range 11_000 {
		series = append(series, fmt.Sprintf(`{"value": [1.5, "%d"], "metric": {"Pod": "x", "pod": "pod-%d"}}`, i, min(i, 10_000)))
	}
	g, poller := startPoller(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"data": {"result": [%s], "resultType": "vector"}, "status": "success"}`, strings.Join(series, ","))
	})
	app := types.NamespacedName{Namespace: "shop", Name: "web"}

	byPod := func() *Answer { return answerOf(poller.Latest(app, "up", "pod-7", "pod-10000", "gone")) }
	g.Eventually(byPod).ShouldNot(BeNil())
	g.Expect(byPod().Samples).To(ConsistOf(Sample{Pod: "pod-7", Value: 7}, Sample{Pod: "pod-10000", Value: 10_000, Others: 999}))

	value := func() *Answer { return answerOf(poller.Latest(app, "up")) }
	g.Eventually(value).ShouldNot(BeNil())
	g.Expect(value().Samples).To(HaveLen(1))
	_, text := Judge(appv1.Check{}, *value())
	g.Expect(text).To(HavePrefix("11000 series"))
}

func TestOneNamespacesQueriesAreBoundedAndDoNotHoldUpAnothers(t *testing.T) {
	var hung atomic.Int32
	g, poller := startPoller(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.FormValue("query"), "slow") {
			hung.Add(1)
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, `{"status": "success", "data": {"resultType": "scalar", "result": [1, "7"]}}`)
	})
	for i := range 100 {
		poller.Latest(types.NamespacedName{Namespace: "slow", Name: fmt.Sprint(i)}, "slow")
	}
	g.Eventually(hung.Load).Should(BeNumerically(">=", 16))
	g.Eventually(func() *Answer { return answerOf(poller.Latest(types.NamespacedName{Namespace: "quick"}, "up")) }).ShouldNot(BeNil())
	g.Consistently(hung.Load).Should(BeEquivalentTo(16))
}
