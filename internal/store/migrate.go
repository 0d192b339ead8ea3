package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/uptrace/bun"
)

// A migration's number is its place in name order. A released file is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

const (
	oldestPostgres = 15
	// migrationLock is "waypost" in ASCII.
	migrationLock = 0x776179706f7374
)

// Migrate brings the schema up to date in one transaction. Processes that start together take turns.
func (s *Store) Migrate(ctx context.Context) error {
	if err := s.checkServer(ctx); err != nil {
		return err
	}
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	return s.inSetUp(ctx, func(conn bun.Conn) error {
		if _, err := conn.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS waypost_migrations (
			version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`); err != nil {
			return failed("make the table of migrations", err)
		}
		var applied int
		if err := conn.NewRaw(`SELECT coalesce(max(version), 0) FROM waypost_migrations`).Scan(ctx, &applied); err != nil {
			return failed("read the database's format", err)
		}
		if applied > len(files) {
			return fmt.Errorf("the database has format %d, and this Waypost knows only up to %d; run a newer Waypost", applied, len(files))
		}
		for done, file := range files[applied:] {
			if err := apply(ctx, conn, file, applied+done+1); err != nil {
				return failed("apply "+file, err)
			}
		}
		return nil
	})
}

// inSetUp runs work in a transaction that no other starting process can be in.
func (s *Store) inSetUp(ctx context.Context, work func(bun.Conn) error) error {
	return s.inTransaction(ctx, func(conn bun.Conn) error {
		_, err := conn.ExecContext(ctx, beginSQL+`; SET LOCAL idle_in_transaction_session_timeout = '5s'; SELECT pg_advisory_xact_lock(?)`, migrationLock)
		if err == nil {
			err = work(conn)
		}
		if err == nil {
			_, err = conn.ExecContext(ctx, "COMMIT")
		}
		return err
	})
}

func apply(ctx context.Context, conn bun.Conn, file string, version int) error {
	script, err := migrations.ReadFile(file)
	if err != nil {
		return err
	}
	if _, err := conn.Conn.ExecContext(ctx, string(script)); err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, `INSERT INTO waypost_migrations (version) VALUES (?)`, version)
	return err
}

func (s *Store) checkServer(ctx context.Context) error {
	var major int
	var encoding string
	err := s.db.NewRaw(`SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding')`).
		Scan(ctx, &major, &encoding)
	switch {
	case err != nil:
		return failed("reach the database", err)
	case major < oldestPostgres:
		return fmt.Errorf("the database is Postgres %d; Waypost needs %d or later", major, oldestPostgres)
	case encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s; create one with ENCODING 'UTF8'", encoding)
	}
	return nil
}
