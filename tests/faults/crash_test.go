package faults

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestACrashAfterEachWrite(t *testing.T) {
	t.Parallel()
	for _, s := range scenarios() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			want := s.baseline(t)
			points := make([]int64, want.writes)
			for i := range points {
				points[i] = int64(i + 1)
			}
			for _, point := range share(t, points, 1) {
				t.Run(fmt.Sprint(point), func(t *testing.T) {
					t.Parallel()
					// The number of status writes varies, so a late point may not be reached.
					if s.endsAs(t, want, crashAfter(point)) {
						count("a crash in: " + s.name)
					}
				})
			}
		})
	}
}

// crashAfter kills the operator once a write has landed, before it hears so.
func crashAfter(point int64) func(*rig) {
	return func(r *rig) {
		var writes atomic.Int64
		r.proxy.reset(&fault{landed: func() bool {
			if writes.Add(1) != point {
				return false
			}
			r.proxy.injected.Add(1)
			r.restart()
			return true
		}})
	}
}

// sometimes is true for the first write and about a quarter of the next sixty. Then
// the fault ends, or the growing delays between retries would make a case slow.
func sometimes(r *rig) func() bool {
	var mu sync.Mutex
	dice, calls := random(r.T), 0
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		calls++
		return calls == 1 || calls < 60 && dice.IntN(4) == 0
	}
}

func refusing(code int) func(*rig) {
	return func(r *rig) {
		strikes := sometimes(r)
		r.proxy.reset(&fault{refuse: func() int { return map[bool]int{true: code}[strikes()] }})
	}
}

// lagging holds events back for longer than a response may stand in for the cache.
func lagging(apps bool) func(*rig) {
	return func(r *rig) {
		r.proxy.reset(&fault{lag: func(resource string) time.Duration {
			return map[bool]time.Duration{apps: 3 * time.Second}[resource == "appservices"]
		}})
	}
}

// missingEvents goes blind at the first write, so that the operator never hears what that set off.
func missingEvents(r *rig) {
	var once sync.Once
	r.proxy.reset(&fault{landed: func() bool {
		once.Do(func() {
			r.proxy.fault.Store(&fault{blind: true})
			time.AfterFunc(3*time.Second, func() { r.proxy.fault.Store(&fault{}) })
		})
		return false
	}})
}

func TestABadNetwork(t *testing.T) {
	t.Parallel()
	for kind, disturb := range map[string]func(*rig){
		"a stale cache of children": lagging(false),
		"a stale cache of apps":     lagging(true),
		"missed watch events":       missingEvents,
		"lost replies":              func(r *rig) { r.proxy.reset(&fault{landed: sometimes(r)}) },
		"429":                       refusing(http.StatusTooManyRequests),
		"500":                       refusing(http.StatusInternalServerError),
		"time-outs":                 refusing(http.StatusGatewayTimeout),
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			for _, s := range share(t, scenarios(), 1) {
				t.Run(s.name, func(t *testing.T) {
					t.Parallel()
					NewWithT(t).Expect(s.endsAs(t, s.baseline(t), disturb)).To(BeTrue(), "the fault never struck")
					count(kind)
				})
			}
		})
	}
}

// There is one API server, so this runs before the parallel tests, and all its
// scenarios meet the same restart: each waits for it after its second write.
func TestARestartOfTheAPIServer(t *testing.T) {
	chosen := share(t, scenarios(), 2)
	var arrived, running sync.WaitGroup
	arrived.Add(len(chosen))
	restart := sync.OnceValue(func() error {
		arrived.Wait()
		return env.RestartAPIServer(t.Context())
	})
	for _, s := range chosen {
		running.Go(func() {
			arrive := sync.OnceFunc(arrived.Done)
			defer arrive()
			t.Run(s.name, func(t *testing.T) {
				var writes atomic.Int64
				struck := s.endsAs(t, s.baseline(t), func(r *rig) {
					r.proxy.reset(&fault{landed: func() bool {
						if writes.Add(1) != 2 {
							return false
						}
						arrive()
						return restart() == nil
					}})
				})
				NewWithT(t).Expect(struck, restart()).To(BeTrue())
				count("a restart of the API server")
			})
		})
	}
	running.Wait()
}
