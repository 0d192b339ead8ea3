package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// These are parts of Postgres's binary COPY format. A row there is its number of fields,
// and then each field's length and bytes.
const (
	// copyHeader is the signature, the flags, and the length of the header's extension.
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
	// copyNull stands in the place of a field's length.
	copyNull = 0xFFFFFFFF
)

// appendClicks adds a batch to the log, at the log's next positions.
func (w *logWriter) appendClicks(ctx context.Context, batch *ClickBatch) error {
	if _, err := w.ensurePartition(ctx, w.position+int64(len(batch.Clicks))); err != nil {
		return err
	}
	return w.copyClicks(ctx, "clicks", batch)
}

// copyClicks appends a batch to the log, at the log's next positions. The table is clicks or one of its partitions.
func (w *logWriter) copyClicks(ctx context.Context, table string, batch *ClickBatch) error {
	traits := knownTraits(batch.Clicks)
	columns := clickColumns
	for _, trait := range traits {
		columns += ", " + facetColumns[trait]
	}

	data := batch.copyBuffer[:0]
	data = append(data, copyHeader...)
	for i := range batch.Clicks {
		click := &batch.Clicks[i]
		segmentID := cmp.Or(batch.SegmentID, click.SegmentID)
		data = appendClickRow(data, click, w.nextPosition(), segmentID, traits)
	}
	data = append(data, copyTrailer...)

	// After a failure pgx can still be reading the data, so only a success gives the buffer back.
	batch.copyBuffer = nil
	return withPgx(w.conn, func(conn *pgx.Conn) error {
		sql := `COPY ` + table + ` (` + columns + `) FROM STDIN (FORMAT binary)`
		if _, err := conn.PgConn().CopyFrom(ctx, bytes.NewReader(data), sql); err != nil {
			return failed("copy clicks", err)
		}
		batch.copyBuffer = data
		return nil
	})
}

// knownTraits lists the traits that any of the clicks has.
// Most batches lack several, whose nulls Postgres then need not read.
func knownTraits(clicks []clickdata.Click) []clickdata.Facet {
	var isKnown [clickdata.TraitCount]bool
	for i := range clicks {
		for trait, value := range &clicks[i].Traits {
			isKnown[trait] = isKnown[trait] || value != ""
		}
	}

	var traits []clickdata.Facet
	for trait := range clickdata.TraitCount {
		if isKnown[trait] {
			traits = append(traits, trait)
		}
	}
	return traits
}

// appendClickRow appends the fields of clickColumns, and then the given traits.
func appendClickRow(data []byte, click *clickdata.Click, position, segmentID int64, traits []clickdata.Facet) []byte {
	data = binary.BigEndian.AppendUint16(data, clickColumnCount+uint16(len(traits)))
	data = appendBigintField(data, position)
	data = appendBigintField(data, click.UnixMicro-postgresEpoch)
	data = appendBigintField(data, int64(click.WorkspaceID))
	data = appendBigintField(data, click.LinkID)
	data = appendBigintField(data, segmentID)
	data = appendIntegerField(data, click.SegmentOffset)
	data = appendBooleanField(data, click.IsBot)
	data = appendBooleanField(data, click.IsFirst)
	for _, trait := range traits {
		data = appendTextField(data, click.Traits[trait])
	}
	return data
}

func appendBigintField(data []byte, value int64) []byte {
	data = binary.BigEndian.AppendUint32(data, 8)
	return binary.BigEndian.AppendUint64(data, uint64(value))
}

func appendIntegerField(data []byte, value int32) []byte {
	data = binary.BigEndian.AppendUint32(data, 4)
	return binary.BigEndian.AppendUint32(data, uint32(value))
}

func appendBooleanField(data []byte, value bool) []byte {
	data = binary.BigEndian.AppendUint32(data, 1)
	if value {
		return append(data, 1)
	}
	return append(data, 0)
}

// appendTextField writes an empty text as NULL.
func appendTextField(data []byte, value string) []byte {
	if value == "" {
		return binary.BigEndian.AppendUint32(data, copyNull)
	}
	data = binary.BigEndian.AppendUint32(data, uint32(len(value)))
	return append(data, value...)
}
