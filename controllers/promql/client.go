package promql

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/api"
	prometheusv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"k8s.io/client-go/transport"
)

// maxAnswerSize keeps one app's careless query from taking the operator's memory.
const maxAnswerSize = 2 << 20

// Config says where Prometheus is. An AppService never names an address to call.
type Config struct {
	URL, CAFile, TokenFile string
	// Timeout limits one query, and Interval is the time between two of one check.
	Timeout, Interval time.Duration
}

// Client asks one Prometheus.
type Client struct {
	// api is nil when no Prometheus is configured.
	api     prometheusv1.API
	timeout time.Duration
}

// NewClient returns a Client. With no URL, each of its answers says so.
func NewClient(config Config) (*Client, error) {
	if config.Timeout <= 0 || config.Interval <= 0 {
		return nil, errors.New("--prometheus-timeout and --check-interval must be over 0, such as 10s")
	}
	if config.URL == "" {
		return &Client{}, nil
	}
	if address, err := url.Parse(config.URL); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("--prometheus-url must be an address such as http://prometheus.monitoring:9090")
	}
	// client-go's transport reads the token again as it is rotated.
	roundTripper, err := transport.New(&transport.Config{TLS: transport.TLSConfig{CAFile: config.CAFile}, BearerTokenFile: config.TokenFile})
	if err != nil {
		return nil, fmt.Errorf("reading --prometheus-ca-file or --prometheus-token-file: %w", err)
	}
	client, err := api.NewClient(api.Config{Address: config.URL, Client: &http.Client{
		Transport: limited{roundTripper},
		// A redirect would carry the token to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}})
	return &Client{api: prometheusv1.NewAPI(client), timeout: config.Timeout}, err
}

type limited struct{ http.RoundTripper }

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerSize)
	}
	return response, err
}

// Ask evaluates a query now.
func (c *Client) Ask(ctx context.Context, query string) Answer {
	answer := Answer{At: time.Now()}
	if c.api == nil {
		answer.Problem, answer.Lasting = "the operator has no --prometheus-url", true
		return answer
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	// No time is given, so that Prometheus goes by its own clock.
	value, _, err := c.api.Query(ctx, query, time.Time{}, prometheusv1.WithTimeout(c.timeout))
	refusal, refused := errors.AsType[*prometheusv1.Error](err)
	switch {
	case refused && refusal.Type == prometheusv1.ErrBadData:
		answer.Problem, answer.Lasting = "Prometheus rejects the query: "+refusal.Msg, true
	case ctx.Err() != nil:
		answer.Problem = fmt.Sprintf("no answer from Prometheus in %s", c.timeout)
	case err != nil:
		answer.Problem = "error from Prometheus: " + err.Error()
	default:
		answer.read(value)
	}
	return answer
}

func (a *Answer) read(value model.Value) {
	switch value := value.(type) {
	case *model.Scalar:
		a.Samples = []Sample{{Value: float64(value.Value)}}
	case model.Vector:
		for _, sample := range value {
			if sample.Histogram != nil {
				a.Problem, a.Lasting = "the query gives a histogram, not a number: use histogram_quantile()", true
			}
			a.Samples = append(a.Samples, Sample{Pod: string(sample.Metric["pod"]), Value: float64(sample.Value)})
		}
	default:
		a.Problem, a.Lasting = "the query gives a range, not a number: use rate() or avg_over_time()", true
	}
}
