package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// leastHeapBytes is reached before any garbage is collected. Most commands end sooner, and save a quarter of their processor time.
	leastHeapBytes = 48 << 20
	// leastLimitBytes keeps the largest command under 500 MB.
	leastLimitBytes = 380 << 20
	// goLeastHeapBytes is what Go takes for the live heap while that is smaller.
	goLeastHeapBytes = 4 << 20
)

// heapGrowth is by how many percent a larger heap may grow between two collections. A command may change it.
var heapGrowth atomic.Uint64

// paceGarbage leaves it to GOGC and GOMEMLIMIT if one of them is set.
func paceGarbage() {
	heapGrowth.Store(100)
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" {
		followLiveHeap(0)
	}
}

// followLiveHeap sets the pace anew after each collection. A limit below what is in use, as in a long replay, would keep the collector running.
func followLiveHeap(live uint64) {
	live = max(live, goLeastHeapBytes)
	debug.SetMemoryLimit(int64(max(leastLimitBytes, live+live/4)))
	debug.SetGCPercent(int(max(100+heapGrowth.Load(), 100*leastHeapBytes/live) - 100))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		followLiveHeap(sample[0].Value.Uint64())
	}, struct{}{})
}
