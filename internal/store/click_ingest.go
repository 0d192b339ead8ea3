package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/block"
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

	// encoder keeps its memory for the next batch.
	encoder block.Encoder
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
}

// NewClickWriter makes a ClickWriter. Outside tests, rememberedVisitors is RememberedVisitors.
func (s *Store) NewClickWriter(rememberedVisitors int) *ClickWriter {
	return &ClickWriter{store: s, rememberedVisitors: rememberedVisitors, days: map[int64]*visitorDay{}}
}

// Reset drops the caches. Call it when the database has gone back in time.
func (c *ClickWriter) Reset() {
	clear(c.days)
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
	var erased []int64
	w, err := c.store.beginLogWrite(ctx, ClickLog, func(reads *statements) {
		queueReadIngested(reads, batch.SegmentID, &ingested)
		queueReadErased(reads, batch.Clicks, &erased)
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

	// A click can wait in a journal for any time, so its link may have been erased since.
	batch.dropLinks(erased)

	through := w.position + int64(len(batch.Clicks))
	for _, day := range days {
		if err := day.markFirsts(ctx, w, batch, through, c.rememberedVisitors); err != nil {
			return failed("mark visitors' first clicks", err)
		}
	}

	w.queueCounts(batch.Clicks)
	w.queueSaveIngested(batch.SegmentID, batch.After)
	if err := w.appendClicks(ctx, batch); err != nil {
		return err
	}
	return w.commit(ctx)
}

// queueReadErased queues the read of which of the clicks' links are erased.
func queueReadErased(reads *statements, clicks []clickdata.Click, erased *[]int64) {
	linkIDs := make([]int64, len(clicks))
	for i := range clicks {
		linkIDs[i] = clicks[i].LinkID
	}
	slices.Sort(linkIDs)

	const sql = `SELECT ARRAY(SELECT link_id FROM erasures WHERE link_id = ANY($1) ORDER BY link_id)`
	read := reads.Queue(sql, slices.Compact(linkIDs))
	read.QueryRow(func(row pgx.Row) error { return row.Scan(erased) })
}

// dropLinks takes the clicks of some links out of the batch. The ids must be sorted.
func (b *ClickBatch) dropLinks(linkIDs []int64) {
	if len(linkIDs) == 0 {
		return
	}

	kept := 0
	for i := range b.Clicks {
		if _, isDropped := slices.BinarySearch(linkIDs, b.Clicks[i].LinkID); !isDropped {
			b.Clicks[kept] = b.Clicks[i]
			b.Visitors[kept] = b.Visitors[i]
			kept++
		}
	}
	b.Clicks = b.Clicks[:kept]
	b.Visitors = b.Visitors[:kept]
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
