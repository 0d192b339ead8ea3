// Package ingest moves clicks from the journal into Postgres, exactly once.
// The database records how far each segment is stored, in the same transaction that stores its clicks.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/waypost/waypost/internal/click/geo"
	"github.com/waypost/waypost/internal/click/journal"
	"github.com/waypost/waypost/internal/pace"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

const (
	// tickInterval is how often the ingester wakes without a click, to retry and to remove segments sealed by age.
	tickInterval    = time.Second
	readBufferBytes = 256 << 10
	clicksPerPause  = 128
	maxBatchClicks  = 50_000
	batchTimeout    = 30 * time.Second
)

// Ingester is the only reader of a journal. Run and Drain must not run at the same time.
type Ingester struct {
	journal *journal.Journal
	store   *store.Store
	monitor *feed.Monitor
	log     *slog.Logger

	// cursors has an entry for each segment that has been begun, by its id.
	// An entry is dropped after any error, and is then read from the database again.
	cursors map[int64]*segmentCursor
	writer  *store.ClickWriter
	// rewinds is the monitor's count of rewinds for which the cursors and the writer's caches hold.
	rewinds int

	enricher   enricher
	pacer      pacer
	readBuffer []byte
	// batch keeps its memory from one use to the next, until the clicks pause.
	batch       store.ClickBatch
	lastBatchAt time.Time

	// Other goroutines read these two.
	stored        atomic.Int64
	storedOffsets storedOffsets
}

// segmentCursor is how far the ingester has come with a segment.
type segmentCursor struct {
	// ingested is a copy of what the database says is stored.
	ingested store.Ingested
	// next is the offset before which this file has no click left to store.
	next int64
}

// New makes an Ingester. places is nil without a GeoIP file.
func New(
	source *journal.Journal, db *store.Store, places *geo.Database, monitor *feed.Monitor, log *slog.Logger,
) *Ingester {
	return &Ingester{
		journal:       source,
		store:         db,
		monitor:       monitor,
		log:           log,
		cursors:       map[int64]*segmentCursor{},
		writer:        db.NewClickWriter(store.RememberedVisitors),
		enricher:      enricher{places: places},
		pacer:         pacer{journal: source},
		readBuffer:    make([]byte, readBufferBytes),
		storedOffsets: storedOffsets{bySegment: map[int64]int64{}},
	}
}

// Stored counts the clicks that this Ingester has stored.
func (in *Ingester) Stored() int64 {
	return in.stored.Load()
}

// ShouldRest reports whether background work should now be cut into short runs. That keeps the redirects' latency low
// while they are many. Once the processors are saturated, requests queue anyway.
func (in *Ingester) ShouldRest() bool { return in.pacer.shouldRest() }

// Run stores clicks as they come, until ctx ends.
func (in *Ingester) Run(ctx context.Context) {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()

	var lastLogged string
	for {
		err := in.Drain(ctx)
		// An outage is not logged here, since the monitor logs it.
		hasFailed := err != nil && !errors.Is(err, feed.ErrDown)
		if !hasFailed || ctx.Err() != nil {
			lastLogged = ""
		} else if err.Error() != lastLogged {
			lastLogged = err.Error()
			in.log.Warn("clicks wait in the journal until they can be stored", "error", err)
		}

		appended := in.journal.Appended()
		if hasFailed {
			// The retry waits for the ticker. Otherwise every click would have a whole batch read again.
			appended = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			in.releaseMemory()
		case <-appended:
			in.pacer.waitForBatch()
		}
	}
}

func (in *Ingester) releaseMemory() {
	in.writer.Trim()
	if time.Since(in.lastBatchAt) > tickInterval {
		in.batch = store.ClickBatch{}
	}
}

// Drain stores all that the journal now holds. It stops at an outage. After any other error it goes on with the next
// segment, so that a bad one holds up no other, and returns the first such error.
func (in *Ingester) Drain(ctx context.Context) error {
	var firstErr error
	for _, segment := range in.journal.Segments() {
		err := in.drainSegment(ctx, segment)
		if errors.Is(err, store.ErrSegmentMoved) {
			// A commit whose answer was lost has landed since, or a copy of the file was stored.
			err = in.drainSegment(ctx, segment)
		}
		if errors.Is(err, feed.ErrDown) || store.IsOutage(err) {
			return err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return firstErr
}

// drainSegment stores a segment's clicks, and then removes the segment if it is sealed.
func (in *Ingester) drainSegment(ctx context.Context, segment journal.Segment) error {
	for {
		in.resetAfterRewind()
		cursor := in.cursors[segment.ID]
		if cursor != nil && cursor.next >= segment.Size {
			break
		}

		err := in.monitor.Guard(ctx, batchTimeout, func(ctx context.Context) error {
			if cursor == nil {
				return in.loadCursor(ctx, segment.ID)
			}
			return in.storeBatch(ctx, segment, cursor)
		})
		if err != nil {
			delete(in.cursors, segment.ID)
			return err
		}
		in.storedOffsets.set(segment.ID, in.cursors[segment.ID].next)
	}

	if !segment.IsSealed {
		return nil
	}
	if err := in.journal.Remove(segment); err != nil {
		return err
	}
	delete(in.cursors, segment.ID)
	in.storedOffsets.remove(segment.ID)
	return nil
}

// resetAfterRewind forgets what is known of the database if that has gone back, as after a restore.
// The clicks that it lost are then stored again, as far as the journal still has them.
func (in *Ingester) resetAfterRewind() {
	rewinds := in.monitor.State().Rewinds
	if rewinds == in.rewinds {
		return
	}
	in.rewinds = rewinds
	clear(in.cursors)
	in.writer.Reset()
}

func (in *Ingester) loadCursor(ctx context.Context, segmentID int64) error {
	ingested, err := in.store.Ingested(ctx, segmentID)
	if err != nil {
		return err
	}
	in.cursors[segmentID] = &segmentCursor{ingested: ingested, next: ingested.FirstMissing()}
	return nil
}

// storeBatch stores the segment's next clicks in one transaction, and moves the cursor past them.
func (in *Ingester) storeBatch(ctx context.Context, segment journal.Segment, cursor *segmentCursor) error {
	ctx = pace.While(ctx, in.ShouldRest)
	progress, err := in.fillBatch(ctx, segment, cursor)
	if errors.Is(err, fs.ErrNotExist) {
		in.log.Error("A JOURNAL FILE WAS REMOVED BEFORE ITS CLICKS WERE COUNTED",
			"bytes", segment.Size-progress.Next, "error", err)
		progress.Next = segment.Size
	} else if err != nil {
		return err
	}

	if len(in.batch.Clicks) > 0 {
		if err := in.writer.Ingest(ctx, &in.batch); err != nil {
			return err
		}
	}
	if progress.DamagedBytes > 0 {
		in.log.Warn("dropped a torn or corrupt part of the click journal",
			"bytes", progress.DamagedBytes, "after_offset", cursor.next)
	}

	cursor.ingested = in.batch.After
	cursor.next = progress.Next
	in.stored.Add(int64(len(in.batch.Clicks)))
	in.monitor.Wake()
	return nil
}

// fillBatch reads the segment's next clicks that are not stored yet. It returns how far it came, also with an error.
func (in *Ingester) fillBatch(
	ctx context.Context, segment journal.Segment, cursor *segmentCursor,
) (journal.Progress, error) {
	batch := &in.batch
	batch.Restart(segment.ID, cursor.ingested)
	in.lastBatchAt = time.Now()

	addClick := func(from, to int64, record *journal.Record) {
		isNew := batch.After.Add(from, to)
		if !isNew {
			return
		}
		click, visitor := in.enricher.click(from, record)
		batch.Clicks = append(batch.Clicks, click)
		batch.Visitors = append(batch.Visitors, visitor)
		if len(batch.Clicks)%clicksPerPause == 0 {
			pace.Pause(ctx)
		}
	}

	total := journal.Progress{Next: cursor.next}
	for total.Next < segment.Size && len(batch.Clicks) < maxBatchClicks {
		progress, err := segment.Read(total.Next, in.readBuffer, addClick)
		if err != nil {
			return total, err
		}
		if total.Next == cursor.next {
			in.reserveBatch(progress.Next-cursor.next, segment.Size-progress.Next)
		}
		total.Next = progress.Next
		total.DamagedBytes += progress.DamagedBytes
	}
	return total, nil
}

// reserveBatch makes room for the clicks in a segment's unread bytes, judging by those in the bytes already read.
// A batch that grew click by click would leave four times its size as garbage.
func (in *Ingester) reserveBatch(readBytes, unreadBytes int64) {
	batch := &in.batch
	read := int64(len(batch.Clicks))
	expected := int(min(read*unreadBytes/max(readBytes, 1), maxBatchClicks))
	batch.Clicks = slices.Grow(batch.Clicks, expected)
	batch.Visitors = slices.Grow(batch.Visitors, expected)
}
