package store

import (
	"context"

	"github.com/uptrace/bun"
)

// lockClickCountsSQL must come first in a REPEATABLE READ transaction that reads click counts. A snapshot from before
// rebuildClickCounts would find the table empty.
const lockClickCountsSQL = `LOCK TABLE click_counts IN ACCESS SHARE MODE`

// maxMovedCounts is the most rows that click_counts may have when it is rebuilt.
const maxMovedCounts = 20_000

// ReclaimCountSpace gives back the room of the rows of click_counts that have been packed, which a vacuum would keep in
// the indexes. An upgraded database had such a row for every clicked link. It does nothing while the table still has
// many rows, or while anybody uses it.
func (s *Store) ReclaimCountSpace(ctx context.Context) error {
	// A living row takes a third of this, with its entries in the indexes.
	const bytesPerRow = 500

	var isDue bool
	err := s.db.NewRaw(`
		SELECT count(*) <= ?0 AND pg_total_relation_size('click_counts') > ?1 + ?2 * count(*)
		FROM (SELECT FROM click_counts LIMIT ?0 + 1) AS counts`,
		maxMovedCounts, maxEmptyBytes, bytesPerRow).Scan(ctx, &isDue)
	if err == nil && isDue {
		err = s.withLockedTable(ctx, "click_counts", rebuildClickCounts)
	}
	return failed("give back the room of packed click counts", err)
}

func rebuildClickCounts(ctx context.Context, conn bun.Conn) error {
	var rows string
	err := conn.NewRaw(`SELECT coalesce(array_agg(c), '{}')::text FROM click_counts c`).Scan(ctx, &rows)
	if err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx,
		`TRUNCATE click_counts; INSERT INTO click_counts SELECT * FROM unnest(?::click_counts[])`, rows)
	return err
}
