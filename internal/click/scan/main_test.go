package scan

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"
	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
)

const (
	workspace = 1
	linkCount = 40
	// The clicks lie in the three days after this Unix microsecond.
	firstDay = 20_000 * int64(clickdata.Day)
	length   = 3 * int64(clickdata.Day)
)

// history is clicks, and the blocks and summaries that hold them.
type history struct {
	clicks []clickdata.Click
	blocks []*block.Info
	parts  map[int64][]block.StoredPart
	// fetched has the parts that were read of each block.
	fetched map[int64]block.Parts
}

func newHistory() *history {
	return &history{parts: map[int64][]block.StoredPart{}, fetched: map[int64]block.Parts{}}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// makeClicks makes up clicks that are roughly in order of time. Later ones are on later links, as in campaigns.
func makeClicks(count int) []clickdata.Click {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }

	clicks := make([]clickdata.Click, count)
	for i := range clicks {
		click := &clicks[i]
		click.Position = int64(i + 1)
		click.UnixMicro = firstDay + length/int64(count)*int64(i)
		if random.IntN(10) == 0 {
			click.UnixMicro = max(firstDay, click.UnixMicro-random.Int64N(length/20))
		}
		click.WorkspaceID = workspace
		click.LinkID = int64(1000 + min(linkCount-1, linkCount*i/count+random.IntN(3)))
		click.SegmentID = random.Int64N(3)
		click.SegmentOffset = int32(random.IntN(100) - 10)
		click.IsBot = random.IntN(5) == 0
		click.IsFirst = random.IntN(2) == 0
		click.Traits[clickdata.Country] = pick("", "DE", "FR", "NP")
		click.Traits[clickdata.Device] = pick("mobile", "desktop")
		click.Traits[clickdata.Referrer] = fmt.Sprintf("site-%d.example", random.IntN(count))
		if i > count/2 {
			click.Traits[clickdata.Channel] = pick("", "qr")
		}
	}
	return clicks
}

// newSummarisedHistory has 18 blocks, of which each two have interleaved positions, under two levels of summaries.
func newSummarisedHistory(t testing.TB) *history {
	h := newHistory()
	h.clicks = makeClicks(1800)
	for run := range slices.Chunk(h.clicks, 200) {
		var halves [2][]clickdata.Click
		for i, click := range run {
			halves[i/7%2] = append(halves[i/7%2], click)
		}
		h.encode(t, block.Rows{Clicks: halves[0]})
		h.encode(t, block.Rows{Clicks: halves[1]})
	}
	h.summarise(t, h.summarise(t, h.blocks))
	return h
}

func (h *history) encode(t testing.TB, rows block.Rows) {
	var encoder block.Encoder
	blocks, err := encoder.Encode(t.Context(), rows)
	check(t, err)
	for _, made := range blocks {
		h.add(made)
	}
}

func (h *history) add(made *block.Block) {
	h.blocks = append(h.blocks, &made.Info)
	h.parts[made.ID] = made.Stored
}

// summarise gives each whole group of some blocks a summary, and returns those.
func (h *history) summarise(t testing.TB, blocks []*block.Info) []*block.Info {
	var summaries []*block.Info
	for group := range slices.Chunk(blocks, block.Fanout) {
		if len(group) < block.Fanout {
			break
		}
		summary, err := Summarise(t.Context(), h.reader(), group, h.below(group))
		check(t, err)
		h.add(summary)
		summaries = append(summaries, &summary.Info)
		for _, info := range group {
			info.SummaryID = summary.ID
		}
	}
	return summaries
}

func (h *history) below(blocks []*block.Info) []*block.Info {
	var below []*block.Info
	for _, info := range h.blocks {
		if slices.ContainsFunc(blocks, func(above *block.Info) bool { return above.ID == info.SummaryID }) {
			below = append(below, info)
		}
	}
	if len(below) == 0 {
		return nil
	}
	return append(below, h.below(below)...)
}

// reader returns a reader with an empty cache.
func (h *history) reader() *block.Reader {
	clear(h.fetched)
	fetch := func(_ context.Context, id int64, parts block.Parts) ([]block.StoredPart, error) {
		h.fetched[id] |= parts
		return h.parts[id], nil
	}
	return block.NewReader(block.NewCache(256<<20), fetch)
}

// touching lists the blocks as the database would for a range.
func (h *history) touching(times clickdata.Range) []*block.Info {
	return slices.DeleteFunc(slices.Clone(h.blocks), func(info *block.Info) bool {
		return info.LastTime < times.From || info.FirstTime >= times.To
	})
}

func (h *history) report(
	t testing.TB, reader *block.Reader, filter Filter, question clickdata.Question, maxBytes int,
) *clickdata.Report {
	report, err := Report(reader, filter, question, maxBytes, func(pass *Pass) error {
		return pass.AddBlocks(t.Context(), h.touching(filter.Times))
	})
	check(t, err)
	return report
}

func setOf(reader *block.Reader, ids ...int64) *bitset.BitSet {
	set := &bitset.BitSet{}
	reader.Links(workspace).Mark(set, slices.Clone(ids), true)
	return set
}

// drawFilter returns a filter, and the clicks that it keeps by a plain test of each.
func (h *history) drawFilter(t *rapid.T, reader *block.Reader) (Filter, []clickdata.Click) {
	filter := Filter{WorkspaceID: workspace, Times: clickdata.AllTime()}
	isUsed := func(name string) bool { return rapid.IntRange(0, 3).Draw(t, name) == 1 }
	linkIDs := rapid.SliceOfN(rapid.Int64Range(999, 1000+linkCount), 0, rapid.SampledFrom([]int{1, 20}).Draw(t, "most"))

	if rapid.Bool().Draw(t, "times") {
		grain := rapid.SampledFrom([]clickdata.Grain{1, clickdata.QuarterHour}).Draw(t, "grain")
		a := grain.Floor(rapid.SampledFrom(h.clicks).Draw(t, "one end").UnixMicro)
		b := grain.Floor(h.clicks[len(h.clicks)-1-rapid.IntRange(0, len(h.clicks)-1).Draw(t, "the other")].UnixMicro)
		filter.Times = clickdata.Range{From: min(a, b), To: max(a, b)}
	}
	var links, hidden []int64
	if isUsed("links") {
		links = linkIDs.Draw(t, "links")
		filter.Links = setOf(reader, links...)
	}
	if isUsed("hidden") {
		hidden = linkIDs.Draw(t, "hidden")
		filter.Hidden = setOf(reader, hidden...)
	}
	for _, trait := range []clickdata.Facet{clickdata.Country, clickdata.Channel} {
		if isUsed("trait") {
			values := rapid.SliceOfN(rapid.SampledFrom([]string{"", "DE", "NP", "qr"}), 1, 3).Draw(t, "values")
			filter.Traits = append(filter.Traits, clickdata.TraitFilter{Trait: trait, Values: values})
		}
	}
	filter.OnlyPeople = isUsed("people")
	filter.OnlyLive = isUsed("live")

	return filter, slices.DeleteFunc(slices.Clone(h.clicks), func(click clickdata.Click) bool {
		lacksTrait := slices.ContainsFunc(filter.Traits, func(trait clickdata.TraitFilter) bool {
			return !slices.Contains(trait.Values, click.Traits[trait.Trait])
		})
		lacksLink := filter.Links != nil && !slices.Contains(links, click.LinkID)
		return lacksTrait || lacksLink || slices.Contains(hidden, click.LinkID) ||
			!filter.Times.Holds(click.UnixMicro) ||
			filter.OnlyPeople && click.IsBot || filter.OnlyLive && click.IsImported()
	})
}
