package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// Snapshot is the clicks and their rollups as they were at one moment.
//
// The rollups follow the log at a distance. The clicks that they do not hold yet are the tail, and every reader
// adds those from the log itself. That is why an answer is exact however far behind the rollups are.
type Snapshot struct {
	conn *pgx.Conn

	// Head is the end of the click log.
	Head Head
	// rolled is the position through which the rollups are complete.
	rolled int64
	// KeptFrom is the UTC midnight, in Unix microseconds, before which single clicks may be gone.
	KeptFrom int64
	// ExpiredThrough is the highest position that retention has removed.
	ExpiredThrough int64
}

// beginSnapshotSQL takes its lock before the snapshot, so that no partition which the snapshot expects is dropped.
// Every read in it is meant to go along an index, whatever the planner knows of the tables.
const beginSnapshotSQL = `
	BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	LOCK TABLE ONLY clicks IN ACCESS SHARE MODE;
	SET LOCAL enable_seqscan = off;
	SET LOCAL enable_bitmapscan = off;
	SET LOCAL jit = off;
	SET LOCAL idle_in_transaction_session_timeout = '30s';
	SET LOCAL statement_timeout = '60s'`

// ReadClicks runs work on a snapshot, which is valid only during that call.
func (s *Store) ReadClicks(ctx context.Context, work func(*Snapshot) error) error {
	return s.inTransaction(ctx, func(conn bun.Conn) error {
		if _, err := conn.ExecContext(ctx, beginSnapshotSQL); err != nil {
			return failed("begin to read clicks", err)
		}
		return readSnapshot(ctx, conn, work)
	})
}

// readSnapshot runs work on a connection that has executed beginSnapshotSQL.
func readSnapshot(ctx context.Context, conn bun.Conn, work func(*Snapshot) error) error {
	return withPgx(conn, func(raw *pgx.Conn) error {
		snapshot := &Snapshot{conn: raw}
		if err := snapshot.readState(ctx); err != nil {
			return failed("begin to read clicks", err)
		}
		return work(snapshot)
	})
}

// readState reads where the log, the rollups and the retention stand.
func (s *Snapshot) readState(ctx context.Context) error {
	const sql = `
		SELECT c.epoch, c.position, r.position, clicks_kept_from, clicks_expired_through
		FROM logs c, logs r, instance WHERE c.name = $1 AND r.name = $2`
	return eachRow(ctx, s.conn, sql, parameters{string(ClickLog), string(rollupLog)}, func(row binaryRow) {
		s.Head = Head{Epoch: row.int64(0), Position: row.int64(1)}
		s.rolled = row.int64(2)
		s.KeptFrom = row.unixMicro(3)
		s.ExpiredThrough = row.int64(4)
	})
}

// tail returns the positions that the rollups do not hold yet, as one span or none.
func (s *Snapshot) tail() clickdata.Spans {
	if s.rolled >= s.Head.Position {
		return nil
	}
	return clickdata.Spans{{First: s.rolled + 1, Last: s.Head.Position}}
}
