package faults_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/proctest"
)

func TestKill9InTheMiddleOfASealLeavesStatsExact(t *testing.T) {
	t.Parallel()
	for name, moment := range map[string]string{
		"with half of its rows written": `DELETE ON clicks FOR EACH STATEMENT`,
		"with its commit on the way":    `UPDATE ON logs FOR EACH ROW WHEN (NEW.name = 'sealed' AND NEW.position > OLD.position)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := proctest.Start(t, proctest.Options{})
			conn, err := pgx.Connect(t.Context(), server.DatabaseURL)
			check(t, err)
			defer conn.Close(t.Context())
			waitUntil := func(what, condition string) {
				apitest.Eventually(t, what, func() (holds bool) {
					check(t, conn.QueryRow(t.Context(), `SELECT `+condition).Scan(&holds))
					return holds
				})
			}
			_, err = conn.Exec(t.Context(), `SELECT pg_advisory_lock(4);
				CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(4); RETURN NEW; END';
				CREATE TRIGGER stall BEFORE `+moment+` EXECUTE FUNCTION stall()`)
			check(t, err)
			// A server rolls up its first clicks at once.
			visits := newLedger(t, server, 8)
			visits.Visit(server, 200)
			waitUntil(
				"a roll is stalled",
				`EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory')`,
			)
			server.Kill()
			_, err = conn.Exec(t.Context(), `SELECT pg_advisory_unlock(4)`)
			check(t, err)
			server.Restart()
			visits.Visit(server, 8)
			waitUntil("clicks are rolled up", `position > 0 FROM logs WHERE name = 'sealed'`)
			visits.audit(server)
		})
	}
}
