package block

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/testkit/seeded"
)

func encode(t testing.TB, rows Rows) []*Block {
	var encoder Encoder
	blocks, err := encoder.Encode(t.Context(), rows)
	if err != nil {
		t.Fatal(err)
	}
	return blocks
}

func readerOf(blocks []*Block) *Reader {
	fetch := func(_ context.Context, id int64, _ Parts) ([]StoredPart, error) {
		return blocks[slices.IndexFunc(blocks, func(made *Block) bool { return made.ID == id })].Stored, nil
	}
	return NewReader(NewCache(1<<20), fetch)
}

func readBack(ctx context.Context, blocks ...*Block) (Rows, error) {
	var rows Rows
	for _, made := range blocks {
		table := readerOf(blocks).Open(&made.Info)
		if err := table.Read(ctx, table.AllRows(make([]Row, made.Rows)), &rows); err != nil {
			return Rows{}, err
		}
	}
	return rows, nil
}

func TestMergedBlocksAreTheBlockOfAllTheirClicks(t *testing.T) {
	clicks := make([]clickdata.Click, 1500)
	var thirds [3]Rows
	for i := range clicks {
		clicks[i] = clickdata.Click{Position: int64(i + 1), UnixMicro: int64(i%700) << 30, LinkID: int64(i % 11)}
		clicks[i].IsBot = i%4 == 0
		// Each block lacks the others' traits.
		third := i / 7 % 3
		clicks[i].Traits[third] = strings.Repeat("a", i%5)
		thirds[third].Clicks = append(thirds[third].Clicks, clicks[i])
	}
	blocks := slices.Concat(encode(t, thirds[2]), encode(t, thirds[0]), encode(t, thirds[1]))

	var encoder Encoder
	got, err := encoder.Merge(t.Context(), readerOf(blocks), []*Info{&blocks[0].Info, &blocks[1].Info, &blocks[2].Info})
	if err != nil {
		t.Fatal(err)
	}
	want := encode(t, Rows{Clicks: clicks})
	got[0].ID = want[0].ID
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got[0].Info, want[0].Info)
	}
}

func TestClicksComeOutOfABlockAsTheyWentIn(t *testing.T) {
	texts := rapid.OneOf(rapid.Just(""), rapid.String())
	seeded.Check(t, 1, func(r *rapid.T) {
		clicks := make([]clickdata.Click, rapid.IntRange(1, 10).Draw(r, "count"))
		var position int64
		for i := range clicks {
			position += rapid.Int64Range(1, 1<<40).Draw(r, "gap")
			clicks[i] = clickdata.Click{
				Position:      position,
				UnixMicro:     rapid.Int64Range(0, clickdata.AllTime().To).Draw(r, "time"),
				WorkspaceID:   3,
				LinkID:        rapid.Int64Min(1).Draw(r, "link"),
				SegmentID:     rapid.SampledFrom([]int64{0, 7, math.MinInt64, math.MaxInt64}).Draw(r, "segment"),
				SegmentOffset: rapid.Int32().Draw(r, "offset"),
				IsBot:         rapid.Bool().Draw(r, "bot"),
				IsFirst:       rapid.Bool().Draw(r, "first"),
			}
			for trait := range clicks[i].Traits {
				clicks[i].Traits[trait] = texts.Draw(r, "trait")
			}
		}

		got, err := readBack(t.Context(), encode(t, Rows{Clicks: clicks})...)
		if err != nil || !slices.Equal(got.Clicks, clicks) {
			r.Fatalf("got %+v (%v)", got, err)
		}
	})
}

func TestRowsAreCutIntoBlocksByTheirNumberAndTheirText(t *testing.T) {
	for name, c := range map[string]struct {
		count    int
		text     string
		wantRows []int
	}{
		"short rows": {count: MaxSize + 1, text: "a", wantRows: []int{MaxSize, 1}},
		"long rows":  {count: 300, text: strings.Repeat("a", 1<<16), wantRows: []int{256, 44}},
	} {
		clicks := make([]clickdata.Click, c.count)
		for i := range clicks {
			clicks[i].Position = int64(i)
			clicks[i].Traits[clickdata.City] = c.text
		}
		blocks := encode(t, Rows{Clicks: clicks})

		var rows []int
		for _, made := range blocks {
			rows = append(rows, made.Rows)
		}
		if !slices.Equal(rows, c.wantRows) || blocks[0].Tier != FullTier {
			t.Errorf("%s: got blocks of %v rows, the first in the tier %d", name, rows, blocks[0].Tier)
		}
		if got, err := readBack(t.Context(), blocks...); err != nil || !slices.Equal(got.Clicks, clicks) {
			t.Errorf("%s: read back %d other clicks (%v)", name, len(got.Clicks), err)
		}
	}
}

func TestAnyDamageToAColumnIsAnError(t *testing.T) {
	clicks := []clickdata.Click{{Position: 1, Traits: clickdata.Traits{"DE"}}, {Position: 2}}
	shorter := encode(t, Rows{Clicks: []clickdata.Click{clicks[0]}})[0]

	for name, damage := range map[string]func(made *Block, i int){
		"a flipped bit":        func(made *Block, i int) { made.Stored[i].Data[10] ^= 1 },
		"a cut":                func(made *Block, i int) { made.Stored[i].Data = made.Stored[i].Data[:20] },
		"a missing part":       func(made *Block, i int) { made.Stored = slices.Delete(made.Stored, i, i+1) },
		"another block's part": func(made *Block, i int) { made.Stored[i] = shorter.Stored[i] },
	} {
		for i, stored := range shorter.Stored {
			if stored.Part == LinkFilter {
				continue
			}
			made := encode(t, Rows{Clicks: clicks})[0]
			damage(made, i)

			_, err := readBack(t.Context(), made)
			if found, ok := errors.AsType[*DamageError](err); !ok || found.Part != stored.Part {
				t.Errorf("%s in the part %d: got %v", name, stored.Part, err)
			}
		}
	}
}

func TestDaySumsDoNotTellWhichValuesWentTogether(t *testing.T) {
	click := func(country, city string) clickdata.Click {
		return clickdata.Click{Position: 5, UnixMicro: 123, SegmentID: 9, Traits: clickdata.Traits{country, city}}
	}
	one := SumDays(Rows{Clicks: []clickdata.Click{click("DE", "a"), click("FR", "b"), click("FR", "b")}})
	other := SumDays(Rows{Clicks: []clickdata.Click{click("FR", "a"), click("DE", "b"), click("FR", "b")}})

	want := Rows{
		Clicks:  []clickdata.Click{{Traits: clickdata.Traits{"DE", "a"}}, {Traits: clickdata.Traits{"FR", "b"}}},
		Weights: []int64{1, 2},
	}
	if !reflect.DeepEqual(one, want) || !reflect.DeepEqual(other, want) {
		t.Errorf("got\n%+v and\n%+v", one, other)
	}
}

// countryTally has DE with 2 people, and DK with 1 person and 1 bot.
var countryTally = []byte{0, 2, 'D', 'E', 2, 0, 1, 1, 'K', 1, 1}

func rollupWith(country, quarter []byte) *Rollup {
	rollup := &Rollup{}
	rollup.Clicks = clickdata.Count{People: 4, Bots: 1}
	rollup.Firsts = clickdata.Count{People: 2}
	rollup.Tallies[clickdata.Country] = country
	rollup.Tallies[clickdata.Quarter] = quarter
	return rollup
}

func TestARollupOfAnEarlierFormatBecomesDaySums(t *testing.T) {
	secondQuarter := []byte{0, 8, 0, 0, 0, 0, 0, 0, 0, 1, 4, 1}
	got, err := rollupWith(countryTally, secondQuarter).AppendDaySums(Rows{})

	const at = int64(clickdata.QuarterHour)
	want := Rows{
		Clicks: []clickdata.Click{
			{UnixMicro: at, IsFirst: true, Traits: clickdata.Traits{"DE"}},
			{UnixMicro: at, Traits: clickdata.Traits{"DK"}},
			{UnixMicro: at},
			{UnixMicro: at, IsBot: true, Traits: clickdata.Traits{"DK"}},
		},
		Weights: []int64{2, 1, 1, 1},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v (%v)", got, err)
	}
}

func FuzzARollupKeepsItsTotalOrIsRefused(f *testing.F) {
	f.Add(countryTally, []byte{0, 8, 0, 0, 0, 0, 0, 0, 0, 1, 4, 1})
	f.Add(countryTally[:5], []byte{0, 1, 0, 4, 1})
	f.Fuzz(func(t *testing.T, country, quarter []byte) {
		rows, err := rollupWith(country, quarter).AppendDaySums(Rows{})
		var total int64
		for _, weight := range rows.Weights {
			total += weight
		}
		if err == nil && total != 5 {
			t.Errorf("the rows stand for %d clicks", total)
		}
	})
}
