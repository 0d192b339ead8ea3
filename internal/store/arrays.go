package store

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// speedUpArrays gives a connection its own encoders for the arrays that a batch of links is written from.
// Those of pgx allocate for each element, which would be a tenth of the time that such a batch holds its lock.
func speedUpArrays(types *pgtype.Map) {
	registerArray(types, pgtype.Int8ArrayOID, arrayCodec[int64]{
		sizeOf:   func(int64) int { return 8 },
		appendTo: func(to []byte, number int64) []byte { return binary.BigEndian.AppendUint64(to, uint64(number)) },
	})
	registerArray(types, pgtype.TimestamptzArrayOID, arrayCodec[time.Time]{
		sizeOf: func(time.Time) int { return 8 },
		appendTo: func(to []byte, at time.Time) []byte {
			return binary.BigEndian.AppendUint64(to, uint64(at.UnixMicro()-postgresEpoch))
		},
	})
	registerArray(types, pgtype.TextArrayOID, arrayCodec[string]{
		sizeOf:   func(text string) int { return len(text) },
		appendTo: func(to []byte, text string) []byte { return append(to, text...) },
	})
}

func registerArray[Element any](types *pgtype.Map, oid uint32, codec arrayCodec[Element]) {
	arrayType, _ := types.TypeForOID(oid)
	if usual, ok := arrayType.Codec.(*pgtype.ArrayCodec); ok {
		codec.ArrayCodec = usual
		types.RegisterType(&pgtype.Type{Name: arrayType.Name, OID: oid, Codec: &codec})
	}
}

// arrayCodec writes a slice of elements, or of pointers to them, in Postgres's binary form. It leaves all else to pgx.
type arrayCodec[Element any] struct {
	*pgtype.ArrayCodec
	sizeOf   func(Element) int
	appendTo func([]byte, Element) []byte
}

// PlanEncode implements pgtype.Codec.
func (c *arrayCodec[Element]) PlanEncode(types *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if format == pgtype.BinaryFormatCode {
		switch value.(type) {
		case []Element, []*Element:
			return c
		}
	}
	return c.ArrayCodec.PlanEncode(types, oid, format, value)
}

// Encode implements pgtype.EncodePlan.
func (c *arrayCodec[Element]) Encode(value any, to []byte) ([]byte, error) {
	switch elements := value.(type) {
	case []Element:
		return c.appendArray(to, len(elements), func(i int) *Element { return &elements[i] }), nil
	case []*Element:
		return c.appendArray(to, len(elements), func(i int) *Element { return elements[i] }), nil
	}
	return nil, fmt.Errorf("%T is not the array that was planned for", value)
}

func (c *arrayCodec[Element]) appendArray(to []byte, length int, elementAt func(int) *Element) []byte {
	const (
		dimensions  = 1
		mayHaveNull = 1
		firstIndex  = 1
		nullLength  = 0xFFFFFFFF
	)
	header := []uint32{dimensions, mayHaveNull, c.ElementType.OID, uint32(length), firstIndex}
	size := 4 * (len(header) + length)
	for i := range length {
		if element := elementAt(i); element != nil {
			size += c.sizeOf(*element)
		}
	}
	to = slices.Grow(to, size)

	for _, field := range header {
		to = binary.BigEndian.AppendUint32(to, field)
	}
	for i := range length {
		element := elementAt(i)
		if element == nil {
			to = binary.BigEndian.AppendUint32(to, nullLength)
			continue
		}
		to = binary.BigEndian.AppendUint32(to, uint32(c.sizeOf(*element)))
		to = c.appendTo(to, *element)
	}
	return to
}
