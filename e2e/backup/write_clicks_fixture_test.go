package backup_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/models"
)

var newClicksFixture = flag.Bool("new-clicks-fixture", false,
	"write "+clicksFixture+" with the binary under test, which must be of the first release")

// clickMaker imports made-up clicks.
type clickMaker struct {
	t      *testing.T
	random *rand.Rand
}

// add imports clicks on a link that are evenly spread over some days.
func (m clickMaker) add(c *apitest.Client, code, firstDay string, days, count int) {
	start, err := time.Parse(time.DateOnly, firstDay)
	check(m.t, err)
	oneOf := func(values ...string) string { return values[m.random.IntN(len(values))] }

	file := "code,clicked_at,is_bot,is_first,country,referrer,browser,utm_source\n"
	for i := range count {
		at := start.Add(time.Duration(days) * 24 * time.Hour / time.Duration(count) * time.Duration(i))
		at = at.Add(time.Duration(m.random.IntN(60)) * time.Second)
		file += fmt.Sprintf(
			"%s,%s,%s,%s,%s,%s,%s,%s\n",
			code,
			at.Format(time.RFC3339),
			oneOf("true", "false", "false", "false"),
			oneOf("true", "false"),
			oneOf("", "DE", "DK", "NP"),
			oneOf(
				"",
				"a.example",
				"a.example.org",
			),
			oneOf("Firefox", "Chrome"),
			oneOf("", "news", "größe", "only-"+code),
		)
	}
	answer := c.Do(http.MethodPost, "/v1/imports?clicks=true", file, c.Credentials()...)
	contains(m.t, answer.Body, fmt.Sprintf(`"created":%d,`, count))
}

// refuse adds a trigger that makes the server's work fail at some point.
func (site deployment) refuse(name, moment string) {
	site.exec(`
		CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'held'; END $$;
		CREATE TRIGGER ` + name + ` BEFORE ` + moment + ` EXECUTE FUNCTION refuse()`)
}

// writeClicksFixture stops the first release in the middle of all its work on clicks, and keeps its database.
// It then lets that release finish, and keeps its answers.
func writeClicksFixture(t *testing.T) {
	const isRolledUp = `SELECT count(DISTINCT position) = 1 FROM logs WHERE name IN ('clicks', 'rollups')`
	site := withOutsideDatabase(t)
	server := site.serve()
	other := server.NewWorkspace("Other")
	other.MustCreate(object{"destinationUrl": somewhere, "code": "other", "tags": []string{"red"}})
	ids := map[string]string{}
	for _, code := range []string{"busy", "quiet", "trashed", "pending", "unrolled"} {
		tags := []string{"red"}
		if code == "quiet" {
			tags = nil
		}
		ids[code] = server.MustCreate(object{"destinationUrl": somewhere, "code": code, "tags": tags}).ID
	}
	erase := func(code string) {
		server.Delete(object{"id": ids[code]})
		mutate(t, server.Client, `emptyTrash(input: {ids: ["`+ids[code]+`"]})`)
	}

	clicks := clickMaker{t: t, random: rand.New(rand.NewPCG(6, 6))}
	clicks.add(server.Client, "busy", "2024-03-04", 1, 1100)
	clicks.add(server.Client, "busy", "2024-03-05", 3, 40)
	clicks.add(server.Client, "quiet", "2024-02-27", 10, 60)
	clicks.add(server.Client, "trashed", "2024-03-02", 5, 20)
	clicks.add(server.Client, "pending", "2023-07-20", 230, 230)
	clicks.add(other, "other", "2024-03-02", 5, 30)
	server.Delete(object{"id": ids["trashed"]})

	facts := clicksFacts{OtherKey: other.Key, ErasedLinks: []string{ids["pending"], ids["unrolled"]}}
	facts.LiveCursor = apitest.Result[string](server.Client, `{ result: latestClickCursor }`, nil)
	server.Visit("quiet")
	server.process.Restart()
	site.waitFor("the visit is stored", `SELECT count(*) = 1 FROM clicks WHERE segment_offset >= 0`)
	server.process.Restart()
	site.waitFor("the clicks are rolled up", isRolledUp)

	// Retention stops halfway through its last day, and no more clicks are rolled up.
	site.refuse(
		"expiry",
		`DELETE ON rollups FOR EACH ROW WHEN (OLD.minutes = 15 AND OLD.starts_at = '2024-03-04 23:45Z')`,
	)
	site.refuse("roll", `UPDATE ON logs FOR EACH ROW WHEN (NEW.name = 'rollups' AND NEW.position > OLD.position)`)
	site.exec(`UPDATE instance SET clicks_kept_from = '2024-03-05Z'`)
	clicks.add(server.Client, "busy", "2024-03-03", 4, 25)
	clicks.add(server.Client, "unrolled", "2024-03-03", 4, 10)
	server.Visit("quiet")
	server.process.Restart()
	server.waitForLog(t, "expire clicks")
	site.waitFor("a part of the last day is left", `
		SELECT count(*) BETWEEN 100 AND 1000 FROM clicks WHERE at < '2024-03-05Z'`)

	erase("unrolled")
	site.waitFor("that erasure counts as done", `SELECT NOT bool_or(is_pending) FROM erasures`)
	site.refuse("erasure", `DELETE ON rollups FOR EACH ROW
		WHEN (OLD.link_id = `+ids["pending"]+` AND OLD.minutes = 1440 AND OLD.starts_at = '2024-03-05Z')`)
	erase("pending")
	site.waitFor("the other erasure is half done", `SELECT count(*) < 100 FROM rollups WHERE link_id = `+ids["pending"])
	site.waitFor("both visits are stored", `SELECT count(*) = 2 FROM clicks WHERE segment_offset >= 0`)
	server.process.Terminate()
	site.exec(`DROP FUNCTION refuse CASCADE`)

	check(t, os.Mkdir(clicksFixture, 0o755))
	writeCompressed(t, "database.sql.gz", site.dump())
	site.run("backup", filepath.Join(clicksFixture, "backup.gz"))

	server.process.Restart()
	site.waitFor("the clicks are rolled up", isRolledUp)
	site.waitFor("the links are erased", `SELECT NOT bool_or(is_pending) FROM erasures`)
	facts.ask(server.Client, other, ids["busy"])
	text, err := json.Marshal(facts)
	check(t, err)
	writeCompressed(t, "facts.json.gz", text)
}

func writeCompressed(t *testing.T, name string, content []byte) {
	var file bytes.Buffer
	writer := gzip.NewWriter(&file)
	_, err := writer.Write(content)
	check(t, err)
	check(t, writer.Close())
	check(t, os.WriteFile(filepath.Join(clicksFixture, name), file.Bytes(), 0o644))
}

// ask fills in the first release's answers.
func (f *clicksFacts) ask(own, other *apitest.Client, linkID string) {
	answerOf := func(c *apitest.Client, query string) answer {
		return answer{Query: query, Data: string(apitest.Result[json.RawMessage](c, query, nil))}
	}

	fields := `clicks botClicks visitors from to notice
		hours: timeseries(interval: HOUR, timeZone: "Asia/Kathmandu") { start clicks }
		days: timeseries(interval: DAY, timeZone: "America/Los_Angeles") { start clicks }`
	for _, dimension := range []string{"LINK", "COUNTRY", "REFERRER", "BROWSER", "UTM_SOURCE", "CITY"} {
		fields += fmt.Sprintf(" %s: breakdown(by: %[1]s) { value clicks }", dimension)
	}
	for _, filter := range []string{
		`{}`, `{includeBots: true}`, `{tags: ["red"]}`, `{linkIds: ["` + linkID + `"], includeBots: true}`,
		`{dimensions: [{dimension: COUNTRY, values: ["DE", null]}]}`,
	} {
		for _, times := range []string{
			`from: "2024-02-25T00:00:00Z", to: "2024-03-10T00:00:00Z"`,
			`from: "2024-03-04T07:10:00Z", to: "2024-03-04T19:00:00Z"`,
			`from: "2024-03-03T12:00:00Z", to: "2024-03-06T09:20:00Z"`,
		} {
			query := `{ result: stats(filter: ` + filter + `, ` + times + `) { ` + fields + ` } }`
			f.Answers = append(f.Answers, answerOf(own, query))
			f.OtherAnswers = append(f.OtherAnswers, answerOf(other, query))
		}
	}
	f.Answers = append(f.Answers, answerOf(own, `{ result: stats { clicks botClicks visitors } }`))
	f.Answers = append(f.Answers, answerOf(own, `{ result: links { nodes { code clickCount } } }`))

	const nodes = `nodes { id at isBot country referrer browser utmSource link { code } }`
	const log = `result: clicks(filter: {includeBots: true}`
	f.Answers = append(f.Answers, answerOf(own, `{ `+log+`, first: 1000) { `+nodes+` } }`))

	type page struct{ PageInfo models.PageInfo }
	first := apitest.Result[page](own, `{ `+log+`, first: 20) { pageInfo { endCursor } } }`, nil)
	next := `{ ` + log + `, first: 20, after: "` + *first.PageInfo.EndCursor + `") { ` + nodes + ` } }`
	f.CursorAnswers = []answer{answerOf(own, next)}

	socket := own.Watch(object{"after": f.LiveCursor})
	f.LiveClickIDs = []string{socket.NextClick().Node.ID, socket.NextClick().Node.ID}
}
