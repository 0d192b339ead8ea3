package doctor_test

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/proctest"
	"github.com/waypost/waypost/internal/testkit/proxytest"
)

func execute(t *testing.T, databaseURL string, statements ...string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	check(t, err)
	defer conn.Close(t.Context())
	for _, statement := range statements {
		_, err := conn.Exec(t.Context(), statement)
		check(t, err)
	}
}

func urlFor(t *testing.T, cluster *pgtest.Cluster, user *url.Userinfo, database string) string {
	t.Helper()
	address, err := url.Parse(cluster.URL())
	check(t, err)
	if address.Path = database; user != nil {
		address.User = user
	}
	return address.String()
}

func TestMistakesInAnOutsideDatabaseAreFound(t *testing.T) {
	t.Parallel()
	cluster := pgtest.NewCluster(t)
	const password = "the-right-password"
	role, admin := url.UserPassword("app", password), urlFor(t, cluster, nil, "links")
	execute(t, cluster.URL(), "CREATE ROLE app LOGIN PASSWORD '"+password+"'", "CREATE DATABASE links",
		"CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
	// The role may make tables, but no extension.
	execute(t, admin, "GRANT CREATE ON SCHEMA public TO app")
	server := proctest.Start(t, proctest.Options{DatabaseURL: urlFor(t, cluster, role, "links")})

	t.Run("the URL", func(t *testing.T) {
		for address, cause := range map[string]string{
			urlFor(t, cluster, url.UserPassword("app", "not-"+password), "links"): "password authentication failed",
			urlFor(t, cluster, role, "missing"):                                   "does not exist",
			urlFor(t, cluster, role, "latin"):                                     "ENCODING 'UTF8'",
			"postgres://app:" + password + "%zz@" + cluster.Addr():                "%40",
			"": "WAYPOST_DATABASE_URL",
		} {
			examine(
				t,
				server,
				"WAYPOST_DATABASE_URL="+address,
			).expectFailures("database").
				expect("FAIL", "database", cause).
				expectNowhere(password)
		}
		if made, _ := filepath.Glob(filepath.Join(server.DataDir, "postgres")); len(made) > 0 {
			t.Error("the doctor made a folder for a managed database")
		}
		examine(t, server, "WAYPOST_DATABASE_URL="+urlFor(t, cluster, role, "postgres")).
			expectFailures("format", "instance").expect("FAIL", "format", "OWNER TO")
	})
	t.Run("the set-up of Postgres", func(t *testing.T) {
		execute(
			t,
			admin,
			"CREATE ROLE hasty LOGIN CONNECTION LIMIT 5 IN ROLE app PASSWORD '"+password+"'",
			"ALTER ROLE hasty SET synchronous_commit = off",
			// This role alone sees a clock that is a minute slow.
			"CREATE SCHEMA slow AUTHORIZATION hasty",
			"ALTER ROLE hasty SET search_path = public, slow, pg_catalog",
			"CREATE FUNCTION slow.clock_timestamp() RETURNS timestamptz RETURN pg_catalog.clock_timestamp() - interval '1 minute'",
		)
		examine(t, server, "WAYPOST_DATABASE_URL="+urlFor(t, cluster, url.UserPassword("hasty", password), "links")).
			expectFailures("durability", "connections", "clock").
			expect("FAIL", "durability", "synchronous_commit = on").
			expect("FAIL", "connections", "allows 5,").expect("FAIL", "clock", "behind", "NTP")
	})
	t.Run("another instance", func(t *testing.T) {
		// Its cluster is the tests' shared one, which has fsync off.
		other := proctest.Start(t, proctest.Options{})
		examine(t, other).expect("FAIL", "durability", "fsync = on")
		examine(t, server, "WAYPOST_BASE_URL="+other.URL, "WAYPOST_READ_DATABASE_URL="+other.DatabaseURL).
			expectFailures("read replica", "base URL").
			expect("FAIL", "read replica", "another Waypost").expect("FAIL", "base URL", "something else answers")
		examine(
			t,
			server,
			"WAYPOST_READ_DATABASE_URL="+server.DatabaseURL,
		).expectFailures().
			expect("ok", "read replica")
	})

	// The port of a server that has gone may be another's by now, so the doctor gets one that this test holds.
	gone := "WAYPOST_BASE_URL=" + proxytest.Start(t, "", nil).URL
	client := apitest.New(t, server.URL, server.Key)
	link := client.MustCreate(apitest.Object{"destinationUrl": "https://example.com/waiting"})
	client.Visit(link.Code)
	client.WaitForClicks(link.ID, 1)
	cluster.Stop()
	for range 3 {
		client.Visit(link.Code)
	}
	server.Kill()
	cluster.Start()
	examine(
		t,
		server,
		gone,
	).expectFailures().
		expect("WARN", "journal", "stored: 3,", "waypost drain").
		expect("skip", "base URL")

	execute(t, admin, "INSERT INTO waypost_migrations (version) VALUES (999)")
	check(t, os.WriteFile(filepath.Join(server.DataDir, "journal", "v999-0-0-0.clicks"), nil, 0o600))
	examine(
		t,
		server,
		gone,
	).expectFailures("format", "journal").
		expect("FAIL", "format", "format 999", "newer Waypost").
		expect("FAIL", "journal", "format 999")
}
