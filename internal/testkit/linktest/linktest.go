// Package linktest builds the services of links, domains and tags on real Postgres, for the tests beside them.
//
// A package that uses it needs a TestMain that calls pgtest.Main.
package linktest

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/link/domain"
	"github.com/waypost/waypost/internal/link/tag"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/servicetest"
	"github.com/waypost/waypost/models"
)

const (
	// BaseURL is the start of the short URLs on the default domain.
	BaseURL = "https://go.example.com"
	// Elsewhere is a destination outside the instance.
	Elsewhere = "https://example.org/"
)

// Services are on a database of their own.
type Services struct {
	Links   *link.Service
	Domains *domain.Service
	Tags    *tag.Service
	// Owner is an instance owner in the default workspace.
	Owner access.Caller
	DB    *api.Database
	// Conn is for the test's own SQL.
	Conn *pgx.Conn

	t *testing.T
}

// New builds the services, and makes the test parallel.
func New(t *testing.T) *Services {
	t.Helper()
	t.Parallel()
	base, err := destination.ParseBase(BaseURL)
	if err != nil {
		t.Fatal(err)
	}

	db, conn := servicetest.Database(t)
	callers := access.NewService(db, access.Config{BootstrapKey: "the bootstrap key of these tests"})
	domains := domain.NewService(db, callers, domain.Config{Base: base})
	links := link.NewService(db, callers, domains, link.Config{
		Base:       base,
		Evict:      func([]store.CodeKey) {},
		JournalLag: func() time.Duration { return 0 },
	})
	return &Services{
		Links:   links,
		Domains: domains,
		Tags:    tag.NewService(db),
		Owner:   servicetest.BootstrapCaller(t),
		DB:      db,
		Conn:    conn,
		t:       t,
	}
}

// Create calls CreateLink. An input without a destination leads Elsewhere.
func (s *Services) Create(input link.CreateLinkInput) *link.Outcome {
	s.t.Helper()
	if input.DestinationURL == "" {
		input.DestinationURL = Elsewhere
	}
	return s.Outcome(s.Links.CreateLink(s.t.Context(), s.Owner, &input))
}

// MustCreate makes a link with a custom code, or ends the test.
func (s *Services) MustCreate(code, destinationURL string, tags ...string) *models.Link {
	s.t.Helper()
	outcome := s.Create(link.CreateLinkInput{Code: &code, DestinationURL: destinationURL, Tags: tags})
	if outcome.UserError != nil {
		s.t.Fatalf("create %s: %v", code, outcome.UserError)
	}
	return outcome.Link
}

// CreateMany makes links from one input, and returns their ids.
func (s *Services) CreateMany(count int, input link.CreateLinkInput) []string {
	s.t.Helper()
	input.DestinationURL = cmp.Or(input.DestinationURL, Elsewhere)

	var ids []string
	for inputs := range slices.Chunk(slices.Repeat([]*link.CreateLinkInput{&input}, count), models.MaxBatchSize) {
		outcomes, err := s.Links.CreateLinks(s.t.Context(), s.Owner, inputs, new(rand.Text()))
		if err != nil {
			s.t.Fatal(err)
		}
		for _, outcome := range outcomes {
			if outcome.UserError != nil {
				s.t.Fatal(outcome.UserError)
			}
			ids = append(ids, outcome.Link.ID)
		}
	}
	return ids
}

// Trash moves links to the trash.
func (s *Services) Trash(ids ...string) {
	s.t.Helper()
	for batch := range slices.Chunk(ids, models.MaxBatchSize) {
		if _, err := s.Links.DeleteLinks(s.t.Context(), s.Owner, link.LinkRefsInput{IDs: batch}); err != nil {
			s.t.Fatal(err)
		}
	}
}

// Exec runs the test's own SQL.
func (s *Services) Exec(script string) {
	s.t.Helper()
	if _, err := s.Conn.Exec(s.t.Context(), script); err != nil {
		s.t.Fatal(err)
	}
}

// Count returns the number that a query gives.
func (s *Services) Count(query string) int64 {
	s.t.Helper()
	var count int64
	if err := s.Conn.QueryRow(s.t.Context(), query).Scan(&count); err != nil {
		s.t.Fatal(err)
	}
	return count
}

// WantCount fails the test unless a query gives a number.
func (s *Services) WantCount(query string, want int64) {
	s.t.Helper()
	if got := s.Count(query); got != want {
		s.t.Errorf("%s gives %d, want %d", query, got, want)
	}
}

// WantExactTagCounts fails the test unless each tag's stored counts equal a count of the links and their versions.
func (s *Services) WantExactTagCounts() {
	s.t.Helper()
	s.WantCount(`
		SELECT count(*) FROM tags WHERE (link_count, trash_count, version_count) <> (
			(SELECT count(*) FROM links WHERE tags.id = ANY(tag_ids) AND deleted_at IS NULL),
			(SELECT count(*) FROM links WHERE tags.id = ANY(tag_ids) AND deleted_at IS NOT NULL),
			(SELECT count(*) FROM link_versions WHERE tags.id = ANY(tag_ids)))`, 0)
}

// Reread returns a link as it now is.
func (s *Services) Reread(old *models.Link) *models.Link {
	s.t.Helper()
	current, err := s.Links.Link(s.t.Context(), s.Owner, old.ID)
	if err != nil {
		s.t.Fatal(err)
	}
	return current
}

// Outcome takes the results of a write to one link, and ends the test if the call itself failed.
func (s *Services) Outcome(outcome *link.Outcome, err error) *link.Outcome {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
	return outcome
}

// WantRefused fails the test unless an outcome has a user error whose message contains a text.
func (s *Services) WantRefused(outcome *link.Outcome, text string) {
	s.t.Helper()
	if outcome.UserError == nil {
		s.t.Errorf("got the link %+v, want an error with %q", outcome.Link, text)
		return
	}
	s.WantError(outcome.UserError, text)
}

// WantError fails the test unless the message of err contains a text.
func (s *Services) WantError(err error, text string) {
	s.t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		s.t.Errorf("got the error %v, want one with %q", err, text)
	}
}
