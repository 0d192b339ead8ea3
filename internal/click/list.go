package click

import (
	"context"
	"time"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// ListClicksInput asks for a page of the click log, newest first.
type ListClicksInput struct {
	First  *int
	After  *string
	Filter *models.ClickFilter
	From   *time.Time
	To     *time.Time
	Order  models.ClickOrder
}

// ClickPage is one page of the click log.
type ClickPage struct {
	Edges    []*models.ClickEdge
	Nodes    []*models.Click
	PageInfo models.PageInfo
	// LiveCursor is the end of the log when the page was read.
	LiveCursor string
	// Bytes is roughly the memory that the clicks hold.
	Bytes int
}

// listQuery is a ListClicksInput that has been validated.
type listQuery struct {
	size   int
	after  *string
	filter store.ClickFilter
	times  clickdata.Range
	order  models.ClickOrder
}

// storedPage is a page of the click log as one snapshot has it.
type storedPage struct {
	clicks     []*clickdata.Click
	hasNext    bool
	epoch      int64
	liveCursor string
}

// ListClicks reads a page. Clicks enter the log in the order of their commits, so paging neither skips nor repeats.
// It fails with CursorExpired if the click that the cursor names is no longer kept.
func (s *Service) ListClicks(ctx context.Context, caller access.Caller, input ListClicksInput) (*ClickPage, error) {
	if err := caller.Needs(models.ScopeStatsRead); err != nil {
		return nil, err
	}
	query, invalid := checkListInput(caller, input)
	if invalid != nil {
		return nil, invalid
	}

	var stored storedPage
	err := s.ReadClicks(ctx, query.filter, func(ctx context.Context, snapshot *store.Snapshot) error {
		var err error
		stored, err = s.readPage(ctx, snapshot, query)
		return err
	})
	if err != nil {
		return nil, err
	}
	links, err := s.linksByID(ctx, LinkIDsOf(stored.clicks))
	if err != nil {
		return nil, err
	}

	page := s.presentPage(caller, stored, links)
	page.PageInfo.HasPreviousPage = input.After != nil
	return page, nil
}

// ClickRevision returns a number that changes when an import or an erasure changes the workspace's clicks.
// No subscription tells of those, so a client that follows one polls this to know when to read again.
func (s *Service) ClickRevision(ctx context.Context, caller access.Caller) (int64, error) {
	if err := caller.Needs(models.ScopeStatsRead); err != nil {
		return 0, err
	}
	return api.Query(ctx, s.db, func(ctx context.Context) (int64, error) {
		return s.db.Store.ClickRevision(ctx, caller.WorkspaceID())
	})
}

func checkListInput(caller access.Caller, input ListClicksInput) (listQuery, *models.Error) {
	if input.Order != models.OrderRecorded && input.Order != models.OrderVisited {
		return listQuery{}, api.Invalidf("orderBy", "must be RECORDED or VISITED")
	}
	size, invalid := api.CheckPageSize("first", input.First)
	if invalid != nil {
		return listQuery{}, invalid
	}
	filter, invalid := CheckFilter(caller, api.ValueOf(input.Filter))
	if invalid != nil {
		return listQuery{}, invalid
	}
	if invalid := CheckRange(input.From, input.To); invalid != nil {
		return listQuery{}, invalid
	}

	return listQuery{
		size:   size,
		after:  input.After,
		filter: filter,
		times:  clickdata.NewRange(input.From, input.To),
		order:  input.Order,
	}, nil
}

func (s *Service) readPage(ctx context.Context, snapshot *store.Snapshot, query listQuery) (storedPage, error) {
	before, err := s.positionBefore(ctx, snapshot, query.after)
	if err != nil {
		return storedPage{}, err
	}
	liveCursor, err := s.db.LiveCursor(ctx, snapshot)
	if err != nil {
		return storedPage{}, err
	}

	// One click more than the page holds tells whether there is a next page.
	clicks, err := clicksBefore(ctx, snapshot, query, before, query.size+1)
	if err != nil {
		return storedPage{}, err
	}
	return storedPage{
		clicks:     clicks[:min(len(clicks), query.size)],
		hasNext:    len(clicks) > query.size,
		epoch:      snapshot.Head.Epoch,
		liveCursor: liveCursor,
	}, nil
}

// positionBefore returns the position that a cursor names, or without a cursor the one past the end of the log.
func (s *Service) positionBefore(ctx context.Context, snapshot *store.Snapshot, after *string) (int64, error) {
	if after == nil {
		return snapshot.Head.Position + 1, nil
	}
	place, err := s.db.PlaceOf(cursor.ClickLog, *after, snapshot.Head)
	if err != nil {
		return 0, err
	}
	if err := checkNotExpired(ctx, snapshot, place.Position); err != nil {
		return 0, err
	}
	return place.Position, nil
}

// checkNotExpired fails with CursorExpired if retention has removed the click at a cursor's position.
func checkNotExpired(ctx context.Context, snapshot *store.Snapshot, position int64) error {
	hasExpired, err := snapshot.HasExpired(ctx, position)
	if err != nil {
		return err
	}
	if hasExpired {
		return models.Errorf(models.CursorExpired, "after",
			"after is older than the clicks that are kept; start again without it")
	}
	return nil
}

// clicksBefore reads the clicks that follow the one at a position in the query's order.
func clicksBefore(
	ctx context.Context,
	snapshot *store.Snapshot,
	query listQuery,
	position int64,
	limit int,
) ([]*clickdata.Click, error) {
	if query.order == models.OrderRecorded {
		return snapshot.ClicksBefore(ctx, query.filter, query.times, position, limit)
	}
	if query.after == nil {
		return snapshot.LatestClicks(ctx, query.filter, query.times, nil, limit)
	}

	// A cursor holds no time, so this order needs the click that it names.
	last, err := snapshot.ClickAt(ctx, position)
	if err != nil {
		return nil, err
	}
	if last == nil || last.WorkspaceID != query.filter.WorkspaceID {
		return nil, models.Errorf(models.CursorExpired, "after",
			"after names no click that is kept; start again without it")
	}
	return snapshot.LatestClicks(ctx, query.filter, query.times, last, limit)
}

// linksByID reads links from the primary. The map lacks those that are erased.
func (s *Service) linksByID(ctx context.Context, ids []int64) (map[int64]*store.Link, error) {
	return api.Query(ctx, s.db, func(ctx context.Context) (map[int64]*store.Link, error) {
		return s.db.Store.LinksByID(ctx, ids)
	})
}

// presentLinks returns links as a caller may see them, and roughly the memory that they hold.
func (s *Service) presentLinks(caller access.Caller, links map[int64]*store.Link) (map[int64]*models.Link, int) {
	shown := make(map[int64]*models.Link, len(links))
	bytes := 0
	for id, stored := range links {
		shown[id] = s.links.PresentTo(caller, stored)
		bytes += link.LinkBytes(stored)
	}
	return shown, bytes
}

// presentPage leaves out the clicks of a link that is being erased. The page's cursors still move past them.
func (s *Service) presentPage(caller access.Caller, stored storedPage, links map[int64]*store.Link) *ClickPage {
	shownLinks, linkBytes := s.presentLinks(caller, links)
	page := &ClickPage{LiveCursor: stored.liveCursor, Bytes: linkBytes}

	for _, click := range stored.clicks {
		clicked := links[click.LinkID]
		if clicked == nil {
			continue
		}
		if link.HidesURLs(caller, clicked) {
			click = s.links.WithoutURLLabel(click)
		}

		edge := s.clickEdge(click, shownLinks[click.LinkID], stored.epoch)
		page.Edges = append(page.Edges, edge)
		page.Nodes = append(page.Nodes, edge.Node)
		page.Bytes += edgeBytes(click)
	}

	page.PageInfo.HasNextPage = stored.hasNext
	if count := len(stored.clicks); count > 0 {
		page.PageInfo.StartCursor = new(s.clickCursor(stored.clicks[0], stored.epoch))
		page.PageInfo.EndCursor = new(s.clickCursor(stored.clicks[count-1], stored.epoch))
	}
	return page
}
