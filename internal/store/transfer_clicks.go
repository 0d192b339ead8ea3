package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// ImportedClick is a key of an imported click, as the table imported_clicks holds it.
type ImportedClick struct {
	LinkID int64
	Key    int64
}

// StoredClicks has an entry for each key that is stored. The entry is true if the first release stored it.
type StoredClicks map[ImportedClick]bool

// Has reports whether a key is stored.
func (s StoredClicks) Has(key ImportedClick) bool {
	_, isStored := s[key]
	return isStored
}

// IsFromFirstRelease reports whether the first release stored a key.
func (s StoredClicks) IsFromFirstRelease(key ImportedClick) bool {
	return s[key]
}

// Add notes a key that is about to be stored.
func (s StoredClicks) Add(key ImportedClick) {
	s[key] = false
}

// ImportedClicks returns those of the keys that are stored.
func (s *Store) ImportedClicks(ctx context.Context, keys []ImportedClick) (StoredClicks, error) {
	var stored StoredClicks
	err := s.ReadClicks(ctx, func(snapshot *Snapshot) error {
		var err error
		stored, err = readImportedClicks(ctx, snapshot.conn, keys)
		return err
	})
	return stored, failed("look for imported clicks", err)
}

func readImportedClicks(ctx context.Context, conn *pgx.Conn, keys []ImportedClick) (StoredClicks, error) {
	keys = slices.Compact(inIndexOrder(keys))
	given := parameters{
		column(keys, func(k ImportedClick) int64 { return k.LinkID }),
		column(keys, func(k ImportedClick) int64 { return k.Key }),
	}

	// OFFSET 0 makes Postgres look each key up in the index, whatever it believes of the table's size.
	const sql = `
		SELECT found.* FROM unnest($1::bigint[], $2::bigint[]) AS given (link_id, key),
			LATERAL (SELECT link_id, key, is_first_release FROM imported_clicks
				WHERE link_id = given.link_id AND key = given.key OFFSET 0) AS found`
	stored := StoredClicks{}
	err := eachRow(ctx, conn, sql, given, func(row binaryRow) {
		key := ImportedClick{LinkID: row.int64(0), Key: row.int64(1)}
		stored[key] = row.bool(2)
	})
	return stored, err
}

// inIndexOrder returns the keys sorted, so that those on one page of the index follow one another.
func inIndexOrder(keys []ImportedClick) []ImportedClick {
	return slices.SortedFunc(slices.Values(keys), func(a, b ImportedClick) int {
		return cmp.Or(cmp.Compare(a.LinkID, b.LinkID), cmp.Compare(a.Key, b.Key))
	})
}

// ImportClicks looks keys up, and then stores and counts the clicks that pick returns, with their new keys.
// It holds the click log's lock throughout, so no other import stores one of the keys in between.
func (s *Store) ImportClicks(
	ctx context.Context, keys []ImportedClick, pick func(StoredClicks) ([]clickdata.Click, []ImportedClick),
) error {
	linkIDs := column(keys, func(k ImportedClick) int64 { return k.LinkID })
	slices.Sort(linkIDs)
	linkIDs = slices.Compact(linkIDs)

	var carried []carriedClicks
	w, err := s.beginLogWrite(ctx, ClickLog, func(reads *statements) {
		const sql = `SELECT link_id, unexplained FROM carried_clicks WHERE link_id = ANY($1) AND unexplained > 0`
		collect(reads.Queue(sql, linkIDs), &carried)
	})
	if err != nil {
		return err
	}
	defer w.release(ctx)

	var stored StoredClicks
	err = withPgx(w.conn, func(conn *pgx.Conn) error {
		var err error
		stored, err = readImportedClicks(ctx, conn, keys)
		return err
	})
	if err != nil {
		return failed("look for imported clicks", err)
	}
	clicks, newKeys := pick(stored)
	if len(clicks) == 0 {
		return w.commit(ctx)
	}

	if err := w.copyImportedKeys(ctx, newKeys); err != nil {
		return err
	}
	w.queueRevision(clicks[0].WorkspaceID)
	w.queueCounts(w.deductFromCarried(clicks, carried))
	if err := w.appendClicks(ctx, &ClickBatch{Clicks: clicks}); err != nil {
		return err
	}
	return w.commit(ctx)
}

func (w *logWriter) copyImportedKeys(ctx context.Context, keys []ImportedClick) error {
	var rows bytes.Buffer
	for _, key := range inIndexOrder(keys) {
		fmt.Fprintf(&rows, "%d\t%d\n", key.LinkID, key.Key)
	}
	return withPgx(w.conn, func(conn *pgx.Conn) error {
		_, err := conn.PgConn().CopyFrom(ctx, &rows, `COPY imported_clicks (link_id, key) FROM STDIN`)
		return failed("copy the keys of imported clicks", err)
	})
}

// eraseImportedKeys removes some of the keys of erased links' imported clicks. Call it with the same links until it
// reports no more. It uses a transaction of its own, so the caller must hold no log's lock.
func (s *Store) eraseImportedKeys(
	ctx context.Context, _ models.WorkspaceID, sortedLinkIDs []int64,
) (hasMore bool, err error) {
	const keysPerStep = 20_000
	var deleted int64
	err = s.atOnce(ctx, "erase the keys of imported clicks", func(batch *statements) {
		queued := batch.Queue(`
			DELETE FROM imported_clicks
			WHERE ctid = ANY(ARRAY(SELECT ctid FROM imported_clicks WHERE link_id = ANY($1) LIMIT $2))`,
			sortedLinkIDs, keysPerStep)
		queued.Exec(func(result pgconn.CommandTag) error {
			deleted = result.RowsAffected()
			return nil
		})
	})
	return deleted == keysPerStep, err
}

// carriedClicks is a row of carried_clicks. A link that is imported carries its click total along, and a history that
// is imported later explains that total click by click.
type carriedClicks struct {
	LinkID int64
	// Unexplained is the part of the total for which no click has been imported.
	Unexplained int64
}

// deductFromCarried takes each click that a link's imported total includes from that total's unexplained part.
// It returns the other clicks, which the links' counts do not have yet.
func (w *logWriter) deductFromCarried(clicks []clickdata.Click, carried []carriedClicks) []clickdata.Click {
	unexplained := make(map[int64]int64, len(carried))
	for _, total := range carried {
		unexplained[total.LinkID] = total.Unexplained
	}

	var uncounted []clickdata.Click
	for _, click := range clicks {
		// A total can include only the clicks from before its link was stored here, and a link's id is that time.
		isBeforeImport := click.UnixMicro < click.LinkID
		if isBeforeImport && !click.IsBot && unexplained[click.LinkID] > 0 {
			unexplained[click.LinkID]--
		} else {
			uncounted = append(uncounted, click)
		}
	}

	linkIDs, left := sortedColumns(unexplained)
	w.writes.Queue(`
		UPDATE carried_clicks SET unexplained = new.unexplained
		FROM unnest($1::bigint[], $2::bigint[]) AS new (link_id, unexplained)
		WHERE carried_clicks.link_id = new.link_id AND carried_clicks.link_id = ANY($1)`, linkIDs, left)
	return uncounted
}

// CarriedClicks adds up the imported totals of a filter's links, as far as no imported click explains them.
// Nothing is known of those clicks, so a filter on traits has none.
func (s *Snapshot) CarriedClicks(ctx context.Context, filter ClickFilter) (int64, error) {
	filter, err := s.resolveLinks(ctx, filter)
	if err != nil || len(filter.Traits) > 0 {
		return 0, err
	}

	values := parameters{filter.WorkspaceID}
	sql := `SELECT least(coalesce(sum(unexplained), 0), 9223372036854775807)::bigint
		FROM carried_clicks JOIN links ON id = link_id WHERE workspace_id = $1 AND erased_at IS NULL`
	if filter.LinkIDs != nil {
		sql += ` AND link_id = ANY(` + values.add(filter.LinkIDs) + `)`
	}

	var sum int64
	err = eachRow(ctx, s.conn, sql, values, func(row binaryRow) { sum = row.int64(0) })
	return sum, failed("add up the imported totals", err)
}
