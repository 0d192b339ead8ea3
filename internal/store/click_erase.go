package store

import (
	"context"
	"errors"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/scan"
	"github.com/waypost/waypost/models"
)

const (
	// maxErasedLinks bounds the memory of one ClickErasure. Any further links are left to the next.
	maxErasedLinks = 1_000_000
	// linksPerErasureStep and blocksPerErasureStep keep each step short.
	linksPerErasureStep  = 1000
	blocksPerErasureStep = 100
)

// PendingErasure is a workspace in which erased links still have something stored.
type PendingErasure struct {
	WorkspaceID models.WorkspaceID
	Links       int64
}

// PendingErasures lists the workspaces in which a ClickErasure has work.
func (s *Store) PendingErasures(ctx context.Context) ([]*PendingErasure, error) {
	query := s.db.NewSelect().
		Table("erasures").
		ColumnExpr("workspace_id, count(*) AS links").
		Where("is_pending").
		Group("workspace_id")
	return all[PendingErasure](ctx, "look for erased links", query)
}

// ClickErasure removes what is left of one workspace's erased links: their clicks, sums and counts, the keys of their
// imported clicks, and their part in webhook deliveries. Readers have passed over those clicks since the links were
// erased. It takes all the links at once, so that it writes each block only once.
//
// It keeps its progress in memory. After a restart a new one finds most of the work done, and several can run at once.
type ClickErasure struct {
	store       *Store
	workspaceID models.WorkspaceID
	// linkIDs are sorted.
	linkIDs []int64
	// through is a position that none of the links' clicks lies past.
	through int64

	// stages are the steps that remain. The first is repeated until it has no more to do.
	stages []func(context.Context) (hasMore bool, err error)
	// undone is the links that a stage which takes a few at a time has still to do.
	undone []int64

	// links is linkIDs by the numbers of reader.
	links  *bitset.BitSet
	reader *block.Reader
	// checked has the blocks that need no more work, by their ids.
	checked map[int64]bool
	// damage is the error of a block that has some of the links' clicks, or may have, and cannot be read.
	damage error
}

// BeginClickErasure takes on a workspace's pending erasures.
func (s *Store) BeginClickErasure(ctx context.Context, workspaceID models.WorkspaceID) (*ClickErasure, error) {
	e := &ClickErasure{store: s, workspaceID: workspaceID, checked: map[int64]bool{}}
	err := s.ReadClicks(ctx, func(snapshot *Snapshot) error {
		const sql = `SELECT link_id FROM erasures WHERE is_pending AND workspace_id = $1 ORDER BY link_id LIMIT $2`
		var err error
		e.linkIDs, err = snapshot.readIDs(ctx, sql, parameters{workspaceID, maxErasedLinks})
		return failed("read the erased links", err)
	})
	if err != nil || len(e.linkIDs) == 0 {
		return e, err
	}

	// This waits for a writer that took the links for living ones. Every later writer drops their clicks.
	w, err := s.beginLogWrite(ctx, ClickLog, func(*statements) {})
	if err != nil {
		return nil, err
	}
	defer w.release(ctx)

	e.through = w.position
	w.queueRevision(workspaceID)
	if err := w.commit(ctx); err != nil {
		return nil, err
	}

	e.undone = e.linkIDs
	keys := &keyErasure{store: s, workspaceID: workspaceID, linkIDs: e.linkIDs}
	e.stages = append(e.stages, e.eraseDeliveries, keys.step, e.sealHead, s.ConvertRollups, e.rewriteBlock, e.finish)
	return e, nil
}

// Step does a part of the erasure, and reports whether more is left. If a damaged block is in the way, it still
// rewrites all others, and then fails with a *block.DamageError. The links' clicks then stay hidden.
func (e *ClickErasure) Step(ctx context.Context) (bool, error) {
	if len(e.stages) == 0 {
		return false, nil
	}
	hasMore, err := e.stages[0](ctx)
	if err != nil {
		return true, err
	}
	if !hasMore {
		e.stages = e.stages[1:]
		e.undone = e.linkIDs
	}
	return len(e.stages) > 0, nil
}

func (e *ClickErasure) nextLinks() []int64 { return e.undone[:min(len(e.undone), linksPerErasureStep)] }

func (e *ClickErasure) eraseDeliveries(ctx context.Context) (bool, error) {
	w, err := e.store.beginLogWrite(ctx, sealLog, func(*statements) {})
	if err != nil {
		return false, err
	}
	defer w.release(ctx)

	linkIDs := e.nextLinks()
	hadAny, err := w.eraseFromDeliveries(ctx, e.workspaceID, linkIDs)
	if err != nil {
		return false, err
	}
	if hadAny {
		return true, w.commit(ctx)
	}
	e.undone = e.undone[len(linkIDs):]
	return len(e.undone) > 0, nil
}

// sealHead moves the links' clicks that are still rows into blocks.
func (e *ClickErasure) sealHead(ctx context.Context) (bool, error) {
	sealed, err := e.store.Seal(ctx)
	return sealed < e.through, err
}

// rewriteBlock replaces the next block that has any of the links' clicks by one without them.
// Such a block only ever comes from another such block, so a snapshot that has none proves that the work is done.
func (e *ClickErasure) rewriteBlock(ctx context.Context) (bool, error) {
	var change blockChange
	hasMore := false
	err := e.store.ReadClicks(ctx, func(snapshot *Snapshot) error {
		var err error
		hasMore, err = e.findRewrite(ctx, snapshot, &change)
		return err
	})
	if err != nil {
		return false, err
	}

	if len(change.old) > 0 {
		if err := e.store.changeBlocks(ctx, change); err != nil {
			return false, err
		}
		for _, made := range change.made {
			e.checked[made.ID] = true
		}
	}
	if hasMore {
		return true, e.store.vacuumIfDue(ctx)
	}
	if e.damage != nil {
		return false, e.damage
	}
	return false, e.store.vacuumBlocks(ctx)
}

// findRewrite checks some blocks, and works out the change to the first that needs one.
// It reports whether any block was left to check.
func (e *ClickErasure) findRewrite(ctx context.Context, snapshot *Snapshot, change *blockChange) (bool, error) {
	const sql = `WHERE workspace_id = $1 AND first_position <= $2 AND kind <> 'summary' ORDER BY last_at`
	blocks, err := snapshot.listBlocks(ctx, sql, parameters{e.workspaceID, e.through})
	if err != nil {
		return false, err
	}
	e.useReader(snapshot.passingReader())

	count := 0
	for _, info := range blocks {
		if e.checked[info.ID] {
			continue
		}
		count++

		err := e.rewrite(ctx, info, change)
		if _, isDamage := errors.AsType[*block.DamageError](err); isDamage {
			e.damage = err
			snapshot.cache.noteDamage(err)
		} else if err != nil || len(change.old) > 0 {
			return true, err
		}

		e.checked[info.ID] = true
		if count == blocksPerErasureStep {
			return true, nil
		}
	}
	return false, nil
}

// useReader goes on with the reader of a new snapshot.
func (e *ClickErasure) useReader(reader *block.Reader) {
	if e.reader != nil {
		reader.KeepLinksOf(e.reader)
	} else {
		e.links = &bitset.BitSet{}
		reader.Links(e.workspaceID).Mark(e.links, slices.Clone(e.linkIDs), true)
	}
	e.reader = reader
}

// rewrite works out the change that takes the links out of a block. It leaves the change empty if they are not in it.
func (e *ClickErasure) rewrite(ctx context.Context, info *block.Info, change *blockChange) error {
	erased := scan.Filter{WorkspaceID: e.workspaceID, Links: e.links, Times: clickdata.AllTime()}
	kept, hasAny, err := scan.Without(ctx, e.reader, erased, info)
	if err != nil || !hasAny {
		return err
	}
	change.made, err = encodeRows(ctx, &block.Encoder{}, kept)
	change.old = []*block.Info{info}
	return err
}

// finish deletes some of the links' counts, and ends their erasures.
func (e *ClickErasure) finish(ctx context.Context) (bool, error) {
	w, err := e.store.beginLogWrite(ctx, sealLog, func(*statements) {})
	if err != nil {
		return false, err
	}
	defer w.release(ctx)

	linkIDs := e.nextLinks()
	if err := w.eraseCounts(ctx, e.workspaceID, linkIDs); err != nil {
		return false, err
	}
	w.queueEraseCarried(e.workspaceID, linkIDs)
	w.writes.Queue(`UPDATE erasures SET is_pending = false WHERE link_id = ANY($1) AND is_pending`, linkIDs)
	if err := w.commit(ctx); err != nil {
		return false, err
	}
	e.undone = e.undone[len(linkIDs):]
	return len(e.undone) > 0, nil
}

// EraseClicks runs a ClickErasure of a workspace to its end.
func (s *Store) EraseClicks(ctx context.Context, workspaceID models.WorkspaceID) error {
	erasure, err := s.BeginClickErasure(ctx, workspaceID)
	for hasMore := true; hasMore && err == nil; {
		hasMore, err = erasure.Step(ctx)
	}
	return err
}
