package catalog

import (
	"math"
	"slices"
	"time"
)

// Filter picks links. All of its parts must hold, and an empty part always does.
type Filter struct {
	// IsTrashed picks the links in the trash, instead of the others.
	IsTrashed     bool
	DomainID      int64
	TagsAll       []int64
	TagsAny       []int64
	TagsNone      []int64
	CreatedAfter  *time.Time
	CreatedBefore *time.Time
}

func (f *Filter) matches(group *Group) bool {
	if group.IsTrashed != f.IsTrashed {
		return false
	}
	if f.DomainID != 0 && group.DomainID != f.DomainID {
		return false
	}

	has := func(tagID int64) bool { return slices.Contains(group.TagIDs, tagID) }
	lacks := func(tagID int64) bool { return !has(tagID) }
	if slices.ContainsFunc(f.TagsAll, lacks) || slices.ContainsFunc(f.TagsNone, has) {
		return false
	}
	return len(f.TagsAny) == 0 || slices.ContainsFunc(f.TagsAny, has)
}

// Selection is the links of a catalog that a filter picks. It is valid until the catalog changes.
type Selection struct {
	catalog *Catalog
	// isPicked has 1 for each group that matches, and 0 for the others. Loops use it in sums, which need no branch.
	isPicked []uint8
	// inGroups is the number of links in those groups, whenever they were created.
	inGroups int64
	// The links were created between these times, which are exclusive.
	after  int64
	before int64
}

// Select applies a filter.
func (c *Catalog) Select(filter Filter) *Selection {
	s := &Selection{catalog: c, isPicked: make([]uint8, len(c.groups)), after: math.MinInt64, before: math.MaxInt64}
	for number := erasedGroup + 1; number < len(c.groups); number++ {
		if filter.matches(&c.groups[number]) {
			s.isPicked[number] = 1
			s.inGroups += c.groupSizes[number]
		}
	}

	if filter.CreatedAfter != nil {
		s.after = filter.CreatedAfter.UnixMicro()
	}
	if filter.CreatedBefore != nil {
		s.before = filter.CreatedBefore.UnixMicro()
	}
	return s
}

// Count returns the number of links.
func (s *Selection) Count() int64 {
	if s.after == math.MinInt64 && s.before == math.MaxInt64 {
		return s.inGroups
	}

	var count int64
	createdAt := &s.catalog.createdAt
	for block := range createdAt.blocks {
		if !s.mayHaveDatesIn(block) {
			continue
		}
		first, end := createdAt.rowsOf(block)
		for row := first; row < end; row++ {
			if s.hasDateOf(row) {
				count += int64(s.isPicked[s.catalog.groupOf[row]])
			}
		}
	}
	return count
}

func (s *Selection) mayHaveDatesIn(block int) bool {
	created := s.catalog.createdAt.boundsOf(block)
	return created.greatest > s.after && created.least < s.before
}

func (s *Selection) hasDateOf(row int) bool {
	createdAt := s.catalog.createdAt.values[row]
	return createdAt > s.after && createdAt < s.before
}
