package main

import (
	"context"
	"time"
)

// measureStart times a start with very many links until /readyz answers, and reads the memory of an idle process.
func (b *benchmark) measureStart(ctx context.Context) error {
	set := b.largeSize(campaignShape).withoutClicks()
	waypost, err := b.starter(ctx, set)
	if err != nil {
		return err
	}
	var earlier *contender
	if b.earlier != "" {
		earlier, err = b.starter(ctx, dataSet{links: set.links, isEarlier: true})
		if err != nil {
			return err
		}
	}
	if err := sandwich(waypost, earlier); err != nil {
		return err
	}

	figure := "Ready after a start with " + count(set.links) + " links"
	if earlier == nil {
		b.report.add(row{figure: figure, values: samples{waypost.results[0].took.Seconds()}, unit: " s"})
	} else {
		b.report.add(timeRow(figure+", against the earlier release", waypost, earlier, atMost(0.2)))
	}
	return b.measureIdleMemory(ctx)
}

// starter returns a contender that starts and stops a server in each round.
func (b *benchmark) starter(ctx context.Context, set dataSet) (*contender, error) {
	server, err := b.stoppedInstance(ctx, set)
	if err != nil {
		return nil, err
	}

	start := func() (roundResult, error) {
		began := time.Now()
		if err := b.serve(ctx, server); err != nil {
			return roundResult{}, err
		}
		defer server.stop()
		return roundResult{answered: 1, took: time.Since(began)}, nil
	}
	// The first start also brings the table from the disk, which would count against whoever came first.
	if _, err := start(); err != nil {
		return nil, err
	}
	return &contender{label: set.name(), run: start}, nil
}

func (b *benchmark) measureIdleMemory(ctx context.Context) error {
	server, err := b.freshInstance(ctx, b.fewLinks())
	if err != nil {
		return err
	}
	resident, err := readMegabytes(server.pid(), residentMemory)
	if err != nil {
		return err
	}

	b.report.add(row{
		figure: "Memory, idle",
		values: samples{resident},
		unit:   " MB",
		target: atMost(60),
		detail: "resident, " + count(server.set.links) + " links cached",
	})
	return nil
}
