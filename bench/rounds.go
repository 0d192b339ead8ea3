package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// roundResult is what one contender did in one round.
type roundResult struct {
	// sent is above answered by the requests that were in flight when the load stopped. The server answers those too.
	sent     int64
	answered int64
	took     time.Duration
	// p99 is that quantile of the waits, in milliseconds. Only a load at a fixed rate measures it.
	p99 float64
}

func (r roundResult) rate() float64 { return float64(r.answered) / r.took.Seconds() }

// contender is one of the things that a section compares, with its result in each round.
type contender struct {
	label   string
	run     func() (roundResult, error)
	results []roundResult
}

// callsPerRound is how many quick calls a contender makes in a round.
const callsPerRound = 10

// repeat returns a contender that makes so many calls in each round, one after another.
func repeat(label string, calls int, call func() error) *contender {
	run := func() (roundResult, error) {
		began := time.Now()
		for range calls {
			if err := call(); err != nil {
				return roundResult{}, err
			}
		}
		return roundResult{answered: int64(calls), took: time.Since(began)}, nil
	}
	return &contender{label: label, run: run}
}

// runRound runs the contender once, and keeps the result.
func (c *contender) runRound() error {
	result, err := c.run()
	if err != nil {
		return fmt.Errorf("%s: %w", c.label, err)
	}
	c.results = append(c.results, result)
	return nil
}

// each returns one figure of every round.
func (c *contender) each(figure func(roundResult) float64) samples {
	values := make(samples, len(c.results))
	for i, result := range c.results {
		values[i] = figure(result)
	}
	return values
}

// rates returns the answers a second of every round.
func (c *contender) rates() samples { return c.each(roundResult.rate) }

// rateOver compares two contenders' rates round by round.
func (c *contender) rateOver(base *contender) samples { return c.rates().over(base.rates()) }

// timeOver compares the time that two contenders take for one answer, round by round.
func (c *contender) timeOver(base *contender) samples { return base.rateOver(c) }

// byRate orders contenders from the slowest to the fastest.
func byRate(a, b *contender) int { return cmp.Compare(a.rates().median(), b.rates().median()) }

// perSecond formats the median rate.
func (c *contender) perSecond() string { return number(c.rates().median()) + "/s" }

// milliseconds formats the median time for one answer.
func (c *contender) milliseconds() string { return number(1000/c.rates().median()) + " ms" }

// interleave runs every contender once in each round, after one round to warm up whose results are dropped.
// Every other round goes backwards, so that no contender always follows the same one.
func interleave(rounds int, contenders ...*contender) error {
	order := slices.Clone(contenders)
	for round := range rounds + 1 {
		slices.Reverse(order)
		for _, contender := range order {
			if err := contender.runRound(); err != nil {
				return err
			}
			if round == 0 {
				contender.results = nil
			}
		}
	}
	return nil
}

// sandwich is for work that takes too long for several rounds. It runs the subject before and after the base, so that
// a drift of the machine's speed shows in the spread of their ratio. Without a base, it runs the subject once.
func sandwich(subject, base *contender) error {
	if err := subject.runRound(); err != nil || base == nil {
		return err
	}
	if err := base.runRound(); err != nil {
		return err
	}
	base.results = append(base.results, base.results[0])
	return subject.runRound()
}
