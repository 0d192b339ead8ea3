package store

import (
	"context"
	"errors"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/schema"

	"github.com/waypost/waypost/internal/api/cursor"
)

// LinkScan asks for the first links of a filter in one direction of one order.
type LinkScan struct {
	Filter LinkFilter
	// ByClicks orders by click count, with the unclicked links lowest and by age. Otherwise all links go by age.
	// Those that tie go by their ids.
	ByClicks   bool
	Descending bool
	// From and Until bound the scan, in its direction. Both are exclusive, unless IncludeFrom is set.
	From        *cursor.Link
	Until       *cursor.Link
	IncludeFrom bool
	Limit       int
}

// withOneMore asks for another link, which shows whether the list goes on.
func (scan LinkScan) withOneMore() LinkScan {
	scan.Limit++
	return scan
}

// backward asks for the nearest link that the scan's start has left behind.
func (scan LinkScan) backward() LinkScan {
	scan.Descending = !scan.Descending
	scan.IncludeFrom = !scan.IncludeFrom
	scan.Until = nil
	scan.Limit = 1
	return scan
}

// LinkPage is a scan's links, in its order.
type LinkPage struct {
	Links []*Link
	// HasMore is true if links lie beyond the page's end, and HasPassed if any lie behind its start.
	HasMore   bool
	HasPassed bool
}

// PageLinks reads a page of a list. If no index has that list in order, the workspace's catalog picks the links.
func (s *Store) PageLinks(ctx context.Context, scan LinkScan) (LinkPage, error) {
	isIndexed := !scan.ByClicks && scan.Filter.isIndexedByAge()
	if !isIndexed && !scan.Filter.hasFewLinks() {
		page, err := s.pageFromCatalog(ctx, scan)
		if !errors.Is(err, errNoCatalog) {
			return page, err
		}
	}

	links, err := s.ScanLinks(ctx, scan.withOneMore())
	if err != nil {
		return LinkPage{}, err
	}
	page := LinkPage{Links: links[:min(len(links), scan.Limit)], HasMore: len(links) > scan.Limit}
	if scan.From == nil {
		return page, nil
	}

	err = s.db.NewRaw(`SELECT count(*) > 0 FROM (?) AS passed`, s.firstIDs(scan.backward())).Scan(ctx, &page.HasPassed)
	return page, failed("list links", err)
}

// ScanLinks reads links in the scan's order, without a catalog. That is slow for a scan by clicks of many links.
func (s *Store) ScanLinks(ctx context.Context, scan LinkScan) ([]*Link, error) {
	return readInOrder(ctx, s.db, scan, bun.SafeQuery("ARRAY(SELECT id FROM (?) AS ids)", s.firstIDs(scan)))
}

// readInOrder reads the links whose ids are in an array, in a scan's order.
func readInOrder(ctx context.Context, db bun.IDB, scan LinkScan, ids schema.QueryAppender) ([]*Link, error) {
	links := selectLinks(db).Where("l.id = ANY(?)", ids)
	if !scan.ByClicks {
		return all[Link](ctx, "list links", links.OrderExpr("l.created_at ?0, l.id ?0", scan.direction()))
	}
	query := db.NewSelect().TableExpr("(? OFFSET 0) AS page", links).OrderExpr(clickOrderSQL, scan.direction())
	return all[Link](ctx, "list links", query)
}

func (s *Store) firstIDs(scan LinkScan) *bun.SelectQuery {
	switch {
	case !scan.ByClicks:
		return s.idsByAge(scan)
	case scan.Filter.DestinationURL != "" || scan.Filter.leadsToAtMost(maxSortedLinks):
		return s.idsByClicksOfFew(scan)
	}
	return s.idsByClicksOfMany(scan)
}

// idsByAge picks the scan's first links from an index that has them by age. For a scan by clicks it picks only
// unclicked links, and the bounds must be among those.
func (s *Store) idsByAge(scan LinkScan) *bun.SelectQuery {
	leading := scan.Filter.leadingTags()
	if len(leading) == 0 {
		return s.firstByAge(scan, "l", "l.id")
	}

	union := s.firstWithTag(scan, leading[0])
	for _, tag := range leading[1:] {
		union.Union(s.firstWithTag(scan, tag))
	}
	return s.db.NewSelect().
		TableExpr("(?) AS tagged", union).
		Column("id", "created_at").
		OrderExpr("created_at ?0, id ?0", scan.direction()).
		Limit(int64(scan.Limit))
}

// firstWithTag picks the scan's first links with one tag, which tagged_links has in order of age.
func (s *Store) firstWithTag(scan LinkScan, tag Tag) *bun.SelectQuery {
	query := s.firstByAge(scan, "t", "t.link_id").Where("t.tag_id = ?", tag.ID)
	scan.Filter.applyDates(query, "t")
	if broken := scan.Filter.Broken; broken != nil && *broken {
		// The planner may start from the few broken links.
		return query.Join("JOIN tagged_links AS t ON t.link_id = l.id")
	}
	// While the statistics know nothing of an import, a plain join would read the tag's rows once for each link.
	return query.ModelTableExpr("tagged_links AS t, LATERAL (SELECT * FROM links WHERE id = t.link_id OFFSET 0) AS l")
}

// firstByAge orders and bounds a query by the columns of the table whose index has that order.
func (s *Store) firstByAge(scan LinkScan, table, idColumn bun.Safe) *bun.SelectQuery {
	query := scan.Filter.apply(fromLinks(s.db)).
		Column("id", "created_at").
		OrderExpr("?0.created_at ?2, ?1 ?2", table, idColumn, scan.direction()).
		Limit(int64(scan.Limit))
	if scan.ByClicks {
		query.Where(clickCountSQL + " = 0")
	}
	for _, bound := range scan.bounds() {
		query.Where("(?.created_at, ?) ? (?, ?)", table, idColumn, bound.operator, bound.CreatedAt, bound.ID)
	}
	return query
}

func (scan LinkScan) direction() bun.Safe {
	if scan.Descending {
		return "DESC"
	}
	return "ASC"
}

// scanBound keeps the links for which "link operator bound" holds.
type scanBound struct {
	*cursor.Link
	operator bun.Safe
}

func newScanBound(place *cursor.Link, isLower, isInclusive bool) scanBound {
	bound := scanBound{Link: place, operator: "<"}
	if isLower {
		bound.operator = ">"
	}
	if isInclusive {
		bound.operator += "="
	}
	return bound
}

func (scan LinkScan) bounds() []scanBound {
	var bounds []scanBound
	if scan.From != nil {
		bounds = append(bounds, newScanBound(scan.From, !scan.Descending, scan.IncludeFrom))
	}
	if scan.Until != nil {
		bounds = append(bounds, newScanBound(scan.Until, scan.Descending, false))
	}
	return bounds
}
