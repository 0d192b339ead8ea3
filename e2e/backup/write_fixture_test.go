package backup_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/waypost/waypost/internal/store/managed"
)

var newFixture = flag.String(
	"new-fixture",
	"",
	"write the folder of this name under testdata first, with the binary under test",
)

// dumpNoise matches comments, blank lines and psql's own commands.
var dumpNoise = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|)\n`)

// dump returns the database as SQL.
func (site deployment) dump() []byte {
	bin, err := managed.Locate(site.t.Context())
	check(site.t, err)
	pgDump := filepath.Join(bin, "pg_dump")
	command := exec.CommandContext(site.t.Context(), pgDump, "--inserts", "--no-owner", "--no-comments", site.url)
	dump, err := command.Output()
	check(site.t, err)
	return dumpNoise.ReplaceAll(dump, nil)
}

// writeFixture keeps what a release leaves behind when it is killed with clicks in its journal, and what it then answers.
func writeFixture(t *testing.T, dir string) {
	check(t, os.Mkdir(dir, 0o755))
	keep := func(name string, content []byte) { check(t, os.WriteFile(filepath.Join(dir, name), content, 0o644)) }
	site := withOutsideDatabase(t)
	server := site.serve()
	facts := fixtureFacts{Key: populate(t, server)}
	waiting := server.MustCreate(object{"destinationUrl": somewhere + "waiting", "code": "waiting"})
	facts.WaitingLink = waiting.ID
	// A start seals what is there.
	server.process.Restart()
	site.waitFor(
		"the clicks are sealed",
		`SELECT count(DISTINCT position) = 1 FROM logs WHERE name IN ('clicks', 'sealed')`,
	)
	server.Visit("größe")
	server.WaitForClicks(server.Create(sale).Link.ID, 4)

	release := site.hold(`SELECT FROM logs WHERE name = 'clicks' FOR UPDATE`)
	for range waitingClicks {
		server.Visit(waiting.Code+"?utm_source=journal", "Referer", "https://late.example/")
	}
	server.process.Kill()
	release()
	for _, path := range glob(t, site.dataDir, "journal/*.clicks") {
		// The file is longer than its records, of which the last may end in a few zeros.
		keep(filepath.Base(path), append(bytes.TrimRight(readFile(t, path), "\x00"), make([]byte, 16)...))
	}
	keep("database.sql", site.dump())
	site.run("backup", filepath.Join(dir, "backup.gz"))

	server.process.Restart()
	server.WaitForClicks(waiting.ID, waitingClicks)
	facts.Answers = answersOf(t, server)
	keep("export.json", []byte(server.Do(http.MethodGet, exportPath, "", server.Credentials()...).Body))
	text, err := json.MarshalIndent(facts, "", "\t")
	check(t, err)
	keep("facts.json", append(text, '\n'))
}
