package store

import (
	"maps"
	"slices"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
)

type taggedLink struct {
	bun.BaseModel `bun:"table:tagged_links"`

	TagID     int64
	CreatedAt time.Time
	LinkID    int64
}

// tally gathers what a transaction changes in the tables derived from links:
// tagged_links, and the counts of workspaces and tags.
type tally struct {
	links, trashed int64
	linksByTag     map[int64]int64
	tagged         []taggedLink
}

func (t *tally) add(link *Link) {
	t.count(link, 1)
	if link.DeletedAt == nil {
		for _, tagID := range link.TagIDs {
			t.tagged = append(t.tagged, taggedLink{TagID: tagID, CreatedAt: link.CreatedAt, LinkID: link.ID})
		}
	}
}

func (t *tally) count(link *Link, change int64) {
	if link.DeletedAt != nil {
		t.trashed += change
		return
	}
	t.links += change
	for _, tagID := range link.TagIDs {
		if t.linksByTag == nil {
			t.linksByTag = map[int64]int64{}
		}
		t.linksByTag[tagID] += change
	}
}

func (w *LinkWriter) untally(link *Link) {
	w.tally.count(link, -1)
	w.queue(w.conn.NewRaw(`DELETE FROM tagged_links WHERE tag_id = ANY(?) AND created_at = ? AND link_id = ?`,
		pgdialect.Array(link.TagIDs), link.CreatedAt, link.ID))
}

func (w *LinkWriter) queueTally() {
	t := &w.tally
	if t.links != 0 || t.trashed != 0 {
		w.queue(w.conn.NewRaw(`UPDATE workspaces SET link_count = link_count + ?, trash_count = trash_count + ? WHERE id = ?`,
			t.links, t.trashed, w.workspaceID))
	}
	if len(t.tagged) > 0 {
		w.queue(w.conn.NewInsert().Model(&t.tagged))
	}
	if len(t.linksByTag) > 0 {
		tagIDs, changes := sortedColumns(t.linksByTag)
		w.queue(w.conn.NewRaw(`
			UPDATE tags SET link_count = link_count + changed.by
			FROM unnest(?::bigint[], ?::bigint[]) AS changed (id, by) WHERE tags.id = changed.id`, pgdialect.Array(tagIDs), pgdialect.Array(changes)))
	}
}

func sortedColumns(byID map[int64]int64) (ids, values []int64) {
	ids = slices.Sorted(maps.Keys(byID))
	values = make([]int64, len(ids))
	for i, id := range ids {
		values[i] = byID[id]
	}
	return ids, values
}
