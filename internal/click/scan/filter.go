// Package scan answers questions from blocks of clicks: it counts them for reports and summaries, and finds single
// clicks for the log. It knows nothing of the database, which lists the blocks and fetches their parts.
package scan

import (
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// maxFilteredLinks is the most links that are tested against the blocks' link filters. So many pass nearly any.
const maxFilteredLinks = 1000

// Filter picks clicks.
type Filter struct {
	// WorkspaceID is the workspace whose numbers the sets of links have. The blocks are not tested against it.
	WorkspaceID models.WorkspaceID
	// Links, unless it is nil, keeps only these links. Hidden, unless it is nil, leaves its links out.
	Links  *bitset.BitSet
	Hidden *bitset.BitSet

	Times      clickdata.Range
	OnlyPeople bool
	// OnlyLive leaves out imported clicks.
	OnlyLive bool
	// Traits must all hold.
	Traits []clickdata.TraitFilter
}

// keepsAllOf reports whether the filter is certain to keep every click of a block.
func (f *Filter) keepsAllOf(info *block.Info) bool {
	picksLinks := f.Links != nil || f.Hidden != nil
	picksClicks := f.OnlyPeople || f.OnlyLive || len(f.Traits) > 0
	return !picksLinks && !picksClicks && info.IsWithin(f.Times)
}

// selector applies a filter to tables. It is safe for concurrent use.
type selector struct {
	Filter
	reader *block.Reader
	// fewLinkIDs has the ids of Links if they are few, and is nil otherwise.
	fewLinkIDs []int64
	// flags has the values of the part Flags that are kept, or is nil if all are.
	flags *bitset.BitSet
	// traitValues has the values of each of Traits, sorted.
	traitValues [][]string
}

func newSelector(reader *block.Reader, filter Filter) *selector {
	s := &selector{Filter: filter, reader: reader}
	if filter.Links != nil && filter.Links.Count() <= maxFilteredLinks {
		ids := reader.Links(filter.WorkspaceID).IDs()
		s.fewLinkIDs = []int64{}
		for number := range filter.Links.EachSet() {
			s.fewLinkIDs = append(s.fewLinkIDs, ids[number])
		}
	}

	if filter.OnlyPeople || filter.OnlyLive {
		s.flags = flagsWhere(func(flags uint) bool {
			isBot := flags&block.IsBot != 0
			isImported := flags&block.IsImported != 0
			return (!filter.OnlyPeople || !isBot) && (!filter.OnlyLive || !isImported)
		})
	}
	for _, trait := range filter.Traits {
		s.traitValues = append(s.traitValues, slices.Sorted(slices.Values(trait.Values)))
	}
	return s
}

// flagsWhere returns the values of the part Flags that pass a test.
func flagsWhere(test func(flags uint) bool) *bitset.BitSet {
	set := bitset.New(block.FlagValues)
	for flags := range uint(block.FlagValues) {
		set.SetTo(flags, test(flags))
	}
	return set
}

// keepsLink tests one link against the filter's sets.
func (s *selector) keepsLink(id int64) bool {
	if s.Links == nil && s.Hidden == nil {
		return true
	}
	links := s.reader.Links(s.WorkspaceID)
	if s.Hidden != nil && links.Holds(s.Hidden, id) {
		return false
	}
	return s.Links == nil || links.Holds(s.Links, id)
}

// mayKeepAny reports whether a block of any kind can have clicks that the filter keeps. It reads no column.
func (s *selector) mayKeepAny(ctx context.Context, table *block.Table) (bool, error) {
	if table.Kind == block.DaySums && len(s.Traits) > 0 {
		// Day sums do not say what else was true of the clicks with one value.
		return false, nil
	}
	if s.fewLinkIDs == nil || !table.Parts.Has(block.LinkFilter) {
		return true, nil
	}

	if err := table.Load(ctx, block.PartsOf(block.LinkFilter)); err != nil {
		return false, err
	}
	return table.Column(block.LinkFilter).MayHoldAny(s.fewLinkIDs), nil
}

// rowsOf returns the rows of a table that the filter keeps, in order.
// It uses the memory of buffer, which must have room for all rows.
func (s *selector) rowsOf(ctx context.Context, table *block.Table, buffer []block.Row) ([]block.Row, error) {
	mayKeep, err := s.mayKeepAny(ctx, table)
	if err != nil || !mayKeep {
		return nil, err
	}
	if err := table.Load(ctx, s.partsFor(table)); err != nil {
		return nil, err
	}

	rows := s.rowsOfLinks(table, buffer)
	for i, trait := range s.Traits {
		rows = keepTexts(table.Column(block.PartOf(trait.Trait)), rows, s.traitValues[i])
	}
	if s.Hidden != nil {
		rows = table.Column(block.Link).Values.Keep(rows, s.Hidden, false)
	}
	if s.flags != nil {
		rows = table.Column(block.Flags).Values.Keep(rows, s.flags, true)
	}
	if !table.IsWithin(s.Times) {
		rows = s.keepTimes(table, rows)
	}
	return rows, nil
}

// rowsOfLinks returns the rows of a table that belong to the filter's Links.
func (s *selector) rowsOfLinks(table *block.Table, buffer []block.Row) []block.Row {
	switch {
	case s.Links == nil:
		return table.AllRows(buffer)
	case len(s.fewLinkIDs) == 1:
		number, _ := s.Links.NextSet(0)
		return table.Column(block.Link).Values.Find(int64(number), buffer[:table.Rows])
	default:
		return table.Column(block.Link).Values.Keep(table.AllRows(buffer), s.Links, true)
	}
}

// partsFor lists the columns of a table that the filter has to read.
func (s *selector) partsFor(table *block.Table) block.Parts {
	var parts block.Parts
	if s.Links != nil || s.Hidden != nil {
		parts |= block.PartsOf(block.Link)
	}
	for _, trait := range s.Traits {
		parts |= block.PartsOf(block.PartOf(trait.Trait))
	}
	if s.flags != nil {
		parts |= block.PartsOf(block.Flags)
	}
	if !table.IsWithin(s.Times) {
		part, _ := s.timePart(table)
		parts |= block.PartsOf(part)
	}
	return parts
}

// timePart returns the smallest column that tells which of a table's rows are in the filter's range, and the
// microseconds in its unit.
func (s *selector) timePart(table *block.Table) (block.Part, int64) {
	if table.Kind == block.DaySums || s.Times == s.Times.Outer(clickdata.QuarterHour) {
		return block.Quarter, int64(clickdata.QuarterHour)
	}
	return block.Time, 1
}

func (s *selector) keepTimes(table *block.Table, rows []block.Row) []block.Row {
	part, unit := s.timePart(table)
	times := &table.Column(part).Values

	kept := rows[:0]
	for _, row := range rows {
		if s.Times.Holds(times.At(int(row)) * unit) {
			kept = append(kept, row)
		}
	}
	return kept
}

// keepTexts returns the rows whose text is one of some sorted values. It compares each distinct text only once.
func keepTexts(column *block.Column, rows []block.Row, values []string) []block.Row {
	if len(rows) == 0 {
		return rows
	}

	wanted := bitset.New(uint(column.Texts.Len()))
	for index := range column.Texts.Len() {
		if _, isWanted := slices.BinarySearch(values, column.Texts.At(index)); isWanted {
			wanted.Set(uint(index))
		}
	}
	if wanted.None() {
		return rows[:0]
	}
	return column.Values.Keep(rows, wanted, true)
}
