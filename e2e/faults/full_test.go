package faults_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/apitest"
	"github.com/waypost/waypost/internal/pgtest"
	"github.com/waypost/waypost/internal/proctest"
)

func TestAFullDiskStopsNoRedirectAndTheLogCountsWhatIsLost(t *testing.T) {
	t.Parallel()
	if err := probeSmallDisk(t); err != nil {
		t.Logf("no tmpfs can be mounted here (%v), so a limit on file size stands in for the full disk", err)
		expectRedirectsWithoutAJournal(t)
		return
	}
	cluster := pgtest.NewCluster(t)
	server := startThrough(t, onSmallDisk, proctest.Options{DatabaseURL: cluster.URL()})
	visits := newLedger(t, server, 8)
	for round := range *rounds {
		if round%2 == 0 {
			// Another program takes the space, and whatever the journal frees.
			visits.overflow(server, func() { fillDisk(t, server) }, func() { check(t, os.Remove(ballastPath(server))) })
		} else {
			// The journal takes it, and must free it again itself.
			cluster.Stop()
			visits.overflow(server, func() {}, cluster.Start)
		}
	}
	waitForLog(t, server, "no space left on device")
	visits.audit(server)
}

func TestAJournalAtItsCapStopsNoRedirectAndTheLogCountsWhatIsLost(t *testing.T) {
	t.Parallel()
	cluster := pgtest.NewCluster(t)
	server := proctest.Start(t, proctest.Options{DatabaseURL: cluster.URL(), Env: []string{"WAYPOST_JOURNAL_MIB=1"}})
	visits := newLedger(t, server, 8)
	for range *rounds {
		cluster.Stop()
		visits.overflow(server, func() {}, func() {
			if size := journalBytes(t, server); size > 1<<20 || size < 1<<19 {
				t.Errorf("a full journal takes %d bytes, want nearly 1 MiB and no more", size)
			}
			cluster.Start()
		})
	}
	visits.audit(server)
}

func TestAJournalThatCannotBeWrittenStopsNoRedirectAndTheLogCountsWhatIsLost(t *testing.T) {
	t.Parallel()
	expectRedirectsWithoutAJournal(t)
}

func expectRedirectsWithoutAJournal(t *testing.T) {
	server := startThrough(t, withoutFileGrowth, proctest.Options{})
	visits := newLedger(t, server, 8)
	clicking := visits.startClicking(server, steady)
	waitForLog(t, server, "file too large")
	clicking.finish()
	visits.reclassify(0, answered, metFullDisk)
	visits.audit(server)
}

// overflow clicks until the log reports a loss, makes room, and waits until clicks count again.
func (l *ledger) overflow(server *proctest.Process, takeRoom, makeRoom func()) {
	l.t.Helper()
	first, lostBefore := len(l.fates), loggedAsUncounted(l.t, server)
	l.padding = strings.Repeat("x", 2000)
	apitest.Eventually(l.t, "the log reports clicks that were not counted", func() bool {
		takeRoom()
		clicking := startLoad(l.t, server, loadConnections, flatOut, l.visitOnce)
		clicking.waitForMore(200)
		clicking.finish()
		return loggedAsUncounted(l.t, server) > lostBefore
	})
	l.padding = ""
	makeRoom()
	l.waitUntilCounted(server)
	apitest.Eventually(l.t, "a click counts again", func() bool {
		before := totalClicks(l.t, server)
		l.visit(server, 1)
		l.waitUntilCounted(server)
		return totalClicks(l.t, server) > before
	})
	l.reclassify(first, answered, metFullDisk)
	// From here on, none may be lost.
	l.visit(server, 100)
	l.waitUntilCounted(server)
}

func journalBytes(t *testing.T, server *proctest.Process) (total int64) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(server.DataDir, "journal", "*.clicks"))
	check(t, err)
	for _, path := range paths {
		info, err := os.Stat(path)
		check(t, err)
		total += info.Size()
	}
	return total
}
