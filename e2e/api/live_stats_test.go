package api

import (
	"fmt"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/models"
)

// duringVisits calls look again and again while two replicas redirect and the clicks are sealed.
// It returns their number.
func (h *history) duringVisits(look func()) int {
	const visitors, each = 4, 150
	replicas, link := []*waypost{h.waypost, h.replica()}, h.link("a")
	done := make(chan struct{})
	go func() {
		defer close(done)
		together(visitors, func(i int) bool {
			for visit := range each {
				replicas[i%2].Visit("a", "Referer", fmt.Sprintf("https://%d.example/", visit%7))
				if i == 0 && visit%20 == 0 {
					if _, err := h.store.MaintainClicks(h.t.Context()); err != nil {
						h.t.Error(err)
					}
				}
			}
			return true
		})
	}()
	defer func() { <-done }()
	apitest.Eventually(h.t, "all visits are counted", func() bool {
		look()
		return h.Link(link.ID).ClickCount == visitors*each
	})
	return visitors * each
}

func TestAnswersAgreeWithThemselvesAndJoinTheSubscriptionWhileClicksArrive(t *testing.T) {
	h := newHistory(start(t))
	beginning := latestCursor(h.waypost)
	var reports []report
	var pages []logPage
	total := h.duringVisits(func() {
		reports, pages = append(
			reports,
			h.report(question{}, models.IntervalHour, "UTC", 10),
		), append(
			pages,
			h.logPage(object{"first": 3}),
		)
	})
	// before is how many clicks a subscriber does not get who starts at a cursor.
	position := h.positions(cursor.ClickLog)
	before, socket := map[int]int{position(beginning): 0}, h.Watch(object{"after": beginning})
	for i := range total {
		before[position(socket.NextClick().Cursor)] = i + 1
	}
	for _, r := range reports {
		equal(t, "clicks before the live cursor", before[position(r.LiveCursor)], r.Clicks)
		sums := map[string]int{"the series": 0}
		for _, bucket := range r.Timeseries {
			sums["the series"] += int(bucket.Clicks)
		}
		for dimension, rows := range r.breakdowns {
			sums[dimension] = 0
			for _, row := range rows {
				sums[dimension] += int(row.Clicks)
			}
		}
		for what, sum := range sums {
			equal(t, what, sum, r.Clicks)
		}
	}
	for _, page := range pages {
		equal(t, "clicks on the page", len(page.Edges), min(3, before[position(page.LiveCursor)]))
		for i, edge := range page.Edges {
			equal(t, "a click's place", before[position(edge.Cursor)], before[position(page.LiveCursor)]-i)
		}
	}
	h.Visit("a")
	for _, after := range []string{reports[len(reports)/2].LiveCursor, pages[0].LiveCursor, pages[len(pages)-1].Edges[1].Cursor} {
		next, isKnown := before[position(h.Watch(object{"after": after}).NextClick().Cursor)]
		if !isKnown {
			next = total + 1
		}
		equal(t, "the first click behind a cursor", next, before[position(after)]+1)
	}
}

func TestDimensionsPickTheSameClicksLiveAndFromACursor(t *testing.T) {
	h := newHistory(start(t))
	h.links = []*knownLink{ownLink(h.link("a", "red")), ownLink(h.link("b", "blue", "green"))}
	h.scatter(2, h.links...)
	beginning, earlier := latestCursor(h.waypost), h.facts
	live := map[*apitest.Socket]clickFilter{}
	for range 20 {
		filter := h.anyFilter(h.random)
		live[h.Watch(object{"filter": filter})] = filter
	}
	h.facts = nil
	h.add(append(h.clicksAround(time.Now(), time.Hour, 200, h.links...), earlier...)...)
	for socket, filter := range live {
		resumed := h.Watch(object{"filter": filter, "after": beginning})
		for _, want := range h.matching(question{filter: filter}) {
			equal(t, "live with "+apitest.JSON(filter), socket.NextClick().Node.At.UnixMicro(), want.at.UnixMicro())
			equal(t, "resumed with "+apitest.JSON(filter), resumed.NextClick().Node.At.UnixMicro(), want.at.UnixMicro())
		}
	}
}
