package admin_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/proctest"
)

// takeExport waits for the one export in the tray to be saved, and removes it from there and from the folder.
func (b *tab) takeExport(folder string) []byte {
	b.t.Helper()
	b.expectWords("#tray strong", "Exported")
	name, _, _ := strings.Cut(run(b, chromedp.Evaluate[string](element("#tray .hint")+".textContent")), ",")
	b.evaluate(element("#tray button") + "?.click()") // It also goes by itself.
	content := downloaded(b.t, folder, name)
	if err := os.Remove(filepath.Join(folder, name)); err != nil {
		b.t.Fatal(err)
	}
	b.expectCount(".tray-item", 0)
	return content
}

func (b *tab) expectExportedColumn(folder, name string, want ...string) {
	b.t.Helper()
	content, hasMark := bytes.CutPrefix(b.takeExport(folder), []byte("\ufeff"))
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil || !hasMark || len(rows) == 0 || !slices.Contains(rows[0], name) {
		b.t.Fatalf("want CSV with a byte-order mark and the column %s, got %q: %v", name, content, err)
	}
	var got []string
	for _, row := range rows[1:] {
		got = append(got, row[slices.Index(rows[0], name)])
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("the column %s has %q, want %q", name, got, want)
	}
}

func TestAViewerExportsWhatAPageShowsButNeverHalfOfItAndCannotImport(t *testing.T) {
	t.Parallel()
	s := startServer(t, proctest.Options{})
	s.create(link{Code: "sale", Tags: []string{"a&b"}}, link{Code: "menu"}, link{Code: "gone", Tags: []string{"a&b"}})
	links, now := s.links(), time.Now()
	s.api.Delete(apitest.Object{"id": links[2].ID})
	s.seed(
		past{N: 2, Code: "sale", At: now, Country: "DE"},
		past{N: 1, Code: "sale", At: now, Country: "FR"},
		past{
			N:       1,
			Code:    "sale",
			At:      now,
			Country: "DE",
			City:    "Bonn",
		},
		past{N: 1, Code: "sale", At: now, Country: "DE", Bot: true},
		past{
			N:       1,
			Code:    "sale",
			At:      now.AddDate(0, 0, -10),
			Country: "DE",
		},
		past{N: 1, Code: "menu", At: now, Country: "DE"},
	)
	proxy := startLastLineProxy(t, s)
	b := signedIn(t, proxy.url, s.scopedKey("Viewer", "LINKS_READ", "STATS_READ"))
	b.failingRequests = true
	folder := b.allowDownloads()
	export := func(address, shows, text, button string) {
		t.Helper()
		b.evaluate(`goappNav("/admin/` + address + `")`)
		b.expectText(shows, text)
		b.click(button)
		proxy.deliver <- true
		b.click("dialog .primary")
	}

	export("?tag=a%26b", ".link .short-link bdi", "sale", "#export-links")
	b.expectExportedColumn(folder, "code", "sale")
	export("trash", ".link .short-link bdi", "gone", "#export-links")
	b.expectExportedColumn(folder, "code", "gone")
	export("links/"+links[0].ID+"?period=7d&country=DE&city=", "#clicks .figure", "2", "#export-clicks")
	b.expectExportedColumn(folder, "country", "DE", "DE")

	b.click("#export-clicks")
	b.click(`dialog input[value="parquet"]`)
	proxy.deliver <- true
	b.click("dialog .primary")
	if content := b.takeExport(folder); !bytes.HasPrefix(content, []byte("PAR1")) {
		t.Errorf("the Parquet file is %q", content)
	}

	dropped := b.writeFile("links.txt", "https://example.com/\n")
	b.dragOver(dropped)
	b.drag(dropped, input.DispatchDragEventTypeDrop)
	b.click(`.top-bar [href="/admin/tags"]`)
	b.click(`.manage-menus [href="/admin/import"]`)
	b.expectWords("#import", "does not allow importing")
	b.expectCount("#import-file, #drop-sign", 0)

	b.click("#export-links-json")
	b.expectText("#tray strong", "Exporting links…")
	proxy.deliver <- false
	b.expectText("#tray strong", "No links were saved")
	newInspector(b).inspect("export-failed")
	if saved, err := os.ReadDir(folder); len(saved) > 0 || err != nil {
		t.Fatalf("a broken export left %v: %v", saved, err)
	}
	proxy.deliver <- true
	b.click("#tray button")
	var file struct{ Links []struct{ Code string } }
	err := json.Unmarshal(b.takeExport(folder), &file)
	if err != nil || len(file.Links) != 2 || file.Links[1].Code != "menu" {
		t.Errorf("the JSON has %+v: %v", file, err)
	}
}
