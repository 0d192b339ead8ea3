package store

import (
	"context"
	"math"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link/catalog"
	"github.com/waypost/waypost/models"
)

// A link that is imported carries its click total along, and a history that is imported later explains that total click
// by click. The table carried_clicks has the part of each total that is still unexplained, and carried_totals the sum
// of each workspace's rows. Every statement that changes either is in this file.

// carriedClicks is a row of carried_clicks.
type carriedClicks struct {
	LinkID int64
	// Unexplained is the part of the total for which no click has been imported.
	Unexplained int64
}

// queueCarried stores the totals that new links bring along, and starts their click counts from them.
func (w *logWriter) queueCarried(workspaceID models.WorkspaceID, totals []catalog.Count) {
	if len(totals) == 0 {
		return
	}
	w.writes.Queue(`
		WITH added AS (
			INSERT INTO carried_clicks (link_id, unexplained) VALUES (unnest($2::bigint[]), unnest($3::bigint[]))
			RETURNING unexplained)
		INSERT INTO carried_totals AS t (workspace_id, links, unexplained)
		SELECT $1::bigint, count(*), sum(unexplained) FROM added
		ON CONFLICT (workspace_id) DO UPDATE
			SET links = t.links + EXCLUDED.links, unexplained = t.unexplained + EXCLUDED.unexplained`,
		workspaceID,
		column(totals, func(total catalog.Count) int64 { return total.LinkID }),
		column(totals, func(total catalog.Count) int64 { return total.Clicks }))
	w.queueAddCounts(workspaceID, totals)
}

// deductFromCarried takes each click that a link's imported total includes from that total's unexplained part.
// It returns the other clicks, which the links' counts do not have yet. All clicks must be of one workspace.
func (w *logWriter) deductFromCarried(clicks []clickdata.Click, carried []carriedClicks) []clickdata.Click {
	if len(carried) == 0 {
		return clicks
	}
	unexplained := make(map[int64]int64, len(carried))
	for _, total := range carried {
		unexplained[total.LinkID] = total.Unexplained
	}

	var uncounted []clickdata.Click
	for _, click := range clicks {
		// A total can include only the clicks from before its link was stored here, and a link's id is that time.
		isBeforeImport := click.UnixMicro < click.LinkID
		if isBeforeImport && !click.IsBot && unexplained[click.LinkID] > 0 {
			unexplained[click.LinkID]--
		} else {
			uncounted = append(uncounted, click)
		}
	}

	linkIDs, left := sortedColumns(unexplained)
	w.writes.Queue(`
		UPDATE carried_clicks SET unexplained = new.unexplained
		FROM unnest($1::bigint[], $2::bigint[]) AS new (link_id, unexplained)
		WHERE carried_clicks.link_id = new.link_id AND carried_clicks.link_id = ANY($1)`, linkIDs, left)
	w.writes.Queue(`UPDATE carried_totals SET unexplained = unexplained - $2::bigint WHERE workspace_id = $1`,
		clicks[0].WorkspaceID, len(clicks)-len(uncounted))
	return uncounted
}

// queueEraseCarried removes the imported totals of some of a workspace's links.
func (w *logWriter) queueEraseCarried(workspaceID models.WorkspaceID, linkIDs []int64) {
	w.writes.Queue(`
		WITH erased AS (DELETE FROM carried_clicks WHERE link_id = ANY($2) RETURNING unexplained)
		UPDATE carried_totals AS t SET links = t.links - gone.links, unexplained = t.unexplained - gone.unexplained
		FROM (SELECT count(*) AS links, sum(unexplained) AS unexplained FROM erased) AS gone
		WHERE workspace_id = $1 AND gone.links > 0`, workspaceID, linkIDs)
}

// CarriedClicks adds up the imported totals of a filter's links, as far as no imported click explains them.
// Nothing is known of those clicks, so a filter on traits has none.
func (s *Snapshot) CarriedClicks(ctx context.Context, filter ClickFilter) (int64, error) {
	if len(filter.Traits) > 0 {
		return 0, nil
	}

	values := parameters{filter.WorkspaceID, int64(math.MaxInt64)}
	sql := `SELECT least(coalesce(` + carriedSumSQL(filter, &values) + `, 0), $2::bigint)::bigint
		FROM carried_totals AS total WHERE workspace_id = $1 AND unexplained > 0`

	var sum int64
	err := eachRow(ctx, s.conn, sql, values, func(row binaryRow) { sum = row.int64(0) })
	return sum, failed("add up the imported totals", err)
}

// carriedSumSQL adds up the totals of a filter's links in the workspace $1. It calls that workspace's row of
// carried_totals total.
func carriedSumSQL(filter ClickFilter, values *parameters) string {
	const sum = `SELECT sum(unexplained) FROM carried_clicks `
	if filter.LinkIDs == nil && len(filter.TagKeys) == 0 {
		// An erased link's total stays in the table until its clicks are gone.
		return `total.unexplained - coalesce((` + sum + `JOIN erasures USING (link_id)
			WHERE is_pending AND workspace_id = $1), 0)`
	}

	byLinks := sum + `JOIN links ON id = link_id WHERE workspace_id = $1 AND erased_at IS NULL`
	if filter.LinkIDs != nil {
		byLinks += ` AND link_id = ANY(` + values.add(filter.LinkIDs) + `)`
	}
	if len(filter.TagKeys) == 0 {
		return `(` + byLinks + `)`
	}

	fromTags := ` FROM tags WHERE workspace_id = $1 AND caseless_key = ANY(` + values.add(filter.TagKeys) + `)`
	hasTag := `tag_ids && ARRAY(SELECT id` + fromTags + `)`
	byLinks += ` AND ` + hasTag
	if filter.LinkIDs != nil {
		return `(` + byLinks + `)`
	}

	// The sum starts from the tags' links if those are fewer than the links with a total.
	// The table tagged_links lacks the links in the trash.
	byTags := sum + `WHERE link_id = ANY(ARRAY(
		SELECT link_id FROM tagged_links WHERE tag_id IN (SELECT id` + fromTags + `)
		UNION ALL
		SELECT id FROM links
		WHERE workspace_id = $1 AND deleted_at IS NOT NULL AND erased_at IS NULL AND ` + hasTag + `))`
	return `CASE WHEN (SELECT coalesce(sum(link_count), 0)` + fromTags + `) <= total.links
		THEN (` + byTags + `) ELSE (` + byLinks + `) END`
}
