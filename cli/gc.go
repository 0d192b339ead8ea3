package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// Between two collections, the heap may grow by at least this much while the server is busy, and while it rests.
	busyHeapGrowth    = 32 << 20
	restingHeapGrowth = 4 << 20

	// The growth is given to Go as a percentage of what is live, within these bounds.
	minGCPercent     = 5
	maxGCPercent     = 400
	defaultGCPercent = 100

	gcTuningInterval = 250 * time.Millisecond
	// The server is busy from an interval in which it allocates busyBytes, until restIntervals have passed without.
	busyBytes     = 8 << 20
	restIntervals = 40
)

// heapUse is what the runtime says of its heap, in bytes.
type heapUse struct {
	live uint64
	// scanned is what a collection has to read: the stacks, and the objects that have pointers.
	scanned uint64
	// allocated only ever rises.
	allocated uint64
}

func readHeapUse() heapUse {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/gc/scan/total:bytes"},
		{Name: "/gc/heap/allocs:bytes"},
	}
	metrics.Read(samples)
	return heapUse{
		live:      samples[0].Value.Uint64(),
		scanned:   samples[1].Value.Uint64(),
		allocated: samples[2].Value.Uint64(),
	}
}

// tuneGarbageCollector adjusts the collector to the heap and the load until ctx ends. Go's own rule lets the heap
// double, which wastes as much memory as the caches hold, and collects too often while they are small.
// It does nothing if GOGC is set.
func tuneGarbageCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}

	// The start counts as a busy time, so that its garbage is given back too.
	tuner := gcTuner{percent: defaultGCPercent}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(gcTuningInterval):
		}

		previous := tuner.percent
		beginsRest := tuner.update(readHeapUse())
		if tuner.percent != previous {
			debug.SetGCPercent(tuner.percent)
		}
		if beginsRest {
			// A resting server makes too little garbage to start a collection, and would keep its memory for minutes.
			debug.FreeOSMemory()
		}
	}
}

// gcTuner chooses by how much the heap may grow.
type gcTuner struct {
	percent int
	// allocated is that of the last update.
	allocated uint64
	// quietIntervals have passed since the last busy one.
	quietIntervals int
}

// update sets percent after an interval, and reports whether a busy time has just ended.
func (t *gcTuner) update(use heapUse) (beginsRest bool) {
	t.quietIntervals++
	if use.allocated-t.allocated >= busyBytes {
		t.quietIntervals = 0
	}
	t.allocated = use.allocated

	growth := uint64(restingHeapGrowth)
	if t.quietIntervals < restIntervals {
		growth = busyHeapGrowth
	}
	// A collection takes time for what it scans. The large caches have no pointers, and so earn no room.
	growth = max(growth, use.scanned/2)
	wanted := max(int(min(100*growth/max(use.live, 1), maxGCPercent)), minGCPercent)

	// Each change stops the world, so one of less than a fifth is left out.
	if 5*max(wanted-t.percent, t.percent-wanted) >= t.percent {
		t.percent = wanted
	}
	return t.quietIntervals == restIntervals
}
