package scan

import (
	"context"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
)

// audience says whose clicks a pass counts under the facets. Its totals always have both.
type audience struct {
	people bool
	bots   bool
}

// Pass is one reading of the clicks that a filter keeps.
type Pass struct {
	selector *selector
	audience audience
	// flags has the values of the part Flags that belong to the audience.
	flags *bitset.BitSet
	// facets has the parts of the facets that are counted.
	facets block.Parts

	mu     sync.Mutex
	totals clickdata.Totals

	texts    textCounts
	links    numberCounts
	quarters numberCounts
}

func newPass(s *selector, who audience, facets block.Parts, share hashRange, maxBytes int) *Pass {
	isCounted := func(flags uint) bool {
		if flags&block.IsBot != 0 {
			return who.bots
		}
		return who.people
	}
	return &Pass{
		selector: s,
		audience: who,
		flags:    flagsWhere(isCounted),
		facets:   facets,
		texts:    textCounts{share: share, freeBytes: maxBytes},
	}
}

// task is what a pass takes from one block.
type task struct {
	info       *block.Info
	facets     block.Parts
	withTotals bool
}

// AddBlocks counts stored blocks. With a summary they must include all below it that touch the filter's range.
func (p *Pass) AddBlocks(ctx context.Context, blocks []*block.Info) error {
	t := newTree(blocks)
	var tasks []task
	for _, root := range t.roots {
		planned, err := p.plan(ctx, t, task{info: root, facets: p.facets, withTotals: true})
		if err != nil {
			return err
		}
		tasks = append(tasks, planned...)
	}

	return inParallel(ctx, tasks, func(next task, memory *buffers) error {
		return p.addTable(ctx, p.selector.reader.Open(next.info), next, memory)
	})
}

// AddRows counts rows that are in no block.
func (p *Pass) AddRows(ctx context.Context, rows block.Rows) error {
	return inParallel(ctx, p.selector.reader.Unsealed(rows), func(table *block.Table, memory *buffers) error {
		return p.addTable(ctx, table, task{facets: p.facets, withTotals: true}, memory)
	})
}

// plan divides a task between a summary and the blocks below it. The summary serves if the filter keeps all its
// clicks, and then only for the facets of which it has a tally.
func (p *Pass) plan(ctx context.Context, t tree, whole task) ([]task, error) {
	summary := whole.info
	if summary.Kind != block.Summary {
		return []task{whole}, nil
	}
	mayKeep, err := p.selector.mayKeepAny(ctx, p.selector.reader.Open(summary))
	if err != nil || !mayKeep {
		return nil, err
	}

	var tasks []task
	rest := whole
	if p.selector.keepsAllOf(summary) {
		tasks = append(tasks, task{info: summary, facets: whole.facets & summary.Parts, withTotals: whole.withTotals})
		rest = task{facets: whole.facets &^ summary.Parts}
		if rest.facets == 0 {
			return tasks, nil
		}
	}

	for _, child := range t.children[summary.ID] {
		rest.info = child
		below, err := p.plan(ctx, t, rest)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, below...)
	}
	return tasks, nil
}

func (p *Pass) addTable(ctx context.Context, table *block.Table, work task, memory *buffers) error {
	if table.Kind == block.Summary {
		return p.addSummary(ctx, table, work, memory)
	}

	rows, err := p.selector.rowsOf(ctx, table, memory.rows[:])
	if err != nil || len(rows) == 0 {
		return err
	}

	parts := work.facets | block.PartsOf(block.Flags)
	if table.Kind == block.DaySums {
		parts |= block.PartsOf(block.Weight)
	}
	if err := table.Load(ctx, parts); err != nil {
		return err
	}

	if work.withTotals {
		p.addTotals(totalsOf(table, rows, memory))
	}
	rows = table.Column(block.Flags).Values.Keep(rows, p.flags, true)
	p.addFacets(table, rows, work.facets, memory)
	return nil
}

func (p *Pass) addTotals(totals clickdata.Totals) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.totals.AddAll(totals)
}

// totalsOf adds up some of a table's rows.
func totalsOf(table *block.Table, rows []block.Row, memory *buffers) clickdata.Totals {
	if len(rows) == table.Rows {
		return table.Totals
	}

	values := table.Column(block.Flags).Values.Gather(rows, memory.numbers[:])
	var totals clickdata.Totals
	for flags, clicks := range countEach(values, weightsOf(table, rows, memory), memory.counts[:block.FlagValues]) {
		totals.Add(flags&block.IsBot != 0, flags&block.IsFirst != 0, clicks)
	}
	return totals
}

// weightsOf returns the clicks that each of some rows stands for, or nil if each is one click.
func weightsOf(table *block.Table, rows []block.Row, memory *buffers) []int64 {
	if table.Kind != block.DaySums {
		return nil
	}
	return table.Column(block.Weight).Values.Gather(rows, memory.weights[:])
}

// countEach fills counts with the clicks that each of its indexes has among the values, and returns it.
func countEach(values, weights, counts []int64) []int64 {
	clear(counts)
	if weights == nil {
		for _, value := range values {
			counts[value]++
		}
		return counts
	}

	for i, value := range values {
		counts[value] += weights[i]
	}
	return counts
}

func (p *Pass) addFacets(table *block.Table, rows []block.Row, facets block.Parts, memory *buffers) {
	weights := weightsOf(table, rows, memory)
	for facet := range clickdata.FacetCount {
		part := block.PartOf(facet)
		// A block leaves out a trait that none of its clicks has.
		if !facets.Has(part) || !table.Parts.Has(part) {
			continue
		}

		column := table.Column(part)
		values := column.Values.Gather(rows, memory.numbers[:])
		if facet < clickdata.TraitCount {
			p.texts.addAll(facet, &column.Texts, countEach(values, weights, memory.counts[:column.Texts.Len()]))
		} else {
			p.numbersOf(facet).addAll(values, weights)
		}
	}
}

func (p *Pass) numbersOf(facet clickdata.Facet) *numberCounts {
	if facet == clickdata.Link {
		return &p.links
	}
	return &p.quarters
}

func (p *Pass) addSummary(ctx context.Context, summary *block.Table, work task, memory *buffers) error {
	if err := summary.Load(ctx, work.facets); err != nil {
		return err
	}
	if work.withTotals {
		p.addTotals(summary.Totals)
	}

	for facet := range clickdata.FacetCount {
		if part := block.PartOf(facet); work.facets.Has(part) {
			p.addTally(facet, summary.Column(part), memory)
		}
	}
	return nil
}

// addTally counts a summary's tally of one facet. Only one of numbers can be longer than the buffers.
func (p *Pass) addTally(facet clickdata.Facet, tally *block.Column, memory *buffers) {
	for start := 0; start < tally.Rows; start += block.MaxSize {
		count := min(tally.Rows-start, block.MaxSize)
		clicks := memory.weights[:count]
		clear(clicks)
		for i := range clicks {
			if p.audience.people {
				clicks[i] += tally.People.At(start + i)
			}
			if p.audience.bots {
				clicks[i] += tally.Bots.At(start + i)
			}
		}

		if facet < clickdata.TraitCount {
			p.texts.addAll(facet, &tally.Texts, clicks)
			continue
		}
		numbers := memory.numbers[:count]
		for i := range numbers {
			numbers[i] = tally.Values.At(start + i)
		}
		p.numbersOf(facet).addAll(numbers, clicks)
	}
}
