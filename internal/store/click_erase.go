package store

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

const (
	linksPerErasureStep = 200
	// bytesPerErasureStep is about how much of its links' days one step takes out of a workspace's rollups.
	bytesPerErasureStep = 2 << 20
)

// NextErasure finds the next workspace after this one in which EraseClicks has work, starting over after the last.
// It returns 0 if there is none.
func (s *Store) NextErasure(ctx context.Context, after models.WorkspaceID) (models.WorkspaceID, error) {
	var workspaceID models.WorkspaceID
	err := s.db.NewRaw(`
		SELECT coalesce(
			(SELECT min(workspace_id) FROM erasures WHERE is_pending AND workspace_id > ?),
			(SELECT min(workspace_id) FROM erasures WHERE is_pending),
			0)`, after).Scan(ctx, &workspaceID)
	return workspaceID, failed("look for erased links", err)
}

// EraseClicks removes some of what is left of a workspace's erased links. Call it until NextErasure finds no work.
// Clicks in the tail are left until they are rolled up, which makes their links' erasures pending again.
func (s *Store) EraseClicks(ctx context.Context, workspaceID models.WorkspaceID) error {
	var linkIDs []int64
	w, err := s.beginLogWrite(ctx, rollupLog, func(reads *statements) {
		const sql = `SELECT ARRAY(
			SELECT link_id FROM erasures WHERE is_pending AND workspace_id = $1 ORDER BY link_id LIMIT $2)`
		pending := reads.Queue(sql, workspaceID, linksPerErasureStep)
		pending.QueryRow(func(row pgx.Row) error { return row.Scan(&linkIDs) })
	})
	if err != nil {
		return err
	}
	defer w.release(ctx)

	if len(linkIDs) > 0 {
		if err := w.eraseStep(ctx, workspaceID, linkIDs); err != nil {
			return err
		}
	}
	return w.commit(ctx)
}

// eraseStep works on the first of three stages that is not done for these links: their webhook deliveries,
// then their days with the clicks in those, and then all the rest.
func (w *logWriter) eraseStep(ctx context.Context, workspaceID models.WorkspaceID, linkIDs []int64) error {
	hadDeliveries, err := w.eraseFromDeliveries(ctx, workspaceID, linkIDs)
	if err != nil || hadDeliveries {
		return err
	}

	links := ClickFilter{WorkspaceID: workspaceID, LinkIDs: linkIDs}
	days, err := w.earliestDays(ctx, links)
	if err != nil {
		return err
	}
	if len(days) > 0 {
		w.queueRevision(workspaceID)
		return w.eraseDays(ctx, links, days)
	}

	w.queueEraseRest(links)
	return w.eraseCounts(ctx, workspaceID, linkIDs)
}

// earliestDays reads as many of the links' earliest days as one step takes, and at least one if they have any.
func (w *logWriter) earliestDays(ctx context.Context, links ClickFilter) ([]*rollupRow, error) {
	lengths := column(facetColumns[:], func(name string) string { return "coalesce(length(" + name + "), 0)" })
	sql := `
		SELECT ` + allRollupFields().columns() + `
		FROM (
			SELECT *, sum(bytes) OVER (ORDER BY starts_at, part, link_id) - bytes AS bytes_before
			FROM (
				SELECT *, ` + strings.Join(lengths, " + ") + ` AS bytes FROM rollups
				WHERE workspace_id = $1 AND link_id = ANY($2) AND minutes = 1440
				ORDER BY starts_at, part LIMIT $3
			) AS earliest
		) AS weighed
		WHERE bytes_before < $4`
	return w.readRollups(ctx, sql, parameters{links.WorkspaceID, links.LinkIDs, rollupsPerSweep, bytesPerErasureStep})
}

// eraseDays deletes some of the clicks of the links' days, and subtracts them from the workspace's rollups.
func (w *logWriter) eraseDays(ctx context.Context, links ClickFilter, days []*rollupRow) error {
	swept, err := w.sweep(ctx, days, clickScan{filter: links})
	if err != nil {
		return err
	}

	// A workspace's periods of less than a day last as long as the single clicks, so they lose the deleted clicks.
	erased := clickdata.SummariseWorkspaces(swept.clicks)
	maps.DeleteFunc(erased, func(key clickdata.Key, _ *clickdata.Summary) bool { return key.Grain >= clickdata.Day })

	// Its longer ones outlive the clicks, as the links' days do, so they lose the deleted days.
	for _, day := range swept.rollups {
		day.Spans = nil
		erased.Add(day.OfWorkspace(), &day.Summary)
		erased.Add(day.OfWorkspace().In(clickdata.EightDays), &day.Summary)
	}

	for keys := range slices.Chunk(clickdata.SortedKeys(erased), workspaceRowsPerStatement) {
		if err := w.subtractFromRollups(ctx, keys, erased); err != nil {
			return err
		}
		w.queueDeleteEmptyRollups(keys)
	}
	return nil
}

// subtractFromRollups takes the summary of each key out of that key's parts, and uses the summary up.
// It takes each value from whichever parts have it, so that none is left behind with a count of zero.
func (w *logWriter) subtractFromRollups(ctx context.Context, keys []clickdata.Key, summaries clickdata.Summaries) error {
	for part := 0; len(keys) > 0; part++ {
		rows, err := w.lastParts(ctx, keys, part, part)
		if err != nil {
			return err
		}

		var changed []*rollupRow
		var unfinished []clickdata.Key
		for _, row := range rows {
			summary := summaries[row.Key]
			if row.RemoveCommon(summary) {
				changed = append(changed, row)
			}
			if !summary.IsEmpty() {
				unfinished = append(unfinished, row.Key)
			}
		}

		if err := w.saveRollups(ctx, changed); err != nil {
			return err
		}
		keys = unfinished
	}
	return nil
}

// queueDeleteEmptyRollups deletes the keys that count no click in any part. It never deletes one part alone,
// because its totals can be used up while its tallies and spans still stand for clicks that other parts count.
func (w *logWriter) queueDeleteEmptyRollups(keys []clickdata.Key) {
	w.writes.Queue(`
		DELETE FROM rollups r USING `+keysTableSQL+`
		WHERE `+hasKeySQL("r")+`
			AND NOT EXISTS (SELECT FROM rollups other WHERE `+hasKeySQL("other")+` AND people + bots > 0 OFFSET 0)`,
		keyArrays(keys)...)
}

// queueEraseRest deletes some of what is left of links whose days are gone: their quarter hours, the keys of their
// imported clicks, and their counts. It ends the erasure of each link of which nothing is left.
func (w *logWriter) queueEraseRest(links ClickFilter) {
	w.writes.Queue(`
		DELETE FROM rollups
		WHERE ctid = ANY(ARRAY(SELECT ctid FROM rollups WHERE workspace_id = $1 AND link_id = ANY($2) LIMIT $3))`,
		links.WorkspaceID, links.LinkIDs, rowsPerDelete)
	w.writes.Queue(`
		DELETE FROM imported_clicks
		WHERE ctid = ANY(ARRAY(SELECT ctid FROM imported_clicks WHERE link_id = ANY($1) LIMIT $2))`,
		links.LinkIDs, rowsPerDelete)
	w.writes.Queue(`DELETE FROM carried_clicks WHERE link_id = ANY($1)`, links.LinkIDs)
	w.writes.Queue(`
		UPDATE erasures e SET is_pending = false
		WHERE link_id = ANY($1)
			AND NOT EXISTS (SELECT FROM rollups WHERE (workspace_id, link_id) = (e.workspace_id, e.link_id) OFFSET 0)
			AND NOT EXISTS (SELECT FROM imported_clicks WHERE link_id = e.link_id OFFSET 0)`, links.LinkIDs)
}
