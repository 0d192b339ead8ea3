package faults_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/ledgertest"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/proctest"
)

func startReplicas(t *testing.T) (a, b *proctest.Process) {
	t.Helper()
	a = proctest.Start(t, proctest.Options{})
	return a, proctest.Start(t, proctest.Options{DatabaseURL: a.DatabaseURL, Key: a.Key})
}

func TestTwoReplicasCountEveryClickOnceWhileEachIsKilledInTurn(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	victim, survivor := startReplicas(t)
	visits := newLedger(t, victim, 8)
	for range *rounds {
		doomed, lasting := visits.StartClicking(
			victim,
			ledgertest.NoPause,
		), visits.StartClicking(
			survivor,
			ledgertest.Steady,
		)
		visits.Subscriber.Resume(victim)
		visits.Subscriber.ReadUpTo(visits.Count(ledgertest.Answered))
		sleepToARandomMoment(random)
		victim.Kill()
		doomed.Stop()

		visits.Subscriber.Resume(survivor)
		visits.Subscriber.ReadUpTo(ledgertest.TotalClicks(t, survivor) + 50)
		victim.Restart()
		lasting.Finish()
		victim, survivor = survivor, victim
	}
	visits.audit(victim, survivor)
}

func TestAnEditReachesAnotherReplica(t *testing.T) {
	t.Parallel()
	a, b := startReplicas(t)
	writer, reader := api(t, a), api(t, b)
	var slowest time.Duration
	for round := range *rounds {
		code := fmt.Sprintf("sale-%d", round)
		expect := func(status int, location string) {
			t.Helper()
			written, isRight := time.Now(), func(answer apitest.Answer) bool {
				return answer.Status == status && answer.Header.Get("Location") == location
			}
			if answer := writer.Visit(code); !isRight(answer) {
				t.Fatalf(
					"the replica that wrote gave %d %v, want %d %s",
					answer.Status,
					answer.Header,
					status,
					location,
				)
			}
			apitest.Eventually(
				t,
				fmt.Sprintf("the other replica gives %d %s", status, location),
				func() bool { return isRight(reader.Visit(code)) },
			)
			slowest = max(slowest, time.Since(written))
		}
		// Each step leaves its answer in both caches, for the next to evict.
		expect(http.StatusNotFound, "")
		id := writer.MustCreate(apitest.Object{"code": code, "destinationUrl": "https://example.com/old"}).ID
		expect(http.StatusFound, "https://example.com/old")
		writer.Update(apitest.Object{"id": id, "destinationUrl": "https://example.com/new"})
		expect(http.StatusFound, "https://example.com/new")
		writer.Delete(apitest.Object{"id": id})
		expect(http.StatusGone, "")
		writer.Restore(apitest.Object{"id": id})
		expect(http.StatusFound, "https://example.com/new")
		writer, reader = reader, writer
	}
	t.Logf("the slowest change took %s", slowest.Round(time.Millisecond))
}

func TestACachedLinkOutlastsAnOutageThatBeginsWhileItsEditIsRead(t *testing.T) {
	t.Parallel()
	cluster := pgtest.NewCluster(t)
	a := proctest.Start(t, proctest.Options{DatabaseURL: cluster.URL()})
	id := api(t, a).MustCreate(apitest.Object{"code": "sale", "destinationUrl": "https://example.com/old"}).ID
	// It starts with the link in its cache, and with nothing left to read in the log.
	b := proctest.Start(t, proctest.Options{DatabaseURL: cluster.URL(), Key: a.Key})
	reader := api(t, b)

	thaw := freeze(t, b)
	api(t, a).Update(apitest.Object{"id": id, "destinationUrl": "https://example.com/new"})
	terminate(t, a)
	conn, err := pgx.Connect(t.Context(), cluster.URL())
	check(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `BEGIN; LOCK TABLE links`)
	check(t, err)
	thaw()
	apitest.Eventually(t, "the replica has read the log and waits for the link", func() (isWaiting bool) {
		_, err = conn.Exec(t.Context(), `SELECT pg_stat_clear_snapshot()`)
		check(t, err)
		check(t, conn.QueryRow(t.Context(), `
			SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%FROM wanted%')`).Scan(&isWaiting))
		return isWaiting
	})
	cluster.Kill()
	waitForLog(t, b, "the database is away")
	expectStatus(t, "the cached link", reader.Visit("sale"), http.StatusFound)

	cluster.Start()
	apitest.Eventually(
		t,
		"the edit arrives",
		func() bool { return reader.Visit("sale").Header.Get("Location") == "https://example.com/new" },
	)
}
