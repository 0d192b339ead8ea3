package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
)

// Condition is how a database is set up, as far as any role can see. The doctor reports on it.
type Condition struct {
	// Version is that of Postgres, such as "17.2".
	Version string
	// Format is 0 for a database that Waypost has yet to fill.
	Format int
	// CanCreate is whether the role may make tables.
	CanCreate bool

	// Fsync and SynchronousCommit are Postgres's settings of those names.
	Fsync             bool
	SynchronousCommit string
	// Standbys counts the standbys that are connected.
	Standbys int
	// HasSynchronousStandbys is whether a commit is set to wait for a standby.
	HasSynchronousStandbys bool

	// ConnectionLimit is the lowest of the server's, the database's and the role's.
	ConnectionLimit int
	// IsPooled is whether a pooler, such as PgBouncer, stands between Waypost and Postgres.
	IsPooled bool

	// ClockAhead is how far the database's clock is ahead of this machine's, at the least. It is negative if behind.
	ClockAhead time.Duration
}

const conditionSQL = `
	SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
		coalesce(has_schema_privilege(current_schema(), 'CREATE'), false) AS can_create,
		current_setting('fsync')::boolean AS fsync,
		current_setting('synchronous_commit') AS synchronous_commit,
		(SELECT count(*) FROM pg_stat_replication) AS standbys,
		current_setting('synchronous_standby_names') <> '' AS has_synchronous_standbys,
		CASE WHEN r.rolsuper THEN current_setting('max_connections')::int ELSE least(
			current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int,
			nullif(d.datconnlimit, -1),
			nullif(r.rolconnlimit, -1)
		) END AS connection_limit
	FROM pg_database d, pg_roles r
	WHERE d.datname = current_database() AND r.rolname = session_user`

// Examine reads the database's condition, and changes nothing. It fails for a server that Migrate would refuse.
func (s *Store) Examine(ctx context.Context) (Condition, error) {
	var condition Condition
	if _, err := s.checkServer(ctx); err != nil {
		return condition, err
	}

	err := s.inTransaction(ctx, func(conn bun.Conn) error { return condition.read(ctx, conn) })
	return condition, failed("examine the database", err)
}

func (c *Condition) read(ctx context.Context, conn bun.Conn) error {
	if err := conn.NewRaw(conditionSQL).Scan(ctx, c); err != nil {
		return err
	}

	format, err := readFormat(ctx, conn)
	if err != nil {
		return err
	}
	c.Format = format

	return withPgx(conn, func(raw *pgx.Conn) error {
		c.IsPooled = raw.PgConn().CustomData()[isDirect] != true
		c.ClockAhead, err = clockAhead(ctx, raw)
		return err
	})
}

// clockAhead compares the database's clock with this machine's. It leaves out the time that the query took, so that
// a slow network is not taken for a wrong clock.
func clockAhead(ctx context.Context, conn *pgx.Conn) (time.Duration, error) {
	var databaseTime time.Time
	askedAt := time.Now()
	if err := conn.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&databaseTime); err != nil {
		return 0, err
	}
	answeredAt := time.Now()

	switch {
	case databaseTime.After(answeredAt):
		return databaseTime.Sub(answeredAt), nil
	case databaseTime.Before(askedAt):
		return databaseTime.Sub(askedAt), nil
	default:
		return 0, nil
	}
}

// InstanceInAnyFormat reads the part of Instance that every released format has, so it works before Migrate.
func (s *Store) InstanceInAnyFormat(ctx context.Context) (Instance, error) {
	var instance Instance
	err := s.db.NewRaw(`SELECT id, secret FROM instance`).Scan(ctx, &instance)
	return instance, failed("read the instance", err)
}
