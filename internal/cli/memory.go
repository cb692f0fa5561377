package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitGarbage has garbage collected sooner once the heap is large, which keeps the largest command under 500 MB. GOMEMLIMIT overrides it.
func limitGarbage() {
	if os.Getenv("GOMEMLIMIT") == "" {
		followLiveHeap(0)
	}
}

// followLiveHeap sets the limit anew after each collection. One below what is in use, as in a long replay, would keep the collector running.
func followLiveHeap(live uint64) {
	const least = 380 << 20
	debug.SetMemoryLimit(int64(max(least, live+live/4)))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		followLiveHeap(sample[0].Value.Uint64())
	}, struct{}{})
}
