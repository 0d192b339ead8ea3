package xlsx

import (
	"context"
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"

	"github.com/waypost/waypost/internal/transfer/format/record"
)

// maxHyperlinks bounds the cells of a sheet that have a hyperlink, since they stay in memory. Excel allows 65,530.
const maxHyperlinks = 250_000

var errTooManyHyperlinks = record.TooLarge(
	"The sheet has more than %d cells with a hyperlink, which is the limit. Split it, or save it as CSV.",
	maxHyperlinks)

type cellPosition struct {
	line   int64
	column int
}

// hyperlinks holds the targets of one sheet's cells.
type hyperlinks struct {
	sheet   Sheet
	targets map[cellPosition]string
	// added counts a cell again each time that it gets a target, so that overlapping ranges reach the limit too.
	added int
}

// readHyperlinks returns a sheet's hyperlinks. They follow the rows, so a sheet that has any takes one more pass.
func (w *Workbook) readHyperlinks(ctx context.Context, sheet Sheet) (*hyperlinks, error) {
	if w.hyperlinks != nil && w.hyperlinks.sheet == sheet {
		return w.hyperlinks, nil
	}

	urls, err := w.readHyperlinkURLs(ctx, sheet)
	if err != nil {
		return nil, err
	}
	links := &hyperlinks{sheet: sheet, targets: map[cellPosition]string{}}
	if len(urls) == 0 {
		return links, nil
	}

	p, err := w.archive.open(ctx, sheet.partName, nil)
	if err != nil {
		return nil, err
	}
	defer p.close()
	skipCell := func() (bool, error) {
		_, _, isPlain := p.plainCell()
		return isPlain, nil
	}
	err = p.elementsOrPlain(skipCell, func(element xml.StartElement) error {
		target := urls[attribute(element, "id")]
		if element.Name.Local != "hyperlink" || target == "" {
			return nil
		}
		// Excel keeps a URL's fragment apart from the rest.
		fragment := attribute(element, "location")
		if fragment != "" && !strings.Contains(target, "#") {
			target += "#" + fragment
		}
		return links.add(attribute(element, "ref"), target)
	})
	if err != nil {
		return nil, err
	}

	w.hyperlinks = links
	return links, nil
}

// readHyperlinkURLs returns the URL of each of a sheet's relations that is a hyperlink, under the relation's id.
func (w *Workbook) readHyperlinkURLs(ctx context.Context, sheet Sheet) (map[string]string, error) {
	urls := map[string]string{}
	name := relationsOf(sheet.partName)
	if !w.archive.has(name) {
		return urls, nil
	}

	err := w.readMetadata(ctx, name, func(_ *part, relation xml.StartElement) error {
		if relationType(relation) == "hyperlink" {
			urls[attribute(relation, "Id")] = attribute(relation, "Target")
		}
		return nil
	})
	return urls, err
}

// add gives a target to each cell of a reference such as B2 or B2:C9.
func (h *hyperlinks) add(reference, target string) error {
	from, to, isRange := strings.Cut(reference, ":")
	if !isRange {
		to = from
	}
	first := positionOf(from)
	last := positionOf(to)
	last.column = max(first.column, last.column)

	for line := first.line; line <= last.line; line++ {
		for column := first.column; column <= last.column; column++ {
			h.added++
			if h.added > maxHyperlinks {
				return errTooManyHyperlinks
			}
			h.targets[cellPosition{line: line, column: column}] = target
		}
	}
	return nil
}

func positionOf(reference string) cellPosition {
	digits := strings.TrimLeft(reference, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	line, _ := strconv.ParseInt(digits, 10, 32) // A malformed reference gives line 0, which no row has.
	return cellPosition{line: line, column: columnOf(reference, 0)}
}

var hyperlinkFormula = regexp.MustCompile(`^(?i:HYPERLINK)\(\s*"((?:[^"]|"")+)"\s*(?:[,;].*)?\)$`)

// formulaTarget returns the address of a HYPERLINK formula that has a fixed one, and otherwise an empty text.
func formulaTarget(formula []byte) string {
	match := hyperlinkFormula.FindSubmatch(formula)
	if match == nil {
		return ""
	}
	return strings.ReplaceAll(string(match[1]), `""`, `"`)
}
