package clickdata

import "time"

// Grain is the length of time that a summary covers, in microseconds. Its periods count from 1970, in UTC.
type Grain int64

// These are the grains. Every time zone's offset is a multiple of the finest, so its days can be summed from those.
const (
	QuarterHour Grain = Grain(15 * time.Minute / time.Microsecond)
	ThreeHours        = 12 * QuarterHour
	Day               = 8 * ThreeHours
	EightDays         = 8 * Day
)

// WorkspaceGrains lists the grains of a workspace's summaries, coarsest first.
func WorkspaceGrains() []Grain { return []Grain{EightDays, Day, ThreeHours, QuarterHour} }

// LinkGrains lists the grains of a link's summaries, coarsest first. Only a busy day of a link has quarter hours.
func LinkGrains() []Grain { return []Grain{Day, QuarterHour} }

// Floor is the start of the period that holds a time.
func (g Grain) Floor(unixMicro int64) int64 { return unixMicro - unixMicro%int64(g) }

// Ceil is the first start of a period at or after a time.
func (g Grain) Ceil(unixMicro int64) int64 { return g.Floor(unixMicro + int64(g) - 1) }

// Range is the Unix microseconds [From, To).
type Range struct {
	From int64
	To   int64
}

// endOfTime lies past the year 9999, and on the edge of every grain.
const endOfTime = 400_000 * int64(EightDays)

// NewRange makes the range between two times. An end that is nil stays open.
func NewRange(from, to *time.Time) Range {
	r := Range{From: 0, To: endOfTime}
	if from != nil {
		r.From = ceilMicro(*from)
	}
	if to != nil {
		r.To = ceilMicro(*to)
	}
	return r
}

// ceilMicro turns the end of a range into Unix microseconds.
// A click's time is a whole microsecond, so rounding up keeps the same clicks on each side.
func ceilMicro(t time.Time) int64 {
	return max(t.Add(time.Microsecond-1).UnixMicro(), 0)
}

// IsEmpty reports whether the range holds no time.
func (r Range) IsEmpty() bool { return r.From >= r.To }

// Holds reports whether a time lies in the range.
func (r Range) Holds(unixMicro int64) bool { return r.From <= unixMicro && unixMicro < r.To }

// Inner is the periods of a grain that lie wholly in the range.
func (r Range) Inner(g Grain) Range { return Range{From: g.Ceil(r.From), To: g.Floor(r.To)} }

// Outer is the periods of a grain that the range touches.
func (r Range) Outer(g Grain) Range { return Range{From: g.Floor(r.From), To: g.Ceil(r.To)} }

// Periods is a run of whole periods of one grain.
type Periods struct {
	Grain Grain
	Range
}

// Cover tiles as much of the range as it can with the fewest periods. The grains go from coarse to fine.
func (r Range) Cover(grains []Grain) []Periods {
	if len(grains) == 0 || r.IsEmpty() {
		return nil
	}
	coarsest := grains[0]
	finer := grains[1:]

	middle := r.Inner(coarsest)
	if middle.IsEmpty() {
		return r.Cover(finer)
	}
	before := Range{From: r.From, To: middle.From}
	after := Range{From: middle.To, To: r.To}

	cover := before.Cover(finer)
	cover = append(cover, Periods{Grain: coarsest, Range: middle})
	return append(cover, after.Cover(finer)...)
}

// Partial lists the periods of a grain that lie only partly in the range. There is at most one at each end.
func (r Range) Partial(g Grain) []Periods {
	var partial []Periods
	for _, end := range [...]int64{r.From, r.To} {
		start := g.Floor(end)
		isOnEdge := start == end
		isListed := len(partial) > 0 && partial[0].From == start
		if !isOnEdge && !isListed {
			partial = append(partial, Periods{Grain: g, Range: Range{From: start, To: start + int64(g)}})
		}
	}
	return partial
}
