package cluster_test

import (
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/localcluster"
	"github.com/waypost/waypost/internal/testkit/proctest"
)

// startTap passes connections on to a host, and keeps what that host answers.
func startTap(t *testing.T, host string) (address string, answers *proctest.Buffer) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	answers = new(proctest.Buffer)
	serve := func(client net.Conn) {
		defer client.Close()
		database, err := net.Dial("tcp", host)
		if err != nil {
			return
		}
		go func() {
			defer database.Close()
			_, _ = io.Copy(database, client) // It ends when either hangs up.
		}()
		_, _ = io.Copy(io.MultiWriter(answers, client), database)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return listener.Addr().String(), answers
}

// reports each show a click's referrer, or its link's destination.
var reports = []func(*apitest.Client) string{
	func(c *apitest.Client) string { return get(c, "/v1/exports").Body },
	func(c *apitest.Client) string { return get(c, "/v1/exports?clicks=true").Body },
	func(c *apitest.Client) string {
		return c.GraphQL(`{ stats { breakdown(by: REFERRER) { value } } }`, nil).Body
	},
}

// clickOn makes a link to a host, and has a visitor from that host counted.
func clickOn(client *apitest.Client, host string) {
	made := client.MustCreate(apitest.Object{"destinationUrl": "https://" + host + "/"})
	client.Visit(made.Code, "Referer", made.DestinationURL)
	client.WaitForClicks(made.ID, 1)
}

func expectReports(t *testing.T, client *apitest.Client, host string) {
	t.Helper()
	for _, report := range reports {
		if text := report(client); !strings.Contains(text, host) {
			t.Fatalf("%s is missing from %s", host, text)
		}
	}
}

func testReadReplica(t *testing.T, c *localcluster.Cluster) {
	db := findPostgres(t, c)
	name, standby := db.newDatabase(), db.standbys[0]
	tap, fromStandby := startTap(t, standby.Postgres)
	server := proctest.Start(t, proctest.Options{
		DatabaseURL: c.DatabaseURL(
			name,
			db.primary.Postgres,
		),
		Env: []string{"WAYPOST_READ_DATABASE_URL=" + c.DatabaseURL(name, tap)},
	})
	client := api(t, server)

	clickOn(client, "replicated.test")
	for _, report := range reports {
		apitest.Eventually(t, "a report comes from the standby", func() bool {
			before := len(fromStandby.String())
			return strings.Contains(report(client), "replicated.test") &&
				strings.Contains(fromStandby.String()[before:], "replicated.test")
		})
	}

	holdReplay(t, standby)
	clickOn(client, "newer.test")
	expectReports(t, client, "newer.test")
	if !strings.Contains(server.Output(), "statistics and exports read the primary") {
		t.Error("the log does not tell of the standby's lag")
	}
	expectEachReadToCheck(t, server.DatabaseURL, c.DatabaseURL(name, standby.Postgres))
}

// Behind a pooler, the standby that was found to be current need not be the one that then reads.
func expectEachReadToCheck(t *testing.T, primaryURL, laggingURL string) {
	primary, err := store.Open(primaryURL, 1)
	check(t, err)
	defer primary.Close()
	replica := store.Replica{Primary: primary}
	replica.Needs, err = primary.Heads(t.Context())
	check(t, err)
	replica.Store, err = store.OpenReplica(laggingURL, 1)
	check(t, err)
	defer replica.Store.Close()
	_, linksErr := replica.ExportLinks(t.Context(), store.LinkScan{Limit: 1})
	clicksErr := replica.ReadClicks(t.Context(), func(*store.Snapshot) error { return nil })
	if !errors.Is(linksErr, store.ErrBehind) || !errors.Is(clicksErr, store.ErrBehind) {
		t.Errorf("a standby that lags gave %v for links and %v for clicks", linksErr, clicksErr)
	}
}

// The standby that is not the synchronous one gets a commit before the primary shows it.
func testStandbyAhead(t *testing.T, c *localcluster.Cluster) {
	db := findPostgres(t, c)
	name := db.newDatabase()
	url := c.DatabaseURL(name, db.primary.Postgres)
	primary, err := store.Open(url, 2)
	check(t, err)
	defer primary.Close()
	check(t, primary.Migrate(t.Context()))
	replica := store.Replica{Primary: primary}
	replica.Needs, err = primary.Heads(t.Context())
	check(t, err)
	synchronous := ask[string](
		t,
		db.superuser,
		"SELECT application_name FROM pg_stat_replication WHERE sync_state = 'sync'",
	)
	other := slices.DeleteFunc(
		slices.Clone(db.standbys),
		func(n *localcluster.Node) bool { return slices.Contains(synchronous, n.Name) },
	)
	replica.Store, err = store.OpenReplica(c.DatabaseURL(name, other[0].Postgres), 1)
	check(t, err)
	defer replica.Store.Close()
	read := func() error { return replica.ReadClicks(t.Context(), func(*store.Snapshot) error { return nil }) }

	reconnect := db.cutOff("sync_state = 'sync'")
	writer, committed := connect(t, url), make(chan error, 1)
	go func() {
		_, err := writer.Exec(t.Context(), "UPDATE logs SET position = position + 1 WHERE name = 'clicks'")
		committed <- err
	}()
	apitest.Eventually(
		t,
		"the standby is refused for being ahead",
		func() bool { return errors.Is(read(), store.ErrAhead) },
	)
	reconnect()
	check(t, <-committed)
	check(t, read())
}

func TestReportsComeFromThePrimaryWhenTheReadReplicaIsSilentOrAnotherDatabase(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	another := proctest.Start(t, proctest.Options{})
	for _, url := range []string{"postgres://waypost@" + silent.Addr().String() + "/waypost", another.DatabaseURL} {
		client := api(t, proctest.Start(t, proctest.Options{Env: []string{"WAYPOST_READ_DATABASE_URL=" + url}}))
		clickOn(client, "primary.test")
		expectReports(t, client, "primary.test")
	}
}
