package main

import (
	"context"
	"net/netip"
	"time"

	"github.com/waypost/waypost/internal/store"
)

const (
	ceilingRounds = 3
	// ceilingBatch is about what one replica gathers for a batch while it is saturated. A round has ceilingBatches.
	ceilingBatch   = 5000
	ceilingBatches = 50
)

// measureCeilings times storing clicks at the pace of a billion a day. Only one process can do that at a time, so it
// limits an instance however many replicas it has.
func (b *benchmark) measureCeilings(ctx context.Context) error {
	usual, err := b.clickStorer(ctx, store.RememberedVisitors)
	if err != nil {
		return err
	}
	// With no visitor in memory, every click goes the way of those past a day's first 3,000,000 visitors.
	overflowing, err := b.clickStorer(ctx, 0)
	if err != nil {
		return err
	}
	if err := interleave(min(b.rounds, ceilingRounds), usual, overflowing); err != nil {
		return err
	}

	b.report.add(
		row{
			figure: "Storing clicks alone, with their background work",
			values: usual.rates(),
			unit:   " clicks/s",
			detail: "one writer, and each click a new visitor",
		},
		row{
			figure: "The same past a day's first 3,000,000 visitors, against that",
			values: overflowing.rateOver(usual),
			unit:   "×",
			detail: overflowing.perSecond(),
		},
	)
	return nil
}

// clickStorer returns a contender that stores clicks in a database on which no server runs. Making them is not timed.
func (b *benchmark) clickStorer(ctx context.Context, rememberedVisitors int) (*contender, error) {
	server, err := b.stoppedInstance(ctx, b.fewLinks())
	if err != nil {
		return nil, err
	}
	writer := server.store.NewClickWriter(rememberedVisitors)
	billionADay := dataSet{clicks: 1e9, shape: shape{popularLinks: popularShape.popularLinks, length: day}}
	maker := newClickMaker(billionADay, server.links)

	run := func() (roundResult, error) {
		var batches []*store.ClickBatch
		for range b.scaled(ceilingBatches) {
			batches = append(batches, batchOfNewVisitors(maker))
		}

		began := time.Now()
		for _, batch := range batches {
			if err := writer.Ingest(ctx, batch); err != nil {
				return roundResult{}, err
			}
		}
		err := server.finishClickWork(ctx)
		return roundResult{answered: int64(len(batches) * ceilingBatch), took: time.Since(began)}, err
	}
	return &contender{label: "storing clicks", run: run}, nil
}

// batchOfNewVisitors gives each click an address of its own, since a new visitor costs the most to store.
func batchOfNewVisitors(maker *clickMaker) *store.ClickBatch {
	first := maker.made
	batch := maker.nextBatch(ceilingBatch)
	for i := range batch.Visitors {
		serial := first + i
		batch.Visitors[i].Address = netip.AddrFrom4([4]byte{10, byte(serial >> 16), byte(serial >> 8), byte(serial)})
	}
	return batch
}
