package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/uptrace/bun"
)

const (
	oldestPostgres = 15

	// migrationLock is the advisory lock that lets one process at a time set the database up. It is "waypost" in ASCII.
	migrationLock = 0x776179706f7374

	migrationAttempts = 3
	// migrationPause lets the running servers catch up with the calls that a failed attempt held back.
	migrationPause = 2 * time.Second
)

// Migrate brings the schema up to date in one transaction, and then builds its concurrent indexes.
// Of several processes that start together, one migrates while the others wait.
//
// An upgrade has four steps, during all of which running servers go on redirecting their cached links:
//
//  1. It waits for a running backup and for vacuum, which holds up no server.
//  2. It locks the tables that the migrations state. Writes, and reads of those tables, wait behind it for at most
//     0.4 s. If a long transaction, such as an export, is in the way, it gives up, lets them catch up, and tries again.
//  3. It runs the SQL and commits. The same calls wait for that too, so it must rewrite no large table.
//  4. It builds the concurrent indexes, which holds up nobody else. The next start mends a build that was interrupted.
func (s *Store) Migrate(ctx context.Context) error { return s.MigrateThrough(ctx, Migrations()) }

// MigrateThrough migrates as a release with the given migrations would. If running servers keep it from getting its
// locks, it fails with an error for which IsOutage is true, and can be called again.
func (s *Store) MigrateThrough(ctx context.Context, migrations []Migration) error {
	if _, err := s.checkServer(ctx); err != nil {
		return err
	}

	for attempt := 1; ; attempt++ {
		err := s.inSetUp(ctx, func(conn bun.Conn) error { return migrate(ctx, conn, migrations) })
		if err == nil {
			return s.buildConcurrentIndexes(ctx, migrations)
		}
		if !isContention(err) || attempt == migrationAttempts {
			return err
		}

		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(migrationPause):
		}
	}
}

// migrate runs the migrations that the database lacks, inside the set-up's transaction.
func migrate(ctx context.Context, conn bun.Conn, migrations []Migration) error {
	format, err := readFormat(ctx, conn)
	if err != nil {
		return err
	}
	if err := checkFormat("the database has format", format, len(migrations)); err != nil {
		return err
	}

	pending := migrations[format:]
	if len(pending) == 0 {
		return nil
	}
	if format == 0 {
		// Nobody uses an empty database, and its indexes take no time to build.
		return applyMigrations(ctx, conn, format, pending)
	}

	pending, err = withoutConcurrentIndexes(pending)
	if err != nil {
		return err
	}
	if err := lockTables(ctx, conn, tablesToLock(pending)); err != nil {
		return err
	}
	return applyMigrations(ctx, conn, format, pending)
}

// tablesToLock lists the tables that the pending migrations state, but for those that one of them has yet to create.
func tablesToLock(pending []Migration) []string {
	newTables := tablesMadeBy(pending)

	var tables []string
	for _, migration := range pending {
		for _, table := range migration.Locks {
			if !slices.Contains(newTables, table) && !slices.Contains(tables, table) {
				tables = append(tables, table)
			}
		}
	}

	place := func(table string) int {
		if i := slices.Index(lockOrder, table); i >= 0 {
			return i
		}
		return len(lockOrder)
	}
	slices.SortStableFunc(tables, func(a, b string) int { return place(a) - place(b) })
	return append(tables, "waypost_migrations")
}

// lockOrder has the tables that one query reads together, in the order in which it does. An upgrade locks them in the
// same order, and all others after them. Otherwise that query and the upgrade would wait for each other, and the
// upgrade would give up.
var lockOrder = []string{
	"clicks", "logs", "instance", "sign_ins", "accounts", "links", "tags", "click_counts", "click_limits",
}

// lockTables takes all of a migration's locks before it begins, or fails soon. The previous release is serving
// meanwhile, and whoever waits for a table's lock makes all later calls on that table wait too.
func lockTables(ctx context.Context, conn bun.Conn, tables []string) error {
	names := identifiers(tables...)

	// These two locks hold up no server. The first waits for backups, and the second makes autovacuum give way.
	_, err := conn.ExecContext(ctx, `
		SET LOCAL lock_timeout = '1500ms';
		LOCK TABLE waypost_migrations IN EXCLUSIVE MODE;
		LOCK TABLE `+names+` IN SHARE UPDATE EXCLUSIVE MODE`)
	if err != nil {
		return failed("a migration waits for a backup or for maintenance", err)
	}

	// The logs' counters come first, so that writers queue there and hold nothing else. That also keeps links, clicks
	// and accounts still for a migration that only reads them. Both waits together are shorter than the second after
	// which Postgres looks for a deadlock, so Postgres never ends a server's call to resolve one.
	_, err = conn.ExecContext(ctx, `
		SET LOCAL statement_timeout = '400ms';
		LOCK TABLE logs IN EXCLUSIVE MODE;
		LOCK TABLE `+names+` IN ACCESS EXCLUSIVE MODE;
		SET LOCAL statement_timeout = 0;
		SET LOCAL lock_timeout = '400ms'`)
	return failed("a migration waits for a long transaction", err)
}

// applyMigrations runs the pending migrations on a database that has the given format, and records each.
func applyMigrations(ctx context.Context, conn bun.Conn, format int, pending []Migration) error {
	_, err := conn.ExecContext(ctx, `
		CREATE TABLE IF NOT EXISTS waypost_migrations (
			version integer PRIMARY KEY,
			applied_at timestamptz NOT NULL DEFAULT now()
		)`)
	if err != nil {
		return failed("make the table of migrations", err)
	}

	for i, migration := range pending {
		// The script goes past Bun, which would take a question mark in it for a placeholder.
		if _, err := conn.Conn.ExecContext(ctx, migration.SQL); err != nil {
			return failed("apply "+migration.Name, err)
		}

		version := format + i + 1
		if _, err := conn.ExecContext(ctx, `INSERT INTO waypost_migrations (version) VALUES (?)`, version); err != nil {
			return failed("apply "+migration.Name, err)
		}
	}

	return makePrivate(ctx, conn, tablesToMakePrivate(format, pending)...)
}

// inSetUp runs work in a transaction that no other starting process can be in, and commits it if work succeeds.
func (s *Store) inSetUp(ctx context.Context, work func(bun.Conn) error) error {
	return s.inTransaction(ctx, func(conn bun.Conn) error {
		_, err := conn.ExecContext(ctx, beginSQL+`;
			SET LOCAL idle_in_transaction_session_timeout = '5s';
			SELECT pg_advisory_xact_lock(?)`, migrationLock)
		if err != nil {
			return err
		}

		if err := work(conn); err != nil {
			return err
		}

		_, err = conn.ExecContext(ctx, "COMMIT")
		return err
	})
}

// checkServer returns the major version of Postgres. It fails if the version or the encoding does not suit Waypost.
func (s *Store) checkServer(ctx context.Context) (int, error) {
	var major int
	var encoding string
	err := s.db.NewRaw(`SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding')`).
		Scan(ctx, &major, &encoding)
	if err != nil {
		return 0, failed("reach the database", err)
	}

	if major < oldestPostgres {
		return 0, fmt.Errorf("the database is Postgres %d; Waypost needs %d or later", major, oldestPostgres)
	}
	if encoding != "UTF8" {
		return 0, fmt.Errorf("the database's encoding is %s; create one with ENCODING 'UTF8'", encoding)
	}
	return major, nil
}
