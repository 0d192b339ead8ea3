package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	// otherWorkspaces have webhooksEach webhooks, which none of the clicks is for.
	otherWorkspaces = 20
	webhooksEach    = 10
	// waitingEvents is more than a webhook makes deliveries for at once.
	waitingEvents = 12_000
	// calmTime is how long after the last change a server has slowed its polling.
	calmTime = 11 * time.Second
	// idleReplicas each poll at their own moments, so one edit samples several waits.
	idleReplicas = 4
)

// measureIdle measures what an instance asks of its database without need: at rest, and for others' webhooks.
func (b *benchmark) measureIdle(ctx context.Context) error {
	server, err := b.stoppedInstance(ctx, b.fewLinks())
	if err != nil {
		return err
	}
	proxy, err := b.countRoundTrips(ctx, server)
	if err != nil {
		return err
	}
	if err := b.serveAndSettle(ctx, server); err != nil {
		return err
	}

	if err := b.measureIdleReplicas(ctx, server, proxy); err != nil {
		return err
	}
	if err := b.measureOthersWebhooks(ctx, server); err != nil {
		return err
	}
	return b.measureDeadWebhooks(ctx, server, proxy)
}

// measureDeadWebhooks leaves an instance alone with webhooks whose receiver fails, and for which many events wait.
func (b *benchmark) measureDeadWebhooks(ctx context.Context, server *instance, proxy *countingProxy) error {
	if err := b.receiver.addWebhooks(ctx, server.api, deadPath, webhooksEach); err != nil {
		return err
	}
	events := b.scaled(waitingEvents)
	if err := server.api.makeLinks(ctx, dataSet{links: events}); err != nil {
		return err
	}

	rest, err := b.rest(ctx, server, proxy)
	if err != nil {
		return err
	}
	b.report.add(row{
		figure: "Processor time at rest, with ten dead webhooks and " + count(events) + " events waiting for each",
		values: samples{100 * rest.processor.Seconds() / rest.took.Seconds()},
		unit:   "% of a core",
		target: atMost(3),
		detail: "with Postgres's; " + number(rest.roundTripsASecond) + " round trips a second",
	})
	return nil
}

// rest is what an instance does when it is left alone.
type rest struct {
	cost
	roundTripsASecond float64
}

func (b *benchmark) rest(ctx context.Context, server *instance, proxy *countingProxy) (rest, error) {
	pause(ctx, calmTime)

	before := proxy.roundTrips.Load()
	used, err := b.costOfRest(ctx, server, time.Duration(b.rounds)*b.roundTime)
	roundTrips := float64(proxy.roundTrips.Load() - before)
	return rest{cost: used, roundTripsASecond: roundTrips / used.took.Seconds()}, err
}

// measureIdleReplicas counts an idle server's round trips, and then times an edit's way to other idle replicas.
func (b *benchmark) measureIdleReplicas(ctx context.Context, server *instance, proxy *countingProxy) error {
	var replicas []*instance
	for i := range idleReplicas {
		name := fmt.Sprintf("replica_%d", i)
		if err := b.removeData(ctx, name); err != nil {
			return err
		}
		replica := &instance{name: name, binary: server.binary, databaseURL: b.databaseURL(server.name)}
		if err := b.serve(ctx, replica); err != nil {
			return err
		}
		defer replica.stop()
		replicas = append(replicas, replica)
	}

	rest, err := b.rest(ctx, server, proxy)
	if err != nil {
		return err
	}
	wait, err := timeEditReach(ctx, server, replicas)
	if err != nil {
		return err
	}

	b.report.add(
		row{
			figure: "Round trips to the database when idle",
			values: samples{rest.roundTripsASecond},
			unit:   " a second",
			target: atMost(2),
			detail: "of one process",
		},
		row{
			figure: "From an edit until every idle replica redirects by it",
			values: samples{wait.Seconds() * 1000},
			unit:   " ms",
			target: atMost(1000),
			detail: count(idleReplicas) + " other replicas",
		},
	)
	return nil
}

func timeEditReach(ctx context.Context, server *instance, replicas []*instance) (time.Duration, error) {
	link := server.links[0]
	destination := newDestination()
	_, err := server.api.graphQL(ctx, fmt.Sprintf(`mutation {
		updateLink(input: {id: "%d", destinationUrl: %q}) { userErrors { message } }
	}`, link.ID, destination))
	if err != nil {
		return 0, err
	}

	edited := time.Now()
	for _, replica := range replicas {
		err := waitUntil(ctx, "the replica has the edit", func() (bool, error) {
			current, err := replica.destinationOf(ctx, link)
			return current == destination, err
		})
		if err != nil {
			return 0, err
		}
	}
	return time.Since(edited), nil
}

func (in *instance) destinationOf(ctx context.Context, link linkName) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, "http://"+in.address+"/"+link.Code, nil)
	if err != nil {
		return "", err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	return response.Header.Get("Location"), response.Body.Close()
}

// measureOthersWebhooks compares the cost of one workspace's clicks before and after other workspaces get webhooks.
func (b *benchmark) measureOthersWebhooks(ctx context.Context, server *instance) error {
	without, err := b.costOfClicks(ctx, server)
	if err != nil {
		return err
	}
	for range otherWorkspaces {
		workspace, err := server.api.newWorkspace(ctx)
		if err != nil {
			return err
		}
		if err := b.receiver.addWebhooks(ctx, workspace, livePath, webhooksEach); err != nil {
			return err
		}
	}
	with, err := b.costOfClicks(ctx, server)
	if err != nil {
		return err
	}

	b.report.add(row{
		figure: "Write transactions at 100 clicks/s with 200 webhooks in other workspaces, against none",
		values: samples{with.writes / without.writes},
		unit:   "×",
		target: atMost(2),
		detail: number(with.writes) + " against " + number(without.writes),
	})
	return nil
}

// costOfClicks visits an instance 100 times a second for a round.
func (b *benchmark) costOfClicks(ctx context.Context, server *instance) (cost, error) {
	load := pacedLoad{links: server.links, connections: 1, rate: 100, length: b.roundTime}
	return b.costOf(ctx, server, func() error {
		_, err := b.visitAtRate(ctx, server.address, load)
		return err
	})
}
