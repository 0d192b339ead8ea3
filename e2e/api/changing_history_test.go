package api

import (
	"context"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/storetest"
	"github.com/waypost/waypost/models"
)

// withBallast gives some clicks so much text that they make a block full, and that two such batches fit in no block.
// No question asks for that trait.
func (h *history) withBallast(facts []fact) []fact {
	const carriers = 8
	const bytes = block.MaxSize * 256 * 55 / 100
	ballast := strings.Repeat("x", bytes/carriers)
	for i := range carriers {
		facts[i].ballast = ballast
	}
	return facts
}

// recordBlocks makes the table block_events note each block that is stored or deleted, and each write to the click log.
func (h *history) recordBlocks() {
	h.exec(`
		CREATE TABLE block_events (operation text, kind text, tier int, transaction bigint DEFAULT txid_current());
		CREATE FUNCTION note_block() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO block_events VALUES (TG_OP, coalesce(NEW.kind, OLD.kind), coalesce(NEW.tier, OLD.tier));
			RETURN NULL;
		END $$;
		CREATE FUNCTION note_log() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO block_events VALUES (NEW.name);
			RETURN NULL;
		END $$;
		CREATE TRIGGER note AFTER INSERT OR DELETE ON click_blocks FOR EACH ROW EXECUTE FUNCTION note_block();
		CREATE TRIGGER note AFTER UPDATE ON logs FOR EACH ROW WHEN (NEW.position > OLD.position)
			EXECUTE FUNCTION note_log()`)
}

// maintainMeanwhile runs every step of the maintenance again and again, on a pool of its own, until stop is called.
// The servers' own workers would wait for more clicks.
func (h *history) maintainMeanwhile() (stop func()) {
	db := storetest.OpenAt(h.t, h.config.DatabaseURL)
	ctx := context.WithoutCancel(h.t.Context())
	stopping := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			if err := maintainOnce(ctx, db); err != nil {
				h.t.Error(err)
				return
			}
			select {
			case <-stopping:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	})
	stop = sync.OnceFunc(func() {
		close(stopping)
		running.Wait()
	})
	h.t.Cleanup(stop)
	return stop
}

func maintainOnce(ctx context.Context, db *store.Store) error {
	if _, err := db.MaintainClicks(ctx); err != nil {
		return err
	}
	if _, err := db.ExpireClicks(ctx); err != nil {
		return err
	}
	return db.EraseClicks(ctx, ownWorkspace)
}

// changingHistory makes one change before each question.
type changingHistory struct {
	*history
	replicas []*waypost
	// living are the links that are neither in the trash nor erased.
	living  []*knownLink
	trashed []*knownLink
	erased  []*knownLink
	foreign *knownLink
	codes   map[*knownLink]string
	steps   int
	erasing sync.WaitGroup
}

var changingTags = []string{"red", "blue", "green", "old"}

func newChangingHistory(w *waypost) *changingHistory {
	c := &changingHistory{history: newHistory(w), codes: map[*knownLink]string{}}
	c.recordBlocks()
	c.replicas = []*waypost{w, w.replica()}
	foreign := w.otherWorkspace().MustCreate(object{"destinationUrl": somewhere, "tags": changingTags})
	c.foreign = &knownLink{id: foreign.ID, workspace: secondWorkspace, tags: changingTags}
	c.links = []*knownLink{c.foreign}
	for range 8 {
		c.addLink()
	}
	return c
}

func (c *changingHistory) addLink() {
	code := fmt.Sprint("link", len(c.codes))
	link := ownLink(c.link(code, pick(c.random, changingTags)))
	c.codes[link] = code
	c.living = append(c.living, link)
	c.links = append(c.links, link)
}

// change takes the next step. It stops after so many, since rapid repeats a property that has failed.
func (c *changingHistory) change() {
	const maxSteps = 100
	c.steps++
	c.waypost = pick(c.random, c.replicas)
	switch step := c.steps; {
	case step > maxSteps:
	case step <= 36 && step%2 == 1:
		c.addFullBlock()
	case step == 38 || step == 80:
		c.add(c.clicksAround(eras[5].at, 3*day, 2100, c.living...)...)
	case step == 60:
		c.keepFrom(utc("2024-03-10 00:00"))
	case step == 75:
		c.keepFrom(utc("2024-04-07 00:00"))
	case step >= 48 && step%16 == 0:
		c.eraseLink()
	case step%10 == 4:
		c.importClicks()
	case step%3 == 0:
		c.scatter(3, c.links...)
	default:
		c.changeTags()
	}
}

func (c *changingHistory) addFullBlock() {
	facts := c.clicksAround(pick(c.random, eras[:9]).at, 2*day, 60, c.living...)
	c.add(c.withBallast(facts)...)
	// The next batch must not be cut in two by the end of this one's block.
	apitest.Eventually(c.t, "the batch is sealed", func() bool { return c.unsealedClicks() == 0 })
}

// keepFrom moves the retention on, and leaves the expiry to the workers.
func (c *changingHistory) keepFrom(midnight time.Time) {
	check(c.t, c.store.KeepClicksFrom(c.t.Context(), midnight))
	c.keptFrom = midnight
}

// eraseLink does not wait for the link's clicks to be removed, and lets a few more of them arrive late.
func (c *changingHistory) eraseLink() {
	link := c.living[0]
	c.flood(5, link)
	c.living = c.living[1:]
	c.Delete(object{"id": link.id})

	// The call goes on to remove the clicks, and the next questions come meanwhile.
	client := c.Client
	c.erasing.Go(
		func() { client.GraphQL(`mutation { emptyTrash(input: {ids: ["`+link.id+`"]}) { erasedLinks } }`, nil) },
	)
	apitest.Eventually(c.t, "the link is erased", func() bool {
		return c.count(`SELECT count(*) FROM erasures WHERE link_id::text = $1`, link.id) == 1
	})
	c.flood(3, link)
	c.forget(link)
	c.erased = append(c.erased, link)
	c.addLink()
}

func (c *changingHistory) importClicks() {
	const count = 30
	facts := c.clicksAround(eras[9].at, 10*day, count, c.living...)
	file := "code,clicked_at,country,is_bot\n"
	for i := range facts {
		// An import stores its clicks in the order of their times.
		at := eras[9].at.Add(time.Duration(i)*time.Hour + time.Duration(c.steps)*time.Second)
		link := facts[i].link
		country := facts[i].values["COUNTRY"]
		facts[i] = fact{at: at, link: link, isBot: facts[i].isBot, isImported: true}
		facts[i].values = map[string]string{}
		for _, dimension := range dimensions {
			facts[i].values[dimension] = ""
		}
		facts[i].values["LINK"] = link.id
		facts[i].values["COUNTRY"] = country
		file += fmt.Sprintf("%s,%s,%s,%t\n", c.codes[link], at.Format(time.RFC3339), country, facts[i].isBot)
	}
	imports(c.t, c.Client, "clicks=true", file, fmt.Sprint(count, " 0 0"))
	c.facts = append(c.facts, facts...)
}

// changeTags edits, trashes or restores a link, or renames or merges a tag.
func (c *changingHistory) changeTags() {
	link := pick(c.random, c.living)
	tag := pick(c.random, changingTags)
	switch choice := c.random.IntN(6); {
	case choice == 0 && len(c.trashed) > 0:
		c.Restore(object{"id": c.trashed[0].id})
		c.living = append(c.living, c.trashed[0])
		c.trashed = c.trashed[1:]
	case choice <= 1 && len(c.trashed) < 3:
		c.Delete(object{"id": link.id})
		c.living = slices.DeleteFunc(c.living, func(other *knownLink) bool { return other == link })
		c.trashed = append(c.trashed, link)
	case choice <= 3 && len(link.tags) > 0 && link.tags[0] != tag:
		c.replaceTag(link.tags[0], tag)
	default:
		link.tags = slices.Compact([]string{tag, pick(c.random, changingTags)})
		c.Update(object{"id": link.id, "tags": link.tags})
	}
}

// replaceTag renames a tag, or merges it into the other if that exists.
func (c *changingHistory) replaceTag(old, replacement string) {
	result := retagCall(c.Client, "renameTag", object{"name": old, "newName": replacement})
	if len(result.UserErrors) > 0 {
		result = retagCall(c.Client, "mergeTags", object{"names": old, "into": replacement})
	}
	equal(c.t, "the change of a tag is complete", result.IsComplete, true)
	for _, link := range slices.Concat(c.living, c.trashed) {
		if i := slices.Index(link.tags, old); i >= 0 {
			link.tags[i] = replacement
			link.tags = slices.Compact(link.tags)
		}
	}
}

// checkTags asks about every tag, which also keeps the tags' links in the replica's cache.
func (c *changingHistory) checkTags(t *rapid.T) {
	for _, tag := range changingTags {
		q := question{filter: clickFilter{Tags: []string{tag}}}
		const query = `query($filter: ClickFilter) { result: stats(filter: $filter) { clicks botClicks visitors } }`
		if got := apitest.Result[totals](c.Client, query, object{"filter": q.filter}); got != c.totalsOf(q) {
			t.Fatalf("the tag %s has %+v, want %+v", tag, got, c.totalsOf(q))
		}
	}
}

// keptRows describes the single clicks that match a question and have not expired, in the order of the log.
func (h *history) keptRows(q question, withImported bool) (rows []string) {
	for _, click := range h.matching(q) {
		if !click.at.Before(h.keptFrom) && (withImported || !click.isImported) {
			rows = append(rows, fmt.Sprint(click.at.UnixMicro(), " ", click.link.id))
		}
	}
	return rows
}

// checkExport compares the export of a question's range and tags with the oracle.
func (h *history) checkExport(t *rapid.T, q question) {
	q.filter = clickFilter{Tags: q.filter.Tags, IncludeBots: true}
	query := url.Values{"clicks": {"true"}, "include_bots": {"true"}, "tag": q.filter.Tags}
	for name, end := range map[string]*time.Time{"from": q.from, "to": q.to} {
		if end != nil {
			query.Set(name, end.Format(time.RFC3339Nano))
		}
	}
	lines, err := csv.NewReader(strings.NewReader(exports(h.t, h.Client, query.Encode()))).ReadAll()
	check(h.t, err)

	var got []string
	for _, line := range lines[1:] {
		at, err := time.Parse(time.RFC3339Nano, line[slices.Index(lines[0], "clicked_at")])
		check(h.t, err)
		got = append(got, fmt.Sprint(at.UnixMicro(), " ", line[slices.Index(lines[0], "link_id")]))
	}
	sameRows(t, "the export of "+query.Encode(), got, h.keptRows(q, true))
}

// checkCatchingUp compares a subscription from the beginning of the log with the oracle.
func (h *history) checkCatchingUp(t *rapid.T, filter clickFilter, beginning string) {
	want := h.keptRows(question{filter: filter}, false)
	socket := h.Watch(object{"filter": filter, "after": beginning})
	defer socket.Conn.Close()

	var got []string
	for range want {
		click := socket.NextClick().Node
		got = append(got, fmt.Sprint(click.At.UnixMicro(), " ", click.Link.ID))
	}
	sameRows(t, "the subscription to "+apitest.JSON(filter), got, want)
}

func TestEveryAnswerAgreesWithAPlainCountWhileClicksAreSealedCombinedExpiredAndErased(t *testing.T) {
	c := newChangingHistory(start(t))
	beginning := latestCursor(c.waypost)
	c.scatter(5, c.links...)
	stops := []func(){c.maintainMeanwhile(), c.maintainMeanwhile()}

	c.forQuestions(1, func(t *rapid.T, random *rand.Rand, q question, zone string) {
		c.change()
		c.checkBoth(t, random, q, zone)
		c.checkTags(t)
		if c.steps%4 == 0 {
			// Few of the random questions are wide enough for a summary.
			c.checkStats(t, random, question{filter: clickFilter{IncludeBots: q.filter.IncludeBots}}, zone)
		}
		if c.steps%8 == 0 {
			c.checkExport(t, q)
		}
		// Once a click has expired, a cursor from before it has too.
		if c.steps%8 == 0 && c.keptFrom.IsZero() {
			c.checkCatchingUp(t, q.filter, beginning)
		}
	})

	c.erasing.Wait()
	for _, stop := range stops {
		stop()
	}
	c.waitForErasures()
	for _, link := range c.erased {
		c.checkNothingIsLeftOf(link)
	}
	c.checkEveryChangeWasReached()
}

// checkEveryChangeWasReached looks for a transaction of each kind among those that recordBlocks has noted.
func (h *history) checkEveryChangeWasReached() {
	const transactions = `
		SELECT count(*) FROM (
			SELECT array_agg(concat_ws(' ', operation, kind)) AS did, max(tier) FILTER (WHERE operation = 'INSERT') AS tier,
				count(*) FILTER (WHERE operation = 'DELETE' AND kind <> 'summary') AS replaced
			FROM block_events GROUP BY transaction
		) AS transactions WHERE `
	for what, condition := range map[string]string{
		"a seal":                         `did @> '{sealed,INSERT clicks}'`,
		"a batch that went into a block": `did @> '{clicks,INSERT clicks}'`,
		"a merge of clicks":              `did @> '{INSERT clicks}' AND replaced > 1`,
		"a merge of day sums":            `did @> '{INSERT day sums}' AND replaced > 1`,
		"a summary":                      fmt.Sprint(`tier = `, block.FullTier+1),
		"a summary of summaries":         fmt.Sprint(`tier = `, block.FullTier+2),
		"an expiry of a part of a block": `did @> '{DELETE clicks,INSERT clicks,INSERT day sums}'`,
		"an erasure below a summary":     `did @> '{DELETE summary}' AND NOT did @> '{INSERT day sums}'`,
		"an erasure in day sums":         `did @> '{DELETE day sums}' AND replaced = 1`,
	} {
		if h.count(transactions+condition) == 0 {
			h.t.Errorf("the history never had %s", what)
		}
	}
}

func TestErasedLinksVanishAtOnceAndEachOfTheirBlocksIsWrittenOnce(t *testing.T) {
	h := newHistory(start(t))
	var resume func()
	h.store, resume = storetest.PauseMaintenance(t, h.config.DatabaseURL)
	beginning := latestCursor(h.waypost)
	kept := ownLink(h.link("kept", "red"))
	campaign := []*knownLink{ownLink(h.link("a", "red")), ownLink(h.link("b")), ownLink(h.link("c", "blue"))}
	h.links = append([]*knownLink{kept}, campaign...)
	h.addBlock(h.clicksAround(eras[0].at, day, 50, h.links...)...)
	h.addBlock(h.clicksAround(eras[0].at, day, 50, h.links...)...)
	untouched := h.addBlock(h.clicksAround(eras[0].at, day, 50, kept)...)
	h.recordBlocks()

	for _, link := range campaign {
		h.Delete(object{"id": link.id})
		h.forget(link)
	}
	equal(t, "erased links", emptyTrash(h.Client, object{}).ErasedLinks, len(campaign))
	h.forQuestions(1, func(t *rapid.T, random *rand.Rand, q question, zone string) {
		h.checkBoth(t, random, q, zone)
		if random.IntN(10) == 0 {
			h.checkExport(t, q)
			h.checkCatchingUp(t, q.filter, beginning)
		}
	})
	equal(t, "clicks that are still stored", len(h.singleClicks()), 150)

	resume()
	h.waitForErasures()
	equal(t, "new blocks", h.count(`SELECT count(*) FROM block_events WHERE operation = 'INSERT'`), 2)
	equal(t, "blocks that were left alone", h.count(`SELECT count(*) FROM click_blocks WHERE id = $1`, untouched), 1)
	for _, link := range campaign {
		h.checkNothingIsLeftOf(link)
	}
	equal(t, "totals", h.report(question{}, models.IntervalMonth, "UTC", 1).totals, h.totalsOf(question{}))
}

func TestTheHeadGivesItsRoomBackAndKeepsTheClicksThatWait(t *testing.T) {
	h := newHistory(start(t))
	link := ownLink(h.link("a"))
	h.stop()
	h.flood(1500, link)
	_, err := h.store.Seal(t.Context())
	check(t, err)
	h.scatter(4, link)

	const headBytes = `SELECT pg_total_relation_size('clicks_head')`
	bytesBefore := h.count(headBytes)
	before := h.singleClicks()
	// This is passed over while autovacuum has the table.
	apitest.Eventually(t, "the head has shrunk", func() bool {
		check(t, h.store.ReclaimClickSpace(t.Context()))
		return h.count(headBytes) < bytesBefore/10
	})
	equal(t, "rows of the head", h.count(`SELECT count(*) FROM clicks`), 4*len(eras))
	equal(t, "the clicks are as they were", reflect.DeepEqual(h.singleClicks(), before), true)
}
