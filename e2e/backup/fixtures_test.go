package backup_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/store/backup"
)

const (
	// firstReleasedFormat is the oldest database format that a user can have.
	firstReleasedFormat = 6
	waitingClicks       = 2
	exportPath          = "/v1/exports?format=json"
)

// fixtureFacts is what a fixture's own release said of it.
type fixtureFacts struct {
	// Key is a stored API key.
	Key string
	// WaitingLink is the id of the link whose clicks are only in the journal.
	WaitingLink string
	Answers     []answer
}

func glob(t *testing.T, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	check(t, err)
	return paths
}

func TestEachFixtureOpensAndAnswersAsItsOwnReleaseDid(t *testing.T) {
	if *newFixture != "" {
		writeFixture(t, filepath.Join("testdata", *newFixture))
		return
	}
	t.Parallel()
	fresh := withOutsideDatabase(t)
	fresh.run("new-key", "--name", "Any")
	schema := fresh.schema()
	for _, dir := range glob(t, "testdata", "database-*") {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			site := withOutsideDatabase(t)
			site.exec(string(readFile(t, filepath.Join(dir, "database.sql"))))
			// This one is taken before any migration, and so has the fixture's format.
			taken := site.backUp()
			site.checkNothingIsLeftOut(taken)
			files := append(glob(t, dir, "backup.gz"), taken)
			checkFixture(site, dir, schema)
			for _, file := range files {
				restored := withOutsideDatabase(t)
				restored.run("restore", file)
				checkFixture(restored, dir, schema)
			}
		})
	}
}

// checkNothingIsLeftOut compares a backup with Postgres's own lists, and so notices a new table or sequence even
// while it is unused.
func (site deployment) checkNothingIsLeftOut(path string) {
	file, err := backup.Open(bytes.NewReader(readFile(site.t, path)))
	check(site.t, err)
	known := slices.Concat([]string{"waypost_migrations"}, visitorTables, searchTables)
	for _, table := range file.Manifest.Tables {
		known = append(known, table.Name)
		if table.LastID != nil {
			known = append(known, table.Name+"_id_seq")
		}
	}
	all := site.text(`
		SELECT relname::text FROM pg_class
		WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'S', 'm') AND NOT relispartition`)
	for name := range strings.SplitSeq(all, "\n") {
		if !slices.Contains(known, name) {
			site.t.Errorf("a backup leaves out %s; list it in internal/store/migrations.go", name)
		}
	}
}

// checkFixture serves a fixture's database with its journal.
func checkFixture(site deployment, dir, schema string) {
	t := site.t
	var facts fixtureFacts
	check(t, json.Unmarshal(readFile(t, filepath.Join(dir, "facts.json")), &facts))
	check(t, os.MkdirAll(filepath.Join(site.dataDir, "journal"), 0o700))
	for _, path := range glob(t, dir, "*.clicks") {
		check(t, os.WriteFile(filepath.Join(site.dataDir, "journal", filepath.Base(path)), readFile(t, path), 0o600))
	}
	server := site.serve()
	server.WaitForClicks(facts.WaitingLink, waitingClicks)
	checkPopulated(t, server, facts.Answers, facts.Key)
	equal(t, "the schema", site.schema(), schema)
	equal(t, "the exit code", server.process.Terminate(), 0)
}

func TestEachFixturesExportImportsWhole(t *testing.T) {
	t.Parallel()
	for _, path := range glob(t, "testdata", "*/export.json") {
		server := withOutsideDatabase(t).serve()
		file := readFile(t, path)
		contains(t, server.Do(http.MethodPost, "/v1/imports", string(file), server.Credentials()...).Body, `"failed":0`)
		// A later release may write more fields, which these leave out.
		type export struct {
			Links []struct {
				ShortURL    string `json:"short_url"`
				Destination string `json:"destination_url"`
				Clicks      int    `json:"click_count"`
				Title       string
				Tags        []string
			}
		}
		var got, want export
		check(t, json.Unmarshal(file, &want))
		check(t, json.Unmarshal([]byte(server.Do(http.MethodGet, exportPath, "", server.Credentials()...).Body), &got))
		if len(want.Links) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave\n%+v\nin place of\n%+v", path, got, want)
		}
	}
}

// The newest versions are read from what the binary writes, so that none can rise unnoticed.
func TestEveryFormatVersionHasAFixture(t *testing.T) {
	t.Parallel()
	site := withOutsideDatabase(t)
	server := site.serve()
	server.Visit(server.MustCreate(sale).Code)
	number := func(pattern, text string) int {
		found := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
		if found == nil {
			t.Fatalf("%s finds no version in %.200q", pattern, text)
		}
		version, err := strconv.Atoi(found[len(found)-1][1])
		check(t, err)
		return version
	}
	ofDatabase := func(path string) int { return number(`waypost_migrations VALUES \((\d+)`, string(readFile(t, path))) }
	ofJournal := func(path string) int { return number(`^v(\d+)-`, filepath.Base(path)) }
	const exportVersion = `^{"format":"waypost","version":(\d+)`
	ofExport := func(path string) int { return number(exportVersion, string(readFile(t, path))) }
	ofBackup := func(path string) int {
		file, err := backup.Open(bytes.NewReader(readFile(t, path)))
		check(t, err)
		return file.Format
	}

	kinds := []struct {
		name      string
		files     string
		versionOf func(path string) int
		oldest    int
		newest    int
	}{
		{"database", "*/database.sql", ofDatabase, firstReleasedFormat, number(`(\d+)`, site.text(formatSQL))},
		{"journal", "*/*.clicks", ofJournal, 1, ofJournal(glob(t, site.dataDir, "journal/*.clicks")[0])},
		{
			"export",
			"*/export.json",
			ofExport,
			1,
			number(exportVersion, server.Do(http.MethodGet, exportPath, "", server.Credentials()...).Body),
		},
		{"backup", "*/backup.gz", ofBackup, 1, ofBackup(site.backUp())},
	}
	for _, kind := range kinds {
		kept := map[int]bool{}
		for _, path := range glob(t, "testdata", kind.files) {
			kept[kind.versionOf(path)] = true
		}
		for version := kind.oldest; version <= kind.newest; version++ {
			if !kept[version] {
				t.Errorf("%s format %d has no fixture; write one with: "+
					"go test ./e2e/backup -run EachFixtureOpens -new-fixture %[1]s-%[2]d", kind.name, version)
			}
		}
	}
}
