package webhook

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/servicetest"
	"github.com/waypost/waypost/models"
)

// queueFixture is an eventQueue with one webhook in each of two workspaces. A webhook has its workspace's id.
type queueFixture struct {
	*eventQueue

	t       *testing.T
	service *Service
	conn    *pgx.Conn
	// reads has the part of the link log that was read for a webhook each time, such as "1: (0, 5]".
	reads []string
}

// newQueueFixture makes the test parallel.
func newQueueFixture(t *testing.T) *queueFixture {
	t.Helper()
	t.Parallel()
	db, conn := servicetest.Database(t, `
		INSERT INTO workspaces (id, name) VALUES (2, 'Second'), (3, 'Without a webhook');
		INSERT INTO webhooks (id, workspace_id, url, events, include_bots, secret, link_position)
		SELECT n, n, '', '{LINK_CREATED}', false, '', 0 FROM generate_series(1, 2) AS n`)
	var polling sync.WaitGroup
	polling.Go(func() { db.Monitor.Run(t.Context()) })
	t.Cleanup(polling.Wait)

	f := &queueFixture{t: t, service: NewService(db, nil, nil, nil), conn: conn}
	f.restart()
	return f
}

// restart replaces the queue with that of a new process.
func (f *queueFixture) restart() {
	f.eventQueue = newEventQueue(f.service, func() {})
	f.logs[0].read = func(ctx context.Context, hook *store.Webhook, after, through int64) (logPart, error) {
		f.reads = append(f.reads, fmt.Sprintf("%d: (%d, %d]", hook.ID, after, through))
		return f.service.readLinkEvents(ctx, hook, after, through)
	}
}

// change adds an entry to the link log at a position, and waits until the monitor has seen it.
func (f *queueFixture) change(workspaceID models.WorkspaceID, position int64) {
	f.t.Helper()
	_, err := f.conn.Exec(f.t.Context(), `
		WITH head AS (UPDATE logs SET position = $2 WHERE name = 'links')
		INSERT INTO link_changes (position, at, workspace_id, link_id, domain_id, kind, folded_code)
		VALUES ($2, now(), $1, 1, 1, 'updated', 'a')`, workspaceID, position)
	check(f.t, err)

	f.monitor.Wake()
	for state := f.monitor.State(); state.Links.Position != position; state = f.monitor.State() {
		select {
		case <-state.Changed:
		case <-time.After(time.Minute):
			f.t.Fatal("the monitor did not see the change")
		}
	}
}

// expect runs the queue until it rests, and compares what it has read and the two webhooks' stored positions.
func (f *queueFixture) expect(when string, wantPositions []int64, wantReads ...string) {
	f.t.Helper()
	f.reads = nil
	for steps := 0; f.isDue(f.monitor.State()); steps++ {
		if steps == 100 {
			f.t.Fatalf("%s the queue does not come to rest", when)
		}
		_, err := f.step(f.t.Context())
		check(f.t, err)
	}

	var positions []int64
	const query = `SELECT array_agg(link_position ORDER BY id) FROM webhooks`
	check(f.t, f.conn.QueryRow(f.t.Context(), query).Scan(&positions))
	if !slices.Equal(f.reads, wantReads) || !slices.Equal(positions, wantPositions) {
		f.t.Fatalf("%s it read %q and stands at %v, want %q and %v", when, f.reads, positions, wantReads, wantPositions)
	}
}

func TestAWebhookIsNeitherReadNorWrittenForAnotherWorkspacesChanges(t *testing.T) {
	f := newQueueFixture(t)

	f.change(3, 10)
	f.expect("after a change in a third workspace", []int64{0, 0})
	f.change(1, 20)
	f.expect("after a change in the first", []int64{20, 0}, "1: (10, 20]")
	f.change(3, 30)
	f.expect("after another in the third", []int64{20, 0})
	f.change(2, 40)
	f.expect("after a change in the second", []int64{20, 40}, "2: (30, 40]")
}

func TestANewProcessFindsTheChangesThatNoneHasQueued(t *testing.T) {
	f := newQueueFixture(t)
	f.change(3, 10)
	f.expect("before the restart", []int64{0, 0})
	f.change(1, 20)
	f.change(3, 30)

	f.restart()

	f.expect("after the restart", []int64{30, 0}, "1: (0, 30]")
}

func TestPositionsAreStoredOnceManyChangesOfOthersHavePassed(t *testing.T) {
	f := newQueueFixture(t)

	f.change(3, maxUnsavedPositions-1)
	f.expect("just under the limit", []int64{0, 0})
	f.change(3, maxUnsavedPositions)
	f.expect("at the limit", []int64{maxUnsavedPositions, maxUnsavedPositions})
}

func TestAWebhookWithAFullBacklogIsLeftAloneUntilADeliveryEnds(t *testing.T) {
	f := newQueueFixture(t)
	_, err := f.conn.Exec(t.Context(), `
		INSERT INTO webhook_deliveries (webhook_id, message_id, type, body)
		SELECT 1, n, '', '' FROM generate_series(1, 10000) AS n`)
	check(t, err)

	f.change(1, 10)
	f.expect("while it is full", []int64{0, 0})

	sender := &Sender{Store: f.store, queue: f.eventQueue, underWay: map[int64]int64{}}
	claims, err := f.store.ClaimDeliveries(t.Context(), nil, 1, time.Hour)
	check(t, err)
	sender.finished = []store.AttemptResult{{DeliveryClaim: claims[0], State: models.DeliveryFailed}}
	check(t, sender.storeResults(t.Context()))
	f.expect("after a delivery has ended", []int64{10, 0}, "1: (0, 10]")
}
