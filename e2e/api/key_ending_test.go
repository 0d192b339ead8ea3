package api

import (
	"net/http"
	"testing"

	"github.com/waypost/waypost/internal/testkit/apitest"
)

func TestAKeyThatEndsIsRefusedOnEveryReplicaAndOnlyItsSocketsClose(t *testing.T) {
	w := start(t)
	replica := w.replica()
	_, spared := w.adminKey()
	staying := []*apitest.Socket{replica.WithKey(spared.Key).Watch(nil), replica.Watch(nil)}
	for cause, end := range map[string]func(id string, here *apitest.Client){
		"revoked": func(id string, here *apitest.Client) {
			first := revokeKey(w.Client, id).APIKey.RevokedAt
			equal(t, "status at once", cheapestCall(here).Status, http.StatusUnauthorized)
			equal(t, "a second revoke keeps the time", first.Equal(*revokeKey(w.Client, id).APIKey.RevokedAt), true)
		},
		"expired": func(id string, _ *apitest.Client) {
			// The change is counted as an audited one is. The key ends later, when nothing tells of it.
			w.exec(`WITH audited AS (UPDATE logs SET position = position + 1 WHERE name = 'team')
				UPDATE api_keys SET expires_at = now() + interval '1 second' WHERE id::text = $1`, id)
		},
	} {
		id, here := w.adminKey()
		there := replica.WithKey(here.Key)
		sockets := []*apitest.Socket{there.Watch(nil), there.Connect(apitest.LegacyProtocol), here.Watch(nil)}
		end(id, here)
		for _, socket := range sockets {
			equal(t, "close code", socket.ExpectClose().Code, 4403)
		}
		apitest.Eventually(
			t,
			"the replica refuses the key",
			func() bool { return cheapestCall(there).Status == http.StatusUnauthorized },
		)
		failed(t, cheapestCall(there).FirstError(), "UNAUTHENTICATED", cause)
		equal(t, "close code of a new socket", startSigningIn(there, nil).ExpectClose().Code, 4403)
	}
	w.Visit(w.link("a").Code)
	for _, socket := range staying {
		equal(t, "a click on another key's socket", socket.NextClick().Node.Link.Code, "a")
	}
}

// startSigningIn leaves the answer to be read.
func startSigningIn(c *apitest.Client, header http.Header) *apitest.Socket {
	socket := c.Dial(apitest.CurrentProtocol, header)
	socket.Send(object{"type": "connection_init", "payload": object{"Authorization": "Bearer " + c.Key}})
	return socket
}
