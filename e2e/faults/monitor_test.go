package faults_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/hooktest"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/proctest"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

func TestAnIdleProcessAsksTheDatabaseNothingButItsPoll(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	database := startProxy(t, url)
	server := proctest.Start(t, proctest.Options{
		DatabaseURL: database.url,
		Env:         []string{"WAYPOST_OUTBOUND_ALLOW=127.0.0.1", "WAYPOST_LINK_CHECK=24h"},
	})
	client := api(t, server).NewWorkspace("Idle")
	subscriber := client.Watch(nil)
	receiver := hooktest.Start(t, http.StatusOK)
	hooktest.Subscribe(t, client, receiver.URL, "LINK_CREATED", "LINK_CLICKED")

	// The webhook's backlog is full, as that of a dead receiver is, and a further event waits behind it.
	_, err := storetest.Connect(t, url).Exec(t.Context(), `
		INSERT INTO webhook_deliveries (webhook_id, message_id, type, body, next_attempt_at)
		SELECT id, n, 'filler', '{}', now() + interval '1 day' FROM webhooks, generate_series(1, 10000) AS n`)
	check(t, err)
	link := client.MustCreate(apitest.Object{"destinationUrl": receiver.URL})
	client.Visit(link.Code)
	subscriber.NextClick()

	apitest.Eventually(t, "twenty polls in a row have no other query between them", func() bool {
		return database.pollsInARow.Load() >= 20
	})
}

func TestWorkersThatAllWaitForLocksDoNotMakeTheDatabaseLookDown(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	database := startProxy(t, url)
	server := proctest.Start(t, proctest.Options{
		DatabaseURL: database.url,
		Env:         []string{"WAYPOST_OUTBOUND_ALLOW=127.0.0.1"},
	})
	client := api(t, server).NewWorkspace("Busy")
	client.Watch(nil)
	hooktest.Subscribe(t, client, hooktest.Start(t, http.StatusOK).URL, "LINK_DELETED")
	link := client.MustCreate(apitest.Object{"destinationUrl": "https://example.com/"})
	client.Visit(link.Code)

	// All tables are locked but the three that hold the heads. News in the logs then gives every worker a query.
	_, err := storetest.Connect(t, url).Exec(t.Context(), `
		BEGIN;
		DO $$ BEGIN EXECUTE (
			SELECT 'LOCK TABLE ' || string_agg(tablename, ', ') FROM pg_tables
			WHERE schemaname = 'public' AND tablename NOT IN ('logs', 'instance', 'waypost_migrations'));
		END $$`)
	check(t, err)
	_, err = storetest.Connect(t, url).Exec(t.Context(),
		`UPDATE logs SET position = position + 1 WHERE name IN ('links', 'team')`)
	check(t, err)
	client.Visit(link.Code)

	lastPoll := database.polls.Load() + 50
	apitest.Eventually(
		t,
		"the monitor has polled fifty times",
		func() bool { return database.polls.Load() >= lastPoll },
	)
	if log := server.Output(); strings.Contains(log, "the database is away") {
		t.Errorf("the server saw an outage:\n%s", log)
	}
}
