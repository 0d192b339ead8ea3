package delimited

import (
	"bytes"
	"strings"

	"github.com/waypost/waypost/internal/transfer/format/record"
)

// maxMultilineCells bounds the cells of a record that have several lines, and so how often a line can be read again.
const maxMultilineCells = 32

// outcome says how an attempt to split a record or a cell ended.
type outcome int

const (
	complete outcome = iota
	// incomplete means that the text ends before the record does.
	incomplete
	// misquoted means that a quote is not closed, or not at the end of its cell.
	misquoted
)

// span is where a cell's text is, without any quotes around it.
type span struct {
	start    int
	end      int
	isQuoted bool
}

// splitter finds the cells of one record after another.
type splitter struct {
	dialect  Dialect
	endsCell [256]bool

	// These describe the record that was split last.
	spans          []span
	multilineCells int
	rowErr         error
}

func newSplitter(dialect Dialect) *splitter {
	s := &splitter{dialect: dialect}
	s.endsCell['\n'] = true
	s.endsCell['\r'] = true
	s.endsCell[dialect.Separator] = true
	return s
}

// split finds the cells of the record at the start of text, and returns where that record ends.
// With isFinal, no more text follows. With isOneLine, the record ends at the first line end, and a wrong quote is
// read as text and gives the record an error.
func (s *splitter) split(text []byte, isFinal, isOneLine bool) (int, outcome) {
	s.spans = s.spans[:0]
	s.multilineCells = 0
	s.rowErr = nil
	if isOneLine {
		if lineEnd := bytes.IndexAny(text, "\r\n"); lineEnd >= 0 {
			text = text[:lineEnd]
			isFinal = true
		}
	}

	// Files that were joined have a byte-order mark at the start of a later line.
	start := len(text) - len(bytes.TrimPrefix(text, []byte("\uFEFF")))
	for {
		end, result := s.addCell(text, start, isFinal, isOneLine)
		switch {
		case result != complete:
			return 0, result
		case end == len(text) && !isFinal:
			return 0, incomplete
		case end < len(text) && !isLineEnd(text[end]):
			start = end + 1
		case s.multilineCells > 0 && s.hasSwallowedRows(text[:end]):
			return 0, misquoted
		default:
			return end, complete
		}
	}
}

// addCell adds the cell at start to the record, and returns the index of the separator or line end after it.
func (s *splitter) addCell(text []byte, start int, isFinal, isOneLine bool) (int, outcome) {
	first := s.skipSpaces(text, start)
	if first < len(text) && text[first] == '"' {
		end, result := s.addQuotedCell(text, first, isFinal)
		if result != misquoted || !isOneLine {
			return end, result
		}
		if s.rowErr == nil {
			s.rowErr = record.Invalid("",
				`A quote in column %d is not closed, or not at the end of its cell. `+
					`Inside quotes, write a quote as "".`,
				len(s.spans)+1)
		}
		start = first
	}

	end := s.cellEnd(text, start)
	s.addSpan(span{start: start, end: end})
	return end, complete
}

// addQuotedCell adds a cell that starts with the quote at opening, if the outcome is complete.
func (s *splitter) addQuotedCell(text []byte, opening int, isFinal bool) (int, outcome) {
	closing := closingQuote(text, opening)
	if closing < 0 && isFinal {
		return 0, misquoted
	}
	if closing < 0 {
		return 0, incomplete
	}

	end := s.skipSpaces(text, closing+1)
	if end == len(text) || s.endsCell[text[end]] {
		inside := text[opening+1 : closing]
		if bytes.IndexByte(inside, '\n') >= 0 || bytes.IndexByte(inside, '\r') >= 0 {
			s.multilineCells++
		}
		if s.multilineCells > maxMultilineCells {
			return 0, misquoted
		}
		s.addSpan(span{start: opening + 1, end: closing, isQuoted: true})
		return end, complete
	}

	// Text such as `"Dune" in review` comes from a writer that never quotes its cells.
	end = s.cellEnd(text, opening)
	if end == len(text) && !isFinal {
		return 0, incomplete
	}
	cell := bytes.TrimSpace(text[opening:end])
	if end < closing || cell[len(cell)-1] == '"' || bytes.Count(cell, []byte(`"`))%2 != 0 {
		return 0, misquoted
	}
	s.addSpan(span{start: opening, end: end})
	return end, complete
}

// closingQuote returns the index of the first quote after opening that is not doubled, or -1.
func closingQuote(text []byte, opening int) int {
	at := opening + 1
	for {
		distance := bytes.IndexByte(text[at:], '"')
		if distance < 0 {
			return -1
		}
		at += distance
		if at+1 == len(text) || text[at+1] != '"' {
			return at
		}
		at += 2
	}
}

// addSpan drops the cells past the limit. Only one that is not empty fails the record.
func (s *splitter) addSpan(cell span) {
	if len(s.spans) < record.MaxColumns {
		s.spans = append(s.spans, cell)
	} else if cell.end > cell.start && s.rowErr == nil {
		s.rowErr = record.TooWide()
	}
}

func (s *splitter) skipSpaces(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t' && s.dialect.Separator != '\t') {
		at++
	}
	return at
}

func (s *splitter) cellEnd(text []byte, at int) int {
	for at < len(text) && !s.endsCell[text[at]] {
		at++
	}
	return at
}

// hasSwallowedRows reports whether a record's first line and a later one would each be a row of their own.
// That happens when a stray quote is closed by another one further down.
func (s *splitter) hasSwallowedRows(text []byte) bool {
	if s.dialect.IsExact || s.dialect.Width == 0 {
		return false
	}

	separator := []byte{s.dialect.Separator}
	isFirst := true
	for line := range bytes.FieldsFuncSeq(text, func(char rune) bool { return char == '\n' || char == '\r' }) {
		hasAllColumns := bytes.Count(line, separator) >= s.dialect.Width-1
		if isFirst && !hasAllColumns {
			return false
		}
		if !isFirst && hasAllColumns && hasURLCell(line, separator) {
			return true
		}
		isFirst = false
	}
	return false
}

func hasURLCell(line, separator []byte) bool {
	for cell := range bytes.SplitSeq(line, separator) {
		cell = bytes.TrimSpace(cell)
		if bytes.HasPrefix(cell, []byte("https://")) || bytes.HasPrefix(cell, []byte("http://")) {
			return true
		}
	}
	return false
}

// cells returns the cells that split has found in a record's text. They share one copy of that text.
func (s *splitter) cells(recordText []byte) []string {
	text := string(recordText)
	cells := make([]string, len(s.spans))
	mayHaveInnerGuards := s.dialect.HasInnerGuards && strings.Contains(text, "'")
	for i, span := range s.spans {
		cell := text[span.start:span.end]
		if span.isQuoted {
			cell = strings.ReplaceAll(cell, `""`, `"`)
		}
		if mayHaveInnerGuards {
			cell = unguardInside(cell)
		}
		if span.isQuoted && s.dialect.IsExact {
			cells[i] = Unguard(cell)
			continue
		}

		cell = Unguard(record.Trim(cell))
		if s.multilineCells > 0 {
			cells[i] = record.Normalize(cell)
		} else {
			cells[i] = record.Trim(cell)
		}
	}
	return cells
}
