//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/outbox"
	"nebula.io/appservice-operator/tests/kit"
)

func TestAtWeight0TheHeaderAloneReachesTheNewVersion(t *testing.T) {
	s := parallel(t)
	host := s.Name + ".example.com"
	spec := fmt.Sprintf(`port: 8088, rollout: {canary: {header: {name: X-Canary, value: always}, steps: [{weight: 0}]}},
		route: {parentRefs: [{name: public, namespace: gateways}], hostnames: [%s], rules: [
			{matches: [{path: {value: /api/orders}}, {path: {type: Exact, value: /cart}, method: GET}]},
			{matches: [{path: {value: /old}}], filters: [{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /new}}}]},
			{}]}, image: `, host)
	old, tried := greeting("stranger", "v1"), greeting("stranger", "v2")
	var ordinary, marked []target
	for _, path := range []string{"/", "/api/orders/1", "/cart", "/old/page"} {
		ordinary = append(ordinary, viaTraefik(host).at(path))
		marked = append(marked, target{address: traefikAddress, host: host, path: path, canary: "always"})
	}
	s.ReadyApp("welcome", spec+welcomeV1)
	ordinary = append(ordinary, target{address: traefikAddress, host: host, canary: "never"}, viaService(s, "welcome"))
	awaitAnswer(s, old, append(ordinary, marked...)...)
	users, testers := startLoad(s, ordinary[1]), startLoad(s, marked[1])

	s.App("welcome", spec+welcomeV2)
	s.Await("welcome", appv1.ReasonAwaitingPromotion)
	for want, targets := range map[answer][]target{old: ordinary, tried: append(marked, viaService(s, "welcome-canary"))} {
		for _, to := range targets {
			for range 50 {
				s.Expect(to.get(t.Context())).To(Equal(want), "%+v", to)
			}
		}
	}

	s.Plugin("abort", "welcome")
	awaitNoCanary(s)
	testers.await(s, old, requestsPerSecond)
	t.Logf("without the header: %s; with it: %s", users.stop(), testers.stop())
	s.Expect(users.soFar()).To(And(HaveLen(1), HaveKey(old)))
	s.Expect(testers.soFar().failed()).To(BeZero())
}

// The delays are at the low end of two of OpenTelemetry's buckets, so that a busy node moves no request into the next.
func TestASlowerCanaryIsAbortedAndAnEqualOnePromotedWithNoQuery(t *testing.T) {
	s := parallel(t)
	host := s.Name + ".example.com"
	spec := func(image string, delay time.Duration) string {
		return fmt.Sprintf(`image: %s, port: 8088, env: [{name: DELAY, value: %s}], %s, rollout: {canary: {steps: [{weight: 50, hold: 3s}], checks: [
			{name: errors, metric: error-rate, max: 0.01, minRequests: 100},
			{name: slower, metric: latency-p99, maxIncreasePercent: 50, minRequests: 100}]}}`, image, delay, routeFor(host))
	}
	const usual = 260 * time.Millisecond
	s.ReadyApp("welcome", spec(welcomeV1, usual))
	awaitAnswer(s, greeting("stranger", "v1"), viaTraefik(host))
	traffic := startLoad(s, viaTraefik(host))

	s.App("welcome", spec(welcomeV2, 3*usual))
	message := s.Await("welcome", appv1.ReasonReleaseAborted).Status.Message
	t.Log(message)
	s.Expect(message).To(MatchRegexp(`check slower was .*, more than 50% over the stable pods'`))
	s.Expect(s.ReadyApp("welcome", spec(welcomeV2, usual)).Status.CurrentImage).To(Equal(welcomeV2))
	s.Expect(traffic.stop().failed()).To(BeZero(), "%s", traffic.soFar())
}

func TestACrashingWorkerAbortsTheReleaseAndIsToldOnceThoughTheOperatorIsKilled(t *testing.T) {
	s, receiver := alone(t), &kit.Receiver{}
	// The operator's pod has a loopback of its own, so this is the node's address in the sandbox.
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "10.200.0.1:0")
	s.Expect(err).NotTo(HaveOccurred())
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: receiver, ReadHeaderTimeout: time.Second}}
	server.Start()
	t.Cleanup(server.Close)
	operatorSpace(s).Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: hooks}, stringData: {notifications.yaml: %q}}", kit.Destinations(server.URL)))
	// With no Lease to wait for, the container that is started again works at once.
	s.Expect(installOperator(t.Context(), "notifications.secretName=hooks", "leaderElection.enabled=false")).To(Succeed())
	operator := operatorSpace(s).Pods(client.MatchingFields{"status.phase": string(corev1.PodRunning)})
	s.Expect(operator).To(HaveLen(1))

	spec := func(work string) string {
		return fmt.Sprintf(`image: %s, port: 8088, notify: [team], pod: {terminationGracePeriodSeconds: 6},
			processes: [{name: worker, image: %s, replicas: 2, command: [sh, -c, %q], rollout: {minReadySeconds: 1}}],
			rollout: {canary: {processes: [worker], steps: [{weight: 10, hold: 10m}]}}`, welcomeV1, busybox, work)
	}
	s.ReadyApp("welcome", spec("sleep 3600"))
	pods := s.PodUIDs()
	s.App("welcome", spec("sleep 2; exit 3"))
	s.Eventually(func() string { return kit.Get[*corev1.ConfigMap](s, "welcome-release").Data["record.json"] }).
		WithPolling(10 * time.Millisecond).Should(ContainSubstring(`"stage":"Failed"`))
	s.Expect(ctr(t.Context(), "tasks", "kill", "--signal", "SIGKILL", strings.TrimPrefix(operator[0].Status.ContainerStatuses[0].ContainerID, "containerd://"))).To(Succeed())
	s.Expect(receiver.In(s, outbox.Failed)).To(BeEmpty(), "the operator was killed too late to prove anything")

	failures := func() []kit.Notification { return receiver.In(s, outbox.Failed) }
	s.Eventually(failures).ShouldNot(BeEmpty())
	s.AwaitEmptyOutbox("welcome")
	message := s.Await("welcome", appv1.ReasonReleaseAborted).Status.Message
	t.Log(message)
	s.Expect(message).To(ContainSubstring("of process worker ended with exit code 3"))
	s.Expect(failures()).To(ConsistOf(HaveField("Data.Cause", message)))
	s.Eventually(s.PodUIDs).Should(ConsistOf(pods))
}
