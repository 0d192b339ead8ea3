// Package ingest moves clicks from the journal into Postgres, exactly once.
// The database records how far each segment is stored, in the transaction that stores it.
package ingest

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"time"

	"github.com/waypost/waypost/internal/feed"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/server/internal/journal"
)

const (
	// gatherTime lets clicks collect, so that they share a transaction.
	gatherTime   = 50 * time.Millisecond
	retryTime    = time.Second
	batchBytes   = 2 << 20
	batchTimeout = 30 * time.Second
)

// Ingester is the one reader of a journal.
type Ingester struct {
	journal *journal.Journal
	store   *store.Store
	monitor *feed.Monitor
	log     *slog.Logger

	// ingested repeats the database's offsets. It is forgotten after any error.
	ingested map[int64]int64
	enricher enricher
	buffer   []byte
	clicks   []store.Click
}

// New makes an Ingester.
func New(source *journal.Journal, db *store.Store, monitor *feed.Monitor, log *slog.Logger) *Ingester {
	return &Ingester{journal: source, store: db, monitor: monitor, log: log, ingested: map[int64]int64{}, buffer: make([]byte, batchBytes)}
}

// Run ingests until ctx ends.
func (in *Ingester) Run(ctx context.Context) {
	// It also wakes unasked, to retry and to remove segments that age has sealed.
	ticker := time.NewTicker(retryTime)
	defer ticker.Stop()
	var lastError string
	for {
		err := in.Drain(ctx)
		if err == nil || ctx.Err() != nil || errors.Is(err, feed.ErrAway) {
			lastError = ""
		} else if err.Error() != lastError {
			lastError = err.Error()
			in.log.Warn("clicks wait in the journal until they can be stored", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-in.journal.Appended():
			time.Sleep(gatherTime)
		}
	}
}

// Drain stores all that the journal now holds. A segment that fails holds up no other.
func (in *Ingester) Drain(ctx context.Context) (err error) {
	for _, segment := range in.journal.Segments() {
		if failure := in.drainSegment(ctx, segment); failure != nil {
			delete(in.ingested, segment.ID)
			if err = failure; errors.Is(err, feed.ErrAway) || store.IsOutage(err) {
				break
			}
		}
	}
	return err
}

func (in *Ingester) drainSegment(ctx context.Context, segment journal.Segment) error {
	for {
		if from, known := in.ingested[segment.ID]; known && from >= segment.Size {
			break
		}
		if err := in.monitor.Guard(ctx, batchTimeout, func(ctx context.Context) error { return in.ingestBatch(ctx, segment) }); err != nil {
			return err
		}
	}
	if !segment.IsSealed {
		return nil
	}
	// The file goes first: were its row to go first, a crash between the two would count it again.
	if err := in.journal.Remove(segment); err != nil {
		return err
	}
	delete(in.ingested, segment.ID)
	return in.monitor.Guard(ctx, batchTimeout, func(ctx context.Context) error { return in.store.MarkSegmentRemoved(ctx, segment.ID) })
}

func (in *Ingester) ingestBatch(ctx context.Context, segment journal.Segment) (err error) {
	from, known := in.ingested[segment.ID]
	if !known {
		in.ingested[segment.ID], err = in.store.IngestedBytes(ctx, segment.ID)
		return err
	}
	in.clicks = in.clicks[:0]
	progress, err := segment.Read(from, in.buffer, func(offset int64, record *journal.Record) {
		in.clicks = append(in.clicks, in.enricher.click(offset, record))
	})
	if errors.Is(err, fs.ErrNotExist) {
		in.log.Error("A JOURNAL FILE WAS REMOVED BEFORE ITS CLICKS WERE COUNTED", "bytes", segment.Size-from, "error", err)
		progress.Next, err = segment.Size, nil
	}
	if err == nil {
		err = in.store.Ingest(ctx, store.ClickBatch{SegmentID: segment.ID, From: from, To: progress.Next, Clicks: in.clicks})
	}
	if err != nil {
		return err
	}
	if progress.DamagedBytes > 0 {
		in.log.Warn("dropped a torn or corrupt part of the click journal", "bytes", progress.DamagedBytes, "after_offset", from)
	}
	in.ingested[segment.ID] = progress.Next
	in.monitor.Wake()
	return nil
}
