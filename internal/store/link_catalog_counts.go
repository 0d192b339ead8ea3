package store

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/link/catalog"
)

// countPositions are the positions of the logs under which click counts change. Writers of LinkLog and ClickLog only
// add to click_count_batches and click_counts. Whatever else happens to the counts moves countLog.
type countPositions struct {
	links  int64
	clicks int64
	counts int64
}

// followedCounts is what a catalog's click counts include besides the ranges.
type followedCounts struct {
	positions countPositions
	// batched is the counts in click_count_batches, and batchWriters the transactions that wrote them.
	batched      []catalog.Count
	batchWriters []int64
	// singles is the counts in click_counts, by link.
	singles map[int64]int64
}

func (f *followedCounts) bytes() int {
	const bytesPerCount, bytesPerSingle = 16, 40
	return cap(f.batched)*bytesPerCount + len(f.singles)*bytesPerSingle
}

// followClicks brings the catalog's click counts level with a snapshot. After a failure the next call does the rest.
func (c *cachedCatalog) followClicks(ctx context.Context, conn *pgx.Conn, positions countPositions) error {
	if positions == c.counts.positions {
		return nil
	}
	if positions.counts != c.counts.positions.counts {
		c.forgetUnpacked()
		if err := c.readRanges(ctx, conn); err != nil {
			return err
		}
		c.counts.positions.counts = positions.counts
	}

	if err := c.readUnpacked(ctx, conn); err != nil {
		return err
	}
	c.counts.positions = positions
	return nil
}

// forgetUnpacked leaves the catalog with only the counts of the ranges.
func (c *cachedCatalog) forgetUnpacked() {
	unpacked := c.counts.batched
	for linkID, clicks := range c.counts.singles {
		unpacked = append(unpacked, catalog.Count{LinkID: linkID, Clicks: clicks})
	}
	c.catalog.SubtractClicks(unpacked)
	c.counts = followedCounts{positions: countPositions{counts: c.counts.positions.counts}}
}

// readRanges sets the counts of the ranges that have changed.
func (c *cachedCatalog) readRanges(ctx context.Context, conn *pgx.Conn) error {
	const sql = `SELECT first_link_id, counts FROM click_count_ranges WHERE workspace_id = $1 AND position > $2`

	var counts []catalog.Count
	var damage error
	err := eachRow(ctx, conn, sql, parameters{c.workspaceID, c.counts.positions.counts}, func(row binaryRow) {
		if damage == nil {
			counts, damage = appendUnpacked(counts[:0], row.int64(0), string(row[1]))
			c.catalog.SetClicks(counts)
		}
	})
	return errors.Join(err, damage)
}

// readUnpacked adds the batches that are new, and what the rows of click_counts have grown by.
func (c *cachedCatalog) readUnpacked(ctx context.Context, conn *pgx.Conn) error {
	// A row of click_count_batches is never updated, so xmin is the transaction that wrote its batch.
	const sql = `
		SELECT xmin::text::bigint, first_link_id, counts, NULL::bigint FROM click_count_batches
		WHERE workspace_id = $1 AND xmin::text::bigint <> ALL(coalesce($2::bigint[], '{}'))
		UNION ALL
		SELECT NULL, link_id, NULL, clicks FROM click_counts WHERE workspace_id = $1`

	var batched, grown []catalog.Count
	var writers []int64
	var damage error
	err := eachRow(ctx, conn, sql, parameters{c.workspaceID, c.counts.batchWriters}, func(row binaryRow) {
		if isSingle := row[0] == nil; isSingle {
			linkID := row.int64(1)
			if added := row.int64(3) - c.counts.singles[linkID]; added != 0 {
				grown = append(grown, catalog.Count{LinkID: linkID, Clicks: added})
			}
		} else if damage == nil {
			writers = append(writers, row.int64(0))
			batched, damage = appendUnpacked(batched, row.int64(1), string(row[2]))
		}
	})
	if err := errors.Join(err, damage); err != nil {
		return err
	}

	c.catalog.AddClicks(batched)
	c.counts.batched = append(c.counts.batched, batched...)
	slices.Sort(writers)
	c.counts.batchWriters = append(c.counts.batchWriters, slices.Compact(writers)...)

	c.catalog.AddClicks(grown)
	if c.counts.singles == nil {
		c.counts.singles = map[int64]int64{}
	}
	for _, count := range grown {
		c.counts.singles[count.LinkID] += count.Clicks
	}
	return nil
}
