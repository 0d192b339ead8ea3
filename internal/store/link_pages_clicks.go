package store

import (
	"github.com/uptrace/bun"

	"github.com/waypost/waypost/internal/api/cursor"
)

// This file orders links by clicks without a catalog.

// clickOrderSQL orders rows that have a link's id, created_at and clicks, in the direction ?0.
const clickOrderSQL = `clicks ?0, CASE WHEN clicks = 0 THEN created_at END ?0, id ?0`

// maxSortedLinks is how many links are worth reading with their counts, instead of the whole workspace's counts.
const maxSortedLinks = 20_000

// idsByClicksOfFew picks the scan's first links by sorting all matches.
func (s *Store) idsByClicksOfFew(scan LinkScan) *bun.SelectQuery {
	counted := s.matching(scan.Filter).Column("id", "created_at").ColumnExpr(clickCountSQL + " AS clicks")
	// OFFSET 0 keeps Postgres from working each count out again for each bound.
	query := s.db.NewSelect().
		TableExpr("(? OFFSET 0) AS counted", counted).
		Column("id").
		OrderExpr(clickOrderSQL, scan.direction()).
		Limit(int64(scan.Limit))
	for _, bound := range scan.bounds() {
		if bound.Clicks == 0 {
			query.Where("(clicks, created_at, id) ? (0, ?, ?)", bound.operator, bound.CreatedAt, bound.ID)
		} else {
			query.Where("(clicks, id) ? (?, ?)", bound.operator, bound.Clicks, bound.ID)
		}
	}
	return query
}

// idsByClicksOfMany picks the scan's first links from the clicked links and from the unclicked ones. Postgres reads the
// second of those lists only if the first does not fill the page.
func (s *Store) idsByClicksOfMany(scan LinkScan) *bun.SelectQuery {
	isClicked := func(place *cursor.Link) bool { return place != nil && place.Clicks != 0 }
	isUnclicked := func(place *cursor.Link) bool { return place != nil && place.Clicks == 0 }

	highest := scan.From
	lowest := scan.Until
	if !scan.Descending {
		highest, lowest = lowest, highest
	}
	unclickedScan := scan
	if isClicked(scan.From) {
		unclickedScan.From = nil
	}
	if isClicked(scan.Until) {
		unclickedScan.Until = nil
	}

	clicked := bun.SafeQuery("SELECT id FROM (?) AS clicked WHERE ?", s.clickedIDs(scan), !isUnclicked(highest))
	unclicked := bun.SafeQuery("SELECT id FROM (?) AS unclicked WHERE ?", s.idsByAge(unclickedScan), !isClicked(lowest))
	query := s.db.NewSelect().Column("id").Limit(int64(scan.Limit))
	if scan.Descending {
		return query.TableExpr("(? UNION ALL ?) AS ids", clicked, unclicked)
	}
	return query.TableExpr("(? UNION ALL ?) AS ids", unclicked, clicked)
}

// clickedIDs picks the scan's first links among those that have clicks. It sorts all of the workspace's counts, and
// reads links only until it has enough that match.
func (s *Store) clickedIDs(scan LinkScan) *bun.SelectQuery {
	counts := s.db.NewSelect().
		TableExpr("("+allClickCountsSQL+") AS counts", scan.Filter.WorkspaceID).
		OrderExpr("clicks ?0, link_id ?0", scan.direction())
	for _, bound := range scan.bounds() {
		counts.Where("(clicks, link_id) ? (?, ?)", bound.operator, bound.Clicks, bound.ID)
	}

	match := scan.Filter.apply(fromLinks(s.db)).Column("id").Where("l.id = sorted.link_id")
	return s.db.NewSelect().
		TableExpr("(? OFFSET 0) AS sorted", counts).
		ColumnExpr("link_id AS id").
		Where("EXISTS (? OFFSET 0)", match).
		OrderExpr("clicks ?0, link_id ?0", scan.direction()).
		Limit(int64(scan.Limit))
}
