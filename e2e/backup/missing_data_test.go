package backup_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

// launchUnready starts a server that must stay unready for a cause.
func (site deployment) launchUnready(cause string) waypost {
	site.t.Helper()
	process := site.launch()
	process.WaitListening()
	server := waypost{Client: apitest.New(site.t, process.URL, bootstrapKey), process: process}
	var ready apitest.Answer
	apitest.Eventually(site.t, "the start is ready, or says why not", func() bool {
		ready = server.Do(http.MethodGet, "/readyz", "")
		return ready.Status == http.StatusOK || strings.Contains(ready.Body, cause)
	})
	if ready.Status != http.StatusServiceUnavailable {
		site.t.Fatalf("/readyz gave %d %s", ready.Status, ready.Body)
	}
	server.waitForLog(site.t, cause)
	equal(site.t, "a visit", server.Visit("printed").Status, http.StatusServiceUnavailable)
	return server
}

func (server waypost) waitForLog(t *testing.T, text string) {
	t.Helper()
	apitest.Eventually(t, "the log says "+text, func() bool { return strings.Contains(server.process.Output(), text) })
}

// useAndStop leaves a stopped instance with the link /printed, and returns a backup of it.
func (site deployment) useAndStop(asFirstRelease bool) string {
	server := site.serve()
	server.MustCreate(object{"destinationUrl": somewhere, "code": "printed"})
	backup := site.backUp()
	server.process.Terminate()
	if asFirstRelease {
		// That release leaves an empty journal, and no note of its instance.
		check(site.t, os.RemoveAll(filepath.Join(site.dataDir, "instance")))
	}
	return backup
}

func TestAUsedFolderWaitsWithAnEmptyOutsideDatabaseUntilItIsRestored(t *testing.T) {
	t.Parallel()
	for _, asFirstRelease := range []bool{false, true} {
		t.Run(fmt.Sprint("as the first release left it: ", asFirstRelease), func(t *testing.T) {
			t.Parallel()
			site := withOutsideDatabase(t)
			backup := site.useAndStop(asFirstRelease)
			site.dropEverything()
			server := site.launchUnready("the database is empty")
			site.refuses("holds no Waypost instance", "new-key")

			site.run("restore", backup)
			server.process.WaitReady()
			equal(t, "a visit", server.Visit("printed").Status, http.StatusFound)
		})
	}
}

func TestAUsedFolderWithoutItsManagedDatabaseMakesNoNewOne(t *testing.T) {
	t.Parallel()
	for _, asFirstRelease := range []bool{false, true} {
		t.Run(fmt.Sprint("as the first release left it: ", asFirstRelease), func(t *testing.T) {
			t.Parallel()
			site := withManagedDatabase(t)
			site.useAndStop(asFirstRelease)
			database := filepath.Join(site.dataDir, "postgres")
			check(t, os.Rename(database, database+".moved"))
			equal(t, "the exit code", site.launchUnready("has no database").process.Terminate(), 0)

			check(t, os.Rename(database+".moved", database))
			equal(t, "a visit", site.serve().Visit("printed").Status, http.StatusFound)
		})
	}
}

func TestAUsedFolderServesAnotherInstanceOnlyWhenTold(t *testing.T) {
	t.Parallel()
	other := withOutsideDatabase(t)
	other.useAndStop(false)
	for cause, url := range map[string]string{"another instance": other.url, "the database is empty": pgtest.URL(t)} {
		site := withOutsideDatabase(t)
		site.useAndStop(false)
		site.url = url
		site.launchUnready(cause).process.Terminate()

		told := site
		told.env = []string{"WAYPOST_NEW_INSTANCE=true"}
		told.serve().process.Terminate()
		site.serve().MustCreate(object{"destinationUrl": somewhere})
	}
}

func TestARestoreTiesItsDataFolderToTheBackupsInstance(t *testing.T) {
	t.Parallel()
	backup := withOutsideDatabase(t).useAndStop(false)
	site := withOutsideDatabase(t)
	site.serve().process.Terminate()
	site.run("restore", "--overwrite", backup)
	equal(t, "a visit", site.serve().Visit("printed").Status, http.StatusFound)
}

func TestARunningServerTakesAnotherInstanceOrANewerFormatForAnOutage(t *testing.T) {
	t.Parallel()
	for _, change := range []struct{ cause, do, undo string }{
		{"another instance", `UPDATE instance SET id = id + 1`, `UPDATE instance SET id = id - 1`},
		{
			"run a newer Waypost",
			`INSERT INTO waypost_migrations (version) VALUES (1000)`,
			`DELETE FROM waypost_migrations WHERE version = 1000`,
		},
	} {
		t.Run(change.cause, func(t *testing.T) {
			t.Parallel()
			site := withOutsideDatabase(t)
			server := site.serve()
			link := server.MustCreate(object{"destinationUrl": somewhere})
			server.Visit(link.Code)
			server.WaitForClicks(link.ID, 1)

			site.exec(change.do)
			server.waitForLog(t, change.cause)
			equal(t, "a cached link", server.Visit(link.Code).Status, http.StatusFound)
			equal(t, "another code", server.Visit("unknown").Status, http.StatusServiceUnavailable)
			create := server.Post("/v1/links", `{"destination_url": "https://example.com/"}`)
			equal(t, "a create", create.Status, http.StatusServiceUnavailable)
			equal(t, "the clicks that are stored", len(storetest.Clicks(t, site.url)), 1)

			site.exec(change.undo)
			server.waitForLog(t, "the database is back")
			server.WaitForClicks(link.ID, 2)
		})
	}
}
