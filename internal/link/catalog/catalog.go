// Package catalog holds in memory what it takes to filter, count and order one workspace's links: their times of
// creation, click counts, tags and domains, and whether they are in the trash.
//
// It answers the lists for which Postgres has no index. An index on click counts would have to change with every
// click, and none can cover every combination of tags.
package catalog

import (
	"encoding/binary"
	"slices"
	"sort"
	"strconv"
)

const (
	// bytesPerLink is the memory that a link takes, apart from its group.
	bytesPerLink = 28
	// bytesPerGroup is roughly the memory of a group without its tags, and bytesPerTag what each tag adds.
	bytesPerGroup = 128
	bytesPerTag   = 16

	// erasedGroup is the group of the links that are gone. No filter matches it.
	erasedGroup = 0

	// unclickedOffset makes any time of creation a negative number.
	unclickedOffset = 1 << 62
)

// Link is what a catalog is told of a link.
type Link struct {
	ID int64
	// CreatedAt is in Unix microseconds.
	CreatedAt int64
	Group
}

// Group is what many links have in common. A filter is tested once for each group, and not for each link.
type Group struct {
	DomainID  int64
	IsTrashed bool
	TagIDs    []int64
}

// Count is a number of clicks on one link.
type Count struct {
	LinkID int64
	Clicks int64
}

// Catalog has a row for each link, in the order of their ids. It is for one goroutine at a time.
type Catalog struct {
	ids       []int64
	createdAt column
	// clickOrder has each link's clickOrderOf, from which its click count can be told.
	clickOrder column
	groupOf    []uint32
	// sortedRows is the number of rows that are known to be in order. The others were added since the last Sort.
	sortedRows int

	groups []Group
	// groupSizes has the number of links in each group.
	groupSizes []int64
	groupByKey map[string]uint32
	groupBytes int
	keyBuffer  []byte
}

// New makes an empty catalog with room for so many links.
func New(links int) *Catalog {
	return &Catalog{
		ids:        make([]int64, 0, links),
		createdAt:  column{values: make([]int64, 0, links)},
		clickOrder: column{values: make([]int64, 0, links)},
		groupOf:    make([]uint32, 0, links),
		groups:     []Group{erasedGroup: {}},
		groupSizes: []int64{erasedGroup: 0},
		groupByKey: map[string]uint32{},
	}
}

// Bytes returns roughly the memory that the catalog takes.
func (c *Catalog) Bytes() int {
	return cap(c.ids)*bytesPerLink + c.groupBytes
}

// IsWasteful reports whether most of the catalog is erased links and empty groups, which a new one would not have.
func (c *Catalog) IsWasteful() bool {
	const tolerated = 10_000
	links := len(c.ids) - int(c.groupSizes[erasedGroup])
	return len(c.ids)+len(c.groups) > 3*links+tolerated
}

// Put adds a link, or changes its group. It copies the link's tags.
// Sort must be called before the same link is put again, and before the catalog is read or given clicks.
func (c *Catalog) Put(link Link) {
	group := c.findGroup(link.Group)
	if row, isKnown := slices.BinarySearch(c.ids[:c.sortedRows], link.ID); isKnown {
		c.move(row, group)
		return
	}

	c.ids = append(c.ids, link.ID)
	c.createdAt.add(link.CreatedAt)
	c.clickOrder.add(clickOrderOf(0, link.CreatedAt))
	c.groupOf = append(c.groupOf, group)
	c.groupSizes[group]++
}

// Erase takes a link out of every list. It does nothing for a link that the catalog lacks.
func (c *Catalog) Erase(linkID int64) {
	if row, isKnown := slices.BinarySearch(c.ids[:c.sortedRows], linkID); isKnown {
		c.move(row, erasedGroup)
	}
}

func (c *Catalog) move(row int, group uint32) {
	c.groupSizes[c.groupOf[row]]--
	c.groupSizes[group]++
	c.groupOf[row] = group
}

// findGroup returns the number of a group, which it adds if it is new.
func (c *Catalog) findGroup(group Group) uint32 {
	key := binary.AppendVarint(c.keyBuffer[:0], group.DomainID)
	key = strconv.AppendBool(key, group.IsTrashed)
	for _, tagID := range group.TagIDs {
		key = binary.AppendVarint(key, tagID)
	}
	c.keyBuffer = key

	if number, isKnown := c.groupByKey[string(key)]; isKnown {
		return number
	}
	number := uint32(len(c.groups))
	group.TagIDs = slices.Clone(group.TagIDs)
	c.groups = append(c.groups, group)
	c.groupSizes = append(c.groupSizes, 0)
	c.groupByKey[string(key)] = number
	c.groupBytes += bytesPerGroup + bytesPerTag*len(group.TagIDs)
	return number
}

// Sort puts the rows in order. That takes no time if the links were added by rising id.
func (c *Catalog) Sort() {
	if !slices.IsSorted(c.ids[max(c.sortedRows-1, 0):]) {
		sort.Sort(rowsByID{c})
		c.createdAt.forgetBounds()
		c.clickOrder.forgetBounds()
	}
	c.sortedRows = len(c.ids)
}

// rowsByID sorts all of a catalog's columns together.
type rowsByID struct{ *Catalog }

func (r rowsByID) Len() int           { return len(r.ids) }
func (r rowsByID) Less(i, j int) bool { return r.ids[i] < r.ids[j] }

func (r rowsByID) Swap(i, j int) {
	r.ids[i], r.ids[j] = r.ids[j], r.ids[i]
	r.createdAt.values[i], r.createdAt.values[j] = r.createdAt.values[j], r.createdAt.values[i]
	r.clickOrder.values[i], r.clickOrder.values[j] = r.clickOrder.values[j], r.clickOrder.values[i]
	r.groupOf[i], r.groupOf[j] = r.groupOf[j], r.groupOf[i]
}

// clickOrderOf returns the number by which a link is ordered by clicks. Links without clicks come lowest, and by age.
func clickOrderOf(clicks, createdAt int64) int64 {
	if clicks > 0 {
		return clicks
	}
	return createdAt - unclickedOffset
}

// SetClicks replaces some links' click counts.
func (c *Catalog) SetClicks(counts []Count) { c.eachRow(counts, c.setClicks) }

// AddClicks adds to some links' click counts. A link may be listed several times.
func (c *Catalog) AddClicks(counts []Count) {
	c.eachRow(counts, func(row int, clicks int64) { c.setClicks(row, c.clicksOf(row)+clicks) })
}

// SubtractClicks undoes AddClicks.
func (c *Catalog) SubtractClicks(counts []Count) {
	c.eachRow(counts, func(row int, clicks int64) { c.setClicks(row, c.clicksOf(row)-clicks) })
}

func (c *Catalog) clicksOf(row int) int64 { return max(c.clickOrder.values[row], 0) }

func (c *Catalog) setClicks(row int, clicks int64) {
	c.clickOrder.set(row, clickOrderOf(clicks, c.createdAt.values[row]))
}

// eachRow calls visit for each count whose link the catalog has.
func (c *Catalog) eachRow(counts []Count, visit func(row int, clicks int64)) {
	row := 0
	for _, count := range counts {
		var isKnown bool
		row, isKnown = c.findRow(count.LinkID, row)
		if isKnown {
			visit(row, count.Clicks)
		}
	}
}

// findRow searches for a link as slices.BinarySearch does. It is quicker if the link comes soon after the row near.
func (c *Catalog) findRow(linkID int64, near int) (int, bool) {
	const nearRows = 128
	end := near + nearRows
	if end >= len(c.ids) || linkID < c.ids[near] || linkID > c.ids[end] {
		return slices.BinarySearch(c.ids, linkID)
	}

	row := near
	for c.ids[row] < linkID {
		row++
	}
	return row, c.ids[row] == linkID
}
