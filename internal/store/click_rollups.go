package store

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// The database formats 6 and 7 kept sums in the table rollups. Its rows for a link's day are all that is left of the
// clicks that had expired. This file converts those into blocks of day sums, and lets reports read them until then.

// rollupBounds say which clicks the rollups stand for.
type rollupBounds struct {
	// before is the time up to which clicks could expire, in Unix microseconds.
	before int64
	// through is the position that the rollups had reached.
	through int64
}

// count reports whether the rollups count a row of the head, which retention had not got round to deleting.
func (b rollupBounds) count(click *clickdata.Click) bool {
	return click.UnixMicro < b.before && click.Position <= b.through
}

// One step of the conversion takes so many rows of rollups, and about so many bytes of them.
const (
	rollupsPerConversion = 10_000
	bytesPerConversion   = 512 << 10
)

// rollupTraits is the number of traits that the table rollups has.
const rollupTraits = clickdata.Channel + 1

// rollupColumns lists the columns that readRollup goes by.
func rollupColumns() string {
	return `workspace_id, link_id, starts_at, people, bots, first_people, first_bots, quarter, ` +
		strings.Join(traitColumns[:rollupTraits], ", ")
}

// readRollup decodes a row of rollupColumns. Its tallies point into the row's bytes.
func readRollup(row binaryRow) *block.Rollup {
	rollup := &block.Rollup{
		WorkspaceID: models.WorkspaceID(row.int64(0)),
		LinkID:      row.int64(1),
		Start:       row.unixMicro(2),
		Totals:      readTotals(row[3:]),
	}
	rollup.Tallies[clickdata.Quarter] = row[7]
	copy(rollup.Tallies[:rollupTraits], row[8:])
	return rollup
}

// readTotals decodes the columns people, bots, first_people and first_bots at the start of a row.
func readTotals(row binaryRow) clickdata.Totals {
	return clickdata.Totals{
		Clicks: clickdata.Count{People: row.int64(0), Bots: row.int64(1)},
		Firsts: clickdata.Count{People: row.int64(2), Bots: row.int64(3)},
	}
}

// eachRollup visits the rollups that count, and are not converted yet, of a filter's workspace in a range.
// It applies no other part of the filter than its link ids.
func (s *Snapshot) eachRollup(
	ctx context.Context, filter ClickFilter, times clickdata.Range, visit func(*block.Rollup),
) error {
	days := clickdata.Range{From: clickdata.Day.Floor(times.From), To: min(times.To, s.rollups.before)}
	if days.IsEmpty() {
		return nil
	}

	values := parameters{filter.WorkspaceID, timeOf(days.From), timeOf(days.To)}
	sql := `
		SELECT ` + rollupColumns() + ` FROM rollups
		WHERE workspace_id = $1 AND link_id > 0 AND minutes = 1440 AND starts_at >= $2 AND starts_at < $3`
	if filter.LinkIDs != nil {
		sql += ` AND link_id = ANY(` + values.add(filter.LinkIDs) + `)`
	}
	return failed("read rollups", eachRow(ctx, s.conn, sql, values, func(row binaryRow) { visit(readRollup(row)) }))
}

// ConvertRollups deletes some rows of rollups, and stores those that count as blocks, in one transaction.
// It reports whether it found any.
func (s *Store) ConvertRollups(ctx context.Context) (bool, error) {
	var workspaceID models.WorkspaceID
	if err := s.db.NewRaw(`SELECT coalesce(min(workspace_id), 0) FROM rollups`).Scan(ctx, &workspaceID); err != nil {
		return false, failed("look for rollups", err)
	}
	if workspaceID == 0 {
		return false, nil
	}

	w, err := s.beginLogWrite(ctx, sealLog, func(*statements) {})
	if err != nil {
		return false, err
	}
	defer w.release(ctx)

	rows, err := w.takeRollups(ctx, workspaceID)
	if err != nil {
		return false, failed("convert rollups", err)
	}
	blocks, err := encodeRows(ctx, &block.Encoder{}, rows)
	if err != nil {
		return false, err
	}
	if err := w.insertBlocks(ctx, blocks); err != nil {
		return false, err
	}

	// A commit with no queued write would take the deletion for a replay, and roll it back.
	w.queueCounter(sealLog)
	return true, w.commit(ctx)
}

// takeRollups deletes a workspace's first rollups, and returns those that count as day sums.
func (w *logWriter) takeRollups(ctx context.Context, workspaceID models.WorkspaceID) (block.Rows, error) {
	const counts = `link_id > 0 AND minutes = 1440 AND starts_at < (SELECT rollups_before FROM instance)`
	lengths := column(traitColumns[:rollupTraits], func(name string) string {
		return "coalesce(length(" + name + "), 0)"
	})
	bytes := "length(quarter) + " + strings.Join(lengths, " + ")
	sql := `
		WITH first AS (
			SELECT ctid, CASE WHEN ` + counts + ` THEN ` + bytes + ` END AS bytes
			FROM rollups WHERE workspace_id = $1 ORDER BY link_id, minutes, starts_at, part LIMIT $2
		), weighed AS (
			SELECT ctid, sum(bytes) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before FROM first
		), taken AS (
			DELETE FROM rollups WHERE ctid = ANY(ARRAY(SELECT ctid FROM weighed WHERE coalesce(bytes_before, 0) < $3))
			RETURNING *
		)
		SELECT ` + rollupColumns() + ` FROM taken WHERE ` + counts

	var sums daySumList
	err := withPgx(w.conn, func(conn *pgx.Conn) error {
		values := parameters{workspaceID, rollupsPerConversion, bytesPerConversion}
		return eachRow(ctx, conn, sql, values, func(row binaryRow) { sums.add(readRollup(row)) })
	})
	if err != nil {
		return block.Rows{}, err
	}
	return sums.rows, sums.err
}

// daySumList gathers rollups as day sums, and keeps the first error.
type daySumList struct {
	rows block.Rows
	err  error
}

func (l *daySumList) add(rollup *block.Rollup) {
	if l.err == nil {
		l.rows, l.err = rollup.AppendDaySums(l.rows)
	}
}
