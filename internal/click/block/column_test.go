package block

import (
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"
	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/testkit/seeded"
)

func TestTheRowsWithANumberAreFoundInEveryWidthAndHoweverManyTheyAre(t *testing.T) {
	seeded.Check(t, 1, func(t *rapid.T) {
		number := rapid.SampledFrom([]int64{5, 6, 5 + 1<<8, 5 + 1<<16, 5 + 1<<32, 4})
		pattern := rapid.SliceOfN(number, 1, 8).Draw(t, "pattern")
		numbers := slices.Repeat(pattern, rapid.SampledFrom([]int{1, 1500}).Draw(t, "repeats"))
		wanted := number.Draw(t, "wanted")

		var want []Row
		for row, number := range numbers {
			if number == wanted {
				want = append(want, Row(row))
			}
		}
		ints := pack(numbers)
		if got := ints.Find(wanted, make([]Row, len(numbers))); !slices.Equal(got, want) {
			t.Fatalf("found %d rows, want %d", len(got), len(want))
		}
	})
}

func TestLinksKeepTheirNumbersAsMoreAreMet(t *testing.T) {
	var links LinkNumbers
	even := &bitset.BitSet{}
	if links.Holds(even, 2) {
		t.Error("an empty set holds a link")
	}
	for id := range int64(1000) {
		links.Mark(even, []int64{id, id}, id%2 == 0)
	}

	for id := range int64(1100) {
		if got, want := links.Holds(even, id), id < 1000 && id%2 == 0; got != want {
			t.Errorf("the set holds the link %d: got %v", id, got)
		}
	}
	if ids := links.IDs(); len(ids) != 1000 || !slices.IsSorted(ids) {
		t.Errorf("got %d numbers, want the 1,000 in the order in which they were met", len(ids))
	}
}
