package api

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/hooktest"
	"github.com/waypost/waypost/internal/testkit/proctest"
	"github.com/waypost/waypost/internal/testkit/storetest"
	"github.com/waypost/waypost/models"
)

// flipBytes spoils every part of a block. A second call mends them.
func (w *waypost) flipBytes(blockID int) {
	w.exec(
		`UPDATE click_block_parts SET data = set_byte(data, 0, 255 - get_byte(data, 0)) WHERE block_id = $1`,
		blockID,
	)
}

// addBlock seals some clicks by themselves, and returns the id of the block that has the last.
func (h *history) addBlock(facts ...fact) int {
	h.add(facts...)
	_, err := h.store.Seal(h.t.Context())
	check(h.t, err)
	return h.count(`SELECT id FROM click_blocks WHERE kind = 'clicks' ORDER BY last_position DESC LIMIT 1`)
}

// serveAnew starts a server that has no block in its cache, and returns its log.
func (h *history) serveAnew() *proctest.Buffer {
	var log proctest.Buffer
	h.config.Log = slog.New(slog.NewTextHandler(io.MultiWriter(&log, h.t.Output()), nil))
	h.waypost = h.replica()
	return &log
}

func (w *waypost) waitForDamagedBlocks(count int) {
	w.t.Helper()
	line := "\nwaypost_damaged_click_blocks " + strconv.Itoa(count) + "\n"
	apitest.Eventually(w.t, "the metrics have"+line, func() bool {
		return strings.Contains(w.rest("GET /metrics", "").Body, line)
	})
}

func deliveredClicks(receiver *hooktest.Receiver) (count int) {
	for _, request := range receiver.Requests() {
		count += len(request.Data.Clicks)
	}
	return count
}

func TestADamagedBlockFailsAllThatNeedsItAndNothingElse(t *testing.T) {
	h := newHistory(start(t, allowLoopback))
	other := h.otherWorkspace()
	own := ownLink(h.link("own"))
	foreign := &knownLink{id: other.MustCreate(object{"destinationUrl": somewhere}).ID, workspace: secondWorkspace}
	ownReceiver := hooktest.Start(t, http.StatusOK)
	otherReceiver := hooktest.Start(t, http.StatusOK)
	hooktest.Subscribe(t, h.Client, ownReceiver.URL, "LINK_CLICKED")
	hooktest.Subscribe(t, other, otherReceiver.URL, "LINK_CLICKED")
	beginning := latestCursor(h.waypost)
	h.stop()

	// The damaged block has the log's last click, and the other workspace's clicks lie among its own.
	h.addBlock(fact{at: utc("2024-01-01 10:00"), link: own})
	var facts []fact
	for minute, link := range []*knownLink{own, foreign, own, own, own, foreign, own} {
		facts = append(facts, fact{at: utc("2024-02-01 10:00").Add(time.Duration(minute) * time.Minute), link: link})
	}
	damaged := h.addBlock(facts...)
	h.flipBytes(damaged)
	log := h.serveAnew()
	other = h.WithKey(other.Key)

	const cause = "The stored clicks from 2024-02-01T10:00:00Z to 2024-02-01T10:06:00Z are damaged"
	for _, query := range []string{
		`{ stats { clicks breakdown(by: LINK) { clicks } } }`,
		`{ stats(filter: {linkIds: ["` + own.id + `"]}) { clicks } }`,
		`{ clicks(orderBy: RECORDED) { nodes { id } } }`,
		`{ clicks(orderBy: VISITED) { nodes { id } } }`,
	} {
		failed(t, h.GraphQL(query, nil).FirstError(), string(models.Internal), cause)
	}
	export := h.rest("GET /v1/exports?clicks=true", "")
	equal(t, "the export's status", export.Status, http.StatusInternalServerError)
	equal(t, "the export names the damage", strings.Contains(export.Body, cause), true)
	failed(t, h.Watch(object{"after": beginning}).ExpectError(), string(models.Internal), "are damaged")
	h.waitForDamagedBlocks(1)
	equal(t, "the log names the block", strings.Contains(log.String(), "the block "+strconv.Itoa(damaged)), true)

	january := question{to: new(utc("2024-02-01 00:00"))}
	equal(t, "January's clicks", h.report(january, models.IntervalMonth, "UTC", 1).Clicks, 1)
	equal(t, "January's log", len(h.logPage(january.variables()).Edges), 1)
	equal(t, "January's export", strings.Count(exports(t, h.Client, "clicks=true&to=2024-02-01T00:00:00Z"), "\n"), 2)

	reads(t, other, `stats { clicks }`, "{clicks:2}")
	page := apitest.Result[logPage](other, logQuery, object{"first": 1, "orderBy": models.OrderVisited})
	next := object{"after": page.PageInfo.EndCursor, "orderBy": models.OrderVisited}
	equal(t, "the other's second page", len(apitest.Result[logPage](other, logQuery, next).Edges), 1)
	equal(t, "the other's subscription", other.Watch(object{"after": beginning}).NextClick().Node.At, facts[1].at)
	apitest.Eventually(t, "the other's webhook has its clicks", func() bool {
		return deliveredClicks(otherReceiver) == 2
	})

	h.Visit("own")
	equal(t, "a new click's link", h.Watch(object{"after": page.LiveCursor}).NextClick().Node.Link.ID, own.id)

	// The webhook has skipped nothing.
	h.flipBytes(damaged)
	apitest.Eventually(t, "the webhook has all its clicks", func() bool { return deliveredClicks(ownReceiver) == 7 })
}

func TestMergingAndErasingGoOnAroundADamagedBlock(t *testing.T) {
	h := newHistory(start(t))
	stuck := ownLink(h.link("stuck"))
	erased := ownLink(h.link("erased"))
	kept := ownLink(h.link("kept"))
	h.stop()
	damaged := h.addBlock(fact{at: utc("2024-01-01 10:00"), link: stuck})
	for range block.Fanout {
		h.addBlock(h.clicksAround(utc("2024-02-10 00:00"), day, 20, stuck, erased, kept)...)
	}
	h.exec(`DELETE FROM click_block_parts WHERE block_id = $1 AND part = $2`, damaged, int16(block.Link))

	h.serveAnew()
	apitest.Eventually(t, "the sound blocks are merged", func() bool {
		return h.count(`SELECT count(*) FROM click_blocks`) == 2
	})
	h.erase(erased)
	h.checkNothingIsLeftOf(erased)

	// A link with a click in the damaged block leaves all other blocks, and stays hidden.
	h.Delete(object{"id": stuck.id})
	h.forget(stuck)
	emptyTrash(h.Client, object{})
	if _, isDamage := errors.AsType[*block.DamageError](h.store.EraseClicks(t.Context(), ownWorkspace)); !isDamage {
		t.Error("the erasure did not report the damage")
	}
	equal(t, "blocks with the link", storetest.BlocksHolding(t, h.config.DatabaseURL, stuck.id), 0)
	equal(t, "pending erasures", h.count(`SELECT count(*) FROM erasures WHERE is_pending`), 1)
	february := question{from: new(utc("2024-02-01 00:00"))}
	equal(t, "February's totals", h.report(february, models.IntervalMonth, "UTC", 1).totals, h.totalsOf(february))
}

func TestADamagedSummaryIsMadeAnew(t *testing.T) {
	h := newHistory(start(t))
	link := ownLink(h.link("a"))
	for range block.Fanout {
		h.addBlock(h.withBallast(h.clicksAround(utc("2024-02-10 00:00"), day, 40, link))...)
	}
	h.seal()
	const summary = `SELECT coalesce(max(id), 0) FROM click_blocks WHERE kind = 'summary'`
	damaged := h.count(summary)
	h.flipBytes(damaged)

	response := h.GraphQL(`{ stats { breakdown(by: COUNTRY) { clicks } } }`, nil)
	failed(t, response.FirstError(), string(models.Internal), "are damaged")
	apitest.Eventually(t, "there is a new summary", func() bool {
		id := h.count(summary)
		return id != 0 && id != damaged
	})
	equal(t, "totals", h.report(question{}, models.IntervalMonth, "UTC", 1).totals, h.totalsOf(question{}))
	h.waitForDamagedBlocks(0)
}

func TestABlockThatPostgresCannotReadCountsAsDamaged(t *testing.T) {
	h := newHistory(start(t))
	link := ownLink(h.link("a"))
	h.stop()
	h.addBlock(fact{at: utc("2024-01-01 10:00"), link: link})
	damaged := h.addBlock(fact{at: utc("2024-02-01 10:00"), link: link})
	// The view answers as Postgres does for a page that fails its checksum.
	h.exec(`
		CREATE FUNCTION spoiled(data bytea) RETURNS bytea LANGUAGE plpgsql AS $$ BEGIN
			RAISE data_corrupted USING MESSAGE = 'invalid page';
		END $$;
		ALTER TABLE click_block_parts RENAME TO sound_parts;
		CREATE VIEW click_block_parts AS SELECT block_id, part, checksum,
			CASE block_id WHEN ` + strconv.Itoa(damaged) + ` THEN spoiled(data) ELSE data END AS data FROM sound_parts`)
	h.serveAnew()

	response := h.GraphQL(`{ stats { breakdown(by: LINK) { clicks } } }`, nil)
	failed(t, response.FirstError(), string(models.Internal), "from 2024-02-01T10:00:00Z")
	january := question{to: new(utc("2024-02-01 00:00"))}
	equal(t, "January's clicks", h.report(january, models.IntervalMonth, "UTC", 1).Clicks, 1)
	equal(t, "January's log", len(h.logPage(january.variables()).Edges), 1)

	found, err := h.store.CheckBlocks(t.Context(), time.Hour)
	check(t, err)
	if found.Checked != 2 || len(found.Damaged) != 1 || found.Damaged[0].ID != int64(damaged) {
		t.Errorf("the check gave %s, want only the block %d of 2", apitest.JSON(found), damaged)
	}
	found, err = h.store.CheckBlocks(t.Context(), 0)
	check(t, err)
	equal(t, "blocks that a check without time has left", found.Stored-found.Checked, 2)
}
