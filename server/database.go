package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/internal/store/managed"
	"github.com/waypost/waypost/models"
)

// These are the sizes of the pools, besides that of the API. The manual states their sum.
const (
	monitorConnections = 1
	// visitConnections is one each for the ingester, the click limits, and the cache's loader and follower.
	// The cache's warm-up and the note of the journal's lag seldom run, and borrow one of those.
	visitConnections = 4
	// backgroundConnections is one each for the work that can take long: maintaining the clicks, building the search
	// index, and giving back the room of erased links. The other two are for short queries: those of the webhooks,
	// of the watch on sockets' rights, and of the look for long jobs.
	backgroundConnections = 5
	// readConnections is one for each report that may run at once, and three for exports.
	readConnections = 8
)

const (
	connectRetryInterval  = 500 * time.Millisecond
	fullDiskRetryInterval = 5 * time.Second
	waitLogInterval       = 10 * time.Second
)

// database is the server's pools of connections. Each kind of work has its own, so that none can starve another.
type database struct {
	api *store.Store
	// monitor is only for the monitor, which would take a long wait for a connection as an outage.
	monitor *store.Store
	// visits is for redirecting and for storing clicks.
	visits     *store.Store
	background *store.Store
	// reads is nil without a read replica.
	reads *store.Store
	// managed is nil with an outside database.
	managed  *managed.Server
	instance store.Instance
}

// open connects to the database, waits until it is up, and migrates it. close must follow, also after an error.
// accept can refuse the database before it is migrated, and so before an empty one is given a new instance.
func (d *database) open(ctx context.Context, s *settings, accept func(context.Context, *store.Store) error) error {
	if err := d.openPools(ctx, s); err != nil {
		return err
	}

	return retryWhileDown(ctx, s.Log, func() (err error) {
		if err := accept(ctx, d.background); err != nil {
			return err
		}
		if err := d.background.Migrate(ctx); err != nil {
			return err
		}
		d.instance, err = d.background.Instance(ctx)
		return err
	})
}

// openPools starts the managed database first, if no other is named.
func (d *database) openPools(ctx context.Context, s *settings) error {
	var err error
	url := s.DatabaseURL
	if url == "" {
		d.managed, err = startManaged(ctx, s)
		if err != nil {
			return err
		}
		url = d.managed.URL()
	}

	// A command such as drain has no setting for this size.
	clickCache := store.NewClickCache(int(max(s.ReportCacheMiB, minCacheMiB) << 20))
	pools := []struct {
		field **store.Store
		size  int
	}{
		{field: &d.api, size: api.PoolSize},
		{field: &d.monitor, size: monitorConnections},
		{field: &d.visits, size: visitConnections},
		{field: &d.background, size: s.backgroundPoolSize()},
	}
	for _, pool := range pools {
		opened, err := store.Open(url, pool.size)
		if err != nil {
			return fmt.Errorf("WAYPOST_DATABASE_URL: %w", err)
		}
		opened.UseClickCache(clickCache)
		*pool.field = opened
	}

	if s.ReadDatabaseURL == "" {
		return nil
	}
	d.reads, err = store.OpenReplica(s.ReadDatabaseURL, readConnections)
	if err != nil {
		return fmt.Errorf("WAYPOST_READ_DATABASE_URL: %w", err)
	}
	d.reads.UseClickCache(clickCache)
	return nil
}

// startManaged waits while the disk is too full for Postgres to start.
func startManaged(ctx context.Context, s *settings) (*managed.Server, error) {
	for {
		postgres, err := managed.Start(ctx, managedDir(s.DataDir), s.Log)
		if !errors.Is(err, managed.ErrDiskFull) {
			return postgres, err
		}
		s.Log.Error("waiting for room on the disk", "error", err)
		if !sleep(ctx, fullDiskRetryInterval) {
			return nil, err
		}
	}
}

func (s *settings) backgroundPoolSize() int {
	if s.linkCheckInterval > 0 {
		return backgroundConnections + 1
	}
	return backgroundConnections
}

// maxConnections is the most that a server opens to the primary.
func (s *settings) maxConnections() int {
	return api.PoolSize + monitorConnections + visitConnections + s.backgroundPoolSize()
}

// newMonitor makes the monitor of all pools to the primary.
func (d *database) newMonitor(ctx context.Context, log *slog.Logger) (*feed.Monitor, error) {
	return feed.NewMonitor(ctx, d.monitor, log, d.api, d.visits, d.background)
}

func (d *database) close() error {
	for _, pool := range []*store.Store{d.api, d.monitor, d.visits, d.background, d.reads} {
		if pool != nil {
			_ = pool.Close() // It fails only for a connection that is broken already.
		}
	}
	if d.managed != nil {
		return d.managed.Stop()
	}
	return nil
}

// retryWhileDown repeats a step of the start while the database is down, or lacks the instance's data.
// Any other error, such as a wrong password, is returned at once.
func retryWhileDown(ctx context.Context, log *slog.Logger, step func() error) error {
	var loggedAt time.Time
	for {
		err := step()
		if !isTemporary(err) || ctx.Err() != nil {
			return err
		}
		if time.Since(loggedAt) > waitLogInterval {
			log.Warn("waiting for the database", "error", err)
			loggedAt = time.Now()
		}
		sleep(ctx, connectRetryInterval)
	}
}

// isTemporary knows an outage both as the store reports it and as a service does.
// Missing data counts too, since a restore can bring it back.
func isTemporary(err error) bool {
	if _, ok := errors.AsType[*missingDataError](err); ok {
		return true
	}
	if apiErr, ok := errors.AsType[*models.Error](err); ok && apiErr.Code == models.Unavailable {
		return true
	}
	return store.IsOutage(err)
}
