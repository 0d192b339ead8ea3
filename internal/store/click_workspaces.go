package store

import (
	"context"

	"github.com/waypost/waypost/models"
)

// WorkspacesWithClicks lists every workspace that has a click in the positions (after, through]. It may list more.
func (s *Snapshot) WorkspacesWithClicks(ctx context.Context, after, through int64) ([]models.WorkspaceID, error) {
	const sql = `
		SELECT workspace_id FROM clicks WHERE position > $1 AND position <= $2
		UNION
		SELECT workspace_id FROM click_blocks WHERE last_position > $1 AND first_position <= $2 AND kind = 'clicks'`

	var ids []models.WorkspaceID
	err := eachRow(ctx, s.conn, sql, parameters{after, through}, func(row binaryRow) {
		ids = append(ids, models.WorkspaceID(row.int64(0)))
	})
	return ids, failed("find the workspaces with new clicks", err)
}
