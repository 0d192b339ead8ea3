package format

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"

	"golang.org/x/text/encoding"

	"github.com/waypost/waypost/internal/transfer/format/record"
)

// RowKey tells rows apart by how they are written, so no option changes it. It is stored, so its form never changes.
type RowKey [16]byte

// keyColumn is a column that is part of a RowKey, under the name that it has there.
type keyColumn struct {
	name   string
	column int
}

// settleKeyColumns sorts the columns by name, so that their order in the file does not matter.
// It leaves out a link's click total, which grows from one export to the next.
func (f *File) settleKeyColumns() {
	layout := f.layout
	for column, key := range layout.keys {
		isClickTotal := !f.parsed.isClicks && linkNames.fieldOf(key) == fieldClicks
		if isClickTotal || layout.isRetryColumn(column) {
			continue
		}
		name := cmp.Or(f.originalBytes(layout.names[column]), strconv.Itoa(column+1))
		// The destination has no name, so that its header may change, or be missing as in a list.
		if column == layout.columnOf[fieldURL] {
			name = ""
		}
		f.keyColumns = append(f.keyColumns, keyColumn{name: name, column: column})
	}
	slices.SortStableFunc(f.keyColumns, func(a, b keyColumn) int { return cmp.Compare(a.name, b.name) })
}

// originalBytes returns the bytes that a text has in the file, or its UTF-8 if the file is Unicode.
// They are the same whichever encoding the options name.
func (f *File) originalBytes(text string) string {
	if f.encoding == nil || isASCII(text) {
		return text
	}
	encoder := encoding.ReplaceUnsupported(f.encoding.NewEncoder())
	original, _ := encoder.String(text) // It replaces what it cannot write.
	return original
}

// RowKey returns a hash of a row's cells.
func (f *File) RowKey(row *RawRow) RowKey {
	return f.hashCells(&row.record, func(int) bool { return true })
}

// UnusedCellsHash returns a hash of what a row has in the columns that are left out, or 0 if it has nothing there.
// It is stored too.
func (f *File) UnusedCellsHash(row *RawRow) uint64 {
	key := f.hashCells(&row.record, func(column int) bool { return f.layout.fields[column] == noField })
	return binary.BigEndian.Uint64(key[:])
}

// hashCells hashes the names and values of the wanted cells that are not empty. It returns zero if there are none.
func (f *File) hashCells(row *record.Record, isWanted func(column int) bool) RowKey {
	// A usual row fits this buffer, which then stays on the stack.
	text := make([]byte, 0, 1024)
	for _, named := range f.keyColumns {
		cell := row.Cell(named.column)
		if cell == "" || !isWanted(named.column) {
			continue
		}
		for _, part := range []string{named.name, f.originalBytes(cell)} {
			text = binary.AppendUvarint(text, uint64(len(part)))
			text = append(text, part...)
		}
	}
	if len(text) == 0 {
		return RowKey{}
	}
	sum := sha256.Sum256(text)
	return RowKey(sum[:])
}
