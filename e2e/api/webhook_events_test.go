package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/hooktest"
)

// told waits for a webhook's deliveries, and describes them in the order of their events.
func (w *waypost) told(h hook, count int) (events []string) {
	w.t.Helper()
	for _, delivery := range slices.Backward(w.waitForDeliveries(h.id, "DELIVERED", count)) {
		requests := h.Requests()
		r := requests[slices.IndexFunc(requests, func(r hooktest.Request) bool { return r.ID == delivery.ID })]
		// An erasure changes the log after the fact.
		if !strings.Contains(delivery.Body, `"destination_url":""`) || r.Type == "link.erased" {
			equal(w.t, "the logged body", delivery.Body, r.Body)
		}
		equal(w.t, "it is signed", r.IsSignedWith(h.secret), true)
		events = append(
			events,
			fmt.Sprintf(
				"%s %s v%d %q %v trashed:%v",
				r.Type,
				r.Data.Code,
				r.Data.Version,
				r.Data.Title,
				r.Data.Tags,
				r.Data.DeletedAt != nil,
			),
		)
	}
	return events
}

func TestEachChangeIsSentOnceWithItsOwnResult(t *testing.T) {
	w := start(t, allowLoopback)
	w.link("earlier")
	h := w.hook(http.StatusNoContent, "LINK_CREATED", "LINK_UPDATED", "LINK_DELETED", "LINK_RESTORED", "LINK_ERASED")
	// While it is paused, every later change is made before the first is read.
	changeHook(w.Client, `updateWebhook(input: {id: %q, enabled: false})`, h.id)
	w.otherWorkspace().MustCreate(object{"destinationUrl": somewhere})
	input := object{"destinationUrl": somewhere, "code": "a", "title": "One", "tags": "x", "idempotencyKey": "k"}
	id := w.MustCreate(input).ID
	w.Create(input)
	for _, change := range []func(){
		func() { w.Update(object{"id": id, "title": "Two", "tags": "y"}) },
		func() { w.Delete(object{"id": id}) },
		func() { w.Restore(object{"id": id}) },
	} {
		change()
		change()
	}
	changeHook(w.Client, `updateWebhook(input: {id: %q, enabled: true})`, h.id)
	equalList(
		t,
		"events",
		w.told(h, 4),
		`link.created a v1 "One" [x] trashed:false`,
		`link.updated a v2 "Two" [y] trashed:false`,
		`link.deleted a v3 "Two" [y] trashed:true`,
		`link.restored a v4 "Two" [y] trashed:false`,
	)

	changeHook(w.Client, `updateWebhook(input: {id: %q, events: LINK_ERASED})`, h.id)
	w.Delete(object{"id": id})
	emptyTrash(w.Client, object{})
	equalList(t, "events of the new choice", w.told(h, 5)[4:], `link.erased a v5 "" [] trashed:true`)
	equal(t, "requests", len(h.Requests()), 5)
}

func TestALinksEventHoldsWhatRESTAnswers(t *testing.T) {
	w := start(t, allowLoopback)
	h := w.hook(http.StatusOK, "LINK_CREATED")
	began := time.Now().Truncate(time.Second)
	answer := w.Post(
		"/v1/links",
		`{"destination_url":"https://example.com/?a=1&b=<2>","title":"Grüße \"\\x41\" \u2028","tags":["\\x41","日本"]}`,
	)
	request := h.Wait(1)[0]
	var link object
	var event struct{ Data object }
	check(t, json.Unmarshal([]byte(answer.Body), &link))
	check(t, json.Unmarshal([]byte(request.Body), &event))
	if !reflect.DeepEqual(event.Data, link) {
		t.Errorf("got %s, want %s", request.Body, answer.Body)
	}
	sentAt, err := strconv.ParseInt(request.Header.Get("Webhook-Timestamp"), 10, 64)
	check(t, err)
	for _, at := range []time.Time{request.Timestamp, time.Unix(sentAt, 0)} {
		equal(t, "a timestamp lies within the test", at.Before(began) || at.After(time.Now()), false)
	}
	equal(t, "Content-Type", request.Header.Get("Content-Type"), "application/json")
	equal(t, "it is signed", request.IsSignedWith(h.secret), true)
}

func TestTwoReplicasSendEachLinkAndEachClickOnce(t *testing.T) {
	w := newHistory(start(t, allowLoopback))
	replica, other := w.replica(), w.otherWorkspace()
	link := w.link("a")
	w.Visit("a")
	w.WaitForClicks(link.ID, 1)
	people, all := w.hook(http.StatusOK, "LINK_CREATED"), w.hook(http.StatusOK, "LINK_CLICKED")
	changeHook(w.Client, `updateWebhook(input: {id: %q, events: [LINK_CREATED, LINK_CLICKED]})`, people.id)
	changeHook(w.Client, `updateWebhook(input: {id: %q, includeBots: true})`, all.id)

	theirs := other.MustCreate(object{"destinationUrl": somewhere})
	other.Visit(theirs.Code)
	other.WaitForClicks(theirs.ID, 1)
	replica.CreateMany(linkInputs(300))
	facts := make([]fact, 2500)
	for i := range facts {
		facts[i] = fact{at: time.Now(), link: ownLink(link), isBot: i%10 == 0}
	}
	w.add(facts...)
	apitest.Eventually(t, "all is delivered", func() bool {
		return w.count(`SELECT count(*) FROM webhooks WHERE click_position < 2502 OR link_position < 302
			OR EXISTS (SELECT FROM webhook_deliveries WHERE state = 'PENDING')`) == 0
	})
	for h, want := range map[hook]string{people: "300 links, 2250 clicks, 0 of bots", all: "0 links, 2500 clicks, 250 of bots"} {
		var links, clicks, bots, largest int
		seen := map[string]bool{}
		for _, request := range h.Requests() {
			if largest = max(largest, len(request.Data.Clicks)); request.Type == "link.created" {
				links, seen[request.Data.ID] = links+1, true
			}
			for _, click := range request.Data.Clicks {
				equal(t, "the link", click.LinkID, link.ID)
				if clicks, seen[click.ID] = clicks+1, true; click.IsBot {
					bots++
				}
			}
		}
		equal(t, "sent", fmt.Sprintf("%d links, %d clicks, %d of bots", links, clicks, bots), want)
		equal(t, "different ones", len(seen), links+clicks)
		equal(t, "the largest batch", largest, 100)
	}
}

func TestAHeadFromBeforeARestoreMakesAWebhookSkipNothing(t *testing.T) {
	w := newHistory(start(t, allowLoopback))
	h := w.hook(http.StatusOK, "LINK_CREATED")
	id, err := strconv.ParseInt(h.id, 10, 64)
	check(t, err)
	_, err = w.store.QueueMessages(t.Context(), id, store.LinkLog, 0, 100, nil)
	check(t, err)
	w.link("a")
	equal(t, "code", h.Wait(1)[0].Data.Code, "a")
}
