package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"github.com/jackc/pgx/v5"
)

// ErrSegmentMoved means that the batch does not start where the database's record of its segment ends.
var ErrSegmentMoved = errors.New("the journal segment is not at the expected offset")

// ClickBatch is the clicks in the bytes [From, To) of a journal segment.
type ClickBatch struct {
	SegmentID int64
	From, To  int64
	Clicks    []Click
}

// IngestedBytes reads how much of a journal segment is stored.
func (s *Store) IngestedBytes(ctx context.Context, segmentID int64) (int64, error) {
	var ingested int64
	err := s.db.DB.QueryRowContext(ctx, ingestedSQL, segmentID).Scan(&ingested)
	return ingested, failed("read the journal's offset", err)
}

const ingestedSQL = `SELECT coalesce((SELECT ingested_bytes FROM journal_segments WHERE id = $1), 0)`

// Ingest stores the clicks, counts them and moves the segment's offset, in one transaction.
// A batch that was already stored fails with ErrSegmentMoved, so no retry counts twice.
func (s *Store) Ingest(ctx context.Context, batch ClickBatch) error {
	var ingested int64
	readOffset := func(reads *statements) {
		reads.Queue(ingestedSQL, batch.SegmentID).QueryRow(func(row pgx.Row) error { return row.Scan(&ingested) })
	}
	return s.writeLog(ctx, ClickLog, readOffset, func(w *logWriter) error {
		if ingested != batch.From {
			return ErrSegmentMoved
		}
		if err := w.copyClicks(ctx, batch); err != nil {
			return failed("copy clicks", err)
		}
		w.queueCounts(batch.Clicks)
		w.writes.Queue(`
			INSERT INTO journal_segments (id, ingested_bytes) VALUES ($1, $2)
			ON CONFLICT (id) DO UPDATE SET ingested_bytes = EXCLUDED.ingested_bytes`, batch.SegmentID, batch.To)
		return nil
	})
}

// MarkSegmentRemoved notes that a segment's file is gone, so that its row can be pruned.
func (s *Store) MarkSegmentRemoved(ctx context.Context, segmentID int64) error {
	_, err := s.db.ExecContext(ctx, `UPDATE journal_segments SET removed_at = now() WHERE id = ?`, segmentID)
	return failed("mark a journal segment as removed", err)
}

// copyClicks writes Postgres's binary COPY format.
func (w *logWriter) copyClicks(ctx context.Context, batch ClickBatch) error {
	const (
		header        = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
		columns       = 8
		postgresEpoch = 946684800e6
		null          = 0xFFFFFFFF
	)
	order := binary.BigEndian
	rows := append(make([]byte, 0, len(header)+100*len(batch.Clicks)), header...)
	for i := range batch.Clicks {
		click := &batch.Clicks[i]
		rows = order.AppendUint16(rows, columns)
		for _, number := range [...]int64{w.nextPosition(), click.At.UnixMicro() - postgresEpoch, click.WorkspaceID, click.LinkID, batch.SegmentID} {
			rows = order.AppendUint64(order.AppendUint32(rows, 8), uint64(number))
		}
		rows = order.AppendUint32(order.AppendUint32(rows, 4), uint32(click.SegmentOffset))
		if rows = append(order.AppendUint32(rows, 1), 0); click.IsBot {
			rows[len(rows)-1] = 1
		}
		if click.ReferrerHost == "" {
			rows = order.AppendUint32(rows, null)
		} else {
			rows = append(order.AppendUint32(rows, uint32(len(click.ReferrerHost))), click.ReferrerHost...)
		}
	}
	rows = append(rows, 0xFF, 0xFF)
	return withPgx(w.conn, func(conn *pgx.Conn) error {
		_, err := conn.PgConn().CopyFrom(ctx, bytes.NewReader(rows), `
			COPY clicks (position, at, workspace_id, link_id, segment_id, segment_offset, is_bot, referrer_host)
			FROM STDIN (FORMAT binary)`)
		return err
	})
}

func (w *logWriter) queueCounts(clicks []Click) {
	byWorkspace := map[int64]map[int64]int64{}
	for i := range clicks {
		if click := &clicks[i]; !click.IsBot {
			if byWorkspace[click.WorkspaceID] == nil {
				byWorkspace[click.WorkspaceID] = map[int64]int64{}
			}
			byWorkspace[click.WorkspaceID][click.LinkID]++
		}
	}
	for workspaceID, byLink := range byWorkspace {
		linkIDs, counts := sortedColumns(byLink)
		w.writes.Queue(`
			INSERT INTO click_counts (workspace_id, link_id, clicks) SELECT $1::bigint, * FROM unnest($2::bigint[], $3::bigint[])
			ON CONFLICT (link_id) DO UPDATE SET clicks = click_counts.clicks + EXCLUDED.clicks`,
			workspaceID, linkIDs, counts)
	}
}
