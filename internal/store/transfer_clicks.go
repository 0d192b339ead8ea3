package store

import (
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// ImportedBatch is some clicks that no import had stored when their keys were looked up.
type ImportedBatch struct {
	Importer
	// LastImport is that of the workspace's ImportedKeyState, as it was before the keys were looked up.
	LastImport int64
	Clicks     []clickdata.Click
	Keys       []StoredKey
}

// ImportClicks stores and counts a batch's clicks, with their keys, and moves the batch's LastImport on.
// It leaves out the clicks of links that have been erased meanwhile, and may change both lists.
//
// If another import has stored clicks in the workspace since LastImport, or has the workspace's turn, it stores nothing
// and returns false. The caller must then take the turn, and look the keys up again.
func (s *Store) ImportClicks(ctx context.Context, batch *ImportedBatch) (isStored bool, err error) {
	sortKeys(batch.Keys)
	linkIDs := slices.Compact(column(batch.Keys, func(key StoredKey) int64 { return key.LinkID }))

	var runID, lastImport int64
	var isAnothersTurn bool
	var erasedIDs []int64
	var carried []carriedClicks
	w, err := s.beginLogWrite(ctx, ClickLog, func(reads *statements) {
		// With this lock, the erasure of a link's keys either waits for these, or has left its row in erasures.
		const lockSQL = `UPDATE logs SET position = position + 1 WHERE name = $1 RETURNING position`
		lock := reads.Queue(lockSQL, string(keyLog))
		lock.QueryRow(func(row pgx.Row) error { return row.Scan(&runID) })

		const stateSQL = `SELECT (` + lastImportSQL + `),
			EXISTS (SELECT FROM imported_key_states state WHERE workspace_id = $1 AND ` + isAnothersTurnSQL + `),
			ARRAY(SELECT link_id FROM erasures WHERE link_id = ANY($3) ORDER BY link_id)`
		state := reads.Queue(stateSQL, batch.WorkspaceID, batch.ID, linkIDs)
		state.QueryRow(func(row pgx.Row) error { return row.Scan(&lastImport, &isAnothersTurn, &erasedIDs) })

		const carriedSQL = `SELECT link_id, unexplained FROM carried_clicks WHERE link_id = ANY($1) AND unexplained > 0`
		collect(reads.Queue(carriedSQL, linkIDs), &carried)
	})
	if err != nil {
		return false, err
	}
	defer w.release(ctx)

	if lastImport != batch.LastImport || isAnothersTurn {
		return false, nil
	}
	batch.dropLinks(erasedIDs)
	if len(batch.Clicks) == 0 {
		return true, nil
	}

	// No two writes to the log have the same time, so these numbers give each click an id of its own.
	segmentID := w.now.UnixMicro() + w.idOffset
	for i := range batch.Clicks {
		click := &batch.Clicks[i]
		click.WorkspaceID = batch.WorkspaceID
		click.SegmentID = segmentID
		click.SegmentOffset = math.MinInt32 + int32(i)
	}

	w.queueKeyRun(runID, batch.WorkspaceID, batch.Keys)
	w.writes.Queue(`
		INSERT INTO imported_key_states (workspace_id, last_import) VALUES ($1, $2)
		ON CONFLICT (workspace_id) DO UPDATE SET last_import = $2`, batch.WorkspaceID, segmentID)
	w.queueRevision(batch.WorkspaceID)
	w.queueCounts(w.deductFromCarried(batch.Clicks, carried))
	if err := w.appendClicks(ctx, &ClickBatch{Clicks: batch.Clicks}); err != nil {
		return false, err
	}
	if err := w.commit(ctx); err != nil {
		return false, err
	}
	batch.LastImport = segmentID
	return true, nil
}

// dropLinks removes the clicks and the keys of some links.
func (b *ImportedBatch) dropLinks(sortedLinkIDs []int64) {
	if len(sortedLinkIDs) == 0 {
		return
	}
	isDropped := func(linkID int64) bool {
		_, isListed := slices.BinarySearch(sortedLinkIDs, linkID)
		return isListed
	}
	b.Clicks = slices.DeleteFunc(b.Clicks, func(click clickdata.Click) bool { return isDropped(click.LinkID) })
	b.Keys = slices.DeleteFunc(b.Keys, func(key StoredKey) bool { return isDropped(key.LinkID) })
}

// AwaitStandby waits until the standby has all that has been read, so that no answer rests on a commit that a failover
// could lose. An import calls it for the clicks that it finds stored.
func (s *Store) AwaitStandby(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, awaitStandbySQL)
	return failed("wait for the standby", err)
}
