package store

import (
	"testing"

	"github.com/uptrace/bun"
)

// holeySQL leaves 3,000 tags behind the room of as many deleted ones, and makes it due to give that room back.
const holeySQL = `
	INSERT INTO tags (id, workspace_id, name, caseless_key)
	SELECT n, 1, repeat('x', 100), n FROM generate_series(1, 6000) AS n;
	DELETE FROM tags WHERE id <= 3000;
	CREATE TABLE before AS SELECT pg_relation_size('tags') AS size;
	UPDATE unreclaimed SET erased_links = 3000, due_since = now() - interval '3 seconds';`

const (
	hasShrunkSQL   = `SELECT pg_relation_size('tags') < size * 0.8 FROM before`
	isReclaimedSQL = `SELECT due_since IS NULL AND claimed_at IS NULL AND attempts = 0 FROM unreclaimed`
)

type reclaimFixture struct {
	*Store
	t *testing.T
}

func newReclaimFixture(t *testing.T, script string) reclaimFixture {
	return reclaimFixture{Store: openAtFormat(t, NewestFormat(), holeySQL+script), t: t}
}

func (f reclaimFixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f reclaimFixture) exec(script string) {
	f.t.Helper()
	_, err := f.db.ExecContext(f.t.Context(), script)
	f.check(err)
}

func (f reclaimFixture) want(query string, want bool) {
	f.t.Helper()
	var got bool
	f.check(f.db.NewRaw(query).Scan(f.t.Context(), &got))
	if got != want {
		f.t.Errorf("%s gives %t", query, got)
	}
}

func TestAFailedRebuildLeavesNoIndexBehindAndIsTriedAgainAfterAGrowingPause(t *testing.T) {
	f := newReclaimFixture(t, `
		CREATE FUNCTION divided(bigint) RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1 / 1; END';
		INSERT INTO tagged_links (tag_id, created_at, link_id) VALUES (1, now(), 1);
		CREATE INDEX failing ON tagged_links (divided(link_id));
		CREATE OR REPLACE FUNCTION divided(bigint) RETURNS bigint IMMUTABLE LANGUAGE plpgsql
			AS 'BEGIN RETURN $1 / 0; END'`)
	const afterOneMinute = `UPDATE unreclaimed SET claimed_at = claimed_at - interval '61 seconds'`

	for range 2 {
		if err := f.Reclaim(t.Context()); err == nil {
			t.Fatal("the rebuild did not fail")
		}
		f.want(`SELECT bool_and(indisvalid) FROM pg_index`, true)
		f.want(hasShrunkSQL, true)
		f.exec(afterOneMinute)
	}

	f.exec(`DROP INDEX failing`)
	f.check(f.Reclaim(t.Context()))
	f.want(isReclaimedSQL, false)

	f.exec(afterOneMinute)
	f.check(f.Reclaim(t.Context()))
	f.want(isReclaimedSQL, true)
}

func TestRoomIsGivenBackOnlyAfterABackupThatStillSeesTheErasedLinks(t *testing.T) {
	f := newReclaimFixture(t, "")

	f.check(f.inTransaction(t.Context(), func(backup bun.Conn) error {
		if _, err := beginBackup(t.Context(), backup); err != nil {
			return err
		}
		// A time that lies ahead is due at once, and makes the backup older than the erasure.
		f.exec(`UPDATE unreclaimed SET due_since = now() + interval '1 hour'`)
		return f.Reclaim(t.Context())
	}))
	f.want(`SELECT attempts = 0 AND due_since IS NOT NULL FROM unreclaimed`, true)

	f.check(f.Reclaim(t.Context()))
	f.want(hasShrunkSQL, true)
}

func TestAStuckJobDoesNotKeepTheRoomFromBeingGivenBack(t *testing.T) {
	f := newReclaimFixture(
		t,
		`INSERT INTO jobs VALUES (1, 1, 'stuck', '', NULL, now(), 0, 0, 0, 0, 0, 0, now(), false)`,
	)

	f.check(f.Reclaim(t.Context()))
	f.want(isReclaimedSQL, false)

	f.exec(`UPDATE jobs SET stepped_at = now() - interval '2 minutes'`)
	f.check(f.Reclaim(t.Context()))
	f.want(isReclaimedSQL, true)
}

func TestNoWriteIsLostWhileRowsAreMoved(t *testing.T) {
	f := newReclaimFixture(t, "")
	f.exec(`VACUUM tags`)
	reclaimed := make(chan error, 1)
	go func() { reclaimed <- f.Reclaim(t.Context()) }()

	writes := 0
	for len(reclaimed) == 0 {
		f.check(f.WriteLinks(t.Context(), DefaultWorkspace, Needs{}, func(w *LinkWriter) error {
			w.writes.Queue(`UPDATE tags SET link_count = link_count + 1 WHERE id = ANY('{3001,4500,5000,6000}')`)
			return nil
		}))
		writes++
	}
	f.check(<-reclaimed)

	var tags, counted int
	f.check(f.db.NewRaw(`SELECT count(*), sum(link_count) FROM tags`).Scan(t.Context(), &tags, &counted))
	if tags != 3000 || counted != 4*writes {
		t.Errorf("%d tags count %d after %d writes to four of them", tags, counted, writes)
	}
	// The file may be too busy to be cut, so this looks at where the rows lie.
	f.want(`SELECT count(*) > 1000 FROM tags, before WHERE (tags.ctid::text::point)[0] < size / 8192 / 2`, true)
}
