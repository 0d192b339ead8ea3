package store

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/visitor"
)

// ErrSegmentMoved means that the batch does not start where the database's record of its segment ends.
var ErrSegmentMoved = errors.New("the journal segment is not at the expected offset")

// ClickBatch is some clicks of one journal segment, which are stored together.
type ClickBatch struct {
	// SegmentID is 0 for imported clicks, which each have their own.
	SegmentID int64
	// Before and After are what is stored of the segment without and with this batch.
	Before Ingested
	After  Ingested
	Clicks []clickdata.Click
	// Visitors has one entry for each click.
	Visitors []visitor.Visitor

	// copyBuffer is the memory in which the last batch was sent.
	copyBuffer []byte
}

// Restart empties the batch for the next clicks of a segment, and keeps its memory.
func (b *ClickBatch) Restart(segmentID int64, before Ingested) {
	b.SegmentID = segmentID
	b.Before = before
	b.After = before.Clone()
	b.Clicks = b.Clicks[:0]
	b.Visitors = b.Visitors[:0]
}

// ClickWriter appends to the click log. It caches what it has read there, and so is for one goroutine.
type ClickWriter struct {
	store              *Store
	rememberedVisitors int

	// days has the visitors of each UTC day that had clicks lately, by the day's start in Unix microseconds.
	days map[int64]*visitorDay
	// lastPartition is zero until it has been read.
	lastPartition partition
}

// NewClickWriter makes a ClickWriter. Outside tests, rememberedVisitors is RememberedVisitors.
func (s *Store) NewClickWriter(rememberedVisitors int) *ClickWriter {
	return &ClickWriter{store: s, rememberedVisitors: rememberedVisitors, days: map[int64]*visitorDay{}}
}

// Reset drops the caches. Call it when the database has gone back in time.
func (c *ClickWriter) Reset() {
	clear(c.days)
	c.lastPartition = partition{}
}

// Trim drops the visitors of other days than today, once no more clicks come for them.
func (c *ClickWriter) Trim() {
	maps.DeleteFunc(c.days, func(_ int64, day *visitorDay) bool {
		return time.Since(day.start).Abs() > 24*time.Hour && time.Since(day.usedAt) > time.Minute
	})
}

// Ingest stores the clicks, counts them and moves the segment's offset, in one transaction.
// A batch that was already stored fails with ErrSegmentMoved, so no retry counts twice.
func (c *ClickWriter) Ingest(ctx context.Context, batch *ClickBatch) error {
	if err := c.ingest(ctx, batch); err != nil {
		// The caches may hold what was rolled back.
		c.Reset()
		return err
	}
	return nil
}

func (c *ClickWriter) ingest(ctx context.Context, batch *ClickBatch) error {
	// A day's visitors can be many, so they are loaded before the log is locked.
	days, err := c.daysOf(ctx, batch)
	if err != nil {
		return err
	}

	var ingested Ingested
	w, err := c.store.beginLogWrite(ctx, ClickLog, func(reads *statements) {
		queueReadIngested(reads, batch.SegmentID, &ingested)
		for _, day := range days {
			day.queueCatchUp(reads)
		}
	})
	if err != nil {
		return err
	}
	defer w.release(ctx)

	if !ingested.equal(batch.Before) {
		return ErrSegmentMoved
	}

	through := w.position + int64(len(batch.Clicks))
	table, err := c.tableFor(ctx, w, through)
	if err != nil {
		return err
	}
	for _, day := range days {
		if err := day.markFirsts(ctx, w, batch, through, c.rememberedVisitors); err != nil {
			return failed("mark visitors' first clicks", err)
		}
	}

	w.queueCounts(batch.Clicks)
	w.queueSaveIngested(batch.SegmentID, batch.After)
	if err := w.copyClicks(ctx, table, batch); err != nil {
		return err
	}
	return w.commit(ctx)
}

// tableFor makes room in the log from the writer's position through another, and names the table to copy into.
func (c *ClickWriter) tableFor(ctx context.Context, w *logWriter, through int64) (string, error) {
	if through >= c.lastPartition.EndPosition {
		last, err := w.ensurePartition(ctx, through)
		if err != nil {
			return "", err
		}
		c.lastPartition = last
	}

	if w.position < c.lastPartition.FirstPosition {
		return "clicks", nil
	}
	// With the partition's own name Postgres need not set up the routing of rows, which a small batch would feel.
	return string(partitionName(c.lastPartition.FirstPosition)), nil
}

// daysOf returns the visitors of the days on which a batch has clicks, and loads those that are not cached.
func (c *ClickWriter) daysOf(ctx context.Context, batch *ClickBatch) (map[int64]*visitorDay, error) {
	days := map[int64]*visitorDay{}
	for i := range batch.Clicks {
		start := dayOf(&batch.Clicks[i])
		if days[start] != nil {
			continue
		}

		if c.days[start] == nil {
			loaded, err := c.store.loadVisitorDay(ctx, timeOf(start))
			if err != nil {
				return nil, err
			}
			c.days[start] = loaded
		}
		day := c.days[start]
		day.usedAt = time.Now()
		days[start] = day
	}
	return days, nil
}

// dayOf returns the start of a click's UTC day, in Unix microseconds.
func dayOf(click *clickdata.Click) int64 { return clickdata.Day.Floor(click.UnixMicro) }
