package api

import (
	"net/http"
	"testing"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/models"
)

const assignCall = `assignDomain(id: %q, workspaceId: %q)`

func TestADomainIsGivenAwayOnlyWithoutLinks(t *testing.T) {
	w := start(t)
	replica, other, id := w.replica(), w.otherWorkspace(), w.register("go.example")
	input := object{"destinationUrl": somewhere, "domain": "go.example"}
	trash(w.Client, input)
	userError(t, faultsOf(w.Client, assignCall, id, other.Workspace), models.Invalid, "id", "has links")
	emptyTrash(w.Client, object{})
	userError(
		t,
		faultsOf(w.Client, assignCall, w.defaultDomain(), other.Workspace),
		models.NotFound,
		"id",
		"no registered domain",
	)
	userError(t, faultsOf(w.Client, assignCall, id, "999"), models.NotFound, "workspaceId", "no workspace")
	does(t, w.Client, assignCall, id, other.Workspace)

	equal(
		t,
		"the former workspace's link, at once on another replica",
		replica.Create(input).FirstError().Field,
		"domain",
	)
	replica.WithKey(other.Key).MustCreate(input)
	reads(
		t,
		w.Client,
		`allDomains { domain { host } workspace { name } }`,
		"[{domain:{host:go.example},workspace:{name:Other}}]",
	)
	reads(t, w.Client, `domains { isDefault }`, "[{isDefault:true}]")
}

func TestADeletedWorkspaceLeavesNothingBehind(t *testing.T) {
	w := start(t, allowLoopback)
	const mark, remove = "doomed", `deleteWorkspace(input: {id: %q, name: %q})`
	replica, kept := w.replica(), w.link("kept", "stays")
	theirs := &waypost{Client: w.NewWorkspace(mark), t: t}
	does(t, w.Client, assignCall, w.register("go.example"), theirs.Workspace)
	input := object{"destinationUrl": somewhere + mark, "title": mark, "tags": mark}
	link := theirs.edit(
		theirs.linkWith("sale", merged(input, object{"idempotencyKey": mark, "maxClicks": 50})),
		object{"title": mark + " again"},
	)
	theirs.MustCreate(merged(input, object{"domain": "go.example"}))
	trash(theirs.Client, input)
	createBatch(theirs.Client, 600)
	does(t, w.Client, takeDownCall, theirs.MustCreate(input).ID)
	createKey(theirs.Client, object{"name": mark, "scopes": "ADMIN"})
	changeHook(
		theirs.Client,
		`createWebhook(input: {url: %q, events: [LINK_BROKEN]})`,
		w.hook(http.StatusOK, "LINK_BROKEN").URL+"/"+mark,
	)
	invitation, ann := theirs.Invite(
		mark+"@example.com",
		models.RoleOwner,
	), theirs.Join(
		"ann@example.com",
		models.RoleOwner,
	)
	w.Visit("sale", "Referer", "https://"+mark+".example/")
	replica.Visit("sale", "Referer", "https://"+mark+".example/")
	w.Visit("kept")
	theirs.WaitForClicks(link.ID, 2)
	sockets := []*apitest.Socket{replica.WithKey(theirs.Key).Watch(nil), replica.WithCookie(ann.Cookie, "").Watch(nil)}

	userError(t, faultsOf(w.Client, remove, theirs.Workspace, "Doomed"), models.Invalid, "name", "not that of")
	home := w.Viewer().Workspace
	userError(t, faultsOf(w.Client, remove, home.ID, home.Name), models.Invalid, "id", "default workspace")
	does(t, w.Client, remove, theirs.Workspace, mark)
	userError(t, faultsOf(w.Client, remove, theirs.Workspace, ""), models.NotFound, "id", "no workspace")

	equal(t, "its key works", isSignedIn(theirs.Client), false)
	equal(t, "its invitation works", w.isOffered(invitation), false)
	reads(t, ann, `viewer { workspace { id } memberships { role } }`, "{workspace:null,memberships:[]}")
	for _, socket := range sockets {
		equal(t, "its socket", socket.ExpectClose().Code, 4403)
	}
	// A GET could still be redirected from the replica's cache, and that click would be erased only a minute later.
	apitest.Eventually(t, "its link is gone", func() bool {
		return replica.Do(http.MethodHead, "/sale", "").Status == http.StatusGone
	})
	apitest.Eventually(t, "its domain is gone", func() bool {
		return len(apitest.Result[[]object](w.Client, `{ result: allDomains { domain { id } } }`, nil)) == 0
	})
	newHistory(w).waitForErasures()
	equalList(t, "tables with its texts", w.tablesHolding(mark), "audit_events")
	for _, table := range []string{"audit_events", "clicks", "click_blocks"} {
		equal(
			t,
			"its "+table,
			w.count(`SELECT count(*) FROM `+table+` WHERE workspace_id::text = $1`, theirs.Workspace),
			0,
		)
	}
	reads(t, w.Client, `workspaces { nodes { linkCount } }`, "{nodes:[{linkCount:1}]}")
	w.WaitForClicks(kept.ID, 1)
	w.register("go.example")
}

func TestAnotherProcessFinishesTheDeletionOfAWorkspace(t *testing.T) {
	w := start(t)
	other := w.otherWorkspace()
	other.MustCreate(object{"destinationUrl": hiddenPage, "code": "sale"})
	// This is how a process that died after the first step leaves it.
	w.exec(`UPDATE workspaces SET deleted_at = now() WHERE id::text = $1`, other.Workspace)
	w.replica()
	w.guest().comesToGet("sale", "410")
	apitest.Eventually(t, "its link is erased", func() bool { return len(w.tablesHolding(hiddenPage)) == 0 })
}
