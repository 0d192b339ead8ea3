package store

import (
	"context"
	"errors"
	"time"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/scan"
)

// One call of CombineBlocks takes so many groups, and begins none after so long.
const (
	groupsPerCombine = 100
	combineTime      = time.Second
)

// dueGroupsSQL finds blocks without a summary that are enough to combine, and lists each group's earliest first.
// $1 to $3 are block.Fanout, block.FullTier and block.TopTier, $4 is the damaged blocks, and $5 is the most groups.
// A workspace gets no summary while an erasure is pending, which would delete it, or while it has a damaged block.
const dueGroupsSQL = `
	SELECT (array_agg(id ORDER BY first_at, first_position))[:64] AS ids
	FROM click_blocks
	WHERE summary_id IS NULL AND tier < $3 AND id <> ALL($4)
	GROUP BY workspace_id, kind, tier
	HAVING count(*) >= $1 AND (tier < $2 OR
		NOT EXISTS (SELECT FROM erasures WHERE is_pending AND workspace_id = click_blocks.workspace_id) AND
		workspace_id <> ALL(ARRAY(SELECT workspace_id FROM click_blocks WHERE id = ANY($4))))
	ORDER BY tier LIMIT $5`

// dueGroup is a row of dueGroupsSQL.
type dueGroup struct {
	IDs []int64
}

// CombineBlocks merges some small blocks and summarises some full ones. It reports whether it found any.
func (s *Store) CombineBlocks(ctx context.Context) (bool, error) {
	if err := s.dropDamagedSummaries(ctx); err != nil {
		return false, err
	}

	var groups []dueGroup
	var find statements
	collect(find.Queue(dueGroupsSQL,
		block.Fanout, int(block.FullTier), int(block.TopTier), s.clickCache.damagedIDs(), groupsPerCombine), &groups)
	if err := s.sendBatch(ctx, &find); err != nil {
		return false, failed("look for blocks to combine", err)
	}

	began := time.Now()
	for _, group := range groups {
		var change blockChange
		err := s.ReadClicks(ctx, func(snapshot *Snapshot) error { return snapshot.combine(ctx, group.IDs, &change) })
		if err == nil && len(change.made) > 0 {
			err = s.changeBlocks(ctx, change)
		}
		if err != nil || time.Since(began) > combineTime {
			return true, errors.Join(err, s.vacuumIfDue(ctx))
		}
	}
	return len(groups) > 0, s.vacuumIfDue(ctx)
}

// combine works out the merge or the summary of the first of a group's blocks.
// It leaves the change empty if another process has combined some of them.
func (s *Snapshot) combine(ctx context.Context, ids []int64, change *blockChange) error {
	const sql = `WHERE id = ANY($1) AND summary_id IS NULL ORDER BY first_at, first_position`
	blocks, err := s.listBlocks(ctx, sql, parameters{ids})
	if err != nil || len(blocks) < block.Fanout {
		return err
	}
	if blocks[0].Tier < block.FullTier {
		return s.merge(ctx, blocks, change)
	}
	return s.summarise(ctx, blocks[:block.Fanout], change)
}

// merge makes one block of as many as fit.
func (s *Snapshot) merge(ctx context.Context, blocks []*block.Info, change *blockChange) error {
	size := 0
	for _, info := range blocks {
		size += info.Size
		if size > block.MaxSize {
			break
		}
		change.old = append(change.old, info)
	}

	var encoder block.Encoder
	var err error
	change.made, err = encoder.Merge(ctx, s.passingReader(), change.old)
	return err
}

func (s *Snapshot) summarise(ctx context.Context, blocks []*block.Info, change *blockChange) error {
	const belowSQL = `WHERE id = ANY(ARRAY(
		WITH RECURSIVE below (id) AS (
			SELECT id FROM click_blocks WHERE summary_id = ANY($1)
			UNION ALL SELECT child.id FROM below JOIN click_blocks AS child ON child.summary_id = below.id
		)
		SELECT id FROM below))`
	ids := column(blocks, func(info *block.Info) int64 { return info.ID })
	below, err := s.listBlocks(ctx, belowSQL, parameters{ids})
	if err != nil {
		return err
	}

	summary, err := scan.Summarise(ctx, s.passingReader(), blocks, below)
	if err != nil {
		return err
	}
	change.made = []*block.Block{summary}
	change.summarised = blocks
	return nil
}

// HasDamagedSummaries reports whether CombineBlocks has a summary to replace. It does not ask the database.
func (s *Store) HasDamagedSummaries() bool { return len(s.clickCache.damagedSummaryIDs()) > 0 }

// dropDamagedSummaries deletes the summaries that were found damaged. They are then made again from their blocks.
func (s *Store) dropDamagedSummaries(ctx context.Context) error {
	ids := s.clickCache.damagedSummaryIDs()
	if len(ids) == 0 {
		return nil
	}

	var change blockChange
	err := s.ReadClicks(ctx, func(snapshot *Snapshot) error {
		var err error
		change.old, err = snapshot.listBlocks(ctx, `WHERE id = ANY($1)`, parameters{ids})
		return err
	})
	if err != nil {
		return err
	}
	if len(change.old) == 0 {
		s.clickCache.forgetDamage(ids)
		return nil
	}
	return s.changeBlocks(ctx, change)
}
