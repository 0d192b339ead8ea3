package clickdata

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/testkit/seeded"
)

func TestEachQuarterHourOfARangeIsInItsCoarsestPeriodOrElsePartial(t *testing.T) {
	const quarter = int64(QuarterHour)
	end := func(t *rapid.T) int64 {
		return rapid.Int64Range(1, 2000).Draw(t, "quarter")*quarter + rapid.Int64Range(-1, 1).Draw(t, "microsecond")
	}
	seeded.Check(t, 3, func(t *rapid.T) {
		a := end(t)
		b := end(t)
		r := Range{From: min(a, b), To: max(a, b) + 1}
		grains := rapid.SampledFrom([][]Grain{WorkspaceGrains(), LinkGrains()}).Draw(t, "grains")
		const partial Grain = -1
		got := map[int64]Grain{}
		for _, run := range r.Cover(grains) {
			for at := run.From; at < run.To; at += quarter {
				got[at] += run.Grain
			}
		}
		for _, run := range r.Partial(QuarterHour) {
			got[run.From] += partial
		}
		for at := int64(0); at < 3000*quarter; at += quarter {
			var want Grain
			if at < r.To && at+quarter > r.From {
				want = partial
			}
			for _, g := range grains {
				if start := at / int64(g) * int64(g); start >= r.From && start+int64(g) <= r.To {
					want = max(want, g)
				}
			}
			if got[at] != want {
				t.Fatalf("in %v, the quarter at %d has the grain %d, want %d", r, at, got[at], want)
			}
		}
	})
}

func TestARangeKeepsTheClicksOnEitherSideOfANanosecond(t *testing.T) {
	click := time.Date(2024, 3, 1, 0, 0, 0, 5000, time.UTC)
	for shift, isAtOrBefore := range map[time.Duration]bool{-1000: true, -1: true, 0: true, 1: false, 999: false} {
		edge := click.Add(shift)
		isInLater := NewRange(&edge, nil).Holds(click.UnixMicro())
		isInEarlier := NewRange(nil, &edge).Holds(click.UnixMicro())
		if isInLater != isAtOrBefore || isInEarlier == isAtOrBefore {
			t.Errorf("an edge %d ns from a click puts it on the wrong side", shift)
		}
	}
}
