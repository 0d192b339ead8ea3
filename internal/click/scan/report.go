package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
)

// Report answers a question about the clicks that read puts into a Pass, and that a filter keeps.
//
// Visitors choose referrers and UTM values, so there can be any number of them. When they outgrow maxBytes, each pass
// counts only a share of the values, and read is called again for the rest. It must add the same clicks each time.
func Report(
	reader *block.Reader, filter Filter, question clickdata.Question, maxBytes int, read func(*Pass) error,
) (*clickdata.Report, error) {
	var facets block.Parts
	for facet := range clickdata.FacetCount {
		if question.Top[facet] > 0 {
			facets |= block.PartsOf(block.PartOf(facet))
		}
	}
	s := newSelector(reader, filter)
	who := audience{people: true, bots: question.WithBots}

	report := &clickdata.Report{}
	// known is the clicks that have a value, for each trait.
	var known [clickdata.TraitCount]int64
	for share := allValues(); share.from < hashSpace; share.from += share.width {
		pass := newPass(s, who, facets, share, maxBytes)
		if err := read(pass); err != nil {
			return nil, err
		}

		if share.from == 0 {
			report.Totals = pass.totals
			report.Top[clickdata.Link] = pass.topLinks(question.Top[clickdata.Link])
			report.Quarters = pass.quarterCounts()
			facets &^= block.PartsOf(block.Link, block.Quarter)
		}
		for trait, counted := range pass.texts.counted {
			for _, slice := range counted {
				known[trait] += slice.Clicks
				report.Top[trait] = addToTop(report.Top[trait], slice, question.Top[trait])
			}
		}

		// The next pass takes as wide a share as this one managed.
		share = pass.texts.share
	}

	// No pass counts the unknown value, so it gets the clicks that the others leave.
	for trait := range clickdata.TraitCount {
		unknown := report.Clicks.Total(question.WithBots) - known[trait]
		if unknown > 0 && question.Top[trait] > 0 {
			report.Top[trait] = addToTop(report.Top[trait], clickdata.Slice{Clicks: unknown}, question.Top[trait])
		}
	}
	return report, nil
}

func (p *Pass) topLinks(count int) []clickdata.Slice {
	ids := p.selector.reader.Links(p.selector.WorkspaceID).IDs()

	var top []clickdata.Slice
	// Once the list is full, a link has to come before its last one.
	var last clickdata.Slice
	var lastID int64
	for number, clicks := range p.links.all() {
		if clicks < last.Clicks || clicks == last.Clicks && ids[number] > lastID {
			continue
		}
		top = addToTop(top, clickdata.Slice{Value: clickdata.NumberValue(ids[number]), Clicks: clicks}, count)
		if len(top) == count {
			last = top[count-1]
			lastID = clickdata.Number(last.Value)
		}
	}
	return top
}

func (p *Pass) quarterCounts() []clickdata.QuarterCount {
	var quarters []clickdata.QuarterCount
	for number, clicks := range p.quarters.all() {
		start := number * int64(clickdata.QuarterHour)
		quarters = append(quarters, clickdata.QuarterCount{Start: start, Clicks: clicks})
	}
	return quarters
}

// addToTop puts a slice into a list that is in a report's order, and keeps the first count of them.
func addToTop(top []clickdata.Slice, candidate clickdata.Slice, count int) []clickdata.Slice {
	if len(top) == count {
		if compareSlices(candidate, top[count-1]) >= 0 {
			return top
		}
		top = top[:count-1]
	}
	index, _ := slices.BinarySearchFunc(top, candidate, compareSlices)
	return slices.Insert(top, index, candidate)
}

// compareSlices gives the order of Report.Top.
func compareSlices(a, b clickdata.Slice) int {
	if a.Clicks != b.Clicks {
		return cmp.Compare(b.Clicks, a.Clicks)
	}
	if a.Value == "" || b.Value == "" {
		// The empty value would sort first, and must come last.
		return strings.Compare(b.Value, a.Value)
	}
	return strings.Compare(a.Value, b.Value)
}
