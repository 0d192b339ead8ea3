package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/store/managed"
)

// emptyDatabase is the database that Postgres copies to make an empty one.
const emptyDatabase = "template1"

// postgresDir is the folder of Postgres's data and of its socket.
func (b *benchmark) postgresDir() string { return filepath.Join(b.dir, "postgres") }

func (b *benchmark) databaseURL(name string) string {
	query := url.Values{"host": {b.postgresDir()}}
	return fmt.Sprintf("postgres://%s@/%s?%s", managed.Superuser, name, query.Encode())
}

func quoted(name string) string { return pgx.Identifier{name}.Sanitize() }

func (b *benchmark) hasDatabase(ctx context.Context, name string) (bool, error) {
	var exists bool
	err := b.admin.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, name).Scan(&exists)
	return exists, err
}

// copyDatabase makes a database from another. It first removes what an earlier instance of that name has left.
func (b *benchmark) copyDatabase(ctx context.Context, from, to string) error {
	if err := b.removeData(ctx, to); err != nil {
		return err
	}
	_, err := b.admin.Exec(ctx, "CREATE DATABASE "+quoted(to)+" STRATEGY FILE_COPY TEMPLATE "+quoted(from))
	return err
}

// removeData removes the database and the data folder of an instance that is not running, if they exist.
func (b *benchmark) removeData(ctx context.Context, name string) error {
	if _, err := b.admin.Exec(ctx, "DROP DATABASE IF EXISTS "+quoted(name)+" WITH (FORCE)"); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(b.dir, name))
}

func (b *benchmark) databaseBytes(ctx context.Context, name string) (float64, error) {
	var size float64
	err := b.admin.QueryRow(ctx, `SELECT pg_database_size($1::name)`, name).Scan(&size)
	return size, err
}

// usage is what an instance and Postgres have used. Postgres's part includes that of other instances, which are idle.
type usage struct {
	at       time.Time
	server   time.Duration
	postgres time.Duration
	walBytes float64
	// wholePages counts the pages that the WAL holds whole, as it does at a page's first change after a checkpoint.
	wholePages float64
	// writes counts the transactions that have written.
	writes float64
}

func (b *benchmark) readUsage(ctx context.Context, server *instance) (usage, error) {
	const query = `
		SELECT pg_current_wal_insert_lsn() - '0/0',
			(SELECT wal_fpi FROM pg_stat_wal),
			pg_snapshot_xmax(pg_current_snapshot())::text::bigint,
			split_part(pg_read_file('postmaster.pid'), E'\n', 1)::integer`

	used := usage{at: time.Now(), server: processorTime(server.pid())}
	var postmaster int
	err := b.admin.QueryRow(ctx, query).Scan(&used.walBytes, &used.wholePages, &used.writes, &postmaster)
	if err != nil {
		return used, err
	}
	used.postgres = processorTime(postmaster)
	return used, nil
}

// cost is what a piece of work took.
type cost struct {
	took time.Duration
	// processor is the time of the server and of Postgres together.
	processor  time.Duration
	walBytes   float64
	wholePages float64
	writes     float64
}

func (b *benchmark) costOf(ctx context.Context, server *instance, work func() error) (cost, error) {
	before, err := b.readUsage(ctx, server)
	if err != nil {
		return cost{}, err
	}
	if err := work(); err != nil {
		return cost{}, err
	}
	after, err := b.readUsage(ctx, server)
	return cost{
		took:       after.at.Sub(before.at),
		processor:  after.server - before.server + after.postgres - before.postgres,
		walBytes:   after.walBytes - before.walBytes,
		wholePages: after.wholePages - before.wholePages,
		writes:     after.writes - before.writes,
	}, err
}

// costOfRest leaves an instance alone for a time.
func (b *benchmark) costOfRest(ctx context.Context, server *instance, length time.Duration) (cost, error) {
	return b.costOf(ctx, server, func() error {
		pause(ctx, length)
		return nil
	})
}

// settle waits until an instance and Postgres have next to nothing to do.
func (b *benchmark) settle(ctx context.Context, server *instance) error {
	return waitUntil(ctx, "the server and Postgres are idle", func() (bool, error) {
		rest, err := b.costOfRest(ctx, server, 250*time.Millisecond)
		return rest.processor < rest.took/5, err
	})
}
