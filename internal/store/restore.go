package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/internal/store/backup"
)

// skippedIDs is how many ids each table leaves unused after a restore. What was made after the backup is gone, but
// clients and journals still hold its ids, and a new key or workspace must not inherit what was meant for a lost one.
const skippedIDs = 1_000_000

// RestoreOptions are an operator's choices.
type RestoreOptions struct {
	// Overwrite allows replacing an instance that the database holds.
	Overwrite bool
	// DisableWebhooks keeps a trial copy from calling the real receivers.
	DisableWebhooks bool
	// SkipCodes is how many sequential codes each domain leaves unused, since they may have been issued after the
	// backup.
	SkipCodes int64
}

// RestoreResult is what a restore did.
type RestoreResult struct {
	Contents
	// ReplacedInstance is the id of the instance that was overwritten, or 0 if the database was empty.
	ReplacedInstance int64
	// Postgres is the database's major version.
	Postgres int
	// Notes say what was kept of the replaced instance, and what it had deleted that is back.
	Notes []RestoreNote
	// Keys are the API keys that work after the restore.
	Keys []*WorkingKey
}

// RestoreNote tells an operator of some things that a restore treated alike.
type RestoreNote struct {
	Heading string
	// Subjects name the things. They hold text that users wrote.
	Subjects []string
}

// addNote adds a note, unless it has no heading or no subjects.
func (r *RestoreResult) addNote(heading string, subjects []string) {
	if heading != "" && len(subjects) > 0 {
		r.Notes = append(r.Notes, RestoreNote{Heading: heading, Subjects: subjects})
	}
}

// Restore fills the database from a backup, and migrates it to the newest format. It is one transaction, so a failure
// changes nothing. It refuses a database that holds an instance unless options allow that, and then fails with
// ErrInUse if a server is running on it.
//
// The journals' offsets and the webhooks' positions go back with the rest. So the clicks that a journal still holds are
// stored again from there, and none counts twice. A webhook may get an event a second time, and under a new webhook-id
// if that event had not been queued when the backup was taken.
func (s *Store) Restore(ctx context.Context, file *backup.Reader, options RestoreOptions) (RestoreResult, error) {
	var result RestoreResult
	result.Manifest = file.Manifest
	if err := checkManifest(file.Manifest); err != nil {
		return result, file.Explain(err)
	}

	major, err := s.checkServer(ctx)
	if err != nil {
		return result, err
	}
	result.Postgres = major

	err = s.inSetUp(ctx, func(conn bun.Conn) error { return restore(ctx, conn, file, options, &result) })
	return result, err
}

// checkManifest refuses a backup whose database format is unknown, or whose tables are not those of its format.
func checkManifest(manifest backup.Manifest) error {
	format := manifest.DatabaseFormat
	if err := checkFormat("the backup has database format", format, NewestFormat()); err != nil {
		return err
	}

	names := column(manifest.Tables, func(table backup.Table) string { return table.Name })
	if format < 1 || !slices.Equal(names, backedUpTables(format)) {
		return fmt.Errorf("%w: its tables are not those of database format %d", backup.ErrDamaged, format)
	}
	return nil
}

// restore is the body of Restore's transaction. It records in result what it did.
func restore(
	ctx context.Context, conn bun.Conn, file *backup.Reader, options RestoreOptions, result *RestoreResult,
) error {
	if _, err := conn.ExecContext(ctx, copySettingsSQL); err != nil {
		return failed("begin to restore", err)
	}

	replaced, err := dropInstance(ctx, conn, options.Overwrite)
	if err != nil {
		return err
	}
	if replaced != nil {
		result.ReplacedInstance = replaced.id
	}

	// The rows go into the schema that they came from, and the later migrations then upgrade them.
	migrations := Migrations()
	format := file.Manifest.DatabaseFormat
	if err := applyMigrations(ctx, conn, 0, migrations[:format]); err != nil {
		return err
	}
	if err := loadBackup(ctx, conn, file, &result.Contents); err != nil {
		return err
	}
	if err := applyMigrations(ctx, conn, format, migrations[format:]); err != nil {
		return err
	}

	if err := resetAfterRestore(ctx, conn, options); err != nil {
		return err
	}
	if replaced != nil && replaced.id == file.Manifest.InstanceID {
		if err := replaced.carryOver(ctx, conn, result); err != nil {
			return err
		}
	}

	result.Keys, err = readWorkingKeys(ctx, conn)
	return err
}

// loadBackup fills the new tables of the backup's format, and counts their rows in contents.
func loadBackup(ctx context.Context, conn bun.Conn, file *backup.Reader, contents *Contents) error {
	tables := tablesOf(file.Manifest.DatabaseFormat)

	// The migrations have made some rows, such as the default workspace.
	if _, err := conn.ExecContext(ctx, `TRUNCATE `+identifiers(tables...)); err != nil {
		return failed("empty the new tables", err)
	}
	rebuildSQL, err := dropIndexes(ctx, conn, tables)
	if err != nil {
		return failed("drop the indexes for the load", err)
	}

	for _, table := range file.Manifest.Tables {
		if table.Name == "clicks" && slices.Contains(tables, "click_partitions") {
			if err := recreatePartitions(ctx, conn); err != nil {
				return err
			}
		}

		rows, err := loadTable(ctx, conn, file, table)
		if err != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return file.Explain(failed("load the table "+table.Name, err))
		}
		contents.count(table.Name, rows)
	}
	if err := file.Finish(); err != nil {
		return err
	}
	if err := contents.countSealedClicks(ctx, conn); err != nil {
		return err
	}

	_, err = conn.Conn.ExecContext(ctx, rebuildSQL)
	return failed("build the indexes", err)
}

// loadTable copies the file's next table, moves that table's sequence of ids ahead, and returns the number of rows.
func loadTable(ctx context.Context, conn bun.Conn, file *backup.Reader, table backup.Table) (int64, error) {
	rows, err := copyTableIn(ctx, conn, table, file.NextTable())
	if err != nil || table.LastID == nil {
		return rows, err
	}

	// Adding the backup's age gives different ids to two restores of it, where neither can know of the other.
	age := max(time.Since(file.Manifest.TakenAt).Milliseconds(), 0)
	lastID := *table.LastID + skippedIDs + age
	_, err = conn.ExecContext(ctx, `SELECT setval(pg_get_serial_sequence(?, 'id'), ?)`, table.Name, lastID)
	return rows, err
}

// dropIndexes drops the tables' indexes that are not unique, and returns the SQL that builds them again.
// Building an index after the load is quicker than filling it row by row.
func dropIndexes(ctx context.Context, conn bun.Conn, tables []string) (string, error) {
	var dropSQL, rebuildSQL string
	err := conn.NewRaw(`
		SELECT string_agg('DROP INDEX ' || indexrelid::regclass, ';'), string_agg(pg_get_indexdef(indexrelid), ';')
		FROM pg_index JOIN pg_class ON oid = indexrelid
		WHERE indrelid = ANY(?::regclass[]) AND relkind = 'i' AND NOT indisunique`,
		pgdialect.Array(tables)).Scan(ctx, &dropSQL, &rebuildSQL)
	if err != nil {
		return "", err
	}

	_, err = conn.Conn.ExecContext(ctx, dropSQL)
	return rebuildSQL, err
}

// resetAfterRestore applies the operator's options, and ends what must not survive any restore.
//
// The logs get a new epoch, because they will use their positions past the backup a second time, and a cursor must not
// confuse the two. Sessions and one-time links end, because nothing tells which of them had ended or been used.
func resetAfterRestore(ctx context.Context, conn bun.Conn, options RestoreOptions) error {
	epoch := rand.Int64N(1 << 60)
	tables := identifiers(tablesOf(NewestFormat())...)

	_, err := conn.ExecContext(ctx, `
		UPDATE logs SET epoch = ?;
		DELETE FROM sign_ins;
		DELETE FROM tickets;
		UPDATE domains SET next_sequential = next_sequential + ?;
		UPDATE webhooks SET disabled_reason = 'Disabled when a backup was restored.'
			WHERE ? AND disabled_reason IS NULL;
		ANALYZE `+tables, epoch, options.SkipCodes, options.DisableWebhooks)
	return failed("finish the restore", err)
}
