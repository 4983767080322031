//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"nebula.io/appservice-operator/tests/kit"
)

// With no connection reused, Go retries nothing, so no failure is hidden.
var httpClient = &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// target is a way to reach an app. Its host is only a header: no name is ever looked up.
type target struct {
	address, host, path string
	// canary, unless it is empty, is the value of the header X-Canary.
	canary string
}

// viaService reaches the first port of a Service, through kube-proxy.
func viaService(s *kit.Space, name string) target {
	s.T.Helper()
	service := kit.Get[*corev1.Service](s, name)
	return target{address: net.JoinHostPort(service.Spec.ClusterIP, fmt.Sprint(service.Spec.Ports[0].Port))}
}

// viaTraefik reaches whichever Ingress or HTTPRoute has the host.
func viaTraefik(host string) target {
	return target{address: traefikAddress, host: host}
}

// viaPod reaches one Welcome pod.
func viaPod(pod corev1.Pod) target {
	return target{address: net.JoinHostPort(pod.Status.PodIP, "8088")}
}

func (t target) at(path string) target {
	t.path = path
	return t
}

// answer is the outcome of a request. With no response, status is 0 and body says why.
type answer struct {
	status int
	body   string
}

func (t target) get(ctx context.Context) answer { return t.send(ctx, http.MethodGet) }

func (t target) send(ctx context.Context, method string) answer {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, method, "http://"+t.address+t.path, http.NoBody)
	if err != nil {
		return noAnswer(err)
	}
	if request.Host = t.host; t.canary != "" {
		request.Header.Set("X-Canary", t.canary)
	}
	response, err := httpClient.Do(request)
	// A pod that is gone takes no connection, while one that is slow does.
	if os.IsTimeout(err) && !connected.Load() {
		return answer{body: "timeout connecting"}
	}
	if err != nil {
		return noAnswer(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return noAnswer(err)
	}
	return answer{response.StatusCode, strings.TrimSpace(string(body))}
}

// noAnswer drops the port numbers from an error, so that like failures are counted together.
func noAnswer(err error) answer {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return answer{body: errno.Error()}
	}
	if os.IsTimeout(err) {
		return answer{body: "timeout"}
	}
	return answer{body: err.Error()}
}

// awaitAnswer waits until each target gives an answer many times in a row, and so from all its pods.
func awaitAnswer(s *kit.Space, want answer, targets ...target) {
	s.T.Helper()
	for _, t := range targets {
		s.Eventually(t.get).WithArguments(s.T.Context()).WithTimeout(kit.Patience).WithPolling(20*time.Millisecond).MustPassRepeatedly(10).
			Should(Equal(want), "%+v", t)
	}
}

// greeting is what Welcome answers.
func greeting(name, version string) answer {
	return answer{http.StatusOK, fmt.Sprintf("Welcome, %s! (%s)", name, version)}
}

// broken is what Welcome answers with BROKEN=true, or after breakPod.
func broken(version string) answer {
	return answer{http.StatusInternalServerError, fmt.Sprintf("Broken! (%s)", version)}
}

// breakPod makes one Welcome pod answer 500 until it restarts. It stays ready.
func breakPod(s *kit.Space, pod corev1.Pod) {
	s.T.Helper()
	s.Expect(viaPod(pod).at("/break").send(s.T.Context(), http.MethodPost)).To(Equal(answer{status: http.StatusOK}))
}
