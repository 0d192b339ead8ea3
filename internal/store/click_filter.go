package store

import (
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/scan"
	"github.com/waypost/waypost/models"
)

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
	Traits []clickdata.TraitFilter
}

// Keeps tests a click by all of the filter but its tags. It must agree with conditions and with scan.Filter.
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
		sql += " AND coalesce(" + traitColumns[trait.Trait] + ", '') = ANY(" + values.add(trait.Values) + ")"
	}
	return sql
}

// forBlocks returns the filter as the blocks take it, but without its links and tags.
func (f *ClickFilter) forBlocks(times clickdata.Range) scan.Filter {
	return scan.Filter{
		WorkspaceID: f.WorkspaceID,
		Times:       times,
		OnlyPeople:  f.OnlyPeople,
		OnlyLive:    f.OnlyLive,
		Traits:      f.Traits,
	}
}

// resolve turns all of a filter into one for blocks. It keeps those links of the workspace that both the ids and the
// tags pick. Links in the trash count, and erased ones do not, even while their clicks are still stored.
func (s *Snapshot) resolve(ctx context.Context, filter ClickFilter, times clickdata.Range) (scan.Filter, error) {
	resolved, err := s.resolveIDs(ctx, filter, times)
	if err != nil {
		return scan.Filter{}, err
	}

	if len(filter.TagKeys) > 0 {
		tagged, err := s.linksWithAnyTag(ctx, filter.WorkspaceID, filter.TagKeys)
		if err != nil {
			return scan.Filter{}, failed("find the tags' links", err)
		}
		if resolved.Links != nil {
			tagged.InPlaceIntersection(resolved.Links)
		}
		resolved.Links = tagged
	}

	if filter.LinkIDs != nil {
		// None of those links is erased.
		return resolved, nil
	}
	const erasedSQL = `SELECT link_id FROM erasures WHERE is_pending AND workspace_id = $1`
	erased, err := s.readLinkSet(ctx, filter.WorkspaceID, erasedSQL, parameters{filter.WorkspaceID})
	if err != nil {
		return scan.Filter{}, failed("find the erased links", err)
	}
	if erased.Any() {
		resolved.Hidden = erased
	}
	return resolved, nil
}

// resolveIDs turns a filter without its tags into one for blocks. A filter with link ids must have a workspace.
func (s *Snapshot) resolveIDs(ctx context.Context, filter ClickFilter, times clickdata.Range) (scan.Filter, error) {
	resolved := filter.forBlocks(times)
	if filter.LinkIDs == nil {
		return resolved, nil
	}

	const sql = `SELECT id FROM links WHERE workspace_id = $1 AND erased_at IS NULL AND id = ANY($2)`
	var err error
	resolved.Links, err = s.readLinkSet(ctx, filter.WorkspaceID, sql, parameters{filter.WorkspaceID, filter.LinkIDs})
	return resolved, failed("find the filter's links", err)
}

// readLinkSet returns the links whose ids a statement selects.
func (s *Snapshot) readLinkSet(
	ctx context.Context, workspaceID models.WorkspaceID, sql string, values parameters,
) (*bitset.BitSet, error) {
	const idsPerMark = 1 << 12
	numbers := s.blocks.Links(workspaceID)
	set := &bitset.BitSet{}

	var ids []int64
	err := eachRow(ctx, s.conn, sql, values, func(row binaryRow) {
		ids = append(ids, row.int64(0))
		if len(ids) == idsPerMark {
			numbers.Mark(set, ids, true)
			ids = ids[:0]
		}
	})
	numbers.Mark(set, ids, true)
	return set, err
}

// readIDs returns the only column of a statement, which is a bigint.
func (s *Snapshot) readIDs(ctx context.Context, sql string, values parameters) ([]int64, error) {
	var ids []int64
	err := eachRow(ctx, s.conn, sql, values, func(row binaryRow) { ids = append(ids, row.int64(0)) })
	return ids, err
}
