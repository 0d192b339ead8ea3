package clickdata

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
)

// Question says what a report is to hold.
type Question struct {
	WithBots bool
	// Top is how many values of each facet are wanted. For Quarter, any number above 0 stands for all.
	Top [FacetCount]int
}

// Slice is the clicks with one value of a facet. The empty value is the unknown one.
type Slice struct {
	Value  string
	Clicks int64
}

// Report is the answer to a Question.
type Report struct {
	Clicks Count
	// Firsts counts the clicks that were a visitor's first.
	Firsts Count
	// Top has the values of each facet with the most clicks first. Equal ones are in the order of their values,
	// with the unknown one last.
	Top [FacetCount][]Slice
	// Quarters is the clicks in each quarter hour that has any, by its start in Unix microseconds.
	Quarters map[int64]int64
}

// Answer builds a report from the summaries and clicks that read puts into a Pass.
//
// Visitors choose referrers and UTM values, so there can be any number of them. When they outgrow maxBytes, each pass
// counts only a share of the values, and read is called again for the rest. It must add the same clicks each time.
func Answer(question Question, maxBytes int, read func(*Pass) error) (*Report, error) {
	report := &Report{}
	// known is the clicks that have a value, for each facet.
	var known [FacetCount]int64

	share := hashRange{seed: maphash.MakeSeed(), width: hashSpace}
	for share.from < hashSpace {
		pass := newPass(question, share, maxBytes)
		if err := read(pass); err != nil {
			return nil, err
		}

		// Every pass finds the same totals.
		report.Clicks = pass.clicks
		report.Firsts = pass.firsts
		report.Quarters = pass.quarters
		for facet, counted := range pass.counted {
			for _, slice := range counted {
				known[facet] += slice.Clicks
			}
			report.Top[facet] = mergeTop(report.Top[facet], counted, question.Top[facet])
		}

		// The next pass takes as wide a share as this one managed.
		share = pass.share
		share.from += share.width
	}

	// No tally counts the unknown value, so it gets the clicks that the others leave.
	for facet := range Quarter {
		unknown := report.Clicks.Total(question.WithBots) - known[facet]
		if unknown > 0 {
			report.Top[facet] = mergeTop(report.Top[facet], []Slice{{Clicks: unknown}}, question.Top[facet])
		}
	}
	return report, nil
}

// mergeTop returns the first count slices of both lists, in a report's order. The list top is in that order already.
func mergeTop(top, candidates []Slice, count int) []Slice {
	if count <= 0 {
		return top
	}
	for _, candidate := range candidates {
		if len(top) == count {
			if compareSlices(candidate, top[count-1]) >= 0 {
				continue
			}
			top = top[:count-1]
		}
		index, _ := slices.BinarySearchFunc(top, candidate, compareSlices)
		top = slices.Insert(top, index, candidate)
	}
	return top
}

// compareSlices gives the order of Report.Top.
func compareSlices(a, b Slice) int {
	if a.Clicks != b.Clicks {
		return cmp.Compare(b.Clicks, a.Clicks)
	}
	if a.Value == "" || b.Value == "" {
		// The empty value would sort first, and must come last.
		return strings.Compare(b.Value, a.Value)
	}
	return strings.Compare(a.Value, b.Value)
}
