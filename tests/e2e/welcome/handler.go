package main

import (
	"fmt"
	"log"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/sdk/metric"
)

const (
	defaultBurn = 100 * time.Millisecond
	longestBurn = 2 * time.Second
)

type welcome struct {
	name           string
	delay          time.Duration
	broken         atomic.Bool
	served, failed atomic.Int64
}

func (a *welcome) handler() (http.Handler, error) {
	registry := prometheus.NewRegistry()
	exporter, err := otelprometheus.New(otelprometheus.WithRegisterer(registry))
	if err != nil {
		return nil, err
	}
	// Both series are there from the start, or a pod with no errors would have no error rate.
	for code, count := range map[string]*atomic.Int64{"200": &a.served, "500": &a.failed} {
		options := prometheus.CounterOpts{Name: "welcome_requests_total", Help: "Greetings.", ConstLabels: prometheus.Labels{"code": code}}
		registry.MustRegister(prometheus.NewCounterFunc(options, func() float64 { return float64(count.Load()) }))
	}
	mux := http.NewServeMux()
	mux.Handle("/", otelhttp.NewHandler(http.HandlerFunc(a.greet), "greet", otelhttp.WithMeterProvider(metric.NewMeterProvider(metric.WithReader(exporter)))))
	mux.HandleFunc("GET /burn", a.burn)
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /break", func(http.ResponseWriter, *http.Request) {
		a.broken.Store(true)
		log.Print("broken from now on")
	})
	return mux, nil
}

func (a *welcome) greet(w http.ResponseWriter, _ *http.Request) {
	time.Sleep(a.delay)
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
