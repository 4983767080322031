package main

import (
	"fmt"
	"log"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	defaultBurn = 100 * time.Millisecond
	longestBurn = 2 * time.Second
)

type welcome struct {
	name           string
	broken         atomic.Bool
	served, failed atomic.Int64
}

func (a *welcome) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", a.greet)
	mux.HandleFunc("GET /burn", a.burn)
	mux.HandleFunc("GET /metrics", a.metrics)
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /break", func(http.ResponseWriter, *http.Request) {
		a.broken.Store(true)
		log.Print("broken from now on")
	})
	return mux
}

func (a *welcome) greet(w http.ResponseWriter, _ *http.Request) {
	if a.broken.Load() {
		a.failed.Add(1)
		http.Error(w, fmt.Sprintf("Broken! (%s)", version), http.StatusInternalServerError)
		return
	}
	a.served.Add(1)
	_, _ = fmt.Fprintf(w, "Welcome, %s! (%s)\n", a.name, version)
}

// burn goes by the clock, so that it ends on time on a busy machine too.
func (a *welcome) burn(w http.ResponseWriter, r *http.Request) {
	length := defaultBurn
	if asked := r.URL.Query().Get("for"); asked != "" {
		var err error
		if length, err = time.ParseDuration(asked); err != nil || length < 0 || length > longestBurn {
			http.Error(w, fmt.Sprintf("for must be a duration of at most %s", longestBurn), http.StatusBadRequest)
			return
		}
	}
	for end := time.Now().Add(length); time.Now().Before(end); {
		if r.Context().Err() != nil {
			return
		}
	}
	a.greet(w, r)
}

// metrics shows both series from the start, or a pod with no errors would have no error rate.
func (a *welcome) metrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	_, _ = fmt.Fprintf(w, `# TYPE welcome_requests_total counter
welcome_requests_total{code="200"} %d
welcome_requests_total{code="500"} %d
`, a.served.Load(), a.failed.Load())
}
