package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/managed"
)

const maxClockSkew = 2 * time.Second

// checkDatabase checks the managed or the outside database, and leaves it open in e.db for later checks.
func (e *examination) checkDatabase(ctx context.Context) {
	if e.DatabaseURL != "" {
		e.checkDatabaseAt(ctx, e.DatabaseURL, "Start Postgres, or correct it or WAYPOST_DATABASE_URL.")
		return
	}

	if bin, err := managed.Inspect(ctx, e.ManagedDir); err != nil {
		e.fail("Postgres", err.Error(), "Do as that says, and run this as the server's user, with its PATH.")
	} else {
		e.pass("Postgres", "The managed database runs from "+bin+".")
	}

	if !e.IsRunning {
		e.isDatabaseEmpty = !e.hasManagedFolder()
		e.skip("database", "The managed database runs only while the server does.")
		return
	}

	const advice = "If the server has only just started, try again. " +
		"Otherwise its log says why; if it has WAYPOST_DATABASE_URL, give that here too."
	if !e.hasManagedFolder() {
		e.fail("database", "The server in this data folder has no managed database.", advice)
		return
	}
	url, folder, err := managed.Attach(e.ManagedDir)
	if err != nil {
		e.fail("database", err.Error(), advice)
		return
	}
	e.closers = append(e.closers, folder)
	e.checkDatabaseAt(ctx, url, advice)
}

func (e *examination) hasManagedFolder() bool {
	_, err := os.Stat(e.ManagedDir)
	return !errors.Is(err, fs.ErrNotExist)
}

// checkDatabaseAt gives the advice if the database does not answer.
func (e *examination) checkDatabaseAt(ctx context.Context, url, advice string) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	db, err := store.Open(url, 1)
	if err != nil {
		e.fail("database", err.Error(),
			"Correct WAYPOST_DATABASE_URL. In a password, write signs such as @ and / as %40 and %2F.")
		return
	}
	e.closers = append(e.closers, db)

	condition, err := e.readDatabase(ctx, db)
	if errors.Is(err, store.ErrStandby) {
		e.fail("database", err.Error(), "Name the primary in WAYPOST_DATABASE_URL, or all the hosts.")
		return
	}
	if err != nil {
		e.fail("database", err.Error(), advice)
		return
	}

	e.pass("database", "Postgres "+condition.Version+" answers, and its encoding is UTF8.")
	e.isDatabaseEmpty = condition.Format == 0
	e.hasCurrentFormat = condition.Format == store.NewestFormat()
	e.checkFormat(condition)
	e.checkDurability(condition)
	e.checkConnections(condition)
	e.checkClock(condition.ClockAhead)
}

// readDatabase returns the database's condition. If it holds an instance that this release can read, readDatabase also
// sets e.db and e.instance.
func (e *examination) readDatabase(ctx context.Context, db *store.Store) (store.Condition, error) {
	condition, err := db.Examine(ctx)
	if err != nil || condition.Format == 0 || condition.Format > store.NewestFormat() {
		return condition, err
	}

	e.instance, err = db.InstanceInAnyFormat(ctx)
	if err != nil {
		return condition, err
	}
	e.db = db
	return condition, nil
}

func (e *examination) checkFormat(condition store.Condition) {
	newest := store.NewestFormat()
	text := fmt.Sprintf("The database has format %d, and this Waypost writes format %d.", condition.Format, newest)

	switch {
	case condition.Format > newest:
		e.fail("format", text, "Run a newer Waypost.")
	case !condition.CanCreate:
		e.fail("format",
			"The role may not make tables, as migrations and the click log need to.",
			"Make it the database's owner, with ALTER DATABASE … OWNER TO.")
	case condition.Format == 0 && e.DatabaseURL != "" && e.hasManagedFolder():
		e.warn("format",
			"The database holds no Waypost, but the data folder has a managed one. "+
				"A start would serve none of its links.",
			"Move them with `waypost backup` and `waypost restore`, or unset WAYPOST_DATABASE_URL.")
	case condition.Format == 0:
		e.pass("format", "The database holds no Waypost yet. The first start makes its tables.")
	case condition.Format < newest:
		e.warn("format", text+" Its next start migrates the database.", "Run `waypost backup` first.")
	default:
		e.pass("format", fmt.Sprintf("The database has the current format, %d.", newest))
	}
}

func (e *examination) checkDurability(condition store.Condition) {
	findingsBefore := len(e.findings)

	if !condition.Fsync {
		e.fail("durability", "fsync is off, so a power failure can corrupt the database.", "Set fsync = on.")
	}
	if condition.SynchronousCommit == "off" {
		e.fail("durability",
			"synchronous_commit is off, so a crash can lose links and clicks that were confirmed.",
			"Set synchronous_commit = on, for the server, the database and the role.")
	}

	waitsForStandby := condition.HasSynchronousStandbys && condition.SynchronousCommit != "local"
	if condition.Standbys > 0 && !waitsForStandby {
		e.warn("durability",
			"The database has standbys, but a commit waits for none. "+
				"A failover can lose links and clicks that were confirmed.",
			"If one may ever be promoted, set synchronous_standby_names (under Patroni, synchronous_mode), "+
				"and synchronous_commit = on.")
	}

	if len(e.findings) == findingsBefore {
		e.pass("durability", "A commit is on the disk before it is confirmed.")
	}
}

func (e *examination) checkConnections(condition store.Condition) {
	limit := condition.ConnectionLimit
	text := fmt.Sprintf("The database allows %d, and each server opens up to %d.", limit, e.Connections)

	switch {
	case condition.IsPooled:
		e.skip("connections", fmt.Sprintf("A pooler is in between. It must take %d from each server.", e.Connections))
	case limit < e.Connections:
		e.fail("connections", text, "Raise max_connections, or the CONNECTION LIMIT of the role or the database.")
	default:
		e.pass("connections", text)
	}
}

func (e *examination) checkClock(ahead time.Duration) {
	if ahead.Abs() <= maxClockSkew {
		e.pass("clock", fmt.Sprintf("This machine and the database agree to within %s.", maxClockSkew))
		return
	}

	direction := "ahead of"
	if ahead < 0 {
		direction = "behind"
	}
	text := fmt.Sprintf("The database's clock is %s %s this machine's, so clicks and expiries get wrong times.",
		ahead.Abs().Round(time.Second), direction)
	e.fail("clock", text, "Synchronise both machines with NTP.")
}

// checkInstance fails for a database that is empty or holds another instance than the data folder has served.
func (e *examination) checkInstance() {
	if e.db == nil && !e.isDatabaseEmpty {
		return
	}
	if err := e.CheckInstance(e.instance.ID); err != nil {
		e.fail("instance", err.Error(), "Do as that says. Until then, a server with these settings is not ready.")
	}
}

func (e *examination) checkReadReplica(ctx context.Context) {
	if e.ReadDatabaseURL == "" {
		return
	}

	if err := e.reachReadReplica(ctx); err != nil {
		e.fail("read replica", err.Error(),
			"Start the replica, or correct WAYPOST_READ_DATABASE_URL. "+
				"Before Waypost's first start, it has no tables yet.")
		return
	}
	e.pass("read replica", "It answers.")
}

// reachReadReplica fails unless the read replica answers, and holds the same instance as the primary.
func (e *examination) reachReadReplica(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	replica, err := store.OpenReplica(e.ReadDatabaseURL, 1)
	if err != nil {
		return err
	}
	defer replica.Close()

	instance, err := replica.InstanceInAnyFormat(ctx)
	if err != nil {
		return err
	}
	if e.db != nil && instance.ID != e.instance.ID {
		return errors.New("it holds another Waypost than the primary does")
	}
	return nil
}
