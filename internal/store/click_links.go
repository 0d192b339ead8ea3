package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/models"
)

// EachLinkAddress reads only the ids, hosts, codes and behaviours of links, which is what an export of clicks needs.
// It leaves out those that are erased. All links come in the same variable, so visit must copy what it keeps.
func (s *Store) EachLinkAddress(ctx context.Context, ids []int64, visit func(*Link)) error {
	const sql = `
		SELECT id, code, coalesce(behaviour, ''), coalesce(host, '')
		FROM (SELECT l.id, l.code, l.behaviour, ` + hostColumn + `
			FROM links l WHERE l.id = ANY($1) AND l.erased_at IS NULL) AS addresses`

	var link Link
	var behaviour string
	var reads statements
	reads.Queue("SELECT " + planSettings)
	reads.Queue(sql, ids).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&link.ID, &link.Code, &behaviour, &link.Host}, func() error {
			if err := link.Behaviour.Scan(behaviour); err != nil {
				return err
			}
			visit(&link)
			return nil
		})
		return err
	})
	return failed("read links' addresses", s.sendBatch(ctx, &reads))
}

// HasGuardedSplitTest reports whether a link with a password, a click limit or a confirmation has or had variants.
// Unless linkIDs is nil, it looks only at those links.
func (s *Store) HasGuardedSplitTest(
	ctx context.Context,
	workspaceID models.WorkspaceID,
	linkIDs []int64,
) (bool, error) {
	// This condition is that of the index guarded_links.
	const isGuarded = `l.behaviour ~ '"password_hash":|"max_clicks":|"confirm":true'`
	const hasOrHad = `l.behaviour LIKE ?0
		OR EXISTS (SELECT FROM link_versions WHERE link_id = l.id AND behaviour LIKE ?0)`

	query := s.db.NewSelect().
		TableExpr("links AS l").
		Where("l.workspace_id = ?", workspaceID).
		Where(isGuarded).
		Where(hasOrHad, `%"variants":%`)
	if linkIDs != nil {
		query.Where("l.id = ANY(?)", pgdialect.Array(linkIDs))
	}

	found, err := query.Exists(ctx)
	return found, failed("look for guarded split tests", err)
}
