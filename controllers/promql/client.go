package promql

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"k8s.io/client-go/transport"
)

// maxAnswerSize limits a response body, so that one app's query cannot use up the
// operator's CPU.
const maxAnswerSize = 2 << 20

// Config says how to reach Prometheus. It comes from the operator's flags only, so that an
// AppService cannot make the operator call an address of its choice.
type Config struct {
	URL, CAFile, TokenFile string
	Headers                http.Header
	// Timeout limits one query. Interval is the time between two queries for the same
	// check.
	Timeout, Interval time.Duration
	// AllNamespaces lets a query in an app's own spec read any series.
	AllNamespaces bool
	// Metrics are the queries that a check can name.
	Metrics Metrics
}

// AddHeader adds a header, given as "Name: value", to every query.
func (c *Config) AddHeader(line string) error {
	name, value, found := strings.Cut(line, ":")
	if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		return errors.New("a header is written as Name: value")
	}
	if c.Headers == nil {
		c.Headers = http.Header{}
	}
	c.Headers.Add(name, strings.TrimSpace(value))
	return nil
}

// errNoAccess is no fault of the app's, so it holds a release and never aborts it.
var errNoAccess = errors.New("the operator may not query Prometheus")

// client sends instant queries to one Prometheus server.
type client struct {
	// http is nil when no Prometheus is configured.
	http     *http.Client
	endpoint *url.URL
	headers  http.Header
	timeout  time.Duration
}

// newClient returns a client. If config has no URL, every Answer reports that as its
// Problem.
func newClient(config Config) (*client, error) {
	if config.Timeout <= 0 || config.Interval <= 0 {
		return nil, errors.New("--prometheus-timeout and --check-interval must be over 0, such as 10s")
	}
	if config.URL == "" {
		return &client{}, nil
	}
	address, err := url.Parse(config.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("--prometheus-url must be an address such as http://prometheus.monitoring:9090")
	}
	// client-go's transport reads the token again as it is rotated.
	roundTripper, err := transport.New(&transport.Config{TLS: transport.TLSConfig{CAFile: config.CAFile}, BearerTokenFile: config.TokenFile})
	if err != nil {
		return nil, fmt.Errorf("reading --prometheus-ca-file or --prometheus-token-file: %w", err)
	}
	return &client{timeout: config.Timeout, headers: config.Headers, endpoint: address.JoinPath("api/v1/query"), http: &http.Client{
		Transport: roundTripper,
		// A redirect would carry the token to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// ask runs an instant query and waits for the result. A failure is reported in the Answer.
func (c *client) ask(ctx context.Context, query string, pods []string) Answer {
	answer := Answer{At: time.Now()}
	if c.http == nil {
		answer.Problem, answer.Lasting = "the operator has no --prometheus-url", true
		return answer
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	r, err := c.query(ctx, query, pods)
	switch {
	case err != nil && ctx.Err() != nil:
		answer.Problem = fmt.Sprintf("no answer from Prometheus in %s", c.timeout)
	case errors.Is(err, errNoAccess):
		answer.Problem, answer.Lasting = err.Error(), true
	case err != nil:
		answer.Problem = "error from Prometheus: " + err.Error()
	case r.rejectsQuery():
		answer.Problem, answer.Lasting = "Prometheus rejects the query: "+r.message, true
	case r.status == "error":
		answer.Problem = "error from Prometheus: " + r.errorType + ": " + r.message
	case r.partial != "":
		answer.Problem = "the answer may be partial: " + r.partial
	case r.resultType != "vector" && r.resultType != "scalar":
		answer.Problem, answer.Lasting = "the query gives a range, not a number: use rate() or avg_over_time()", true
	case r.hasHistogram:
		answer.Problem, answer.Lasting = "the query gives a histogram, not a number: use histogram_quantile()", true
	default:
		answer.Samples = r.samples
	}
	return answer
}

func (c *client) query(ctx context.Context, query string, pods []string) (*response, error) {
	// No time is given, so that Prometheus goes by its own clock.
	form := url.Values{"query": {query}, "timeout": {strconv.FormatFloat(c.timeout.Seconds(), 'f', -1, 64)}}.Encode()
	reply, err := c.send(ctx, http.MethodPost, form)
	// Some proxies allow only GET, in which a long query does not fit.
	if err == nil && slices.Contains([]int{http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotImplemented}, reply.StatusCode) {
		reply.Body.Close()
		reply, err = c.send(ctx, http.MethodGet, form)
	}
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden {
		return nil, fmt.Errorf("%w (%s): check its token and headers", errNoAccess, reply.Status)
	}
	// With the other two codes, Prometheus explains in the body what is wrong with the query.
	if !slices.Contains([]int{http.StatusOK, http.StatusBadRequest, http.StatusUnprocessableEntity}, reply.StatusCode) {
		return nil, errors.New(reply.Status)
	}
	return readResponse(http.MaxBytesReader(nil, reply.Body, maxAnswerSize), pods)
}

func (c *client) send(ctx context.Context, method, form string) (*http.Response, error) {
	address := *c.endpoint
	if method == http.MethodGet {
		address.RawQuery, form = strings.TrimPrefix(address.RawQuery+"&"+form, "&"), ""
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), strings.NewReader(form))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, c.headers)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// This header is not sent. It lets Go repeat a POST that met a connection which had just closed.
	request.Header["Idempotency-Key"] = nil
	return c.http.Do(request)
}
