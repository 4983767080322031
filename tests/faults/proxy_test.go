package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// fault is what a proxy does wrong. Each part may be nil.
type fault struct {
	// refuse may answer a write in the server's place, with a status code.
	refuse func(body []byte) int
	// landed hears of each write that the server took, and may drop its reply.
	landed func(write) (dropReply bool)
	// skipRepeats keeps from landed the writes that repeat the last one to their object.
	skipRepeats bool
	// lag is how late a resource's watch events arrive.
	lag func(resource string) time.Duration
	// blind discards watch events. When it ends, the watches have expired.
	blind bool
}

// write is a write that the server took.
type write struct {
	method, resource, name string
	created                bool
	// ready is what a write of status says: the Ready condition's reason and generation.
	ready string
}

func (w write) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s/%s %s", w.method, w.resource, w.name, w.ready))
}

func describe(request *http.Request, body []byte) (write, error) {
	w := write{method: request.Method, resource: path.Base(path.Dir(request.URL.Path)), name: path.Base(request.URL.Path)}
	if w.name != "status" {
		w.name = particular.ReplaceAllString(w.name, "*")
		return w, nil
	}
	app := &appv1.AppService{}
	err := json.Unmarshal(body, app)
	if ready := meta.FindStatusCondition(app.Status.Conditions, appv1.ConditionReady); ready != nil {
		w.ready = fmt.Sprintf("%s at generation %d", ready.Reason, ready.ObservedGeneration)
	}
	return w, err
}

var preconditions = regexp.MustCompile(`"(uid|resourceVersion)":"[^"]*",?`)

// proxy stands between one operator and the API server, on loopback.
type proxy struct {
	*httptest.Server
	upstream http.RoundTripper
	fault    atomic.Pointer[fault]
	// injected counts the times that a fault has struck.
	injected atomic.Int64

	mu       sync.Mutex
	writes   []write
	attempts int
	// lastBody holds the last write to each path, without its preconditions.
	lastBody map[string]string
	// expired are the watched paths that have lost events.
	expired map[string]bool
}

func newProxy(config *rest.Config) (*proxy, error) {
	upstream, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	target, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	p := &proxy{upstream: upstream, expired: map[string]bool{}, lastBody: map[string]string{}}
	p.fault.Store(&fault{})
	p.Server = httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: p, FlushInterval: -1,
		ErrorLog:     log.New(io.Discard, "", 0),
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	return p, nil
}

// reset forgets the writes so far, and sets the fault for those to come.
func (p *proxy) reset(f *fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.writes, p.attempts = nil, 0
	p.fault.Store(f)
}

func (p *proxy) seen() (writes []write, attempts int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.writes, p.attempts
}

func (p *proxy) RoundTrip(request *http.Request) (*http.Response, error) {
	switch {
	case request.URL.Query().Get("watch") == "true":
		return p.watch(request)
	case request.Method == http.MethodGet || strings.Contains(request.URL.Path, "/events") || request.URL.Query().Has("dryRun"):
		return p.upstream.RoundTrip(request)
	}
	f := p.fault.Load()
	p.mu.Lock()
	p.attempts++
	p.mu.Unlock()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	if f.refuse != nil {
		if code := f.refuse(body); code != 0 {
			p.injected.Add(1)
			return answer(code), nil
		}
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	w, err := describe(request, body)
	if err != nil {
		return nil, err
	}
	// A write that the operator gives up on may land all the same, and must then be counted.
	response, err := p.upstream.RoundTrip(request.WithContext(context.WithoutCancel(request.Context())))
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return response, err
	}
	w.created = response.StatusCode == http.StatusCreated
	p.mu.Lock()
	p.writes = append(p.writes, w)
	content := preconditions.ReplaceAllString(string(body), "")
	repeated := p.lastBody[request.URL.Path] == content
	p.lastBody[request.URL.Path] = content
	p.mu.Unlock()
	if f.landed != nil && (!repeated || !f.skipRepeats) && f.landed(w) {
		p.injected.Add(1)
		return nil, errors.Join(errors.New("the reply is lost"), response.Body.Close())
	}
	return response, nil
}

func answer(code int) *http.Response {
	return &http.Response{StatusCode: code, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("an injected fault"))}
}

func (p *proxy) watch(request *http.Request) (*http.Response, error) {
	p.mu.Lock()
	expired := p.expired[request.URL.Path]
	delete(p.expired, request.URL.Path)
	p.mu.Unlock()
	if expired {
		return answer(http.StatusGone), nil
	}
	response, err := p.upstream.RoundTrip(request)
	if err == nil {
		reader, writer := io.Pipe()
		go p.relay(request.URL.Path, response.Body, writer)
		response.Body = reader
	}
	return response, err
}

// relay passes a watch on, late or not at all.
func (p *proxy) relay(watched string, from io.ReadCloser, to *io.PipeWriter) {
	type chunk struct {
		data []byte
		at   time.Time
	}
	chunks := make(chan chunk, 1<<12)
	go func() {
		defer close(chunks)
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if chunks <- (chunk{slices.Clone(buffer[:n]), time.Now()}); err != nil {
				return
			}
		}
	}()
	defer to.CloseWithError(io.EOF)
	defer from.Close()
	for c := range chunks {
		f := p.fault.Load()
		if f.blind {
			p.injected.Add(1)
			for p.fault.Load().blind {
				time.Sleep(50 * time.Millisecond)
			}
			p.mu.Lock()
			p.expired[watched] = true
			p.mu.Unlock()
			return
		}
		if f.lag != nil && f.lag(path.Base(watched)) > 0 {
			p.injected.Add(1)
			time.Sleep(time.Until(c.at.Add(f.lag(path.Base(watched)))))
		}
		if _, err := to.Write(c.data); err != nil {
			return
		}
	}
}
