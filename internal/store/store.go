// Package store holds all of Waypost's SQL: queries, row types and migrations.
//
// A file's prefix names the subject that it serves, such as link_ or click_. The files without one are what all
// subjects stand on: the pool, transactions, the ordered logs, migrations and backups.
//
// So that it works behind a transaction pooler, the store uses no LISTEN and no lock that outlives a transaction,
// and it names no statement when it finds a pooler.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/models"
)

// These are the ids of the rows that the first migration makes.
const (
	DefaultWorkspace models.WorkspaceID = 1
	DefaultDomain    int64              = 1
)

const connectTimeout = 5 * time.Second

// Store is a pool of connections to the database.
type Store struct {
	Queries
	db       *bun.DB
	catalogs catalogCache

	clickCache *ClickCache
	// replacedRows counts the rows of the blocks that were replaced since the last vacuum.
	replacedRows atomic.Int64
}

// Open makes a pool of at most so many connections, to whichever of the URL's hosts is the primary.
// It connects on first use, so it fails only for a malformed URL.
func Open(url string, connections int) (*Store, error) { return open(url, connections, true) }

// OpenReplica makes a pool for reading, which accepts any of the URL's hosts, standby or not.
func OpenReplica(url string, connections int) (*Store, error) { return open(url, connections, false) }

func open(url string, connections int, needsPrimary bool) (*Store, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's message can quote the password.
		return nil, errors.New("the database URL is not of the form postgres://user:password@host:5432/database")
	}
	if hasStrayPassword(url, config) {
		return nil, errors.New("the database URL has an @ or a / in its user name or password; " +
			"write those as %40 and %2F")
	}

	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "waypost"
	}
	// Bun quotes values itself, which is safe only under these two settings.
	config.RuntimeParams["standard_conforming_strings"] = "on"
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["DateStyle"] = "ISO"

	pool := sql.OpenDB(newMultiHostConnector(config, needsPrimary))
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	pool.SetConnMaxIdleTime(5 * time.Minute)

	db := bun.NewDB(pool, pgdialect.New())
	return &Store{
		Queries:    Queries{db: db},
		db:         db,
		catalogs:   newCatalogCache(),
		clickCache: NewClickCache(defaultClickCacheBytes),
	}, nil
}

// hasStrayPassword reports whether the parser took the end of a password for the host or the database, as it does
// after an unescaped @ or /. An error message would then put that part in the log.
func hasStrayPassword(url string, config *pgx.ConnConfig) bool {
	for _, host := range hostEntries(config) {
		isSocketFolder := strings.HasPrefix(host.Host, "/")
		if !isSocketFolder && strings.LastIndexByte(host.Host, '@') > 0 {
			return true
		}
	}

	_, afterAt, _ := strings.Cut(config.Database, "@")
	return strings.ContainsAny(afterAt, ":/") && strings.Contains(url, "@"+afterAt)
}

// DropIdleConnections makes the next calls connect anew, so that they find the database after a failover.
func (s *Store) DropIdleConnections() {
	s.db.SetMaxIdleConns(0)
	s.db.SetMaxIdleConns(s.db.Stats().MaxOpenConnections)
}

// Close ends the pool's connections.
func (s *Store) Close() error { return s.db.Close() }

// Instance describes the database as a whole.
type Instance struct {
	ID int64
	// Secret is 32 random bytes that never change.
	Secret []byte

	// The first release's cursors and ids were not sealed. Clients may hold them up to these positions and this id.
	UnsealedLinks       int64
	UnsealedClicks      int64
	UnsealedAuditEvents int64
}

// Sealer returns what writes and reads the instance's cursors.
func (i Instance) Sealer() *cursor.Sealer {
	unsealed := cursor.Unsealed{Links: i.UnsealedLinks, Clicks: i.UnsealedClicks, AuditEvents: i.UnsealedAuditEvents}
	return cursor.NewSealer(i.Secret, unsealed)
}

// Instance reads the database's identity.
func (s *Store) Instance(ctx context.Context) (Instance, error) {
	var instance Instance
	err := s.db.NewRaw(`
		SELECT id, secret, unsealed_links, unsealed_clicks, unsealed_audit_events FROM instance`).
		Scan(ctx, &instance)
	return instance, failed("read the instance", err)
}

// Prune removes the bookkeeping that has outlived its use.
func (s *Store) Prune(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, `
		DELETE FROM idempotency_keys WHERE expires_at < now();`+
		pruneJobsSQL+
		pruneClickFormsSQL+pruneJournalLagsSQL+pruneReceiptsSQL+pruneSessionsSQL+pruneTokensSQL+pruneDeliveriesSQL)
	return failed("prune", err)
}

// failed puts the action before an error's message, and returns nil for nil.
func failed(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", action, err)
}
