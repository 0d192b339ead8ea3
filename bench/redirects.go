package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// redirectContenders are the servers that take turns under wrk.
type redirectContenders struct {
	nginx     *contender
	bare      *contender
	small     *contender
	withRules *contender
	large     *contender
	naive     *contender
}

// measureRedirects compares the highest rates of redirects, and checks that Waypost has stored every click.
func (b *benchmark) measureRedirects(ctx context.Context) error {
	small, err := b.sharedInstance(ctx, b.fewLinks())
	if err != nil {
		return err
	}
	withRules, err := b.freshInstance(ctx, dataSet{links: small.set.links, hasRules: true})
	if err != nil {
		return err
	}
	large, err := b.sharedInstance(ctx, b.largeSize(popularShape))
	if err != nil {
		return err
	}
	c, err := b.rivalContenders(ctx, small)
	if err != nil {
		return err
	}
	c.small = b.waypostContender(ctx, small)
	c.withRules = b.waypostContender(ctx, withRules)
	c.large = b.waypostContender(ctx, large)

	if err := interleave(b.rounds, c.nginx, c.small, c.bare, c.large, c.withRules, c.naive); err != nil {
		return err
	}
	b.topRate = c.small.rates().median()

	err = errors.Join(withRules.checkRules(ctx), small.checkCounts(ctx), large.checkCounts(ctx))
	if err != nil {
		return err
	}
	b.report.add(c.rows()...)

	if err := b.measureReportsInBurst(ctx, large); err != nil {
		return err
	}
	if err := b.measureMemoryUnderLoad(ctx, large); err != nil || b.chart == "" {
		return err
	}
	return drawChart(b.chart, c.bars())
}

// rivalContenders starts the rivals with an instance's links.
func (b *benchmark) rivalContenders(ctx context.Context, linksOf *instance) (redirectContenders, error) {
	nginx, err := b.startNginx(ctx, linksOf)
	if err != nil {
		return redirectContenders{}, err
	}
	bare, err := b.startRival(ctx, bareRival, linksOf)
	if err != nil {
		return redirectContenders{}, err
	}
	naive, err := b.startRival(ctx, naiveRival, linksOf)
	if err != nil {
		return redirectContenders{}, err
	}

	return redirectContenders{
		nginx: b.rivalContender(ctx, "nginx with an access log", nginx, linksOf),
		bare:  b.rivalContender(ctx, "Bare handler", bare, linksOf),
		naive: b.rivalContender(ctx, "SELECT, then INSERT", naive, linksOf),
	}, nil
}

func (c redirectContenders) rows() []row {
	against := func(subject, base *contender, baseName string, goal target) row {
		return row{
			figure: "Redirects against " + baseName + ": " + subject.label,
			values: subject.rateOver(base),
			unit:   "×",
			target: goal,
			detail: subject.perSecond() + " against " + base.perSecond(),
		}
	}
	return []row{
		against(c.small, c.bare, "the bare handler", atLeast(0.75)),
		against(c.large, c.bare, "the bare handler", atLeast(0.75)),
		against(c.nginx, c.bare, "the bare handler", target{}),
		against(c.naive, c.bare, "the bare handler", target{}),
		against(c.withRules, c.small, "plain links", atLeast(0.8)),
	}
}

func (c redirectContenders) bars() []bar {
	var bars []bar
	for _, shown := range []*contender{c.nginx, c.bare, c.small, c.large, c.naive} {
		isWaypost := shown == c.small || shown == c.large
		bars = append(bars, bar{label: shown.label, ratios: shown.rateOver(c.bare), isWaypost: isWaypost})
	}
	return bars
}

// measureReportsInBurst asks for a dashboard of all time while an instance redirects as fast as it can.
func (b *benchmark) measureReportsInBurst(ctx context.Context, server *instance) error {
	burst := b.waypostContender(ctx, server)
	dashboard := server.api.caller(ctx, "a dashboard", `{ stats { `+allTimeFields+` } }`, 1)
	waits, err := waitsDuring(burst.runRound, dashboard.runRound)
	if err != nil {
		return err
	}

	b.report.add(row{
		figure: "Dashboard of all time during those redirects",
		values: waits[0],
		unit:   " ms",
		detail: "with no core to spare",
	})
	return nil
}

// measureMemoryUnderLoad asks an instance for every kind of dashboard while it redirects as fast as it can.
func (b *benchmark) measureMemoryUnderLoad(ctx context.Context, server *instance) error {
	var group errgroup.Group
	group.Go(b.waypostContender(ctx, server).runRound)
	for _, q := range server.filters() {
		group.Go(server.dashboardCaller(ctx, q, 1).runRound)
	}
	if err := group.Wait(); err != nil {
		return err
	}

	figure := fmt.Sprintf("Memory, %s links and %s clicks, under redirects and dashboards",
		count(server.set.links), count(server.set.clicks))
	return b.measurePeakMemory(server, figure, atMost(512))
}

// rivalContender has wrk visit an instance's codes on a rival.
func (b *benchmark) rivalContender(ctx context.Context, label string, rival *process, linksOf *instance) *contender {
	visit := func() (roundResult, error) { return b.visit(ctx, rival.address, linksOf) }
	return &contender{label: label, run: visit}
}

// waypostContender has wrk visit an instance, whose time runs until it has done all work for the clicks.
func (b *benchmark) waypostContender(ctx context.Context, server *instance) *contender {
	label := "Waypost, " + count(server.set.links) + " links"
	if server.set.hasRules {
		label += " with five rules"
	}

	visit := func() (roundResult, error) { return b.visit(ctx, server.address, server) }
	return &contender{label: label, run: func() (roundResult, error) { return server.runUntilDone(ctx, visit) }}
}

// runUntilDone runs a load, and keeps its clock running until Postgres has every click and the background work for
// them is done. It fails if a click is missing or doubled.
func (in *instance) runUntilDone(ctx context.Context, load func() (roundResult, error)) (roundResult, error) {
	before, err := in.queryInt(ctx, storedClicksSQL)
	if err != nil {
		return roundResult{}, err
	}
	result, err := load()
	if err != nil {
		return result, err
	}

	loadEnded := time.Now()
	var stored int64
	err = waitUntil(ctx, "every click is stored", func() (bool, error) {
		total, err := in.queryInt(ctx, storedClicksSQL)
		stored = total - before
		return stored >= result.sent, err
	})
	if err != nil || stored != result.sent {
		mismatch := fmt.Errorf("%d redirects were served, but %d clicks stored", result.sent, stored)
		return result, errors.Join(mismatch, err)
	}

	err = in.finishClickWork(ctx)
	result.took += time.Since(loadEnded)
	return result, err
}

// countClicks asks the statistics for all of a workspace's clicks.
func (c client) countClicks(ctx context.Context) (int64, error) {
	data, err := decode[struct{ Stats dashboard }](ctx, c, `{ stats(filter: {includeBots: true}) { clicks } }`)
	return data.Stats.Clicks, err
}

// checkCounts compares the counter that the rounds went by with the statistics.
func (in *instance) checkCounts(ctx context.Context) error {
	logged, err := in.queryInt(ctx, storedClicksSQL)
	if err != nil {
		return err
	}
	counted, err := in.api.countClicks(ctx)
	if err == nil && counted != logged {
		return fmt.Errorf("the log is at %d, but the statistics count %d clicks", logged, counted)
	}
	return err
}

// checkRules makes sure that visits were led through the rules: some to the last, some past it, and none to another.
func (in *instance) checkRules(ctx context.Context) error {
	type answer struct {
		Stats struct{ Breakdown []dashboardRow }
	}
	data, err := decode[answer](ctx, in.api, `{ stats { breakdown(by: RULE) { value clicks } } }`)
	if err != nil {
		return err
	}

	rules := data.Stats.Breakdown
	isLast := func(rule dashboardRow) bool { return strings.Contains(strings.ToLower(rule.Value), "ios") }
	if len(rules) != 2 || rules[0].Value != "" || !slices.ContainsFunc(rules, isLast) {
		return fmt.Errorf("the visits met the rules %+v; some should meet the last, and the others none", rules)
	}
	return nil
}
