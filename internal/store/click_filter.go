package store

import (
	"context"
	"slices"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// facetColumns names each facet's column in the table rollups. A trait has the same column in the table clicks.
var facetColumns = [clickdata.FacetCount]string{
	clickdata.Country:     "country",
	clickdata.City:        "city",
	clickdata.Referrer:    "referrer_host",
	clickdata.Device:      "device",
	clickdata.Browser:     "browser",
	clickdata.OS:          "os",
	clickdata.Language:    "language",
	clickdata.UTMSource:   "utm_source",
	clickdata.UTMMedium:   "utm_medium",
	clickdata.UTMCampaign: "utm_campaign",
	clickdata.Rule:        "rule",
	clickdata.Variant:     "variant",
	clickdata.Channel:     "channel",
	clickdata.Link:        "link",
	clickdata.Quarter:     "quarter",
}

// ClickFilter picks clicks. The zero filter keeps all, of every workspace.
type ClickFilter struct {
	WorkspaceID models.WorkspaceID
	// LinkIDs is sorted. Unless it is nil, it keeps only these links, and so none if it is empty.
	LinkIDs []int64
	// TagKeys, unless it is empty, keeps the links that now have one of these tags.
	TagKeys []string
	// OnlyPeople leaves out the clicks of bots.
	OnlyPeople bool
	// OnlyLive leaves out imported clicks.
	OnlyLive bool
	// Traits must all hold.
	Traits []TraitFilter
}

// TraitFilter keeps the clicks that have one of the values. The empty value stands for an unknown one.
type TraitFilter struct {
	Trait  clickdata.Facet
	Values []string
}

// Keeps tests a click by all of the filter but its tags. It must agree with conditions.
func (f *ClickFilter) Keeps(click *clickdata.Click) bool {
	switch {
	case f.WorkspaceID != 0 && click.WorkspaceID != f.WorkspaceID:
		return false
	case f.OnlyPeople && click.IsBot:
		return false
	case f.OnlyLive && click.IsImported():
		return false
	}

	if f.LinkIDs != nil {
		if _, isListed := slices.BinarySearch(f.LinkIDs, click.LinkID); !isListed {
			return false
		}
	}
	for _, trait := range f.Traits {
		if !slices.Contains(trait.Values, click.Traits[trait.Trait]) {
			return false
		}
	}
	return true
}

// conditions writes all of the filter but its tags as SQL on the table clicks. Each condition starts with AND.
func (f *ClickFilter) conditions(values *parameters) string {
	var sql string
	if f.WorkspaceID != 0 {
		sql += " AND workspace_id = " + values.add(f.WorkspaceID)
	}
	if f.LinkIDs != nil {
		sql += " AND link_id = ANY(" + values.add(f.LinkIDs) + ")"
	}
	if f.OnlyPeople {
		sql += " AND NOT is_bot"
	}
	if f.OnlyLive {
		sql += " AND segment_offset >= 0"
	}
	for _, trait := range f.Traits {
		sql += " AND coalesce(" + facetColumns[trait.Trait] + ", '') = ANY(" + values.add(trait.Values) + ")"
	}
	return sql
}

// spanGrains lists, coarsest first, the grains whose rollups have the spans of all of a resolved filter's clicks.
// A link's quarter hours are not among them, because only its busy days have any.
func (f *ClickFilter) spanGrains() []clickdata.Grain {
	if f.LinkIDs != nil {
		return []clickdata.Grain{clickdata.Day}
	}
	return clickdata.WorkspaceGrains()
}

// resolveLinks turns a filter's tags into link ids. The resolved filter has no tags, and its LinkIDs are those links
// of the workspace that both the ids and the tags pick. Links in the trash count, and erased ones do not.
func (s *Snapshot) resolveLinks(ctx context.Context, filter ClickFilter) (ClickFilter, error) {
	if filter.LinkIDs == nil && len(filter.TagKeys) == 0 {
		return filter, nil
	}

	sql, values := filter.linksStatement()
	ids := []int64{}
	err := eachRow(ctx, s.conn, sql, values, func(row binaryRow) { ids = append(ids, row.int64(0)) })
	if err != nil {
		return ClickFilter{}, failed("find the filter's links", err)
	}

	slices.Sort(ids)
	filter.LinkIDs = slices.Compact(ids)
	filter.TagKeys = nil
	return filter, nil
}

// linksStatement selects the ids of the links that a filter with link ids or tags picks. An id may come twice.
func (f *ClickFilter) linksStatement() (string, parameters) {
	const links = `SELECT id FROM links WHERE workspace_id = $1 AND erased_at IS NULL`
	const tagIDs = `ARRAY(SELECT id FROM tags WHERE workspace_id = $1 AND caseless_key = ANY($2))`

	switch {
	case len(f.TagKeys) == 0:
		return links + ` AND id = ANY($2)`, parameters{f.WorkspaceID, f.LinkIDs}
	case f.LinkIDs != nil:
		sql := links + ` AND tag_ids && ` + tagIDs + ` AND id = ANY($3)`
		return sql, parameters{f.WorkspaceID, f.TagKeys, f.LinkIDs}
	default:
		// The table tagged_links finds a tag's links quickly, but lacks those in the trash.
		sql := links + ` AND tag_ids && ` + tagIDs + ` AND deleted_at IS NOT NULL
			UNION ALL
			SELECT link_id FROM tagged_links WHERE tag_id = ANY(` + tagIDs + `)`
		return sql, parameters{f.WorkspaceID, f.TagKeys}
	}
}
