package scan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
)

// Order says which clicks a search keeps, and in which order they come.
type Order int

const (
	// OldestFirst goes by position.
	OldestFirst Order = iota
	// NewestFirst goes back by position.
	NewestFirst
	// LatestVisitFirst goes back by the time of the visit, and then by position.
	LatestVisitFirst
)

// Page asks for the first clicks in an order.
type Page struct {
	Order Order
	// After and Through keep the positions (After, Through].
	After   int64
	Through int64
	// Follows, unless it is nil, keeps the clicks that come after this one in the order.
	Follows *clickdata.Click
	Limit   int
}

// rank is a click's place in a search's order. The least comes first.
type rank struct {
	major int64
	minor int64
}

func (r rank) compare(other rank) int {
	if r.major != other.major {
		return cmp.Compare(r.major, other.major)
	}
	return cmp.Compare(r.minor, other.minor)
}

func (o Order) rankOf(position, unixMicro int64) rank {
	switch o {
	case OldestFirst:
		return rank{major: position}
	case NewestFirst:
		return rank{major: -position}
	default:
		return rank{major: -unixMicro, minor: -position}
	}
}

// hit is a click that may be on the page. One in a block is only read once the page is settled.
type hit struct {
	rank  rank
	click *clickdata.Click
	block *block.Info
	row   block.Row
}

// Search finds a page of the clicks that a filter keeps, among blocks whose ranges may overlap.
type Search struct {
	selector *selector
	page     Page
	// hits are in no order until settle has run.
	hits []hit
	// last is the rank of the page's last click so far. It is nil until the page has been full.
	last *rank
}

// NewSearch begins a search.
func NewSearch(reader *block.Reader, filter Filter, page Page) *Search {
	return &Search{selector: newSelector(reader, filter), page: page}
}

// AddClick offers a click that is in no block, and copies it if it is kept. It tests the click only against the
// filter's sets of links and the order, so the caller must have applied all else.
func (s *Search) AddClick(click *clickdata.Click) {
	place := s.page.Order.rankOf(click.Position, click.UnixMicro)
	if s.isInTime(place) && !s.isTooEarly(place) && s.selector.keepsLink(click.LinkID) {
		s.add(hit{rank: place, click: new(*click)})
	}
}

// isInTime reports whether a click with this rank comes before the end of the page so far.
func (s *Search) isInTime(place rank) bool { return s.last == nil || place.compare(*s.last) < 0 }

// isTooEarly reports whether a click with this rank belongs to an earlier page.
func (s *Search) isTooEarly(place rank) bool {
	follows := s.page.Follows
	return follows != nil && place.compare(s.page.Order.rankOf(follows.Position, follows.UnixMicro)) <= 0
}

func (s *Search) add(found hit) {
	s.hits = append(s.hits, found)
	if s.last == nil && len(s.hits) == s.page.Limit || len(s.hits) == 2*s.page.Limit {
		s.settle()
	}
}

// settle puts the hits in order, and drops those past the end of the page.
func (s *Search) settle() {
	slices.SortFunc(s.hits, func(a, b hit) int { return a.rank.compare(b.rank) })
	if len(s.hits) >= s.page.Limit {
		s.hits = s.hits[:s.page.Limit]
		s.last = new(s.hits[s.page.Limit-1].rank)
	}
}

// AddBlocks searches blocks, and reads only those that can still change the page.
func (s *Search) AddBlocks(ctx context.Context, blocks []*block.Info) error {
	t := newTree(blocks)
	leaves, err := t.leaves(ctx, s.selector, t.roots)
	if err != nil {
		return err
	}
	// A position is most likely to be in the block that has the most of those around it.
	slices.SortFunc(leaves, func(a, b *block.Info) int {
		return cmp.Or(s.bestRank(a).compare(s.bestRank(b)), cmp.Compare(density(b), density(a)))
	})

	memory := spareBuffers.Get().(*buffers)
	defer spareBuffers.Put(memory)
	for _, info := range leaves {
		if info.Kind != block.Clicks {
			continue
		}
		if !s.isInTime(s.bestRank(info)) {
			break
		}
		if err := s.addBlock(ctx, s.selector.reader.Open(info), memory); err != nil {
			return err
		}
	}
	return nil
}

// bestRank returns a rank that no click of a block on the page comes before.
func (s *Search) bestRank(info *block.Info) rank {
	if s.page.Order == OldestFirst {
		return s.page.Order.rankOf(max(info.FirstPosition, s.page.After+1), 0)
	}
	return s.page.Order.rankOf(min(info.LastPosition, s.page.Through), info.LastTime)
}

func density(info *block.Info) float64 {
	return float64(info.Rows) / float64(info.LastPosition-info.FirstPosition+1)
}

func (s *Search) addBlock(ctx context.Context, table *block.Table, memory *buffers) error {
	rows, err := s.rowsOf(ctx, table, memory)
	if err != nil || len(rows) == 0 {
		return err
	}

	isByTime := s.page.Order == LatestVisitFirst
	if isByTime {
		if err := table.Load(ctx, block.PartsOf(block.Time)); err != nil {
			return err
		}
	}

	if s.page.Order != OldestFirst {
		slices.Reverse(rows)
	}
	for _, row := range rows {
		var unixMicro int64
		if isByTime {
			unixMicro = table.Column(block.Time).Values.At(int(row))
		}
		place := s.page.Order.rankOf(table.Column(block.Position).Values.At(int(row)), unixMicro)

		if !s.isInTime(place) && !isByTime {
			break
		}
		if s.isInTime(place) && !s.isTooEarly(place) {
			s.add(hit{rank: place, block: table.Info, row: row})
		}
	}
	s.settle()
	return nil
}

// rowsOf returns a block's rows that are in the page's positions and pass the filter.
func (s *Search) rowsOf(ctx context.Context, table *block.Table, memory *buffers) ([]block.Row, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rows, err := s.selector.rowsOf(ctx, table, memory.rows[:])
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	if err := table.Load(ctx, block.PartsOf(block.Position)); err != nil {
		return nil, err
	}

	positions := &table.Column(block.Position).Values
	firstAfter := func(position int64) int {
		return sort.Search(len(rows), func(i int) bool { return positions.At(int(rows[i])) > position })
	}
	start := firstAfter(s.page.After)
	return rows[start:max(start, firstAfter(s.page.Through))], nil
}

// Clicks reads the page. Its clicks may be shared, and must not be changed.
func (s *Search) Clicks(ctx context.Context) ([]*clickdata.Click, error) {
	s.settle()
	clicks := make([]*clickdata.Click, len(s.hits))
	// unread has the indexes of the hits in each block.
	unread := map[*block.Info][]int{}
	for i, found := range s.hits {
		clicks[i] = found.click
		if found.block != nil {
			unread[found.block] = append(unread[found.block], i)
		}
	}

	err := inParallel(ctx, slices.Collect(maps.Keys(unread)), func(info *block.Info, memory *buffers) error {
		rows := memory.rows[:0]
		for _, i := range unread[info] {
			rows = append(rows, s.hits[i].row)
		}
		read, err := s.selector.reader.ReadClicks(ctx, info, rows)
		if err != nil {
			return err
		}
		for j, i := range unread[info] {
			clicks[i] = read[j]
		}
		return nil
	})
	return clicks, err
}
