package webhook

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// newReplica returns the queue of a new process. It names each message for its webhook and its position,
// and reads only two changes at a time so that webhooks fall behind.
func (f *queueFixture) newReplica() *eventQueue {
	const changesPerPart = 2
	replica := newEventQueue(f.service, func() {})
	replica.logs[0].read = func(ctx context.Context, hook *store.Webhook, after, through int64) (logPart, error) {
		changes, err := f.store.LinkChanges(ctx, hook.WorkspaceID, after, through, changesPerPart)
		part := logPart{through: through}
		for _, change := range changes {
			part.messages = append(part.messages, store.Message{ID: fmt.Sprint(hook.ID, "/", change.Position)})
		}
		if len(changes) == changesPerPart {
			part.through = changes[len(changes)-1].Position
		}
		return part, err
	}
	return replica
}

// audited runs a statement as an audited transaction would, which tells the replicas of it.
func (f *queueFixture) audited(statement string, arguments ...any) {
	f.t.Helper()
	const count = `WITH counted AS (UPDATE logs SET position = position + 1 WHERE name = 'team') `
	_, err := f.conn.Exec(f.t.Context(), count+statement, arguments...)
	check(f.t, err)
}

func TestReplicasQueueEachChangeOnceWhileWebhooksAreAddedAndPaused(t *testing.T) {
	f := newQueueFixture(t)
	random := rand.New(rand.NewPCG(1, 2))
	replicas := []*eventQueue{f.newReplica(), f.newReplica()}
	stepAll := func() {
		var steps sync.WaitGroup
		for _, replica := range replicas {
			steps.Go(func() {
				if _, err := replica.step(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		steps.Wait()
	}

	// An added webhook has as its id the position at which it began, which is higher than the first two ids.
	position := int64(10)
	for range 100 {
		position += 1 + random.Int64N(maxUnsavedPositions/4)
		// Most changes are the third workspace's, so that the others' webhooks skip ahead.
		f.change(models.WorkspaceID(min(3, 1+random.IntN(8))), position)

		switch random.IntN(10) {
		case 0:
			f.audited(`INSERT INTO webhooks (id, workspace_id, url, events, include_bots, secret, link_position)
				VALUES ($1, $2, '', '{LINK_CREATED}', false, '', $1)`, position, 1+random.IntN(3))
		case 1:
			f.audited(`UPDATE webhooks SET disabled_reason = 'Paused.' WHERE id % 2 = $1`, random.IntN(2))
		case 2:
			f.audited(`UPDATE webhooks SET disabled_reason = NULL`)
		case 3:
			replicas[random.IntN(len(replicas))] = f.newReplica()
		}
		for range random.IntN(3) {
			stepAll()
		}
	}

	f.audited(`UPDATE webhooks SET disabled_reason = NULL`)
	f.change(1, position+1)
	for replicas[0].isDue(f.monitor.State()) && !t.Failed() {
		stepAll()
	}

	var wanted, wrong int
	err := f.conn.QueryRow(t.Context(), `
		WITH wanted AS (
			SELECT webhooks.id AS webhook_id, webhooks.id || '/' || position AS message_id
			FROM webhooks JOIN link_changes USING (workspace_id) WHERE position > webhooks.id
		), queued AS (
			SELECT webhook_id, message_id, count(*) AS times FROM webhook_deliveries GROUP BY 1, 2
		)
		SELECT count(wanted.webhook_id), count(*) FILTER (WHERE wanted.webhook_id IS NULL OR times IS DISTINCT FROM 1)
		FROM wanted FULL JOIN queued USING (webhook_id, message_id)`).Scan(&wanted, &wrong)
	check(t, err)
	if wanted == 0 || wrong > 0 {
		t.Errorf("of %d deliveries, %d are missing, repeated or unwanted", wanted, wrong)
	}
}
