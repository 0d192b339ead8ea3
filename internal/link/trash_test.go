package link_test

import (
	"math"
	"testing"

	"github.com/waypost/waypost/internal/job"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/link/tag"
	"github.com/waypost/waypost/internal/testkit/linktest"
)

func emptyTrash(t *testing.T, s *linktest.Services, want int64) {
	t.Helper()
	outcome, err := s.Links.EmptyTrash(t.Context(), s.Owner, link.EmptyTrashInput{})
	if err != nil || outcome.ErasedLinks != want {
		t.Fatalf("emptying the trash gave %+v, %v; want %d erased links", outcome, err, want)
	}
}

// addVersions gives every link earlier versions, whose destination is an SQL expression.
func addVersions(s *linktest.Services, versions, destination string) {
	s.Exec(`
		INSERT INTO link_versions (link_id, replaced_by, updated_at, version, destination_url, tag_ids)
		SELECT id, 1000 + n, updated_at, 1, ` + destination + `, tag_ids
		FROM links, generate_series(1, ` + versions + `) AS n;
		UPDATE tags SET version_count = version_count + ` + versions)
}

func TestALongHistoryIsErasedInSeveralTransactions(t *testing.T) {
	histories := map[string]struct{ versions, text string }{
		"many versions": {versions: "5500", text: "''"},
		"long versions": {
			versions: "150",
			text:     "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 1000) i)",
		},
	}
	for name, history := range histories {
		t.Run(name, func(t *testing.T) {
			s := linktest.New(t)
			s.Trash(s.MustCreate("a", linktest.Elsewhere, "tag").ID)
			addVersions(s, history.versions, history.text)
			s.Exec(`
				CREATE TABLE deletions (transaction xid8);
				CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
					INSERT INTO deletions VALUES (pg_current_xact_id());
					RETURN NULL;
				END $$;
				CREATE TRIGGER note AFTER DELETE ON link_versions EXECUTE FUNCTION note()`)

			emptyTrash(t, s, 1)

			s.WantCount(`SELECT count(DISTINCT transaction) FROM deletions`, 2)
			s.WantCount(`SELECT count(*) FROM link_versions`, 0)
			s.WantCount(`SELECT count(*) FROM tags`, 0)
		})
	}
}

func TestALinkIsGoneOnceAnyOfItsHistoryIs(t *testing.T) {
	s := linktest.New(t)
	id := s.MustCreate("a", linktest.Elsewhere, "tag").ID
	s.Trash(id)
	addVersions(s, "5500", "'https://example.org/secret'")
	s.Exec(`
		CREATE FUNCTION stop() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'stopped'; END $$;
		CREATE TRIGGER stop BEFORE DELETE ON link_versions FOR EACH ROW WHEN (OLD.replaced_by = 6500)
			EXECUTE FUNCTION stop()`)

	_, err := s.Links.EmptyTrash(t.Context(), s.Owner, link.EmptyTrashInput{})

	s.WantError(err, "internal error")
	s.WantCount(`SELECT count(*) FROM link_versions`, 501)
	s.WantExactTagCounts()
	s.WantRefused(s.Outcome(s.Links.RestoreLink(t.Context(), s.Owner, link.LinkRefInput{ID: id})), "link")
	events, err := s.DB.Store.ChangedLinks(t.Context(), s.Owner.WorkspaceID(), 0, math.MaxInt64, 10)
	if err != nil || len(events) != 3 {
		t.Fatalf("got %d events, %v", len(events), err)
	}
	for _, event := range events {
		if event.DestinationURL != "" {
			t.Errorf("the %s event shows %s", event.Kind, event.DestinationURL)
		}
	}

	s.Exec(`DROP TRIGGER stop ON link_versions; UPDATE jobs SET stepped_at = now() - interval '1 minute'`)
	runner := job.NewRunner(s.DB, link.NewErasureTask)
	for s.Count(`SELECT count(*) FROM jobs WHERE NOT is_done`) > 0 {
		if _, err := runner.Round(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	s.WantCount(`SELECT count(*) FROM link_versions`, 0)
	s.WantCount(`SELECT count(*) FROM tags`, 0)
}

func TestErasingOneLinkLeavesNothingThatAUserWroteButItsCode(t *testing.T) {
	s := linktest.New(t)
	created := s.Create(link.CreateLinkInput{
		DestinationURL: linktest.Elsewhere + "secret",
		Title:          new("secret"),
		Tags:           []string{"secret"},
		IdempotencyKey: new("secret"),
	})
	s.Create(link.CreateLinkInput{IdempotencyKey: new("kept")})
	s.Trash(created.Link.ID)

	emptyTrash(t, s, 1)
	purgeSearchIndex(t, s)

	s.WantCount(`
		SELECT count(*) FROM pg_stat_user_tables
		WHERE query_to_xml(format('SELECT t::text FROM %s AS t', relid::regclass), true, false, '')::text
			LIKE '%secret%'`, 0)
	s.WantCount(`SELECT count(*) FROM idempotency_keys WHERE key = 'kept'`, 1)
}

func purgeSearchIndex(t *testing.T, s *linktest.Services) {
	t.Helper()
	for hasMore := true; hasMore; {
		var err error
		hasMore, err = s.DB.Store.PurgeSearchIndex(t.Context())
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnErasedCampaignLeavesTheDatabaseNoLarger(t *testing.T) {
	const (
		campaign  = 2500
		tableSize = `SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables`
		keptLinks = `SELECT sum(hashtext(l::text)) FROM links AS l WHERE deleted_at IS NULL`
	)
	s := linktest.New(t)
	ids := s.CreateMany(campaign, link.CreateLinkInput{
		DestinationURL: linktest.Elsewhere + "spring/offer-for-one-recipient?utm_source=newsletter&utm_medium=mail",
		Title:          new("The spring offer"),
		Tags:           []string{"campaign"},
	})
	before := s.Count(tableSize)

	if _, err := s.Tags.Rename(
		t.Context(),
		s.Owner,
		tag.RenameTagInput{Name: "campaign", NewName: "done"},
	); err != nil {
		t.Fatal(err)
	}
	s.Trash(ids...)
	// These links lie at the end of the files, and so must be moved.
	s.CreateMany(50, link.CreateLinkInput{Tags: []string{"kept"}})
	kept := s.Count(keptLinks)
	emptyTrash(t, s, campaign)
	// This is what an interrupted rebuild leaves.
	s.Exec(`
		CREATE INDEX links_by_age_ccnew ON links (id);
		UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'links_by_age_ccnew'::regclass;
		UPDATE erasures SET is_pending = false;
		UPDATE unreclaimed SET due_since = due_since - interval '1 minute'`)
	purgeSearchIndex(t, s)
	if grown := s.Count(tableSize); grown < 2*before {
		t.Fatalf("the tables have grown only from %d to %d bytes", before, grown)
	}

	if err := s.DB.Store.Reclaim(t.Context()); err != nil {
		t.Fatal(err)
	}

	if after := s.Count(tableSize); after > before {
		t.Errorf("the tables had %d bytes with the campaign, and have %d without it", before, after)
	}
	if size := s.Count(`SELECT pg_relation_size('links')`); size > 100_000 {
		t.Errorf("the file of 50 links has %d bytes", size)
	}
	s.WantCount(keptLinks, kept)
	s.WantCount(`SELECT count(*) FROM idempotency_keys WHERE expires_at IS NULL`, 50)
	s.WantCount(`SELECT count(*) FROM pg_index WHERE NOT indisvalid`, 0)
	s.WantCount(`SELECT count(*) FROM unreclaimed WHERE erased_links = 0 AND due_since IS NULL`, 1)
	s.WantExactTagCounts()
}

func TestErasingASmallShareOfTheLinksRebuildsNothing(t *testing.T) {
	s := linktest.New(t)
	ids := s.CreateMany(2, link.CreateLinkInput{})
	s.Exec(`
		UPDATE unreclaimed SET erased_links = 1998;
		INSERT INTO workspaces (name, link_count) VALUES ('Large', 8000)`)

	for i, id := range ids {
		s.Trash(id)
		emptyTrash(t, s, 1)

		s.WantCount(`SELECT count(due_since) FROM unreclaimed`, int64(i))
	}
}
