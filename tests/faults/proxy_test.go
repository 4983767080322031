package faults

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
)

// fault is what a proxy does wrong. Each part may be nil.
type fault struct {
	// refuse may answer a write in the server's place, with a status code.
	refuse func() int
	// landed hears of each write that the server took, and may drop its reply.
	landed func() (dropReply bool)
	// lag is how late a resource's watch events arrive.
	lag func(resource string) time.Duration
	// blind discards watch events. When it ends, the watches have expired.
	blind bool
}

// write is a write that the server took.
type write struct {
	method, resource, name string
	created                bool
}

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
	p := &proxy{upstream: upstream, expired: map[string]bool{}}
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
	if f.refuse != nil {
		if code := f.refuse(); code != 0 {
			p.injected.Add(1)
			return answer(code), nil
		}
	}
	response, err := p.upstream.RoundTrip(request)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return response, err
	}
	p.mu.Lock()
	p.writes = append(p.writes, write{
		request.Method, path.Base(path.Dir(request.URL.Path)), path.Base(request.URL.Path), response.StatusCode == http.StatusCreated,
	})
	p.mu.Unlock()
	if f.landed != nil && f.landed() {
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
