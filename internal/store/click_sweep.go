package store

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// These limits keep a transaction that removes clicks short.
const (
	rollupsPerSweep   = 200
	positionsPerSweep = 50_000
	// rowsPerDelete is for a statement that only deletes.
	rowsPerDelete = 20_000
)

// sweepResult is what one call of sweep has queued for deletion.
type sweepResult struct {
	// clicks are in the order of the log.
	clicks []*clickdata.Click
	// rollups are the rows that had no spans left.
	rollups []*rollupRow
}

// sweep is the step that erasure and expiry share. It deletes the clicks that scan picks from the first positions in
// the rows' spans. It then takes those positions out of the spans, so that the next step goes on from there,
// and deletes the rows that have no spans left.
func (w *logWriter) sweep(ctx context.Context, rows []*rollupRow, scan clickScan) (sweepResult, error) {
	var spans spanList
	for _, row := range rows {
		spans.add(row.Spans)
	}
	scan.spans = spans.merged()

	var chunk clickChunk
	err := withPgx(w.conn, func(conn *pgx.Conn) error {
		var err error
		chunk, err = scan.firstChunk(ctx, conn, positionsPerSweep)
		return err
	})
	if err != nil {
		return sweepResult{}, err
	}

	if len(chunk.clicks) > 0 {
		// The range lets the planner leave partitions out.
		positions := column(chunk.clicks, func(click *clickdata.Click) int64 { return click.Position })
		w.writes.Queue(`DELETE FROM clicks WHERE position = ANY($1) AND position BETWEEN $2 AND $3`,
			positions, positions[0], chunk.through)
	}

	var finished []*rollupRow
	for _, row := range rows {
		left := row.Spans.Within(chunk.through+1, math.MaxInt64)
		if len(left) == 0 {
			finished = append(finished, row)
		} else if row.Spans[0].First <= chunk.through {
			w.queueSaveSpans(row, left)
		}
	}
	w.queueDeleteRollups(finished)
	return sweepResult{clicks: chunk.clicks, rollups: finished}, nil
}
