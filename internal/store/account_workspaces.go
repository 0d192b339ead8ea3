package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/models"
)

// Workspace has its own links, keys, domains, webhooks and members.
// The row of a deleted workspace stays, with deleted_at set, and loses its name once it is purged.
type Workspace struct {
	bun.BaseModel `bun:"table:workspaces,alias:workspace"`

	ID   models.WorkspaceID `bun:",pk,autoincrement"`
	Name string
	// LinkCount does not include the trash.
	LinkCount int64
	CreatedAt time.Time `bun:",nullzero"`
	// MemberCount is read only by Workspaces.
	MemberCount int64 `bun:",scanonly"`
}

// selectWorkspaces starts a query for the workspaces that are not deleted.
func (q Queries) selectWorkspaces() *bun.SelectQuery {
	return q.db.NewSelect().Model((*Workspace)(nil)).Where("deleted_at IS NULL")
}

// Workspace finds a workspace that is not deleted.
func (q Queries) Workspace(ctx context.Context, id models.WorkspaceID) (*Workspace, error) {
	query := q.selectWorkspaces().Where("id = ?", id)
	return one[Workspace](ctx, "read a workspace", query)
}

// WorkspacesByID reads some workspaces, also if they are deleted.
func (q Queries) WorkspacesByID(
	ctx context.Context,
	ids []models.WorkspaceID,
) (map[models.WorkspaceID]*Workspace, error) {
	query := q.db.NewSelect().Model((*Workspace)(nil)).Where("id = ANY(?)", pgdialect.Array(ids))
	workspaces, err := all[Workspace](ctx, "read workspaces", query)
	if err != nil {
		return nil, err
	}
	return index(workspaces, func(workspace *Workspace) models.WorkspaceID { return workspace.ID }), nil
}

// Workspaces reads the workspaces with ids below before, newest first.
func (q Queries) Workspaces(ctx context.Context, before int64, limit int) ([]*Workspace, error) {
	query := q.selectWorkspaces().
		ColumnExpr("?TableColumns").
		ColumnExpr("(SELECT count(*) FROM memberships WHERE workspace_id = workspace.id) AS member_count").
		Where("id < ?", before).
		Order("id DESC").
		Limit(int64(limit))
	return all[Workspace](ctx, "list workspaces", query)
}

// CountWorkspaces counts the workspaces that are not deleted.
func (q Queries) CountWorkspaces(ctx context.Context) (int64, error) {
	count, err := q.selectWorkspaces().Count(ctx)
	return count, failed("count workspaces", err)
}

// AddWorkspace stores an empty workspace, and returns it.
func (q Queries) AddWorkspace(ctx context.Context, name string) (*Workspace, error) {
	query := q.db.NewInsert().Model(&Workspace{Name: name}).Returning("?Columns")
	return one[Workspace](ctx, "add a workspace", query)
}

// RenameWorkspace changes a workspace's name.
func (q Queries) RenameWorkspace(ctx context.Context, id models.WorkspaceID, name string) error {
	_, err := q.db.NewUpdate().Model((*Workspace)(nil)).Set("name = ?", name).Where("id = ?", id).Exec(ctx)
	return failed("rename a workspace", err)
}

// DeleteWorkspace marks a workspace as deleted, and removes its jobs and every way into it and out of it.
// Its links, domains and logs stay until it is purged.
func (q Queries) DeleteWorkspace(ctx context.Context, id models.WorkspaceID) error {
	for _, table := range []string{"api_keys", "memberships", "tickets", "webhooks", "jobs"} {
		if _, err := q.db.NewDelete().Table(table).Where("workspace_id = ?", id).Exec(ctx); err != nil {
			return failed("delete a workspace's "+table, err)
		}
	}

	_, err := q.db.NewUpdate().Model((*Workspace)(nil)).Set("deleted_at = now()").Where("id = ?", id).Exec(ctx)
	return failed("delete a workspace", err)
}

// needsPurgeSQL holds for a deleted workspace that has something left, and no job that will remove it.
// A write that was under way at the deletion can add to a workspace that is purged already, which then comes up again.
const needsPurgeSQL = `deleted_at IS NOT NULL
	AND (link_count + trash_count > 0 OR name <> ''
		OR EXISTS (SELECT FROM domains WHERE workspace_id = workspace.id AND NOT is_removed))
	AND NOT EXISTS (SELECT FROM jobs WHERE workspace_id = workspace.id AND NOT is_done)`

// NextWorkspaceToPurge returns the id of a deleted workspace that needs a job to purge it, or 0.
func (q Queries) NextWorkspaceToPurge(ctx context.Context) (models.WorkspaceID, error) {
	var id models.WorkspaceID
	err := q.db.NewSelect().
		Model((*Workspace)(nil)).
		ColumnExpr("coalesce(min(id), 0)").
		Where(needsPurgeSQL).
		Scan(ctx, &id)
	return id, failed("find a deleted workspace", err)
}

// FinishPurge removes some of what is left of a deleted workspace once its links are erased.
// It reports whether that was all.
func (w *LinkWriter) FinishPurge(ctx context.Context) (bool, error) {
	const rowsPerStep = 10_000
	for _, table := range []string{"tags", "idempotency_keys", "audit_events"} {
		var deleted int
		err := w.conn.NewRaw(`
			WITH deleted AS (
				DELETE FROM ?0 WHERE ctid = ANY(ARRAY(SELECT ctid FROM ?0 WHERE workspace_id = ?1 LIMIT ?2))
				RETURNING 1)
			SELECT count(*) FROM deleted`,
			bun.Ident(table), w.workspaceID, rowsPerStep).Scan(ctx, &deleted)
		if err != nil || deleted == rowsPerStep {
			return false, failed("delete a workspace's "+table, err)
		}
	}

	// The first domain is the default one, which all workspaces share.
	for _, domain := range w.Domains.Of(w.workspaceID)[1:] {
		w.SaveDomain(&Domain{ID: domain.ID, WorkspaceID: w.workspaceID, IsRemoved: true})
	}
	w.writes.Queue(`UPDATE workspaces SET name = '' WHERE id = $1`, w.workspaceID)
	return true, nil
}
