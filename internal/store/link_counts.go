package store

import (
	"context"
	"slices"
	"time"
)

// linkCounts gathers what a transaction changes in the numbers of links in its workspace and under each tag,
// and in the rows of tagged_links. They are then written once, with the commit.
type linkCounts struct {
	// links and trashed are the changes in the workspace's numbers of links outside and inside the trash.
	links   int64
	trashed int64
	// byTag has the changes for each tag, by its id.
	byTag     map[int64]*tagCounts
	hasErased bool
	// tagged and untagged are the rows to add to tagged_links, and to delete from it.
	tagged   []taggedLink
	untagged []taggedLink
}

// taggedLink is a row of tagged_links, which has one for each tag of each link outside the trash.
type taggedLink struct {
	tagID int64
	link  *Link
}

// tagCounts is the change in a tag's numbers of links outside and inside the trash, and of their earlier versions.
type tagCounts struct {
	links    int64
	trashed  int64
	versions int64
}

// add counts a new link, or a link as a change leaves it.
func (c *linkCounts) add(link *Link) {
	c.count(link, 1)
	c.tagged = appendTaggedLinks(c.tagged, link)
}

// remove takes out a link as it was before a change, and counts it as an earlier version.
func (c *linkCounts) remove(link *Link) {
	c.count(link, -1)
	c.untagged = appendTaggedLinks(c.untagged, link)
	for _, tagID := range link.TagIDs {
		c.ofTag(tagID).versions++
	}
}

// erase takes out a link that is erased.
func (c *linkCounts) erase(link *Link) {
	c.count(link, -1)
	c.untagged = appendTaggedLinks(c.untagged, link)
	c.hasErased = true
}

// eraseVersions takes out some erased versions that had a tag.
func (c *linkCounts) eraseVersions(tagID, versions int64) {
	c.ofTag(tagID).versions -= versions
	c.hasErased = true
}

func (c *linkCounts) count(link *Link, change int64) {
	if link.DeletedAt != nil {
		c.trashed += change
		for _, tagID := range link.TagIDs {
			c.ofTag(tagID).trashed += change
		}
		return
	}

	c.links += change
	for _, tagID := range link.TagIDs {
		c.ofTag(tagID).links += change
	}
}

func (c *linkCounts) ofTag(tagID int64) *tagCounts {
	if c.byTag == nil {
		c.byTag = map[int64]*tagCounts{}
	}
	if c.byTag[tagID] == nil {
		c.byTag[tagID] = &tagCounts{}
	}
	return c.byTag[tagID]
}

func appendTaggedLinks(rows []taggedLink, link *Link) []taggedLink {
	if link.DeletedAt != nil {
		return rows
	}
	for _, tagID := range link.TagIDs {
		rows = append(rows, taggedLink{tagID: tagID, link: link})
	}
	return rows
}

// dropUnchangedTags leaves a row of tagged_links alone if it would be deleted and added again.
func (c *linkCounts) dropUnchangedTags() {
	if len(c.tagged) == 0 || len(c.untagged) == 0 {
		return
	}
	type rowKey struct{ tagID, linkID int64 }
	added := map[rowKey]int{}
	for _, row := range c.tagged {
		added[rowKey{row.tagID, row.link.ID}]++
	}
	for _, row := range c.untagged {
		added[rowKey{row.tagID, row.link.ID}]--
	}

	isUnchanged := func(row taggedLink) bool { return added[rowKey{row.tagID, row.link.ID}] == 0 }
	c.tagged = slices.DeleteFunc(c.tagged, isUnchanged)
	c.untagged = slices.DeleteFunc(c.untagged, isUnchanged)
}

// queueLinkCounts queues the writes for all that the transaction's linkCounts has gathered.
func (w *LinkWriter) queueLinkCounts() {
	changes := &w.counts
	if changes.links != 0 || changes.trashed != 0 {
		w.writes.Queue(`
			UPDATE workspaces SET link_count = link_count + $1, trash_count = trash_count + $2 WHERE id = $3`,
			changes.links, changes.trashed, w.workspaceID)
	}

	changes.dropUnchangedTags()
	if len(changes.untagged) > 0 {
		// The rows are deleted by ctid, so that each is one probe whatever the table's size was when the plan was made.
		w.writes.Queue(`
			DELETE FROM tagged_links WHERE ctid = ANY(ARRAY(
				SELECT (
					SELECT ctid FROM tagged_links WHERE tag_id = old.tag AND created_at = old.at AND link_id = old.link
				)
				FROM unnest($1::bigint[], $2::timestamptz[], $3::bigint[]) AS old (tag, at, link)
			))`,
			taggedLinkArrays(changes.untagged)...)
	}
	if len(changes.tagged) > 0 {
		w.writes.Queue(`
			INSERT INTO tagged_links (tag_id, created_at, link_id)
			VALUES (unnest($1::bigint[]), unnest($2::timestamptz[]), unnest($3::bigint[]))`,
			taggedLinkArrays(changes.tagged)...)
	}

	if len(changes.byTag) > 0 {
		w.queueTagCounts()
	}
}

// queueTagCounts also deletes the tags that an erasure has left on no link and in no earlier version.
func (w *LinkWriter) queueTagCounts() {
	tagIDs, differences := sortedColumns(w.counts.byTag)
	w.writes.Queue(`
		UPDATE tags SET
			link_count = link_count + changed.links, trash_count = trash_count + changed.trashed,
			version_count = version_count + changed.versions
		FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[]) AS changed (id, links, trashed, versions)
		WHERE tags.id = changed.id AND tags.id = ANY($1)`,
		tagIDs,
		column(differences, func(by *tagCounts) int64 { return by.links }),
		column(differences, func(by *tagCounts) int64 { return by.trashed }),
		column(differences, func(by *tagCounts) int64 { return by.versions }))

	if w.counts.hasErased {
		w.writes.Queue(`
			DELETE FROM tags WHERE id = ANY($1) AND link_count = 0 AND trash_count = 0 AND version_count = 0`,
			tagIDs)
	}
}

func taggedLinkArrays(rows []taggedLink) parameters {
	return parameters{
		column(rows, func(row taggedLink) int64 { return row.tagID }),
		column(rows, func(row taggedLink) time.Time { return row.link.CreatedAt }),
		column(rows, func(row taggedLink) int64 { return row.link.ID }),
	}
}

// LinkTotals are a workspace's numbers of links outside and inside the trash.
type LinkTotals struct {
	LinkCount  int64
	TrashCount int64
}

// LinkTotals reads the workspace's totals as they were before this transaction.
func (w *LinkWriter) LinkTotals(ctx context.Context) (LinkTotals, error) {
	var totals LinkTotals
	err := w.conn.NewRaw(`SELECT link_count, trash_count FROM workspaces WHERE id = ?`, w.workspaceID).
		Scan(ctx, &totals)
	return totals, failed("count a workspace's links", err)
}
