package scan

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/testkit/seeded"
)

var plainOrders = map[Order]func(a, b clickdata.Click) int{
	OldestFirst: func(a, b clickdata.Click) int { return cmp.Compare(a.Position, b.Position) },
	NewestFirst: func(a, b clickdata.Click) int { return cmp.Compare(b.Position, a.Position) },
	LatestVisitFirst: func(a, b clickdata.Click) int {
		return cmp.Or(cmp.Compare(b.UnixMicro, a.UnixMicro), cmp.Compare(b.Position, a.Position))
	},
}

func (h *history) search(t *testing.T, reader *block.Reader, filter Filter, page Page) []clickdata.Click {
	search := NewSearch(reader, filter, page)
	check(t, search.AddBlocks(t.Context(), h.touching(filter.Times)))
	found, err := search.Clicks(t.Context())
	check(t, err)

	var clicks []clickdata.Click
	for _, click := range found {
		clicks = append(clicks, *click)
	}
	return clicks
}

func TestAPageFromOverlappingBlocksIsThatOfTheSortedClicks(t *testing.T) {
	h := newSummarisedHistory(t)
	reader := h.reader()
	seeded.Check(t, 3, func(r *rapid.T) {
		filter, kept := h.drawFilter(r, reader)
		page := Page{
			Order:   Order(rapid.IntRange(0, 2).Draw(r, "order")),
			After:   rapid.Int64Range(0, 1800).Draw(r, "after"),
			Through: 1800 - rapid.Int64Range(0, 1800).Draw(r, "before the end"),
			Limit:   rapid.IntRange(1, 300).Draw(r, "limit"),
		}
		if rapid.Bool().Draw(r, "follows a click") {
			page.Follows = new(rapid.SampledFrom(h.clicks).Draw(r, "click"))
		}

		compare := plainOrders[page.Order]
		want := slices.DeleteFunc(kept, func(click clickdata.Click) bool {
			isEarlier := page.Follows != nil && compare(click, *page.Follows) <= 0
			return isEarlier || click.Position <= page.After || click.Position > page.Through
		})
		slices.SortFunc(want, compare)
		want = want[:min(len(want), page.Limit)]

		if got := h.search(t, reader, filter, page); !slices.Equal(got, want) {
			r.Fatalf("got %d clicks, want %d:\n%+v\n%+v", len(got), len(want), got, want)
		}
	})
}

func TestAPageReadsNoBlockThatCannotChangeIt(t *testing.T) {
	h := newSummarisedHistory(t)
	filter := Filter{WorkspaceID: workspace, Times: clickdata.AllTime()}
	for order := range plainOrders {
		h.search(t, h.reader(), filter, Page{Order: order, Through: 1800, Limit: 50})
		if len(h.fetched) != 2 {
			t.Errorf("in the order %d: read %d blocks, want 2", order, len(h.fetched))
		}
	}
}

func TestABlocksRowsAreEitherSelectedOrLeft(t *testing.T) {
	h := newHistory()
	h.clicks = makeClicks(300)
	h.encode(t, block.Rows{Clicks: h.clicks})
	reader := h.reader()

	seeded.Check(t, 1, func(r *rapid.T) {
		filter, kept := h.drawFilter(r, reader)
		selected, err := Select(t.Context(), reader, filter, h.blocks[0])
		if err != nil || !slices.Equal(selected.Clicks, kept) {
			r.Fatalf("selected %d clicks (%v), want %d", len(selected.Clicks), err, len(kept))
		}

		others, keepsAny, err := Without(t.Context(), reader, filter, h.blocks[0])
		if err != nil || keepsAny != (len(kept) > 0) {
			r.Fatalf("got %v (%v) for a filter that keeps %d", keepsAny, err, len(kept))
		}
		all := slices.SortedFunc(slices.Values(slices.Concat(kept, others.Clicks)), plainOrders[OldestFirst])
		if keepsAny && !slices.Equal(all, h.clicks) {
			r.Fatalf("%d clicks are left beside the %d that are selected", len(others.Clicks), len(kept))
		}
	})
}

func TestAPageWithAFewClicksOfEachBlockIsReadOnce(t *testing.T) {
	h := newSummarisedHistory(t)
	reader := h.reader()
	filter := Filter{WorkspaceID: workspace, Times: clickdata.AllTime(), Links: setOf(reader, 1020)}
	page := Page{Through: 1800, Limit: 20}
	first := h.search(t, reader, filter, page)

	clear(h.fetched)
	if again := h.search(
		t,
		reader,
		filter,
		page,
	); len(first) != 20 || !slices.Equal(again, first) ||
		len(h.fetched) > 0 {
		t.Errorf("got %d and then %d clicks, for which %d blocks were read", len(first), len(again), len(h.fetched))
	}
}
