package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/store"
)

// storedClicksSQL reads the click log's counter, which is far quicker than counting the clicks.
const storedClicksSQL = `SELECT position FROM logs WHERE name = 'clicks'`

// instance is a Waypost with a database of its own.
type instance struct {
	// name is that of its database and its data folder.
	name string
	set  dataSet
	// links are those of the data set, in the order of their indexes.
	links []linkName

	binary string
	// databaseURL is what the server connects to.
	databaseURL string
	// process is nil until it serves.
	*process
	api client

	db    *pgx.Conn
	store *store.Store
}

// linkName has the two names of a link.
type linkName struct {
	ID   int64
	Code string
}

// sharedInstance returns the instance of a data set that all sections share, and starts it if need be.
func (b *benchmark) sharedInstance(ctx context.Context, set dataSet) (*instance, error) {
	if server := b.shared[set]; server != nil {
		return server, nil
	}

	server, err := b.copyInstance(ctx, set, "shared_"+set.name())
	if err != nil {
		return nil, err
	}
	b.cleanUps = append(b.cleanUps, func() error { return b.discard(ctx, server) })
	if err := b.serveAndSettle(ctx, server); err != nil {
		return nil, err
	}
	b.shared[set] = server
	return server, nil
}

// bothSizes returns the shared instances of a shape.
func (b *benchmark) bothSizes(ctx context.Context, s shape) (usual, large *instance, err error) {
	usual, err = b.sharedInstance(ctx, b.usualSize(s))
	if err != nil {
		return nil, nil, err
	}
	large, err = b.sharedInstance(ctx, b.largeSize(s))
	return usual, large, err
}

// freshInstance runs an instance that nothing has touched, until the section ends.
func (b *benchmark) freshInstance(ctx context.Context, set dataSet) (*instance, error) {
	server, err := b.stoppedInstance(ctx, set)
	if err != nil {
		return nil, err
	}
	return server, b.serveAndSettle(ctx, server)
}

// stoppedInstance is like freshInstance, but does not start the server.
func (b *benchmark) stoppedInstance(ctx context.Context, set dataSet) (*instance, error) {
	server, err := b.copyInstance(ctx, set, fmt.Sprintf("fresh_%d", len(b.sectionCleanUps)))
	if err != nil {
		return nil, err
	}
	b.atSectionEnd(func() error { return b.discard(ctx, server) })
	return server, nil
}

// copyInstance gives a new instance a copy of a data set.
func (b *benchmark) copyInstance(ctx context.Context, set dataSet, name string) (*instance, error) {
	if err := b.ensureData(ctx, set); err != nil {
		return nil, err
	}
	if err := b.copyDatabase(ctx, set.name(), name); err != nil {
		return nil, err
	}
	server, err := b.connect(ctx, name, set)
	if err != nil {
		return nil, err
	}
	return server, server.loadLinks(ctx)
}

// connect opens the benchmark's own connections to an instance's database.
func (b *benchmark) connect(ctx context.Context, name string, set dataSet) (*instance, error) {
	server := &instance{name: name, set: set, binary: b.binary, databaseURL: b.databaseURL(name)}
	if set.isEarlier {
		server.binary = b.earlier
	}

	var err error
	server.db, err = pgx.Connect(ctx, server.databaseURL)
	if err != nil {
		return nil, err
	}
	server.store, err = store.Open(server.databaseURL, 2)
	return server, err
}

// serve starts the instance's process, and waits until it is ready.
func (b *benchmark) serve(ctx context.Context, server *instance) error {
	address, err := freeAddress()
	if err != nil {
		return err
	}
	server.api = client{address: address, key: b.key}

	command := exec.Command(server.binary, "serve")
	command.Env = b.environment(server)
	server.process, err = b.launch(ctx, command, address, readiness{path: "/readyz", status: http.StatusOK})
	return err
}

func (b *benchmark) serveAndSettle(ctx context.Context, server *instance) error {
	if err := b.serve(ctx, server); err != nil {
		return err
	}
	return b.settle(ctx, server)
}

// environment has the settings of an instance's server and of every command that is run against it.
func (b *benchmark) environment(server *instance) []string {
	// Settings from the caller's shell could point a command at a real instance.
	isSetting := func(variable string) bool { return strings.HasPrefix(variable, "WAYPOST_") }
	return append(slices.DeleteFunc(os.Environ(), isSetting),
		"WAYPOST_LISTEN="+server.api.address,
		"WAYPOST_BASE_URL=http://"+server.api.address,
		"WAYPOST_DATA_DIR="+filepath.Join(b.dir, server.name),
		"WAYPOST_DATABASE_URL="+server.databaseURL,
		"WAYPOST_GEOIP_DB="+b.placesFile(),
		"WAYPOST_TRUSTED_PROXIES=127.0.0.1",
		"WAYPOST_OUTBOUND_ALLOW=127.0.0.1/32",
		"WAYPOST_RATE_LIMIT=1000000000/1s",
		"WAYPOST_BOOTSTRAP_KEY="+b.key,
		"WAYPOST_URL=http://"+server.api.address,
		"WAYPOST_API_KEY="+server.api.key,
	)
}

// close stops the server, and closes the benchmark's connections.
func (in *instance) close(ctx context.Context) error {
	if in.process != nil {
		in.stop()
	}
	return errors.Join(in.db.Close(context.WithoutCancel(ctx)), in.store.Close())
}

// discard closes an instance and removes its data, also after the run is interrupted.
func (b *benchmark) discard(ctx context.Context, server *instance) error {
	return errors.Join(server.close(ctx), b.removeData(context.WithoutCancel(ctx), server.name))
}

func (in *instance) loadLinks(ctx context.Context) error {
	rows, _ := in.db.Query(ctx, `SELECT id, code FROM links ORDER BY id`) // CollectRows has the error.
	links, err := pgx.CollectRows(rows, pgx.RowToStructByPos[linkName])
	in.links = links
	return err
}

// queryInt runs a query that gives one number.
func (in *instance) queryInt(ctx context.Context, query string) (int64, error) {
	var value int64
	err := in.db.QueryRow(ctx, query).Scan(&value)
	return value, err
}

// vacuum leaves the database as autovacuum would in time, so that this does not fall into a measurement.
func (in *instance) vacuum(ctx context.Context) error {
	_, err := in.db.Exec(ctx, "VACUUM ANALYZE")
	return err
}

// finishClickWork does at once what the server would put off for the clicks that it has stored.
func (in *instance) finishClickWork(ctx context.Context) error {
	if err := untilDone(ctx, in.store.MaintainClicks); err != nil {
		return err
	}
	return in.store.PackClickCountsOf(ctx, store.DefaultWorkspace)
}

// finishBackgroundWork returns when an instance has nothing left to do.
func (b *benchmark) finishBackgroundWork(ctx context.Context, server *instance) error {
	if !server.set.isEarlier {
		err := errors.Join(
			server.finishClickWork(ctx),
			untilDone(ctx, server.store.NewKeyCompactor().Step),
			untilDone(ctx, server.store.ExtendSearchIndex),
		)
		if err != nil {
			return err
		}
	}
	return b.settle(ctx, server)
}

// measurePeakMemory reports the most memory that an instance has had so far, so it follows the load on that instance.
func (b *benchmark) measurePeakMemory(server *instance, figure string, goal target) error {
	peak, err := readMegabytes(server.pid(), peakMemory)
	if err != nil {
		return err
	}

	b.report.add(row{figure: figure, values: samples{peak}, unit: " MB", target: goal, detail: "peak resident"})
	return nil
}
