package access_test

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/models"
)

func scopesOf(caller access.Caller) string {
	all := []models.Scope{
		models.ScopeLinksRead,
		models.ScopeLinksWrite,
		models.ScopeStatsRead,
		models.ScopeAdmin,
		models.ScopeMetrics,
	}
	return access.JoinNames(slices.DeleteFunc(all, func(scope models.Scope) bool { return caller.Needs(scope) != nil }))
}

func TestEachCallerHasExactlyItsScopes(t *testing.T) {
	f := newFixture(t)
	const (
		viewer = "LINKS_READ, STATS_READ"
		editor = "LINKS_READ, LINKS_WRITE, STATS_READ"
		admin  = editor + ", ADMIN"
	)
	keyAndCookie := key("reader")
	keyAndCookie.Cookie = "ann"

	for name, test := range map[string]struct {
		credentials access.Credentials
		want        string
	}{
		"a key that reads":                       {key("reader"), "LINKS_READ"},
		"a key that writes":                      {key("writer"), "LINKS_WRITE"},
		"a key for the metrics":                  {key("metrics"), "METRICS"},
		"an admin key":                           {key("admin"), admin},
		"an instance owner's key":                {key("owner"), admin + ", METRICS"},
		"the bootstrap key":                      {key(bootstrapKey), admin + ", METRICS"},
		"a key beside a cookie":                  {keyAndCookie, "LINKS_READ"},
		"an account in its first workspace":      {cookie("ann", ""), editor},
		"an account in a workspace that it asks": {cookie("ann", " 1 "), viewer},
		"an account in a foreign workspace":      {cookie("ann", "3"), ""},
		"an account that asks for no id":         {cookie("ann", "first"), ""},
		"an instance owner who is no member":     {cookie("olga", "1"), ""},
	} {
		if got := scopesOf(f.as(test.credentials)); got != test.want {
			t.Errorf("%s has the scopes %q, want %q", name, got, test.want)
		}
	}
}

func TestTheZeroCallerMayDoNothing(t *testing.T) {
	var nobody access.Caller
	if scopesOf(nobody) != "" || nobody.NeedsAccount() == nil || nobody.NeedsInstanceOwner("") == nil {
		t.Error("the zero Caller has a right")
	}
}

func TestCredentialsThatDoNotCountAreRefusedWithTheReason(t *testing.T) {
	f := newFixture(t)
	for _, test := range []struct {
		credentials access.Credentials
		code        models.ErrorCode
		text        string
	}{
		{access.Credentials{}, models.Unauthenticated, "Send an API key"},
		{key(" "), models.Unauthenticated, "Send an API key"},
		{access.Credentials{Authorization: "Basic admin", Cookie: "ann"}, models.Unauthenticated, "Send an API key"},
		{key("unknown"), models.Unauthenticated, "not valid"},
		{key("ann"), models.Unauthenticated, "not valid"},
		{key("revoked"), models.Unauthenticated, "revoked"},
		{key("expired"), models.Unauthenticated, "expired"},
		{cookie("admin", ""), models.Unauthenticated, "sign-in has ended"},
		{access.Credentials{Cookie: "ann", IsCrossOrigin: true}, models.Forbidden, "own pages"},
	} {
		_, err := f.Authenticate(t.Context(), test.credentials)
		wantError(t, err, test.code, test.text)
	}
}

func TestASessionEndsWithAgeOrWithoutUse(t *testing.T) {
	f := newFixture(t)
	for i, test := range []struct {
		age     string
		unused  string
		isBySSO bool
		isLive  bool
	}{
		{"89 days", "29 days", false, true},
		{"91 days", "1 hour", false, false},
		{"31 days", "31 days", false, false},
		{"23 hours", "1 hour", true, true},
		{"25 hours", "1 hour", true, false},
	} {
		const insert = `INSERT INTO sign_ins (account_id, secret_sha256, device, created_at, last_used_at, is_by_sso)
			VALUES (1, sha256('%d'), '', now() - interval '%s', now() - interval '%s', %t)`
		f.exec(fmt.Sprintf(insert, i, test.age, test.unused, test.isBySSO))

		if _, err := f.Authenticate(t.Context(), cookie(fmt.Sprint(i), "")); (err == nil) != test.isLive {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

// Authenticate ignores a failure to write the last use, so a broken statement would show nowhere else.
func TestAuthenticatingNotesTheUseOfOnlyThatKeyOrSession(t *testing.T) {
	f := newFixture(t)
	f.exec(`UPDATE sign_ins SET last_used_at = now() - interval '1 day'`)
	f.as(key("reader"))
	f.as(cookie("ann", ""))

	var used []string
	check(t, f.sql.QueryRow(t.Context(), `SELECT
		array(SELECT name FROM api_keys WHERE last_used_at IS NOT NULL) ||
		array(SELECT name FROM accounts JOIN sign_ins ON account_id = accounts.id
			WHERE last_used_at > now() - interval '1 hour')`).Scan(&used))
	if want := []string{"reader", "Ann"}; !slices.Equal(used, want) {
		t.Errorf("a use was noted for %q, want %q", used, want)
	}
}

func TestAnAddressThatGuessesKeysLosesOnlyABootstrapKeyThatItNeverHad(t *testing.T) {
	f := newFixture(t)
	try := func(address, secret string) error {
		credentials := key(secret)
		credentials.Address = netip.MustParseAddr(address)
		_, err := f.Authenticate(t.Context(), credentials)
		return err
	}
	const stranger, operator, bystander = "192.0.2.1", "192.0.2.2", "192.0.2.3"
	check(t, try(operator, bootstrapKey))

	// The allowance fills again as time passes, so a slow run can have more than 20 guesses.
	useUpGuesses := func(address string) {
		for guesses := range 100 {
			err := try(address, fmt.Sprint("guess ", guesses))
			if guesses >= 20 && models.AsError(err).Code == models.RateLimited {
				return
			}
			wantError(t, err, models.Unauthenticated, "not valid")
		}
		t.Fatalf("%s can guess without end", address)
	}

	// A key that exists is no guess, also if it has ended.
	wantError(t, try(stranger, "revoked"), models.Unauthenticated, "revoked")
	useUpGuesses(stranger)
	wantError(t, try(stranger, bootstrapKey), models.RateLimited, "too many wrong keys")
	check(t, try(stranger, "admin"))

	useUpGuesses(operator)
	check(t, try(operator, bootstrapKey))
	check(t, try(bystander, bootstrapKey))
}

func TestAScraperThatWasAdmittedOutlastsAnOutageUnlessItWasRevoked(t *testing.T) {
	f := newFixture(t)
	scrape := func(secret string) error {
		_, err := f.AdmitScraper(t.Context(), "Bearer "+secret, netip.Addr{})
		return err
	}
	check(t, scrape("metrics"))
	check(t, scrape("owner"))
	wantError(t, scrape("admin"), models.Forbidden, "METRICS")
	ownersKeyID, _ := f.as(key("owner")).Actor().KeyID()
	f.NoteKeyRevoked(ownersKeyID)

	// Any transaction empties the cache of keys. The lock then leaves every look-up without an answer.
	check(t, f.Transact(t.Context(), access.Caller{}, access.Request{}, doNothing))
	f.exec(`BEGIN; LOCK api_keys`)

	var scrapes sync.WaitGroup
	for secret, isAdmitted := range map[string]bool{"metrics": true, "owner": false, "admin": false} {
		scrapes.Go(func() {
			if err := scrape(secret); (err == nil) != isAdmitted {
				t.Errorf("%s: got %v", secret, err)
			}
		})
	}
	scrapes.Wait()
}

func TestAWatcherHearsWhenItsCallersRightsEnd(t *testing.T) {
	f := newFixture(t)
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { f.db.Monitor.Run(ctx) })
	watching.Go(func() { f.WatchRights(ctx) })
	defer watching.Wait()
	defer stop()

	ended := make(chan string, 5)
	for name, credentials := range map[string]access.Credentials{
		"admin":  key("admin"),
		"reader": key("reader"),
		"viewer": cookie("ann", "1"),
		"editor": cookie("ann", "2"),
		"owner":  cookie("olga", ""),
	} {
		f.WhenRightsEnd(f.as(credentials), func() { ended <- name })
	}

	for _, step := range []struct{ change, want string }{
		{`UPDATE api_keys SET revoked_at = now() WHERE name = 'admin'`, "admin"},
		{`UPDATE memberships SET role = 'OWNER' WHERE workspace_id = 1`, "viewer"},
		{`DELETE FROM sign_ins WHERE account_id = 1`, "editor"},
		{`UPDATE api_keys SET expires_at = now() + interval '1 second' WHERE name = 'reader'`, "reader"},
		{`UPDATE sign_ins SET is_by_sso = true, created_at = now() - interval '23:59:59'`, "owner"},
	} {
		// The change is counted as an audited one is.
		f.exec(step.change + `; UPDATE logs SET position = position + 1 WHERE name = 'team'`)
		select {
		case got := <-ended:
			if got != step.want {
				t.Fatalf("after %s the rights of %s ended", step.change, got)
			}
		case <-time.After(30 * time.Second):
			t.Fatalf("after %s no rights ended", step.change)
		}
	}
}
