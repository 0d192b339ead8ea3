package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/models"
)

// SessionLifetime is the longest that a session lasts. sessionEnd has the same number.
const SessionLifetime = 90 * 24 * time.Hour

// sessionEnd is when a session ends: after 30 days without use, and after 90 days in any case.
// One by single sign-on lasts a day, so that a person who is removed at the provider is soon out.
const sessionEnd = `least(session.last_used_at + interval '30 days',
	session.created_at + CASE WHEN session.is_by_sso THEN interval '24 hours' ELSE interval '90 days' END)`

const sessionIsLive = sessionEnd + ` > now()`

const pruneSessionsSQL = `
	DELETE FROM sign_ins AS session WHERE NOT (` + sessionIsLive + `);`

// maxSessions is how many sessions an account can have.
const maxSessions = 50

// Session is one browser in which an account is signed in. The table and the API call it a sign-in.
// The model lacks the column secret_sha256, so that no query returns it.
type Session struct {
	bun.BaseModel `bun:"table:sign_ins,alias:session"`

	ID        int64 `bun:",pk,autoincrement"`
	AccountID int64
	// Device names the browser for people, such as "Firefox on Linux".
	Device string
	// IsBySSO is false for a session that began with a password or a one-time token.
	IsBySSO    bool      `bun:"is_by_sso"`
	CreatedAt  time.Time `bun:",nullzero"`
	LastUsedAt time.Time `bun:",nullzero"`
}

// SessionRights is what a session may do in one workspace.
// If its account is no member there, WorkspaceID is 0 and Role is empty.
type SessionRights struct {
	SessionID       int64
	AccountID       int64
	WorkspaceID     models.WorkspaceID
	Role            models.Role
	IsInstanceOwner bool
}

// LiveSession is all that is needed to authenticate a request with a cookie.
type LiveSession struct {
	SessionRights

	AccountName string
	LastUsedAt  time.Time
}

// selectSessionRights starts a query for the rights of live sessions. The caller joins one membership to each.
func (q Queries) selectSessionRights() *bun.SelectQuery {
	return q.db.NewSelect().
		Model((*Session)(nil)).
		ColumnExpr("session.id AS session_id, session.account_id, account.is_instance_owner").
		ColumnExpr("membership.workspace_id, membership.role").
		Join("JOIN accounts AS account ON account.id = session.account_id").
		Where(sessionIsLive)
}

// LiveSession finds the live session whose secret has this SHA-256, with its rights in a workspace.
// With a nil workspaceID, that is the workspace that its account joined first.
func (q Queries) LiveSession(ctx context.Context, hash []byte, workspaceID *models.WorkspaceID) (*LiveSession, error) {
	query := q.selectSessionRights().
		ColumnExpr("account.name AS account_name, session.last_used_at").
		Join("LEFT JOIN memberships AS membership").
		JoinOn("membership.account_id = account.id").
		JoinOn("membership.workspace_id = coalesce(?, membership.workspace_id)", workspaceID).
		Where("session.secret_sha256 = ?", hash).
		Order("membership.joined_at").
		Limit(1)
	return one[LiveSession](ctx, "look up a session", query)
}

// CurrentSessionRights reads again what some sessions may do, each in the workspace that it had.
// It leaves out the sessions that have ended.
func (q Queries) CurrentSessionRights(ctx context.Context, known []SessionRights) ([]*SessionRights, error) {
	sessionIDs := column(known, func(rights SessionRights) int64 { return rights.SessionID })
	workspaceIDs := column(known, func(rights SessionRights) models.WorkspaceID { return rights.WorkspaceID })

	query := q.selectSessionRights().
		Join("JOIN unnest(?::bigint[], ?::bigint[]) AS known (id, workspace_id) ON known.id = session.id",
			pgdialect.Array(sessionIDs), pgdialect.Array(workspaceIDs)).
		Join("LEFT JOIN memberships AS membership").
		JoinOn("membership.account_id = account.id").
		JoinOn("membership.workspace_id = known.workspace_id")
	return all[SessionRights](ctx, "check sessions", query)
}

// Sessions reads an account's live sessions, newest first.
func (q Queries) Sessions(ctx context.Context, accountID int64) ([]*Session, error) {
	query := q.db.NewSelect().
		Model((*Session)(nil)).
		Where("account_id = ?", accountID).
		Where(sessionIsLive).
		Order("id DESC")
	return all[Session](ctx, "list sessions", query)
}

// AddSession stores a session with the SHA-256 of its secret.
// If the account has too many, the one that has been unused for longest ends.
func (q Queries) AddSession(ctx context.Context, session Session, hash []byte) error {
	surplus := q.db.NewSelect().
		Model((*Session)(nil)).
		Column("id").
		Where("account_id = ?", session.AccountID).
		Order("last_used_at DESC").
		Offset(maxSessions - 1)
	_, err := q.db.NewDelete().Model((*Session)(nil)).Where("id IN (?)", surplus).Exec(ctx)
	if err != nil {
		return failed("make room for a session", err)
	}

	_, err = q.db.NewInsert().Model(&session).Value("secret_sha256", "?", hash).Exec(ctx)
	return failed("add a session", err)
}

// MarkSessionsUsed sets the sessions' last use to now.
func (q Queries) MarkSessionsUsed(ctx context.Context, ids []int64) error {
	return failed("note the use of sessions", markUsed[Session](ctx, q.db, ids))
}

// DeleteSession ends one of an account's sessions, and returns it.
func (q Queries) DeleteSession(ctx context.Context, accountID, id int64) (*Session, error) {
	query := q.db.NewDelete().
		Model((*Session)(nil)).
		Where("account_id = ?", accountID).
		Where("id = ?", id).
		Returning("?Columns")
	return one[Session](ctx, "end a session", query)
}

// DeleteOtherSessions ends all of an account's sessions but one.
func (q Queries) DeleteOtherSessions(ctx context.Context, accountID, keptID int64) error {
	_, err := q.db.NewDelete().
		Model((*Session)(nil)).
		Where("account_id = ?", accountID).
		Where("id <> ?", keptID).
		Exec(ctx)
	return failed("end sessions", err)
}

// DeleteSessions ends all of an account's sessions.
func (q Queries) DeleteSessions(ctx context.Context, accountID int64) error {
	const noSession = 0
	return q.DeleteOtherSessions(ctx, accountID, noSession)
}
