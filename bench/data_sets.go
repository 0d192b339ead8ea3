package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/waypost/waypost/internal/store"
)

const (
	day = 24 * time.Hour
	// makingBatch is how many made-up clicks are stored at once.
	makingBatch = 100_000
)

// shape is a way in which an instance is used, with its larger size. Its usual size is a tenth of that.
type shape struct {
	name  string
	title string

	links  int
	clicks int
	// popularLinks is how many of the links get the clicks, by Zipf's law. With 0, every link is as likely as any.
	popularLinks int
	// length is the time from the first click to the last.
	length time.Duration
}

var (
	popularShape = shape{
		name:         "popular",
		title:        "a few popular links",
		links:        1_000_000,
		clicks:       10_000_000,
		popularLinks: 10_000,
		length:       30 * day,
	}
	campaignShape = shape{
		name:   "campaign",
		title:  "one link for each recipient",
		links:  1_000_000,
		clicks: 1_000_000,
		length: 30 * day,
	}
	historyShape = shape{
		name:         "history",
		title:        "five years of history",
		links:        100_000,
		clicks:       2_000_000,
		popularLinks: 10_000,
		length:       5 * 365 * day,
	}
	shapes = []shape{popularShape, campaignShape, historyShape}
)

// dataSet describes a database of made-up links and clicks. It is made once, and instances serve copies of it.
// The zero value is an empty database.
type dataSet struct {
	links int
	// hasRules gives each link five rules.
	hasRules bool
	// isEarlier is for the binary of -earlier, whose tables this release's store must not touch.
	isEarlier bool

	clicks int
	shape  shape
}

func (b *benchmark) fewLinks() dataSet { return dataSet{links: b.scaled(10_000)} }

func (b *benchmark) usualSize(s shape) dataSet {
	return dataSet{links: b.scaled(s.links / 10), clicks: b.scaled(s.clicks / 10), shape: s}
}

func (b *benchmark) largeSize(s shape) dataSet {
	return dataSet{links: b.scaled(s.links), clicks: b.scaled(s.clicks), shape: s}
}

// withoutClicks returns the data set from which this one is made.
func (set dataSet) withoutClicks() dataSet { return dataSet{links: set.links} }

// name is that of its database.
func (set dataSet) name() string {
	switch {
	case set.clicks > 0:
		return fmt.Sprintf("%s_%d", set.shape.name, set.clicks)
	case set.isEarlier:
		return fmt.Sprintf("earlier_%d", set.links)
	case set.hasRules:
		return fmt.Sprintf("rules_%d", set.links)
	}
	return fmt.Sprintf("links_%d", set.links)
}

// ensureData makes a data set's database, unless this run or an earlier one in the same folder has made it.
func (b *benchmark) ensureData(ctx context.Context, set dataSet) error {
	exists, err := b.hasDatabase(ctx, set.name())
	if err != nil || exists {
		return err
	}

	// It gets its name only when it is whole, so that an interrupted run leaves no half of one.
	const making = "making"
	from := emptyDatabase
	if set.clicks > 0 {
		if err := b.ensureData(ctx, set.withoutClicks()); err != nil {
			return err
		}
		from = set.withoutClicks().name()
	}

	b.progress("making " + set.name())
	if err := b.copyDatabase(ctx, from, making); err != nil {
		return err
	}
	maker, err := b.connect(ctx, making, set)
	if err != nil {
		return err
	}
	if err := errors.Join(b.fill(ctx, maker), maker.close(ctx)); err != nil {
		return err
	}
	_, err = b.admin.Exec(ctx, "ALTER DATABASE "+making+" RENAME TO "+quoted(set.name()))
	return err
}

// fill adds a data set's clicks if it has any, and otherwise its links.
func (b *benchmark) fill(ctx context.Context, maker *instance) error {
	if maker.set.clicks > 0 {
		if err := maker.makeClicks(ctx); err != nil {
			return err
		}
		return maker.vacuum(ctx)
	}

	if err := b.serve(ctx, maker); err != nil {
		return err
	}
	if err := maker.api.makeLinks(ctx, maker.set); err != nil {
		return err
	}
	if err := b.finishBackgroundWork(ctx, maker); err != nil {
		return err
	}
	return maker.vacuum(ctx)
}

// makeClicks stores the data set's clicks as the ingester would, and then does the work that follows them.
func (in *instance) makeClicks(ctx context.Context) error {
	if err := in.loadLinks(ctx); err != nil {
		return err
	}

	maker := newClickMaker(in.set, in.links)
	writer := in.store.NewClickWriter(store.RememberedVisitors)
	for maker.made < in.set.clicks {
		if err := writer.Ingest(ctx, maker.nextBatch(min(makingBatch, in.set.clicks-maker.made))); err != nil {
			return err
		}
	}

	if err := in.finishClickWork(ctx); err != nil {
		return err
	}
	// The made-up days are long over, so a server would have forgotten their visitors.
	return untilDone(ctx, in.store.ForgetVisitors)
}

// untilDone repeats a step of background work until it has no more to do.
func untilDone(ctx context.Context, step func(context.Context) (hasMore bool, err error)) error {
	for {
		hasMore, err := step(ctx)
		if err != nil || !hasMore {
			return err
		}
	}
}
