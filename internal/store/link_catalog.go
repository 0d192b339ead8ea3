package store

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
	"golang.org/x/sync/semaphore"

	"github.com/waypost/waypost/internal/link/catalog"
	"github.com/waypost/waypost/internal/memo"
	"github.com/waypost/waypost/models"
)

const (
	// maxCatalogBytes bounds the catalogs of all workspaces together.
	maxCatalogBytes = 256 << 20
	// maxCatalogLinks is as many links as fit into that, with room to grow.
	maxCatalogLinks = 8_000_000
)

// errNoCatalog means that a workspace's catalog would be too large.
var errNoCatalog = errors.New("the workspace has too many links for a catalog")

// catalogCache has the catalogs of the workspaces that use them most.
type catalogCache = memo.Cache[models.WorkspaceID, *cachedCatalog]

func newCatalogCache() catalogCache {
	const emptyBytes = 1024
	return memo.NewWeighed(maxCatalogBytes, func(_ models.WorkspaceID, cached *cachedCatalog) int {
		return emptyBytes + int(cached.bytes.Load())
	})
}

// cachedCatalog is a workspace's catalog, and how far it has followed the database.
type cachedCatalog struct {
	workspaceID models.WorkspaceID
	// bytes is what the cache was last told that the catalog takes.
	bytes atomic.Int64

	// lock guards the fields below.
	lock *semaphore.Weighted
	// catalog is nil until it has been loaded.
	catalog *catalog.Catalog
	history databaseHistory
	// linkPosition is the position of LinkLog that the catalog's links are level with.
	linkPosition int64
	counts       followedCounts
	// tooManyLinks is a number of links at which the catalog turned out too large, or 0.
	tooManyLinks int64
}

func newCachedCatalog(workspaceID models.WorkspaceID) *cachedCatalog {
	return &cachedCatalog{workspaceID: workspaceID, lock: semaphore.NewWeighted(1)}
}

// databaseHistory changes whenever links may have changed without an entry in the link log.
type databaseHistory struct {
	// epoch changes with a restore.
	epoch int64
	// startedAt is when Postgres started. A database cannot go back in time without a start or a failover.
	startedAt int64
	// mendedOffset changes when RepairLinkTimes moves links' times.
	mendedOffset int64
}

// catalogState is where the database stands in a snapshot.
type catalogState struct {
	history   databaseHistory
	positions countPositions
	// links is the number of the workspace's links, those in the trash too.
	links int64
}

// withCatalog runs work on a snapshot, with a workspace's catalog that is level with that snapshot. Its click counts
// are level only if needsClicks is set. It fails with errNoCatalog for a workspace that is too large.
func (s *Store) withCatalog(
	ctx context.Context, workspaceID models.WorkspaceID, needsClicks bool, work func(bun.Conn, *catalog.Catalog) error,
) error {
	cached := s.catalogs.Obtain(workspaceID, func() *cachedCatalog { return newCachedCatalog(workspaceID) })
	// The lock comes first, so that those who wait hold no connection, and no snapshot is older than the catalog.
	if err := cached.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer cached.lock.Release(1)
	defer s.weighCatalog(cached)

	return s.inTransaction(ctx, func(conn bun.Conn) error {
		state, err := beginCatalogSnapshot(ctx, conn, workspaceID)
		if err != nil {
			return failed("begin to read links", err)
		}
		err = withPgx(conn, func(raw *pgx.Conn) error {
			if err := cached.followLinks(ctx, raw, state); err != nil || !needsClicks {
				return err
			}
			return cached.followClicks(ctx, raw, state.positions)
		})
		if err != nil {
			return failed("read the catalog of links", err)
		}
		return work(conn, cached.catalog)
	})
}

// weighCatalog tells the cache of a change in a catalog's size.
func (s *Store) weighCatalog(cached *cachedCatalog) {
	var bytes int64
	if cached.catalog != nil {
		bytes = int64(cached.catalog.Bytes() + cached.counts.bytes())
	}
	if cached.bytes.Swap(bytes) != bytes {
		s.catalogs.Set(cached.workspaceID, cached)
	}
}

func beginCatalogSnapshot(ctx context.Context, conn bun.Conn, workspaceID models.WorkspaceID) (catalogState, error) {
	const sql = `
		SELECT l.epoch, (extract(epoch FROM pg_postmaster_start_time()) * 1000000)::bigint, l.mended_offset,
			l.position, clicks.position, counts.position,
			coalesce((SELECT link_count + trash_count FROM workspaces WHERE id = $4), 0)
		FROM logs l, logs clicks, logs counts WHERE l.name = $1 AND clicks.name = $2 AND counts.name = $3`

	var state catalogState
	var begin statements
	begin.Queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
	begin.Queue(lockClickCountsSQL)
	begin.Queue(`SELECT set_config('idle_in_transaction_session_timeout', '30s', true), set_config('jit', 'off', true)`)
	read := begin.Queue(sql, string(LinkLog), string(ClickLog), string(countLog), workspaceID)
	read.QueryRow(func(row pgx.Row) error {
		return row.Scan(&state.history.epoch, &state.history.startedAt, &state.history.mendedOffset,
			&state.positions.links, &state.positions.clicks, &state.positions.counts, &state.links)
	})
	err := begin.send(ctx, conn)
	return state, err
}

// catalogColumns are the columns of links that catalogLink reads, after the id.
const catalogColumns = `created_at, domain_id, deleted_at IS NOT NULL, tag_ids`

// followLinks applies the link log's new entries, or loads the catalog anew if that is needed or quicker.
func (c *cachedCatalog) followLinks(ctx context.Context, conn *pgx.Conn, state catalogState) error {
	const alwaysFollowed = 1000
	behind := state.positions.links - c.linkPosition
	hasGoneBack := behind < 0 || state.positions.counts < c.counts.positions.counts
	isFollowable := c.history == state.history && !hasGoneBack && behind <= max(state.links, alwaysFollowed)
	if c.catalog == nil || !isFollowable || c.catalog.IsWasteful() {
		return c.load(ctx, conn, state)
	}
	if behind == 0 {
		return nil
	}

	// OFFSET 0 makes Postgres look each link up in the index, whatever it believes of the table's size.
	const sql = `
		SELECT changed.link_id, l.*
		FROM (SELECT DISTINCT link_id FROM link_changes WHERE position > $2 AND position <= $3 AND workspace_id = $1)
			AS changed
		LEFT JOIN LATERAL (
			SELECT ` + catalogColumns + ` FROM links WHERE id = changed.link_id AND erased_at IS NULL OFFSET 0
		) AS l ON true
		ORDER BY changed.link_id`
	values := parameters{c.workspaceID, c.linkPosition, state.positions.links}
	err := eachRow(ctx, conn, sql, values, func(row binaryRow) {
		if isErased := row[1] == nil; isErased {
			c.catalog.Erase(row.int64(0))
			return
		}
		c.catalog.Put(catalogLink(row))
	})
	// After a failure the next call applies the same entries again, which does no harm.
	c.catalog.Sort()
	if err == nil {
		c.linkPosition = state.positions.links
	}
	return err
}

// load reads all of the workspace's links.
func (c *cachedCatalog) load(ctx context.Context, conn *pgx.Conn, state catalogState) error {
	c.catalog = nil
	c.counts = followedCounts{}
	wasTooLarge := c.tooManyLinks > 0 && state.links >= c.tooManyLinks
	if wasTooLarge || state.links > maxCatalogLinks {
		return errNoCatalog
	}

	// Each half has an index of its own.
	const sql = `
		SELECT id, ` + catalogColumns + ` FROM links WHERE workspace_id = $1 AND deleted_at IS NULL
		UNION ALL
		SELECT id, ` + catalogColumns + ` FROM links
		WHERE workspace_id = $1 AND deleted_at IS NOT NULL AND erased_at IS NULL`
	loaded := catalog.New(int(state.links + state.links/16))
	err := eachRow(ctx, conn, sql, parameters{c.workspaceID}, func(row binaryRow) {
		if loaded.Bytes() <= maxCatalogBytes {
			loaded.Put(catalogLink(row))
		}
	})
	if err != nil {
		return err
	}
	if loaded.Bytes() > maxCatalogBytes {
		c.tooManyLinks = state.links
		return errNoCatalog
	}

	loaded.Sort()
	c.catalog = loaded
	c.history = state.history
	c.linkPosition = state.positions.links
	return nil
}

// catalogLink reads a link's id and its catalogColumns.
func catalogLink(row binaryRow) catalog.Link {
	return catalog.Link{
		ID:        row.int64(0),
		CreatedAt: row.unixMicro(1),
		Group:     catalog.Group{DomainID: row.int64(2), IsTrashed: row.bool(3), TagIDs: decodeIDs(row[4])},
	}
}
