package store

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/internal/testkit/pgtest"
)

func TestEveryMigrationFileHasAnEntryInOrder(t *testing.T) {
	t.Parallel()
	paths, err := fs.Glob(migrationFiles, "migrations/*")
	if err != nil {
		t.Fatal(err)
	}

	files := column(paths, path.Base)
	entries := column(migrationList, func(migration Migration) string { return migration.Name })
	if !slices.Equal(entries, files) {
		t.Errorf("migrationList in migrations.go has the entries\n%q\nbut the files are\n%q", entries, files)
	}
}

func TestEveryMigrationStatesWhatItsSQLDoes(t *testing.T) {
	t.Parallel()
	for _, mistake := range findMisstatements(t, Migrations()) {
		t.Errorf("migrations.go: %s", mistake)
	}
}

// An upgrade across several formats builds no concurrent index until the last of its migrations has run.
func TestTheFirstReleasesDatabaseRunsAllLaterMigrationsInOneUpgrade(t *testing.T) {
	t.Parallel()
	trial := newMigrationTrial(t)
	trial.check(trial.store.MigrateThrough(t.Context(), Migrations()[:firstReleasedFormat]))
	trial.check(trial.store.Migrate(t.Context()))

	if missing := trial.missingIndexes(Migrations()); len(missing) > 0 {
		t.Errorf("the upgrade did not build the indexes %q", missing)
	}
}

func TestAMigrationThatMisstatesItsSQLIsFoundOut(t *testing.T) {
	t.Parallel()
	const addNote = "ALTER TABLE links ADD note text;"
	const indexTitles = "CREATE INDEX links_by_title ON links (title);"

	tests := map[string]struct {
		next Migration
		// want is a part of the only mistake, or empty if there is none.
		want string
	}{
		"all is stated": {
			next: Migration{
				SQL:               "ALTER TABLE clicks ADD mood text; CREATE TABLE notes (id int);" + indexTitles,
				NewTables:         []string{"notes"},
				Locks:             []string{"clicks"},
				ConcurrentIndexes: []string{"links_by_title"},
			},
		},
		"an altered table is not stated": {
			next: Migration{SQL: addNote},
			want: `Locks must be ["links"]`,
		},
		"a table that it writes to is not stated": {
			next: Migration{SQL: "UPDATE tags SET name = name"},
			want: `Locks must be ["tags"]`,
		},
		"the table of a foreign key is not stated": {
			next: Migration{SQL: "CREATE TABLE notes (id bigint REFERENCES workspaces)", NewTables: []string{"notes"}},
			want: `Locks must be ["workspaces"]`,
		},
		"a table that it only reads is stated": {
			next: Migration{SQL: addNote + "SELECT FROM tags", Locks: []string{"links", "tags"}},
			want: `Locks must be ["links"]`,
		},
		"a new table is not stated": {
			next: Migration{SQL: "CREATE TABLE notes (id int)"},
			want: `NewTables must have ["notes"]`,
		},
		"an index would be built under the locks": {
			next: Migration{SQL: indexTitles},
			want: `ConcurrentIndexes must also have ["links_by_title"]`,
		},
		"a stated index is not in the SQL": {
			next: Migration{SQL: addNote, Locks: []string{"links"}, ConcurrentIndexes: []string{"links_by_note"}},
			want: `begins with "CREATE INDEX links_by_note "`,
		},
		"a dropped index would come back": {
			next: Migration{SQL: "DROP INDEX IF EXISTS guarded_links", Locks: []string{"links"}},
			want: `DroppedIndexes must also have ["guarded_links"]`,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The cases are written for the schema of format 7.
			migrations := Migrations()[:7]
			migrations = append(migrations, test.next)

			mistakes := findMisstatements(t, migrations)

			if test.want == "" && len(mistakes) > 0 {
				t.Errorf("got %q, want no mistake", mistakes)
			}
			if test.want != "" && (len(mistakes) != 1 || !strings.Contains(mistakes[0], test.want)) {
				t.Errorf("got %q, want one mistake with %q", mistakes, test.want)
			}
		})
	}
}

func TestAnUpgradeLocksEachStatedTableOnceAndNoneThatIsYetToBeMade(t *testing.T) {
	t.Parallel()
	got := tablesToLock([]Migration{
		{NewTables: []string{"notes"}, Locks: []string{"links"}},
		{Locks: []string{"links", "notes", "tags"}},
	})

	if want := []string{"links", "tags", "waypost_migrations"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// If the upgrade held a query's second table while it waited for the first, each would wait for the other.
func TestAnUpgradeLocksTablesInTheOrderOfTheFirstReleasesQueries(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		first  string
		second string
	}{
		"reading a link":     {first: "tags", second: "click_limits"},
		"reading its tags":   {first: "links", second: "tags"},
		"reading its count":  {first: "click_counts", second: "click_limits"},
		"checking a session": {first: "sign_ins", second: "accounts"},
		"polling the logs":   {first: "logs", second: "instance"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trial := newMigrationTrial(t)
			trial.check(trial.store.MigrateThrough(t.Context(), Migrations()[:firstReleasedFormat]))
			trial.exec(`BEGIN; SELECT FROM ` + test.first)
			defer trial.exec(`COMMIT`)

			held := trial.locksOfWaitingUpgrade(test.first)

			if slices.Contains(held, test.second) {
				t.Errorf("the upgrade holds %s while it waits for %s", test.second, test.first)
			}
		})
	}
}

// findMisstatements runs the migrations one by one on a new database. It says what is wrong with the entry of the
// first one whose SQL does not do what the entry states.
func findMisstatements(t *testing.T, migrations []Migration) []string {
	trial := newMigrationTrial(t)
	for format := range migrations {
		if mistakes := trial.runNext(migrations[:format+1]); len(mistakes) > 0 {
			return mistakes
		}
	}
	return nil
}

// migrationTrial is a database on which a test watches what migrations do.
type migrationTrial struct {
	t     *testing.T
	store *Store
	conn  bun.Conn
}

func newMigrationTrial(t *testing.T) migrationTrial {
	trial := migrationTrial{t: t}

	var err error
	trial.store, err = Open(pgtest.URL(t), 3)
	trial.check(err)
	t.Cleanup(func() { _ = trial.store.Close() })

	trial.conn, err = trial.store.db.Conn(t.Context())
	trial.check(err)
	t.Cleanup(func() { _ = trial.conn.Close() })
	return trial
}

// runNext runs the last of the migrations as an upgrade would, and returns the mistakes in its entry.
func (m migrationTrial) runNext(migrations []Migration) []string {
	format := len(migrations) - 1
	next := migrations[format]
	shortened, err := withoutConcurrentIndexes([]Migration{next})
	if err != nil {
		return []string{err.Error()}
	}

	// The copy keeps the names of tables that the migration renames or drops. A partition counts as its parent.
	m.exec(`
		BEGIN;
		CREATE TEMPORARY TABLE old_relations ON COMMIT DROP AS
		SELECT oid, relkind, relispartition, coalesce(pg_partition_root(oid), oid)::regclass::text AS name
		FROM pg_class WHERE relnamespace = 'public'::regnamespace`)
	m.exec(shortened[0].SQL)
	newTables := m.names(`
		SELECT relname FROM pg_class
		WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
			AND relname NOT IN (SELECT name FROM old_relations)`)
	// The two modes that are left out are those of reading a table, and of checking a foreign key against it.
	locks := m.names(`
		SELECT DISTINCT name FROM pg_locks JOIN old_relations ON oid = relation
		WHERE pid = pg_backend_pid() AND relkind IN ('r', 'p') AND mode NOT IN ('AccessShareLock', 'RowShareLock')`)
	slowIndexes := m.names(`
		SELECT indexrelid::regclass::text FROM pg_index JOIN old_relations ON oid = indrelid
		WHERE relkind = 'r' AND NOT relispartition AND NOT indisunique
			AND indexrelid NOT IN (SELECT oid FROM old_relations)`)
	m.exec(`COMMIT`)

	var mistakes []string
	report := func(rule string, names []string) {
		mistakes = append(mistakes, fmt.Sprintf("%s: %s %q", next.Name, rule, names))
	}
	if !slices.Equal(newTables, slices.Sorted(slices.Values(next.NewTables))) {
		report("NewTables must have", newTables)
	}
	if format < firstReleasedFormat {
		// On the empty database that this migration finds, no table was there before.
		return mistakes
	}

	// Such an index locks its table only until it is stated, so the locks are judged after that.
	if len(slowIndexes) > 0 {
		report("ConcurrentIndexes must also have", slowIndexes)
	} else if !slices.Equal(locks, slices.Sorted(slices.Values(next.Locks))) {
		report("Locks must be", locks)
	}
	dropped := slices.DeleteFunc(m.missingIndexes(migrations), func(name string) bool {
		return slices.Contains(next.ConcurrentIndexes, name)
	})
	if len(dropped) > 0 {
		report("DroppedIndexes must also have", dropped)
	}

	if len(mistakes) == 0 {
		m.check(m.store.buildConcurrentIndexes(m.t.Context(), migrations))
	}
	return mistakes
}

// locksOfWaitingUpgrade runs an upgrade until it waits for a table. It returns the tables that the upgrade has then
// locked against readers, or is waiting to.
func (m migrationTrial) locksOfWaitingUpgrade(awaited string) []string {
	m.t.Helper()
	ctx, cancel := context.WithCancel(m.t.Context())
	ended := make(chan error, 1)
	go func() { ended <- m.store.Migrate(ctx) }()
	defer cancel()

	for {
		tables := m.names(`
			SELECT relation::regclass::text FROM pg_locks JOIN pg_database ON oid = database
			WHERE datname = current_database() AND mode = 'AccessExclusiveLock'`)
		if slices.Contains(tables, awaited) {
			return tables
		}

		select {
		case err := <-ended:
			m.t.Fatalf("the upgrade was never seen to wait for %s, and ended with: %v", awaited, err)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// missingIndexes names the concurrent indexes of the migrations that the database does not have.
func (m migrationTrial) missingIndexes(migrations []Migration) []string {
	m.t.Helper()
	wanted, err := concurrentIndexesAfter(migrations)
	m.check(err)

	names := column(wanted, func(index concurrentIndex) string { return index.name })
	return m.names(`SELECT name FROM unnest(?::text[]) AS name WHERE to_regclass(name) IS NULL`, pgdialect.Array(names))
}

// names returns the only column of a query, sorted.
func (m migrationTrial) names(query string, args ...any) []string {
	m.t.Helper()
	var names []string
	m.check(m.conn.NewRaw(query, args...).Scan(m.t.Context(), &names))
	slices.Sort(names)
	return names
}

func (m migrationTrial) exec(script string) {
	m.t.Helper()
	_, err := m.conn.Conn.ExecContext(m.t.Context(), script)
	m.check(err)
}

func (m migrationTrial) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}
