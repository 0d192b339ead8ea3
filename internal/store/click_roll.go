package store

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/waypost/waypost/internal/click/clickdata"
)

const (
	// RollClicks is the most clicks that one call of Roll takes.
	RollClicks = 250_000
	// maxQuartersPerRoll bounds the rows that one call writes, since an imported history spans years.
	maxQuartersPerRoll = 2000
	// busyDayClicks is how many clicks of a link's day a report may have to read singly.
	// A day with more gets rollups of its quarter hours too.
	busyDayClicks = 1000
)

// A row past these sizes takes no more clicks, and its key gets a new part.
const (
	workspacePartBytes = 1 << 20
	linkPartBytes      = 128 << 10
)

// These numbers of rows bound the memory and the time of one statement.
const (
	workspaceRowsPerStatement = 16
	linkRowsPerStatement      = 200
)

// RollupLag counts the clicks that the rollups do not hold yet.
func (s *Store) RollupLag(ctx context.Context) (int64, error) {
	const sql = `SELECT c.position - r.position FROM logs c, logs r WHERE c.name = ? AND r.name = ?`
	var count int64
	err := s.db.NewRaw(sql, ClickLog, rollupLog).Scan(ctx, &count)
	return count, failed("count the clicks to roll up", err)
}

// Roll adds the next clicks to the rollups, and moves their position in the same transaction.
// It does nothing if another process was quicker. It returns a position that the rollups have reached.
func (s *Store) Roll(ctx context.Context) (int64, error) {
	after, chunk, err := s.nextToRoll(ctx)
	if err != nil || chunk.through <= after {
		return after, err
	}

	// What can be summed without the stored rows is summed before the lock is taken.
	workspaces := clickdata.SummariseWorkspaces(chunk.clicks)
	linkDays := clickdata.GroupByLink(chunk.clicks, clickdata.Day)

	w, err := s.beginLogWrite(ctx, rollupLog, func(*statements) {})
	if err != nil {
		return after, err
	}
	defer w.release(ctx)

	if w.position != after {
		// Another process has rolled these clicks up in the meantime.
		return w.position, w.commit(ctx)
	}
	if err := w.rollWorkspaces(ctx, workspaces); err != nil {
		return after, err
	}
	if err := w.rollLinks(ctx, linkDays); err != nil {
		return after, err
	}
	w.queuePartitionTimes(chunk)
	w.queueReopenErasures(linkDays)

	w.position = chunk.through
	if err := w.commit(ctx); err != nil {
		return after, err
	}
	return chunk.through, nil
}

// nextToRoll returns the rollups' position, and as many of the clicks past it as one roll takes.
func (s *Store) nextToRoll(ctx context.Context) (int64, clickChunk, error) {
	var rolled int64
	var chunk clickChunk
	err := s.ReadClicks(ctx, func(snapshot *Snapshot) error {
		var err error
		rolled = snapshot.rolled
		chunk, err = clickScan{spans: snapshot.tail()}.firstChunk(ctx, snapshot.conn, RollClicks)
		return err
	})
	if err != nil {
		return rolled, clickChunk{}, err
	}

	quarters := map[int64]bool{}
	for i, click := range chunk.clicks {
		quarters[clickdata.QuarterHour.Floor(click.UnixMicro)] = true
		if len(quarters) > maxQuartersPerRoll {
			return rolled, clickChunk{clicks: chunk.clicks[:i], through: click.Position - 1}, nil
		}
	}
	return rolled, chunk, nil
}

// rollWorkspaces adds summaries to the workspaces' rows.
func (w *logWriter) rollWorkspaces(ctx context.Context, summaries clickdata.Summaries) error {
	for keys := range slices.Chunk(clickdata.SortedKeys(summaries), workspaceRowsPerStatement) {
		rows, err := w.openParts(ctx, keys, workspacePartBytes)
		if err != nil {
			return err
		}
		for _, row := range rows {
			row.Add(summaries[row.Key])
		}
		if err := w.saveRollups(ctx, rows); err != nil {
			return err
		}
	}
	return nil
}

// rollLinks adds groups of clicks to the links' rows. For a day that is busy, it then does the same by quarter hour.
func (w *logWriter) rollLinks(ctx context.Context, groups map[clickdata.Key][]*clickdata.Click) error {
	var summariser clickdata.Summariser
	quarters := map[clickdata.Key][]*clickdata.Click{}

	for keys := range slices.Chunk(clickdata.SortedKeys(groups), linkRowsPerStatement) {
		rows, err := w.openParts(ctx, keys, linkPartBytes)
		if err != nil {
			return err
		}

		for _, row := range rows {
			clicks := groups[row.Key]
			row.Add(summariser.Summarise(clicks))

			isBusyDay := row.Grain == clickdata.Day && row.Clicks.Total(true) > busyDayClicks
			if isBusyDay && row.quarteredAfter == nil {
				row.quarteredAfter = new(w.position)
			}
			if row.quarteredAfter != nil {
				maps.Copy(quarters, clickdata.GroupByLink(clicks, clickdata.QuarterHour))
			}
		}

		if err := w.saveRollups(ctx, rows); err != nil {
			return err
		}
	}

	if len(quarters) == 0 {
		return nil
	}
	return w.rollLinks(ctx, quarters)
}

// openParts returns, for each key, the row that takes its next clicks.
// That is its last part, or a new one if it has none or the last is past maxBytes.
func (w *logWriter) openParts(ctx context.Context, keys []clickdata.Key, maxBytes int) ([]*rollupRow, error) {
	stored, err := w.lastParts(ctx, keys, 0, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	byKey := index(stored, func(row *rollupRow) clickdata.Key { return row.Key })

	rows := make([]*rollupRow, len(keys))
	for i, key := range keys {
		row := byKey[key]
		if row == nil {
			row = &rollupRow{Key: key}
		} else if row.Bytes() > maxBytes {
			// The new part keeps quarteredAfter, which is true of the whole day.
			row.part++
			row.Summary = clickdata.Summary{}
		}
		rows[i] = row
	}
	return rows, nil
}

// queuePartitionTimes notes the latest visit of a chunk that follows the writer's position in the partitions that the
// chunk touches. Retention can then tell when a partition has expired whole.
func (w *logWriter) queuePartitionTimes(chunk clickChunk) {
	var latest int64
	for _, click := range chunk.clicks {
		latest = max(latest, click.UnixMicro)
	}
	w.writes.Queue(`
		UPDATE click_partitions SET last_at = greatest(last_at, $1) WHERE end_position > $2 AND first_position <= $3`,
		timeOf(latest), w.position+1, chunk.through)
}

// queueReopenErasures makes the erasures of these links pending again, since a click can reach the log
// after its link was erased.
func (w *logWriter) queueReopenErasures(linkDays map[clickdata.Key][]*clickdata.Click) {
	linkIDs := make([]int64, 0, len(linkDays))
	for key := range linkDays {
		linkIDs = append(linkIDs, key.LinkID)
	}
	w.writes.Queue(`UPDATE erasures SET is_pending = true WHERE link_id = ANY($1) AND NOT is_pending`, linkIDs)
}
