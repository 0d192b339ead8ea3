package store

import (
	"embed"
	"slices"
)

// Migration leads from one database format to the next. Besides its SQL it states what the runner must know in
// advance. A test compares each statement with what the SQL does on real Postgres, and says what to correct.
type Migration struct {
	// Name is the name of its file in the folder migrations. A released file is never edited.
	Name string
	// SQL is the content of that file. Migrations fills it in.
	SQL string

	// NewTables are the tables that it creates, each after those that it refers to. Backups copy them in this order.
	NewTables []string
	// DroppedTables are the tables of earlier formats that it removes.
	DroppedTables []string

	// Locks are the existing tables that it alters, writes to, or points a new foreign key at. The runner locks them
	// all before the SQL begins, so that a migration never waits for one table while it holds up another.
	Locks []string

	// ConcurrentIndexes names its indexes on existing tables. An upgrade leaves their CREATE INDEX statements out,
	// and builds them after the commit, while readers and writers go on. A unique index cannot be listed, because its
	// absence would change answers. Nor can one on clicks, because Postgres cannot index a partitioned table that way.
	ConcurrentIndexes []string

	// DroppedIndexes names the concurrent indexes of earlier migrations that it removes, so that the next start does
	// not build them again. Its SQL must say DROP INDEX IF EXISTS, because they may not have been built yet.
	DroppedIndexes []string
}

// firstReleasedFormat is the oldest format that a user's database or backup can have. The migrations up to it only
// ever run together on an empty database, so they state no locks and no concurrent indexes.
const firstReleasedFormat = 6

// migrationList has an entry for each file, in order. A database's format is the number of entries that it has run.
var migrationList = []Migration{
	{
		Name: "0001_links_and_clicks.sql",
		NewTables: []string{
			"instance", "logs", "workspaces", "domains", "api_keys", "tags", "links", "tagged_links", "link_changes",
			"idempotency_keys", "click_counts", "journal_segments", "clicks",
		},
	},
	{
		Name: "0002_analytics.sql",
		NewTables: []string{
			"click_partitions", "rollups", "visitor_salts", "visitor_batches", "visitor_overflow", "erasures",
		},
	},
	{
		Name:      "0003_keys_and_webhooks.sql",
		NewTables: []string{"link_versions", "webhooks", "webhook_deliveries", "webhook_attempts"},
	},
	{
		Name: "0004_link_behaviour.sql",
		NewTables: []string{
			"former_codes", "click_limits", "link_health", "health_changes", "check_pass", "check_urls", "check_hosts",
		},
	},
	{
		Name:      "0005_accounts.sql",
		NewTables: []string{"accounts", "memberships", "sign_ins", "tickets", "audit_events", "blocked_hosts"},
	},
	{
		Name:      "0006_imports.sql",
		NewTables: []string{"carried_clicks", "imported_clicks"},
	},
	{
		Name: "0007_safe_defaults.sql",
		NewTables: []string{
			"click_revisions", "click_forms", "journal_lags", "receipts", "printed_codes", "unmatched_imports",
		},
		Locks: []string{
			"logs", "instance", "journal_segments", "sign_ins", "accounts", "tags", "click_limits", "erasures",
			"imported_clicks", "webhook_deliveries",
		},
		ConcurrentIndexes: []string{"webhook_deliveries_by_link", "unread_webhook_deliveries", "guarded_links"},
	},
	{
		Name: "0008_columns_and_jobs.sql",
		NewTables: []string{
			"click_blocks", "click_block_parts", "jobs", "erased_histories", "unreclaimed",
			"click_count_batches", "click_count_ranges", "carried_totals",
			"search_blocks", "search_pages", "search_edits",
			"imported_key_runs", "imported_key_pages", "imported_key_states",
		},
		DroppedTables: []string{"click_partitions"},
		Locks: []string{
			"logs", "clicks", "instance", "rollups", "click_partitions", "links", "tags", "click_counts", "erasures",
		},
		ConcurrentIndexes: []string{"idempotency_keys_by_link", "click_counts_by_workspace"},
	},
}

//go:embed migrations/*.sql
var migrationFiles embed.FS

// Migrations returns this release's migrations in order, each with its SQL.
func Migrations() []Migration {
	migrations := slices.Clone(migrationList)
	for i, migration := range migrations {
		script, err := migrationFiles.ReadFile("migrations/" + migration.Name)
		if err != nil {
			// The files are in the binary, so only a misspelt entry leads here.
			panic(err)
		}
		migrations[i].SQL = string(script)
	}
	return migrations
}

// NewestFormat returns the database format that this release writes.
func NewestFormat() int { return len(migrationList) }

// tablesOf lists the tables of a database format, without the click log's partitions and the table of migrations.
// A database may also hold tables that are not Waypost's.
func tablesOf(format int) []string { return tablesMadeBy(migrationList[:format]) }

func tablesMadeBy(migrations []Migration) []string {
	var tables []string
	for _, migration := range migrations {
		tables = append(tables, migration.NewTables...)
		tables = slices.DeleteFunc(tables, func(name string) bool {
			return slices.Contains(migration.DroppedTables, name)
		})
	}
	return tables
}
