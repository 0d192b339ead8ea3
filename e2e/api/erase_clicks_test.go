package api

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

// tablesHolding lists the tables in which some text stands, as text, as bytes or inside a block of clicks.
func (w *waypost) tablesHolding(trace string) (found []string) {
	conn := w.database()
	defer conn.Close(w.t.Context())
	rows, err := conn.Query(
		w.t.Context(),
		`SELECT relname::text FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace ORDER BY 1`,
	)
	check(w.t, err)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	check(w.t, err)
	for _, table := range tables {
		var holds bool
		check(
			w.t,
			conn.QueryRow(w.t.Context(), `SELECT EXISTS (SELECT FROM `+table+` t WHERE strpos(t::text, $1) > 0 OR strpos(t::text, encode($2, 'hex')) > 0)`,
				trace, []byte(trace)).
				Scan(&holds),
		)
		if table == "click_block_parts" && !holds {
			holds = storetest.BlocksHolding(w.t, w.config.DatabaseURL, trace) > 0
		}
		if holds {
			found = append(found, table)
		}
	}
	return found
}

// waitForErasures erases beside the server's own worker, which first waits for an erasure to stop growing.
func (h *history) waitForErasures() {
	apitest.Eventually(h.t, "the clicks are erased", func() bool {
		pending, err := h.store.PendingErasures(h.t.Context())
		check(h.t, err)
		for _, workspace := range pending {
			check(h.t, h.store.EraseClicks(h.t.Context(), workspace.WorkspaceID))
		}
		return len(pending) == 0
	})
}

func (h *history) erase(links ...*knownLink) {
	for _, link := range links {
		h.Delete(object{"id": link.id})
		h.forget(link)
	}
	equal(h.t, "erased links", emptyTrash(h.Client, object{}).ErasedLinks, len(links))
	h.waitForErasures()
}

// checkNothingIsLeftOf looks for the link's values and for its rows.
func (h *history) checkNothingIsLeftOf(link *knownLink) {
	h.t.Helper()
	equalList(h.t, "tables with the link's values", h.tablesHolding(floodMark(link)))
	for _, table := range []string{"clicks", "click_counts"} {
		equal(h.t, "rows in "+table, h.count(`SELECT count(*) FROM `+table+` WHERE link_id::text = $1`, link.id), 0)
	}
	equal(h.t, "blocks with the link's id", storetest.BlocksHolding(h.t, h.config.DatabaseURL, link.id), 0)
}

func TestErasedLinksLeaveEveryStatisticAndNoTrace(t *testing.T) {
	h, c := variedHistory(start(t))
	h.flood(30, c.quiet)
	h.flood(30, c.trashed)
	h.keepTail()
	isInBlocks := slices.Contains(h.tablesHolding(floodMark(c.flooded)), "click_block_parts")
	if !isInBlocks || storetest.BlocksHolding(t, h.config.DatabaseURL, c.flooded.id) == 0 {
		t.Fatal("the search does not find values that are there")
	}
	foreign := h.other
	before := apitest.Result[totals](foreign, `{ result: stats { clicks botClicks visitors } }`, nil)
	h.erase(c.flooded, c.trashed)
	h.flood(5, c.quiet)
	h.checkNothingIsLeftOf(c.flooded)
	h.checkNothingIsLeftOf(c.trashed)
	equal(
		t,
		"the other workspace",
		apitest.Result[totals](foreign, `{ result: stats { clicks botClicks visitors } }`, nil),
		before,
	)
	h.forQuestions(1, h.checkBoth)
}

func TestErasingAfterRetentionTakesClicksThatAreOnlyInDaySums(t *testing.T) {
	h, c := variedHistory(start(t))
	h.expire(utc("2024-04-07 00:00"))
	h.erase(c.busy, c.flooded, c.trashed)
	h.checkNothingIsLeftOf(c.busy)
	h.checkNothingIsLeftOf(c.flooded)
	h.forQuestions(1, h.checkBoth)
}

func TestAClickThatReachesTheLogAfterItsLinkWasErasedGoesToo(t *testing.T) {
	h := newHistory(start(t))
	kept, erased := ownLink(h.link("kept")), ownLink(h.link("erased"))
	h.links = []*knownLink{kept, erased}
	h.scatter(6, h.links...)
	h.erase(erased)
	h.flood(10, erased)
	h.scatter(6, kept, erased)
	h.forget(erased)
	equal(
		t,
		"clicks in the log",
		len(h.logPage(object{"first": 1000, "filter": object{"includeBots": true}}).Edges),
		len(h.facts),
	)
	h.waitForErasures()
	h.checkNothingIsLeftOf(erased)
	h.forQuestions(1, h.checkStats)
}

func TestErasingMoreDaysAndClicksThanOneStepTakesLeavesTheRestExact(t *testing.T) {
	h := newHistory(start(t))
	kept, erased := ownLink(h.link("kept")), ownLink(h.link("erased"))
	h.add(h.clicksAround(eras[0].at, 200*day, 1500, kept, erased)...)
	plain := make([]fact, 60_000)
	for i := range plain {
		plain[i] = fact{at: eras[0].at.Add(time.Duration(i%7200) * time.Second), link: erased}
	}
	check(t, h.writer.Ingest(t.Context(), batchOf(t, plain)))
	h.add(h.clicksAround(eras[0].at, day, 300, kept, erased)...)
	h.erase(erased)
	h.checkNothingIsLeftOf(erased)
	for _, q := range []question{{}, {from: new(eras[0].at.Add(time.Minute)), to: new(eras[0].at.Add(7 * time.Hour))}} {
		equal(t, "totals", h.report(q, "MONTH", "UTC", 1).totals, h.totalsOf(q))
	}
	equal(t, "clicks in blocks", h.count(`SELECT sum(people + bots) FROM click_blocks`), len(h.facts))
}

func TestValuesThatNeverRepeatAreSealedAndErasedInBoundedSteps(t *testing.T) {
	h := newHistory(start(t))
	flooded := ownLink(h.link("flooded"))
	small := ownLink(h.link("small"))
	kept := ownLink(h.link("kept"))
	at := utc("2024-03-01 03:00")
	facts := []fact{{at: at, link: small, values: map[string]string{"UTM_SOURCE": "small"}}}
	for i := range 15_000 {
		value := strconv.Itoa(h.random.Int()) + strings.Repeat("x", 1200) + floodMark(flooded) + strconv.Itoa(i)
		facts = append(facts, fact{at: at, link: flooded, values: map[string]string{"UTM_SOURCE": value}})
	}
	h.add(append(facts, fact{at: at, link: kept, values: map[string]string{"UTM_SOURCE": "kept"}})...)
	h.seal()
	equal(t, "blocks", h.count(`SELECT count(*) FROM click_blocks`), 2)

	const lastBlock = `SELECT id FROM click_blocks ORDER BY last_position DESC LIMIT 1`
	before := h.count(lastBlock)
	h.erase(small)
	equal(t, "the block that did not have the link", h.count(lastBlock), before)
	h.erase(flooded)
	h.checkNothingIsLeftOf(flooded)
	equal(t, "rows left", h.count(`SELECT sum(row_count) FROM click_blocks`), 1)
	equal(t, "totals", h.totals(nil), h.totalsOf(question{}))
}
