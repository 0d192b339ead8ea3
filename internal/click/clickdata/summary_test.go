package clickdata

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/testkit/seeded"
)

func drawClicks(t *rapid.T) []*Click {
	var clicks []*Click
	value := rapid.StringOfN(rapid.RuneFrom([]rune("abö")), 0, 4, -1)
	position := int64(0)
	for range rapid.IntRange(0, 80).Draw(t, "clicks") {
		position += rapid.Int64Range(1, 40).Draw(t, "gap")
		clicks = append(clicks, &Click{
			Position:  position,
			UnixMicro: rapid.Int64Range(0, 3*int64(Day)).Draw(t, "time"),
			LinkID:    rapid.Int64Range(1, 300).Draw(t, "link"),
			IsBot:     rapid.Bool().Draw(t, "bot"),
			IsFirst:   rapid.Bool().Draw(t, "first"),
			Traits: Traits{
				Country:     value.Draw(t, "country"),
				UTMCampaign: strings.Repeat("long", 40) + value.Draw(t, "campaign"),
			},
		})
	}
	return clicks
}

func split(t *rapid.T, clicks []*Click) [2][]*Click {
	var parts [2][]*Click
	for _, click := range clicks {
		side := rapid.IntRange(0, 1).Draw(t, "side")
		parts[side] = append(parts[side], click)
	}
	return parts
}

func summarise(clicks []*Click) *Summary { return new(Summariser).Summarise(clicks) }

func sameCounts(t *rapid.T, what string, got, want *Summary) {
	if got.Clicks != want.Clicks || got.Firsts != want.Firsts ||
		!slices.EqualFunc(got.Tallies[:], want.Tallies[:], func(a, b Tally) bool { return bytes.Equal(a, b) }) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestSummariesAddAndSubtractAsTheirClicksDo(t *testing.T) {
	seeded.Check(t, 1, func(t *rapid.T) {
		clicks := drawClicks(t)
		parts := split(t, clicks)
		var reused Summariser
		sum := reused.Summarise(parts[0])
		other := reused.Summarise(parts[1])
		sum.Add(other)
		sameCounts(t, "the sum", sum, summarise(clicks))
		for _, click := range clicks {
			if !holds(sum.Spans, click.Position) {
				t.Fatalf("%v lack %d", sum.Spans, click.Position)
			}
		}
		sum.RemoveCommon(other)
		sameCounts(t, "what is left", sum, summarise(parts[0]))
		sameCounts(t, "what was taken", other, &Summary{})
	})
}

func TestSubtractingAcrossPartsLeavesTheOtherClicks(t *testing.T) {
	seeded.Check(t, 1, func(t *rapid.T) {
		clicks := drawClicks(t)
		fates := split(t, clicks)
		left := &Summary{}
		taken := summarise(fates[0])
		for _, part := range split(t, clicks) {
			stored := summarise(part)
			stored.RemoveCommon(taken)
			left.Add(stored)
		}
		sameCounts(t, "what is left", left, summarise(fates[1]))
	})
}

func TestAWorkspacesSummaryInEachGrainHasTheClicksOfItsPeriod(t *testing.T) {
	seeded.Check(t, 1, func(t *rapid.T) {
		clicks := drawClicks(t)
		want := map[Key][]*Click{}
		for _, click := range clicks {
			for _, grain := range WorkspaceGrains() {
				key := Key{Grain: grain, Start: grain.Floor(click.UnixMicro)}
				want[key] = append(want[key], click)
			}
		}

		got := SummariseWorkspaces(clicks)
		if !slices.Equal(SortedKeys(got), SortedKeys(want)) {
			t.Fatalf("got the keys %v, want %v", SortedKeys(got), SortedKeys(want))
		}
		for key, group := range want {
			sameCounts(t, fmt.Sprint(key), got[key], summarise(group))
		}
	})
}

func TestTheStoredBytesStayAsTheyAre(t *testing.T) {
	s := summarise([]*Click{
		{Position: 5, UnixMicro: 2 * int64(QuarterHour), LinkID: 258, Traits: Traits{City: "Zug"}},
		{Position: 7, UnixMicro: 2 * int64(QuarterHour), LinkID: 258, Traits: Traits{City: "Zurich"}, IsBot: true},
		{Position: 207, UnixMicro: 3 * int64(QuarterHour), LinkID: 259, Traits: Traits{City: "Zug"}},
	})
	for want, got := range map[string][]byte{
		"00 03 5a 75 67 02 00 02 04 72 69 63 68 00 01":       s.Tallies[City],
		"00 08 00 00 00 00 00 00 01 02 01 01 07 01 03 01 00": s.Tallies[Link],
		"00 08 00 00 00 00 00 00 00 02 01 01 07 01 03 01 00": s.Tallies[Quarter],
		"05 02 c8 01 00": s.Spans.Encode(),
		"":               s.Tallies[Country],
	} {
		if fmt.Sprintf("% x", got) != want {
			t.Errorf("got % x, want %s", got, want)
		}
	}
}

func FuzzAnyBytesAreReadAsATallyOfBoundedLength(f *testing.F) {
	f.Add([]byte("\x00\x03Zug\x02\x00\x09\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, packed []byte) {
		entries := tallyReader{rest: packed}
		for read := 0; entries.next(); read++ {
			if read > len(packed) || len(entries.value) > len(packed) {
				t.Fatalf("entry %d of %x is %x", read, packed, entries.value)
			}
		}
	})
}
