package catalog

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/testkit/seeded"
)

// plainLink is a link as a plain list holds it.
type plainLink struct {
	Link
	clicks   int64
	isErased bool
}

func (l *plainLink) place() Place {
	return Place{Clicks: l.clicks, CreatedAt: l.CreatedAt, LinkID: l.ID}
}

func (l *plainLink) matches(f Filter) bool {
	shared := func(tagIDs []int64) int {
		lacks := func(id int64) bool { return !slices.Contains(l.TagIDs, id) }
		return len(slices.DeleteFunc(slices.Clone(tagIDs), lacks))
	}
	return !l.isErased && l.IsTrashed == f.IsTrashed && (f.DomainID == 0 || f.DomainID == l.DomainID) &&
		shared(f.TagsAll) == len(f.TagsAll) && shared(f.TagsNone) == 0 &&
		(len(f.TagsAny) == 0 || shared(f.TagsAny) > 0) &&
		(f.CreatedAfter == nil || l.CreatedAt > f.CreatedAfter.UnixMicro()) &&
		(f.CreatedBefore == nil || l.CreatedAt < f.CreatedBefore.UnixMicro())
}

// plainScan sorts all of a scan's links, whatever its limit.
func plainScan(links []*plainLink, scan Scan) []int64 {
	compare := func(a, b Place) int {
		if scan.Descending {
			a, b = b, a
		}
		if scan.ByClicks && a.Clicks+b.Clicks > 0 {
			return cmp.Or(cmp.Compare(a.Clicks, b.Clicks), cmp.Compare(a.LinkID, b.LinkID))
		}
		return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.LinkID, b.LinkID))
	}

	var places []Place
	for _, link := range links {
		place := link.place()
		isPastStart := scan.From == nil || compare(place, *scan.From) > 0 ||
			scan.IncludeFrom && compare(place, *scan.From) == 0
		if isPastStart && (scan.Until == nil || compare(place, *scan.Until) < 0) {
			places = append(places, place)
		}
	}
	slices.SortFunc(places, compare)

	var ids []int64
	for _, place := range places {
		ids = append(ids, place.LinkID)
	}
	return ids
}

// world changes a catalog and a plain list alike.
type world struct {
	random  *rand.Rand
	catalog *Catalog
	links   []*plainLink
}

// shapes give the nth link a value. They make ties, and blocks whose bounds are wide or narrow.
var shapes = []func(random *rand.Rand, n int64) int64{
	func(*rand.Rand, int64) int64 { return 0 },
	func(random *rand.Rand, _ int64) int64 { return random.Int64N(3) },
	func(random *rand.Rand, _ int64) int64 { return 10_000 / (1 + random.Int64N(10_000)) },
	func(_ *rand.Rand, n int64) int64 { return n / 700 },
	func(_ *rand.Rand, n int64) int64 { return 10_000 - n },
}

func (w *world) someTags() []int64 {
	return slices.DeleteFunc([]int64{1, 2, 3}, func(id int64) bool { return w.random.Int64N(id*id+1) > 0 })
}

func (w *world) someGroup() Group {
	return Group{DomainID: 1 + w.random.Int64N(2), IsTrashed: w.random.IntN(5) == 0, TagIDs: w.someTags()}
}

func (w *world) change() {
	for _, link := range w.links {
		switch w.random.IntN(20) {
		case 0:
			link.isErased = true
			w.catalog.Erase(link.ID)
		case 1:
			link.Group = w.someGroup()
			link.isErased = false
			w.catalog.Put(link.Link)
		}
	}

	// The ids leave gaps, and some times lie before 1970.
	known := len(w.links)
	createdAt := shapes[w.random.IntN(len(shapes))]
	for _, offset := range w.random.Perm(1 + w.random.IntN(2*blockRows)) {
		n := int64(known + offset)
		link := Link{ID: 10 * n, CreatedAt: createdAt(w.random, n) - 1, Group: w.someGroup()}
		w.links = append(w.links, &plainLink{Link: link})
		w.catalog.Put(link)
	}
	w.catalog.Sort()
	slices.SortFunc(w.links, func(a, b *plainLink) int { return cmp.Compare(a.ID, b.ID) })

	clicks := shapes[w.random.IntN(len(shapes))]
	var set []Count
	for n, link := range w.links {
		if n >= known || w.random.IntN(2) == 0 {
			link.clicks = clicks(w.random, int64(n))
			set = append(set, Count{LinkID: link.ID, Clicks: link.clicks}, Count{LinkID: link.ID + 1, Clicks: 9})
		}
	}
	w.catalog.SetClicks(set)
}

// click adds to a few links' counts, and takes from a few.
func (w *world) click() {
	for range 20 {
		link := w.links[w.random.IntN(len(w.links))]
		if w.random.IntN(3) == 0 {
			w.catalog.SubtractClicks([]Count{{LinkID: link.ID, Clicks: link.clicks}})
			link.clicks = 0
		} else {
			w.catalog.AddClicks([]Count{{LinkID: link.ID, Clicks: 1}, {LinkID: link.ID, Clicks: 1}})
			link.clicks += 2
		}
	}
}

// somePlace returns nil, a link's place, or a place next to one.
func (w *world) somePlace() *Place {
	place := w.links[w.random.IntN(len(w.links))].place()
	switch w.random.IntN(5) {
	case 0, 1:
		return nil
	case 2:
		place.LinkID += w.random.Int64N(3) - 1
		place.CreatedAt += w.random.Int64N(3) - 1
		place.Clicks = max(place.Clicks+w.random.Int64N(3)-1, 0)
	}
	return &place
}

func (w *world) someFilter() Filter {
	filter := Filter{IsTrashed: w.random.IntN(4) == 0, DomainID: w.random.Int64N(3)}
	for _, tags := range []*[]int64{&filter.TagsAll, &filter.TagsAny, &filter.TagsNone} {
		if w.random.IntN(2) == 0 {
			*tags = w.someTags()
		}
	}
	for _, date := range []**time.Time{&filter.CreatedAfter, &filter.CreatedBefore} {
		if place := w.somePlace(); place != nil && w.random.IntN(3) == 0 {
			*date = new(time.UnixMicro(place.CreatedAt))
		}
	}
	return filter
}

func (w *world) checkSomeScan(t *rapid.T) {
	filter := w.someFilter()
	scan := Scan{
		ByClicks:    w.random.IntN(3) > 0,
		Descending:  w.random.IntN(2) == 0,
		From:        w.somePlace(),
		Until:       w.somePlace(),
		IncludeFrom: w.random.IntN(2) == 0,
		Limit:       1 + w.random.IntN(60),
	}
	matches := slices.DeleteFunc(slices.Clone(w.links), func(link *plainLink) bool { return !link.matches(filter) })
	want := plainScan(matches, scan)
	selection := w.catalog.Select(filter)

	if got := selection.Count(); got != int64(len(matches)) {
		t.Fatalf("%+v counts %d links, want %d", filter, got, len(matches))
	}
	if got := selection.Any(scan); got != (len(want) > 0) {
		t.Fatalf("%+v of %+v: Any is %v for %d links", scan, filter, got, len(want))
	}
	if got := selection.First(scan); !slices.Equal(got, want[:min(len(want), scan.Limit)]) {
		t.Fatalf("%+v of %+v: got %v, want the first of %v", scan, filter, got, want)
	}

	var among []int64
	for id := int64(0); id < 10*int64(len(w.links)); id += 35 {
		among = append(among, id)
	}
	want = slices.DeleteFunc(want, func(id int64) bool { return id%35 != 0 })
	if got := selection.FirstAmong(scan, among); !slices.Equal(got, want[:min(len(want), scan.Limit)]) {
		t.Fatalf("%+v of %+v among some links: got %v, want the first of %v", scan, filter, got, want)
	}
}

func TestEveryScanAndCountAgreesWithAPlainList(t *testing.T) {
	seeded.Check(t, 1, func(t *rapid.T) {
		w := &world{random: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), catalog: New(0)}
		for range 3 {
			w.change()
			for range 5 {
				w.checkSomeScan(t)
				w.click()
			}
		}
	})
}

func TestACatalogOfMostlyErasedLinksIsWasteful(t *testing.T) {
	const links = 20_000
	c := New(links)
	for id := range int64(links) {
		c.Put(Link{ID: id})
	}
	c.Sort()
	if c.IsWasteful() {
		t.Error("a new catalog is wasteful")
	}

	for id := range int64(links - 100) {
		c.Erase(id)
	}
	if !c.IsWasteful() {
		t.Error("it is not wasteful with 100 links left")
	}
}
