package store

import (
	"context"

	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/models"
)

// LinkSize says how much a link holds.
type LinkSize struct {
	ID int64
	// TextBytes counts the destination, the title and the settings.
	TextBytes int
	Tags      int
}

// LinkSizes returns the size of each of a workspace's links that exists, without reading their texts.
func (s *Store) LinkSizes(
	ctx context.Context, workspaceID models.WorkspaceID, ids []int64,
) (map[int64]LinkSize, error) {
	var sizes []LinkSize
	err := s.db.NewRaw(`
		SELECT id, cardinality(tag_ids) AS tags,
			octet_length(destination_url) + coalesce(octet_length(title), 0) + coalesce(octet_length(behaviour), 0)
				AS text_bytes
		FROM links WHERE id = ANY(?) AND workspace_id = ?`,
		pgdialect.Array(ids), workspaceID).Scan(ctx, &sizes)
	return index(sizes, func(size LinkSize) int64 { return size.ID }), failed("read the sizes of links", err)
}
