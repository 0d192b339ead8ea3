package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link/catalog"
	"github.com/waypost/waypost/models"
)

// A link's click count is the sum of its entries in three tables:
//
//   - click_counts has a row for each link that small batches have lately added to.
//   - click_count_batches has what large batches have lately added, with some 200 links in a row.
//   - click_count_ranges has all the rest, with some 100 links in a row.
//
// A writer adds to the first two, and needs no lock and no read for it. PackClickCounts moves their entries into the
// third. Each move is one transaction, so the sum is exact in every statement.

const (
	// largeBatchLinks is the number of links from which a batch is packed, instead of taking a row for each link.
	largeBatchLinks = 250
	// maxBatchRowBytes keeps a row below the size at which Postgres would compress it.
	maxBatchRowBytes = 1900
)

// clickCountSQL is the click count of the link called l.
const clickCountSQL = `(
	coalesce((SELECT clicks FROM click_counts WHERE link_id = l.id), 0) +
	coalesce((SELECT sum(` + packedCountSQL + `)::bigint FROM click_count_batches
		WHERE workspace_id = l.workspace_id AND last_link_id >= l.id AND first_link_id <= l.id), 0) +
	coalesce((SELECT ` + packedCountSQL + ` FROM click_count_ranges
		WHERE workspace_id = l.workspace_id AND through_link_id >= l.id ORDER BY through_link_id LIMIT 1), 0))`

// allClickCountsSQL has a link_id and its clicks for each link with clicks in the workspace ?0.
const allClickCountsSQL = `
	SELECT link_id, sum(clicks)::bigint AS clicks FROM (
		SELECT link_id, clicks FROM click_counts WHERE workspace_id = ?0
		UNION ALL SELECT ` + packedEntrySQL + ` FROM (
			SELECT first_link_id, ` + packedEntriesSQL + ` FROM click_count_batches WHERE workspace_id = ?0
			UNION ALL
			SELECT first_link_id, ` + packedEntriesSQL + ` FROM click_count_ranges WHERE workspace_id = ?0) AS entries
	) AS parts GROUP BY link_id`

// queueCounts adds the clicks of people to their links' click counts.
func (w *logWriter) queueCounts(clicks []clickdata.Click) {
	byWorkspace := map[models.WorkspaceID][]int64{}
	for i := range clicks {
		if click := &clicks[i]; !click.IsBot {
			byWorkspace[click.WorkspaceID] = append(byWorkspace[click.WorkspaceID], click.LinkID)
		}
	}

	for workspaceID, linkIDs := range byWorkspace {
		// Plain numbers sort twice as fast as counts would.
		slices.Sort(linkIDs)
		counts := column(linkIDs, func(id int64) catalog.Count { return catalog.Count{LinkID: id, Clicks: 1} })
		w.queueAddCounts(workspaceID, counts)
	}
}

// queueAddCounts adds to the click counts of a workspace's links. It overwrites the slice.
func (w *logWriter) queueAddCounts(workspaceID models.WorkspaceID, counts []catalog.Count) {
	counts = sumByLink(counts)
	if len(counts) == 0 {
		return
	}

	if len(counts) < largeBatchLinks {
		w.writes.Queue(`
			INSERT INTO click_counts (workspace_id, link_id, clicks)
			SELECT $1::bigint, * FROM unnest($2::bigint[], $3::bigint[])
			ON CONFLICT (link_id) DO UPDATE SET clicks = click_counts.clicks + EXCLUDED.clicks`,
			workspaceID,
			column(counts, func(count catalog.Count) int64 { return count.LinkID }),
			column(counts, func(count catalog.Count) int64 { return count.Clicks }))
		return
	}

	w.writes.Queue(`
		INSERT INTO click_count_batches (workspace_id, first_link_id, last_link_id, clicks, counts)
		VALUES ($1, unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::bigint[]), unnest($5::text[]))`,
		packedArrays(workspaceID, packCounts(counts, maxBatchRowBytes))...)
}

// sumByLink returns one count for each link, in the order of their ids. It overwrites the slice.
func sumByLink(counts []catalog.Count) []catalog.Count {
	slices.SortFunc(counts, func(a, b catalog.Count) int { return cmp.Compare(a.LinkID, b.LinkID) })

	sums := counts[:0]
	for _, count := range counts {
		sums = appendCount(sums, count)
	}
	return sums
}

// appendCount appends a count, or adds it to the last one if that is of the same link.
func appendCount(counts []catalog.Count, count catalog.Count) []catalog.Count {
	last := len(counts) - 1
	if last < 0 || counts[last].LinkID != count.LinkID {
		return append(counts, count)
	}
	counts[last].Clicks = addClicks(counts[last].Clicks, count.Clicks)
	return counts
}

// addClicks stops at the largest number, so that a sum of imported totals cannot overflow.
func addClicks(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

// readClickCounts returns the counts of those of a workspace's links that have clicks. For many links with ids close
// to one another, it is several times as fast as clickCountSQL. The connection must be in a transaction.
func readClickCounts(
	ctx context.Context, conn *pgx.Conn, workspaceID models.WorkspaceID, linkIDs []int64,
) (map[int64]int64, error) {
	const sql = `
		SELECT first_link_id, counts FROM (` + coveringRangesSQL + `) AS ranges
		UNION ALL
		SELECT first_link_id, counts FROM click_count_batches
		WHERE workspace_id = $1 AND last_link_id >= ($2::bigint[])[1]
			AND first_link_id <= ($2::bigint[])[cardinality($2::bigint[])]
		UNION ALL
		SELECT ` + singleCountSQL + ` FROM click_counts WHERE link_id = ANY($2)`
	linkIDs = slices.Sorted(slices.Values(linkIDs))

	byLink := make(map[int64]int64, len(linkIDs))
	var counts []catalog.Count
	var damage error
	err := eachRow(ctx, conn, sql, parameters{workspaceID, linkIDs}, func(row binaryRow) {
		if damage == nil {
			counts, damage = appendUnpacked(counts[:0], row.int64(0), string(row[1]))
		}
		for _, count := range counts {
			if _, isWanted := slices.BinarySearch(linkIDs, count.LinkID); isWanted {
				byLink[count.LinkID] += count.Clicks
			}
		}
	})
	return byLink, failed("read click counts", errors.Join(err, damage))
}

// SumClickCounts adds up the counts of a workspace's links, those in the trash too.
func (s *Store) SumClickCounts(ctx context.Context, workspaceID models.WorkspaceID) (int64, error) {
	var sum int64
	err := s.db.NewRaw(`
		SELECT least(coalesce(sum(clicks), 0), ?1)::bigint FROM (
			SELECT clicks FROM click_counts WHERE workspace_id = ?0
			UNION ALL SELECT clicks FROM click_count_batches WHERE workspace_id = ?0
			UNION ALL SELECT clicks FROM click_count_ranges WHERE workspace_id = ?0) AS counts`,
		workspaceID, int64(math.MaxInt64)).Scan(ctx, &sum)
	return sum, failed("add up the click counts", err)
}
