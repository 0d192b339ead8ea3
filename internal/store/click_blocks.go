package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/models"
)

// blockColumns are those of click_blocks. readBlockInfo and insertBlocks go by their order.
const blockColumns = `id, workspace_id, first_position, last_position, first_at, last_at,
	people, bots, first_people, first_bots, parts, row_count, size, tier, kind, summary_id`

// listBlocks reads what is known of the blocks that a statement picks. The statement goes on after the table's name.
func (s *Snapshot) listBlocks(ctx context.Context, rest string, values parameters) ([]*block.Info, error) {
	var blocks []*block.Info
	sql := `SELECT ` + blockColumns + ` FROM click_blocks ` + rest
	err := eachRow(ctx, s.conn, sql, values, func(row binaryRow) { blocks = append(blocks, readBlockInfo(row)) })
	return blocks, failed("list blocks of clicks", err)
}

func readBlockInfo(row binaryRow) *block.Info {
	info := &block.Info{
		ID:            row.int64(0),
		WorkspaceID:   models.WorkspaceID(row.int64(1)),
		FirstPosition: row.int64(2),
		LastPosition:  row.int64(3),
		FirstTime:     row.unixMicro(4),
		LastTime:      row.unixMicro(5),
		Parts:         block.Parts(row.int64(10)),
		Rows:          int(row.int32(11)),
		Size:          int(row.int32(12)),
		Tier:          block.Tier(row.int16(13)),
		Kind:          block.Kind(row[14]),
	}
	info.Totals = readTotals(row[6:])
	if row[15] != nil {
		info.SummaryID = row.int64(15)
	}
	return info
}

// fetchParts reads some parts of a block.
func (s *Snapshot) fetchParts(ctx context.Context, blockID int64, parts block.Parts) ([]block.StoredPart, error) {
	const sql = `
		SELECT part, checksum, data FROM click_block_parts WHERE block_id = $1 AND ($2::bigint >> part) & 1 = 1`
	var fetched []block.StoredPart
	err := eachRow(ctx, s.conn, sql, parameters{blockID, int64(parts)}, func(row binaryRow) {
		fetched = append(fetched, block.StoredPart{
			Part:     block.Part(row.int16(0)),
			Checksum: slices.Clone(row[1]),
			Data:     slices.Clone(row[2]),
		})
	})
	if hasSQLState(err, dataCorrupted) {
		if _, err := s.conn.Exec(ctx, `ROLLBACK TO reading`); err != nil {
			return nil, failed("go on after a damaged block", err)
		}
		return nil, fmt.Errorf("%w: %w", block.ErrCorrupted, err)
	}
	return fetched, failed("read a block of clicks", err)
}

// insertBlocks stores new blocks. Their parts are sent now, and their rows with the commit.
func (w *logWriter) insertBlocks(ctx context.Context, blocks []*block.Block) error {
	if len(blocks) == 0 {
		return nil
	}

	size := len(copyHeader) + len(copyTrailer)
	for _, made := range blocks {
		w.writes.Queue(`
			INSERT INTO click_blocks (`+blockColumns+`)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, NULL)`,
			made.ID, made.WorkspaceID, made.FirstPosition, made.LastPosition,
			timeOf(made.FirstTime), timeOf(made.LastTime),
			made.Clicks.People, made.Clicks.Bots, made.Firsts.People, made.Firsts.Bots,
			int64(made.Parts), made.Rows, made.Size, int16(made.Tier), string(made.Kind))
		for _, part := range made.Stored {
			const rowBytes = 64
			size += rowBytes + len(part.Data)
		}
	}

	data := append(make([]byte, 0, size), copyHeader...)
	for _, made := range blocks {
		for _, part := range made.Stored {
			const fields = 4
			data = binary.BigEndian.AppendUint16(data, fields)
			data = appendBigintField(data, made.ID)
			data = appendSmallintField(data, int16(part.Part))
			data = appendBytesField(data, part.Checksum)
			data = appendBytesField(data, part.Data)
		}
	}
	err := w.copyIn(ctx, `click_block_parts (block_id, part, checksum, data)`, append(data, copyTrailer...))
	return failed("store blocks of clicks", err)
}

// blockChange replaces some blocks by others.
type blockChange struct {
	old  []*block.Info
	made []*block.Block
	// summarised are the blocks that the one new block is the summary of.
	summarised []*block.Info
	// expiredThrough is the last position that the change removes for retention, or 0.
	expiredThrough int64
}

// changeBlocks applies a change in one transaction, which also deletes the summaries above the old blocks.
// It does nothing if another process has changed one of its blocks in the meantime.
func (s *Store) changeBlocks(ctx context.Context, change blockChange) error {
	idOf := func(info *block.Info) int64 { return info.ID }
	oldIDs := column(change.old, idOf)
	summarisedIDs := column(change.summarised, idOf)

	var unchanged int
	w, err := s.beginLogWrite(ctx, sealLog, func(reads *statements) {
		const sql = `SELECT count(*) FROM click_blocks WHERE id = ANY($1) OR id = ANY($2) AND summary_id IS NULL`
		count := reads.Queue(sql, oldIDs, summarisedIDs)
		count.QueryRow(func(row pgx.Row) error { return row.Scan(&unchanged) })
	})
	if err != nil {
		return err
	}
	defer w.release(ctx)

	if unchanged != len(oldIDs)+len(summarisedIDs) {
		return nil
	}
	if err := w.insertBlocks(ctx, change.made); err != nil {
		return err
	}
	if len(summarisedIDs) > 0 {
		w.writes.Queue(`UPDATE click_blocks SET summary_id = $1 WHERE id = ANY($2)`, change.made[0].ID, summarisedIDs)
	}
	w.writes.Queue(`
		WITH RECURSIVE above (id) AS (
			SELECT unnest($1::bigint[])
			UNION SELECT (SELECT summary_id FROM click_blocks WHERE id = above.id) FROM above
		)
		DELETE FROM click_blocks WHERE id = ANY(ARRAY(SELECT id FROM above))`, oldIDs)
	w.queueExpiredThrough(change.expiredThrough)

	if err := w.commit(ctx); err != nil {
		return err
	}
	for _, info := range change.old {
		s.replacedRows.Add(int64(info.Size))
	}
	return nil
}

// DamagedBlocks counts the blocks that this process has found damaged, and that are still stored.
func (s *Store) DamagedBlocks(ctx context.Context) (int, error) {
	ids := s.clickCache.damagedIDs()
	if len(ids) == 0 {
		return 0, nil
	}

	var blocks []*block.Info
	err := s.ReadClicks(ctx, func(snapshot *Snapshot) error {
		var err error
		blocks, err = snapshot.listBlocks(ctx, `WHERE id = ANY($1)`, parameters{ids})
		return err
	})
	return len(blocks), err
}
