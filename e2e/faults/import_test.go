package faults_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/ledgertest"
	"github.com/waypost/waypost/internal/testkit/proctest"
	"github.com/waypost/waypost/internal/testkit/storetest"
	"github.com/waypost/waypost/models"
)

// What an import commits at a time.
const linkBatch, clickBatch = 2000, 32_768

func TestAnImportOfLinksThatIsKilledMidwayAddsNothingTwice(t *testing.T) {
	t.Parallel()
	const rows = 2*linkBatch + 100
	server := proctest.Start(t, proctest.Options{})
	file := writeRows(t, "url,code,clicks", rows, func(i int) string {
		if i%2 == 0 {
			return fmt.Sprintf("https://example.com/%d,,3", i)
		}
		return fmt.Sprintf("https://example.com/%d,c%[1]d,3", i)
	})
	db := killInSecondBatch(t, server, "links", linkBatch, file)

	expectImport(t, server, models.ImportCounts{Created: rows - linkBatch, Unchanged: linkBatch}, file)
	expectImport(t, server, models.ImportCounts{Unchanged: rows}, file)
	expectCount(t, db, `SELECT count(*) FROM links`, rows)
	expectCount(t, db, `SELECT count(DISTINCT destination_url) FROM links`, rows)
	expectCount(
		t,
		db,
		`SELECT count(*) FROM links WHERE destination_url = 'https://example.com/' || substr(code, 2)`,
		rows/2,
	)
	if listed, clicks := api(
		t,
		server,
	).Links(nil).
		TotalCount, ledgertest.TotalClicks(
		t,
		server,
	); listed != rows ||
		clicks != 3*models.MaxPageSize {
		t.Errorf("the list counts %d links, want %d; its first page has %d clicks, want 3 each", listed, rows, clicks)
	}
}

func TestAnImportOfClicksThatIsKilledMidwayCountsNothingTwice(t *testing.T) {
	t.Parallel()
	const rows, total = clickBatch + 1000, 20_000
	server := proctest.Start(t, proctest.Options{})
	// One link's total is more than its history, and the other has none.
	links := writeRows(
		t,
		"url,code,clicks",
		2,
		func(i int) string { return fmt.Sprintf("https://example.com/%d,c%[1]d,%d", i, i*total) },
	)
	expectImport(t, server, models.ImportCounts{Created: 2}, links)
	// With no ids, each row has its like on both sides of the kill.
	file := writeRows(
		t,
		"code,clicked_at",
		rows,
		func(i int) string { return fmt.Sprintf("c%d,2026-03-01T10:15:%02dZ", i%2, i%60) },
	)
	killInSecondBatch(t, server, "clicks", clickBatch, "--clicks", file)

	expectImport(t, server, models.ImportCounts{Created: rows - clickBatch, Unchanged: clickBatch}, "--clicks", file)
	expectImport(t, server, models.ImportCounts{Unchanged: rows}, "--clicks", file)
	expectStoredClicks(t, server, rows)
	if counted, shown := ledgertest.ReadStats(
		t,
		server,
	).Total, ledgertest.TotalClicks(
		t,
		server,
	); counted != rows ||
		shown != rows/2+total {
		t.Errorf("stats have %d clicks, want %d; the links show %d, want %d", counted, rows, shown, rows/2+total)
	}
}

// killInSecondBatch holds an import in the transaction that takes a table's log past one batch, and kills the server there.
func killInSecondBatch(t *testing.T, server *proctest.Process, table string, batch int, arguments ...string) *pgx.Conn {
	t.Helper()
	ctx := t.Context()
	db, err := pgx.Connect(ctx, server.DatabaseURL)
	check(t, err)
	t.Cleanup(func() { db.Close(context.WithoutCancel(ctx)) })
	_, err = db.Exec(ctx, fmt.Sprintf(`
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			PERFORM pg_advisory_xact_lock(1);
			RAISE 'the server was killed here';
		END $$;
		CREATE TRIGGER hold AFTER UPDATE ON logs FOR EACH ROW WHEN (NEW.name = '%s' AND NEW.position > %d) EXECUTE FUNCTION hold();
		SELECT pg_advisory_lock(1)`, table, batch))
	check(t, err)

	var said proctest.Buffer
	cut := importCommand(t, server, arguments)
	cut.Stdout, cut.Stderr = &said, &said
	check(t, cut.Start())
	apitest.Eventually(t, "the second batch is held", func() (isHeld bool) {
		check(
			t,
			db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid)))`).
				Scan(&isHeld),
		)
		return isHeld
	})
	server.Kill()
	if _ = cut.Wait(); cut.ProcessState.ExitCode() != 4 ||
		!strings.Contains(said.String(), "running it again is safe") {
		t.Fatalf("the import that was cut off ended with %s:\n%s", cut.ProcessState, &said)
	}
	// The drop waits for the end of the held transaction.
	_, err = db.Exec(ctx, `SELECT pg_advisory_unlock(1); DROP FUNCTION hold CASCADE`)
	check(t, err)
	if table == "clicks" {
		expectStoredClicks(t, server, batch)
	} else {
		expectCount(t, db, `SELECT count(*) FROM `+table, batch)
	}
	server.Restart()
	return db
}

func expectStoredClicks(t *testing.T, server *proctest.Process, want int) {
	t.Helper()
	if got := len(storetest.Clicks(t, server.DatabaseURL)); got != want {
		t.Errorf("%d clicks are stored, want %d", got, want)
	}
}

func importCommand(t *testing.T, server *proctest.Process, arguments []string) *exec.Cmd {
	command := exec.CommandContext(
		t.Context(),
		proctest.Binary(t),
		append([]string{"import", "--json", "--attempts=1"}, arguments...)...)
	command.Env = []string{"WAYPOST_URL=" + server.URL, "WAYPOST_API_KEY=" + server.Key}
	return command
}

func expectImport(t *testing.T, server *proctest.Process, want models.ImportCounts, arguments ...string) {
	t.Helper()
	var said proctest.Buffer
	var got models.ImportCounts
	command := importCommand(t, server, arguments)
	command.Stderr = &said
	if output, err := command.Output(); err != nil || json.Unmarshal(output, &got) != nil || got != want {
		t.Fatalf("the import gave %+v, want %+v; %v\n%.2000s", got, want, err, &said)
	}
}

func expectCount(t *testing.T, db *pgx.Conn, query string, want int) {
	t.Helper()
	var got int
	if check(t, db.QueryRow(t.Context(), query).Scan(&got)); got != want {
		t.Errorf("%s gives %d, want %d", query, got, want)
	}
}

func writeRows(t *testing.T, header string, count int, row func(i int) string) (path string) {
	t.Helper()
	lines := []string{header}
	for i := range count {
		lines = append(lines, row(i))
	}
	path = filepath.Join(t.TempDir(), "rows.csv")
	check(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return path
}
