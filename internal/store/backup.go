package store

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/internal/store/backup"
)

// copySettingsSQL makes COPY write and read rows in the same form on every server, and lifts its time limits.
const copySettingsSQL = `
	SET LOCAL DateStyle = 'ISO';
	SET LOCAL TimeZone = 'UTC';
	SET LOCAL bytea_output = 'hex';
	SET LOCAL synchronize_seqscans = off;
	SET LOCAL row_security = off;` + noTimeLimitsSQL

// beginBackupSQL takes its locks before its snapshot, so that no migration is under way, and no table which the
// snapshot expects is truncated.
const beginBackupSQL = `
	BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	LOCK TABLE waypost_migrations IN ROW SHARE MODE;
	LOCK TABLE clicks, rollups, click_counts IN ACCESS SHARE MODE;` + copySettingsSQL

// visitorTables hold salts and hashes that must not outlive their days, so backups leave them out.
var visitorTables = []string{"visitor_salts", "visitor_batches", "visitor_overflow"}

// Contents says what a backup holds.
type Contents struct {
	backup.Manifest
	// Links includes those in the trash.
	Links  int64
	Clicks int64
}

// count records the number of rows that were copied of a table.
func (c *Contents) count(table string, rows int64) {
	switch table {
	case "links":
		c.Links = rows
	case "clicks":
		c.Clicks = rows
	}
}

// countSealedClicks adds the clicks in blocks to those that were copied as rows.
func (c *Contents) countSealedClicks(ctx context.Context, conn bun.Conn) error {
	if !slices.Contains(tablesOf(c.DatabaseFormat), "click_blocks") {
		return nil
	}
	var sealed int64
	err := conn.NewRaw(`SELECT coalesce(sum(row_count), 0) FROM click_blocks WHERE kind = 'clicks'`).Scan(ctx, &sealed)
	c.Clicks += sealed
	return failed("count the clicks", err)
}

// BackUp writes the database as it is at one moment, in the format that it has. It holds up no reader or writer.
// It fails with ErrNoInstance on an empty database.
//
// A migration waits for a running backup, and the room of deleted rows is not used again until it has ended.
func (s *Store) BackUp(ctx context.Context, to io.Writer) (Contents, error) {
	var contents Contents
	err := s.inTransaction(ctx, func(conn bun.Conn) error {
		manifest, err := beginBackup(ctx, conn)
		if err != nil {
			return err
		}
		contents.Manifest = manifest

		err = backup.Write(to, manifest, func(table backup.Table, rows io.Writer) error {
			count, err := copyTableOut(ctx, conn, table, rows)
			contents.count(table.Name, count)
			return failed("copy the table "+table.Name, err)
		})
		if err != nil {
			return err
		}
		return contents.countSealedClicks(ctx, conn)
	})
	return contents, err
}

// beginBackup opens the backup's snapshot, and describes what the snapshot holds.
func beginBackup(ctx context.Context, conn bun.Conn) (backup.Manifest, error) {
	if err := requireInstance(ctx, conn); err != nil {
		return backup.Manifest{}, err
	}
	if _, err := conn.ExecContext(ctx, beginBackupSQL); err != nil {
		return backup.Manifest{}, failed("take a snapshot", err)
	}

	// The format is read only now, because a migration may have ended during the wait for the locks.
	format, err := readFormat(ctx, conn)
	if err != nil {
		return backup.Manifest{}, err
	}
	if err := checkFormat("the database has format", format, NewestFormat()); err != nil {
		return backup.Manifest{}, err
	}

	manifest := backup.Manifest{DatabaseFormat: format}
	err = conn.NewRaw(`SELECT id, statement_timestamp() FROM instance`).
		Scan(ctx, &manifest.InstanceID, &manifest.TakenAt)
	if err != nil {
		return backup.Manifest{}, failed("read the instance", err)
	}
	manifest.TakenAt = manifest.TakenAt.UTC()

	manifest.Tables, err = describeTables(ctx, conn, backedUpTables(format))
	return manifest, err
}

// backedUpTables lists the tables that a backup of a database format holds, in the file's order.
// The clicks come last, because a restore of the formats 6 and 7 first needs the list of their partitions.
func backedUpTables(format int) []string {
	tables := slices.DeleteFunc(tablesOf(format), func(table string) bool {
		return table == "clicks" || slices.Contains(visitorTables, table) || slices.Contains(searchTables, table)
	})
	return append(tables, "clicks")
}

// describeTables reads each table's stored columns, without the computed ones, and the last id that it gave out.
func describeTables(ctx context.Context, conn bun.IDB, names []string) ([]backup.Table, error) {
	var tables []backup.Table
	err := conn.NewRaw(`
		SELECT name,
			to_json(ARRAY(
				SELECT attname FROM pg_attribute
				WHERE attrelid = name::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
				ORDER BY attnum
			)) AS columns,
			(
				SELECT coalesce(pg_sequence_last_value(pg_get_serial_sequence(name, attname)), 0) FROM pg_attribute
				WHERE attrelid = name::regclass AND attidentity <> ''
			) AS last_id
		FROM unnest(?::text[]) WITH ORDINALITY AS wanted (name, place)
		ORDER BY place`, pgdialect.Array(names)).Scan(ctx, &tables)
	return tables, failed("read the tables' columns", err)
}

// copyTableOut writes a table's rows in the text format of COPY, and returns their number.
func copyTableOut(ctx context.Context, conn bun.Conn, table backup.Table, to io.Writer) (int64, error) {
	statement := `COPY (SELECT ` + identifiers(table.Columns...) + ` FROM ` + identifiers(table.Name) + `) TO STDOUT`

	var count int64
	err := withPgx(conn, func(raw *pgx.Conn) error {
		result, err := raw.PgConn().CopyTo(ctx, to, statement)
		count = result.RowsAffected()
		return err
	})
	return count, err
}

// copyTableIn adds rows in the text format of COPY to a table, and returns their number.
func copyTableIn(ctx context.Context, conn bun.Conn, table backup.Table, from io.Reader) (int64, error) {
	statement := `COPY ` + identifiers(table.Name) + ` (` + identifiers(table.Columns...) + `) FROM STDIN`

	var count int64
	err := withPgx(conn, func(raw *pgx.Conn) error {
		result, err := raw.PgConn().CopyFrom(ctx, from, statement)
		count = result.RowsAffected()
		return err
	})
	return count, err
}

// identifiers quotes the names of tables or columns, and joins them with commas.
func identifiers(names ...string) string {
	quoted := column(names, func(name string) string { return pgx.Identifier{name}.Sanitize() })
	return strings.Join(quoted, ", ")
}
