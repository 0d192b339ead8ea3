package backup_test

import "testing"

func TestRoomIsGivenBackThroughAPooler(t *testing.T) {
	t.Parallel()
	site := withOutsideDatabase(t)
	check(t, site.store().Migrate(t.Context()))
	site.exec(`
		INSERT INTO tags (id, workspace_id, name, caseless_key)
		SELECT n, 1, repeat('x', 100), n FROM generate_series(1, 6000) AS n;
		DELETE FROM tags WHERE id <= 3000;
		CREATE TABLE before AS SELECT pg_relation_size('tags') AS size, sum(hashtext(tags::text)) AS hash FROM tags;
		UPDATE unreclaimed SET erased_links = 3000, due_since = now() - interval '1 minute'`)

	check(t, site.throughPooler().store().Reclaim(t.Context()))

	conn := site.connect()
	defer conn.Close(t.Context())
	var hasShrunk, hasSameRows bool
	check(t, conn.QueryRow(t.Context(), `
		SELECT pg_relation_size('tags') < size * 0.8, hash = (SELECT sum(hashtext(tags::text)) FROM tags)
		FROM before`).Scan(&hasShrunk, &hasSameRows))
	equal(t, "whether the table has shrunk", hasShrunk, true)
	equal(t, "whether its rows are the same", hasSameRows, true)
}
