package link

import (
	"context"
	"slices"
	"strings"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/link/tag"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// ListLinksInput asks for a page: the First or the Last links between the cursors.
type ListLinksInput struct {
	First  *int
	Last   *int
	After  *string
	Before *string
	Filter *models.LinkFilter
	Order  models.LinkOrder
}

// isBackward reports whether the page is read from its end.
func (in *ListLinksInput) isBackward() bool {
	if in.First != nil || in.Last != nil {
		return in.Last != nil
	}
	return in.Before != nil && in.After == nil
}

// LinkPage is one page of a list of links.
type LinkPage struct {
	Edges    []*models.LinkEdge
	Nodes    []*models.Link
	PageInfo models.PageInfo
	// Bytes is roughly the memory that the links hold.
	Bytes int

	filter store.LinkFilter
	// isWhole is true if the page is all of its list.
	isWhole bool
}

// ListLinks reads a page. Links enter a list in the order of their commits, so paging neither skips nor repeats.
func (s *Service) ListLinks(ctx context.Context, caller access.Caller, input ListLinksInput) (*LinkPage, error) {
	if err := caller.Needs(models.ScopeLinksRead); err != nil {
		return nil, err
	}
	scan, invalid := newScan(&input)
	if invalid != nil {
		return nil, invalid
	}
	filter, err := s.ResolveFilter(ctx, caller, api.ValueOf(input.Filter))
	if err != nil {
		return nil, err
	}
	scan.Filter = filter

	scanned, err := api.Query(ctx, s.db, func(ctx context.Context) (store.LinkPage, error) {
		return s.db.Store.PageLinks(ctx, scan)
	})
	if err != nil {
		return nil, err
	}

	page := &LinkPage{filter: filter, isWhole: !scanned.HasMore && !scanned.HasPassed && scan.Until == nil}
	if input.isBackward() {
		slices.Reverse(scanned.Links)
		page.PageInfo = models.PageInfo{HasNextPage: scanned.HasPassed, HasPreviousPage: scanned.HasMore}
	} else {
		page.PageInfo = models.PageInfo{HasNextPage: scanned.HasMore, HasPreviousPage: scanned.HasPassed}
	}

	for _, link := range scanned.Links {
		place := cursor.Link{CreatedAt: link.CreatedAt, ID: link.ID, Clicks: link.Clicks}
		edge := &models.LinkEdge{Cursor: place.Encode(input.Order), Node: s.Present(link)}
		page.Edges = append(page.Edges, edge)
		page.Nodes = append(page.Nodes, edge.Node)
		page.Bytes += LinkBytes(link)
	}
	if len(page.Edges) > 0 {
		page.PageInfo.StartCursor = &page.Edges[0].Cursor
		page.PageInfo.EndCursor = &page.Edges[len(page.Edges)-1].Cursor
	}
	return page, nil
}

// CountLinks counts the links of the whole list that a page belongs to.
func (s *Service) CountLinks(ctx context.Context, page *LinkPage) (int64, error) {
	if page.isWhole {
		return int64(len(page.Nodes)), nil
	}
	return api.Query(ctx, s.db, func(ctx context.Context) (int64, error) {
		return s.db.Store.CountLinks(ctx, page.filter)
	})
}

// newScan checks an input's size, order and cursors. The scan has no filter yet.
func newScan(input *ListLinksInput) (store.LinkScan, *models.Error) {
	if input.First != nil && input.Last != nil {
		return store.LinkScan{}, api.Invalidf("last", "cannot be given together with first")
	}
	if !slices.Contains(models.LinkOrders, input.Order) {
		return store.LinkScan{}, api.Invalidf("orderBy", "must be NEWEST, OLDEST or MOST_CLICKED")
	}
	size, err := api.CheckPageSize("first", input.First)
	if input.Last != nil {
		size, err = api.CheckPageSize("last", input.Last)
	}
	if err != nil {
		return store.LinkScan{}, err
	}
	after, err := decodeCursor("after", input.After, input.Order)
	if err != nil {
		return store.LinkScan{}, err
	}
	before, err := decodeCursor("before", input.Before, input.Order)
	if err != nil {
		return store.LinkScan{}, err
	}

	scan := store.LinkScan{
		ByClicks:   input.Order == models.OrderMostClicked,
		Descending: input.Order != models.OrderOldest,
		From:       after,
		Until:      before,
		Limit:      size,
	}
	if input.isBackward() {
		scan.Descending = !scan.Descending
		scan.From = before
		scan.Until = after
	}
	return scan, nil
}

func decodeCursor(field string, given *string, order models.LinkOrder) (*cursor.Link, *models.Error) {
	if given == nil {
		return nil, nil
	}
	place, err := cursor.DecodeLink(*given, order)
	if err != nil {
		return nil, api.Invalid(field, err)
	}
	return &place, nil
}

// ResolveFilter checks a filter on the caller's links, and looks up the tags, the short URL and the domain that it
// names. The caller's scope must have been checked.
func (s *Service) ResolveFilter(
	ctx context.Context, caller access.Caller, given models.LinkFilter,
) (store.LinkFilter, error) {
	filter, invalid := checkFilter(caller.WorkspaceID(), given)
	if invalid != nil {
		return store.LinkFilter{}, invalid
	}

	err := s.db.Run(ctx, func(ctx context.Context) error {
		err := resolveTags(ctx, s.db.Store, &filter)
		if err != nil {
			return err
		}
		filter.Search, err = s.db.Store.PlanSearch(ctx, filter.WorkspaceID, filter.Search.Key)
		if err != nil {
			return err
		}
		if strings.Contains(filter.Search.Key, "/") {
			filter.Search.LinkID, err = s.linkIDAtShortURL(ctx, strings.TrimSpace(*given.Search))
			if err != nil {
				return err
			}
		}
		if strings.TrimSpace(api.ValueOf(given.Domain)) != "" {
			filter.DomainID, err = s.domains.FindID(ctx, caller.WorkspaceID(), given.Domain)
		}
		return err
	})
	return filter, err
}

func checkFilter(workspaceID models.WorkspaceID, given models.LinkFilter) (store.LinkFilter, *models.Error) {
	filter := store.LinkFilter{
		WorkspaceID:    workspaceID,
		Deleted:        api.ValueOf(given.Deleted),
		CreatedAfter:   given.CreatedAfter,
		CreatedBefore:  given.CreatedBefore,
		DestinationURL: strings.TrimSpace(api.ValueOf(given.DestinationURL)),
		Broken:         given.Broken,
	}

	var err *models.Error
	filter.TagsAll, err = tag.Check("tagsAll", given.TagsAll)
	if err != nil {
		return filter, err
	}
	filter.TagsAny, err = tag.Check("tagsAny", given.TagsAny)
	if err != nil {
		return filter, err
	}
	filter.TagsNone, err = tag.Check("tagsNone", given.TagsNone)
	if err != nil {
		return filter, err
	}
	filter.Search.Key, err = api.CheckSearch(given.Search)
	if err != nil {
		return filter, err
	}
	return filter, api.CheckText("destinationUrl", filter.DestinationURL, models.MaxDestinationBytes)
}

// resolveTags replaces a filter's tags with the stored ones. One that is not stored becomes the zero Tag.
func resolveTags(ctx context.Context, db *store.Store, filter *store.LinkFilter) error {
	lists := [][]store.Tag{filter.TagsAll, filter.TagsAny, filter.TagsNone}
	stored, err := db.TagsByKey(ctx, filter.WorkspaceID, tag.Keys(slices.Concat(lists...)))
	if err != nil {
		return err
	}
	for _, list := range lists {
		for i := range list {
			list[i] = stored[list[i].CaselessKey]
		}
	}
	return nil
}
