package format

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"strings"

	"github.com/waypost/waypost/internal/transfer/format/record"
	"github.com/waypost/waypost/internal/transfer/scratch"
	"github.com/waypost/waypost/models"
)

// duplicateSurvey notices rows without a code that would become one link, although they differ in columns that are
// left out. It sorts the rows on disk, so that those of one link follow one another in the file's order.
type duplicateSurvey struct {
	// sorter is nil until a row needs it.
	sorter *scratch.Sorter
}

// A row's record in the sorter has a hash of the cells that make its link, its number in the file, a hash of its
// unused cells, its line, and its quoted URL. These are the offsets of the parts after the first.
const (
	numberOffset     = 16
	unusedHashOffset = numberOffset + 8
	lineOffset       = unusedHashOffset + 8
	urlOffset        = lineOffset + 8
)

// duplicateSorterBytes is how much of the records is sorted in memory at a time.
const duplicateSorterBytes = 4 << 20

func (s *duplicateSurvey) add(f *File, row *record.Record) error {
	var used, unused strings.Builder
	for column, taken := range f.layout.fields {
		isClickTotal := taken == fieldClicks || linkNames.fieldOf(f.layout.keys[column]) == fieldClicks
		if isClickTotal || f.layout.isRetryColumn(column) {
			continue
		}
		cells := &used
		if taken == noField {
			cells = &unused
		}
		cells.WriteString(row.Cell(column))
		cells.WriteByte(0)
	}
	// A file without unused columns has no such rows.
	if unused.Len() == 0 {
		return nil
	}

	if s.sorter == nil {
		sorter, err := scratch.NewSorter(f.source.ScratchDir, duplicateSorterBytes)
		if err != nil {
			return err
		}
		s.sorter = sorter
	}

	linkHash := sha256.Sum256([]byte(used.String()))
	// A sheet gains columns as it is read, and those are empty in the rows above.
	unusedHash := maphash.String(surveySeed, strings.TrimRight(unused.String(), "\x00"))
	var head [urlOffset]byte
	copy(head[:numberOffset], linkHash[:])
	binary.BigEndian.PutUint64(head[numberOffset:], uint64(f.Rows))
	binary.BigEndian.PutUint64(head[unusedHashOffset:], unusedHash)
	binary.BigEndian.PutUint64(head[lineOffset:], uint64(row.Line))
	return s.sorter.Add(append(head[:], record.Quote(row.Cell(f.layout.columnOf[fieldURL]))...))
}

// findDiffering counts the rows whose unused cells are not those of their link's first row.
func (s *duplicateSurvey) findDiffering() (occurrences, error) {
	var found occurrences
	var firstOfLink string
	for sorted, err := range s.sorter.Sorted() {
		if err != nil {
			return occurrences{}, err
		}
		row := string(sorted)
		if !strings.HasPrefix(firstOfLink, row[:numberOffset]) {
			firstOfLink = row
		}
		if row[unusedHashOffset:lineOffset] == firstOfLink[unusedHashOffset:lineOffset] {
			continue
		}

		found.count++
		line := int64(binary.BigEndian.Uint64([]byte(row[lineOffset:urlOffset])))
		if found.count == 1 || line < found.line {
			found.line = line
			found.quoted = row[urlOffset:]
		}
	}
	return found, nil
}

// check returns an error that asks what to do with such rows, if there are any.
func (s *duplicateSurvey) check(f *File) error {
	if s.sorter == nil {
		return nil
	}
	differing, err := s.findDiffering()
	if differing.count == 0 || err != nil {
		return err
	}

	var leftOut []string
	for _, column := range f.Columns {
		if column.Field == "" {
			leftOut = append(leftOut, column.Name)
		}
	}
	choices := []models.ImportChoice{
		{Option: "duplicates=" + KeepDuplicates, Label: "Make a link for each row"},
		{Option: "duplicates=" + MergeDuplicates, Label: "Make one link for such rows"},
		{Option: "column=code=NAME", Label: "Take the codes from a column"},
	}
	return record.NeedsChoice("duplicates", choices,
		"Some rows have no code, and differ from an earlier row only in columns that are left out: %s. "+
			"There are %d, and the first is line %d, with %s.",
		quoteAll(leftOut), differing.count, differing.line, differing.quoted)
}

func (s *duplicateSurvey) close() {
	if s.sorter != nil {
		_ = s.sorter.Close() // The file has no name, and nothing in it is needed.
	}
}
