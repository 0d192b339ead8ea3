package store

import (
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// queueCounts adds the clicks of people to their links' click counts.
func (w *logWriter) queueCounts(clicks []clickdata.Click) {
	byWorkspace := map[models.WorkspaceID]map[int64]int64{}
	for i := range clicks {
		click := &clicks[i]
		if click.IsBot {
			continue
		}
		byLink := byWorkspace[click.WorkspaceID]
		if byLink == nil {
			byLink = map[int64]int64{}
			byWorkspace[click.WorkspaceID] = byLink
		}
		byLink[click.LinkID]++
	}

	for workspaceID, byLink := range byWorkspace {
		linkIDs, counts := sortedColumns(byLink)
		w.writes.Queue(`
			INSERT INTO click_counts (workspace_id, link_id, clicks)
			SELECT $1::bigint, * FROM unnest($2::bigint[], $3::bigint[])
			ON CONFLICT (link_id) DO UPDATE SET clicks = click_counts.clicks + EXCLUDED.clicks`,
			workspaceID, linkIDs, counts)
	}
}
