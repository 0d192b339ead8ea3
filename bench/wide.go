package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/waypost/waypost/models"
)

// A step is quick enough if it takes at most quickTime at the larger size. It should also take at most maxGrowth times
// as long as at the usual size, unless it stays below noticeableTime. All times are in milliseconds.
const (
	quickTime      = 100
	noticeableTime = 20
	maxGrowth      = 2
)

const (
	// wideRuns is how often a case runs on each instance, unless those runs would take longer than wideRunsTime.
	wideRuns     = 3
	wideRunsTime = time.Second
)

// wideCase is some steps that run in order. It can run again and again on one instance.
type wideCase struct {
	steps []step
	// isProportional is for work on a share of all the data, which should take ten times as long for ten times as much.
	isProportional bool
	// onlyOn, if it is set, is the one shape on which the case runs. The others would tell nothing more.
	onlyOn shape
}

func inOrder(steps ...step) wideCase { return wideCase{steps: steps} }

// eachAlone makes a case of each step.
func eachAlone(steps ...step) []wideCase {
	var cases []wideCase
	for _, s := range steps {
		cases = append(cases, inOrder(s))
	}
	return cases
}

func (c wideCase) proportional() wideCase {
	c.isProportional = true
	return c
}

func (c wideCase) on(s shape) wideCase {
	c.onlyOn = s
	return c
}

func (c wideCase) mentions(text string) bool {
	return slices.ContainsFunc(c.steps, func(s step) bool { return strings.Contains(s.call, text) })
}

// wideCases has the cases that only read before those that write.
func wideCases() []wideCase {
	return slices.Concat(
		linkReadCases, clickCases, exportCases, linkWriteCases, tagCases, importCases, domainCases,
		webhookCases, accountCases, instanceCases, operatorCases,
	)
}

// stepTimes are a step's times on one instance. After a failure, it has that instead.
type stepTimes struct {
	milliseconds samples
	failure      error
}

// shapeTimes are a step's times at both sizes of a shape.
type shapeTimes struct {
	usual stepTimes
	large stepTimes
}

// gap says how many times too slow the step is on this shape. Up to 1 it is quick enough.
func (t shapeTimes) gap(isProportional bool) float64 {
	if len(t.usual.milliseconds) == 0 || len(t.large.milliseconds) == 0 {
		return 0
	}
	large := t.large.milliseconds.median()
	growth := large / t.usual.milliseconds.median()
	if isProportional {
		return min(large/quickTime, growth/maxProportion)
	}
	return max(large/quickTime, min(large/noticeableTime, growth/maxGrowth))
}

func (t shapeTimes) String() string {
	switch {
	case t.usual.failure != nil || t.large.failure != nil:
		return "failed"
	case len(t.usual.milliseconds) == 0 || len(t.large.milliseconds) == 0:
		return ""
	}
	return number(t.usual.milliseconds.median()) + " → " + number(t.large.milliseconds.median())
}

// wideResult is one step's times on every shape.
type wideResult struct {
	label          string
	isProportional bool
	byShape        []shapeTimes
}

func (r wideResult) failure() error {
	for _, times := range r.byShape {
		if err := cmp.Or(times.usual.failure, times.large.failure); err != nil {
			return err
		}
	}
	return nil
}

// gap is that of the worst shape. A failure is worse than any.
func (r wideResult) gap() float64 {
	if r.failure() != nil {
		return math.Inf(1)
	}
	var worst float64
	for _, times := range r.byShape {
		worst = max(worst, times.gap(r.isProportional))
	}
	return worst
}

// measureWide times every feature at both sizes of every shape. It prints a table of its own, the worst gaps first.
func (b *benchmark) measureWide(ctx context.Context) error {
	var pairs []instancePair
	for _, shape := range shapes {
		pair, err := b.furnishedPair(ctx, shape)
		if err != nil {
			return err
		}
		pairs = append(pairs, pair)
	}
	if err := b.copyDatabase(ctx, emptyDatabase, spareDatabase); err != nil {
		return err
	}
	b.atSectionEnd(func() error { return b.removeData(context.WithoutCancel(ctx), spareDatabase) })

	var results []wideResult
	for _, c := range wideCases() {
		if !c.mentions(b.feature) || ctx.Err() != nil {
			continue
		}
		began := time.Now()
		results = append(results, b.timeCase(ctx, c, pairs)...)
		if took := time.Since(began); took > 5*time.Second {
			b.progress(fmt.Sprintf("%s took %.0f s", c.steps[0].label(), took.Seconds()))
		}
	}
	return b.report.addWide(results)
}

// instancePair has both sizes of a shape.
type instancePair struct {
	usual *instance
	large *instance
}

func (b *benchmark) furnishedPair(ctx context.Context, s shape) (instancePair, error) {
	const usualThings = 9
	usual, large, err := b.bothSizes(ctx, s)
	if err != nil {
		return instancePair{}, err
	}
	err = errors.Join(b.furnish(ctx, usual, usualThings), b.furnish(ctx, large, 10*usualThings))
	return instancePair{usual: usual, large: large}, err
}

// furnish gives an instance so many of each thing in furniture, and moves every fiftieth link to the trash.
func (b *benchmark) furnish(ctx context.Context, server *instance, things int) error {
	for range b.scaled(things) {
		runner := b.newStepRunner(server)
		for _, thing := range furniture {
			if _, err := runner.run(ctx, thing); err != nil {
				return fmt.Errorf("%s: %w", thing.label(), err)
			}
		}
	}

	// No case names one of these links.
	var ids []string
	for index := 7; index < len(server.links); index += 50 {
		ids = append(ids, strconv.FormatInt(server.links[index].ID, 10))
	}
	for batch := range slices.Chunk(ids, models.MaxBatchSize) {
		if err := server.api.deleteLinks(ctx, batch); err != nil {
			return err
		}
	}
	return b.settle(ctx, server)
}

// timeCase returns a result for each of a case's steps.
func (b *benchmark) timeCase(ctx context.Context, c wideCase, pairs []instancePair) []wideResult {
	results := make([]wideResult, len(c.steps))
	for i, s := range c.steps {
		results[i] = wideResult{label: s.label(), isProportional: c.isProportional}
	}

	for _, pair := range pairs {
		usual := make([]stepTimes, len(c.steps))
		large := make([]stepTimes, len(c.steps))
		if c.onlyOn == (shape{}) || c.onlyOn == pair.large.set.shape {
			began := time.Now()
			for run := 0; run < wideRuns && time.Since(began) < wideRunsTime; run++ {
				b.runCase(ctx, c, pair.usual, usual)
				b.runCase(ctx, c, pair.large, large)
			}
		}
		for i := range results {
			results[i].byShape = append(results[i].byShape, shapeTimes{usual: usual[i], large: large[i]})
		}
	}
	return results
}

// runCase adds a time to each step's, up to the first step that fails.
func (b *benchmark) runCase(ctx context.Context, c wideCase, server *instance, times []stepTimes) {
	runner := b.newStepRunner(server)
	for i, s := range c.steps {
		took, err := runner.run(ctx, s)
		if err != nil {
			times[i].failure = cmp.Or(times[i].failure, err)
			return
		}
		times[i].milliseconds = append(times[i].milliseconds, took.Seconds()*1000)
	}
}

// addWide ends the main table with a row that sums up the results, and then writes them all. It fails if a step has.
func (r report) addWide(results []wideResult) error {
	slices.SortStableFunc(results, func(a, b wideResult) int { return cmp.Compare(b.gap(), a.gap()) })
	quick := slices.DeleteFunc(slices.Clone(results), func(result wideResult) bool { return result.gap() > 1 })
	r.writeCells("Calls of the wide section that are quick enough", count(len(quick))+" of "+count(len(results)))

	fmt.Fprint(r.to, "\nMilliseconds at the usual size → at ten times that. A gap above 1 is too slow.\n\n")
	header := []string{"Gap", "Call"}
	for _, shape := range shapes {
		header = append(header, "With "+shape.title)
	}
	r.writeCells(header...)
	fmt.Fprintln(r.to, strings.Repeat("|---", len(header))+"|")

	var failures []error
	for _, result := range results {
		cells := []string{number(result.gap()), result.label}
		if err := result.failure(); err != nil {
			cells[0] = "**failed**"
			failures = append(failures, fmt.Errorf("%s: %w", result.label, err))
		}
		for _, times := range result.byShape {
			cells = append(cells, times.String())
		}
		r.writeCells(cells...)
	}
	return errors.Join(failures...)
}
