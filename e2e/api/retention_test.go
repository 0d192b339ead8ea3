package api

import (
	"strings"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/models"
)

func TestPastRetentionStatsAreExactForTheRangeThatTheyName(t *testing.T) {
	h, c := variedHistory(start(t))
	h.expire(utc("2024-04-07 05:00"))
	isOld := func(click *clickdata.Click) bool { return click.At().Before(h.keptFrom) }
	isOwn := func(click *clickdata.Click) bool { return click.WorkspaceID == ownWorkspace }
	equal(t, "single clicks that are too old", h.countStored(isOld), 0)
	equal(t, "single clicks that are kept", h.countStored(isOwn),
		len(h.matching(question{filter: clickFilter{IncludeBots: true}, from: &h.keptFrom})))
	// A journal can hold old clicks for any time.
	h.scatter(5, c.busy, c.quiet)
	h.seal()
	h.expire(h.keptFrom)
	h.forQuestions(1, h.checkBoth)
}

func TestAChangedRangeComesWithANoticeThatSaysHow(t *testing.T) {
	h := newHistory(start(t))
	h.add(fact{at: utc("2024-03-01 03:00"), link: ownLink(h.link("a"))})
	h.seal()
	h.expire(utc("2024-03-05 00:00"))
	ragged := question{from: new(utc("2024-03-01 12:00")), to: new(utc("2024-03-02 12:00"))}
	drill := question{
		filter: clickFilter{Dimensions: []condition{{"COUNTRY", []*string{nil}}}},
		to:     new(utc("2024-03-09 12:00")),
	}
	for _, c := range []struct {
		question
		want, notice string
		clicks       int
	}{{ragged, "2024-03-01T00:00:00Z 2024-03-03T00:00:00Z", "widened", 1}, {drill, "2024-03-05T00:00:00Z 2024-03-09T12:00:00Z", "not counted", 0}} {
		got := h.report(c.question, models.IntervalDay, "UTC", 1)
		equal(t, "range", got.From.Format(time.RFC3339)+" "+got.To.Format(time.RFC3339), c.want)
		equal(t, "clicks", got.Clicks, c.clicks)
		if notice := text(got.Notice); !strings.Contains(notice, "2024-03-05") || !strings.Contains(notice, c.notice) {
			t.Errorf("the notice is %q", notice)
		}
	}
}

func TestOnlyCursorsFromBeforeTheKeptClicksExpire(t *testing.T) {
	h := newHistory(start(t))
	link := ownLink(h.link("a"))
	var cursors []string
	for _, at := range []string{"2024-03-01 10:00", "2024-03-01 23:59", "2024-03-02 00:00", "2024-03-03 00:00"} {
		h.add(fact{at: utc(at), link: link})
		cursors = append(cursors, latestCursor(h.waypost))
	}
	h.seal()
	h.expire(utc("2024-03-02 00:00"))
	failed(t, h.Watch(object{"after": cursors[0]}).ExpectError(), "CURSOR_EXPIRED", "older than")
	failed(t, h.GraphQL(logQuery, object{"after": cursors[1]}).FirstError(), "CURSOR_EXPIRED", "older than")
	// Nothing behind the last click that is gone is missing.
	position := h.positions(cursor.ClickLog)
	for i := 1; i < 3; i++ {
		next := h.Watch(object{"after": cursors[i]}).NextClick().Cursor
		equal(t, "the next click", position(next), position(cursors[i+1]))
		equal(t, "earlier clicks", len(h.logPage(object{"after": cursors[i+1]}).Edges), i-1)
	}
}

func TestTheRetentionSettingRemovesOldClicksAndLeavesTheTotals(t *testing.T) {
	h := newHistory(start(t))
	link := ownLink(h.link("a"))
	beginning := latestCursor(h.waypost)
	h.scatter(6, link)
	recent := h.clicksAround(time.Now().Add(-10*day), 5*day, 40, link)
	h.seal()
	h.add(recent...)
	h.seal()
	h.config.RetentionDays = 30
	expiring := h.replica()
	apitest.Eventually(
		t,
		"only recent clicks are left",
		func() bool { return len(h.singleClicks()) == len(recent) },
	)
	equal(t, "totals", expiring.totals(nil), h.totalsOf(question{}))
	failed(t, expiring.Watch(object{"after": beginning}).ExpectError(), "CURSOR_EXPIRED", "older than")
	live := h.Watch(nil)
	expiring.Visit("a")
	equal(t, "a new click's link", live.NextClick().Node.Link.ID, link.id)
}

func TestAnOldClickThatIsStoredLateTakesNoRecentCursorAlong(t *testing.T) {
	h := newHistory(start(t))
	link := ownLink(h.link("a"))
	h.add(fact{at: utc("2024-03-05 00:00"), link: link})
	recent := latestCursor(h.waypost)
	h.add(fact{at: utc("2024-03-05 00:01"), link: link}, fact{at: utc("2024-03-01 00:00"), link: link})
	h.seal()
	h.expire(utc("2024-03-02 00:00"))
	equal(t, "the next click", h.Watch(object{"after": recent}).NextClick().Node.At, utc("2024-03-05 00:01"))
}

func TestWhatAClockThatRanAheadSetForRetentionIsTakenBack(t *testing.T) {
	w := start(t)
	w.exec(`UPDATE instance SET clicks_kept_from = now() + interval '300 days'`)
	w.replica()
	apitest.Eventually(t, "clicks are kept from tomorrow", func() bool {
		return w.count(`SELECT count(*) FROM instance WHERE clicks_kept_from <= now() + interval '24 hours'`) == 1
	})
}
