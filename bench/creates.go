package main

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/waypost/waypost/models"
)

const (
	createClients  = 8
	storedLinksSQL = `SELECT link_count FROM workspaces`
)

// measureCreates compares single creates from several clients, single creates from one, and creates in bulk.
func (b *benchmark) measureCreates(ctx context.Context) error {
	server, err := b.freshInstance(ctx, b.fewLinks())
	if err != nil {
		return err
	}

	concurrentRate, err := b.measureConcurrentCreates(ctx, server)
	if err != nil {
		return err
	}
	return b.measureBulkCreates(ctx, server, concurrentRate)
}

// measureConcurrentCreates has wrk create links through REST, and returns the median of links a second.
func (b *benchmark) measureConcurrentCreates(ctx context.Context, server *instance) (float64, error) {
	rival, err := b.startRival(ctx, bareRival, server)
	if err != nil {
		return 0, err
	}

	// These totals include the round that warms up.
	var sent, answered int64
	create := func() (roundResult, error) {
		runID := rand.Text()[:10]
		result, err := b.wrk(ctx, server.address, createClients, "create", b.key, runID)
		sent += result.sent
		answered += result.answered
		return result, err
	}
	creates := &contender{label: "single creates", run: create}
	bare := b.rivalContender(ctx, "bare", rival, server)

	before, err := server.queryInt(ctx, storedLinksSQL)
	if err != nil {
		return 0, err
	}
	if err := interleave(min(b.rounds, 3), bare, creates); err != nil {
		return 0, err
	}
	after, err := server.queryInt(ctx, storedLinksSQL)
	if err != nil {
		return 0, err
	}
	if made := after - before; made < answered || made > sent {
		return 0, fmt.Errorf("%d creates were sent and %d answered, but %d links made", sent, answered, made)
	}

	rate := creates.rates().median()
	b.report.add(row{
		figure: "Single creates, 8 clients, against the bare handler's redirects",
		values: creates.rateOver(bare),
		unit:   "×",
		target: atLeast(0.04),
		detail: number(rate) + " links/s",
	})
	return rate, nil
}

// measureBulkCreates compares one client's createLinks with its createLink, and with the rate of several clients.
func (b *benchmark) measureBulkCreates(ctx context.Context, server *instance, concurrentRate float64) error {
	single := repeat("createLink", b.scaled(500), func() error { return server.api.createLink(ctx) })
	bulk := repeat("createLinks", b.scaled(8), func() error {
		return server.api.createLinks(ctx, models.MaxBatchSize, func(int) linkInput { return newLink() })
	})
	if err := interleave(min(b.rounds, 3), single, bulk); err != nil {
		return err
	}

	singleRates := single.rates()
	bulkRates := bulk.each(func(result roundResult) float64 { return result.rate() * models.MaxBatchSize })
	b.report.add(
		row{
			figure: "`createLinks` against `createLink`, per link, one client each",
			values: bulkRates.over(singleRates),
			unit:   "×",
			target: atLeast(10),
			detail: fmt.Sprintf("%s links/s against %s", number(bulkRates.median()), number(singleRates.median())),
		},
		row{
			figure: "The same one client's `createLinks`, against the 8 clients above",
			values: samples{bulkRates.median() / concurrentRate},
			unit:   "×",
			detail: "their creates share commits",
		},
	)
	return nil
}
