package block

import (
	"iter"
	"slices"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// Rows is the rows of a block in plain form.
type Rows struct {
	Clicks []clickdata.Click
	// Weights is nil for single clicks. For day sums it says how many clicks each row stands for.
	Weights []int64
}

// Kind returns the kind of the blocks that hold such rows.
func (r Rows) Kind() Kind {
	if r.Weights != nil {
		return DaySums
	}
	return Clicks
}

func (r Rows) slice(from, to int) Rows {
	part := Rows{Clicks: r.Clicks[from:to]}
	if r.Weights != nil {
		part.Weights = r.Weights[from:to]
	}
	return part
}

// Chunks cuts the rows into runs that each fit into a block, and yields each with its size.
func (r Rows) Chunks() iter.Seq2[Rows, int] {
	return func(yield func(Rows, int) bool) {
		for start := 0; start < len(r.Clicks); {
			var gauge Gauge
			end := start
			for end < len(r.Clicks) && gauge.Add(&r.Clicks[end]) {
				end++
			}
			if !yield(r.slice(start, end), gauge.Size()) {
				return
			}
			start = end
		}
	}
}

// Gauge measures how full a block would be.
type Gauge struct {
	rows      int
	textBytes int
}

// Add counts one more row, unless that would pass MaxSize. It reports whether it did.
func (g *Gauge) Add(click *clickdata.Click) bool {
	next := Gauge{rows: g.rows + 1, textBytes: g.textBytes + click.TextBytes()}
	if next.Size() > MaxSize {
		return false
	}
	*g = next
	return true
}

// Size returns the size of a block with the rows so far.
func (g Gauge) Size() int { return max(g.rows, (g.textBytes+textBytesPerRow-1)/textBytesPerRow) }

// weight returns the number of clicks that a row stands for.
func (r Rows) weight(row int) int64 {
	if r.Weights == nil {
		return 1
	}
	return r.Weights[row]
}

func (r Rows) numbers(part Part) []int64 {
	if part == Weight {
		return slices.Clone(r.Weights)
	}
	numbers := make([]int64, len(r.Clicks))
	for i := range r.Clicks {
		numbers[i] = numberOf(&r.Clicks[i], part)
	}
	return numbers
}

func numberOf(click *clickdata.Click, part Part) int64 {
	switch part {
	case Position:
		return click.Position
	case Time:
		return click.UnixMicro
	case SegmentID:
		return click.SegmentID
	case SegmentOffset:
		return int64(click.SegmentOffset)
	case Link:
		return click.LinkID
	case Quarter:
		return click.UnixMicro / int64(clickdata.QuarterHour)
	default:
		return flagsOf(click)
	}
}

func flagsOf(click *clickdata.Click) int64 {
	var flags int64
	if click.IsBot {
		flags |= IsBot
	}
	if click.IsFirst {
		flags |= IsFirst
	}
	if click.IsImported() {
		flags |= IsImported
	}
	return flags
}

func (r Rows) text(part Part, row int) string { return r.Clicks[row].Traits[part-firstTrait] }

func (r Rows) hasTrait(part Part) bool {
	for i := range r.Clicks {
		if r.Clicks[i].Traits[part-firstTrait] != "" {
			return true
		}
	}
	return false
}

// describe returns what is known of a block with these rows, apart from its id and parts. There must be a row.
func (r Rows) describe(size int) Info {
	first := &r.Clicks[0]
	info := Info{
		WorkspaceID:   first.WorkspaceID,
		Kind:          r.Kind(),
		Tier:          tierOf(size),
		Rows:          len(r.Clicks),
		Size:          size,
		FirstPosition: first.Position,
		LastPosition:  r.Clicks[len(r.Clicks)-1].Position,
		FirstTime:     first.UnixMicro,
		LastTime:      first.UnixMicro,
	}
	for i := range r.Clicks {
		click := &r.Clicks[i]
		info.Add(click.IsBot, click.IsFirst, r.weight(i))
		info.FirstTime = min(info.FirstTime, click.UnixMicro)
		info.LastTime = max(info.LastTime, click.UnixMicro)
	}
	return info
}
