// Package doctor finds the usual mistakes in a set-up, and says how to mend each. It is `waypost doctor`.
// It changes nothing, makes no click, prints no key or password, and contacts only the databases and the base URL.
//
// Each check adds its findings to a Report under a subject. A failure means that the server will not start, that a
// feature is broken, or that a promise cannot be kept. A warning is for what works, but is seldom meant on a server.
//
//	settings.go  settings, variables, GeoIP
//	folder.go    data folder, free space
//	database.go  Postgres, database, format, durability, connections, clock, instance, read replica
//	clicks.go    stored clicks
//	journal.go   journal
//	base_url.go  certificates, base URL, websockets
//	proxy.go     trusted proxies, proxy, country, host
//
// The last checks follow the base URL from this machine, and ask the running server at /.well-known/waypost-doctor how
// the request arrived (see Probe). They therefore miss a proxy that only outside visitors pass through.
package doctor

import (
	"context"
	"io"
	"net"
	"slices"
	"time"

	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/redirect/proxy"
	"github.com/waypost/waypost/internal/store"
)

// timeout limits the wait for each database and each request.
const timeout = 15 * time.Second

// SetUp is what a server would start with.
type SetUp struct {
	// SettingsError is why the server would refuse to start. If it is set, Listen, Base and Proxies mean nothing.
	SettingsError error
	// Environment holds the process's "NAME=value" entries.
	Environment []string
	// KnownVariables are the names of the variables that Waypost reads.
	KnownVariables []string

	DataDir    string
	ManagedDir string
	JournalDir string
	// IsRunning is whether a server holds the data folder.
	IsRunning bool
	// LockError is set if IsRunning could not be found out.
	LockError error
	// JournalBytes is the most that the journal may take on the disk.
	JournalBytes int64
	// CheckInstance fails if the data folder must not serve the instance with this id. An empty database has the id 0.
	CheckInstance func(id int64) error

	// DatabaseURL is empty for the managed database.
	DatabaseURL     string
	ReadDatabaseURL string
	// Connections is the most that one server opens.
	Connections int

	// Listen is the address for plain HTTP.
	Listen *net.TCPAddr
	// HasOwnHTTPS is whether the server gets its own certificates.
	HasOwnHTTPS bool

	GeoIPDB string
	Base    destination.Base
	Proxies *proxy.Resolver
}

// examination gathers the findings, and what later checks need to know from earlier ones.
type examination struct {
	SetUp
	Report

	// db is nil unless a database that holds an instance was reached.
	db       *store.Store
	instance store.Instance
	// hasCurrentFormat is true if that database needs no migration.
	hasCurrentFormat bool
	// isDatabaseEmpty is true if the next start would make a new instance.
	isDatabaseEmpty bool
	// closers are what the checks have left open for later ones.
	closers []io.Closer
}

// Examine runs every check.
func Examine(ctx context.Context, setUp SetUp) Report {
	e := &examination{SetUp: setUp}
	defer e.close()

	e.checkSettings()
	e.checkVariables()
	e.checkDataDir()
	e.checkGeoIP()

	e.checkDatabase(ctx)
	e.checkInstance()
	e.checkReadReplica(ctx)
	e.checkClicks(ctx)
	e.checkJournal(ctx)

	if e.SettingsError != nil {
		e.skip("base URL", "Mend the settings first.")
		return e.Report
	}
	e.checkTrustedProxies()
	e.checkChallengePort()
	e.checkBaseURL(ctx)
	return e.Report
}

func (e *examination) close() {
	for _, closer := range slices.Backward(e.closers) {
		_ = closer.Close() // Nothing was written, so nothing can be lost.
	}
}
