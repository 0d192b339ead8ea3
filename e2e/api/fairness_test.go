package api

import (
	"net/http"
	"sync"
	"testing"

	"github.com/waypost/waypost/internal/testkit/apitest"
)

func TestCallsThatHangInOneWorkspaceHoldUpNoOther(t *testing.T) {
	const (
		hangingCalls            = 32
		connectionsPerWorkspace = 7
	)
	w := start(t)
	neighbour := w.otherWorkspace()
	link := w.link("a")

	// A link's history needs this table, and nothing that the neighbour does.
	holder := w.database()
	defer holder.Close(t.Context())
	_, err := holder.Exec(t.Context(), `BEGIN; LOCK TABLE link_versions`)
	check(t, err)
	const countHanging = `SELECT count(*) FROM pg_stat_activity
		WHERE datname = current_database() AND wait_event_type = 'Lock'`

	var calls sync.WaitGroup
	for range hangingCalls / 2 {
		calls.Go(func() {
			answer := w.Do(http.MethodGet, "/v1/links/"+link.ID+"/history", "", w.Credentials()...)
			equal(t, "the status of a call that hung", answer.Status, http.StatusOK)
		})
		calls.Go(func() {
			const query = `query($id: ID!) { linkHistory(linkId: $id) { __typename } }`
			equal(t, "the errors of a call that hung", len(w.GraphQL(query, object{"id": link.ID}).Errors), 0)
		})
	}
	apitest.Eventually(t, "the calls hang", func() bool { return w.count(countHanging) >= connectionsPerWorkspace })

	neighbour.MustCreate(object{"destinationUrl": "https://example.com/", "code": "b"})
	equalList(t, "the neighbour's links", neighbour.Links(object{}).Codes(), "b")
	reads(t, neighbour, `stats { clicks }`, `{clicks:0}`)
	equal(t, "connections that hang", w.count(countHanging), connectionsPerWorkspace)

	_, err = holder.Exec(t.Context(), `ROLLBACK`)
	check(t, err)
	calls.Wait()
}

func TestAWebhookIsNotWrittenForAnotherWorkspacesClicksAndChanges(t *testing.T) {
	w := start(t, allowLoopback)
	quiet := w.hook(http.StatusOK, "LINK_CREATED", "LINK_CLICKED")
	const rowVersion = `SELECT xmin::text::bigint FROM webhooks WHERE id::text = $1`
	before := w.count(rowVersion, quiet.id)

	busy := *w
	busy.Client = w.otherWorkspace()
	witness := busy.hook(http.StatusOK, "LINK_CREATED", "LINK_CLICKED")
	for i, code := range []string{"a", "b"} {
		busy.Visit(busy.link(code).Code)
		witness.Wait(2 * (i + 1))
	}
	equal(t, "the version of the quiet webhook's row", w.count(rowVersion, quiet.id), before)

	w.Visit(w.link("own").Code)
	equal(t, "its own events", len(quiet.Wait(2)), 2)
}
