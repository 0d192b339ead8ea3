package store

import (
	"math"
	"slices"
	"testing"

	"github.com/waypost/waypost/internal/click/clickdata"
)

func (c *countedLinks) carried(filter ClickFilter) int64 {
	c.t.Helper()
	filter.WorkspaceID = c.workspaceID
	var sum int64
	c.check(c.store.ReadClicks(c.t.Context(), func(snapshot *Snapshot) error {
		var err error
		sum, err = snapshot.CarriedClicks(c.t.Context(), filter)
		return err
	}))
	return sum
}

// checkCarried compares the sums of the workspace, of each tag and of some links with the unexplained totals.
func (l *listedLinks) checkCarried(when string, unexplained map[int64]int64) {
	l.t.Helper()
	check := func(filter ClickFilter, isPicked func(*Link) bool) {
		l.t.Helper()
		var want int64
		for _, link := range l.links {
			if isPicked(link) {
				want += unexplained[link.ID]
			}
		}
		if got := l.carried(filter); got != want {
			l.t.Errorf("%s: %+v has %d carried clicks, want %d", when, filter, got, want)
		}
	}

	check(ClickFilter{}, func(*Link) bool { return true })
	some := l.links[:20]
	check(ClickFilter{LinkIDs: idsOf(some)}, func(link *Link) bool { return slices.Contains(some, link) })
	for _, tag := range l.tags {
		hasTag := func(link *Link) bool { return slices.Contains(link.TagIDs, tag.ID) }
		check(ClickFilter{TagKeys: []string{tag.Name}}, hasTag)
		check(ClickFilter{TagKeys: []string{tag.Name}, LinkIDs: idsOf(some)},
			func(link *Link) bool { return hasTag(link) && slices.Contains(some, link) })
	}
}

func TestCarriedClicksFollowImportsTheTrashAndErasures(t *testing.T) {
	t.Parallel()
	l := newListedLinks(t)
	neighbour := l.neighbour()
	neighbour.add(2, func(link *Link) { link.Clicks = 1000 })

	// The first tag has more links than have a total, and the others have fewer.
	for range 2 {
		l.add(150, func(link *Link) {
			l.vary(link)
			link.Clicks = max(l.random.Int64N(20)-13, 0)
		})
	}
	unexplained := map[int64]int64{}
	for _, link := range l.links {
		unexplained[link.ID] = link.Clicks
	}
	l.checkCarried("after an import of links", unexplained)

	batch := &ImportedBatch{Importer: Importer{WorkspaceID: l.workspaceID}}
	for i := range 600 {
		link := l.links[i%len(l.links)]
		batch.Clicks = append(batch.Clicks, clickdata.Click{LinkID: link.ID, UnixMicro: link.ID - 1})
		batch.Keys = append(batch.Keys, StoredKey{ImportedClick: ImportedClick{LinkID: link.ID, Key: int64(i)}})
		if unexplained[link.ID] > 0 {
			unexplained[link.ID]--
		} else {
			link.Clicks++
		}
	}
	_, err := l.store.ImportClicks(t.Context(), batch)
	l.check(err)
	l.checkCarried("after an import of clicks", unexplained)
	l.checkCounts()

	l.change(0)
	l.checkCarried("with links in the trash and erasures pending", unexplained)
	for range 2 {
		l.check(l.store.EraseClicks(t.Context(), l.workspaceID))
		l.checkCarried("after the erasures", unexplained)
	}
	if got := neighbour.carried(ClickFilter{}); got != 2000 {
		t.Errorf("the neighbour has %d carried clicks, want 2000", got)
	}
}

func TestASumOfCarriedClicksStopsAtTheLargestNumber(t *testing.T) {
	t.Parallel()
	c := newCountedLinks(t)
	c.add(3, func(link *Link) { link.Clicks = math.MaxInt64 / 2 })

	if got := c.carried(ClickFilter{}); got != math.MaxInt64 {
		t.Errorf("got %d", got)
	}
}

func TestAnUpgradeAddsUpTheCarriedClicksOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	trial := newMigrationTrial(t)
	trial.check(trial.store.MigrateThrough(t.Context(), Migrations()[:firstReleasedFormat]))
	// The link 2 is erased and has left an empty row. The row of the link 3 has given way to a new link.
	trial.exec(`
		INSERT INTO links (id, workspace_id, domain_id, created_at, updated_at, version, is_custom, code, folded_code,
			destination_url, tag_ids, search_text, deleted_at, erased_at)
		SELECT id, 1, 1, now(), now(), 1, true, id, id, '', '{}', '', erased_at, erased_at
		FROM (VALUES (1, NULL), (2, now())) AS old (id, erased_at);
		INSERT INTO erasures (link_id, workspace_id) VALUES (2, 1), (3, 1);
		INSERT INTO carried_clicks VALUES (1, 5), (2, 70), (3, 900)`)
	trial.check(trial.store.Migrate(t.Context()))
	c := &countedLinks{t: t, store: trial.store, workspaceID: DefaultWorkspace}

	pending := c.carried(ClickFilter{})
	c.check(c.store.EraseClicks(t.Context(), c.workspaceID))

	if erased := c.carried(ClickFilter{}); pending != 5 || erased != 5 {
		t.Errorf("got %d before the erasures and %d after them, want 5", pending, erased)
	}
}
