// Package notify delivers the messages of apps' outboxes, in the background, to the destinations that the installer has named.
//
// A message is first sent 2 s after a pass has stored it, and Slack gets one request a second. A retry comes after 1 s,
// and then up to every 30 s, or as Retry-After asks.
package notify

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"nebula.io/appservice-operator/controllers/outbox"
)

const (
	// queueLength is how many messages wait in memory for one destination. More stay in their outboxes, and are offered again.
	queueLength = 1000
	// memory is how long a delivery is remembered: for its app to strike it off, and for the other apps of a class not to repeat it.
	memory = time.Hour
)

// Timing holds the waits of a Sender.
type Timing struct {
	// Settle is the age at which a message is first sent. An operator that dies of what it tells of
	// then does so before the message is sent, and not between that and striking it off, which would repeat it.
	Settle time.Duration
	// A retry comes after FirstRetry, and then after twice the time before, up to MaxRetry.
	FirstRetry, MaxRetry time.Duration
	// Reload is how often the file is read again, as the kubelet updates a mounted Secret.
	Reload time.Duration
}

// DefaultTiming is the operator's.
var DefaultTiming = Timing{Settle: 2 * time.Second, FirstRetry: time.Second, MaxRetry: 30 * time.Second, Reload: 5 * time.Second}

// Options configure a Sender.
type Options struct {
	// File lists the destinations. With none there are none.
	File   string
	Timing Timing
	Log    logr.Logger
	// Count is told of each request's result: delivered, failed or refused.
	Count func(destination, result string)
}

// Sender has a queue for each destination, so that a dead one holds up no other, and no pass.
type Sender struct {
	Options
	// done holds each delivery that has been made, or refused for good.
	done *utilcache.Expiring

	mu           sync.Mutex
	text         []byte
	fileIsBad    bool
	destinations []destination
	queues       map[string]*queue
	// run starts a queue's work. It is nil until the Sender has started.
	run func(*queue)
}

type deliveryKey struct{ destination, id string }

type delivery struct {
	app types.NamespacedName
	outbox.Message
}

type queue struct {
	destination string
	deliveries  chan delivery
	// waiting holds the apps that have each queued message in their outbox, and fault is that of the last request. The Sender's lock guards both.
	waiting map[string]sets.Set[types.NamespacedName]
	fault   string
}

// NewSender reads the destinations. The controller must watch the Sender as a source.
func NewSender(options Options) *Sender {
	s := &Sender{Options: options, done: utilcache.NewExpiring(), queues: map[string]*queue{}}
	s.load()
	return s
}

// load keeps the destinations that it has if the file is bad, and says so once for each text. That must not stop the operator.
func (s *Sender) load() {
	if s.File == "" {
		return
	}
	text, err := os.ReadFile(s.File)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.text != nil && bytes.Equal(text, s.text) {
		return
	}
	var parsed []destination
	if s.text = append([]byte{}, text...); err == nil {
		parsed, err = parseDestinations(text)
	}
	if s.fileIsBad = err != nil; s.fileIsBad {
		s.Log.Error(fmt.Errorf("--notifications-file: %w", err), "The destinations stay as they were")
		return
	}
	s.destinations = parsed
}

// Start implements source.Source. The controller calls it before its first pass, once it is the leader.
func (s *Sender) Start(ctx context.Context, passes workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.run = func(q *queue) { s.work(ctx, q, passes) }
	if s.File != "" {
		go wait.UntilWithContext(ctx, func(context.Context) { s.load() }, s.Timing.Reload)
	}
	return nil
}

// find returns a destination that the apps of a namespace may use. The caller holds the lock.
func (s *Sender) find(namespace, name string) (destination, bool) {
	if i := slices.IndexFunc(s.destinations, func(d destination) bool { return d.Name == name && d.admits(namespace) }); i >= 0 {
		return s.destinations[i], true
	}
	return destination{}, false
}

// Fault says why a destination does not get the messages of a namespace's apps, or returns "".
func (s *Sender) Fault(namespace, name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, found := s.find(namespace, name); found {
		if q := s.queues[name]; q != nil && q.fault != "" {
			return fmt.Sprintf("The last message to %s was not delivered, as %s; tell whoever runs the operator", name, q.fault)
		}
		return ""
	}
	if s.fileIsBad {
		return fmt.Sprintf("The operator cannot read its destinations, and so has none named %q; tell whoever runs it, whose log has the cause", name)
	}
	var known []string
	for _, d := range s.destinations {
		if d.admits(namespace) {
			known = append(known, d.Name)
		}
	}
	return fmt.Sprintf("spec.notify: this namespace has no destination %q: give one of [%s], or have it added to the Secret in the chart's notifications.secretName",
		name, strings.Join(known, ", "))
}

// IsDone reports whether a destination has had a message, or will never take it.
func (s *Sender) IsDone(destination string, m outbox.Message) bool {
	_, done := s.done.Get(deliveryKey{destination, m.ID})
	return done
}

// Send queues what there is room for of an app's messages, and returns at once. The app gets a pass when one is done.
func (s *Sender) Send(app types.NamespacedName, pending []outbox.Pending) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range pending {
		for _, name := range p.To {
			if _, found := s.find(app.Namespace, name); !found || s.IsDone(name, p.Message) {
				continue
			}
			q := s.queues[name]
			if q == nil {
				q = &queue{destination: name, deliveries: make(chan delivery, queueLength), waiting: map[string]sets.Set[types.NamespacedName]{}}
				s.queues[name] = q
				go s.run(q)
			}
			if apps := q.waiting[p.ID]; apps != nil {
				apps.Insert(app)
			} else if len(q.deliveries) < queueLength {
				q.waiting[p.ID] = sets.New(app)
				q.deliveries <- delivery{app, p.Message}
			}
		}
	}
}

// work delivers a queue's messages in order.
func (s *Sender) work(ctx context.Context, q *queue, passes workqueue.TypedRateLimitingInterface[reconcile.Request]) {
	for {
		select {
		case <-ctx.Done():
			return
		case d := <-q.deliveries:
			done, pause := s.deliver(ctx, q, d)
			s.mu.Lock()
			if done {
				s.done.Set(deliveryKey{q.destination, d.ID}, true, memory)
			}
			for app := range q.waiting[d.ID] {
				passes.Add(reconcile.Request{NamespacedName: app})
			}
			delete(q.waiting, d.ID)
			s.mu.Unlock()
			sleep(ctx, pause)
		}
	}
}

// deliver tries until the message is taken, refused or too old. It is not done if its destination is gone.
func (s *Sender) deliver(ctx context.Context, q *queue, d delivery) (done bool, pause time.Duration) {
	// An outbox can be edited, so its times may be any.
	age := max(0, time.Since(d.Time))
	expires := time.Now().Add(outbox.Lifetime - age)
	sleep(ctx, s.Timing.Settle-age)
	for retry := s.Timing.FirstRetry; time.Now().Before(expires); retry = min(2*retry, s.Timing.MaxRetry) {
		s.mu.Lock()
		to, found := s.find(d.app.Namespace, q.destination)
		s.mu.Unlock()
		if !found {
			return false, 0
		}
		r := post(ctx, to, formats[to.Format].encode(d.app, d.Message))
		if ctx.Err() != nil {
			return false, 0
		}
		s.note(q, d, r)
		if r.fault == "" || r.refused {
			return true, formats[to.Format].pause
		}
		sleep(ctx, max(retry, r.retryAfter))
	}
	s.Log.Info("A notification is given up, as it is too old", "destination", q.destination, "app", d.app.String(), "type", d.Type)
	return true, 0
}

// note logs a fault when it begins, and each message that is lost to one.
func (s *Sender) note(q *queue, d delivery, r receipt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	result := "failed"
	if r.fault == "" {
		result = "delivered"
	} else if r.refused {
		result = "refused"
	}
	if s.Count(q.destination, result); r.refused || r.fault != "" && r.fault != q.fault {
		s.Log.Info("A notification was not delivered", "destination", q.destination, "app", d.app.String(), "type", d.Type, "result", result, "cause", r.fault)
	}
	q.fault = r.fault
}

func sleep(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
