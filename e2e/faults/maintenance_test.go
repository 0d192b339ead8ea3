package faults_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/ledgertest"
	"github.com/waypost/waypost/internal/testkit/proctest"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

// maintained is a server whose maintenance is paused, with as many small blocks as are merged at a time.
type maintained struct {
	t      *testing.T
	server *proctest.Process
	visits *ledger
	conn   *pgx.Conn
	store  *store.Store
	resume func()
	// kept is the single clicks that must be left at the end.
	kept []*clickdata.Click
}

// maintenanceSteps each leave one kind of work for the server, and say in SQL when it is done.
var maintenanceSteps = []struct {
	name    string
	prepare func(*maintained)
	isDone  string
	// removesClicks is true if not every visit is stored afterwards.
	removesClicks bool
}{
	{name: "sealing", prepare: (*maintained).visit, isDone: `NOT EXISTS (SELECT FROM clicks)`},
	{name: "merging", prepare: func(*maintained) {}, isDone: `count(*) = 1 FROM click_blocks`},
	{
		name:    "summarising",
		prepare: func(m *maintained) { m.exec(`UPDATE click_blocks SET tier = $1`, int16(block.FullTier)) },
		isDone:  `count(summary_id) = 4 AND count(*) = 5 FROM click_blocks`,
	},
	{
		name:          "expiring",
		prepare:       (*maintained).expireAll,
		isDone:        `bool_and(kind = 'day sums') FROM click_blocks`,
		removesClicks: true,
	},
	{
		name:          "erasing",
		prepare:       (*maintained).eraseLink,
		isDone:        `NOT bool_or(is_pending) FROM erasures`,
		removesClicks: true,
	},
}

func TestKill9InTheMiddleOfWorkOnBlocksLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	moments := map[string]string{
		"with half of a block sent":  `click_block_parts FOR EACH ROW WHEN (NEW.part > 5)`,
		"with its commit on the way": `click_blocks FOR EACH ROW`,
	}
	for _, step := range maintenanceSteps {
		for name, moment := range moments {
			t.Run(step.name+" "+name, func(t *testing.T) {
				t.Parallel()
				m := startMaintained(t)
				step.prepare(m)
				before := ledgertest.ReadStats(t, m.server)

				m.killBeforeInsertOn(moment)
				m.server.Restart()
				m.waitUntil("the work is done", step.isDone)

				if after := ledgertest.ReadStats(t, m.server); !reflect.DeepEqual(after, before) {
					t.Errorf("the statistics were %v, and are now %v", before, after)
				}
				stored := storetest.Clicks(t, m.server.DatabaseURL)
				if !slices.EqualFunc(stored, m.kept, func(a, b *clickdata.Click) bool { return *a == *b }) {
					t.Errorf("%d clicks are stored, which are not the %d that were to stay", len(stored), len(m.kept))
				}
				expectCount(t, m.conn, `
					SELECT count(*) FROM click_block_parts WHERE block_id NOT IN (SELECT id FROM click_blocks)`, 0)
				if !step.removesClicks {
					m.visits.Visit(m.server, 8)
					m.visits.audit(m.server)
				}
			})
		}
	}
}

func startMaintained(t *testing.T) *maintained {
	m := &maintained{t: t, server: proctest.Start(t, proctest.Options{})}
	m.conn = storetest.Connect(t, m.server.DatabaseURL)
	m.store, m.resume = storetest.PauseMaintenance(t, m.server.DatabaseURL)
	m.visits = newLedger(t, m.server, 8)
	for range block.Fanout {
		m.visit()
		_, err := m.store.Seal(t.Context())
		check(t, err)
	}
	return m
}

func (m *maintained) visit() {
	m.visits.Visit(m.server, 40)
	m.visits.waitUntilCounted(m.server)
	m.kept = storetest.Clicks(m.t, m.server.DatabaseURL)
}

// merge does the work that the server would otherwise begin with.
func (m *maintained) merge() {
	_, err := m.store.CombineBlocks(m.t.Context())
	check(m.t, err)
}

func (m *maintained) expireAll() {
	m.merge()
	check(m.t, m.store.KeepClicksFrom(m.t.Context(), time.Now().Add(24*time.Hour)))
	m.kept = nil
}

func (m *maintained) eraseLink() {
	m.merge()
	client := api(m.t, m.server)
	erased := m.visits.Links[0].ID
	client.Delete(apitest.Object{"id": erased})
	apitest.Result[apitest.Object](client, `mutation { result: emptyTrash(input: {}) { erasedLinks } }`, nil)

	// The ledger's first visit went to its first link.
	erasedID := m.kept[0].LinkID
	m.kept = slices.DeleteFunc(m.kept, func(click *clickdata.Click) bool { return click.LinkID == erasedID })
}

// killBeforeInsertOn starts the server afresh, holds it in a trigger, and kills it there.
func (m *maintained) killBeforeInsertOn(moment string) {
	terminate(m.t, m.server)
	m.resume()
	m.exec(`
		SELECT pg_advisory_lock(4);
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN PERFORM pg_advisory_xact_lock(4); RETURN NEW; END';
		CREATE TRIGGER stall BEFORE INSERT ON ` + moment + ` EXECUTE FUNCTION stall()`)

	m.server.Restart()
	m.waitUntil("the work is stalled",
		`EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory')`)
	m.server.Kill()
	m.exec(`SELECT pg_advisory_unlock(4)`)
}

func (m *maintained) exec(sql string, values ...any) {
	m.t.Helper()
	_, err := m.conn.Exec(m.t.Context(), sql, values...)
	check(m.t, err)
}

func (m *maintained) waitUntil(what, condition string) {
	m.t.Helper()
	apitest.Eventually(m.t, what, func() (holds bool) {
		check(m.t, m.conn.QueryRow(m.t.Context(), `SELECT `+condition).Scan(&holds))
		return holds
	})
}
