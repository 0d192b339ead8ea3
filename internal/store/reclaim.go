package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
)

// This file gives the room of erased links back to the disk. Autovacuum only makes it reusable: it never shrinks an
// index, and it shrinks a table only by the empty pages at its end.

const (
	// ReclaimTimeout is how long one process may work on it before another begins again.
	ReclaimTimeout = 6 * time.Hour

	// The work reads whole tables. It is due once the erased links number minErasedToReclaim, and one for every
	// keptPerErased that are left, so that its cost stays in proportion to what was erased.
	minErasedToReclaim = 1000
	keptPerErased      = 4
	// rowsPerErased leaves a table to autovacuum if it has more rows than this for each erased link.
	rowsPerErased = 20

	keysPerSweep = 5000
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
			WHEN erased_links + $1 < $2 THEN NULL
			WHEN (erased_links + $1) * $3 >= (SELECT sum(link_count + trash_count) - $1 FROM workspaces) THEN now()
			END`,
		links, minErasedToReclaim, keptPerErased)
}

// reclaimIsDue is the condition on the row of unreclaimed. It waits until erasing has paused and the links' clicks and
// search texts are gone, so that one campaign needs the work only once.
// A time in the future is from a clock that ran ahead.
var reclaimIsDue = fmt.Sprintf(`abs(extract(epoch FROM now() - due_since)) > 2
	AND (claimed_at IS NULL OR abs(extract(epoch FROM now() - claimed_at)) > %.0f)
	AND NOT EXISTS (%s) AND NOT EXISTS (SELECT FROM erasures WHERE is_pending)
	AND NOT EXISTS (SELECT FROM search_edits WHERE is_erased)`,
	ReclaimTimeout.Seconds(), unfinishedJobsSQL)

// Reclaim gives the room of erased links back, if that is due and no other process is doing it.
// Readers and writers go on meanwhile. After a failure it is due again once ReclaimTimeout has passed.
func (s *Store) Reclaim(ctx context.Context) error {
	var claimed []int64
	err := s.db.NewRaw(`UPDATE unreclaimed SET claimed_at = now() WHERE `+reclaimIsDue+` RETURNING erased_links`).
		Scan(ctx, &claimed)
	if err != nil || len(claimed) == 0 {
		return failed("claim the room of erased links", err)
	}
	erased := claimed[0]

	for _, table := range reclaimedTables {
		if err := s.reclaimTable(ctx, table, erased); err != nil {
			return failed("give back the room in "+table.name, err)
		}
	}

	// Links that were erased meanwhile stay counted.
	_, err = s.db.ExecContext(ctx, `
		UPDATE unreclaimed SET erased_links = erased_links - ?0, claimed_at = NULL,
			due_since = CASE WHEN erased_links - ?0 >= ?1 THEN due_since END`,
		erased, minErasedToReclaim)
	return failed("note the room that was given back", err)
}

func (s *Store) reclaimTable(ctx context.Context, table reclaimedTable, erased int64) error {
	var rows float64
	err := s.db.NewRaw(`SELECT reltuples FROM pg_class WHERE oid = ?::regclass`, table.name).Scan(ctx, &rows)
	if err != nil || rows > float64(erased*rowsPerErased) {
		return err
	}

	if table.name == "idempotency_keys" {
		if err := s.sweepKeysOfErased(ctx); err != nil {
			return err
		}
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
		return err
	}
	return s.vacuum(ctx, table.name)
}

// vacuum insists on cleaning the indexes. Postgres would skip that for a few dead rows, whose pages it then cannot cut
// off the end of the file.
func (s *Store) vacuum(ctx context.Context, table string) error {
	_, err := s.db.ExecContext(ctx, `VACUUM (INDEX_CLEANUP ON) ?`, bun.Ident(table))
	return err
}

// sweepKeysOfErased deletes the idempotency keys that made erased links. Such a key is free already, but no index
// finds it by its link. It passes over a key that a write has locked, so the two never wait for each other.
func (s *Store) sweepKeysOfErased(ctx context.Context) error {
	const sweep = `
		WITH next AS (
			SELECT ctid, workspace_id, key, link_id, expires_at FROM idempotency_keys
			WHERE (workspace_id, key) > (?, ?) ORDER BY workspace_id, key LIMIT ?),
		deleted AS (
			DELETE FROM idempotency_keys WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM idempotency_keys WHERE ctid = ANY(ARRAY(
					SELECT ctid FROM next
					WHERE expires_at IS NULL AND EXISTS (SELECT FROM erasures WHERE link_id = next.link_id OFFSET 0)))
				FOR UPDATE SKIP LOCKED)))
		SELECT workspace_id, key FROM next ORDER BY workspace_id DESC, key DESC LIMIT 1`
	type place struct {
		WorkspaceID int64
		Key         string
	}

	last := &place{}
	for last != nil {
		var err error
		query := s.db.NewRaw(sweep, last.WorkspaceID, last.Key, keysPerSweep)
		last, err = one[place](ctx, "delete the keys of erased links", query)
		if err != nil {
			return err
		}
	}
	return nil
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
			lastPage, err := s.moveRows(ctx, table, described[0].Columns, rows)
			if err != nil || lastPage >= first {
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

// moveRows deletes rows and inserts them again, and returns the last page on which any has landed. An UPDATE would
// keep a row on its page. The rows have the same values afterwards, so the link log gets no entry.
func (s *Store) moveRows(ctx context.Context, table string, columns []string, addresses string) (int64, error) {
	// A locked row is an expired key that is being pruned. Waiting for it would hold up every write to links.
	move := fmt.Sprintf(`
		WITH old AS (
			DELETE FROM %[1]s
			WHERE ctid = ANY(ARRAY(SELECT ctid FROM %[1]s WHERE ctid = ANY($1::text::tid[]) FOR UPDATE SKIP LOCKED))
			RETURNING %[2]s),
		new AS (INSERT INTO %[1]s (%[2]s) SELECT * FROM old RETURNING ctid)
		SELECT coalesce(max((ctid::text::point)[0]), 0)::bigint FROM new`,
		identifiers(table), identifiers(columns...))

	var lastPage int64
	err := s.writeLog(ctx, LinkLog, func(*statements) {}, func(w *logWriter) error {
		w.writes.Queue(move, addresses).QueryRow(func(row pgx.Row) error { return row.Scan(&lastPage) })
		return nil
	})
	return lastPage, err
}

// rebuildIndexes builds each of a table's indexes anew. It first drops the copies that an interrupted rebuild has left.
func (s *Store) rebuildIndexes(ctx context.Context, table string) error {
	var commands []string
	err := s.db.NewRaw(`
		SELECT CASE WHEN indisvalid THEN 'REINDEX' ELSE 'DROP' END || ' INDEX CONCURRENTLY ' || indexrelid::regclass
		FROM pg_index JOIN pg_class ON oid = indexrelid
		WHERE indrelid = ?::regclass AND (indisvalid OR relname ~ '_cc(new|old)[0-9]*$')
		ORDER BY indisvalid, relname`, table).Scan(ctx, &commands)
	if err != nil {
		return err
	}

	for _, command := range commands {
		if _, err := s.db.DB.ExecContext(ctx, command); err != nil {
			return err
		}
	}
	return nil
}
