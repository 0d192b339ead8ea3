package api

import (
	"slices"
	"testing"
	"time"

	"github.com/waypost/waypost/models"
)

func TestPagingByTheTimeOfTheVisitGivesEveryClickOnceThroughBusyAndQuietPeriods(t *testing.T) {
	h := newHistory(start(t))
	link := ownLink(h.link("a"))
	h.scatter(8, link)
	h.add(h.clicksAround(eras[0].at, 20*time.Hour, 12_000, link)...)
	h.scatter(8, link)
	h.seal()
	h.scatter(2, link)

	var got, want []time.Time
	arguments := object{"first": 900, "filter": object{"includeBots": true}, "orderBy": models.OrderVisited}
	ids := map[string]bool{}
	for hasMore := true; hasMore; {
		page := h.logPage(arguments)
		for _, edge := range page.Edges {
			got = append(got, edge.Node.At)
			ids[edge.Node.ID] = true
		}
		arguments["after"], hasMore = page.PageInfo.EndCursor, page.PageInfo.HasNextPage
	}
	for _, f := range h.facts {
		want = append(want, f.at)
	}
	slices.SortFunc(want, func(a, b time.Time) int { return b.Compare(a) })
	equal(t, "the times are in order", slices.EqualFunc(got, want, time.Time.Equal), true)
	equal(t, "different clicks", len(ids), len(want))
}
