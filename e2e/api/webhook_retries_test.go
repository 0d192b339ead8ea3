package api

import (
	"net/http"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/hooktest"
	"github.com/waypost/waypost/models"
)

func TestADeliveryIsRetriedUnchangedUntilItsWaitsAreUsedUpAndAgainWhenResent(t *testing.T) {
	w := start(t, allowLoopback, retrying("0s,1h,5h"))
	h := w.hook(http.StatusInternalServerError, "LINK_CREATED")
	w.Update(object{"id": w.link("a").ID, "title": "Later"})
	for i, wait := range []time.Duration{time.Hour, 5 * time.Hour} {
		expectWait(t, w.waitForAttempts(h.id, i+2), wait)
		w.exec(`UPDATE webhook_deliveries SET next_attempt_at = now()`)
	}
	failure := w.waitForDeliveries(h.id, "FAILED", 1)[0]
	equal(t, "attempts", len(failure.Attempts), 4)
	equal(t, "the next attempt", failure.NextAttemptAt, nil)

	equal(
		t,
		"state",
		queueDelivery(w.Client, "resendWebhookDelivery", failure.ID).Delivery.State,
		models.DeliveryPending,
	)
	expectWait(t, w.waitForAttempts(h.id, 6), time.Hour)
	h.Answer(http.StatusAccepted)
	queueDelivery(w.Client, "resendWebhookDelivery", failure.ID)
	equal(t, "the last status", *w.waitForDeliveries(h.id, "DELIVERED", 1)[0].Attempts[0].Status, http.StatusAccepted)
	equal(t, "requests", len(h.Requests()), 7)
	for _, request := range h.Requests() {
		equalList(t, "id and body", []string{request.ID, request.Body}, failure.ID, failure.Body)
		equal(t, "it is signed", request.IsSignedWith(h.secret), true)
	}
}

// expectWait reads the schedule from the log. It allows for the added tenth, and for a slow machine.
func expectWait(t *testing.T, delivery *models.WebhookDelivery, want time.Duration) {
	t.Helper()
	if got := delivery.NextAttemptAt.Sub(
		delivery.Attempts[0].At,
	); got < want-apitest.Timeout ||
		got > want+want/10+apitest.Timeout {
		t.Errorf("the next attempt is due after %s, want %s", got, want)
	}
}

func TestA410DisablesAWebhookAndEnablingItSendsWhatHappenedSince(t *testing.T) {
	w := start(t, allowLoopback)
	gone, witness := w.hook(http.StatusGone, "LINK_CREATED"), w.hook(http.StatusOK, "LINK_CREATED")
	w.link("a")
	w.waitForDeliveries(gone.id, "FAILED", 1)
	disabled := readHook(w.Client, gone.id)
	equal(t, "enabled", disabled.Enabled, false)
	equal(t, "the reason", text(disabled.DisabledReason), "Its URL answered 410 Gone.")
	userError(t, queueDelivery(w.Client, "testWebhook", gone.id).UserErrors, models.Invalid, "id", "disabled")
	w.link("b")
	w.waitForDeliveries(witness.id, "DELIVERED", 2)

	moved := hooktest.Start(t, http.StatusOK)
	equal(
		t,
		"the reason",
		changeHook(
			w.Client,
			`updateWebhook(input: {id: %q, url: %q, enabled: true})`,
			gone.id,
			moved.URL,
		).Webhook.DisabledReason,
		nil,
	)
	equal(t, "code", moved.Wait(1)[0].Data.Code, "b")
	equal(t, "requests to the old URL", len(gone.Requests()), 1)
}

func TestEndpointsThatHangDelayNoOther(t *testing.T) {
	w := start(t, allowLoopback)
	// There are more of them than the background pool has connections.
	const deadHooks, atOnce = 12, 8
	dead := hooktest.Start(t, hooktest.Hang)
	for range deadHooks {
		hooktest.Subscribe(t, w.Client, dead.URL, "LINK_CREATED")
	}
	live := w.hook(http.StatusOK, "LINK_CREATED")
	w.CreateMany(linkInputs(10))
	dead.Wait(deadHooks * atOnce)
	w.CreateMany(linkInputs(10))
	w.waitForDeliveries(live.id, "DELIVERED", 20)
	equal(
		t,
		"hanging attempts that ended first",
		w.count(`SELECT count(*) FROM webhook_attempts WHERE status IS NULL`),
		0,
	)
	equal(t, "hanging attempts", len(dead.Requests()), deadHooks*atOnce)

	// The live webhook's events can be queued before the others'.
	apitest.Eventually(t, "every webhook has its deliveries", func() bool {
		return w.count(`SELECT count(*) FROM webhook_deliveries`) == (deadHooks+1)*20
	})
	w.stop()
	equal(
		t,
		"deliveries that shutdown gave back untried",
		w.count(
			`SELECT count(*) FROM webhook_deliveries WHERE next_attempt_at <= now() AND failures = 0`,
		),
		deadHooks*20,
	)
}

func TestEventsBeyondTheCapOnWaitingDeliveriesAreSentOnceThereIsRoom(t *testing.T) {
	w := start(t, allowLoopback)
	full, witness := w.hook(http.StatusOK, "LINK_CREATED"), w.hook(http.StatusOK, "LINK_CREATED")
	w.exec(`INSERT INTO webhook_deliveries (webhook_id, message_id, type, body, next_attempt_at)
		SELECT $1::text::bigint, n, 'filler', '{}', now() + interval '1 day' FROM generate_series(1, 10000) n`, full.id)
	for i, code := range []string{"a", "b"} {
		w.link(code)
		witness.Wait(i + 1)
	}
	equal(
		t,
		"deliveries at the cap",
		w.count(`SELECT count(*) FROM webhook_deliveries WHERE webhook_id::text = $1`, full.id),
		10_000,
	)
	// The filler that is sent now makes room, and is the first in the log.
	w.exec(`UPDATE webhook_deliveries SET next_attempt_at = now() WHERE message_id = '1'`)
	equalList(
		t,
		"events",
		w.told(full, 3)[1:],
		`link.created a v1 "" [] trashed:false`,
		`link.created b v1 "" [] trashed:false`,
	)
}
