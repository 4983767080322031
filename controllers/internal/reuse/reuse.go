// Package reuse keeps the latest results of a pure function. Most passes of a release see the
// same revisions as the one before, and need not hash, compress or decode them again.
// Results are found by the hash of their input, and take at most about 21 MiB in all. No step of a pass is skipped.
package reuse

import (
	"crypto/sha256"
	"sync"

	"k8s.io/utils/lru"
)

// overhead is about what an entry takes besides its value.
const overhead = 200

// Func is a pure function with its latest results. They are found by the hash of the whole input, so none
// can be out of date. Callers share them: never change one.
type Func[V any] struct {
	compute func(input []byte) (result V, size int)
	budget  int

	mu      sync.Mutex
	results *lru.Cache
	room    int
}

type entry[V any] struct {
	result V
	size   int
}

// New returns a Func whose results take at most so many bytes, going by the sizes that compute gives.
func New[V any](budget int, compute func(input []byte) (result V, size int)) *Func[V] {
	f := &Func[V]{compute: compute, budget: budget, room: budget}
	f.results = lru.NewWithEvictionFunc(0, func(_ lru.Key, evicted any) {
		e, _ := evicted.(entry[V])
		f.room += e.size
	})
	return f
}

// Of returns the function's result.
func (f *Func[V]) Of(input []byte) V {
	key := sha256.Sum256(input)
	known, _ := f.results.Get(key)
	if e, found := known.(entry[V]); found {
		return e.result
	}
	result, size := f.compute(input)
	if size += overhead; size > f.budget {
		return result
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	// Another caller may have had the same input meanwhile.
	f.results.Remove(key)
	f.results.Add(key, entry[V]{result, size})
	for f.room -= size; f.room < 0; {
		f.results.RemoveOldest()
	}
	return result
}
