package scan

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/testkit/seeded"
)

const enoughBytes = 48 << 20

// plainReport answers a question by going through the clicks one by one.
func plainReport(clicks []clickdata.Click, question clickdata.Question) *clickdata.Report {
	report := &clickdata.Report{}
	var values [clickdata.Quarter]map[string]int64
	for facet := range values {
		values[facet] = map[string]int64{}
	}
	quarters := map[int64]int64{}

	for _, click := range clicks {
		report.Add(click.IsBot, click.IsFirst, 1)
		if click.IsBot && !question.WithBots {
			continue
		}
		for trait, value := range click.Traits {
			values[trait][value]++
		}
		values[clickdata.Link][clickdata.NumberValue(click.LinkID)]++
		quarters[clickdata.QuarterHour.Floor(click.UnixMicro)]++
	}

	for facet, counts := range values {
		// No known value sorts after this one.
		unknownLast := func(value string) string { return cmp.Or(value, "\xff") }
		sorted := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
			return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(unknownLast(a), unknownLast(b)))
		})
		for _, value := range sorted[:min(len(sorted), question.Top[facet])] {
			report.Top[facet] = append(report.Top[facet], clickdata.Slice{Value: value, Clicks: counts[value]})
		}
	}
	for _, start := range slices.Sorted(maps.Keys(quarters)) {
		if question.Top[clickdata.Quarter] > 0 {
			report.Quarters = append(report.Quarters, clickdata.QuarterCount{Start: start, Clicks: quarters[start]})
		}
	}
	return report
}

func askingFor(rows int, facets ...clickdata.Facet) clickdata.Question {
	var question clickdata.Question
	for _, facet := range facets {
		question.Top[facet] = rows
	}
	return question
}

func drawQuestion(t *rapid.T) clickdata.Question {
	question := clickdata.Question{WithBots: rapid.Bool().Draw(t, "with bots")}
	for facet := range question.Top {
		question.Top[facet] = rapid.SampledFrom([]int{3, 0, 1, 50}).Draw(t, "rows")
	}
	return question
}

func TestAReportFromBlocksAndSummariesIsThePlainCountInAnyMemory(t *testing.T) {
	h := newSummarisedHistory(t)
	reader := h.reader()
	seeded.Check(t, 2, func(r *rapid.T) {
		filter, kept := h.drawFilter(r, reader)
		question := drawQuestion(r)
		maxBytes := rapid.SampledFrom([]int{enoughBytes, 40_000}).Draw(r, "memory")

		got := h.report(t, reader, filter, question, maxBytes)
		if want := plainReport(kept, question); !reflect.DeepEqual(got, want) {
			r.Fatalf("got\n%+v\nwant\n%+v", got, want)
		}
	})
}

func TestRowsThatAreInNoBlockCountAsThoseThatAre(t *testing.T) {
	h := newHistory()
	h.clicks = makeClicks(300)
	reader := h.reader()
	seeded.Check(t, 1, func(r *rapid.T) {
		filter, kept := h.drawFilter(r, reader)
		question := drawQuestion(r)

		got, err := Report(reader, filter, question, enoughBytes, func(pass *Pass) error {
			return pass.AddRows(t.Context(), block.Rows{Clicks: h.clicks})
		})
		if want := plainReport(kept, question); err != nil || !reflect.DeepEqual(got, want) {
			r.Fatalf("got\n%+v (%v)\nwant\n%+v", got, err, want)
		}
	})
}

func TestDaySumsGiveEveryBreakdownOfALinksDayAndNoDrillDown(t *testing.T) {
	h := newHistory()
	clicks := makeClicks(1000)
	for run := range slices.Chunk(clicks, 250) {
		// Summing twice is what a merge does.
		h.encode(t, block.SumDays(block.SumDays(block.Rows{Clicks: run})))
	}
	h.summarise(t, h.blocks)
	reader := h.reader()

	seeded.Check(t, 1, func(r *rapid.T) {
		from := firstDay + rapid.Int64Range(0, 2).Draw(r, "day")*int64(clickdata.Day)
		to := from + rapid.Int64Range(1, 3).Draw(r, "days")*int64(clickdata.Day)
		filter := Filter{WorkspaceID: workspace, Times: clickdata.Range{From: from, To: to}}
		linkID := rapid.Int64Range(1000, 1000+linkCount-1).Draw(r, "link")
		if rapid.Bool().Draw(r, "one link") {
			filter.Links = setOf(reader, linkID)
		}
		kept := slices.DeleteFunc(slices.Clone(clicks), func(click clickdata.Click) bool {
			return !filter.Times.Holds(click.UnixMicro) || filter.Links != nil && click.LinkID != linkID
		})
		question := drawQuestion(r)

		got := h.report(t, reader, filter, question, enoughBytes)
		if want := plainReport(kept, question); !reflect.DeepEqual(got, want) {
			r.Fatalf("got\n%+v\nwant\n%+v", got, want)
		}
	})

	germany := []clickdata.TraitFilter{{Trait: clickdata.Country, Values: []string{"DE"}}}
	filter := Filter{WorkspaceID: workspace, Times: clickdata.AllTime(), Traits: germany}
	if got := h.report(t, reader, filter, clickdata.Question{}, enoughBytes); got.Clicks.Total(true) != 0 {
		t.Errorf("a drill-down counted %+v", got.Clicks)
	}
}

// blocksWith counts the blocks of a kind of which a part was read.
func (h *history) blocksWith(kind block.Kind, part block.Part) int {
	count := 0
	for _, info := range h.blocks {
		if info.Kind == kind && h.fetched[info.ID].Has(part) {
			count++
		}
	}
	return count
}

func TestAnUnfilteredReportReadsBlocksOnlyForWhatNoSummaryHas(t *testing.T) {
	h := newSummarisedHistory(t)
	filter := Filter{WorkspaceID: workspace, Times: clickdata.AllTime()}
	h.report(t, h.reader(), filter, askingFor(10, clickdata.Country, clickdata.Referrer), enoughBytes)

	country := block.PartOf(clickdata.Country)
	if blocks, summaries := h.blocksWith(block.Clicks, country), h.blocksWith(block.Summary, country); blocks != 2 ||
		summaries != 1 {
		t.Errorf("read the countries of %d blocks and %d summaries, want the last 2 and the top one", blocks, summaries)
	}
	// Nearly every click has a referrer of its own, so a tally would save nothing.
	if blocks := h.blocksWith(block.Clicks, block.PartOf(clickdata.Referrer)); blocks != 18 {
		t.Errorf("read the referrers of %d blocks, want all 18", blocks)
	}
	if blocks := h.blocksWith(block.Clicks, block.Time); blocks != 0 {
		t.Errorf("read the times of %d blocks", blocks)
	}
}

func TestALinksReportReadsOnlyTheBlocksThatHaveIt(t *testing.T) {
	h := newSummarisedHistory(t)
	reader := h.reader()
	filter := Filter{WorkspaceID: workspace, Times: clickdata.AllTime(), Links: setOf(reader, 1000)}

	if got := h.report(t, reader, filter, clickdata.Question{}, enoughBytes); got.Clicks.People == 0 {
		t.Error("the link has no clicks")
	}
	if blocks := h.blocksWith(block.Clicks, block.Link); blocks != 2 {
		t.Errorf("read the links of %d blocks, want the first 2", blocks)
	}
	if blocks := h.blocksWith(block.Clicks, block.LinkFilter); blocks != 6 {
		t.Errorf("read the filters of %d blocks, want the 4 under one summary and the 2 without any", blocks)
	}
}
