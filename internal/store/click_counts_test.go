package store

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link/catalog"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/models"
)

// countedLinks is a workspace whose links a test also keeps in a plain list, with their click counts.
type countedLinks struct {
	t           *testing.T
	store       *Store
	workspaceID models.WorkspaceID
	random      *rand.Rand
	links       []*Link
}

func newCountedLinks(t *testing.T) *countedLinks {
	c := &countedLinks{t: t, workspaceID: DefaultWorkspace, random: rand.New(rand.NewPCG(1, 2))}

	var err error
	c.store, err = Open(pgtest.URL(t), 4)
	c.check(err)
	t.Cleanup(func() { _ = c.store.Close() })
	c.check(c.store.Migrate(t.Context()))
	return c
}

// neighbour adds another workspace to the same database.
func (c *countedLinks) neighbour() *countedLinks {
	workspace, err := c.store.AddWorkspace(c.t.Context(), "Neighbour")
	c.check(err)
	return &countedLinks{t: c.t, store: c.store, workspaceID: workspace.ID, random: c.random}
}

func (c *countedLinks) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *countedLinks) exec(sql string) {
	c.t.Helper()
	_, err := c.store.db.ExecContext(c.t.Context(), sql)
	c.check(err)
}

func (c *countedLinks) number(sql string) int64 {
	c.t.Helper()
	var number int64
	c.check(c.store.db.NewRaw(sql).Scan(c.t.Context(), &number))
	return number
}

func (c *countedLinks) write(work func(*LinkWriter) error) {
	c.t.Helper()
	c.check(c.store.WriteLinks(c.t.Context(), c.workspaceID, Needs{}, work))
}

// add stores some links, each as edit leaves it.
func (c *countedLinks) add(count int, edit func(*Link)) {
	c.t.Helper()
	c.write(func(w *LinkWriter) error {
		for range count {
			code := cursor.Link{ID: c.random.Int64()}.Encode(models.OrderNewest)
			link := &Link{DomainID: DefaultDomain, Code: code, FoldedCode: code, DestinationURL: "https://example.com/"}
			edit(link)
			w.Add(link)
			c.links = append(c.links, link)
		}
		return nil
	})
}

// click counts a batch of clicks on random links. One click in ten is a bot's.
func (c *countedLinks) click(count int) {
	c.t.Helper()
	clicks := make([]clickdata.Click, count)
	for i := range clicks {
		link := c.links[c.random.IntN(len(c.links))]
		clicks[i] = clickdata.Click{WorkspaceID: c.workspaceID, LinkID: link.ID, IsBot: i%10 == 9}
		if !clicks[i].IsBot {
			link.Clicks++
		}
	}
	c.writeClickLog(func(w *logWriter) error {
		w.position += int64(count)
		w.queueCounts(clicks)
		return nil
	})
}

// countAsFirstRelease gives each link a click in a row of its own, as an upgraded database has them.
func (c *countedLinks) countAsFirstRelease() {
	c.t.Helper()
	c.exec(`INSERT INTO click_counts (link_id, workspace_id, clicks) SELECT id, workspace_id, 1 FROM links`)
	for _, link := range c.links {
		link.Clicks++
	}
}

func (c *countedLinks) writeClickLog(work func(*logWriter) error) {
	c.t.Helper()
	c.check(c.store.writeLog(c.t.Context(), ClickLog, func(*statements) {}, work))
}

func (c *countedLinks) eraseCounts(links []*Link) {
	c.t.Helper()
	for _, link := range links {
		link.Clicks = 0
	}
	c.writeClickLog(func(w *logWriter) error { return w.eraseCounts(c.t.Context(), c.workspaceID, idsOf(links)) })
	// A catalog expects that the links are erased too, and would keep their counts.
	c.store.catalogs.Forget(c.workspaceID)
}

func (c *countedLinks) pack() {
	c.t.Helper()
	c.check(c.store.PackClickCountsOf(c.t.Context(), c.workspaceID))
}

func idsOf(links []*Link) []int64 { return column(links, func(link *Link) int64 { return link.ID }) }

// checkCounts compares the plain list with each link's count, with their sum, and with the order by clicks.
func (c *countedLinks) checkCounts() {
	c.t.Helper()
	want := slices.SortedFunc(slices.Values(c.links), func(a, b *Link) int {
		return cmp.Or(cmp.Compare(a.Clicks, b.Clicks), cmp.Compare(a.ID, b.ID))
	})
	scan := LinkScan{Filter: LinkFilter{WorkspaceID: c.workspaceID}, ByClicks: true, Limit: len(want) / 2}
	page, err := c.store.PageLinks(c.t.Context(), scan)
	c.check(err)
	scan.Descending = true
	rest, err := c.store.PageLinks(c.t.Context(), scan)
	c.check(err)
	slices.Reverse(rest.Links)

	got := slices.Concat(page.Links, rest.Links)
	if !slices.Equal(idsOf(got), idsOf(want)) {
		c.t.Fatal("the links are not in the order of their clicks")
	}
	var wantSum int64
	for i, link := range want {
		wantSum += link.Clicks
		if got[i].Clicks != link.Clicks {
			c.t.Fatalf("link %d has %d clicks, want %d", link.ID, got[i].Clicks, link.Clicks)
		}
	}
	c.checkBulkRead(want[len(want)/3:])
	if sum, err := c.store.SumClickCounts(c.t.Context(), c.workspaceID); err != nil || sum != wantSum {
		c.t.Fatalf("the sum is %d (%v), want %d", sum, err, wantSum)
	}
}

func (c *countedLinks) checkBulkRead(links []*Link) {
	c.t.Helper()
	want := map[int64]int64{}
	for _, link := range links {
		if link.Clicks > 0 {
			want[link.ID] = link.Clicks
		}
	}

	c.check(c.store.inTransaction(c.t.Context(), func(conn bun.Conn) error {
		return withPgx(conn, func(raw *pgx.Conn) error {
			got, err := readClickCounts(c.t.Context(), raw, c.workspaceID, idsOf(links))
			if !maps.Equal(got, want) {
				c.t.Error("a read of many links' counts differs from the plain list")
			}
			return err
		})
	}))
}

func TestClickCountsStayExactWhileTheyAreAddedPackedAndErased(t *testing.T) {
	t.Parallel()
	first := newCountedLinks(t)
	workspaces := []*countedLinks{first, first.neighbour()}
	for range 3 {
		for _, c := range workspaces {
			c.add(200, func(link *Link) { link.Clicks = c.random.Int64N(3) << (20 * c.random.IntN(3)) })
		}
	}

	for step := range 40 {
		c := workspaces[step%2]
		switch c.random.IntN(6) {
		case 0:
			c.click(20)
		case 1, 2:
			c.click(1000)
		case 3:
			c.pack()
		case 4:
			from := c.random.IntN(len(c.links))
			c.eraseCounts(c.links[from:min(from+300, len(c.links))])
		case 5:
			c.add(20, func(*Link) {})
		}
		c.checkCounts()
	}

	for _, c := range workspaces {
		c.pack()
		c.eraseCounts(c.links)
		c.checkCounts()
	}
	if rows := first.number(`SELECT count(*) FROM click_count_ranges`); rows != 0 {
		t.Errorf("%d ranges are left of erased counts", rows)
	}
}

func TestTwoProcessesThatPackWhileClicksComeLoseAndRepeatNone(t *testing.T) {
	t.Parallel()
	c := newCountedLinks(t)
	c.add(600, func(*Link) {})

	clicking, stop := context.WithCancel(t.Context())
	var packers sync.WaitGroup
	defer packers.Wait()
	defer stop()
	for range 2 {
		packers.Go(func() {
			for clicking.Err() == nil {
				if err := c.store.PackClickCountsOf(t.Context(), c.workspaceID); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}

	for range 8 {
		c.click(100)
		c.click(1000)
		c.click(100)
		c.checkCounts()
	}
}

func TestCountsArePackedOnceTheyAreManyOrHaveWaited(t *testing.T) {
	t.Parallel()
	c := newCountedLinks(t)
	c.add(2*packAtSingleRows, func(*Link) {})
	expect := func(when string, want CountBacklog, wantsRowsLeft bool) {
		t.Helper()
		backlog, err := c.store.PackClickCounts(t.Context())
		c.check(err)
		left := c.number(`SELECT (SELECT count(*) FROM click_counts) + (SELECT count(*) FROM click_count_batches)`)
		if backlog != want || (left > 0) != wantsRowsLeft {
			t.Errorf("%s: got the backlog %d and %d rows left, want the backlog %d", when, backlog, left, want)
		}
	}

	c.click(10)
	expect("after a few clicks", CountsPacked, true)
	c.click(1000)
	c.exec(`UPDATE click_count_batches SET added_at = now() - interval '1 minute'`)
	expect("after a large batch has waited", CountsDue, false)

	c.countAsFirstRelease()
	expect("after an upgrade", CountsDue, false)
	expect("at the end", CountsPacked, false)
	c.checkCounts()

	bytes := c.number(`SELECT sum(pg_column_size(r.*)) FROM click_count_ranges r`)
	if perLink := bytes / int64(len(c.links)); perLink > 8 {
		t.Errorf("a link's count takes %d bytes", perLink)
	}
}

func TestTheRoomOfPackedRowsIsGivenBackUnlessASnapshotMayStillReadThem(t *testing.T) {
	t.Parallel()
	c := newCountedLinks(t)
	c.add(100, func(*Link) {})
	c.exec(`INSERT INTO click_counts SELECT id, 99, 1 FROM generate_series(1, 15000) AS id`)
	c.check(c.store.PackClickCountsOf(t.Context(), 99))
	c.countAsFirstRelease()
	const sizeSQL = `SELECT pg_total_relation_size('click_counts')`

	c.check(c.store.withCatalog(t.Context(), c.workspaceID, false, func(conn bun.Conn, _ *catalog.Catalog) error {
		c.check(c.store.ReclaimCountSpace(t.Context()))
		link, err := linksByID(t.Context(), conn, idsOf(c.links[:1]))
		if err == nil && link[c.links[0].ID].Clicks != 1 {
			t.Error("the snapshot has lost a link's count")
		}
		return err
	}))
	before := c.number(sizeSQL)

	// Autovacuum may have the table for a moment.
	for deadline := time.Now().Add(30 * time.Second); c.number(sizeSQL) > before/10; {
		if time.Now().After(deadline) {
			t.Fatalf("the table still has %d of %d bytes", c.number(sizeSQL), before)
		}
		c.check(c.store.ReclaimCountSpace(t.Context()))
	}
	c.checkCounts()
}

func TestOneCallPacksMoreBatchesThanATransactionTakes(t *testing.T) {
	t.Parallel()
	c := newCountedLinks(t)
	const links = 400 * batchRowsPerStep
	for range 2 {
		var counts []catalog.Count
		for id := range int64(links) {
			counts = append(counts, catalog.Count{LinkID: 1 + 1000*id, Clicks: 1})
		}
		c.writeClickLog(func(w *logWriter) error {
			w.queueAddCounts(c.workspaceID, counts)
			return nil
		})
	}

	c.pack()

	if sum := c.number(`SELECT sum(clicks) FROM click_count_ranges`); sum != 2*links {
		t.Errorf("the ranges have %d clicks, want %d", sum, 2*links)
	}
}

func TestDamagedCountsAreReportedAndNotDropped(t *testing.T) {
	t.Parallel()
	c := newCountedLinks(t)
	c.add(600, func(*Link) {})
	c.click(1000)
	c.exec(`UPDATE click_count_batches SET counts = counts || ',x'`)

	if err := c.store.PackClickCountsOf(t.Context(), c.workspaceID); err == nil {
		t.Error("packing did not fail")
	}
	if sum := c.number(`SELECT sum(clicks) FROM click_count_batches`); sum != 900 {
		t.Errorf("the batches have %d clicks left, want 900", sum)
	}
}
