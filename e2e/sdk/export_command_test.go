package sdk

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/waypost/waypost/client"
)

// wantExports runs export with the arguments of each case, and compares the matches of the pattern with its list.
func (w *waypost) wantExports(pattern string, cases map[string]string) {
	w.t.Helper()
	for arguments, want := range cases {
		var found []string
		exported := w.output(strings.Fields("export " + arguments)...)
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(exported, -1) {
			found = append(found, match[1])
		}
		slices.Sort(found)
		equal(w.t, "export "+arguments, strings.Join(found, " "), want)
	}
}

func TestEveryFilterOfExportPicksItsLinksOrClicks(t *testing.T) {
	w := start(t)
	w.command("import", "-", "--register-domains", "--tag-separator=pipe").withInput(`url,code,domain,tags,created_at
https://example.com/a,a,,"x,y|z",2026-03-01T00:00:00Z
https://example.com/b,b,,z,2026-03-02T00:00:00Z
https://example.com/c,c,one.example,,2026-03-03T00:00:00Z`).start().wantExit(0)
	must(w.sdk.DeleteLink(w.ctx, client.LinkRef{ID: w.link("d").ID}))(t)
	w.wantExports(`https://example\.com/(\w)`, map[string]string{
		"":                                 "a b c",
		"--format json --not-broken":       "a b c",
		"--broken":                         "",
		"--trash":                          "d",
		"--tag z --tag x,y":                "a",
		"--tags-any z --tags-any x,y":      "a b",
		"--tags-none x,y":                  "b c",
		"--search com/b":                   "b",
		"--domain one.example":             "c",
		"--destination " + somewhere + "a": "a",
		"--created-after 2026-03-01T12:00 --created-before 2026-03-03T08:00 --zone Asia/Tokyo": "b",
	})

	w.command("import", "--clicks", "-").withInput(`short_url,clicked_at,country,user_agent
` + w.URL + `/a,2026-04-01T10:00:00Z,DE,
` + w.URL + `/b,2026-04-02T10:00:00Z,,
one.example/c,2026-04-03T10:00:00Z,FR,curl/8.5.0`).start().wantExit(0)
	id := must(w.sdk.LinkByCode(w.ctx, "", "b"))(t).ID
	w.wantExports(`2026-04-0(\d)T`, map[string]string{
		"--clicks":              "1 2 3",
		"--clicks --no-bots":    "1 2",
		"--clicks a --id " + id: "1 2",
		"--clicks --tag x,y":    "1",
		"--clicks --where country=FR --where country=":             "2 3",
		"--clicks --where link=" + id:                              "2",
		"--clicks --format json --from 2026-04-02 --to 2026-04-03": "2",
	})

	for arguments, cause := range map[string]string{
		"--clicks --search x":   "--search picks links",
		"--no-bots":             "needs --clicks",
		"links.csv":             "--output",
		"--bom --format json":   "--bom is for CSV",
		"--broken --not-broken": "not both",
		"--clicks --from soon":  "--from",
	} {
		w.command(strings.Fields("export "+arguments)...).start().wantExit(2, cause)
	}
}

func TestParquetIsOnlyForClicksAndNotForATerminalOrAnImport(t *testing.T) {
	w := start(t)
	w.link("a")
	w.command("import", "-", "--clicks").withInput("code,clicked_at\na,2026-04-01T10:00:00Z").start().wantExit(0)

	file := filepath.Join(t.TempDir(), "clicks.parquet")
	w.output("export", "--clicks", "--output", file)
	content := must(os.ReadFile(file))(t)
	equal(t, "the format by the name", string(content[:4]), "PAR1")
	wantFile(t, file, w.output("export", "--clicks", "--format", "parquet"))
	w.command("export", "--clicks", "--format", "parquet", "--url", w.failing(losses[1])).start().wantExit(4)

	w.command("import", "--clicks", file).start().wantExit(2, "does not import")
	w.command("export", "--format", "parquet").start().wantExit(2, "Parquet is for clicks")
	w.command("export", "--clicks", "--format", "parquet", "--bom").start().wantExit(2, "--bom is for CSV")
	terminal, screen := openTerminal(t)
	c := w.command("export", "--clicks", "--format", "parquet")
	c.Stdout = terminal
	c.start().wantExit(2, "not text")
	equal(t, "on the terminal", screen(), "")
}

func TestExportWritesAWholeFileOrNoneAndCannotSteerATerminal(t *testing.T) {
	w := start(t)
	must(w.sdk.CreateLink(w.ctx, client.NewLink{DestinationURL: somewhere, Title: "\u202eturned"}))(t)
	file := newFile(t, "as it was")
	w.command("export", "--url", w.failing(losses[1])).start().wantExit(4, "broke off")
	w.command("export", "--output", file, "--url", w.failing(losses[1])).start().wantExit(4, "was not written")
	wantFile(t, file, "as it was")
	equal(t, "standard output", w.output("export", "--bom", "--output", file), "")
	wantFile(t, file, "\ufeff"+w.output("export"))

	file = filepath.Join(t.TempDir(), "links.json")
	w.output("export", "-o", file)
	equal(t, "the format by the name", string(must(os.ReadFile(file))(t)[:1]), "{")
	w.command("import", file, "--json").start().wantExit(0).wantCounts(0, 1, 0)

	terminal, screen := openTerminal(t)
	c := w.command("export")
	c.Stdout = terminal
	c.start().wantExit(0)
	contains(t, screen(), `\u202eturned`)
}
