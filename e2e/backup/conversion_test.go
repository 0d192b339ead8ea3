package backup_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

// clicksFixture is a database of the first release in the middle of its work. Retention has removed some single clicks
// and half of one day's, late clicks wait to be rolled up, and two erased links still have clicks.
const clicksFixture = "testdata/clicks-6"

// clicksFacts is what the first release said of clicksFixture once it had finished that work.
type clicksFacts struct {
	Answers []answer
	// OtherAnswers are those for the second workspace, whose key is OtherKey.
	OtherAnswers []answer
	OtherKey     string
	// CursorAnswers go on from cursors. A subscription from LiveCursor gets LiveClickIDs.
	CursorAnswers []answer
	LiveCursor    string
	LiveClickIDs  []string
	ErasedLinks   []string
}

func readCompressed(t *testing.T, name string) string {
	reader, err := gzip.NewReader(bytes.NewReader(readFile(t, filepath.Join(clicksFixture, name))))
	check(t, err)
	return readAll(t, reader)
}

func readClicksFacts(t *testing.T) (facts clicksFacts) {
	check(t, json.Unmarshal([]byte(readCompressed(t, "facts.json.gz")), &facts))
	return facts
}

func checkAnswers(t *testing.T, when string, c *apitest.Client, answers []answer) {
	t.Helper()
	for _, want := range answers {
		equal(t, when+": "+want.Query, string(apitest.Result[json.RawMessage](c, want.Query, nil)), want.Data)
		if t.Failed() {
			t.FailNow()
		}
	}
}

func (f clicksFacts) check(t *testing.T, when string, server waypost) {
	t.Helper()
	checkAnswers(t, when, server.Client, f.Answers)
	checkAnswers(t, when, server.WithKey(f.OtherKey), f.OtherAnswers)
}

// checkCursors is not for a restored database, in which all cursors have expired.
func (f clicksFacts) checkCursors(t *testing.T, when string, server waypost) {
	t.Helper()
	checkAnswers(t, when, server.Client, f.CursorAnswers)
	socket := server.Watch(object{"after": f.LiveCursor})
	defer socket.Conn.Close()
	for _, id := range f.LiveClickIDs {
		equal(t, when+": a subscription's click", socket.NextClick().Node.ID, id)
	}
}

// checkRestored restores a backup, and asks before and after the server has converted it by itself.
func (f clicksFacts) checkRestored(t *testing.T, file string) {
	site := withOutsideDatabase(t)
	site.run("restore", file)
	_, resume := storetest.PauseMaintenance(t, site.url)
	server := site.serve()
	f.check(t, "after the restore", server)

	resume()
	server.process.Restart()
	site.waitFor("all is converted", `SELECT NOT EXISTS (SELECT FROM rollups) AND NOT EXISTS (SELECT FROM clicks)
		AND NOT EXISTS (SELECT FROM erasures WHERE is_pending)
		AND NOT EXISTS (SELECT FROM click_blocks, instance WHERE kind = 'clicks' AND first_at < clicks_kept_from)`)
	f.check(t, "after the restored database's conversion", server)
	f.checkErased(site)
}

func (f clicksFacts) checkErased(site deployment) {
	for _, trace := range append([]string{"only-pending", "only-unrolled"}, f.ErasedLinks...) {
		equal(site.t, "blocks with "+trace, storetest.BlocksHolding(site.t, site.url, trace), 0)
	}
	equal(site.t, "a kept value is found", storetest.BlocksHolding(site.t, site.url, "only-busy") > 0, true)
}

func TestABackupOfTheFirstReleaseKeepsItsStatistics(t *testing.T) {
	if *newClicksFixture {
		writeClicksFixture(t)
		return
	}
	t.Parallel()
	readClicksFacts(t).checkRestored(t, filepath.Join(clicksFixture, "backup.gz"))
}

func TestTheFirstReleasesClicksGiveTheSameAnswersAtEachStepOfTheirConversion(t *testing.T) {
	t.Parallel()
	facts := readClicksFacts(t)
	site := withOutsideDatabase(t)
	site.exec(readCompressed(t, "database.sql.gz"))
	// No answer needs a link's quarter hours. These make the rollups large, and their conversion stop inside a link.
	site.exec(`
		INSERT INTO rollups (workspace_id, link_id, minutes, starts_at, part, people, bots, first_people, first_bots)
		SELECT 1, id, 15, timestamptz '2025-01-01Z' + n * interval '15 minutes', 0, 1, 0, 0, 0
		FROM links, generate_series(1, 12000) AS n WHERE code = 'quiet'`)
	db, _ := storetest.PauseMaintenance(t, site.url)
	server := site.serve()

	take := func(name string, step func(context.Context) (bool, error)) {
		_, err := step(t.Context())
		check(t, err)
		facts.check(t, name, server)
		facts.checkCursors(t, name, server)
	}
	take("before the first step", func(context.Context) (bool, error) { return false, nil })
	take("with some rollups converted", db.ConvertRollups)
	const isHalfway = `SELECT (EXISTS (SELECT FROM click_blocks) AND min(workspace_id) = 1)::text FROM rollups`
	equal(t, "the first workspace is half converted", site.text(isHalfway), "true")
	halfway := site.backUp()

	take("with the head sealed", db.MaintainClicks)
	take("with all rollups converted", db.MaintainClicks)
	take("with the late clicks expired", db.ExpireClicks)
	take("with the links erased", func(ctx context.Context) (bool, error) {
		return false, db.EraseClicks(ctx, store.DefaultWorkspace)
	})
	facts.checkErased(site)

	// This is passed over while anybody reads.
	apitest.Eventually(t, "the old tables have given their room back", func() bool {
		check(t, db.ReclaimClickSpace(t.Context()))
		const isGivenBack = `SELECT (to_regclass('clicks_0') IS NULL AND pg_total_relation_size('rollups') < 50000)::text`
		return site.text(isGivenBack) == "true"
	})
	take("at the end", db.MaintainClicks)
	facts.checkRestored(t, halfway)
}
