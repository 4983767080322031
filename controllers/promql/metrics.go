package promql

import (
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"
)

// Metric is a query that the installer has named, for checks to use.
type Metric struct {
	Query string `json:"query"`
	// Requests, if set, gives how many requests the pods have served.
	Requests string `json:"requests,omitempty"`
}

// Metrics are by name.
type Metrics map[string]Metric

// These select the series of OpenTelemetry's http.server.request.duration, as Prometheus names them.
const (
	judgedPods = `namespace=$namespace, pod=~$pods`
	requests   = `http_server_request_duration_seconds_count{` + judgedPods + `}`
	failures   = `http_server_request_duration_seconds_count{` + judgedPods + `, http_response_status_code=~"5.."}`
	durations  = `http_server_request_duration_seconds_bucket{` + judgedPods + `}`
)

// DefaultMetrics are those of an operator that is given none. The chart's values repeat them, to be edited.
var DefaultMetrics = Metrics{
	// There is no series of failures until the first one.
	"error-rate":  {Query: `(sum(rate(` + failures + `[2m])) or vector(0)) / sum(rate(` + requests + `[2m]))`, Requests: `sum(` + requests + `)`},
	"latency-p99": {Query: `histogram_quantile(0.99, sum by (le) (rate(` + durations + `[2m])))`, Requests: `sum(` + requests + `)`},
}

// Set replaces the metrics by those of a flag's JSON.
func (m *Metrics) Set(text string) error {
	given := Metrics{}
	if err := yaml.UnmarshalStrict([]byte(text), &given); err != nil {
		return err
	}
	for _, name := range given.Names() {
		if err := ValidateForCanary(given[name].Query, false); err != nil {
			return fmt.Errorf("%s.query: %w", name, err)
		}
		if query := given[name].Requests; query != "" {
			if err := ValidateForCanary(query, false); err != nil {
				return fmt.Errorf("%s.requests: %w", name, err)
			}
		}
	}
	*m = given
	return nil
}

// Names returns them in order.
func (m Metrics) Names() []string { return slices.Sorted(maps.Keys(m)) }
