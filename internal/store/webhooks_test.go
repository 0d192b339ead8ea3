package store_test

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/storetest"
	"github.com/waypost/waypost/models"
)

// webhookQueue is one webhook for created links, on a database whose logs both end at position 10.
type webhookQueue struct {
	t    *testing.T
	db   *store.Store
	hook *store.Webhook
}

// newWebhookQueue makes the test parallel. The webhook stands at position 0.
func newWebhookQueue(t *testing.T) *webhookQueue {
	t.Helper()
	t.Parallel()
	url := pgtest.URL(t)
	q := &webhookQueue{t: t, db: storetest.OpenAt(t, url)}

	wanted := store.Webhook{WorkspaceID: store.DefaultWorkspace, Events: []models.WebhookEvent{models.EventLinkCreated}}
	hook, err := q.db.AddWebhook(t.Context(), wanted, []byte("first key"))
	q.check(err)
	q.hook = hook

	const moveLogs = `UPDATE logs SET position = 10 WHERE name IN ('links', 'clicks')`
	_, err = storetest.Connect(t, url).Exec(t.Context(), moveLogs)
	q.check(err)
	return q
}

func (q *webhookQueue) check(err error) {
	q.t.Helper()
	if err != nil {
		q.t.Fatal(err)
	}
}

// queue offers one message for each of the positions (after, through] of the link log.
// It reports whether they were taken.
func (q *webhookQueue) queue(after, through int64) bool {
	q.t.Helper()
	var messages []store.Message
	for position := after + 1; position <= through; position++ {
		messages = append(messages, store.Message{ID: "msg_" + strconv.FormatInt(position, 10)})
	}
	isQueued, err := q.db.QueueMessages(q.t.Context(), q.hook.ID, store.LinkLog, after, through, messages)
	q.check(err)
	return isQueued
}

// claim takes deliveries for a process that runs two attempts for a webhook.
func (q *webhookQueue) claim(underWay int64) []store.DeliveryClaim {
	q.t.Helper()
	claims, err := q.db.ClaimDeliveries(q.t.Context(), map[int64]int64{q.hook.ID: underWay}, 2, time.Hour)
	q.check(err)
	return claims
}

func (q *webhookQueue) deliveries() []*store.Delivery {
	q.t.Helper()
	deliveries, err := q.db.Deliveries(q.t.Context(), store.DefaultWorkspace, q.hook.ID, nil, math.MaxInt64, 100)
	q.check(err)
	return deliveries
}

func TestMessagesAreQueuedOnlyFromWhereTheWebhookStandsAndWithinTheLog(t *testing.T) {
	q := newWebhookQueue(t)
	for _, step := range []struct {
		name    string
		after   int64
		through int64
		want    int
	}{
		{"the first part", 0, 2, 2},
		{"the same part from another process", 0, 2, 2},
		{"a part after a gap", 3, 4, 2},
		{"a part past the log's end", 2, 11, 2},
		{"the next part", 2, 3, 3},
	} {
		before := len(q.deliveries())
		isQueued := q.queue(step.after, step.through)
		if got := len(q.deliveries()); got != step.want || isQueued != (got > before) {
			t.Fatalf("after %s: got %t and %d deliveries, want %d", step.name, isQueued, got, step.want)
		}
	}
}

func TestAWebhookSkipsAheadOnlyFromWithinTheSkipAndWithinTheLog(t *testing.T) {
	q := newWebhookQueue(t)
	q.queue(0, 2)
	for _, step := range []struct {
		name    string
		after   int64
		through int64
		want    int64
	}{
		{"a skip after a gap", 3, 5, 2},
		{"a skip that it has passed", 0, 1, 2},
		{"a skip past the log's end", 2, 11, 2},
		{"a skip around it", 1, 5, 5},
	} {
		skip := store.WebhookSkip{WebhookID: q.hook.ID, After: step.after, Through: step.through}
		q.check(q.db.SkipWebhooksAhead(t.Context(), store.LinkLog, []store.WebhookSkip{skip}))

		hook, err := q.db.Webhook(t.Context(), q.hook.WorkspaceID, q.hook.ID)
		q.check(err)
		if *hook.LinkPosition != step.want {
			t.Fatalf("after %s: got the position %d, want %d", step.name, *hook.LinkPosition, step.want)
		}
	}
}

func TestNewEventsKeepAWebhooksPlaceInALogThatItReadAndStartAtTheEndOfAnother(t *testing.T) {
	q := newWebhookQueue(t)
	update := func(events ...models.WebhookEvent) *store.Webhook {
		change := store.WebhookChange{Events: events}
		hook, err := q.db.UpdateWebhook(t.Context(), store.DefaultWorkspace, q.hook.ID, change)
		q.check(err)
		return hook
	}

	both := update(models.EventLinkDeleted, models.EventLinkClicked)
	if *both.LinkPosition != 0 || *both.ClickPosition != 10 {
		t.Errorf("got the positions %d and %d, want 0 and 10", *both.LinkPosition, *both.ClickPosition)
	}
	if clicksOnly := update(models.EventLinkClicked); clicksOnly.LinkPosition != nil {
		t.Error("a webhook with no event of links still has a position in their log")
	}
}

func TestEachDeliveryIsClaimedOnceAndOnlyWhileItsWebhookHasAFreeSlot(t *testing.T) {
	q := newWebhookQueue(t)
	q.queue(0, 4)

	for _, step := range []struct {
		underWay int64
		want     int
	}{{2, 0}, {1, 1}, {0, 2}, {0, 1}, {0, 0}} {
		if got := len(q.claim(step.underWay)); got != step.want {
			t.Fatalf("with %d attempts under way: got %d claims, want %d", step.underWay, got, step.want)
		}
	}
}

func TestAClaimHasTheOldSecretOnlyDuringTheOverlap(t *testing.T) {
	q := newWebhookQueue(t)
	q.queue(0, 2)

	for _, step := range []struct {
		key     string
		overlap time.Duration
		wantOld string
	}{{"second key", time.Hour, "first key"}, {"third key", 0, ""}} {
		_, err := q.db.RotateWebhookSecret(t.Context(), q.hook.WorkspaceID, q.hook.ID, []byte(step.key), step.overlap)
		q.check(err)

		claim := q.claim(1)[0]
		if string(claim.Secret) != step.key || string(claim.OldSecret) != step.wantOld {
			t.Errorf("got %q and %q, want %q and %q", claim.Secret, claim.OldSecret, step.key, step.wantOld)
		}
	}
}

func TestALateResultIsLoggedButDoesNotEndADeliveryThatWasResent(t *testing.T) {
	q := newWebhookQueue(t)
	q.queue(0, 1)
	claim := q.claim(0)[0]
	_, err := q.db.ResendDelivery(t.Context(), store.DefaultWorkspace, claim.MessageID)
	q.check(err)

	attempt := &models.WebhookAttempt{At: time.Now(), Status: new(500)}
	result := store.AttemptResult{DeliveryClaim: claim, Attempt: attempt, State: models.DeliveryFailed}
	q.check(q.db.RecordResults(t.Context(), []store.AttemptResult{result}))

	got := q.deliveries()[0]
	if got.State != models.DeliveryPending || got.Failures != 0 || len(got.Attempts) != 1 {
		t.Errorf("got %+v, want it pending with all its retries and one attempt", got)
	}
}

func TestTheBacklogLeavesOutTheDeliveriesOfADisabledWebhook(t *testing.T) {
	q := newWebhookQueue(t)
	q.queue(0, 3)

	for reason, want := range map[string][2]int64{"": {3, 0}, "It was paused.": {0, 1}} {
		change := store.WebhookChange{DisabledReason: &reason}
		_, err := q.db.UpdateWebhook(t.Context(), store.DefaultWorkspace, q.hook.ID, change)
		q.check(err)

		backlog, err := q.db.Backlog(t.Context())
		q.check(err)
		if got := [2]int64{backlog.PendingDeliveries, backlog.DisabledWebhooks}; got != want {
			t.Errorf("with the reason %q: got %v deliveries and disabled webhooks, want %v", reason, got, want)
		}
	}
}
