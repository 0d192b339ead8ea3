package format

import (
	"context"
	"slices"
	"strings"

	"github.com/waypost/waypost/internal/transfer/format/delimited"
	"github.com/waypost/waypost/internal/transfer/format/record"
	"github.com/waypost/waypost/models"
)

// table tells the rows of a CSV file or a sheet from its other lines.
type table struct {
	*layout
	// headerLine is 0 if there is no header.
	headerLine int64
	// firstLine is the first line that can be a row. Titles and the header are above it.
	firstLine int64

	// Only a CSV file has the two fields below.

	// width is the number of cells that a row may fill.
	width int
	// usualCells is the number of cells in the sample's rows, which is more than width if they end in separators.
	usualCells int
}

// openDelimited reads CSV, TSV or a list of URLs.
func (f *File) openDelimited(ctx context.Context, content *textFile, start []byte) error {
	separator, shape, err := f.findSeparator(start, func(dialect delimited.Dialect) record.Records {
		return delimited.Read(content.open(ctx, nil), dialect)
	})
	if err != nil {
		return err
	}
	t, err := f.newTable(shape, separator != delimited.None)
	if err != nil {
		return err
	}
	t.setWidth(shape)

	switch {
	case len(t.names) == 1 || shape.header < 0 && len(f.parsed.columns) == 0:
		f.Kind = "URL list"
	case separator == '\t':
		f.Kind = "TSV"
	default:
		f.Kind = "CSV"
	}

	dialect := delimited.Dialect{
		Separator:      separator,
		IsExact:        t.origin.isOwn,
		HasInnerGuards: t.hasInnerGuards(),
		Width:          t.width,
	}
	check := func(row *record.Record) error {
		if err := t.checkCharacters(content, row); err != nil {
			return err
		}
		return t.checkWidth(row)
	}
	f.records = func(ctx context.Context, hooks readHooks) record.Records {
		lines := delimited.Read(content.open(ctx, hooks.progress), dialect)
		return t.rows(lines, hooks, check)
	}
	return nil
}

// hasInnerGuards reports whether Waypost wrote the table with guards inside its cells. An export of links without the
// column confirm is older than those guards, so each of its apostrophes is text.
func (t *table) hasInnerGuards() bool {
	isOwn := t.origin == ownClicks || t.origin == ownLinks && slices.Contains(t.keys, "confirm")
	return isOwn || slices.Contains(t.keys, errorKey)
}

// newTable sets the file's layout. A file may lack a header only if it has one column, or if the options say what is
// where. With mayBeList, a file that lacks one is also offered to be read as a list.
func (f *File) newTable(shape tableShape, mayBeList bool) (*table, error) {
	if len(shape.sample) == 0 {
		return nil, errEmpty
	}
	// If nothing is recognised, the first row counts as a header, so that the error can list its names.
	first := &shape.sample[0]
	if !shape.isTable() && first.Err == nil && (first.Filled() > 1 || len(f.parsed.columns) == 0) {
		shape.header = 0
		shape.firstRow = 1
	}
	rows := shape.rows()

	names := make([]string, max(shape.width(), 1))
	copy(names, shape.names())
	f.layout = newLayout(names)
	f.layout.origin = originOf(f.layout.keys, f.parsed.isClicks, false)
	if err := f.readRetryOptions(rows); err != nil {
		return nil, err
	}

	t := &table{layout: f.layout}
	if shape.header >= 0 {
		t.headerLine = shape.sample[shape.header].Line
		t.firstLine = t.headerLine + 1
	} else {
		t.firstLine = rows[0].Line
	}

	if shape.header < 0 && !f.parsed.isClicks && !f.parsed.isChosen(fieldURL) {
		if wide := slices.IndexFunc(rows, func(row record.Record) bool { return row.Filled() > 1 }); wide >= 0 {
			return nil, t.askForURLColumn(rows, rows[wide].Line, mayBeList)
		}
		if len(names) == 1 {
			f.parsed.columns = append(f.parsed.columns, columnChoice{field: fieldURL, column: "1"})
		}
	}
	if err := f.layout.assignFields(&f.parsed, rows); err != nil {
		return nil, err
	}
	return t, nil
}

// askForURLColumn returns the error for a table that has several columns on the given line, and no header.
func (t *table) askForURLColumn(sample []record.Record, line int64, mayBeList bool) error {
	var choices []models.ImportChoice
	for _, column := range firstListed(t.freeColumnsWhereMost(sample, looksLikeURL)) {
		choices = append(choices, models.ImportChoice{
			Option: t.optionFor(fieldURL, column),
			Label:  "Destinations are in " + t.label(column),
			Sample: record.Shorten(sample[0].Cell(column)),
		})
	}
	if choices == nil {
		choices = append(choices, models.ImportChoice{Option: "column=url=NUMBER", Label: "Choose the column"})
	}
	// A list is not offered for two columns of URLs, since a short URL and its destination would become one URL.
	if mayBeList && len(choices) == 1 {
		choices = append(choices, models.ImportChoice{Option: "separator=none", Label: "Each line is one URL"})
	}
	return record.NeedsChoice("column", choices,
		"Line %d has several columns, but no header says what they hold. "+
			"Add a first line such as url,code,title, or say which column holds what.", line)
}

// setWidth settles how many cells a row of a CSV file may have.
func (t *table) setWidth(shape tableShape) {
	headerWidth := len(shape.names())
	if shape.header < 0 {
		headerWidth = len(t.names)
	}
	for _, row := range shape.rows() {
		if cells := max(len(row.Cells), headerWidth); t.usualCells == 0 || cells < t.usualCells {
			t.usualCells = cells
		}
	}

	// A column past the header's end counts only if it has a field, as when it is chosen by its number.
	for len(t.names) > headerWidth && t.fields[len(t.names)-1] == noField {
		t.resize(len(t.names) - 1)
	}
	t.width = len(t.names)
}

// checkCharacters looks for damaged text in the columns that are used.
func (t *table) checkCharacters(content *textFile, row *record.Record) error {
	if content.isValidUTF8 {
		return nil
	}
	for column, f := range t.fields {
		if f == noField {
			continue
		}
		if err := content.checkCharacters(row.Cell(column)); err != nil {
			return err
		}
	}
	return nil
}

// checkWidth notices cells that have slipped into the wrong column, and a file that ends too soon.
func (t *table) checkWidth(row *record.Record) error {
	cells := len(row.Cells)
	if cells > t.width && t.hasSlippedCells(row) {
		return record.Invalid("",
			"The row has %d cells, but the file has %d columns. "+
				"Put quotes around a value that has the separator in it.",
			cells, t.width)
	}

	// People leave out a row's last empty cells, but a program does not.
	isShortLastRow := row.IsUnterminated && cells < t.width && !t.origin.isHandwritten
	if isShortLastRow && t.names[cells] != "" && !t.isRetryColumn(cells) {
		return record.Invalid("", "The last row has only %d of %d cells, so the file was probably cut off.",
			cells, t.width)
	}
	return nil
}

// hasSlippedCells reports whether a row with more cells than the table has columns is wrong.
// Empty cells at the end of a handwritten row are harmless.
func (t *table) hasSlippedCells(row *record.Record) bool {
	usedColumns := t.width
	if len(row.Cells) > t.usualCells {
		if !t.origin.isHandwritten {
			return true
		}
		// A header that ends in separators has unnamed columns, into which a value can slip as well.
		for usedColumns > 1 && t.names[usedColumns-1] == "" && t.fields[usedColumns-1] == noField {
			usedColumns--
		}
	}
	return slices.ContainsFunc(row.Cells[usedColumns:], func(cell string) bool { return cell != "" })
}

// rows yields those of the lines that are rows. It calls check with each that has no error, and gives it the result.
func (t *table) rows(lines record.Records, hooks readHooks, check func(*record.Record) error) record.Records {
	return func(yield func(record.Record, error) bool) {
		// The row is declared outside the loop, so that the calls below do not move each one to the heap.
		var row record.Record
		for line, err := range lines {
			if err != nil {
				yield(record.Record{}, err)
				return
			}
			row = line

			switch {
			case row.Line == t.headerLine, isBlank(&row), isSeparatorHint(&row), t.repeatsHeader(&row):
				continue
			case t.isRowAboveHeader(&row):
				row.Err = record.Invalid("", "The row is above the header, which is on line %d.", t.headerLine)
			case t.isTitleCommentOrTotal(&row):
				if hooks.skipped != nil {
					hooks.skipped(&row)
				}
				continue
			case row.Err == nil:
				row.Err = check(&row)
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

// repeatsHeader reports whether a row is the header again, as in files that were joined.
func (t *table) repeatsHeader(row *record.Record) bool {
	for column, name := range t.names {
		if !strings.EqualFold(row.Cell(column), name) {
			return false
		}
	}
	return t.headerLine > 0 && row.Err == nil
}

// isRowAboveHeader reports whether a line above the header has a URL where rows have theirs, as after sorting a sheet.
func (t *table) isRowAboveHeader(row *record.Record) bool {
	urlColumn := max(t.columnOf[fieldURL], t.columnOf[fieldShortURL])
	return row.Line < t.firstLine && hasScheme(row.Cell(urlColumn))
}

func (t *table) isTitleCommentOrTotal(row *record.Record) bool {
	// A row of Waypost's own files can start with any text.
	isSkippedComment := isComment(row) && (!t.origin.isOwn || row.Filled() == 1)
	return row.Line < t.firstLine || isSkippedComment || t.isTotal(row)
}

// isTotal reports whether a row is a spreadsheet's row of sums, under a table of links.
func (t *table) isTotal(row *record.Record) bool {
	label := strings.TrimSuffix(row.FirstFilled(), ":")
	isLabel := strings.EqualFold(label, "total") || strings.EqualFold(label, "totals") ||
		strings.EqualFold(label, "grand total")
	if !isLabel || !t.has(fieldURL) {
		return false
	}

	sums := 0
	for _, cell := range row.Cells {
		if _, ok := parseCount(cell, false); ok {
			sums++
		}
	}
	return sums > 0 && sums == row.Filled()-1
}
