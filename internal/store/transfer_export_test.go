package store_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

// addVariedLinks adds links that differ in all that an export holds, and returns three tags that some of them have.
// The later a link is added, the older it is. The first 200 hold more text than a page of an export takes.
func addVariedLinks(t *testing.T, db *store.Store) []store.Tag {
	t.Helper()
	tags := []store.Tag{{Name: "A", CaselessKey: "a"}, {Name: "B", CaselessKey: "b"}, {Name: "C", CaselessKey: "c"}}
	err := db.WriteLinks(t.Context(), store.DefaultWorkspace, store.Needs{}, func(tx *store.LinkWriter) error {
		stored, err := tx.EnsureTags(t.Context(), tags)
		if err != nil {
			return err
		}
		for i, tag := range tags {
			tags[i] = stored[tag.CaselessKey]
		}

		for i := range 400 {
			code := fmt.Sprint("code", i)
			link := &store.Link{DomainID: store.DefaultDomain, Code: code, FoldedCode: code, IsCustom: i%2 == 0}
			link.DestinationURL = "https://example.com/"
			link.CreatedAt = time.Unix(int64(1e9-i/2), 0)
			link.Clicks = int64(i % 7)
			for _, tag := range tags[i%4:] {
				link.TagIDs = append(link.TagIDs, tag.ID)
			}
			if i < 200 {
				link.DestinationURL += strings.Repeat("a", 30_000)
			}
			if i%5 == 0 {
				link.Title = &code
				link.FormerCodes = []string{"newer" + code, "older" + code}
			}
			if i%10 < 2 {
				link.Behaviour.MaxClicks = new(1000)
				link.UsedClicks = int64(i)
			}
			if i%11 == 0 {
				link.DeletedAt = &link.CreatedAt
			}
			tx.Add(link)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return tags
}

// exportAll reads all pages of an export, and counts them.
func exportAll(t *testing.T, db *store.Store, scan store.LinkScan) ([]store.Link, int) {
	t.Helper()
	var links []store.Link
	for pages := 1; ; pages++ {
		page, err := db.ExportLinks(t.Context(), scan)
		if err != nil {
			t.Fatal(err)
		}
		links = append(links, page.Links...)
		if page.IsLast {
			return links, pages
		}
		last := links[len(links)-1]
		scan.From = &cursor.Link{CreatedAt: last.CreatedAt, ID: last.ID}
	}
}

// exportedFields leaves out the fields that an export lacks, and the differences that mean nothing.
func exportedFields(link store.Link) store.Link {
	link.Version = 0
	link.UpdatedAt = time.Time{}
	link.FoldedCode = ""
	link.CreatedAt = link.CreatedAt.UTC()
	if link.DeletedAt != nil {
		link.DeletedAt = new(link.DeletedAt.UTC())
	}
	link.TagIDs = append([]int64{}, link.TagIDs...)
	link.TagNames = append([]string{}, link.TagNames...)
	return link
}

func TestAnExportHasTheLinksOfAListInPagesOfBoundedSize(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	tags := addVariedLinks(t, db)

	for name, test := range map[string]struct {
		filter store.LinkFilter
		pages  int
	}{
		"all":      {store.LinkFilter{}, 2},
		"one tag":  {store.LinkFilter{TagsAll: tags[:1]}, 1},
		"two tags": {store.LinkFilter{TagsAny: tags[:2]}, 1},
		"trash":    {store.LinkFilter{Deleted: true}, 1},
		"search":   {store.LinkFilter{Search: store.Search{Key: "oldercode3"}}, 1},
	} {
		test.filter.WorkspaceID = store.DefaultWorkspace
		scan := store.LinkScan{Filter: test.filter, Limit: 1000}
		listed, err := db.ScanLinks(t.Context(), scan)
		if err != nil {
			t.Fatal(err)
		}
		exported, pages := exportAll(t, db, scan)
		if len(listed) == 0 || len(exported) != len(listed) || pages != test.pages {
			t.Fatalf("%s: %d links were exported in %d pages, and %d listed", name, len(exported), pages, len(listed))
		}
		for i, link := range listed {
			if !reflect.DeepEqual(exportedFields(exported[i]), exportedFields(*link)) {
				t.Fatalf("%s: the export differs at %s", name, link.Code)
			}
		}
	}
}
