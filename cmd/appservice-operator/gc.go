package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap is mostly informer caches. Go's default would let a large one double, and
// a lower GOGC would collect a small one all the time.
const (
	minGCPercent, maxGCPercent = 30, 100
	headroom                   = 22 << 20
)

// paceGarbageCollector lets the heap grow by headroom, within the two percentages.
// It runs again after each collection.
func paceGarbageCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * headroom / max(live[0].Value.Uint64(), 1)
	debug.SetGCPercent(int(min(max(percent, minGCPercent), maxGCPercent)))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceGarbageCollector() }, struct{}{})
}
