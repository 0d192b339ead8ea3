package store

import (
	"testing"

	"github.com/uptrace/bun"
)

// The statistics of a new database know nothing of its links, as in the first minute after an import.
func TestATagOrARareSearchLeadsStraightToItsLinksWithoutStatistics(t *testing.T) {
	t.Parallel()
	c := newCountedLinks(t)
	var tag Tag
	c.write(func(w *LinkWriter) error {
		tags, err := w.EnsureTags(t.Context(), []Tag{{Name: "tag", CaselessKey: "tag"}})
		tag = tags["tag"]
		return err
	})
	c.add(2000, func(link *Link) { link.TagIDs = []int64{tag.ID} })

	candidates := idsOf(c.links[:10])
	for name, filter := range map[string]LinkFilter{
		"tag":    {TagsAll: []Tag{tag}},
		"search": {Search: Search{Key: "example", candidates: candidates, hasCandidates: true}},
	} {
		filter.WorkspaceID = c.workspaceID
		c.check(c.store.inTransaction(t.Context(), func(conn bun.Conn) error {
			_, err := conn.ExecContext(t.Context(), beginExportSQL)
			c.check(err)
			scansByAge := func() int {
				var scans int
				const query = `SELECT pg_stat_get_xact_numscans('links_by_age'::regclass)`
				c.check(conn.NewRaw(query).Scan(t.Context(), &scans))
				return scans
			}

			before := scansByAge()
			page, err := c.store.readExportPage(t.Context(), conn, LinkScan{Filter: filter, Limit: 1000})
			if len(page.Links) == 0 || scansByAge() != before {
				t.Errorf("the %s gave %d links, or read all links by age", name, len(page.Links))
			}
			return err
		}))
	}
}
