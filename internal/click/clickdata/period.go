package clickdata

import "time"

// Grain is a length of time, in microseconds. Its periods count from 1970, in UTC.
type Grain int64

// These are the grains. Every time zone's offset is a multiple of a quarter hour, so its days can be summed from those.
const (
	QuarterHour Grain = Grain(15 * time.Minute / time.Microsecond)
	Day               = 96 * QuarterHour
)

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
const endOfTime = 3_200_000 * int64(Day)

// AllTime returns the range that holds every click.
func AllTime() Range { return Range{From: 0, To: endOfTime} }

// NewRange makes the range between two times. An end that is nil stays open.
func NewRange(from, to *time.Time) Range {
	r := AllTime()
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

// Outer is the periods of a grain that the range touches.
func (r Range) Outer(g Grain) Range { return Range{From: g.Floor(r.From), To: g.Ceil(r.To)} }
