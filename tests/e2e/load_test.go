//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/kit"
)

const (
	requestsPerSecond = 50
	longestLoad       = 5 * time.Minute
)

// load is a steady stream of requests.
type load struct {
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	answers tally
	// failures are the times at which the requests that failed were sent, to compare with the cluster's logs.
	failures []time.Time
}

// startLoad sends requests until stop, or the end of the test. It sends by the clock and not after
// each answer, or a request that hangs would hold back the ones that should fail with it.
func startLoad(s *kit.Space, to target) *load {
	sending, cancel := context.WithTimeout(s.T.Context(), longestLoad)
	l, began := &load{cancel: cancel, answers: tally{}}, time.Now()
	l.running.Go(func() {
		ticker := time.NewTicker(time.Second / requestsPerSecond)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				sent := time.Now()
				l.running.Go(func() { l.count(sent, to.get(s.T.Context())) })
			case <-sending.Done():
				if errors.Is(sending.Err(), context.DeadlineExceeded) {
					s.T.Errorf("the load ran out after %s, so the rest of the test had none", longestLoad)
				}
				return
			}
		}
	})
	s.T.Cleanup(func() {
		if l.stop().failed() > 0 && s.T.Failed() {
			s.T.Logf("the load on %+v began at %s; the requests that failed were sent from %s to %s later", to, began.Format(time.StampMilli),
				slices.MinFunc(l.failures, time.Time.Compare).Sub(began), slices.MaxFunc(l.failures, time.Time.Compare).Sub(began))
		}
	})
	return l
}

func (l *load) count(sent time.Time, a answer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers[a]++
	if a.status != http.StatusOK {
		l.failures = append(l.failures, sent)
	}
}

// soFar returns the answers up to now.
func (l *load) soFar() tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.answers)
}

// await waits for n more of an answer.
func (l *load) await(s *kit.Space, want answer, n int) {
	s.T.Helper()
	s.Eventually(l.soFar).Should(HaveKeyWithValue(want, BeNumerically(">=", l.soFar()[want]+n)))
}

// stop waits for the requests in flight, and returns all answers.
func (l *load) stop() tally {
	l.cancel()
	l.running.Wait()
	return l.soFar()
}

// tally counts answers by status and body.
type tally map[answer]int

func (t tally) total() (sum int) {
	for _, n := range t {
		sum += n
	}
	return sum
}

// failed counts everything but a 200.
func (t tally) failed() (sum int) {
	for a, n := range t {
		if a.status != http.StatusOK {
			sum += n
		}
	}
	return sum
}

func (t tally) String() string {
	var kinds []string
	for a, n := range t {
		kinds = append(kinds, fmt.Sprintf("%03d %s: %d", a.status, a.body, n))
	}
	slices.Sort(kinds)
	return fmt.Sprintf("%d of %d failed [%s]", t.failed(), t.total(), strings.Join(kinds, "; "))
}
