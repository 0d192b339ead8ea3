package backup_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/hooktest"
	"github.com/waypost/waypost/internal/testkit/storetest"
	"github.com/waypost/waypost/models"
)

// postdate makes the writes after a position of the link log look as if the clock had been ahead by an interval.
func (site deployment) postdate(position, interval string) {
	site.exec(strings.NewReplacer("$position", position, "$ahead", "interval '"+interval+"'").Replace(`
		CREATE TEMPORARY TABLE since AS SELECT min(at) - interval '1 millisecond' AS at FROM link_changes
			WHERE position > $position;
		UPDATE links SET updated_at = updated_at + $ahead, deleted_at = deleted_at + $ahead
			FROM since WHERE updated_at > since.at;
		UPDATE links SET created_at = created_at + $ahead FROM since WHERE created_at > since.at;
		UPDATE tagged_links SET created_at = created_at + $ahead FROM since WHERE created_at > since.at;
		UPDATE former_codes SET replaced_at = replaced_at + $ahead FROM since WHERE replaced_at > since.at;
		UPDATE link_changes SET at = at + $ahead WHERE position > $position;
		UPDATE logs SET last_at = last_at + $ahead WHERE name = 'links'`))
}

func expectRecent(t *testing.T, what string, at time.Time) {
	t.Helper()
	if time.Since(at).Abs() > 10*time.Minute {
		t.Fatalf("%s is %v", what, at)
	}
}

func TestTimesAreRightAgainOnceTheClockIsAndLinksKeepTheirOrder(t *testing.T) {
	t.Parallel()
	site := withOutsideDatabase(t)
	server := site.serve()
	create := func(code string) *models.Link {
		return server.MustCreate(object{"destinationUrl": somewhere, "code": code, "tags": []string{"all"}})
	}
	before := create("before")
	server.checkWorks(t)
	position := site.text(`SELECT position::text FROM logs WHERE name = 'links'`)
	ahead := create("ahead")
	server.Update(object{"id": ahead.ID, "code": "renamed"})
	server.Delete(object{"id": create("trashed").ID})
	site.postdate(position, "365 days")

	after := create("after")
	expectRecent(t, "a new link's time", after.CreatedAt)
	expectRecent(t, "an edit's time", server.Update(object{"id": before.ID, "title": "Edited"}).Link.UpdatedAt)
	equal(t, "the new id is past all that the clock could have given",
		site.text(`SELECT (`+after.ID+` > extract(epoch FROM now() + interval '364 days') * 1e6)::text`), "true")
	apitest.Eventually(t, "the pages are in the order of the creates", func() bool {
		page := server.Links(object{"filter": object{"tagsAll": []string{"all"}}})
		return fmt.Sprint(page.Codes()) == "[after renamed before]"
	})
	expectRecent(t, "the time of a link that was made meanwhile", server.Link(ahead.ID).CreatedAt)
	server.Update(object{"id": ahead.ID, "title": "Edited"})
	contains(t, server.GraphQL(`{ linkByCode(code: "renamed") { formerCodes } }`, nil).Body, `["ahead"]`)
	contains(t, server.GraphQL(`mutation { emptyTrash(input: {}) { erasedLinks } }`, nil).Body, `"erasedLinks":1`)
}

func TestADatabaseThatTheFirstReleaseLeftAheadIsMendedAtTheStart(t *testing.T) {
	t.Parallel()
	site := withOutsideDatabase(t)
	site.exec(string(readFile(t, "testdata/database-6/database.sql")))
	site.postdate("3", "100 years")
	const order = `SELECT code FROM links ORDER BY created_at, id`
	want := site.text(order)
	server := site.serve()
	link := server.MustCreate(object{"destinationUrl": somewhere, "code": "new"})
	expectRecent(t, "a new link's time", link.CreatedAt)
	site.waitFor("no link is of the future", `SELECT max(updated_at) <= now() FROM links`)
	equal(t, "the order of the links", site.text(order), want+"\nnew")
}

func TestAClockThatIsBehindChangesNoStoredTime(t *testing.T) {
	t.Parallel()
	site := withOutsideDatabase(t)
	server := site.serve()
	kept := server.MustCreate(object{"destinationUrl": somewhere})
	server.Delete(object{"id": kept.ID})
	// The whole instance is later than the clock.
	site.postdate("0", "365 days")
	site.exec(`UPDATE workspaces SET created_at = created_at + interval '365 days'`)
	want := server.Link(kept.ID).CreatedAt

	server.MustCreate(object{"destinationUrl": somewhere})
	site.waitFor("the step was looked at", `SELECT mended_offset > 0 FROM logs WHERE name = 'links'`)
	equal(t, "the stored time is the same", server.Link(kept.ID).CreatedAt.Equal(want), true)
	contains(t, server.GraphQL(`mutation { emptyTrash(input: {}) { erasedLinks } }`, nil).Body, `"erasedLinks":1`)
}

func TestWhatWasScheduledWhileTheClockRanAheadComesBackToThePresent(t *testing.T) {
	t.Parallel()
	site := withOutsideDatabase(t)
	site.env = []string{"WAYPOST_WEBHOOK_RETRY=1h"}
	server := site.serve()
	receiver := hooktest.Start(t, http.StatusInternalServerError)
	hooktest.Subscribe(t, server.Client, receiver.URL, "LINK_CREATED")
	server.checkWorks(t)
	server.Join("ann@example.com", models.RoleViewer)
	site.waitFor("the first attempt has failed", `SELECT count(*) = 1 FROM webhook_attempts`)
	server.process.Terminate()
	site.exec(strings.ReplaceAll(`
		UPDATE webhook_deliveries SET created_at = created_at + $ahead, next_attempt_at = next_attempt_at + $ahead;
		UPDATE sign_ins SET created_at = created_at + $ahead, last_used_at = last_used_at + $ahead;
		UPDATE tickets SET created_at = created_at + $ahead, expires_at = expires_at + $ahead;
		UPDATE visitor_salts SET day = day + $ahead;
		INSERT INTO check_hosts (host, free_at, due_at) VALUES ('example.com', now() + $ahead, now() + $ahead);
		INSERT INTO check_urls (key, link_id, host, checked_at, due_at)
			VALUES ('key', 1, 'example.com', now() + $ahead, now() + $ahead)`, "$ahead", "interval '365 days'"))

	server.process.Restart()
	receiver.Wait(2)
	site.waitFor("nothing is left of the future", `SELECT coalesce(max(at), now()) < now() + interval '8 days' FROM (
		SELECT last_used_at AS at FROM sign_ins UNION SELECT expires_at FROM tickets
		UNION SELECT day FROM visitor_salts UNION SELECT due_at FROM check_hosts) AS times`)
}

func TestAClockThatJumpsAheadExpiresNoClickAtOnce(t *testing.T) {
	t.Parallel()
	site := withOutsideDatabase(t)
	server := site.serve()
	server.MustCreate(object{"destinationUrl": somewhere, "code": "sale"})
	// As if the clock had been right until a moment after this click, and had then jumped by a year.
	clickedAt := time.Now().AddDate(-1, 0, 0).UTC().Format(time.RFC3339)
	file := "code,clicked_at\nsale," + clickedAt
	imported := server.Do(http.MethodPost, "/v1/imports?clicks=true", file, server.Credentials()...)
	equal(t, "the import's status", imported.Status, http.StatusOK)
	server.process.Terminate()
	_, err := site.store().Seal(t.Context())
	check(t, err)
	site.exec(`UPDATE instance SET retention_clock = '` + clickedAt + `'`)

	site.env = []string{"WAYPOST_RETENTION_DAYS=30"}
	server = site.serve()
	site.waitFor("retention has had its turn", `SELECT retention_clock > '`+clickedAt+`' FROM instance`)
	server.checkWorks(t)
	equal(t, "the clicks that are kept", len(storetest.Clicks(t, site.url)), 2)
	equal(t, "clicks may expire", site.text(`SELECT (clicks_kept_from > 'epoch')::text FROM instance`), "false")
}

func TestABackupFromAClockThatRanAheadUndoesNoLaterTakedownOrPassword(t *testing.T) {
	t.Parallel()
	site := withOutsideDatabase(t)
	server := site.serve()
	ann := server.Join("ann@example.com", models.RoleOwner)
	link := server.MustCreate(object{"destinationUrl": somewhere})
	server.process.Terminate()
	site.postdate("0", "365 days")
	site.exec(`UPDATE accounts SET password_changed_at = now() + interval '365 days'`)
	backup := site.backUp()

	server.process.Restart()
	mutate(t, server.Client, `takeDownLink(id: "`+link.ID+`", reason: "Phishing")`)
	changePassword(t, ann)
	site.overwrite(server, backup)
	equal(t, "the link's state", server.stateOf(link), "TAKEN_DOWN")
	equal(t, "the later password", server.signIn("ann@example.com", laterPassword).Status, http.StatusOK)
}
