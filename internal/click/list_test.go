package click

import (
	"slices"
	"testing"

	"github.com/waypost/waypost/models"
)

// missingLink is the id of no link, as that of an erased one is.
const missingLink = 404

// pagesOfDays reads the whole log in pages of two, and returns the day of the month of each click.
func (f *fixture) pagesOfDays(input ListClicksInput) [][]int {
	f.t.Helper()
	input.First = new(2)

	var pages [][]int
	for {
		page, err := f.ListClicks(f.t.Context(), f.caller, input)
		check(f.t, err)

		var days []int
		for _, click := range page.Nodes {
			days = append(days, click.At.Day())
		}
		pages = append(pages, days)

		if !page.PageInfo.HasNextPage {
			return pages
		}
		input.After = page.PageInfo.EndCursor
	}
}

func wantPages(t *testing.T, name string, got, want [][]int) {
	t.Helper()
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("%s: got the pages %v, want %v", name, got, want)
	}
}

func TestPagesGoBackThroughTheBlocksAndTheHeadInEitherOrder(t *testing.T) {
	f := newFixture(t)
	sale := f.newLink(models.LinkSettings{}, "spring")
	other := f.newLink(models.LinkSettings{})
	f.ingest(
		visit{link: sale, at: march(20, 9, 0)},
		visit{link: other, at: march(3, 9, 0)},
		visit{link: sale, at: march(11, 9, 0)},
	)
	f.seal()
	f.ingest(visit{link: sale, at: march(1, 9, 0)}, visit{link: other, at: march(11, 9, 0)})

	tagged := &models.ClickFilter{Tags: []string{"spring"}}
	for name, c := range map[string]struct {
		input ListClicksInput
		want  [][]int
	}{
		"as recorded": {ListClicksInput{Order: models.OrderRecorded}, [][]int{{11, 1}, {11, 3}, {20}}},
		"as visited":  {ListClicksInput{Order: models.OrderVisited}, [][]int{{20, 11}, {11, 3}, {1}}},
		"a tag":       {ListClicksInput{Order: models.OrderVisited, Filter: tagged}, [][]int{{20, 11}, {1}}},
		"a range that fills its last page": {
			ListClicksInput{Order: models.OrderRecorded, From: march(1, 9, 0), To: march(11, 9, 0)},
			[][]int{{1, 3}},
		},
	} {
		wantPages(t, name, f.pagesOfDays(c.input), c.want)
	}
}

func TestPagesLeaveOutTheClicksOfALinkThatIsGoneAndStillMoveOn(t *testing.T) {
	f := newFixture(t)
	f.ingest(
		visit{link: f.newLink(models.LinkSettings{}), at: march(1, 9, 0)},
		visit{link: missingLink, at: march(2, 9, 0)},
		visit{link: missingLink, at: march(3, 9, 0)},
	)
	wantPages(t, "the log", f.pagesOfDays(ListClicksInput{Order: models.OrderRecorded}), [][]int{{}, {1}})
}

func TestTheCursorOfAClickThatHasExpiredIsRefused(t *testing.T) {
	f := newFixture(t)
	sale := f.newLink(models.LinkSettings{})
	f.ingest(visit{link: sale, at: march(1, 9, 0)}, visit{link: sale, at: march(20, 9, 0)})
	f.seal()
	input := ListClicksInput{Order: models.OrderRecorded}
	page, err := f.ListClicks(t.Context(), f.caller, input)
	check(t, err)

	check(t, f.db.Store.KeepClicksFrom(t.Context(), *march(10, 0, 0)))
	_, err = f.db.Store.ExpireClicks(t.Context())
	check(t, err)

	input.After = page.PageInfo.StartCursor
	wantPages(t, "after the click that is kept", f.pagesOfDays(input), [][]int{{}})

	input.After = page.PageInfo.EndCursor
	_, err = f.ListClicks(t.Context(), f.caller, input)
	wantError(t, err, models.CursorExpired, "older than the clicks that are kept")

	const want = "2 clicks, 0 bots, 2 visitors, 0 scans, unknown 2"
	if got := f.describeStats(StatsInput{}); got != want {
		t.Errorf("the expired click has left the sums of its day: got %q, want %q", got, want)
	}
}
