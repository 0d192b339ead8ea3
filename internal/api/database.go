// Package api holds what every subject's service and every transport share:
// calls to the database, errors, input checks, paging, idempotency keys and streams of a log.
package api

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/internal/api/requestid"
	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/models"
)

// CallTimeout bounds one use of the database, the wait for a connection included.
const CallTimeout = 30 * time.Second

// PoolSize is how many connections the pool for requests needs. One is for link writes and one for audited
// transactions, so that neither ever waits for a read. All other calls share the rest.
const PoolSize = sharedConnections + 2

const (
	sharedConnections       = 11
	connectionsPerWorkspace = 7
	reservedConnections     = 2
)

// These limit how many subscribers that have fallen behind may read a log's table at once.
const (
	maxCatchingUp          = 3
	catchingUpPerWorkspace = 2
)

// DatabaseConfig is what a Database is made from.
type DatabaseConfig struct {
	// Store is the pool for requests.
	Store *store.Store
	// Background is the pool for work that no request waits for.
	Background *store.Store
	// Reads is a read replica for statistics and exports, or nil.
	Reads *store.Store
	// Monitor knows whether the database is up, and where its logs end.
	Monitor *feed.Monitor
	// Sealer writes the cursors and ids that come from counters.
	Sealer *cursor.Sealer
	Log    *slog.Logger
}

// Database is the services' way to the store. It adds timeouts, and errors that a caller may see.
// A process has one, so that all subjects share its semaphores.
type Database struct {
	DatabaseConfig

	// connections has a unit for each of the pool's shared connections.
	connections *fair.Semaphore
	// linkWrites lets one write at a time wait for the link log's lock, and audited does so for the lock of audited
	// transactions. The others hold no connection.
	linkWrites *fair.Semaphore
	audited    *fair.Semaphore
	// catchingUp keeps subscribers that have fallen behind from taking their workspace's connections.
	catchingUp *fair.Semaphore
	replica    readReplica
}

// NewDatabase makes a process's Database.
func NewDatabase(config DatabaseConfig) *Database {
	return &Database{
		DatabaseConfig: config,
		connections: fair.NewSemaphore(fair.Limits{
			Total:        sharedConnections,
			PerWorkspace: connectionsPerWorkspace,
			Reserved:     reservedConnections,
		}),
		linkWrites: fair.NewSemaphore(fair.OneAtATime()),
		audited:    fair.NewSemaphore(fair.OneAtATime()),
		catchingUp: fair.NewSemaphore(fair.Limits{Total: maxCatchingUp, PerWorkspace: catchingUpPerWorkspace}),
	}
}

// hasConnectionKey marks the context of work that has been given its part of the pool.
type hasConnectionKey struct{}

// Run waits until ctx's workspace may use a connection, calls work with a timeout, and turns its failure into a
// *models.Error. An unexpected failure is logged, and the caller gets only the request's id.
func (db *Database) Run(ctx context.Context, work func(context.Context) error) error {
	// A call inside another does not wait again, since calls that wait while they hold a connection can deadlock.
	if ctx.Value(hasConnectionKey{}) != nil {
		return db.guard(ctx, work)
	}
	return db.runWithin(ctx, db.connections, work)
}

// RunLinkWrite is Run for work that takes the link log's lock. A process runs one at a time, and workspaces take turns.
func (db *Database) RunLinkWrite(
	ctx context.Context,
	workspaceID models.WorkspaceID,
	work func(context.Context) error,
) error {
	defer db.Monitor.ExpectChange()
	return db.runWithin(fair.WithWorkspace(ctx, workspaceID), db.linkWrites, work)
}

// RunAudited is Run for an audited transaction. A process runs one at a time, and workspaces take turns.
func (db *Database) RunAudited(ctx context.Context, work func(context.Context) error) error {
	defer db.Monitor.ExpectChange()
	return db.runWithin(ctx, db.audited, work)
}

// runWithin runs work on one of the connections that a semaphore stands for.
func (db *Database) runWithin(
	ctx context.Context,
	connections *fair.Semaphore,
	work func(context.Context) error,
) error {
	return db.guard(ctx, func(ctx context.Context) error {
		slot, err := connections.Acquire(ctx)
		if err != nil {
			return err
		}
		defer slot.Release()
		return work(context.WithValue(ctx, hasConnectionKey{}, true))
	})
}

// guard gives work its timeout, and turns its failure into a *models.Error.
func (db *Database) guard(ctx context.Context, work func(context.Context) error) error {
	err := db.Monitor.Guard(ctx, CallTimeout, work)
	if err == nil {
		return nil
	}
	if coded, ok := errors.AsType[*models.Error](err); ok {
		return coded
	}
	if errors.Is(err, feed.ErrDown) || store.IsOutage(err) {
		return Unavailable()
	}
	db.Log.ErrorContext(ctx, "a call to the database failed", "error", err)
	if damage, ok := errors.AsType[*block.DamageError](err); ok {
		return damagedClicks(ctx, damage)
	}
	return requestid.InternalError(ctx)
}

// damagedClicks tells a caller which times to leave out. A cursor can lead to another workspace's block, whose times
// the caller must not learn.
func damagedClicks(ctx context.Context, damage *block.DamageError) *models.Error {
	cause := "Some stored clicks are damaged"
	if fair.WorkspaceOf(ctx) == damage.Block.WorkspaceID {
		cause = "The stored clicks " + damage.Block.Times() + " are damaged"
	}
	err := requestid.InternalError(ctx)
	const effect = ", and no answer is given without them. Running waypost doctor shows what to do. "
	err.Message = cause + effect + err.Message
	return err
}

// Query is Run for work that returns a value.
func Query[T any](ctx context.Context, db *Database, work func(context.Context) (T, error)) (T, error) {
	var result T
	err := db.Run(ctx, func(ctx context.Context) error {
		var err error
		result, err = work(ctx)
		return err
	})
	return result, err
}

// WriteLinks runs work in a transaction that holds the link log's lock, and commits if work returns nil.
func (db *Database) WriteLinks(
	ctx context.Context,
	workspaceID models.WorkspaceID,
	needs store.Needs,
	work func(context.Context, *store.LinkWriter) error,
) error {
	needs.Domains = db.Monitor.Domains()
	return db.RunLinkWrite(ctx, workspaceID, func(ctx context.Context) error {
		return db.Store.WriteLinks(ctx, workspaceID, needs, func(writer *store.LinkWriter) error {
			return work(ctx, writer)
		})
	})
}
