package api

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/server"
)

func TestAVisitorCountsOnceForEachLinkAcrossReplicasAndARestart(t *testing.T) {
	first := start(t, behindAProxy)
	first.link("a")
	first.link("b")
	visit := func(w *waypost) {
		w.Visit("a", "X-Forwarded-For", "203.0.113.1")
		w.Visit("a", "X-Forwarded-For", "2001:db8::1")
		w.Visit("b", "X-Forwarded-For", "203.0.113.1")
		w.Do("GET", "/a", "", "X-Forwarded-For", "203.0.113.1", "User-Agent", pixel)
	}
	both := []*waypost{first, first.replica()}
	together(4, func(i int) bool { visit(both[i%2]); return true })
	for _, w := range both {
		w.stop()
	}
	w := first.replica()
	visit(w)
	apitest.Eventually(t, "all clicks are stored", func() bool { return w.totals(nil).Clicks == 20 })
	// Midnight may have come meanwhile.
	today := time.Now().Truncate(day)
	if w.countStored(func(click *clickdata.Click) bool { return click.At().Before(today) }) == 0 {
		equal(t, "visitors", w.totals(nil).Visitors, 4)
	}
}

// tomorrow is a day whose hashes the maintenance worker leaves alone.
func tomorrow() time.Time { return time.Now().Add(day).Truncate(day) }

func TestAVisitorIsNewAgainAtMidnightInUTC(t *testing.T) {
	h := newHistory(start(t))
	link, midnight := ownLink(h.link("a")), tomorrow()
	h.add(fact{at: midnight.Add(-time.Hour), link: link}, fact{at: midnight, link: link})
	h.add(
		fact{at: midnight.Add(-time.Microsecond), link: link},
		fact{at: midnight.Add(day - time.Microsecond), link: link},
	)
	equal(t, "totals", h.totals(nil), totals{Clicks: 4, Visitors: 2})
}

func TestVisitorsStayExactPastTheRememberedNumberAndThroughFailedBatches(t *testing.T) {
	h := newHistory(start(t))
	links := []*knownLink{ownLink(h.link("a")), ownLink(h.link("b"))}
	writers := []*store.ClickWriter{h.store.NewClickWriter(12), h.store.NewClickWriter(12)}
	for round := range 30 {
		h.writer = pick(h.random, writers)
		facts := h.clicksAround(tomorrow().Add(day), time.Hour, 8, links...)
		if round%3 == 0 {
			// Postgres refuses the last click, after the others' visitors have been noted.
			refusedBatch := batchOf(
				t,
				append(facts, fact{at: facts[0].at, link: links[0], values: map[string]string{"CITY": "\x00"}}),
			)
			if err := h.writer.Ingest(t.Context(), refusedBatch); err == nil || errors.Is(err, store.ErrSegmentMoved) {
				t.Fatalf("the bad batch gave %v", err)
			}
		}
		h.add(facts...)
		equal(
			t,
			fmt.Sprint("totals after batch ", round),
			h.totals(object{"includeBots": true}),
			h.totalsOf(question{filter: clickFilter{IncludeBots: true}}),
		)
	}
	equal(t, "remembered hashes of two days", h.count(`SELECT sum(length(hashes)) / 8 FROM visitor_batches`), 24)
}

func TestSaltsAndHashesAreErasedWithin48Hours(t *testing.T) {
	h := newHistory(start(t))
	link := ownLink(h.link("a"))
	h.writer = h.store.NewClickWriter(1)
	for _, at := range []time.Time{tomorrow(), tomorrow().Add(day)} {
		h.add(fact{at: at, link: link}, fact{at: at, link: link, visitor: 1})
	}
	tables := []string{"visitor_salts", "visitor_batches", "visitor_overflow"}
	for _, table := range tables {
		h.exec(
			`UPDATE ` + table + ` SET day = now() - CASE day WHEN (SELECT min(day) FROM ` + table + `) THEN interval '47:58' ELSE interval '25:00' END`,
		)
	}
	h.replica()
	for _, table := range tables {
		apitest.Eventually(
			t,
			table+" holds only the younger day",
			func() bool { return h.count(`SELECT count(*) FROM `+table) == 1 },
		)
		equal(
			t,
			"old rows in "+table,
			h.count(`SELECT count(*) FROM `+table+` WHERE day < now() - interval '26:00'`),
			0,
		)
	}
	equal(t, "visitors", h.totals(nil).Visitors, 4)
}

func TestNoTableAndNoLogHoldsAVisitorsAddressOrAgent(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer log.Close()
	h := newHistory(start(t, behindAProxy, func(c *server.Config) {
		c.Log = slog.New(
			slog.NewTextHandler(io.MultiWriter(log, t.Output()), &slog.HandlerOptions{Level: slog.LevelDebug}),
		)
	}))
	link := h.link("a")
	traces := []string{"Gecko/20100101", "private-part"}
	for _, address := range []string{"203.0.113.77", "2001:db8::77:1234"} {
		for _, path := range []string{"a?token=private-part", "missing"} {
			h.Visit(path, "X-Forwarded-For", address, "Referer", "https://news.example/private-part")
		}
		traces = append(traces, address)
	}
	h.WaitForClicks(link.ID, 2)
	h.seal()
	h.stop()
	logged, err := os.ReadFile(log.Name())
	check(t, err)
	equalList(t, "tables with the referring host", h.tablesHolding("news.example"), "click_block_parts")
	for _, trace := range traces {
		equalList(t, "tables with "+trace, h.tablesHolding(trace))
		equal(t, trace+" is in the log", strings.Contains(string(logged), trace), false)
	}
}
