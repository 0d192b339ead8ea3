package click

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/account"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/visitor"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/link/domain"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/servicetest"
	"github.com/waypost/waypost/models"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// fixture is the service on a database of its own.
type fixture struct {
	*Service

	t       *testing.T
	callers *access.Service
	caller  access.Caller
}

// newFixture makes the test parallel.
func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	db, _ := servicetest.Database(t)
	base, err := destination.ParseBase("https://go.example.com")
	check(t, err)

	callers := access.NewService(db, access.Config{})
	domains := domain.NewService(db, callers, domain.Config{Base: base})
	links := link.NewService(db, callers, domains, link.Config{Base: base, Evict: func([]store.CodeKey) {}})
	return &fixture{Service: NewService(db, links), t: t, callers: callers, caller: servicetest.BootstrapCaller(t)}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError fails the test unless err has a code, and a message that contains a text.
func wantError(t *testing.T, err error, code models.ErrorCode, text string) {
	t.Helper()
	if err == nil || models.AsError(err).Code != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %s with %q", err, code, text)
	}
}

// newLink makes a link, and returns its id.
func (f *fixture) newLink(settings models.LinkSettings, tags ...string) int64 {
	f.t.Helper()
	input := &link.CreateLinkInput{DestinationURL: "https://example.com/", Tags: tags, LinkSettings: settings}
	outcome, err := f.links.CreateLink(f.t.Context(), f.caller, input)
	check(f.t, err)
	if outcome.UserError != nil {
		f.t.Fatal(outcome.UserError)
	}
	return api.ParseID(outcome.Link.ID)
}

// callerWith makes an API key with some scopes, and authenticates with it.
func (f *fixture) callerWith(scopes ...models.Scope) access.Caller {
	f.t.Helper()
	accounts := account.NewService(f.db, f.callers, account.Config{})
	input := account.CreateAPIKeyInput{Name: "Dashboard", Scopes: scopes}
	_, secret, err := accounts.CreateAPIKey(f.t.Context(), f.caller, input)
	check(f.t, err)

	caller, err := f.callers.Authenticate(f.t.Context(), access.Credentials{Authorization: "Bearer " + secret})
	check(f.t, err)
	return caller
}

// visit is a click for a test to store. All come from one visitor.
type visit struct {
	link   int64
	at     *time.Time
	isBot  bool
	traits clickdata.Traits
}

// ingest appends clicks to the log, in the given order.
func (f *fixture) ingest(visits ...visit) {
	f.t.Helper()
	batch := &store.ClickBatch{
		SegmentID: rand.Int64(),
		After:     store.Ingested{Bytes: 1},
		Visitors:  make([]visitor.Visitor, len(visits)),
	}
	for i, v := range visits {
		batch.Clicks = append(batch.Clicks, clickdata.Click{
			UnixMicro:     v.at.UnixMicro(),
			WorkspaceID:   store.DefaultWorkspace,
			LinkID:        v.link,
			SegmentOffset: int32(i),
			IsBot:         v.isBot,
			Traits:        v.traits,
		})
	}
	check(f.t, f.db.Store.NewClickWriter(store.RememberedVisitors).Ingest(f.t.Context(), batch))
}

func (f *fixture) seal() {
	f.t.Helper()
	_, err := f.db.Store.Seal(f.t.Context())
	check(f.t, err)
}
