package api

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/models"
)

func (w *waypost) trashAndErase(link *models.Link) {
	w.t.Helper()
	w.Delete(object{"id": link.ID})
	const call = `mutation($id: ID!) { result: emptyTrash(input: {ids: [$id]}) { erasedLinks } }`
	erased := apitest.Result[struct{ ErasedLinks int }](w.Client, call, object{"id": link.ID})
	equal(w.t, "erased links", erased.ErasedLinks, 1)
}

func TestErasureReachesWebhookDeliveries(t *testing.T) {
	for name, prepare := range map[string]string{
		"queued by this release":      `SELECT`,
		"queued by the first release": `UPDATE webhook_deliveries SET link_ids = NULL`,
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, retrying("1h"), allowLoopback)
			h := w.hook(http.StatusInternalServerError, "LINK_CREATED", "LINK_CLICKED")
			private := w.MustCreate(object{
				"code": "gone", "destinationUrl": "https://private.example/?utm_source=private", "title": "private",
				"tags": []string{"private"}, "fallbackUrl": "https://private.example/over",
			})
			kept := w.link("kept")
			for _, code := range []string{"gone", "kept", "gone"} {
				w.Visit(code)
			}
			const clicksTried = `SELECT coalesce(sum(json_array_length(body::json -> 'data' -> 'clicks')), 0)
				FROM webhook_deliveries WHERE failures = 1`
			apitest.Eventually(t, "all events have failed once", func() bool {
				return w.count(clicksTried) == 3 &&
					w.count(`SELECT count(*) FROM webhook_deliveries WHERE failures = 1 AND type = 'link.created'`) == 2
			})
			w.exec(
				`UPDATE webhook_attempts SET response = (SELECT body FROM webhook_deliveries WHERE id = delivery_id)`,
			)
			w.exec(prepare)
			equal(
				t,
				"the deliveries hold the link",
				slices.Contains(w.tablesHolding("private"), "webhook_deliveries"),
				true,
			)

			w.trashAndErase(private)
			equalList(t, "tables that hold the erased link", w.tablesHolding("private"))
			failures := len(h.Requests())
			h.Answer(http.StatusOK)
			log := deliveryLog(w.Client, object{"id": h.id}).Nodes
			for _, delivery := range log {
				queueDelivery(w.Client, "resendWebhookDelivery", delivery.ID)
			}
			var sent string
			for _, request := range h.Wait(failures + len(log))[failures:] {
				sent += request.Body
			}
			for text, want := range map[string]int{
				"private":                        0,
				`"id":"` + private.ID + `"`:      1,
				`"link_id":"` + private.ID + `"`: 0,
				`"link_id":"` + kept.ID + `"`:    1,
				`"` + kept.DestinationURL + `"`:  1,
			} {
				equal(t, "times that "+text+" was sent", strings.Count(sent, text), want)
			}
		})
	}
}

func TestAnEventThatWasWrittenBeforeAnErasureIsNotQueuedAfterIt(t *testing.T) {
	w := newHistory(start(t, allowLoopback))
	link := w.link("gone")
	h := w.hook(http.StatusOK, "LINK_CLICKED")
	w.trashAndErase(link)
	id := func(text string) int64 { return int64(w.count(`SELECT $1::text::bigint`, text)) }
	for _, c := range []struct {
		linkID int64
		want   int
	}{{id(link.ID), 0}, {id(link.ID) + 1, 1}} {
		stale := store.Message{ID: "msg_stale", Type: "link.clicked", Body: "{}", LinkIDs: []int64{c.linkID}}
		changeHook(w.Client, `updateWebhook(input: {id: %q, enabled: false})`, h.id)
		_, err := w.store.QueueMessages(t.Context(), id(h.id), store.ClickLog, 0, 0, []store.Message{stale})
		check(t, err)
		equal(t, "deliveries", w.count(`SELECT count(*) FROM webhook_deliveries`), c.want)
	}
}

func TestErasureRemovesTheTagsThatNoOtherLinkHasOrHad(t *testing.T) {
	w := start(t)
	gone := w.link("gone", "earlier-only", "shared", "in-the-trash", "in-history")
	w.Update(object{"id": gone.ID, "tags": []string{"latest-only", "shared"}})
	w.link("live", "shared")
	trashed := w.link("trashed", "in-the-trash")
	w.Delete(object{"id": trashed.ID})
	w.Update(object{"id": w.link("edited", "in-history").ID, "tags": []string{}})

	w.trashAndErase(gone)
	var names []string
	check(
		t,
		w.database().QueryRow(t.Context(), `SELECT ARRAY(SELECT name FROM tags ORDER BY caseless_key)`).Scan(&names),
	)
	equalList(t, "tags", names, "in-history", "in-the-trash", "shared")
	equalList(t, "the restored link's tags", w.Restore(object{"id": trashed.ID}).Link.Tags, "in-the-trash")
}

func TestClicksLeaveTheDeliveriesWhenTheirRetentionEnds(t *testing.T) {
	w := newHistory(start(t, allowLoopback))
	h := w.hook(http.StatusOK, "LINK_CREATED", "LINK_CLICKED")
	w.link("a")
	w.Visit("a")
	w.waitForDeliveries(h.id, "DELIVERED", 2)
	w.exec(`UPDATE webhook_deliveries SET created_at = now() - interval '3 days';
		UPDATE instance SET clicks_kept_from = now() - interval '2 days'`)
	check(t, w.store.Prune(t.Context()))
	log := deliveryLog(w.Client, object{"id": h.id}).Nodes
	if len(log) != 1 || log[0].Type != "link.created" {
		t.Errorf("the log holds %+v", log)
	}
}
