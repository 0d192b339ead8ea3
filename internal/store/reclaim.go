package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/uptrace/bun"

	"github.com/waypost/waypost/internal/store/backup"
)

// This file gives the room of erased links back to the disk. Autovacuum only makes it reusable: it never shrinks an
// index, and it shrinks a table only by the empty pages at its end.

const (
	// A process renews its claim while it works. A claim ends firstReclaimPause after the last renewal, and twice as
	// late with each attempt that has failed or was killed.
	claimRenewalInterval = 15 * time.Second
	firstReclaimPause    = time.Minute
	maxReclaimDoublings  = 8

	// The work reads whole tables. It is due once the erased links number minErasedToReclaim, and one for every
	// keptPerErased that are left, so that its cost stays in proportion to what was erased.
	minErasedToReclaim = 1000
	keptPerErased      = 4
	// rowsPerErased leaves a table to autovacuum if it has more rows than this for each erased link.
	rowsPerErased = 20

	// pagesPerMove and bytesPerMove keep each hold on the link log's lock short while rows are moved.
	pagesPerMove = 32
	bytesPerMove = 1 << 20
)

// reclaimedTable is a table that an erasure leaves holes in.
type reclaimedTable struct {
	name string
	// isMovable is true if its rows are updated only under the link log's lock. Any other writer could miss a row
	// that is being moved.
	isMovable bool
}

var reclaimedTables = []reclaimedTable{
	{name: "links", isMovable: true},
	{name: "link_versions", isMovable: true},
	{name: "tagged_links", isMovable: true},
	{name: "idempotency_keys", isMovable: true},
	{name: "printed_codes", isMovable: true},
	{name: "tags", isMovable: true},
	{name: "erasures"},
	{name: "click_counts"},
	{name: "click_count_batches"},
	{name: "click_count_ranges"},
	{name: "click_limits"},
	{name: "carried_clicks"},
	{name: "imported_key_pages"},
	{name: "link_health"},
	{name: "search_edits"},
	{name: "search_pages"},
}

// queueUnreclaimed counts erased links. It must be queued before the workspace's counts, which still include them.
func (w *LinkWriter) queueUnreclaimed(links int) {
	w.writes.Queue(`
		UPDATE unreclaimed SET erased_links = erased_links + $1, due_since = CASE
			WHEN due_since IS NOT NULL THEN now()
			WHEN erased_links + $1 < $2 THEN NULL
			WHEN (erased_links + $1) * $3 >= (SELECT sum(link_count + trash_count) - $1 FROM workspaces) THEN now()
			END`,
		links, minErasedToReclaim, keptPerErased)
}

// reclaimIsDue is the condition on the row of unreclaimed. It waits until erasing has paused and the links' clicks and
// search texts are gone, so that one campaign needs the work only once.
// A time in the future is from a clock that ran ahead. A job that makes no progress is not waited for.
var reclaimIsDue = fmt.Sprintf(`abs(extract(epoch FROM now() - due_since)) > 2
	AND (claimed_at IS NULL OR abs(extract(epoch FROM now() - claimed_at)) > %.0f * 2 ^ least(attempts - 1, %d))
	AND NOT EXISTS (%s AND abs(extract(epoch FROM now() - stepped_at)) < 60)
	AND NOT EXISTS (SELECT FROM erasures WHERE is_pending)
	AND NOT EXISTS (SELECT FROM search_edits WHERE is_erased)`,
	firstReclaimPause.Seconds(), maxReclaimDoublings, unfinishedJobsSQL)

// olderReadersSQL finds the transactions, such as a backup, that may still see the erased links. No vacuum can remove
// their rows before those have ended.
const olderReadersSQL = `
	SELECT FROM pg_stat_activity
	WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()
		AND backend_xmin IS NOT NULL AND xact_start < due_since`

// Reclaim gives the room of erased links back, if that is due and no other process is doing it.
// Readers and writers go on meanwhile.
func (s *Store) Reclaim(ctx context.Context) error {
	var claimed []int64
	err := s.db.NewRaw(`
		UPDATE unreclaimed SET claimed_at = now(), attempts = attempts + 1
		WHERE `+reclaimIsDue+` AND NOT EXISTS (`+olderReadersSQL+`)
		RETURNING erased_links`).Scan(ctx, &claimed)
	if err != nil || len(claimed) == 0 {
		return failed("claim the room of erased links", err)
	}
	erased := claimed[0]

	if err := s.reclaimTables(ctx, erased); err != nil {
		return err
	}

	// Links that were erased meanwhile stay counted.
	_, err = s.db.ExecContext(ctx, `
		UPDATE unreclaimed SET erased_links = greatest(erased_links - ?0, 0), claimed_at = NULL, attempts = 0,
			due_since = CASE WHEN erased_links - ?0 >= ?1 THEN due_since END`,
		erased, minErasedToReclaim)
	return failed("note the room that was given back", err)
}

// reclaimTables goes through all tables, even if one of them fails, and keeps the claim meanwhile.
func (s *Store) reclaimTables(ctx context.Context, erased int64) error {
	var renewal sync.WaitGroup
	defer renewal.Wait()
	isDone := make(chan struct{})
	defer close(isDone)
	renewal.Go(func() { s.renewClaim(ctx, isDone) })

	var failures []error
	for _, table := range reclaimedTables {
		err := s.reclaimTable(ctx, table, erased)
		failures = append(failures, failed("give back the room in "+table.name, err))
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return errors.Join(failures...)
}

func (s *Store) renewClaim(ctx context.Context, isDone <-chan struct{}) {
	for {
		select {
		case <-isDone:
			return
		case <-time.After(claimRenewalInterval):
			// If the claim runs out, another process repeats the work, which does no harm.
			_, _ = s.db.ExecContext(ctx, `UPDATE unreclaimed SET claimed_at = now() WHERE attempts > 0`)
		}
	}
}

// reclaimTable does nothing to a table that another role owns, since only the owner may vacuum it.
func (s *Store) reclaimTable(ctx context.Context, table reclaimedTable, erased int64) error {
	var rows float64
	var isOwner bool
	err := s.db.NewRaw(`SELECT reltuples, pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = ?::regclass`,
		table.name).Scan(ctx, &rows, &isOwner)
	if err != nil || !isOwner {
		return err
	}

	if err := s.dropUnfinishedIndexes(ctx, table.name); err != nil {
		return err
	}
	if rows > float64(erased*rowsPerErased) {
		return nil
	}

	if table.isMovable {
		// This vacuum tells the moved rows where there is room.
		if err := s.vacuum(ctx, table.name); err != nil {
			return err
		}
		if err := s.moveRowsForward(ctx, table.name); err != nil {
			return err
		}
	}
	if err := s.rebuildIndexes(ctx, table.name); err != nil {
		return errors.Join(err, s.dropUnfinishedIndexes(ctx, table.name))
	}
	return s.vacuum(ctx, table.name)
}

// vacuum insists on cleaning the indexes. Postgres would skip that for a few dead rows, whose pages it then cannot cut
// off the end of the file.
func (s *Store) vacuum(ctx context.Context, table string) error {
	_, err := s.db.ExecContext(ctx, `VACUUM (INDEX_CLEANUP ON) ?`, bun.Ident(table))
	return err
}

// moveRowsForward moves a table's last rows into the room before them, until there is none left.
// A vacuum can then cut off the end of the file.
func (s *Store) moveRowsForward(ctx context.Context, table string) error {
	described, err := describeTables(ctx, s.db, []string{table})
	if err != nil {
		return err
	}
	var pages int64
	err = s.db.NewRaw(`SELECT pg_relation_size(?) / current_setting('block_size')::bigint`, table).Scan(ctx, &pages)
	if err != nil {
		return err
	}

	for first := pages - pagesPerMove; first > 0; first -= pagesPerMove {
		groups, err := s.rowsOnPages(ctx, table, first, first+pagesPerMove)
		if err != nil {
			return err
		}
		for _, rows := range groups {
			err := s.moveRows(ctx, described[0], rows, first)
			if errors.Is(err, errNoRoom) {
				return nil
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// rowsOnPages lists the addresses of the rows on a table's pages [first, end), in groups of about bytesPerMove.
func (s *Store) rowsOnPages(ctx context.Context, table string, first, end int64) ([]string, error) {
	var groups []string
	err := s.db.NewRaw(`
		SELECT array_agg(address)::text FROM (
			SELECT ctid AS address, sum(pg_column_size(t.*)) OVER (ORDER BY ctid) / ?3 AS part FROM ?0 AS t
			WHERE ctid >= '(?1,0)' AND ctid < '(?2,0)') AS weighed
		GROUP BY part`,
		bun.Ident(table), first, end, bytesPerMove).Scan(ctx, &groups)
	return groups, err
}

// errNoRoom rolls back a move whose rows have found no room further forward. Postgres has then put them at the very
// end of the file, where they would keep all of it from being cut.
var errNoRoom = errors.New("there is no room before the rows")

// moveRows deletes rows and inserts them again before a page. An UPDATE would keep a row on its page.
// The rows have the same values afterwards, so the link log gets no entry.
func (s *Store) moveRows(ctx context.Context, table backup.Table, addresses string, beforePage int64) error {
	// A locked row is an expired key that is being pruned. Waiting for it would hold up every write to links.
	const move = `
		WITH old AS (
			DELETE FROM ?0
			WHERE ctid = ANY(ARRAY(SELECT ctid FROM ?0 WHERE ctid = ANY(?2::tid[]) FOR UPDATE SKIP LOCKED))
			RETURNING ?1),
		new AS (INSERT INTO ?0 (?1) SELECT * FROM old RETURNING ctid)
		SELECT coalesce(max((ctid::text::point)[0]), 0)::bigint FROM new`
	columns := bun.Safe(identifiers(table.Columns...))

	return s.writeLog(ctx, LinkLog, func(*statements) {}, func(w *logWriter) error {
		var lastPage int64
		if err := w.conn.NewRaw(move, bun.Ident(table.Name), columns, addresses).Scan(ctx, &lastPage); err != nil {
			return err
		}
		if lastPage >= beforePage {
			return errNoRoom
		}
		// A writer that has queued nothing is rolled back.
		w.writes.Queue(`SELECT`)
		return nil
	})
}

// rebuildIndexes builds each of a table's indexes anew.
func (s *Store) rebuildIndexes(ctx context.Context, table string) error {
	return s.runOnIndexes(ctx, "REINDEX INDEX CONCURRENTLY", table, `indisvalid`)
}

// dropUnfinishedIndexes drops the copies that an interrupted rebuild has left. Every write would keep them up to date.
func (s *Store) dropUnfinishedIndexes(ctx context.Context, table string) error {
	const isUnfinished = `NOT indisvalid AND relname ~ '_cc(new|old)[0-9]*$'`
	return s.runOnIndexes(ctx, "DROP INDEX CONCURRENTLY IF EXISTS", table, isUnfinished)
}

// runOnIndexes runs a command on each of a table's indexes that meets a condition.
func (s *Store) runOnIndexes(ctx context.Context, command, table, condition string) error {
	var indexes []string
	err := s.db.NewRaw(`
		SELECT indexrelid::regclass::text FROM pg_index JOIN pg_class ON oid = indexrelid
		WHERE indrelid = ?::regclass AND `+condition+` ORDER BY relname`, table).Scan(ctx, &indexes)
	if err != nil {
		return err
	}

	for _, index := range indexes {
		if _, err := s.db.DB.ExecContext(ctx, command+" "+index); err != nil {
			return err
		}
	}
	return nil
}
