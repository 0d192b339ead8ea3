package store

import (
	"bytes"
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

// copyClicks adds clicks that have their positions to the head.
func (w *logWriter) copyClicks(ctx context.Context, clicks []clickdata.Click) error {
	if len(clicks) == 0 {
		return nil
	}
	traits := knownTraits(clicks)
	columns := clickColumns
	for _, trait := range traits {
		columns += ", " + traitColumns[trait]
	}

	const usualRowBytes = 200
	data := make([]byte, 0, len(copyHeader)+usualRowBytes*len(clicks))
	data = append(data, copyHeader...)
	for i := range clicks {
		data = appendClickRow(data, &clicks[i], traits)
	}
	return failed("copy clicks", w.copyIn(ctx, `clicks (`+columns+`)`, append(data, copyTrailer...)))
}

// copyIn sends rows in the binary format to a table, which is named with its columns.
func (w *logWriter) copyIn(ctx context.Context, table string, data []byte) error {
	return withPgx(w.conn, func(conn *pgx.Conn) error {
		_, err := conn.PgConn().CopyFrom(ctx, bytes.NewReader(data), `COPY `+table+` FROM STDIN (FORMAT binary)`)
		return err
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
func appendClickRow(data []byte, click *clickdata.Click, traits []clickdata.Facet) []byte {
	data = binary.BigEndian.AppendUint16(data, clickColumnCount+uint16(len(traits)))
	data = appendBigintField(data, click.Position)
	data = appendBigintField(data, click.UnixMicro-postgresEpoch)
	data = appendBigintField(data, int64(click.WorkspaceID))
	data = appendBigintField(data, click.LinkID)
	data = appendBigintField(data, click.SegmentID)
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

func appendSmallintField(data []byte, value int16) []byte {
	data = binary.BigEndian.AppendUint32(data, 2)
	return binary.BigEndian.AppendUint16(data, uint16(value))
}

func appendBytesField(data, value []byte) []byte {
	data = binary.BigEndian.AppendUint32(data, uint32(len(value)))
	return append(data, value...)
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
