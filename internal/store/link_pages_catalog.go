package store

import (
	"context"
	"slices"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/link/catalog"
)

// pageFromCatalog picks a page's links in the workspace's catalog, and reads only those from the database.
func (s *Store) pageFromCatalog(ctx context.Context, scan LinkScan) (LinkPage, error) {
	var page LinkPage
	filter := scan.Filter
	err := s.withCatalog(ctx, filter.WorkspaceID, scan.ByClicks, func(conn bun.Conn, links *catalog.Catalog) error {
		list := catalogList{store: s, conn: conn, filter: filter, selection: links.Select(filter.forCatalog())}

		ids, err := list.first(ctx, scan.withOneMore().forCatalog())
		if err != nil {
			return err
		}
		page.HasMore = len(ids) > scan.Limit
		ids = ids[:min(len(ids), scan.Limit)]

		if scan.From != nil {
			page.HasPassed, err = list.hasAny(ctx, scan.backward().forCatalog())
			if err != nil {
				return err
			}
		}
		if len(ids) > 0 {
			page.Links, err = readInOrder(ctx, conn, scan, pgdialect.Array(ids))
		}
		return err
	})
	return page, err
}

// catalogList is the links of a filter. The catalog knows most of its conditions, and Postgres checks the others.
type catalogList struct {
	store     *Store
	conn      bun.Conn
	filter    LinkFilter
	selection *catalog.Selection

	// allIDs has the id of every link of the filter, once hasAllIDs is set.
	allIDs    []int64
	hasAllIDs bool
}

// first returns the ids of a scan's links.
func (l *catalogList) first(ctx context.Context, scan catalog.Scan) ([]int64, error) {
	if !l.filter.hasTextsOrHealth() {
		return l.selection.First(scan), nil
	}

	if !l.hasAllIDs && !l.filter.Search.IsNarrow() {
		ids, isComplete, err := l.tryFirstCandidates(ctx, scan)
		if err != nil || isComplete {
			return ids, err
		}
	}
	if !l.hasAllIDs {
		var err error
		l.allIDs, err = l.readIDs(ctx, l.store.matching(l.filter))
		if err != nil {
			return nil, err
		}
		l.hasAllIDs = true
	}
	return l.selection.FirstAmong(scan, l.allIDs), nil
}

// tryFirstCandidates has Postgres check the first links that the catalog picks, and reports whether enough of them
// match. That spares reading all matches of a condition that most links meet.
func (l *catalogList) tryFirstCandidates(ctx context.Context, scan catalog.Scan) ([]int64, bool, error) {
	const spareCandidates = 300
	wider := scan
	wider.Limit = 2*scan.Limit + spareCandidates
	candidates := l.selection.First(wider)
	if len(candidates) == 0 {
		return nil, true, nil
	}

	query := fromLinks(l.store.db).Where("l.id = ANY(?)", pgdialect.Array(candidates))
	matches, err := l.readIDs(ctx, l.filter.applyTextsAndHealth(query))
	isComplete := len(matches) >= scan.Limit || len(candidates) < wider.Limit
	return l.selection.FirstAmong(scan, matches), isComplete, err
}

// hasAny reports whether a scan has a link.
func (l *catalogList) hasAny(ctx context.Context, scan catalog.Scan) (bool, error) {
	if !l.filter.hasTextsOrHealth() {
		return l.selection.Any(scan), nil
	}
	ids, err := l.first(ctx, scan)
	return len(ids) > 0, err
}

func (l *catalogList) readIDs(ctx context.Context, query *bun.SelectQuery) ([]int64, error) {
	var ids []int64
	err := query.Conn(l.conn).Column("id").Scan(ctx, &ids)
	slices.Sort(ids)
	return ids, failed("list links", err)
}

func (scan LinkScan) forCatalog() catalog.Scan {
	placeOf := func(link *cursor.Link) *catalog.Place {
		if link == nil {
			return nil
		}
		return &catalog.Place{Clicks: link.Clicks, CreatedAt: link.CreatedAt.UnixMicro(), LinkID: link.ID}
	}
	return catalog.Scan{
		ByClicks:    scan.ByClicks,
		Descending:  scan.Descending,
		From:        placeOf(scan.From),
		Until:       placeOf(scan.Until),
		IncludeFrom: scan.IncludeFrom,
		Limit:       scan.Limit,
	}
}

// forCatalog returns the conditions that a catalog can test.
func (f LinkFilter) forCatalog() catalog.Filter {
	idOf := func(tag Tag) int64 { return tag.ID }
	return catalog.Filter{
		IsTrashed:     f.Deleted,
		DomainID:      f.DomainID,
		TagsAll:       column(f.TagsAll, idOf),
		TagsAny:       column(f.TagsAny, idOf),
		TagsNone:      column(f.TagsNone, idOf),
		CreatedAfter:  f.CreatedAfter,
		CreatedBefore: f.CreatedBefore,
	}
}
