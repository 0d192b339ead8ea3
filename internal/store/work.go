package store

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/uptrace/bun"
)

// Work says which background work is waiting in the database. A process reads it with the logs' heads, so that no job
// has to ask by itself.
type Work struct {
	Kinds WorkKind
	// DueWebhookIDs are the enabled webhooks that have a delivery to attempt, in order.
	DueWebhookIDs []int64
}

// WorkKind is a kind of background work, or several of them joined with |.
type WorkKind uint32

// These are the kinds of work.
const (
	// UnreadWork means that the database could not tell what is waiting. All other kinds are then set too.
	UnreadWork WorkKind = 1 << iota
	ErasureWork
	PurgeWork
	JobWork
	ReclaimWork
	CheckPassWork
	CheckHostWork

	allWork = ^WorkKind(0)
)

// workQueries has for each kind of work a query that finds a row while such work is waiting.
// They run several times a second, so each must be quick when it finds nothing.
var workQueries = []struct {
	kind WorkKind
	sql  string
}{
	{kind: ErasureWork, sql: `SELECT FROM erasures WHERE is_pending`},
	{kind: PurgeWork, sql: `SELECT FROM workspaces AS workspace WHERE ` + needsPurgeSQL},
	{kind: JobWork, sql: unfinishedJobsSQL},
	{kind: ReclaimWork, sql: `SELECT FROM unreclaimed WHERE ` + reclaimIsDue},
	{kind: CheckPassWork, sql: `SELECT FROM check_pass WHERE due_at <= now()`},
	{kind: CheckHostWork, sql: `SELECT FROM check_hosts WHERE due_at <= now()`},
}

// Has reports whether work of any of the given kinds is waiting.
func (w Work) Has(kinds WorkKind) bool { return w.Kinds&kinds != 0 }

// Equal reports whether the same work is waiting in both.
func (w Work) Equal(other Work) bool {
	return w.Kinds == other.Kinds && slices.Equal(w.DueWebhookIDs, other.DueWebhookIDs)
}

// HeadsAndWork reads the logs' heads and the waiting work in one round trip.
//
// A table of work that is locked, slow or damaged must not look like an outage. The work is then UnreadWork, so that
// each job looks for itself, and reports its own error.
func (s *Store) HeadsAndWork(ctx context.Context) (Heads, Work, error) {
	var heads Heads
	var work Work
	hasHeads := false

	var batch pgx.Batch
	batch.Queue(headsSQL).QueryRow(func(row pgx.Row) error {
		err := heads.scan(row)
		hasHeads = err == nil
		return err
	})
	batch.Queue(`SELECT set_config('lock_timeout', '20ms', true), set_config('statement_timeout', '500ms', true), ` +
		planSettings)
	batch.Queue(workSQL()).QueryRow(work.scan)

	// The statements are not prepared, since that would wait for a locked table before the timeout is set.
	err := s.inTransaction(ctx, func(conn bun.Conn) error {
		return withPgx(conn, func(raw *pgx.Conn) error { return raw.SendBatch(ctx, &batch).Close() })
	})
	if _, isFromPostgres := errors.AsType[*pgconn.PgError](err); isFromPostgres && hasHeads {
		return heads, Work{Kinds: allWork}, nil
	}
	return heads, work, failed("read the logs' heads", err)
}

// workSQL returns the query whose one row Work.scan reads.
func workSQL() string {
	sql := `SELECT ARRAY(` + dueWebhooksSQL + ` ORDER BY 1), ARRAY[`
	for i, query := range workQueries {
		if i > 0 {
			sql += ", "
		}
		sql += "EXISTS (" + query.sql + ")"
	}
	return sql + "]"
}

func (w *Work) scan(row pgx.Row) error {
	var isWaiting []bool
	if err := row.Scan(&w.DueWebhookIDs, &isWaiting); err != nil {
		return err
	}
	for i, query := range workQueries {
		if isWaiting[i] {
			w.Kinds |= query.kind
		}
	}
	return nil
}
