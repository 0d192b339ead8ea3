package scan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
)

const (
	// maxTallyBytes bounds the memory of one trait's values, for people and for bots each. That also keeps a trait's
	// tally below block.MaxSize entries.
	maxTallyBytes = entryBytes * block.MaxSize / 2
	// minClicksPerEntry is what makes a tally worth its room. With fewer, reading the blocks is about as quick.
	minClicksPerEntry = 4
)

// Summarise makes the summary of some blocks of one workspace and tier. below has all the blocks that they stand for.
func Summarise(ctx context.Context, reader *block.Reader, blocks, below []*block.Info) (*block.Block, error) {
	var clicks int64
	for _, info := range blocks {
		clicks += info.Clicks.Total(true)
	}
	s := newSelector(reader, Filter{WorkspaceID: blocks[0].WorkspaceID, Times: clickdata.AllTime()})
	all := slices.Concat(blocks, below)

	tallies := map[clickdata.Facet]block.Tally{}
	var linkIDs []int64
	for facet := range clickdata.FacetCount {
		tally, isComplete, err := tallyOf(ctx, s, all, facet)
		if err != nil {
			return nil, err
		}
		if isComplete && int64(len(tally))*minClicksPerEntry <= clicks {
			tallies[facet] = tally
		}
		if facet == clickdata.Link {
			for _, entry := range tally {
				linkIDs = append(linkIDs, entry.Number)
			}
		}
	}

	var encoder block.Encoder
	return encoder.Summarise(ctx, blocks, tallies, linkIDs)
}

// tallyOf counts the blocks' clicks by one facet. The tally is not complete if a trait has too many values.
func tallyOf(
	ctx context.Context, s *selector, blocks []*block.Info, facet clickdata.Facet,
) (tally block.Tally, isComplete bool, err error) {
	for _, who := range []audience{{people: true}, {bots: true}} {
		pass := newPass(s, who, block.PartsOf(block.PartOf(facet)), allValues(), maxTallyBytes)
		if err := pass.AddBlocks(ctx, blocks); err != nil {
			return nil, false, err
		}
		if pass.texts.share.width < hashSpace {
			return nil, false, nil
		}
		tally = pass.appendEntries(tally, facet)
	}

	slices.SortFunc(tally, compareEntries)
	joined := tally[:0]
	for _, entry := range tally {
		if last := len(joined) - 1; last >= 0 && compareEntries(joined[last], entry) == 0 {
			joined[last].People += entry.People
			joined[last].Bots += entry.Bots
		} else {
			joined = append(joined, entry)
		}
	}
	return joined, true, nil
}

func compareEntries(a, b block.TallyEntry) int {
	if a.Number != b.Number {
		return cmp.Compare(a.Number, b.Number)
	}
	return strings.Compare(a.Text, b.Text)
}

// appendEntries adds to a tally what a pass for either people or bots has counted under a facet.
func (p *Pass) appendEntries(tally block.Tally, facet clickdata.Facet) block.Tally {
	add := func(entry block.TallyEntry, clicks int64) {
		entry.Add(p.audience.bots, clicks)
		tally = append(tally, entry)
	}

	switch facet {
	case clickdata.Link:
		ids := p.selector.reader.Links(p.selector.WorkspaceID).IDs()
		for number, clicks := range p.links.all() {
			add(block.TallyEntry{Number: ids[number]}, clicks)
		}
	case clickdata.Quarter:
		for number, clicks := range p.quarters.all() {
			add(block.TallyEntry{Number: number}, clicks)
		}
	default:
		for _, slice := range p.texts.counted[facet] {
			add(block.TallyEntry{Text: slice.Value}, slice.Clicks)
		}
	}
	return tally
}
