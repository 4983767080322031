package promql

import (
	"context"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"nebula.io/appservice-operator/controllers/internal/fairqueue"
)

// concurrentQueries is how many queries are in flight at once. Namespaces share them as they do the workers.
const concurrentQueries = 16

// Poller runs queries in the background, so that a slow Prometheus does not block a
// reconcile worker. It repeats a query for as long as reconciles keep calling Latest for
// it.
type Poller struct {
	client *client
	config Config
	// queries holds the state of each query. An entry expires, and its answer with it,
	// once no reconcile has asked for it for a few intervals.
	queries *utilcache.Expiring

	mu  sync.Mutex
	due *fairqueue.Queue[queryKey]
}

type queryKey struct {
	app   types.NamespacedName
	query string
	// pods holds the names of those that should each have a value, separated by spaces.
	pods string
	// trusted is set if it may read the series of other namespaces.
	trusted bool
}

type queryState struct {
	answer   *Answer
	inFlight bool
	// next is when to ask again.
	next time.Time
}

// NewPoller returns a Poller. The controller must watch it as a source.
func NewPoller(config Config) (*Poller, error) {
	client, err := newClient(config)
	return &Poller{client: client, config: config, queries: utilcache.NewExpiring()}, err
}

// Start implements source.Source. The controller calls it before its first pass.
func (p *Poller) Start(ctx context.Context, passes workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	due := fairqueue.New("", concurrentQueries, workqueue.DefaultTypedItemBasedRateLimiter[queryKey](),
		func(q queryKey) string { return q.app.Namespace })
	p.due = due
	context.AfterFunc(ctx, due.ShutDown)
	go func() {
		slots := make(chan struct{}, fairqueue.Goroutines(concurrentQueries))
		for q, shutdown := due.Get(); !shutdown; q, shutdown = due.Get() {
			slots <- struct{}{}
			go func() {
				p.ask(ctx, q)
				due.Done(q)
				<-slots
				passes.Add(reconcile.Request{NamespacedName: q.app})
			}()
		}
	}()
	return nil
}

func (p *Poller) ask(ctx context.Context, q queryKey) {
	answer := p.answer(ctx, q)
	p.mu.Lock()
	defer p.mu.Unlock()
	*p.state(q) = queryState{answer: &answer, next: time.Now().Add(p.config.Interval)}
}

func (p *Poller) answer(ctx context.Context, q queryKey) Answer {
	query := q.query
	if !q.trusted {
		var err error
		if query, err = confine(query, q.app.Namespace); err != nil {
			return Answer{At: time.Now(), Problem: err.Error(), Lasting: true}
		}
	}
	return p.client.ask(ctx, query, strings.Fields(q.pods))
}

// Latest returns the most recent answer to a query, or nil before the first, and starts the query
// again if it is due. The query should give one value or, if pods are named, one for each. The app is
// enqueued when an answer arrives. The caller should requeue it for next, which is zero while a query is in flight.
//
// The query reads only the series of the app's namespace, unless Config.AllNamespaces is set.
func (p *Poller) Latest(app types.NamespacedName, query string, pods ...string) (answer *Answer, next time.Time) {
	return p.latest(queryKey{app: app, query: query, pods: strings.Join(pods, " "), trusted: p.config.AllNamespaces})
}

// LatestTrusted is Latest for a query that the app's author did not write, such as a class's. It is sent as it is.
func (p *Poller) LatestTrusted(app types.NamespacedName, query string, pods ...string) (answer *Answer, next time.Time) {
	return p.latest(queryKey{app: app, query: query, pods: strings.Join(pods, " "), trusted: true})
}

func (p *Poller) latest(q queryKey) (answer *Answer, next time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.state(q)
	if !s.inFlight && !time.Now().Before(s.next) {
		s.inFlight, s.next = true, time.Time{}
		p.due.Add(q)
	}
	return s.answer, s.next
}

// state returns a query's state, and keeps it from expiring.
func (p *Poller) state(q queryKey) *queryState {
	stored, _ := p.queries.Get(q)
	s, known := stored.(*queryState)
	if !known {
		s = &queryState{}
	}
	p.queries.Set(q, s, 3*p.config.Interval+p.config.Timeout)
	return s
}
