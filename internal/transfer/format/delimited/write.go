package delimited

import (
	"strings"
	"unicode/utf8"

	"github.com/waypost/waypost/internal/transfer/format/record"
)

// needsQuotes reports whether a cell must be quoted. It checks for every usual separator, since a spreadsheet may
// split at another one than the comma.
func needsQuotes(cell string) bool {
	first, _ := utf8.DecodeRuneInString(cell)
	last, _ := utf8.DecodeLastRuneInString(cell)
	return strings.ContainsAny(cell, ",;\t|\"\r\n") || record.IsPadding(first) || record.IsPadding(last)
}

// isSpecial has the bytes that can make a cell need quotes or a guard wherever they are.
var isSpecial = [256]bool{',': true, ';': true, '\t': true, '|': true, '"': true, '\r': true, '\n': true}

// isPlain reports whether a cell is sure to need neither quotes nor a guard, as most are.
func isPlain(cell string) bool {
	first := cell[0]
	last := cell[len(cell)-1]
	hasPlainStart := first >= '0' && first <= '9' || first >= 'A' && first <= 'z'
	if !hasPlainStart || last <= ' ' || last >= utf8.RuneSelf {
		return false
	}
	for i := range len(cell) {
		if isSpecial[cell[i]] {
			return false
		}
	}
	return true
}

// AppendRow appends a line of CSV, which a Dialect with IsExact and HasInnerGuards reads back unchanged.
// The line holds no formula, whether a spreadsheet splits it at commas, semicolons or tabs.
func AppendRow(to []byte, cells []string) []byte {
	for i, cell := range cells {
		if i > 0 {
			to = append(to, ',')
		}
		to = AppendCell(to, cell)
	}
	return append(to, '\n')
}

// AppendCell appends one cell of such a line.
func AppendCell(to []byte, cell string) []byte {
	if cell == "" || isPlain(cell) {
		return append(to, cell...)
	}
	if !needsQuotes(cell) {
		return append(to, guard(cell)...)
	}
	to = append(to, '"')
	to = append(to, strings.ReplaceAll(guard(cell), `"`, `""`)...)
	return append(to, '"')
}
