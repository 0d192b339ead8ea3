package store

import (
	"slices"
	"testing"

	"github.com/waypost/waypost/internal/testkit/pgtest"
)

// openAtFormat returns a store on a new database that has run so many migrations, and then a script.
func openAtFormat(t *testing.T, format int, script string) *Store {
	t.Parallel()
	s, err := Open(pgtest.URL(t), 2)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })

	if err := s.MigrateThrough(t.Context(), Migrations()[:format]); err != nil {
		t.Fatal(err)
	}
	if _, err := s.db.ExecContext(t.Context(), script); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAnUpgradeCountsTheTagsInTheTrashAndInHistory(t *testing.T) {
	s := openAtFormat(t, 7, `
		INSERT INTO tags (id, workspace_id, name, caseless_key) SELECT n, 1, n, n FROM generate_series(1, 3) AS n;
		INSERT INTO links (
			id, workspace_id, domain_id, created_at, updated_at, deleted_at, version,
			is_custom, code, folded_code, destination_url, tag_ids, search_text)
		VALUES
			(1, 1, 1, now(), now(), now(), 2, true, 'a', 'a', '', '{1,2}', ''),
			(2, 1, 1, now(), now(), NULL, 2, true, 'b', 'b', '', '{1,3}', '');
		INSERT INTO link_versions (link_id, replaced_by, updated_at, version, destination_url, tag_ids)
		VALUES (1, 3, now(), 1, '', '{1}'), (2, 4, now(), 1, '', '{1}')`)

	if err := s.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}

	var trashed, versions []int64
	err := s.db.NewRaw(`SELECT trash_count, version_count FROM tags ORDER BY id`).Scan(t.Context(), &trashed, &versions)
	if err != nil || !slices.Equal(trashed, []int64{1, 1, 0}) || !slices.Equal(versions, []int64{2, 0, 0}) {
		t.Errorf("the tags count %v in the trash and %v in history; %v", trashed, versions, err)
	}
}

func TestADeliveryLosesAllItsErasedLinksInOneRewrite(t *testing.T) {
	s := openAtFormat(t, NewestFormat(), `
		INSERT INTO erasures (workspace_id, link_id) VALUES (1, 1), (1, 2);
		INSERT INTO webhooks (id, workspace_id, url, events, include_bots, secret) VALUES (1, 1, '', '{}', false, '');
		INSERT INTO webhook_deliveries (webhook_id, message_id, type, link_ids, body)
		VALUES (1, 'message', 'link.clicked', '{1,2,3}',
			'{"data": {"clicks": [{"link_id": "1"}, {"link_id": "2"}, {"link_id": "3"}]}}')`)

	err := s.writeLog(t.Context(), LinkLog, func(*statements) {}, func(w *logWriter) error {
		_, err := w.eraseFromDeliveries(t.Context(), DefaultWorkspace, []int64{1})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	var left string
	err = s.db.NewRaw(`
		SELECT link_ids::text || jsonb_path_query_array(body::jsonb, '$.data.clicks[*].link_id')::text
		FROM webhook_deliveries`).Scan(t.Context(), &left)
	if err != nil || left != `{3}["3"]` {
		t.Errorf("the delivery's list and body have the links %s; %v", left, err)
	}
}
