package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"

	"github.com/waypost/waypost/internal/account"
	"github.com/waypost/waypost/internal/click/ingest"
	"github.com/waypost/waypost/internal/click/journal"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/backup"
	"github.com/waypost/waypost/internal/transfer/format"
)

// BackUp writes a backup of the database that Run would use, whether or not a server is running.
// Of config it needs only the data folder, the database and the log.
func BackUp(ctx context.Context, config Config, to io.Writer) (store.Contents, error) {
	db, err := openExisting(ctx, config)
	if err != nil {
		return store.Contents{}, err
	}
	contents, err := db.store.BackUp(ctx, to)
	return contents, errors.Join(err, db.close())
}

// Restore puts a backup into the database that Run would use, all or nothing. No server may be running on it.
// The instance keeps its id, so the journals that it left are stored from the point that the backup had reached.
func Restore(
	ctx context.Context, config Config, from io.Reader, options store.RestoreOptions,
) (store.RestoreResult, error) {
	file, err := backup.Open(from)
	if err != nil {
		return store.RestoreResult{}, err
	}
	db, err := openOrCreate(ctx, config)
	if err != nil {
		return store.RestoreResult{}, err
	}

	result, err := db.store.Restore(ctx, file, options)
	if err != nil {
		return result, errors.Join(err, db.close())
	}
	db.keep()
	if err := db.close(); err != nil {
		return result, err
	}

	if err := saveRestoredInstanceID(config.DataDir, result.InstanceID); err != nil {
		config.Log.Warn("the data folder could not note its instance", "error", err)
	}
	return result, nil
}

// saveRestoredInstanceID leaves alone a data folder that does not exist, or that a server is using.
func saveRestoredInstanceID(dataDir string, id int64) error {
	if _, err := os.Stat(dataDir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	isInUse, err := isDataDirInUse(dataDir)
	if err != nil || isInUse {
		return err
	}
	return saveInstanceID(dataDir, id)
}

// NewOwnersKey makes an API key for an instance owner, and returns its secret.
// It uses the database that Run would use, whether or not a server is running.
func NewOwnersKey(ctx context.Context, dataDir, databaseURL, name string, log *slog.Logger) (string, error) {
	history, err := readFolderHistory(dataDir)
	if err != nil {
		return "", err
	}
	db, err := openExisting(ctx, Config{DataDir: dataDir, DatabaseURL: databaseURL, Log: log})
	if err != nil {
		return "", err
	}
	secret, err := issueOwnersKey(ctx, db.store, history, name)
	return secret, errors.Join(err, db.close())
}

func issueOwnersKey(ctx context.Context, db *store.Store, history folderHistory, name string) (string, error) {
	if history.isUsed {
		// Migrating an empty database would make a new instance, which would block the restore that it is waiting for.
		if err := db.RequireInstance(ctx); err != nil {
			return "", err
		}
	}
	if err := db.Migrate(ctx); err != nil {
		return "", err
	}
	return account.IssueOwnersKey(ctx, db, name)
}

// Drain stores the clicks that a stopped server has left in its data folder, and returns how many, also with an error.
// Of config it needs only that folder, the database, the GeoIP file and the log. It is safe to repeat.
func Drain(ctx context.Context, config Config) (int64, error) {
	s := &settings{Config: config}
	if _, err := os.Stat(journalDir(s.DataDir)); err != nil {
		return 0, fmt.Errorf("there is no click journal (%w); set WAYPOST_DATA_DIR to the replica's data folder", err)
	}
	if _, err := os.Stat(managedDir(s.DataDir)); err != nil && s.DatabaseURL == "" {
		return 0, errors.New("this data folder has no database of its own; " +
			"set WAYPOST_DATABASE_URL as the replica had it")
	}
	if err := s.openPlaces(); err != nil {
		return 0, err
	}
	defer s.places.Close()

	lock, err := lockDataDir(s.DataDir)
	if err != nil {
		return 0, err
	}
	defer lock.Close()

	var db database
	requireInstance := func(ctx context.Context, found *store.Store) error { return found.RequireInstance(ctx) }
	if err := db.open(ctx, s, requireInstance); err != nil {
		return 0, errors.Join(err, db.close())
	}
	stored, err := drainJournal(ctx, s, &db)
	return stored, errors.Join(err, db.close())
}

func drainJournal(ctx context.Context, s *settings, db *database) (int64, error) {
	monitor, err := db.newMonitor(ctx, s.Log)
	if err != nil {
		return 0, err
	}
	dir := journalDir(s.DataDir)
	clicks, err := journal.Open(journal.Options{Dir: dir, InstanceID: db.instance.ID, Log: s.Log})
	if err != nil {
		return 0, fmt.Errorf("open the click journal: %w", err)
	}

	ingester := ingest.New(clicks, db.visits, s.places, monitor, s.Log)
	if err := retryWhileDown(ctx, s.Log, func() error { return ingester.Drain(ctx) }); err != nil {
		return ingester.Stored(), err
	}
	if left := clicks.ForeignFiles(); left > 0 {
		const message = "%d of the files in %s were written for another database, and are left as they are; " +
			"check WAYPOST_DATABASE_URL"
		return ingester.Stored(), fmt.Errorf(message, left, dir)
	}
	return ingester.Stored(), nil
}

// Formats holds the version of each stored format.
type Formats struct {
	Database int
	Journal  int
	Export   int
	Backup   int
}

// KnownFormats returns the formats that this release writes. It also reads those of earlier releases.
func KnownFormats() Formats {
	return Formats{
		Database: store.NewestFormat(),
		Journal:  journal.Format,
		Export:   format.OwnVersion,
		Backup:   backup.Format,
	}
}
