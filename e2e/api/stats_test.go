package api

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/models"
)

func TestStatsAndTheLogAgreeWithAPlainCountForAnyRangeFilterAndZone(t *testing.T) {
	h, _ := variedHistory(start(t))
	h.forQuestions(3, func(t *rapid.T, random *rand.Rand, q question, zone string) {
		h.keepTail()
		if h.checkStats(t, random, q, zone); random.IntN(3) == 0 {
			h.checkLog(t, random, q, zone)
		}
	})
}

func TestPagingTheWholeLogGivesEveryClickOnceAcrossBlocksAndTheHead(t *testing.T) {
	h := newHistory(start(t))
	link := ownLink(h.link("a"))
	h.scatter(4, link)
	h.seal()
	h.scatter(8, link)
	h.seal()
	h.scatter(2, link)
	var got, want []string
	for arguments, hasMore := (object{"first": 17, "filter": object{"includeBots": true}}), true; hasMore; {
		page := h.logPage(arguments)
		for _, edge := range page.Edges {
			got = append(got, edge.Node.At.String())
		}
		arguments["after"], hasMore = page.PageInfo.EndCursor, page.PageInfo.HasNextPage
	}
	for _, f := range slices.Backward(h.facts) {
		want = append(want, f.at.String())
	}
	equalList(t, "times", got, want...)
}

func TestAClickLateInTheEveningFallsOnTheViewersDay(t *testing.T) {
	h := newHistory(start(t))
	h.add(fact{at: utc("2024-03-11 06:30"), link: ownLink(h.link("a"))})
	q := question{from: new(utc("2024-03-10 08:00")), to: new(utc("2024-03-12 07:00"))}
	equalList(
		t,
		"days",
		seriesRows(h.report(q, models.IntervalDay, "America/Los_Angeles", 1).Timeseries),
		"2024-03-10T08:00:00Z 1",
		"2024-03-11T07:00:00Z 0",
	)
}

func TestAClickFromAClockThatRunsAheadIsInAnOpenSeries(t *testing.T) {
	h := newHistory(start(t))
	at := time.Now().Add(3 * time.Hour).UTC()
	h.add(fact{at: at, link: ownLink(h.link("a"))})
	equalList(
		t,
		"hours",
		seriesRows(h.report(question{}, models.IntervalHour, "UTC", 1).Timeseries),
		fmt.Sprint(at.Truncate(time.Hour).Format(time.RFC3339), " 1"),
	)
}

func TestTheWidestRangeCountsEverything(t *testing.T) {
	h := newHistory(start(t))
	h.scatter(2, ownLink(h.link("a")))
	h.seal()
	response := h.GraphQL(
		`{ stats(filter: {includeBots: true}, from: "0001-01-01T00:00:00Z", to: "9999-12-31T23:59:59.999999999Z") { clicks } }`,
		nil,
	)
	equal(t, "answer", string(response.Data), fmt.Sprintf(`{"stats":{"clicks":%d}}`, len(h.facts)))
}
