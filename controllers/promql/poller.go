package promql

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Poller asks in the background, so that a slow Prometheus holds no worker. It
// keeps asking for as long as passes keep wanting the answer.
type Poller struct {
	client *Client
	config Config
	// questions forgets what no pass has wanted lately, and with it any stale answer.
	questions *utilcache.Expiring

	mu  sync.Mutex
	ask func(question, *state)
}

type question struct {
	app   types.NamespacedName
	query string
}

type state struct {
	answer *Answer
	asking bool
	// next is when to ask again.
	next time.Time
}

// NewPoller returns a Poller, to be watched by the controller.
func NewPoller(config Config) (*Poller, error) {
	client, err := NewClient(config)
	return &Poller{client: client, config: config, questions: utilcache.NewExpiring()}, err
}

// Start implements source.Source. The controller calls it before its first pass.
func (p *Poller) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ask = func(q question, s *state) {
		answer := p.client.Ask(ctx, q.query)
		p.mu.Lock()
		s.answer, s.asking, s.next = &answer, false, time.Now().Add(p.config.Interval)
		p.mu.Unlock()
		queue.Add(reconcile.Request{NamespacedName: q.app})
	}
	return nil
}

// Latest returns the last answer to a query, or nil before the first. An answer
// starts a pass of app as it arrives; call again at next, unless that is zero.
func (p *Poller) Latest(app types.NamespacedName, query string) (answer *Answer, next time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	q := question{app, query}
	stored, _ := p.questions.Get(q)
	s, known := stored.(*state)
	if !known {
		s = &state{}
	}
	p.questions.Set(q, s, 3*p.config.Interval+p.config.Timeout)
	if !s.asking && !time.Now().Before(s.next) {
		s.asking, s.next = true, time.Time{}
		go p.ask(q, s)
	}
	return s.answer, s.next
}
