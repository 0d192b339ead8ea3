package clickdata

import (
	"encoding/binary"
	"hash/maphash"
)

const (
	// hashSpace is the number of hashes that a report divides among its passes.
	hashSpace = 1 << 32
	// entryBytes is the memory that a counted value takes besides its text.
	entryBytes = 72
)

// hashRange is a share of all values: those whose hash lies in [from, from+width).
type hashRange struct {
	seed  maphash.Seed
	from  uint64
	width uint64
}

func (r hashRange) holds(value string) bool {
	hash := maphash.String(r.seed, value) % hashSpace
	return r.from <= hash && hash < r.from+r.width
}

// Pass is one reading of a report's clicks. It counts all of them in the totals, and a share of the values in the
// breakdowns. That share shrinks whenever its values outgrow their memory.
type Pass struct {
	question Question
	share    hashRange
	// freeBytes is the memory that is left for further values.
	freeBytes int

	clicks   Count
	firsts   Count
	quarters map[int64]int64
	// counted has the values of each facet but Quarter, in no order.
	counted [Quarter][]Slice
	// traitIndexes and linkIndexes find a value in counted.
	// Links are the most numerous, and quicker to find as numbers.
	traitIndexes [TraitCount]map[string]int32
	linkIndexes  map[uint64]int32
	scratch      []byte
}

func newPass(question Question, share hashRange, maxBytes int) *Pass {
	p := &Pass{question: question, share: share, freeBytes: maxBytes, quarters: map[int64]int64{}}
	p.resetIndexes()
	return p
}

// AddSummary counts a summary, which needs only the tallies that the question asks about.
func (p *Pass) AddSummary(summary *Summary) {
	p.clicks = p.clicks.plus(summary.Clicks)
	p.firsts = p.firsts.plus(summary.Firsts)

	for facet := range FacetCount {
		if p.question.Top[facet] <= 0 {
			continue
		}
		entries := tallyReader{rest: summary.Tallies[facet], value: p.scratch[:0]}
		for entries.next() {
			p.add(facet, entries.value, entries.count)
		}
	}
}

// AddClick counts a click, which needs only the traits that the question asks about.
func (p *Pass) AddClick(click *Click) {
	count := click.count()
	p.clicks = p.clicks.plus(count)
	if click.IsFirst {
		p.firsts = p.firsts.plus(count)
	}

	for facet := range FacetCount {
		if p.question.Top[facet] > 0 {
			p.scratch = click.appendValue(p.scratch[:0], facet)
			p.add(facet, p.scratch, count)
		}
	}
}

// add counts clicks under one value of a facet, if that value belongs to this pass.
func (p *Pass) add(facet Facet, value []byte, count Count) {
	clicks := count.Total(p.question.WithBots)
	if clicks == 0 || len(value) == 0 {
		return
	}
	if facet == Quarter {
		start := Number(string(value)) * int64(QuarterHour)
		p.quarters[start] += clicks
		return
	}
	if index, ok := p.indexOf(facet, value); ok {
		p.counted[facet][index].Clicks += clicks
		return
	}

	// Nearly every report has one pass for all values, which then need no hash.
	if p.share.width != hashSpace && !p.share.holds(string(value)) {
		return
	}
	p.insert(facet, Slice{Value: string(value), Clicks: clicks})
	for p.freeBytes < 0 && p.share.width > 1 {
		p.halveShare()
	}
}

func (p *Pass) indexOf(facet Facet, value []byte) (int32, bool) {
	if facet == Link {
		index, ok := p.linkIndexes[binary.BigEndian.Uint64(value)]
		return index, ok
	}
	index, ok := p.traitIndexes[facet][string(value)]
	return index, ok
}

// insert begins to count a value that is new.
func (p *Pass) insert(facet Facet, slice Slice) {
	index := int32(len(p.counted[facet]))
	if facet == Link {
		p.linkIndexes[uint64(Number(slice.Value))] = index
	} else {
		p.traitIndexes[facet][slice.Value] = index
	}
	p.counted[facet] = append(p.counted[facet], slice)
	p.freeBytes -= entryBytes + len(slice.Value)
}

// halveShare drops about half of the values, and leaves them to a later pass.
func (p *Pass) halveShare() {
	p.share.width /= 2
	p.resetIndexes()

	for facet := range Quarter {
		counted := p.counted[facet]
		p.counted[facet] = counted[:0]
		for _, slice := range counted {
			p.freeBytes += entryBytes + len(slice.Value)
			if p.share.holds(slice.Value) {
				p.insert(facet, slice)
			}
		}
	}
}

func (p *Pass) resetIndexes() {
	p.linkIndexes = map[uint64]int32{}
	for trait := range p.traitIndexes {
		p.traitIndexes[trait] = map[string]int32{}
	}
}
