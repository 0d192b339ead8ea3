package store

import (
	"context"

	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/models"
)

// LinkTextBytes returns the bytes in the destination, title and settings of each of a workspace's links that exists.
// It does not read those texts.
func (s *Store) LinkTextBytes(ctx context.Context, workspaceID models.WorkspaceID, ids []int64) (map[int64]int, error) {
	var foundIDs []int64
	var sizes []int
	err := s.db.NewRaw(`
		SELECT id,
			octet_length(destination_url) + coalesce(octet_length(title), 0) + coalesce(octet_length(behaviour), 0)
		FROM links WHERE id = ANY(?) AND workspace_id = ?`,
		pgdialect.Array(ids), workspaceID).Scan(ctx, &foundIDs, &sizes)

	byID := make(map[int64]int, len(foundIDs))
	for i, id := range foundIDs {
		byID[id] = sizes[i]
	}
	return byID, failed("read the sizes of links", err)
}
