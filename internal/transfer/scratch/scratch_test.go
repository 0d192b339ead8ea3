package scratch

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/testkit/seeded"
)

func TestRecordsComeBackSortedFromAnyNumberOfRuns(t *testing.T) {
	dir := t.TempDir()
	seeded.Check(t, 1, func(t *rapid.T) {
		records := rapid.SliceOf(rapid.OneOf(rapid.StringMatching(`(a{15})?[ab\x00]{0,3}`), rapid.StringN(150, 200, -1))).
			Draw(t, "records")
		sorter, err := NewSorter(dir, rapid.IntRange(1, 400).Draw(t, "runBytes"))
		if err != nil {
			t.Fatal(err)
		}
		defer sorter.Close()
		for _, record := range records {
			if err := sorter.Add([]byte(record)); err != nil {
				t.Fatal(err)
			}
		}
		for range 2 {
			var got []string
			for record, err := range sorter.Sorted() {
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, string(record))
			}
			if want := slices.Sorted(slices.Values(records)); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}

func TestATableKeepsItsValuesAsItGrowsAndLeavesNoFileToSee(t *testing.T) {
	dir := t.TempDir()
	table, err := NewTable(dir, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	const keys = 3 * minSlots
	for i := range 2 * keys {
		if err := table.Set(strconv.Itoa(i%keys), uint64(i)); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 2 * keys {
		value, found, err := table.Get(strconv.Itoa(i))
		if err != nil || found != (i < keys) || found && value != uint64(i+keys) {
			t.Fatalf("key %d gave %d, %v, %v", i, value, found, err)
		}
	}
	if names, err := os.ReadDir(dir); len(names) > 0 || err != nil {
		t.Errorf("the folder holds %v: %v", names, err)
	}
}
