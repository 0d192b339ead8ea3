package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// positionsPerRead is about how much of the log one read of LatestClicks looks at.
const positionsPerRead = 10_000

// LatestClicks reads the last clicks in a range by the time of the visit, latest first.
// Unless before is nil, they all come after that click in this order.
//
// The log is in the order of recording, which an import or a late journal makes differ from that of the visits.
// So this goes back through the rollups, which say where each period's clicks lie.
func (s *Snapshot) LatestClicks(
	ctx context.Context,
	filter ClickFilter,
	times clickdata.Range,
	before *clickdata.Click,
	limit int,
) ([]*clickdata.Click, error) {
	filter, err := s.resolveLinks(ctx, filter)
	if err != nil {
		return nil, err
	}
	times.From = max(times.From, s.KeptFrom)
	if before != nil {
		times.To = min(times.To, before.UnixMicro+1)
	}

	search := &latestSearch{snapshot: s, filter: filter, before: before, limit: limit}
	if err := search.read(ctx, s.tail(), times); err != nil {
		return nil, err
	}
	if err := search.goBack(ctx, times, filter.spanGrains()); err != nil {
		return nil, err
	}
	return search.found, nil
}

// latestSearch goes back through time until no earlier click could be among those that it has found.
type latestSearch struct {
	snapshot *Snapshot
	filter   ClickFilter
	before   *clickdata.Click
	limit    int

	// found has the latest clicks so far, latest first, and never more than limit.
	found []*clickdata.Click
}

// periodSpans is where the clicks of one period lie, or of several that are read together.
type periodSpans struct {
	times clickdata.Range
	spans clickdata.Spans
}

// goBack searches a range from its end. It reads quiet periods of the first grain together,
// and divides a busy one by the finer grains.
func (l *latestSearch) goBack(ctx context.Context, times clickdata.Range, grains []clickdata.Grain) error {
	if times.IsEmpty() {
		return nil
	}
	periods, err := l.readPeriods(ctx, times, grains[0])
	if err != nil {
		return err
	}

	searchedFrom := times.To
	for len(periods) > 0 && !l.isCompleteWithout(searchedFrom) {
		var batch periodSpans
		periods, batch = cutLastPeriods(periods)
		batch.times.From = max(batch.times.From, times.From)
		batch.times.To = min(batch.times.To, searchedFrom)

		if batch.spans.Positions() > positionsPerRead && len(grains) > 1 {
			err = l.goBack(ctx, batch.times, grains[1:])
		} else {
			// The tail has been read already, and merged spans can reach into it.
			spans := batch.spans.Merge(maxScannedSpans).Within(0, l.snapshot.rolled)
			err = l.read(ctx, spans, batch.times)
		}
		if err != nil {
			return err
		}
		searchedFrom = batch.times.From
	}
	return nil
}

// readPeriods lists the periods of a grain that touch a range and have clicks, earliest first.
func (l *latestSearch) readPeriods(ctx context.Context, times clickdata.Range, grain clickdata.Grain) ([]periodSpans, error) {
	spansByStart := map[int64]clickdata.Spans{}
	touched := []clickdata.Periods{{Grain: grain, Range: times.Outer(grain)}}
	err := l.snapshot.eachRollup(ctx, l.filter, touched, rollupFields{spans: true}, func(row *rollupRow) {
		spansByStart[row.Start] = append(spansByStart[row.Start], row.Spans...)
	})
	if err != nil {
		return nil, err
	}

	starts := slices.Sorted(maps.Keys(spansByStart))
	return column(starts, func(start int64) periodSpans {
		return periodSpans{times: clickdata.Range{From: start, To: start + int64(grain)}, spans: spansByStart[start]}
	}), nil
}

// cutLastPeriods joins as many of the last periods as fit into one read, and at least one.
func cutLastPeriods(periods []periodSpans) (earlier []periodSpans, batch periodSpans) {
	first := len(periods) - 1
	batch = periods[first]
	positions := batch.spans.Positions()

	for first > 0 {
		previous := periods[first-1]
		positions += previous.spans.Positions()
		if positions > positionsPerRead {
			break
		}
		batch.spans = append(batch.spans, previous.spans...)
		batch.times.From = previous.times.From
		first--
	}
	return periods[:first], batch
}

// isCompleteWithout reports whether the clicks before a time can no longer change the result.
func (l *latestSearch) isCompleteWithout(before int64) bool {
	return len(l.found) == l.limit && l.found[len(l.found)-1].UnixMicro >= before
}

// read adds the latest clicks of some spans and a range to those found.
func (l *latestSearch) read(ctx context.Context, spans clickdata.Spans, times clickdata.Range) error {
	scan := clickScan{
		spans:  spans,
		filter: l.filter,
		times:  &times,
		before: l.before,
		order:  latestVisitFirst,
		limit:  l.limit,
	}
	clicks, err := scan.all(ctx, l.snapshot.conn)
	if err != nil {
		return err
	}

	l.found = append(l.found, clicks...)
	slices.SortFunc(l.found, func(a, b *clickdata.Click) int {
		return cmp.Or(cmp.Compare(b.UnixMicro, a.UnixMicro), cmp.Compare(b.Position, a.Position))
	})
	l.found = l.found[:min(len(l.found), l.limit)]
	return nil
}
