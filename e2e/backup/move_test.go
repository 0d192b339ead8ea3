package backup_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/store/managed"
	"github.com/waypost/waypost/internal/testkit/pgtest"
)

var visitorTables = []string{"visitor_salts", "visitor_batches", "visitor_overflow"}

// searchTables are not backed up either, since a server makes them again.
var searchTables = []string{"search_blocks", "search_blocks_id_seq", "search_pages", "search_edits"}

func TestAnInstanceMovesFromTheManagedDatabaseToAnOutsideOne(t *testing.T) {
	t.Parallel()
	site := withManagedDatabase(t)
	server := site.serve()
	key := populate(t, server)
	answers := answersOf(t, server)
	site.refuses("in use by another Waypost", "restore", "--overwrite", site.backUp())
	server.process.Terminate()
	file := site.backUp()

	// The outside database's owner is no superuser, and has settings of its own.
	site.url = pgtest.URL(t)
	role := site.text(`SELECT 'owner_of_' || current_database()`)
	const setUpSQL = `
		CREATE ROLE tenant LOGIN PASSWORD 'secret';
		CREATE TABLE not_ours (id int);
		INSERT INTO not_ours VALUES (1);
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %I OWNER TO tenant', current_database()); END $$;
		ALTER ROLE tenant SET TimeZone = 'Asia/Kathmandu';
		ALTER ROLE tenant SET idle_in_transaction_session_timeout = '5s'`
	site.exec(strings.ReplaceAll(setUpSQL, "tenant", role))
	admin := site
	site.url = "postgres://" + role + ":secret@" + strings.SplitN(site.url, "@", 2)[1]
	site.run("restore", file)
	checkPopulated(t, site.serve(), answers, key)
	equal(t, "a table that is not Waypost's", admin.text(`SELECT id::text FROM not_ours`), "1")
}

func TestEveryRowSurvivesAPipeBetweenTwoPoolers(t *testing.T) {
	t.Parallel()
	source := withOutsideDatabase(t)
	target := withOutsideDatabase(t)
	server := source.serve()
	populate(t, server)
	server.process.Terminate()
	// The source gets both a block and a row of the head.
	_, err := source.store().Seal(t.Context())
	check(t, err)
	source.exec(`
		WITH moved AS (UPDATE logs SET position = position + 1 WHERE name = 'clicks' RETURNING position)
		INSERT INTO clicks (position, at, workspace_id, link_id, segment_id, segment_offset, is_bot, is_first)
		SELECT position, now(), 1, (SELECT min(id) FROM links), 1, 0, false, true FROM moved`)
	want := source.tables()

	backup := source.throughPooler().command("backup", "-")
	restore := target.throughPooler().command("restore", "--skip-codes=0", "-")
	restore.Stdin, err = backup.StdoutPipe()
	check(t, err)
	check(t, backup.Start())
	if output, err := restore.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	check(t, backup.Wait())

	got := target.tables()
	mayDiffer := []string{"logs", "waypost_migrations", "sign_ins", "tickets"}
	equalTables(t, got, want, slices.Concat(visitorTables, searchTables, mayDiffer)...)
	const positions = `SELECT concat_ws(' ', name, position, last_at) FROM logs ORDER BY 1`
	equal(t, "the logs", target.text(positions), source.text(positions))
	const bounds = `SELECT concat_ws(' ', relname, pg_get_expr(relpartbound, oid)) FROM pg_class WHERE relispartition ORDER BY 1`
	equal(t, "the partitions", target.text(bounds), source.text(bounds))
	equal(t, "the schema", target.schema(), source.schema())
	equal(t, "the source has blocks", want["click_block_parts"] != "", true)
	equal(t, "the source has salts", want["visitor_salts"] != "", true)
	for _, name := range visitorTables {
		equal(t, "the table "+name, got[name], "")
	}
}

func TestAnInstanceMovesToAnotherMajorVersionOfPostgres(t *testing.T) {
	t.Parallel()
	if os.Getenv("WAYPOST_TEST_ONE_POSTGRES") != "" {
		t.Skip("WAYPOST_TEST_ONE_POSTGRES is set")
	}
	bins, err := managed.Installed(t.Context())
	check(t, err)
	majors := slices.Sorted(maps.Keys(bins))
	if len(majors) < 2 {
		t.Fatalf("only Postgres %v is installed; add another with scripts/install.sh second-postgres", majors)
	}
	older := majors[0]
	newer := majors[len(majors)-1]
	site := withManagedDatabase(t)
	use := func(major int) {
		site.env = []string{"PATH=" + bins[major] + string(os.PathListSeparator) + os.Getenv("PATH")}
	}
	const majorSQL = `SELECT (current_setting('server_version_num')::int / 10000)::text`

	use(older)
	server := site.serve()
	equal(t, "the first version", site.text(majorSQL), fmt.Sprint(older))
	key := populate(t, server)
	answers := answersOf(t, server)
	server.process.Terminate()

	// These are the manual's steps.
	use(newer)
	file := site.backUp()
	folder := filepath.Join(site.dataDir, "postgres")
	check(t, os.Rename(folder, folder+".old"))
	contains(t, site.run("restore", file), fmt.Sprint("on Postgres ", newer))
	site.env = nil
	server = site.serve()
	equal(t, "the second version", site.text(majorSQL), fmt.Sprint(newer))
	checkPopulated(t, server, answers, key)
	server.process.Terminate()

	check(t, os.WriteFile(filepath.Join(folder, "data", "PG_VERSION"), []byte("99\n"), 0o600))
	site.refusesToServe("made by Postgres 99", "waypost backup FILE", "waypost restore FILE", "docs/backup.md")
}
