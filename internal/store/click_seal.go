package store

import (
	"context"
	"math"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/scan"
)

// rowsPerSealRead is how many rows of the head are read at a time. Their size is only known afterwards.
const rowsPerSealRead = 1 << 13

// UnsealedClicks counts the positions of the click log that sealing has not passed. They include those of large
// batches, which went straight into blocks, and which the next call of Seal passes at no cost.
func (s *Store) UnsealedClicks(ctx context.Context) (int64, error) {
	const sql = `SELECT c.position - s.position FROM logs c, logs s WHERE c.name = ? AND s.name = ?`
	var count int64
	err := s.db.NewRaw(sql, ClickLog, sealLog).Scan(ctx, &count)
	return count, failed("count the clicks to seal", err)
}

// MaintainClicks does the next step of all that follows the storing of clicks, without waiting for more of them.
// It reports whether it did any. It leaves out retention and erasure.
func (s *Store) MaintainClicks(ctx context.Context) (bool, error) {
	unsealed, err := s.UnsealedClicks(ctx)
	if err != nil {
		return false, err
	}
	if unsealed > 0 {
		if _, err := s.Seal(ctx); err != nil {
			return false, err
		}
	}

	hasConverted, err := s.ConvertRollups(ctx)
	if err != nil {
		return false, err
	}
	hasCombined, err := s.CombineBlocks(ctx)
	if err != nil {
		return false, err
	}
	return unsealed > 0 || hasConverted || hasCombined, s.ReclaimClickSpace(ctx)
}

// sealedRun is the rows in the positions (after, through] of the head.
type sealedRun struct {
	after   int64
	through int64
	clicks  []clickdata.Click
	// expiredThrough is the position of the last row that is dropped because a rollup counts it, or 0.
	expiredThrough int64
}

// Seal moves the first rows of the head into a block for each of their workspaces, in one transaction.
// It does nothing if another process was quicker. It returns a position that sealing has reached.
func (s *Store) Seal(ctx context.Context) (int64, error) {
	var run sealedRun
	err := s.ReadClicks(ctx, func(snapshot *Snapshot) error { return snapshot.readRun(ctx, &run) })
	if err != nil || run.through <= run.after {
		return run.after, err
	}
	blocks, err := encodeClicks(ctx, &block.Encoder{}, groupByWorkspace(run.clicks))
	if err != nil {
		return run.after, err
	}

	w, err := s.beginLogWrite(ctx, sealLog, func(*statements) {})
	if err != nil {
		return run.after, err
	}
	defer w.release(ctx)

	if w.position != run.after {
		// Another process has sealed these rows in the meantime.
		return w.position, nil
	}
	if err := w.insertBlocks(ctx, blocks); err != nil {
		return run.after, err
	}
	w.writes.Queue(`DELETE FROM clicks WHERE position > $1 AND position <= $2`, run.after, run.through)
	w.queueExpiredThrough(run.expiredThrough)

	w.position = run.through
	if err := w.commit(ctx); err != nil {
		return run.after, err
	}
	return run.through, nil
}

// readRun reads as many of the head's first rows as fit into one block.
func (s *Snapshot) readRun(ctx context.Context, run *sealedRun) error {
	run.after = s.sealed
	run.through = s.sealed

	var gauge block.Gauge
	isFull := false
	take := func(click *clickdata.Click) {
		isFull = isFull || !gauge.Add(click)
		if isFull {
			return
		}
		run.through = click.Position
		if s.rollups.count(click) {
			run.expiredThrough = click.Position
		} else {
			run.clicks = append(run.clicks, *click)
		}
	}

	for !isFull && run.through < s.Head.Position {
		after := run.through
		page := scan.Page{Order: scan.OldestFirst, After: after, Through: math.MaxInt64, Limit: rowsPerSealRead}
		if err := s.eachHeadClick(ctx, headQuery{times: clickdata.AllTime(), page: page}, take); err != nil {
			return err
		}
		if !isFull && run.through == after {
			// The head has no more rows.
			run.through = s.Head.Position
		}
	}
	return nil
}
