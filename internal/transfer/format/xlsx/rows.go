package xlsx

import (
	"context"
	"encoding/xml"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/waypost/waypost/internal/transfer/format/delimited"
	"github.com/waypost/waypost/internal/transfer/format/record"
)

var errStopped = errors.New("no more rows are wanted")

// Rows yields a sheet's rows, each with its number as the Line. The progress may be nil.
func (w *Workbook) Rows(ctx context.Context, sheet Sheet, progress record.Progress) record.Records {
	return func(yield func(record.Record, error) bool) {
		err := w.readRows(ctx, sheet, progress, yield)
		if err != nil && !errors.Is(err, errStopped) {
			yield(record.Record{}, err)
		}
	}
}

func (w *Workbook) readRows(
	ctx context.Context, sheet Sheet, progress record.Progress, yield func(record.Record, error) bool,
) error {
	links, err := w.readHyperlinks(ctx, sheet)
	if err != nil {
		return err
	}
	p, err := w.archive.open(ctx, sheet.partName, progress)
	if err != nil {
		return err
	}
	defer p.close()

	var line int64
	return p.elements(func(element xml.StartElement) error {
		if element.Name.Local != "row" {
			return nil
		}
		line++
		if number, err := strconv.ParseInt(attribute(element, "r"), 10, 32); err == nil {
			line = max(line, number)
		}

		row, err := w.readRow(p, line, links)
		if err != nil {
			return err
		}
		if !yield(row, nil) {
			return errStopped
		}
		return nil
	})
}

// readRow reads the rest of the current element, which is a row.
func (w *Workbook) readRow(p *part, line int64, links *hyperlinks) (record.Record, error) {
	row := record.Record{Line: line}
	column := -1
	hasFailed := false
	add := func(tag cellTag, stored, formula []byte) error {
		if hasFailed {
			return nil
		}
		column = columnOf(tag.reference, column+1)
		found, err := w.cellValue(tag, string(stored), formula)
		if err != nil {
			return err
		}
		found.setTarget(links.targets[cellPosition{line: line, column: column}], formula)
		addCell(&row, column, found)
		hasFailed = row.Err != nil
		return nil
	}

	readPlain := func() (bool, error) {
		tag, stored, isPlain := p.plainCell()
		if !isPlain {
			return false, nil
		}
		return true, add(tag, stored, nil)
	}
	err := p.elementsOrPlain(readPlain, func(element xml.StartElement) error {
		if element.Name.Local != "c" {
			return nil
		}
		stored, formula, err := p.readCell()
		if err != nil {
			return err
		}
		return add(cellTagOf(element), stored, formula)
	})
	return row, err
}

// cellTag has the attributes of a cell's element.
type cellTag struct {
	reference string
	style     string
	cellType  string
}

func cellTagOf(element xml.StartElement) cellTag {
	return cellTag{
		reference: attribute(element, "r"),
		style:     attribute(element, "s"),
		cellType:  attribute(element, "t"),
	}
}

// cell is a cell's value as a table would hold it.
type cell struct {
	text string
	kind record.Kind
	// target is where the cell's hyperlink leads, if it has one.
	target string
}

// setTarget gives a cell the target of the sheet's hyperlink there, or else that of its formula.
func (c *cell) setTarget(target string, formula []byte) {
	if target == "" && len(formula) > 0 {
		target = formulaTarget(formula)
	}
	c.target = target
	if target != "" && c.kind == record.FormulaError {
		c.text = target
		c.kind = record.Text
	}
}

// addCell puts a cell in a row, or gives the row an error if that would pass a limit.
func addCell(row *record.Record, column int, added cell) {
	row.TextBytes += len(added.text) + len(added.target)
	if added.text == "" {
		return
	}
	if row.TextBytes > record.MaxBytes {
		*row = record.Record{Line: row.Line, Err: record.TooLong()}
		return
	}
	if column >= record.MaxColumns {
		row.Err = record.TooWide()
		return
	}

	if row.Cells == nil {
		const usualCells = 12
		row.Cells = make([]string, 0, usualCells)
		row.Kinds = make([]record.Kind, 0, usualCells)
	}
	for len(row.Cells) <= column {
		row.Cells = append(row.Cells, "")
		row.Kinds = append(row.Kinds, record.Text)
	}
	text := record.Trim(unescape(added.text))
	text = record.Normalize(delimited.Unguard(text))
	row.Cells[column] = text
	row.Kinds[column] = added.kind
	if added.target != "" {
		row.Hyperlinks = append(row.Hyperlinks, record.Hyperlink{Column: column, Text: text, Target: added.target})
	}
}

// columnOf returns the column that the letters of a reference such as AB12 name, counted from 0.
// A cell without a reference is in the next column.
func columnOf(reference string, next int) int {
	number := 0
	for _, letter := range reference {
		if letter < 'A' || letter > 'Z' || number > record.MaxColumns {
			break
		}
		number = number*26 + int(letter-'A') + 1
	}
	if number == 0 {
		return next
	}
	return number - 1
}

// readCell reads the rest of the current element, which is a cell. It returns the stored value and the formula.
func (p *part) readCell() ([]byte, []byte, error) {
	var stored, formula []byte
	err := p.elements(func(element xml.StartElement) error {
		var err error
		switch element.Name.Local {
		case "v":
			stored, err = p.appendText(stored)
		case "is":
			stored, err = p.appendRichText(stored)
		case "f":
			formula, err = p.appendText(nil)
		}
		return err
	})
	return stored, formula, err
}

// cellValue reads what a cell stores, according to the type and style in its start tag.
func (w *Workbook) cellValue(tag cellTag, stored string, formula []byte) (cell, error) {
	if stored == "" && len(formula) > 0 && tag.cellType != "str" {
		// A script wrote the formula, and no spreadsheet has worked it out yet.
		return cell{text: "=" + string(formula), kind: record.FormulaError}, nil
	}
	if stored == "" {
		return cell{}, nil
	}

	switch tag.cellType {
	case "str", "inlineStr":
		return cell{text: stored}, nil
	case "s":
		index, err := strconv.ParseInt(strings.TrimSpace(stored), 10, 64)
		if err != nil {
			return cell{}, asDamage(err)
		}
		text, err := w.strings.get(index)
		return cell{text: text}, err
	case "b":
		return cell{text: strconv.FormatBool(stored == "1" || stored == "true"), kind: record.Boolean}, nil
	case "e":
		return cell{text: stored, kind: record.FormulaError}, nil
	case "d":
		return cell{text: stored, kind: record.Date}, nil
	}
	return w.numberCell(strings.TrimSpace(stored), tag.style), nil
}

var escapes = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`)

// unescape decodes the form _x000D_, in which Excel writes the characters that XML cannot hold.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for start := 0; start < len(run); start += len("_x0000_") {
			unit, _ := strconv.ParseUint(run[start+2:start+6], 16, 16) // The pattern has checked it.
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
