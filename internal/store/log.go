package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
)

// Log names one of the ordered logs. A log's positions come from its counter, a row of the table logs, which a writer
// keeps locked until it commits. A sequence would commit out of order, and a reader would then skip rows for good.
type Log string

// These are the ordered logs.
const (
	LinkLog  Log = "links"
	ClickLog Log = "clicks"
	// sealLog has no rows. Its position is the one in the click log through which the head has been sealed.
	// Whoever changes or deletes a block of clicks holds it.
	sealLog Log = "sealed"
	// domainLog counts the changes to domains, which are made under LinkLog's lock.
	domainLog Log = "domains"
	// auditedLog counts the audited transactions, which hold its lock.
	auditedLog Log = "team"
)

// Head is the last committed position of a log. Positions compare only within one epoch.
type Head struct {
	Epoch    int64
	Position int64
}

// Precedes reports whether a log can have grown from h to later, or stayed.
func (h Head) Precedes(later Head) bool {
	return h.Epoch == later.Epoch && h.Position <= later.Position
}

// Heads is the head of each log that is followed.
type Heads struct {
	Links   Head
	Clicks  Head
	Domains Head
	// Audited rises with each change to keys, webhooks, accounts or workspaces.
	Audited int64

	// IsStandby is true if they were read from a database that follows another.
	IsStandby bool
	// InstanceID and Format are those of the database.
	InstanceID int64
	Format     int
}

// CheckServable fails if a process that has served the given instance must not serve the database with these heads.
func (h Heads) CheckServable(instanceID int64) error {
	switch {
	case h.IsStandby:
		// A pooler keeps its clients' connections while the database behind it is demoted.
		return ErrStandby
	case h.InstanceID != instanceID:
		return errors.New("the database holds another instance than this process has served")
	}
	// This release would not enforce all that a newer one has stored.
	return checkFormat("the database has format", h.Format, NewestFormat())
}

// Heads reads the heads of all logs at one moment.
func (s *Store) Heads(ctx context.Context) (Heads, error) { return readHeads(ctx, s.db) }

func readHeads(ctx context.Context, db bun.IDB) (Heads, error) {
	var heads Heads
	err := heads.scan(db.QueryRowContext(ctx, headsSQL))
	return heads, failed("read the logs' heads", err)
}

// headsSQL is the query whose one row Heads.scan reads.
const headsSQL = `
	SELECT l.epoch, l.position, c.epoch, c.position, d.epoch, d.position, a.position, pg_is_in_recovery(),
		instance.id, (SELECT max(version) FROM waypost_migrations)
	FROM logs l, logs c, logs d, logs a, instance
	WHERE l.name = '` + string(LinkLog) + `' AND c.name = '` + string(ClickLog) + `'
		AND d.name = '` + string(domainLog) + `' AND a.name = '` + string(auditedLog) + `'`

func (h *Heads) scan(row pgx.Row) error {
	return row.Scan(&h.Links.Epoch, &h.Links.Position, &h.Clicks.Epoch, &h.Clicks.Position,
		&h.Domains.Epoch, &h.Domains.Position, &h.Audited, &h.IsStandby, &h.InstanceID, &h.Format)
}

// planSettings keep a plan that was made while a table was small from scanning the table when it is large.
const planSettings = `set_config('plan_cache_mode', 'force_generic_plan', true),
	set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`

// writeSettingsSQL sets the limits of a write. Postgres ends the idle transaction of a frozen replica before the other
// replicas give up waiting for its lock.
const writeSettingsSQL = `SELECT set_config('idle_in_transaction_session_timeout', '5s', true),
	set_config('lock_timeout', '10s', true), set_config('statement_timeout', '15s', true),
	` + planSettings

// logWriter is a transaction that holds a log's counter, and is therefore that log's only writer.
type logWriter struct {
	conn bun.Conn
	log  Log
	// position is the last one that was taken.
	position int64
	// now is the time of this write. It is later than the previous write's, unless the clock was set back.
	now time.Time
	// idOffset is added to the microsecond of this write to give a new link's id.
	idOffset int64
	// writes are sent in one round trip with the commit.
	writes statements
}

// writeLog locks a log's counter, makes the reads, and runs work. It commits if work returns nil.
func (s *Store) writeLog(
	ctx context.Context, log Log, queueReads func(*statements), work func(*logWriter) error,
) error {
	w, err := s.beginLogWrite(ctx, log, queueReads)
	if err != nil {
		return err
	}
	defer w.release(ctx)

	if err := work(w); err != nil {
		return err
	}
	return w.commit(ctx)
}

// beginLogWrite begins a transaction, locks a log's counter and makes the caller's reads, all in one round trip.
// After a success the caller must call release, whether or not it commits.
func (s *Store) beginLogWrite(ctx context.Context, log Log, queueReads func(*statements)) (*logWriter, error) {
	w := &logWriter{log: log}
	var opening statements
	opening.Queue(beginSQL)
	opening.Queue(writeSettingsSQL)
	w.queueLock(&opening, log)
	queueReads(&opening)

	conn, err := s.db.Conn(ctx)
	if err != nil {
		return nil, failed("connect", err)
	}
	w.conn = conn

	if err := opening.send(ctx, conn); err != nil {
		w.release(ctx)
		err = failed("lock the log of "+string(log), err)
		if hasSQLState(err, lockNotAvailable) {
			err = errors.Join(err, s.endFrozenWriter(ctx, log))
		}
		return nil, err
	}
	return w, nil
}

// commit sends the queued writes, moves the counter and commits, in one round trip.
//
// If nothing was queued, the work had been done before, as for a replay. It then only waits until the standby has
// what this transaction read, so that no answer rests on a commit that a failover could lose.
func (w *logWriter) commit(ctx context.Context) error {
	if w.writes.Len() == 0 {
		// Both statements go in one message, so that a pooler sends them to the same Postgres.
		_, err := w.conn.ExecContext(ctx, "ROLLBACK; "+awaitStandbySQL)
		return failed("wait for the standby", err)
	}

	w.queueCounter(w.log)
	w.writes.Queue("COMMIT")
	return failed("commit to the log of "+string(w.log), w.writes.send(ctx, w.conn))
}

// release rolls back whatever was not committed, and returns the connection to the pool.
func (w *logWriter) release(ctx context.Context) { releaseConn(ctx, w.conn) }

// queueLock queues the statement that locks a log's counter. Its result settles the position and time of this write.
func (w *logWriter) queueLock(reads *statements, log Log) {
	const lock = `SELECT position, clock_timestamp(), last_at, id_offset FROM logs WHERE name = $1 FOR NO KEY UPDATE`
	reads.Queue(lock, string(log)).QueryRow(func(row pgx.Row) error {
		var clock, lastWrite time.Time
		if err := row.Scan(&w.position, &clock, &lastWrite, &w.idOffset); err != nil {
			return err
		}
		w.settleTime(clock, lastWrite)
		return nil
	})
}

// settleTime chooses the time of this write from the database's clock and the time of the previous write.
func (w *logWriter) settleTime(clock, lastWrite time.Time) {
	next := lastWrite.Add(time.Microsecond)
	switch {
	case next.Before(clock):
		w.now = clock
	case next.Sub(clock) <= clockTolerance:
		w.now = next
	default:
		// The clock was set back. Times follow it, and ids go on from where they were.
		w.now = clock
		w.idOffset += next.UnixMicro() - clock.UnixMicro()
	}
}

// queueCounter queues the statement that stores this write's last position and its time in a log's counter.
func (w *logWriter) queueCounter(log Log) {
	w.writes.Queue(`UPDATE logs SET position = $1, last_at = $2, id_offset = $3 WHERE name = $4`,
		w.position, w.now, w.idOffset, string(log))
}

// nextPosition takes the log's next position.
func (w *logWriter) nextPosition() int64 {
	w.position++
	return w.position
}

// endFrozenWriter frees a log whose writer has stopped in the middle of a COPY or an answer, where none of Postgres's
// timeouts applies.
func (s *Store) endFrozenWriter(ctx context.Context, log Log) error {
	_, err := s.db.ExecContext(ctx, `
		SELECT pg_terminate_backend(pid) FROM logs JOIN pg_stat_activity ON backend_xid = logs.xmax
		WHERE name = ? AND wait_event_type = 'Client' AND query_start < now() - interval '5 seconds'`, log)
	return failed("end a frozen writer", err)
}
