package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/memo"
)

// defaultClickCacheBytes is the room of a pool that is given no ClickCache.
const defaultClickCacheBytes = 128 << 20

// ClickCache is what a process remembers from reading clicks. It is safe for concurrent use.
type ClickCache struct {
	columns *block.Cache
	tags    memo.Cache[tagKey, *taggedLinks]

	mu sync.Mutex
	// damaged has the blocks that a read has found damaged, by their ids.
	damaged map[int64]block.Info
}

// NewClickCache makes a cache with room for so many bytes of columns.
func NewClickCache(maxBytes int) *ClickCache {
	const tagShare = 16
	weighTag := func(_ tagKey, links *taggedLinks) int { return links.bytes() }
	return &ClickCache{
		columns: block.NewCache(maxBytes),
		tags:    memo.NewWeighed(uint64(maxBytes/tagShare), weighTag),
		damaged: map[int64]block.Info{},
	}
}

// UseClickCache lets several pools share one cache. Call it before the pool's first use.
func (s *Store) UseClickCache(cache *ClickCache) { s.clickCache = cache }

// noteDamage remembers the block if err says that one is damaged.
func (c *ClickCache) noteDamage(err error) {
	damage, isDamage := errors.AsType[*block.DamageError](err)
	if !isDamage {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.damaged[damage.Block.ID] = damage.Block
}

// damagedIDs lists the blocks that were found damaged. Some may have been deleted since. It never returns nil,
// which Postgres would take for NULL.
func (c *ClickCache) damagedIDs() []int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.AppendSeq([]int64{}, maps.Keys(c.damaged))
}

// damagedSummaryIDs lists the summaries among the damaged blocks.
func (c *ClickCache) damagedSummaryIDs() []int64 {
	c.mu.Lock()
	defer c.mu.Unlock()

	var ids []int64
	for id, info := range c.damaged {
		if info.Kind == block.Summary {
			ids = append(ids, id)
		}
	}
	return ids
}

// forgetDamage drops blocks that have been deleted.
func (c *ClickCache) forgetDamage(ids []int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range ids {
		delete(c.damaged, id)
	}
}

// Snapshot is the clicks as they were at one moment.
//
// A click is either in a block or a row of the head, which is the table clicks. It moves from one to the other,
// and from block to block, in one transaction. So a snapshot has each click once, whatever is being done with it.
type Snapshot struct {
	conn   *pgx.Conn
	cache  *ClickCache
	blocks *block.Reader

	// Head is the end of the click log.
	Head Head
	// KeptFrom is the UTC midnight, in Unix microseconds, before which single clicks may be gone.
	KeptFrom int64
	// ExpiredThrough is the highest position that retention has removed.
	ExpiredThrough int64

	// sealed is a position that every row of the head comes after.
	sealed int64
	// linkPosition is the end of the link log.
	linkPosition int64
	rollups      rollupBounds
}

// beginSnapshotSQL takes its locks before the snapshot, which would not survive a TRUNCATE of those tables.
// Every read in it is meant to go along an index, whatever the planner knows of the tables.
// The savepoint lets the snapshot go on after Postgres has refused to read a block.
const beginSnapshotSQL = `
	BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	LOCK TABLE ONLY clicks, rollups IN ACCESS SHARE MODE;
	SET LOCAL enable_seqscan = off;
	SET LOCAL enable_bitmapscan = off;
	SET LOCAL jit = off;
	SET LOCAL idle_in_transaction_session_timeout = '30s';
	SET LOCAL statement_timeout = '60s';
	SAVEPOINT reading`

// ReadClicks runs work on a snapshot, which is valid only during that call.
// A read of a damaged block fails with a *block.DamageError.
func (s *Store) ReadClicks(ctx context.Context, work func(*Snapshot) error) error {
	return s.inTransaction(ctx, func(conn bun.Conn) error {
		if _, err := conn.ExecContext(ctx, beginSnapshotSQL); err != nil {
			return failed("begin to read clicks", err)
		}
		return s.readSnapshot(ctx, conn, work)
	})
}

// readSnapshot runs work on a connection that has executed beginSnapshotSQL.
func (s *Store) readSnapshot(ctx context.Context, conn bun.Conn, work func(*Snapshot) error) error {
	err := withPgx(conn, func(raw *pgx.Conn) error {
		snapshot := &Snapshot{conn: raw, cache: s.clickCache}
		snapshot.blocks = block.NewReader(s.clickCache.columns, snapshot.fetchParts)
		if err := snapshot.readState(ctx); err != nil {
			return failed("begin to read clicks", err)
		}
		return work(snapshot)
	})
	s.clickCache.noteDamage(err)
	return err
}

// readState reads where the logs and the retention stand.
func (s *Snapshot) readState(ctx context.Context) error {
	const sql = `
		SELECT c.epoch, c.position, s.position, l.position,
			clicks_kept_from, clicks_expired_through, rollups_before, rollups_through
		FROM logs c, logs s, logs l, instance WHERE c.name = $1 AND s.name = $2 AND l.name = $3`
	logs := parameters{string(ClickLog), string(sealLog), string(LinkLog)}
	return eachRow(ctx, s.conn, sql, logs, func(row binaryRow) {
		s.Head = Head{Epoch: row.int64(0), Position: row.int64(1)}
		s.sealed = row.int64(2)
		s.linkPosition = row.int64(3)
		s.KeptFrom = row.unixMicro(4)
		s.ExpiredThrough = row.int64(5)
		s.rollups = rollupBounds{before: row.unixMicro(6), through: row.int64(7)}
	})
}

// passingReader returns a reader for background work, whose columns push none of the reports' out of the cache.
func (s *Snapshot) passingReader() *block.Reader {
	const cacheBytes = 32 << 20
	return block.NewReader(block.NewCache(cacheBytes), s.fetchParts)
}
