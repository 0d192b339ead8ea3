package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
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

// CodeWalk reads the codes of a workspace's links outside the trash, newest first.
type CodeWalk struct {
	store       *Store
	workspaceID models.WorkspaceID
	// createdAt and linkID are those of the last link that was read.
	createdAt pgtype.Timestamptz
	linkID    int64
}

// WalkCodes begins a CodeWalk.
func (s *Store) WalkCodes(workspaceID models.WorkspaceID) *CodeWalk {
	start := pgtype.Timestamptz{InfinityModifier: pgtype.Infinity, Valid: true}
	return &CodeWalk{store: s, workspaceID: workspaceID, createdAt: start}
}

// Step visits so many more links, or else all that are left.
func (w *CodeWalk) Step(
	ctx context.Context, count int, visit func(linkID, domainID int64, code string),
) (hasMore bool, err error) {
	const sql = `
		SELECT id, domain_id, code, created_at FROM links
		WHERE workspace_id = $1 AND deleted_at IS NULL AND (created_at, id) < ($2, $3)
		ORDER BY created_at DESC, id DESC LIMIT $4`
	values := parameters{w.workspaceID, w.createdAt, w.linkID, count}

	err = w.store.ReadClicks(ctx, func(snapshot *Snapshot) error {
		return eachRow(ctx, snapshot.conn, sql, values, func(row binaryRow) {
			w.linkID = row.int64(0)
			w.createdAt = pgtype.Timestamptz{Time: timeOf(row.unixMicro(3)), Valid: true}
			visit(w.linkID, row.int64(1), string(row[2]))
			count--
		})
	})
	return count == 0, failed("read links' codes", err)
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
