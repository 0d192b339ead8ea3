package faults_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/proctest"
)

func TestAnotherReplicaFinishesAJobWhoseProcessIsKilledAndChangesEachLinkOnce(t *testing.T) {
	t.Parallel()
	const (
		links = 1200
		// longHistory gives the oldest link more versions than one step erases.
		longHistory = `
			INSERT INTO link_versions (link_id, replaced_by, updated_at, version, destination_url, tag_ids)
			SELECT (SELECT min(id) FROM links), -n, now(), 1, '', '{}' FROM generate_series(1, 5500) AS n;`
		notErased = `SELECT (SELECT count(*) FROM links) + (SELECT count(*) FROM link_versions)`
	)
	cases := []struct {
		name string
		// prepare is SQL that runs before the call.
		prepare string
		call    string
		// logged is the kind of change that each link must get, and left counts the links that the job has not reached.
		logged string
		left   string
	}{
		{
			name:    "renaming a tag",
			prepare: `SELECT`,
			call:    `renameTag(input: {name: \"old\", newName: \"new\"}) { isComplete }`,
			logged:  "updated",
			left:    `SELECT count(*) FROM links WHERE version <> 2`,
		},
		{
			name: "emptying the trash",
			prepare: longHistory + `
				UPDATE links SET deleted_at = created_at;
				UPDATE workspaces SET trash_count = link_count, link_count = 0;
				UPDATE tags SET trash_count = link_count, link_count = 0;
				DELETE FROM tagged_links`,
			call:   `emptyTrash { erasedLinks }`,
			logged: "erased",
			left:   notErased,
		},
		{
			name: "deleting a workspace",
			prepare: longHistory + `
				INSERT INTO workspaces (id, name, link_count) SELECT 2, 'Doomed', link_count FROM workspaces;
				UPDATE workspaces SET link_count = 0 WHERE id = 1;
				UPDATE links SET workspace_id = 2;
				UPDATE tags SET workspace_id = 2`,
			call:   `deleteWorkspace(input: {id: \"2\", name: \"Doomed\"}) { userErrors { code } }`,
			logged: "erased",
			left:   notErased,
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			victim, survivor := startReplicas(t)
			input := map[string]any{"destinationUrl": "https://example.com/", "tags": "old"}
			for range 2 {
				api(t, victim).CreateMany(slices.Repeat([]map[string]any{input}, links/2))
			}
			db, err := pgx.Connect(t.Context(), survivor.DatabaseURL)
			check(t, err)
			defer db.Close(context.WithoutCancel(t.Context()))
			_, err = db.Exec(t.Context(), c.prepare)
			check(t, err)

			killInSecondStep(t, victim, db, c.call)

			apitest.Eventually(
				t,
				"the job is done",
				func() bool { return holds(t, db, `SELECT bool_and(is_done) FROM jobs`) },
			)
			expectCount(t, db, c.left, 0)
			expectCount(t, db, `SELECT count(*) FROM link_changes WHERE kind <> 'created'`, links)
			expectCount(t, db, `SELECT count(DISTINCT link_id) FROM link_changes WHERE kind = '`+c.logged+`'`, links)
			expectCount(t, db, fmt.Sprintf(`SELECT count(*) FROM jobs WHERE total = %d AND changed = total`, links), 1)
		})
	}
}

// killInSecondStep makes a call, holds the second of its job's steps that change links just before the commit, and
// kills the server there.
func killInSecondStep(t *testing.T, server *proctest.Process, db *pgx.Conn, call string) {
	t.Helper()
	ctx := t.Context()
	_, err := db.Exec(ctx, `
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF pg_try_advisory_xact_lock(1) THEN
				RETURN NULL;
			END IF;
			PERFORM pg_advisory_xact_lock(1);
			RAISE 'the server was killed here';
		END $$;
		CREATE TRIGGER hold AFTER UPDATE ON jobs FOR EACH ROW WHEN (NEW.changed > OLD.changed) EXECUTE FUNCTION hold();
		SELECT pg_advisory_lock(1)`)
	check(t, err)

	body := strings.NewReader(`{"query": "mutation { ` + call + ` }"}`)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+"/graphql", body)
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+server.Key)
	request.Header.Set("Content-Type", "application/json")
	go func() {
		// The kill cuts this call off.
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}()

	apitest.Eventually(t, "the second step is held", func() bool {
		return holds(t, db, `SELECT EXISTS (
			SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid)))`)
	})
	server.Kill()
	expectCount(t, db, `SELECT count(*) FROM jobs WHERE NOT is_done AND changed BETWEEN 1 AND total - 1`, 1)
	_, err = db.Exec(ctx, `SELECT pg_advisory_unlock(1)`)
	check(t, err)
}

func holds(t *testing.T, db *pgx.Conn, query string) bool {
	t.Helper()
	var isTrue bool
	check(t, db.QueryRow(t.Context(), query).Scan(&isTrue))
	return isTrue
}
