package ingest

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/waypost/waypost/internal/click/journal"
	"github.com/waypost/waypost/internal/store"
)

const (
	pollInterval = 4 * time.Millisecond
	// Light traffic waits for usualWait. Heavy traffic is stored as soon as there are smallBatchClicks,
	// since a visitor can be held up for as long as a batch takes.
	usualWait        = 50 * time.Millisecond
	smallBatchClicks = 64
	// From blockRate clicks a second, a batch waits until it can go straight into a block. That holds visitors up for
	// less than its rows would, which must be sealed later.
	blockRate = 12_000
	// While the processors are saturated, clicks wait for maxWait, since a large batch costs far less for each click.
	// At the top rate of two cores it then makes a full block, which needs no merging.
	maxWait = 600 * time.Millisecond
	// The processors count as saturated from when so many goroutines wait for each of them, until fewer do. With one
	// threshold, each dip in the queue would cause a run of small batches.
	saturatedRunQueue = 6
	relievedRunQueue  = 2
	// A burst has ended after this many polls without a click. One such poll may only mean that the process waited.
	burstEndPolls = 2
)

// pacer decides how long clicks collect before they are stored, so that they share a transaction.
type pacer struct {
	journal *journal.Journal
	// writtenAtLastBatch is how many clicks the journal had taken when the last batch began.
	writtenAtLastBatch int64
	// restUntil is when shouldRest ends. It is nil after any other batch than a small block.
	restUntil atomic.Pointer[time.Time]
	// runQueue is a moving average of how many goroutines wait for each processor.
	runQueue    float64
	isSaturated bool
	// writtenAtLastPoll is how many clicks the journal had taken then, and quietPolls how often that has not changed.
	writtenAtLastPoll int64
	quietPolls        int
}

// poll is what the pacer finds at one moment.
type poll struct {
	waited  time.Duration
	written int64
	// runQueue is how many goroutines wait for each processor.
	runQueue float64
}

// shouldRest reports whether the last batch was a small block, and began just now. That is the sign of heavy traffic
// with which the processors and the ingester keep up. Any goroutine may call it.
func (p *pacer) shouldRest() bool {
	restUntil := p.restUntil.Load()
	return restUntil != nil && time.Now().Before(*restUntil)
}

// waitForBatch returns when it is time to store the clicks that have collected.
func (p *pacer) waitForBatch() {
	start := time.Now()
	for {
		time.Sleep(pollInterval)
		if p.isBatchDue(poll{waited: time.Since(start), written: p.journal.Written(), runQueue: readRunQueue()}) {
			return
		}
	}
}

// isBatchDue takes note of a poll. If it returns true, a batch counts as begun.
func (p *pacer) isBatchDue(now poll) bool {
	p.runQueue += (now.runQueue - p.runQueue) / 8
	if p.runQueue > saturatedRunQueue {
		p.isSaturated = true
	} else if p.runQueue < relievedRunQueue {
		p.isSaturated = false
	}

	p.quietPolls++
	if now.written > p.writtenAtLastPoll {
		p.quietPolls = 0
	}
	p.writtenAtLastPoll = now.written

	clicks := now.written - p.writtenAtLastBatch
	isEnough := now.waited >= usualWait || clicks >= smallBatchClicks
	if float64(clicks) >= blockRate*now.waited.Seconds() && p.quietPolls < burstEndPolls {
		isEnough = clicks >= store.MinDirectClicks
	}
	// The average lags, and must not hold back the last clicks of a burst that has ended.
	isBusy := p.isSaturated && p.quietPolls < burstEndPolls
	isDue := now.waited >= maxWait || isEnough && !isBusy
	if isDue {
		p.writtenAtLastBatch = now.written
		p.noteBatch(clicks)
	}
	return isDue
}

func (p *pacer) noteBatch(clicks int64) {
	if p.isSaturated || clicks < store.MinDirectClicks || clicks >= 3*store.MinDirectClicks {
		p.restUntil.Store(nil)
		return
	}
	p.restUntil.Store(new(time.Now().Add(maxWait)))
}

func readRunQueue() float64 {
	samples := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64()) / float64(runtime.GOMAXPROCS(0))
}
