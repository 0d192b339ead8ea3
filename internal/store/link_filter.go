package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"github.com/waypost/waypost/internal/link/catalog"
	"github.com/waypost/waypost/models"
)

// LinkFilter picks links of one workspace. A tag that does not exist is the zero Tag, which no link has.
type LinkFilter struct {
	WorkspaceID   models.WorkspaceID
	TagsAll       []Tag
	TagsAny       []Tag
	TagsNone      []Tag
	Search        Search
	CreatedAfter  *time.Time
	CreatedBefore *time.Time
	// Deleted picks the links in the trash, instead of the others.
	Deleted bool
	// DomainID and DestinationURL keep all links if they are zero. No link is on a negative domain.
	DomainID       int64
	DestinationURL string
	Broken         *bool
}

const isBrokenSQL = `EXISTS (
	SELECT FROM link_health WHERE link_id = l.id AND workspace_id = l.workspace_id AND broken_since IS NOT NULL)`

// apply narrows a query on the links called l.
func (f LinkFilter) apply(query *bun.SelectQuery) *bun.SelectQuery {
	query.Where("l.workspace_id = ?", f.WorkspaceID)
	if f.Deleted {
		query.Where("l.deleted_at IS NOT NULL AND l.erased_at IS NULL")
	} else {
		query.Where("l.deleted_at IS NULL")
	}

	whereTags(query, "l.tag_ids @> ?", f.TagsAll)
	whereTags(query, "l.tag_ids && ?", f.TagsAny)
	whereTags(query, "NOT l.tag_ids && ?", f.TagsNone)
	if f.DomainID != 0 {
		query.Where("l.domain_id = ?", f.DomainID)
	}
	f.applyDates(query, "l")
	return f.applyTextsAndHealth(query)
}

// hasTextsOrHealth reports whether the filter has a condition that a catalog cannot test.
func (f LinkFilter) hasTextsOrHealth() bool {
	return f.Search.Key != "" || f.DestinationURL != "" || f.Broken != nil
}

// applyTextsAndHealth narrows a query on the links called l by only those conditions.
func (f LinkFilter) applyTextsAndHealth(query *bun.SelectQuery) *bun.SelectQuery {
	if f.Search.Key != "" {
		f.Search.apply(query)
	}
	if f.DestinationURL != "" {
		// The index has a hash, since a destination can be too long for one.
		query.Where("hashtext(l.destination_url) = hashtext(?0) AND l.destination_url = ?0", f.DestinationURL)
	}

	switch {
	case f.Broken == nil:
	case *f.Broken:
		query.Where(isBrokenSQL)
	default:
		query.Where("NOT " + isBrokenSQL)
	}
	return query
}

// applyDates narrows a query by the column created_at of one of its tables.
func (f LinkFilter) applyDates(query *bun.SelectQuery, table bun.Safe) {
	if f.CreatedAfter != nil {
		query.Where("?.created_at > ?", table, *f.CreatedAfter)
	}
	if f.CreatedBefore != nil {
		query.Where("?.created_at < ?", table, *f.CreatedBefore)
	}
}

// whereTags adds a condition on some tags, if there are any.
//
// The coalesce hides it from the planner's statistics. They would count a tag's rarity a second time beside
// tagged_links, and the planner, expecting next to no rows, would read and sort them all.
func whereTags(query *bun.SelectQuery, condition string, tags []Tag) {
	if len(tags) > 0 {
		query.Where("coalesce("+condition+", false)", tagIDs(tags))
	}
}

// leadingTags returns the tags whose rows in tagged_links cover every match with the fewest links.
// It returns none if that table is of no use.
func (f LinkFilter) leadingTags() []Tag {
	// The table has no links that are in the trash. A destination and a narrow search lead to their few links
	// themselves, and joining those to a tag's rows would read all of the rows.
	if f.Deleted || f.DestinationURL != "" || f.Search.IsNarrow() {
		return nil
	}
	if len(f.TagsAll) == 0 {
		return f.TagsAny
	}

	rarest := slices.MinFunc(f.TagsAll, func(a, b Tag) int { return cmp.Compare(a.LinkCount, b.LinkCount) })
	if len(f.TagsAny) > 0 && sumLinkCounts(f.TagsAny) < rarest.LinkCount {
		return f.TagsAny
	}
	return []Tag{rarest}
}

func sumLinkCounts(tags []Tag) int64 {
	var sum int64
	for _, tag := range tags {
		sum += tag.LinkCount
	}
	return sum
}

// matching starts a query on every link that the filter picks, called l, in no order.
func (s *Store) matching(filter LinkFilter) *bun.SelectQuery {
	query := filter.apply(fromLinks(s.db))
	leading := filter.leadingTags()

	// It starts from the search's candidates or from the tags' rows, whichever are fewer. A join of the two would read
	// all of those rows for each candidate.
	search := filter.Search
	if len(leading) == 0 || search.hasCandidates && int64(len(search.candidates)) <= sumLinkCounts(leading) {
		search.prepareForAll(query)
		return query
	}
	return query.Where("l.id IN (SELECT link_id FROM tagged_links WHERE tag_id = ANY(?))", tagIDs(leading))
}

// hasFewLinks reports whether an index leads to so few links that reading them all is quick.
func (f LinkFilter) hasFewLinks() bool {
	const fewLinks = 100
	return f.leadsToAtMost(fewLinks)
}

// leadsToAtMost reports whether an index is known to narrow the filter down to so many links.
func (f LinkFilter) leadsToAtMost(links int64) bool {
	if f.Search.IsNarrow() {
		return int64(len(f.Search.candidates)) <= links
	}
	leading := f.leadingTags()
	return f.DomainID < 0 || len(leading) > 0 && sumLinkCounts(leading) <= links
}

// isIndexedByAge reports whether a page by age is best left to Postgres. That is so if an index has the matches in
// order with few other links between them, or if one leads to the links with a text or to the broken ones.
func (f LinkFilter) isIndexedByAge() bool {
	if f.Search.IsNarrow() || f.DestinationURL != "" || f.Broken != nil && *f.Broken {
		return true
	}
	if len(f.TagsNone) > 0 || f.DomainID != 0 {
		return false
	}

	// Each of these conditions has an index, and no two of them share one.
	conditions := len(f.TagsAll)
	if len(f.TagsAny) > 0 {
		conditions++
	}
	if f.Deleted {
		conditions++
	}
	return conditions <= 1
}

// asksOnlyForTags reports whether the filter has no condition but Deleted, TagsAll and TagsAny.
func (f LinkFilter) asksOnlyForTags() bool {
	hasDates := f.CreatedAfter != nil || f.CreatedBefore != nil
	return !hasDates && !f.hasTextsOrHealth() && len(f.TagsNone) == 0 && f.DomainID == 0
}

// CountLinks counts the links that a filter picks. A whole workspace, its trash and a tag each have a stored count.
func (s *Store) CountLinks(ctx context.Context, filter LinkFilter) (int64, error) {
	tags := slices.Concat(filter.TagsAll, filter.TagsAny)
	hasText := filter.Search.Key != "" || filter.DestinationURL != ""

	switch {
	case filter.asksOnlyForTags() && len(tags) == 1 && !filter.Deleted:
		return tags[0].LinkCount, nil
	case filter.asksOnlyForTags() && len(tags) == 0:
		query := s.db.NewSelect().
			Table("workspaces").
			ColumnExpr("CASE WHEN ? THEN trash_count ELSE link_count END", filter.Deleted).
			Where("id = ?", filter.WorkspaceID)
		return readCount(ctx, query)
	case filter.hasFewLinks() || hasText:
		return s.countMatches(ctx, filter)
	case filter.Broken == nil:
		return s.countInCatalog(ctx, filter)
	case *filter.Broken:
		return s.countMatches(ctx, filter)
	}
	return s.countUnbroken(ctx, filter)
}

// countMatches reads every link that the filter picks.
func (s *Store) countMatches(ctx context.Context, filter LinkFilter) (int64, error) {
	return readCount(ctx, s.matching(filter).ColumnExpr("count(*)"))
}

func (s *Store) countInCatalog(ctx context.Context, filter LinkFilter) (int64, error) {
	var count int64
	err := s.withCatalog(ctx, filter.WorkspaceID, false, func(_ bun.Conn, links *catalog.Catalog) error {
		count = links.Select(filter.forCatalog()).Count()
		return nil
	})
	if errors.Is(err, errNoCatalog) {
		return s.countMatches(ctx, filter)
	}
	return count, err
}

// countUnbroken takes the broken links, which have an index, from all links.
func (s *Store) countUnbroken(ctx context.Context, filter LinkFilter) (int64, error) {
	filter.Broken = new(true)
	broken, err := s.countMatches(ctx, filter)
	if err != nil {
		return 0, err
	}

	filter.Broken = nil
	count, err := s.CountLinks(ctx, filter)
	// A broken link may have been deleted between the two counts.
	return max(count-broken, 0), err
}

func readCount(ctx context.Context, query *bun.SelectQuery) (int64, error) {
	var count int64
	err := query.Scan(ctx, &count)
	return count, failed("count links", err)
}
