package store

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/link/catalog"
	"github.com/waypost/waypost/models"
)

// countLog has no rows. Its position counts the changes to click_count_ranges, which are made under its lock.
const countLog Log = "counts"

const (
	// A workspace's counts are packed once it has so many rows in click_counts, or so many large batches, or a batch
	// that has waited so long. Waiting lets several batches share the rewriting of a range.
	packAtSingleRows = 1000
	packAtBatches    = 20
	packAfter        = 5 * time.Second

	// A transaction moves at most so many rows of each table, which have some 25,000 links.
	singleRowsPerStep = 5000
	batchRowsPerStep  = 100
	// maxPackSteps bounds a workspace's share of one call of PackClickCounts.
	maxPackSteps = 50

	// maxRangeBytes is small, since one more click rewrites its link's whole range.
	maxRangeBytes = 1200
	// endOfLinks is where a workspace's last range ends, so that new links do not change that row's key.
	endOfLinks = math.MaxInt64
)

// CountBacklog says what is left after PackClickCounts.
type CountBacklog int

// These are the states of the backlog.
const (
	// CountsPacked means that nothing is to be done until more clicks or links are stored.
	CountsPacked CountBacklog = iota
	// CountsWaiting means that some counts will be due in a few seconds.
	CountsWaiting
	// CountsDue means that the next call may have work at once.
	CountsDue
)

// unpackedWorkspacesSQL lists the workspaces with counts to pack. $1 to $3 are the limits at which they are due.
const unpackedWorkspacesSQL = `
	SELECT workspace_id, bool_or(is_due) AS is_due FROM (
		SELECT workspace_id, true AS is_due FROM click_counts GROUP BY workspace_id HAVING count(*) >= $1
		UNION ALL
		SELECT workspace_id, count(DISTINCT added_at) >= $2 OR min(added_at) NOT BETWEEN now() - $3::interval AND now()
		FROM click_count_batches GROUP BY workspace_id
	) AS unpacked GROUP BY workspace_id`

// PackClickCounts moves the counts that are due into the ranges. It changes no link's count, and any number of
// processes may call it at once.
func (s *Store) PackClickCounts(ctx context.Context) (CountBacklog, error) {
	var workspaces []struct {
		WorkspaceID models.WorkspaceID
		IsDue       bool
	}
	var read statements
	read.Queue(`SELECT ` + planSettings)
	collect(read.Queue(unpackedWorkspacesSQL, packAtSingleRows, packAtBatches, packAfter), &workspaces)
	if err := s.sendBatch(ctx, &read); err != nil {
		return CountsWaiting, failed("look for click counts to pack", err)
	}

	backlog := CountsPacked
	var errs []error
	for _, workspace := range workspaces {
		if !workspace.IsDue {
			backlog = max(backlog, CountsWaiting)
			continue
		}
		backlog = CountsDue
		// One workspace's damaged row must not hold up the others.
		errs = append(errs, s.PackClickCountsOf(ctx, workspace.WorkspaceID))
	}
	return backlog, errors.Join(errs...)
}

const (
	// takeSinglesSQL passes over the rows that a writer is adding to, so that it can never deadlock with one.
	takeSinglesSQL = `
		DELETE FROM click_counts WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM click_counts WHERE workspace_id = $1 LIMIT $2 FOR UPDATE SKIP LOCKED))
		RETURNING ` + singleCountSQL
	takeBatchesSQL = `
		DELETE FROM click_count_batches WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM click_count_batches WHERE workspace_id = $1 AND last_link_id >= $2
			ORDER BY last_link_id LIMIT $3))
		RETURNING first_link_id, last_link_id, counts`
)

// PackClickCountsOf moves a workspace's counts into its ranges, whether or not they are due. It goes through the
// batches once by rising link id, so that a range gets the counts of all batches in one write.
func (s *Store) PackClickCountsOf(ctx context.Context, workspaceID models.WorkspaceID) error {
	var fromLinkID int64
	for range maxPackSteps {
		var singles, batches []packedCounts
		take := func(reads *statements) {
			collect(reads.Queue(takeSinglesSQL, workspaceID, singleRowsPerStep), &singles)
			collect(reads.Queue(takeBatchesSQL, workspaceID, fromLinkID, batchRowsPerStep), &batches)
		}
		err := s.writeLog(ctx, countLog, take, func(w *logWriter) error {
			added, err := unpackAll(slices.Concat(singles, batches))
			if err != nil {
				return err
			}
			change := rangeChange{workspaceID: workspaceID, position: w.nextPosition(), added: added}
			return w.changeRanges(ctx, change)
		})
		if err != nil {
			return failed("pack click counts", err)
		}

		if len(singles) < singleRowsPerStep && len(batches) < batchRowsPerStep {
			break
		}
		for _, batch := range batches {
			fromLinkID = max(fromLinkID, batch.LastLinkID)
		}
	}
	return nil
}

// eraseCounts removes the click counts of some of a workspace's links. The writer may be of any log.
func (w *logWriter) eraseCounts(ctx context.Context, workspaceID models.WorkspaceID, linkIDs []int64) error {
	if len(linkIDs) == 0 {
		return nil
	}
	change := rangeChange{workspaceID: workspaceID, erased: slices.Sorted(slices.Values(linkIDs))}

	var batches []packedCounts
	var take statements
	take.Queue(`UPDATE logs SET position = position + 1 WHERE name = $1 RETURNING position`, string(countLog)).
		QueryRow(func(row pgx.Row) error { return row.Scan(&change.position) })
	// Writers lock these rows in the same order.
	take.Queue(`
		DELETE FROM click_counts WHERE link_id = ANY(ARRAY(
			SELECT link_id FROM click_counts WHERE link_id = ANY($1) ORDER BY link_id FOR UPDATE))`, linkIDs)
	// The batches that may have the links are packed now, without them.
	const takeOverlapping = `
		DELETE FROM click_count_batches WHERE workspace_id = $1 AND last_link_id >= $2 AND first_link_id <= $3
		RETURNING first_link_id, counts`
	collect(take.Queue(takeOverlapping, workspaceID, slices.Min(linkIDs), slices.Max(linkIDs)), &batches)
	if err := take.send(ctx, w.conn); err != nil {
		return failed("erase click counts", err)
	}

	var err error
	change.added, err = unpackAll(batches)
	if err != nil {
		return err
	}
	return failed("erase click counts", w.changeRanges(ctx, change))
}

// rangeChange is a change to a workspace's ranges. Its lists are in the order of the links' ids.
type rangeChange struct {
	workspaceID models.WorkspaceID
	// position is the one that the change has taken in countLog.
	position int64
	added    []catalog.Count
	erased   []int64
}

// countRange is a row of click_count_ranges.
type countRange struct {
	ThroughLinkID int64
	FirstLinkID   int64
	Counts        string
}

// coveringRangesSQL reads the ranges of the workspace $1 that cover the sorted link ids $2, in order. It takes one
// probe of the index for each range, because it goes on from the first id that lies past the range before.
const coveringRangesSQL = `
	WITH RECURSIVE found (through_link_id, first_link_id, counts) AS (
		SELECT 0::bigint, 0::bigint, '' COLLATE "C"
		UNION ALL
		SELECT next.* FROM found, LATERAL (
			SELECT through_link_id, first_link_id, counts FROM click_count_ranges
			WHERE workspace_id = $1
				AND through_link_id >= ($2::bigint[])[width_bucket(found.through_link_id, $2::bigint[]) + 1]
			ORDER BY through_link_id LIMIT 1) AS next
	)
	SELECT * FROM found WHERE counts <> ''`

// changeRanges reads the ranges that a change touches, and queues their new rows. The caller holds countLog's lock.
func (w *logWriter) changeRanges(ctx context.Context, change rangeChange) error {
	linkIDs := column(change.added, func(count catalog.Count) int64 { return count.LinkID })
	linkIDs = append(linkIDs, change.erased...)
	slices.Sort(linkIDs)

	var ranges []countRange
	var read statements
	collect(read.Queue(coveringRangesSQL, change.workspaceID, linkIDs), &ranges)
	if err := read.send(ctx, w.conn); err != nil {
		return err
	}
	if len(ranges) == 0 || ranges[len(ranges)-1].ThroughLinkID != endOfLinks {
		// If any ids lie past the ranges that were found, the workspace has no range for them yet.
		ranges = append(ranges, countRange{ThroughLinkID: endOfLinks})
	}

	written, emptied, err := change.apply(ranges)
	if err != nil {
		return err
	}
	w.writes.Queue(`DELETE FROM click_count_ranges WHERE workspace_id = $1 AND through_link_id = ANY($2)`,
		change.workspaceID, emptied)
	w.writes.Queue(`
		INSERT INTO click_count_ranges (workspace_id, first_link_id, through_link_id, clicks, counts, position)
		VALUES ($1, unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::bigint[]), unnest($5::text[]), $6)
		ON CONFLICT (workspace_id, through_link_id) DO UPDATE SET first_link_id = EXCLUDED.first_link_id,
			clicks = EXCLUDED.clicks, counts = EXCLUDED.counts, position = EXCLUDED.position`,
		append(packedArrays(change.workspaceID, written), change.position)...)
	return nil
}

// apply returns the rows that replace some ranges, each with its end as LastLinkID, and the ends of the ranges that
// are left empty.
func (c rangeChange) apply(ranges []countRange) (written []packedCounts, emptied []int64, err error) {
	isErased := func(count catalog.Count) bool {
		_, isFound := slices.BinarySearch(c.erased, count.LinkID)
		return isFound
	}

	var stored, merged []catalog.Count
	added := c.added
	for _, old := range ranges {
		stored = stored[:0]
		if old.Counts != "" {
			stored, err = appendUnpacked(stored, old.FirstLinkID, old.Counts)
			if err != nil {
				return nil, nil, err
			}
		}

		covered := 0
		for covered < len(added) && added[covered].LinkID <= old.ThroughLinkID {
			covered++
		}
		merged = mergeCounts(merged[:0], stored, added[:covered])
		merged = slices.DeleteFunc(merged, isErased)
		added = added[covered:]

		if len(merged) > 0 {
			written = append(written, packRange(merged, old.ThroughLinkID)...)
		} else if len(stored) > 0 {
			emptied = append(emptied, old.ThroughLinkID)
		}
	}
	return written, emptied, nil
}

// mergeCounts appends the sums of two lists that are in the order of their links.
func mergeCounts(merged, a, b []catalog.Count) []catalog.Count {
	for len(a) > 0 && len(b) > 0 {
		if b[0].LinkID < a[0].LinkID {
			a, b = b, a
		}
		merged = appendCount(merged, a[0])
		a = a[1:]
	}
	for _, count := range slices.Concat(a, b) {
		merged = appendCount(merged, count)
	}
	return merged
}

// packRange packs the counts of a range. One that has outgrown its row is split into rows with room to grow.
func packRange(counts []catalog.Count, throughLinkID int64) []packedCounts {
	rows := packCounts(counts, maxRangeBytes)
	if len(rows) > 1 {
		rows = packCounts(counts, maxRangeBytes*2/3)
	}
	rows[len(rows)-1].LastLinkID = throughLinkID
	return rows
}
