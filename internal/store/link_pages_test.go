package store

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/api/cursor"
)

// listedLinks is a workspace with varied links. Every other link has the first tag, and fewer have the later ones.
type listedLinks struct {
	*countedLinks
	tags []Tag
}

func newListedLinks(t *testing.T) *listedLinks {
	l := &listedLinks{countedLinks: newCountedLinks(t)}
	for _, name := range []string{"common", "some", "rare"} {
		tag := Tag{WorkspaceID: l.workspaceID, Name: name, CaselessKey: name}
		added, err := addTags(t.Context(), l.store.db, []Tag{tag})
		l.check(err)
		l.tags = append(l.tags, *added[0])
	}
	return l
}

func (l *listedLinks) vary(link *Link) {
	link.TagIDs = nil
	for i, tag := range l.tags {
		if l.random.IntN(2+5*i*i) == 0 {
			link.TagIDs = append(link.TagIDs, tag.ID)
		}
	}
	link.Title = new("plain title")
	if l.random.IntN(40) == 0 {
		link.Title = new("plain needle")
	}
}

// change adds, edits, deletes, restores and erases some links, and clicks some.
func (l *listedLinks) change(added int) {
	l.add(added, func(link *Link) {
		l.vary(link)
		// An imported link keeps its date, which others can share.
		link.CreatedAt = time.Date(2020, 1, 1+l.random.IntN(100), 0, 0, 0, 0, time.UTC)
	})
	l.write(func(w *LinkWriter) error {
		for i, before := range l.links {
			after := *before
			switch choice := l.random.IntN(10); {
			case choice == 0:
				l.vary(&after)
				w.Change(before, &after, Updated)
			case choice == 1 && before.DeletedAt == nil:
				w.Change(before, &after, Deleted)
			case choice == 1:
				w.Change(before, &after, Restored)
			}
			l.links[i] = &after
		}
		return nil
	})

	var erased []int64
	l.links = slices.DeleteFunc(l.links, func(link *Link) bool {
		isErased := link.DeletedAt != nil && l.random.IntN(4) == 0
		if isErased {
			erased = append(erased, link.ID)
		}
		return isErased
	})
	l.write(func(w *LinkWriter) error {
		_, _, err := w.Erase(l.t.Context(), erased)
		return err
	})

	l.exec(`INSERT INTO link_health (link_id, workspace_id, checked_at, broken_since)
		SELECT id, workspace_id, now(), now() FROM links WHERE id % 7 = 0 ON CONFLICT DO NOTHING`)
	l.click(500)
	l.click(50)
	stored, err := l.store.TagsByKey(l.t.Context(), l.workspaceID, column(l.tags, func(t Tag) string { return t.Name }))
	l.check(err)
	l.tags = column(l.tags, func(tag Tag) Tag { return stored[tag.Name] })
}

// isBroken tells the links that change marks as broken.
func isBroken(link *Link) bool { return link.ID%7 == 0 }

func (l *listedLinks) someFilter() LinkFilter {
	filter := LinkFilter{WorkspaceID: l.workspaceID, Deleted: l.random.IntN(5) == 0}
	for _, tags := range []*[]Tag{&filter.TagsAll, &filter.TagsAny, &filter.TagsNone} {
		for l.random.IntN(4) == 0 {
			*tags = append(*tags, l.tags[l.random.IntN(len(l.tags))])
		}
	}

	switch l.random.IntN(10) {
	case 0:
		filter.Search.Key = "needle"
	case 1, 6:
		var err error
		key := []string{"needle", "plain"}[l.random.IntN(2)]
		filter.Search, err = l.store.PlanSearch(l.t.Context(), 0, key)
		l.check(err)
	case 2:
		filter.Search.Key = "plain"
	case 3:
		filter.CreatedAfter = &l.links[0].CreatedAt
	case 4:
		filter.DomainID = DefaultDomain
	case 5, 7:
		filter.Broken = new(l.random.IntN(2) == 0)
	}
	return filter
}

func (l *listedLinks) plainList(scan LinkScan) []*Link {
	f := scan.Filter
	links := slices.DeleteFunc(slices.Clone(l.links), func(link *Link) bool {
		has := func(tag Tag) bool { return slices.Contains(link.TagIDs, tag.ID) }
		lacks := func(tag Tag) bool { return !has(tag) }
		return slices.ContainsFunc(f.TagsAll, lacks) || slices.ContainsFunc(f.TagsNone, has) ||
			len(f.TagsAny) > 0 && !slices.ContainsFunc(f.TagsAny, has) ||
			(link.DeletedAt != nil) != f.Deleted || !strings.Contains(*link.Title, f.Search.Key) ||
			f.Broken != nil && *f.Broken != isBroken(link) ||
			f.CreatedAfter != nil && !link.CreatedAt.After(*f.CreatedAfter)
	})

	slices.SortFunc(links, func(a, b *Link) int {
		if scan.ByClicks && a.Clicks+b.Clicks > 0 {
			return cmp.Or(cmp.Compare(a.Clicks, b.Clicks), cmp.Compare(a.ID, b.ID))
		}
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	if scan.Descending {
		slices.Reverse(links)
	}
	return links
}

func cursorOf(link *Link) *cursor.Link {
	return &cursor.Link{CreatedAt: link.CreatedAt, ID: link.ID, Clicks: link.Clicks}
}

// checkSomePages compares random pages and their counts with the plain list.
func (l *listedLinks) checkSomePages(pages int) {
	l.t.Helper()
	for range pages {
		scan := LinkScan{
			Filter:     l.someFilter(),
			ByClicks:   l.random.IntN(2) == 0,
			Descending: l.random.IntN(2) == 0,
			Limit:      l.random.IntN(20),
		}
		list := l.plainList(scan)
		passed := l.random.IntN(len(list)+1) * l.random.IntN(2)
		if passed > 0 {
			scan.From = cursorOf(list[passed-1])
		}
		until := len(list)
		if passed < until && l.random.IntN(3) == 0 {
			until = passed + l.random.IntN(min(until-passed, 30))
			scan.Until = cursorOf(list[until])
		}
		end := min(passed+scan.Limit, until)

		page, err := l.store.PageLinks(l.t.Context(), scan)
		l.check(err)
		if got, want := idsOf(page.Links), idsOf(list[passed:end]); !slices.Equal(got, want) {
			l.t.Fatalf("%+v: got %v, want %v", scan, got, want)
		}
		if page.HasPassed != (passed > 0) || page.HasMore != (end < until) {
			l.t.Fatalf("%+v: got %+v for the links %d to %d of %d", scan, page, passed, end, len(list))
		}
		if count, err := l.store.CountLinks(l.t.Context(), scan.Filter); err != nil || count != int64(len(list)) {
			l.t.Fatalf("%+v counts %d links (%v), want %d", scan.Filter, count, err, len(list))
		}
	}
}

// checkEveryPageByClicks pages through the workspace in both directions, and so from clicked links to unclicked ones.
func (l *listedLinks) checkEveryPageByClicks() {
	l.t.Helper()
	for _, isDescending := range []bool{true, false} {
		filter := LinkFilter{WorkspaceID: l.workspaceID}
		scan := LinkScan{Filter: filter, ByClicks: true, Descending: isDescending, Limit: 70}
		for want := range slices.Chunk(l.plainList(scan), scan.Limit) {
			page, err := l.store.PageLinks(l.t.Context(), scan)
			l.check(err)
			if !slices.Equal(idsOf(page.Links), idsOf(want)) {
				l.t.Fatalf("%+v: got %v, want %v", scan, idsOf(page.Links), idsOf(want))
			}
			scan.From = cursorOf(page.Links[len(want)-1])
		}
	}
}

func (l *listedLinks) cachedCatalog() *cachedCatalog {
	cached, _ := l.store.catalogs.Get(l.workspaceID)
	return cached
}

func TestPagesAndCountsFollowEveryChangeWithoutLoadingTheCatalogAgain(t *testing.T) {
	t.Parallel()
	l := newListedLinks(t)
	neighbour := l.neighbour()
	l.change(900)
	l.checkSomePages(30)
	loaded := l.cachedCatalog().catalog

	for round := range 4 {
		neighbour.add(10, func(*Link) {})
		neighbour.click(10)
		l.change(50)
		if round%2 == 1 {
			l.pack()
		}
		l.checkSomePages(30)
	}

	l.checkEveryPageByClicks()

	if l.cachedCatalog().catalog != loaded {
		t.Error("the catalog was loaded again")
	}
}

func TestAWorkspaceThatIsTooLargeForACatalogHasTheSamePages(t *testing.T) {
	t.Parallel()
	l := newListedLinks(t)
	l.change(400)
	l.store.catalogs.Set(l.workspaceID, newCachedCatalog(l.workspaceID))
	l.cachedCatalog().tooManyLinks = 100

	l.checkSomePages(40)
	l.pack()
	l.click(20)
	l.checkEveryPageByClicks()

	if l.cachedCatalog().catalog != nil {
		t.Error("a catalog was loaded")
	}
}

func TestTheCatalogIsLoadedAgainAfterChangesThatTheLinkLogDoesNotTell(t *testing.T) {
	t.Parallel()
	for name, sql := range map[string]string{
		"a restore":         `UPDATE logs SET epoch = epoch + 1`,
		"a repair of times": `UPDATE logs SET mended_offset = 1 WHERE name = 'links'`,
		"a step back":       `UPDATE logs SET position = position - 1 WHERE name = 'links'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCountedLinks(t)
			c.add(4, func(*Link) {})
			c.checkCounts()

			c.exec(`DELETE FROM links WHERE id IN (SELECT id FROM links ORDER BY id LIMIT 2); ` + sql)
			c.links = c.links[2:]

			c.checkCounts()
		})
	}
}
