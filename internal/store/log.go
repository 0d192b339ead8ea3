package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/schema"
)

// Log names one of the ordered logs.
type Log string

// The ordered logs.
const (
	LinkLog  Log = "links"
	ClickLog Log = "clicks"
)

// Head is the last committed position of a log. Positions compare only within one epoch.
type Head struct {
	Epoch    int64
	Position int64
}

// Heads reads the head of every log.
func (s *Store) Heads(ctx context.Context) (links, clicks Head, err error) {
	err = s.db.NewRaw(`SELECT l.epoch, l.position, c.epoch, c.position FROM logs l, logs c WHERE l.name = ? AND c.name = ?`, LinkLog, ClickLog).
		Scan(ctx, &links.Epoch, &links.Position, &clicks.Epoch, &clicks.Position)
	return links, clicks, failed("read the logs' heads", err)
}

// beginSQL makes each statement see all that committed before it, and ends the
// transaction of a frozen replica before the others give up waiting for its lock.
const beginSQL = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s';`

const lockNotAvailable = "55P03"

const writeLimitsSQL = `SET LOCAL lock_timeout = '10s'; SET LOCAL statement_timeout = '15s';`

// logWriter is a transaction that holds a log's counter, and is therefore that log's only writer.
// Writes that need no answer are queued, and travel with the commit in one round trip.
type logWriter struct {
	db   *bun.DB
	conn bun.Conn
	// position is the last one taken.
	position int64
	now      time.Time
	queued   []byte
	err      error
}

// writeLog runs work while holding the log's counter. It commits if work queued anything and returned nil.
func (s *Store) writeLog(ctx context.Context, log Log, work func(*logWriter) error) error {
	err := s.inTransaction(ctx, func(conn bun.Conn) error {
		w := &logWriter{db: s.db, conn: conn}
		if err := w.lock(ctx, log); err != nil {
			return failed("lock the log of "+string(log), err)
		}
		if err := work(w); err != nil || len(w.queued) == 0 {
			return errors.Join(err, w.err)
		}
		w.queue(conn.NewRaw(`UPDATE logs SET position = ?, last_at = ? WHERE name = ?`, w.position, w.now, log))
		if w.err != nil {
			return w.err
		}
		_, err := conn.Conn.ExecContext(ctx, string(w.queued)+"COMMIT")
		return failed("commit to the log of "+string(log), err)
	})
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok && answer.Code == lockNotAvailable {
		err = errors.Join(err, s.endFrozenWriter(ctx, log))
	}
	return err
}

// endFrozenWriter frees a log whose writer stopped in the middle of a COPY or an answer, where no timeout of Postgres's applies.
func (s *Store) endFrozenWriter(ctx context.Context, log Log) error {
	_, err := s.db.ExecContext(ctx, `
		SELECT pg_terminate_backend(pid) FROM logs JOIN pg_stat_activity ON backend_xid = logs.xmax
		WHERE name = ? AND wait_event_type = 'Client' AND query_start < now() - interval '5 seconds'`, log)
	return failed("end a frozen writer", err)
}

func (w *logWriter) lock(ctx context.Context, log Log) error {
	return withPgx(w.conn, func(conn *pgx.Conn) error {
		results, err := conn.PgConn().Exec(ctx, beginSQL+writeLimitsSQL+`
			SELECT position, (extract(epoch FROM greatest(clock_timestamp(), last_at + interval '1 microsecond')) * 1000000)::bigint
			FROM logs WHERE name = '`+string(log)+`' FOR NO KEY UPDATE`).ReadAll()
		if err != nil {
			return err
		}
		rows := results[len(results)-1].Rows
		if len(rows) != 1 {
			return errors.New("its counter row is missing")
		}
		position, positionErr := strconv.ParseInt(string(rows[0][0]), 10, 64)
		micros, timeErr := strconv.ParseInt(string(rows[0][1]), 10, 64)
		w.position, w.now = position, time.UnixMicro(micros).UTC()
		return errors.Join(positionErr, timeErr)
	})
}

func (w *logWriter) nextPosition() int64 {
	w.position++
	return w.position
}

func (w *logWriter) queue(query schema.QueryAppender) {
	if w.err == nil {
		w.queued, w.err = query.AppendQuery(w.db.QueryGen(), w.queued)
		w.queued = append(w.queued, ';')
	}
}

// inTransaction lends a connection to work, which begins and commits by itself so as to
// save round trips. A transaction that work leaves open is rolled back.
func (s *Store) inTransaction(ctx context.Context, work func(bun.Conn) error) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return failed("connect", err)
	}
	defer func() {
		_ = withPgx(conn, func(raw *pgx.Conn) error {
			if raw.IsClosed() || raw.PgConn().TxStatus() == 'I' {
				return nil
			}
			if _, err := raw.Exec(ctx, "ROLLBACK"); err != nil {
				// Closing the connection rolls back too, and frees the locks at once.
				return raw.Close(ctx)
			}
			return nil
		})
		_ = conn.Close()
	}()
	return work(conn)
}

func withPgx(conn bun.Conn, work func(*pgx.Conn) error) error {
	return conn.Raw(func(driverConn any) error {
		adapter, ok := driverConn.(*stdlib.Conn)
		if !ok {
			return errors.New("the driver is not pgx")
		}
		return work(adapter.Conn())
	})
}
