package api

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/models"
)

func TestImportedClicksJoinTheStatsOnceAndFireNothing(t *testing.T) {
	w := start(t, allowLoopback)
	link := w.link("a")
	h, socket, cursor := w.hook(http.StatusNoContent, "LINK_CLICKED"), w.Watch(nil), latestCursor(w)
	file := "short_url,clicked_at,referrer,user_agent,country\n" +
		"https://old.example/a,2021-03-02T10:00:00Z,https://News.example/page,\"" + apitest.Browser + "\",de\n" +
		"https://old.example/a,2021-03-01T10:00:00Z,,,\nhttps://old.example/A,2021-03-01T10:00:00Z,,,\n" +
		"https://old.example/a,2021-03-01T11:00:00Z,,curl/8.5.0,\nhttps://old.example/none,2021-03-01T10:00:00Z,,,\nhttps://old.example/a,2999-01-01T00:00:00Z,,,\n"
	failures(
		t,
		w.rehearsesAndImports("clicks=true", file, "4 0 2"),
		"6 NOT_FOUND code: import the links first",
		"7 INVALID clicked_at: between 1970 and now",
	)
	w.rehearsesAndImports("clicks=true", file, "0 4 2")
	imports(t, w.Client, "clicks=true", file+"https://old.example/a,2021-03-01T10:00:00Z,,,\n", "1 4 2")

	reads(
		t,
		w.Client,
		`stats(from: "2021-03-01T00:00:00Z", to: "2021-03-03T00:00:00Z") { clicks botClicks timeseries(interval: DAY) { clicks } }`,
		"{clicks:4,botClicks:1,timeseries:[{clicks:3},{clicks:1}]}",
	)
	reads(
		t,
		w.Client,
		`clicks(first: 1, filter: {dimensions: {dimension: COUNTRY, values: "DE"}}) { nodes { at referrer browser os } }`,
		"{nodes:[{at:2021-03-02T10:00:00Z,referrer:news.example,browser:Firefox,os:Linux}]}",
	)
	w.has(link, "clickCount", "{clickCount:4}")

	live := w.link("live")
	w.Visit("live")
	equal(t, "the first live click", socket.NextClick().Node.Link.ID, live.ID)
	equal(t, "the first after a cursor", w.Watch(object{"after": cursor}).NextClick().Node.Link.ID, live.ID)
	if body := h.Wait(1)[0].Body; strings.Contains(body, link.ID) || !strings.Contains(body, live.ID) {
		t.Errorf("the first delivery is %s", body)
	}
}

func TestAHistoryExplainsAnImportedTotalBeforeItAddsToIt(t *testing.T) {
	w := start(t)
	imports(t, w.Client, "", "code,url,clicks\nmore,https://example.com/,5\nfewer,https://example.com/,2\n", "2 0 0")
	w.Visit("more")
	w.settle()
	const header = "id,code,clicked_at,user_agent\n"
	history := func(code string, count int) string {
		return rowsOf(count, func(i int) string { return fmt.Sprintf("%d,%s,2021-01-0%dT00:00:00Z,", i, code, 1+i) })
	}
	w.rehearsesAndImports(
		"clicks=true",
		header+history("more", 3)+history("more", 1)+history("fewer", 4)+"bot,more,2021-01-01T00:00:00Z,curl/8\n",
		"8 1 0",
	)
	w.hasLink("more", "clickCount", "{clickCount:6}")
	w.hasLink("fewer", "clickCount", "{clickCount:4}")
	// The old shortener answered this one after the links were imported, so no total holds it.
	imports(t, w.Client, "clicks=true", header+"late,more,"+time.Now().UTC().Format(time.RFC3339Nano)+",\n", "1 0 0")
	w.hasLink("more", "clickCount", "{clickCount:7}")
	imports(t, w.Client, "clicks=true", header+history("more", 6), "3 3 0")
	w.hasLink("more", "clickCount", "{clickCount:8}")

	for _, code := range []string{"more", "fewer"} {
		link := apitest.Result[struct{ ID string }](w.Client, `{ result: linkByCode(code: "`+code+`") { id } }`, nil)
		w.Delete(object{"id": link.ID})
	}
	emptyTrash(w.Client, object{})
	apitest.Eventually(t, "nothing is left of their histories", func() bool {
		return w.count(`SELECT (SELECT count(*) FROM imported_key_pages) + (SELECT count(*) FROM carried_clicks)`) == 0
	})

	// A new link with the same code has none of those clicks yet.
	w.link("more")
	imports(t, w.Client, "clicks=true", header+history("more", 6), "6 0 0")
	w.hasLink("more", "clickCount", "{clickCount:6}")
}

func TestTwoImportsAtOnceStoreEachClickOnce(t *testing.T) {
	w := start(t)
	w.link("a")
	// Every two rows are alike, and the files share 100 rows.
	history := func(from int) string {
		return "code,clicked_at\n" + rowsOf(200, func(i int) string {
			return "a," + utc("2020-01-01 00:00").Add(time.Duration((from+i)/2)*time.Hour).Format(time.RFC3339)
		})
	}

	// While the log is locked, both imports find that none of their clicks is stored.
	lock, err := w.database().Begin(t.Context())
	check(t, err)
	_, err = lock.Exec(t.Context(), `SELECT FROM logs WHERE name = 'clicks' FOR UPDATE`)
	check(t, err)
	created := together(3, func(i int) int64 {
		if i < 2 {
			events := importEvents(t, w.replica().Client, "clicks=true", history(100*i))
			return events[len(events)-1].Report.Created
		}
		apitest.Eventually(t, "both imports wait", func() bool {
			return w.count(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
				AND wait_event_type = 'Lock'`) >= 2
		})
		check(t, lock.Rollback(t.Context()))
		return 0
	})

	equal(t, "the clicks that both created", created[0]+created[1], 300)
	reads(t, w.Client, `stats { clicks }`, "{clicks:300}")
	ids := map[string]bool{}
	for row := range strings.Lines(exports(t, w.Client, "clicks=true")) {
		id, _, _ := strings.Cut(row, ",")
		ids[id] = true
	}
	equal(t, "the different ids, with the header", len(ids), 301)
}

func TestALargeImportEndsAmidAStreamOfSmallOnes(t *testing.T) {
	w := start(t)
	w.link("a")
	const header = "id,code,clicked_at\n"
	const largeRows = 20_000
	large := header + rowsOf(largeRows, func(i int) string { return fmt.Sprintf("%d,a,2021-01-01T00:00:00Z", i) })

	// Each small import has one of the large one's clicks, and one of its own.
	var hasEnded atomic.Bool
	smallImports := 0
	created := together(2, func(i int) int64 {
		if i == 0 {
			defer hasEnded.Store(true)
			events := importEvents(t, w.Client, "clicks=true&column=id=id", large)
			return events[len(events)-1].Report.Created
		}
		var sum int64
		for ; !hasEnded.Load(); smallImports++ {
			const rows = "%d,a,2021-01-01T00:00:00Z\nsmall %[1]d,a,2021-01-02T00:00:00Z\n"
			events := importEvents(t, w.Client, "clicks=true&column=id=id", header+fmt.Sprintf(rows, smallImports))
			sum += events[len(events)-1].Report.Created
		}
		return sum
	})

	equal(t, "the clicks that all created", created[0]+created[1], int64(largeRows+smallImports))
	reads(t, w.Client, `stats { clicks }`, fmt.Sprintf("{clicks:%d}", largeRows+smallImports))
	equal(t, "the turns that are held", w.count(`SELECT count(turn_holder) FROM imported_key_states`), 0)
}

func TestLaterBatchesOfAHistoryFindTheirLinksAsTheFirstDoes(t *testing.T) {
	w := start(t)
	for _, code := range []string{"first", "exact", "spelled", "größe"} {
		w.link(code)
	}
	w.Delete(object{"id": w.link("erased").ID})
	emptyTrash(w.Client, object{})

	firstBatch := rowsOf(models.MaxBatchSize, func(int) string { return "first,2021-01-01T00:00:00Z" })
	codes := []string{"erased", "exact", "none", "SPELLED.", "gro\u0308ße", "exact"}
	later := rowsOf(len(codes), func(i int) string { return codes[i] + ",2021-01-01T00:00:00Z" })
	imports(t, w.Client, "clicks=true", "code,clicked_at\n"+firstBatch+later, "1004 0 2")
	w.hasLink("exact", "clickCount", "{clickCount:2}")
	w.hasLink("spelled", "clickCount", "{clickCount:1}")
	w.hasLink("größe", "clickCount", "{clickCount:1}")
}

func TestRowsWithOneIDAreOneClickWhateverTheirTimes(t *testing.T) {
	w := start(t)
	w.link("a")
	const file = "id,code,clicked_at\n1,a,2021-01-03T00:00:00Z\n2,a,2021-01-02T00:00:00Z\n1,a,2021-01-01T00:00:00Z\n"
	w.rehearsesAndImports("clicks=true&column=id=id", file, "2 1 0")
	w.rehearsesAndImports("clicks=true&column=id=id", file, "0 3 0")
}

func TestAHistoryOfYearsInAnyOrderIsStoredInTheOrderOfTime(t *testing.T) {
	w := start(t)
	w.link("a")
	const clicks = 5100
	first := utc("2020-01-01 00:00")
	imports(t, w.Client, "clicks=true", "code,clicked_at\n"+rowsOf(clicks, func(i int) string {
		return "a," + first.Add(time.Duration(i*7919%clicks/2)*6*time.Hour).Format(time.RFC3339)
	}), "5100 0 0")
	byTime := func(a, b *clickdata.Click) int { return a.At().Compare(b.At()) }
	equal(t, "the clicks are in order", slices.IsSortedFunc(w.singleClicks(), byTime), true)
	reads(t, w.Client, `stats { clicks }`, "{clicks:5100}")
	reads(t, w.Client, `stats(from: "2020-01-01T00:00:00Z", to: "2021-01-01T00:00:00Z") { clicks }`, "{clicks:2928}")
}
