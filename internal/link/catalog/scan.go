package catalog

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// Place is a place in a list. No link needs to be there.
type Place struct {
	// Clicks matters only in the order by clicks.
	Clicks int64
	// CreatedAt is in Unix microseconds.
	CreatedAt int64
	LinkID    int64
}

// Scan asks for the first links in one direction of one order. Links that tie go by their ids.
type Scan struct {
	// ByClicks orders by click count, with the unclicked links lowest and by age. Otherwise all links go by age.
	ByClicks   bool
	Descending bool
	// From and Until bound the scan, in its direction. Both are exclusive, unless IncludeFrom is set.
	From        *Place
	Until       *Place
	IncludeFrom bool
	// Limit must be at least 1.
	Limit int
}

// First returns the ids of a scan's links, in its order.
func (s *Selection) First(scan Scan) []int64 {
	if s.inGroups == 0 {
		return nil
	}

	p := s.newPicker(scan)
	for _, block := range p.promisingBlocks() {
		if block.best.compare(p.until) >= 0 {
			break
		}
		p.offerRows(p.order.rowsOf(block.number))
		if len(p.kept) >= p.limit {
			p.trim()
		}
	}
	p.trim()
	return p.linkIDs()
}

// Any reports whether a scan has a link. It stops at whichever one it meets first.
func (s *Selection) Any(scan Scan) bool {
	p := s.newPicker(scan)
	for _, block := range p.promisingBlocks() {
		p.offerRows(p.order.rowsOf(block.number))
		if len(p.kept) > 0 {
			return true
		}
	}
	return false
}

// FirstAmong is First for only the links with the given ids.
func (s *Selection) FirstAmong(scan Scan, linkIDs []int64) []int64 {
	p := s.newPicker(scan)
	row := 0
	for _, linkID := range linkIDs {
		var isKnown bool
		row, isKnown = s.catalog.findRow(linkID, row)
		if isKnown {
			p.offerRows(row, row+1)
		}
	}
	p.trim()
	return p.linkIDs()
}

// rank is a place as a number of 128 bits, which rises in the direction of a scan.
type rank struct {
	value uint64
	// tie is even for a row, and odd for a place between two rows.
	tie uint64
}

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(r.value, other.value), cmp.Compare(r.tie, other.tie))
}

// precedes returns 1 if r comes before other, and else 0. It has no branch, which half of all rows would mispredict.
func (r rank) precedes(other rank) uint64 {
	_, borrow := bits.Sub64(r.tie, other.tie, 0)
	_, borrow = bits.Sub64(r.value, other.value, borrow)
	return borrow
}

// direction has all bits set for a descending scan, and none for an ascending one.
type direction uint64

func (d direction) rankOf(value int64, row int) rank {
	const signBit = 1 << 63
	return rank{value: uint64(value) ^ signBit ^ uint64(d), tie: uint64(2*row+2) ^ uint64(d)}
}

func (d direction) rowOf(r rank) int { return int(r.tie^uint64(d))/2 - 1 }

// picker keeps the first of the rows that it is offered.
type picker struct {
	*Selection
	byClicks  bool
	order     *column
	direction direction
	// isPastClicked is true of a scan down the click counts that starts among the unclicked links.
	isPastClicked bool
	limit         int
	// Only ranks between from and until are kept. Once there are enough of those, until moves to the last.
	from  rank
	until rank
	kept  []rank
	// trimmed is the length of kept after the last trim.
	trimmed int
}

func (s *Selection) newPicker(scan Scan) *picker {
	p := &picker{
		Selection: s,
		byClicks:  scan.ByClicks,
		order:     &s.catalog.createdAt,
		limit:     scan.Limit,
		until:     rank{value: math.MaxUint64, tie: math.MaxUint64},
	}
	if scan.ByClicks {
		p.order = &s.catalog.clickOrder
		p.isPastClicked = scan.Descending && scan.From != nil && scan.From.Clicks == 0
	}
	if scan.Descending {
		p.direction = math.MaxUint64
	}

	if scan.From != nil {
		var isRow bool
		p.from, isRow = p.rankOfPlace(*scan.From)
		if isRow && scan.IncludeFrom {
			p.from.tie--
		}
	}
	if scan.Until != nil {
		p.until, _ = p.rankOfPlace(*scan.Until)
	}
	return p
}

// rankOfPlace also reports whether the catalog has the place's link.
func (p *picker) rankOfPlace(place Place) (rank, bool) {
	value := place.CreatedAt
	if p.byClicks {
		value = clickOrderOf(place.Clicks, place.CreatedAt)
	}

	row, isRow := slices.BinarySearch(p.catalog.ids, place.LinkID)
	placed := p.direction.rankOf(value, row)
	if !isRow {
		placed.tie = uint64(2*row+1) ^ uint64(p.direction)
	}
	return placed, isRow
}

// promisingBlock is a block with the best rank that a row of it can be kept with.
type promisingBlock struct {
	number int
	best   rank
}

// promisingBlocks lists the blocks that may have rows after the scan's start, the most promising first.
func (p *picker) promisingBlocks() []promisingBlock {
	blocks := make([]promisingBlock, 0, len(p.order.blocks))
	for number := range p.order.blocks {
		values := p.boundsOf(number)
		first, end := p.order.rowsOf(number)
		best := p.direction.rankOf(values.least, first)
		worst := p.direction.rankOf(values.greatest, end-1)
		if p.direction != 0 {
			best, worst = worst, best
		}
		if worst.compare(p.from) <= 0 || !p.mayHaveDatesIn(number) {
			continue
		}

		best.value = max(best.value, p.from.value)
		if best.value == p.from.value && worst.tie <= p.from.tie {
			// The block's rows with the starting value all lie before the start.
			best.value++
		}
		blocks = append(blocks, promisingBlock{number: number, best: best})
	}

	slices.SortFunc(blocks, func(a, b promisingBlock) int { return a.best.compare(b.best) })
	return blocks
}

// boundsOf returns bounds on the values of those of a block's rows that can belong to the scan.
func (p *picker) boundsOf(block int) bounds {
	if !p.isPastClicked {
		return p.order.boundsOf(block)
	}
	created := p.catalog.createdAt.boundsOf(block)
	return bounds{least: clickOrderOf(0, created.least), greatest: clickOrderOf(0, created.greatest)}
}

// offerRows keeps those of some rows that belong to the scan. A page can take one pass of this loop for each link.
func (p *picker) offerRows(first, end int) {
	groups := p.catalog.groupOf[first:end]
	for i, value := range p.order.values[first:end] {
		offered := p.direction.rankOf(value, first+i)
		isWanted := p.from.precedes(offered) & offered.precedes(p.until) & uint64(p.isPicked[groups[i]])
		if isWanted != 0 {
			p.keep(first+i, offered)
		}
	}
}

func (p *picker) keep(row int, offered rank) {
	if !p.hasDateOf(row) {
		return
	}
	p.kept = append(p.kept, offered)
	if len(p.kept) >= 2*p.limit {
		p.trim()
	}
}

// trim sorts the kept rows, and drops those past the limit.
func (p *picker) trim() {
	if len(p.kept) == p.trimmed {
		return
	}

	slices.SortFunc(p.kept, rank.compare)
	if len(p.kept) >= p.limit {
		p.kept = p.kept[:p.limit]
		p.until = p.kept[p.limit-1]
	}
	p.trimmed = len(p.kept)
}

func (p *picker) linkIDs() []int64 {
	linkIDs := make([]int64, len(p.kept))
	for i, kept := range p.kept {
		linkIDs[i] = p.catalog.ids[p.direction.rowOf(kept)]
	}
	return linkIDs
}
