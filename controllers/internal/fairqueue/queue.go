// Package fairqueue is a work queue that shares its workers between namespaces.
//
// A namespace that is alone gets all the workers. When they are all busy, the next one
// that is free goes to the namespace that has the fewest. Urgent work does not wait
// for that, as a worker can be held for a long time: it starts on a spare worker, unless
// its namespace already uses its equal share for urgent work. Retries of slow passes, and the
// backlog after a restart, are not urgent. Within a namespace, changes are taken in the order in which they came.
package fairqueue

import (
	"container/list"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

const (
	// sparesPerWorker bounds the work in progress, however many namespaces are slow.
	sparesPerWorker = 7
	// slowAfter is when work is taken to be waiting for a server, and no longer to need
	// much CPU. Until then, work on spare workers is limited to the number of workers.
	slowAfter = time.Second
)

// Goroutines returns how many must take items from a Queue with so many workers.
func Goroutines(workers int) int { return workers * (1 + sparesPerWorker) }

// Queue is a priorityqueue.PriorityQueue with two priorities: a negative one is background
// work, and any other is urgent. client-go's queue does the rest: it merges duplicates,
// never gives an item to two workers at once, and keeps the timers and the metrics.
type Queue[T comparable] struct {
	workqueue.TypedRateLimitingInterface[T]
	workers     int
	namespaceOf func(T) string

	// getting lets one goroutine at a time choose an item and pop it.
	getting sync.Mutex
	chosen  T
	// stored counts the items that were pushed and not popped, under the lock of client-go's queue.
	stored int

	// client-go's queue takes mu while it holds its own lock, so never call it with mu held.
	mu      sync.Mutex
	changed *sync.Cond
	// lanes are the namespaces with work, and the one that has waited longest comes first.
	lanes       []*lane
	byNamespace map[string]*lane
	waiting     map[T]*list.Element
	// urgent holds the items whose next turn is urgent.
	urgent map[T]bool
	// running holds the items in progress.
	running map[T]*turn
	// freshSpares counts the turns that began on a spare worker less than slowAfter ago.
	freshSpares int
	stopped     bool
}

// New returns a Queue. One with no name has no metrics.
func New[T comparable](name string, workers int, limiter workqueue.TypedRateLimiter[T], namespaceOf func(T) string) *Queue[T] {
	q := &Queue[T]{
		workers: workers, namespaceOf: namespaceOf,
		byNamespace: map[string]*lane{}, waiting: map[T]*list.Element{}, urgent: map[T]bool{}, running: map[T]*turn{},
	}
	q.changed = sync.NewCond(&q.mu)
	q.TypedRateLimitingInterface = workqueue.NewTypedRateLimitingQueueWithConfig(limiter, workqueue.TypedRateLimitingQueueConfig[T]{
		DelayingQueue: workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[T]{
			Name: name, Queue: workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[T]{Name: name, Queue: storage[T]{q}}),
		}),
	})
	return q
}

// Add adds urgent work.
func (q *Queue[T]) Add(item T) { q.AddWithOpts(priorityqueue.AddOpts{}, item) }

// AddAfter adds urgent work after a delay.
func (q *Queue[T]) AddAfter(item T, delay time.Duration) {
	q.AddWithOpts(priorityqueue.AddOpts{After: delay}, item)
}

// AddRateLimited adds urgent work after the rate limiter's delay.
func (q *Queue[T]) AddRateLimited(item T) {
	q.AddWithOpts(priorityqueue.AddOpts{RateLimited: true}, item)
}

// AddWithOpts adds items. One that is added several times gets the highest of the priorities.
func (q *Queue[T]) AddWithOpts(options priorityqueue.AddOpts, items ...T) {
	for _, item := range items {
		if q.prioritize(item, ptr.Deref(options.Priority, 0) >= 0) {
			continue
		}
		if options.RateLimited {
			q.TypedRateLimitingInterface.AddRateLimited(item)
		}
		if options.After > 0 {
			q.TypedRateLimitingInterface.AddAfter(item, options.After)
		} else if !options.RateLimited {
			q.TypedRateLimitingInterface.Add(item)
		}
	}
}

// prioritize notes how urgent an item is, and reports whether it is waiting already.
func (q *Queue[T]) prioritize(item T, urgent bool) (waiting bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	place, waiting := q.waiting[item]
	if urgent && !q.urgent[item] {
		q.urgent[item] = true
		if waiting {
			l := q.byNamespace[q.namespaceOf(item)]
			q.waiting[item] = l.urgent.PushBack(l.background.Remove(place))
			q.changed.Signal()
		}
	}
	return waiting
}

// Get is GetWithPriority without the priority.
func (q *Queue[T]) Get() (item T, shutdown bool) {
	item, _, shutdown = q.GetWithPriority()
	return item, shutdown
}

// GetWithPriority waits until it is some item's turn.
func (q *Queue[T]) GetWithPriority() (item T, priority int, shutdown bool) {
	q.getting.Lock()
	defer q.getting.Unlock()
	t := q.awaitTurn()
	if t == nil {
		return item, 0, true
	}
	if !t.urgent {
		priority = handler.LowPriority
	}
	item, shutdown = q.TypedRateLimitingInterface.Get()
	return item, priority, shutdown
}

// Done ends an item's turn.
func (q *Queue[T]) Done(item T) {
	q.endTurn(item)
	q.TypedRateLimitingInterface.Done(item)
}

// ShutDown makes every Get return. What is still waiting is dropped.
func (q *Queue[T]) ShutDown() {
	q.TypedRateLimitingInterface.ShutDown()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.stopped = true
	q.changed.Signal()
}

// storage is the workqueue.Queue in which client-go's queue keeps the items that are ready.
type storage[T comparable] struct{ *Queue[T] }

func (s storage[T]) Touch(T) {}

func (s storage[T]) Push(item T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	namespace := s.namespaceOf(item)
	l := s.byNamespace[namespace]
	if l == nil {
		l = &lane{}
		s.byNamespace[namespace], s.lanes = l, append(s.lanes, l)
	}
	items := &l.background
	if s.urgent[item] {
		items = &l.urgent
	}
	s.waiting[item] = items.PushBack(item)
	s.stored++
	s.changed.Signal()
}

func (s storage[T]) Len() int { return s.stored }

func (s storage[T]) Pop() T {
	s.stored--
	return s.chosen
}
