package clickdata

import (
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/testkit/seeded"
)

func plainTop(clicks []*Click, facet Facet, count int) []Slice {
	counts := map[string]int64{}
	for _, click := range clicks {
		if facet == Link {
			counts[string(binary.BigEndian.AppendUint64(nil, uint64(click.LinkID)))]++
		} else {
			counts[click.Traits[facet]]++
		}
	}

	var rows []Slice
	for value, clicks := range counts {
		rows = append(rows, Slice{value, clicks})
	}
	slices.SortFunc(rows, func(a, b Slice) int {
		return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(cmp.Or(a.Value, "\xff"), cmp.Or(b.Value, "\xff")))
	})
	return rows[:min(count, len(rows))]
}

func TestAnAnswerAgreesWithAPlainCountInHoweverManyPasses(t *testing.T) {
	mostPasses := 0
	seeded.Check(t, 1, func(t *rapid.T) {
		clicks := drawClicks(t)
		q := Question{WithBots: rapid.Bool().Draw(t, "bots")}
		for facet := range Quarter {
			q.Top[facet] = rapid.IntRange(0, 50).Draw(t, "top")
		}
		q.Top[Quarter] = 1

		parts := split(t, clicks)
		passes := 0
		summary := summarise(parts[0])
		report, err := Answer(q, rapid.SampledFrom([]int{700, 2000, 1 << 20}).Draw(t, "bytes"), func(p *Pass) error {
			passes++
			p.AddSummary(summary)
			for _, click := range parts[1] {
				p.AddClick(click)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		mostPasses = max(mostPasses, passes)

		clicks = slices.DeleteFunc(clicks, func(click *Click) bool { return click.IsBot && !q.WithBots })
		quarters := map[int64]int64{}
		var firsts int64
		for _, click := range clicks {
			quarters[click.UnixMicro/900e6*900e6]++
			if click.IsFirst {
				firsts++
			}
		}
		if report.Clicks.Total(q.WithBots) != int64(len(clicks)) || report.Firsts.Total(q.WithBots) != firsts {
			t.Fatalf("got %+v, want %d clicks and %d firsts", report, len(clicks), firsts)
		}
		if !maps.Equal(report.Quarters, quarters) {
			t.Fatalf("got the quarters %v, want %v", report.Quarters, quarters)
		}
		for facet := range Quarter {
			if want := plainTop(clicks, facet, q.Top[facet]); !slices.Equal(report.Top[facet], want) {
				t.Fatalf("facet %d in %d passes: got %v, want %v", facet, passes, report.Top[facet], want)
			}
		}
	})
	if mostPasses < 8 {
		t.Errorf("no answer took more than %d passes", mostPasses)
	}
}

func TestAFailedPassGivesNoAnswer(t *testing.T) {
	broken := errors.New("broken")
	report, err := Answer(Question{}, 1, func(*Pass) error { return broken })
	if report != nil || !errors.Is(err, broken) {
		t.Errorf("got %v and %v", report, err)
	}
}
