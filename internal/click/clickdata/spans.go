package clickdata

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// minGap is the widest gap that is always closed between two spans.
// It is about as many rows as Postgres can pass over in the time that it takes to seek past them.
const minGap = 16

// Span is the positions [First, Last] of the click log.
type Span struct {
	First int64
	Last  int64
}

// Spans says where in the log some clicks lie, and so stands in for an index on the log.
// The spans can hold other clicks too, so a reader must still filter the rows.
//
// Spans are merged if they are in order and do not overlap, as Merge leaves them.
type Spans []Span

// Merge sorts the spans, and joins the nearest ones until at most limit are left. It works in place.
func (s Spans) Merge(limit int) Spans {
	slices.SortFunc(s, func(a, b Span) int { return cmp.Compare(a.First, b.First) })

	gap := int64(minGap)
	merged := s.closeGaps(gap)
	for len(merged) > limit {
		gap *= 2
		merged = merged.closeGaps(gap)
	}
	return merged
}

// closeGaps joins, in place, the sorted spans that are at most gap apart.
func (s Spans) closeGaps(gap int64) Spans {
	joined := s[:0]
	for _, span := range s {
		joined = joined.extend(span, gap)
	}
	return joined
}

// extend appends a span that starts no earlier than the last one, or joins it to that if they are at most gap apart.
func (s Spans) extend(span Span, gap int64) Spans {
	last := len(s) - 1
	if last < 0 || span.First-s[last].Last > gap {
		return append(s, span)
	}
	s[last].Last = max(s[last].Last, span.Last)
	return s
}

// Within returns a copy of the part of the spans that lies in [first, last].
func (s Spans) Within(first, last int64) Spans {
	var within Spans
	for _, span := range s {
		part := Span{First: max(span.First, first), Last: min(span.Last, last)}
		if part.First <= part.Last {
			within = append(within, part)
		}
	}
	return within
}

// Positions adds up the lengths of the spans.
func (s Spans) Positions() int64 {
	var count int64
	for _, span := range s {
		count += span.Last - span.First + 1
	}
	return count
}

// Nth returns the nth position that merged spans hold, counting from 1.
// If they hold fewer, it returns their last position, or 0 if there are no spans.
func (s Spans) Nth(n int64) int64 {
	var position int64
	for _, span := range s {
		position = min(span.Last, span.First+n-1)
		n -= position - span.First + 1
		if n == 0 {
			break
		}
	}
	return position
}

// Encode packs merged spans. Each is two uvarints: the distance from the previous span's last position to its first,
// and the distance from there to its own last.
func (s Spans) Encode() []byte {
	packed := make([]byte, 0, 4*len(s)+4)
	var previous int64
	for _, span := range s {
		packed = binary.AppendUvarint(packed, uint64(span.First-previous))
		packed = binary.AppendUvarint(packed, uint64(span.Last-span.First))
		previous = span.Last
	}
	return packed
}

// DecodeSpans reads what Encode wrote.
func DecodeSpans(packed []byte) Spans {
	spans := make(Spans, 0, len(packed)/3+1)
	var previous int64
	for len(packed) > 0 {
		first := previous + int64(takeUvarint(&packed))
		last := first + int64(takeUvarint(&packed))
		spans = append(spans, Span{First: first, Last: last})
		previous = last
	}
	return spans
}
