package clickdata

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/testkit/seeded"
)

func holds(spans Spans, position int64) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.First <= position && position <= s.Last })
}

func drawSpans(t *rapid.T) Spans {
	var spans Spans
	for range rapid.IntRange(0, 20).Draw(t, "spans") {
		first := rapid.Int64Range(1, 900).Draw(t, "first")
		spans = append(spans, Span{first, first + rapid.Int64Range(0, 40).Draw(t, "length")})
	}
	return spans
}

func positionsOf(spans Spans) []int64 {
	var positions []int64
	for _, span := range spans {
		for position := span.First; position <= span.Last; position++ {
			positions = append(positions, position)
		}
	}
	return positions
}

func TestMergedSpansAreFewOrderedAndLoseNoPosition(t *testing.T) {
	seeded.Check(t, 3, func(t *rapid.T) {
		given := drawSpans(t)
		limit := rapid.IntRange(1, 20).Draw(t, "limit")
		merged := slices.Clone(given).Merge(limit)
		positions := positionsOf(merged)
		hasOverlap := len(slices.Compact(slices.Clone(positions))) != len(positions)
		hasLostOne := slices.ContainsFunc(positionsOf(given), func(p int64) bool { return !holds(merged, p) })
		if len(merged) > limit || !slices.IsSorted(positions) || hasOverlap || hasLostOne {
			t.Fatalf("%v became %v", given, merged)
		}
		if decoded := DecodeSpans(merged.Encode()); !slices.Equal(decoded, merged) {
			t.Fatalf("%v came back as %v", merged, decoded)
		}
	})
}

func TestWithinAndNthAgreeWithAListOfPositions(t *testing.T) {
	seeded.Check(t, 3, func(t *rapid.T) {
		spans := drawSpans(t).Merge(20)
		first := rapid.Int64Range(0, 999).Draw(t, "first")
		last := rapid.Int64Range(0, 999).Draw(t, "last")
		count := rapid.IntRange(1, 300).Draw(t, "count")
		want := slices.DeleteFunc(positionsOf(spans), func(p int64) bool { return p < first || p > last })
		if got := spans.Within(first, last); !slices.Equal(positionsOf(got), want) {
			t.Fatalf("%v within %d and %d: got %v", spans, first, last, got)
		}
		all := append([]int64{0}, positionsOf(spans)...)
		if got := spans.Nth(int64(count)); got != all[min(count, len(all)-1)] {
			t.Fatalf("%v reach %d with %d positions", spans, got, count)
		}
	})
}
