package store

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/waypost/waypost/internal/click/block"
)

// dataCorrupted is the SQLSTATE with which Postgres refuses to read a spoiled page or a value that lacks a piece.
const dataCorrupted = "XX001"

// BlockCheck is what CheckBlocks has found.
type BlockCheck struct {
	// Checked is how many of the Stored blocks were checked.
	Checked int
	Stored  int
	Damaged []*block.Info
}

// CheckBlocks has Postgres compare the blocks' parts with their checksums, and look for missing ones. It changes
// nothing. It begins no block once the time is up, and goes in a random order, so that another call checks others.
func (s *Store) CheckBlocks(ctx context.Context, limit time.Duration) (BlockCheck, error) {
	deadline := time.Now().Add(limit)
	var blocks []*block.Info
	err := s.ReadClicks(ctx, func(snapshot *Snapshot) error {
		var err error
		blocks, err = snapshot.listBlocks(ctx, ``, nil)
		return err
	})
	if err != nil {
		return BlockCheck{}, err
	}
	rand.Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })

	check := BlockCheck{Stored: len(blocks)}
	for _, info := range blocks {
		if !time.Now().Before(deadline) {
			break
		}
		isDamaged, err := s.isBlockDamaged(ctx, info.ID)
		if err != nil {
			return BlockCheck{}, err
		}
		check.Checked++
		if isDamaged {
			check.Damaged = append(check.Damaged, info)
		}
	}

	slices.SortFunc(check.Damaged, func(a, b *block.Info) int { return cmp.Compare(a.FirstTime, b.FirstTime) })
	return check, nil
}

// isBlockDamaged checks one block. A block that has been replaced since it was listed is not damaged.
func (s *Store) isBlockDamaged(ctx context.Context, id int64) (bool, error) {
	soundParts := s.db.NewSelect().
		Table("click_block_parts").
		ColumnExpr("coalesce(bit_or(1::bigint << part), 0)").
		Where("block_id = ? AND sha256(data) = checksum", id)
	isDamaged, err := s.db.NewSelect().
		Table("click_blocks").
		Where("id = ? AND parts <> (?)", id, soundParts).
		Exists(ctx)
	if hasSQLState(err, dataCorrupted) {
		return true, nil
	}
	return isDamaged, failed("check a block of clicks", err)
}
