package trigram

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// match narrows a block by every trigram of a key.
func match(t rapid.TB, pages []Page, key string) Matches {
	var matches Matches
	for _, trigram := range OfKey(key) {
		next := slices.IndexFunc(pages, func(page Page) bool { return page.First > trigram })
		if next < 0 {
			next = len(pages)
		}
		if err := matches.Narrow(trigram, pages[next-1]); err != nil {
			t.Fatal(err)
		}
	}
	return matches
}

func TestABlockNamesEveryLinkThatHoldsAKey(t *testing.T) {
	letters := rapid.RuneFrom([]rune("ab/я語😀"))
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringOfN(letters, 0, 200, -1), 0, 300).Draw(t, "texts")
		key := rapid.StringOfN(letters, 1, 5, -1).Draw(t, "key")
		gap := rapid.Int64Range(1, 1<<40).Draw(t, "gap")

		builder := NewBuilder()
		for i, text := range texts {
			builder.Add(int64(i+1)*gap, text)
		}
		matches := match(t, slices.Collect(builder.Pages()), key)
		if isShortASCII := len(key) < 3 && key[0] < utf8.RuneSelf; matches.IsNarrowed == isShortASCII {
			t.Fatalf("the search is narrowed: %v", matches.IsNarrowed)
		}
		for i, text := range texts {
			if matches.IsNarrowed && strings.Contains(text, key) && !slices.Contains(matches.LinkIDs, int64(i+1)*gap) {
				t.Fatalf("%q is missing", text)
			}
		}
	})
}

func TestRareTrigramsNarrowASearchAndCommonOnesDoNot(t *testing.T) {
	builder := NewBuilder()
	for id := int64(1); id <= MaxListed+1; id++ {
		builder.Add(id, fmt.Sprintf("https://example.com/%d/", id))
	}
	pages := slices.Collect(builder.Pages())

	if matches := match(t, pages, "example.com"); matches.IsNarrowed {
		t.Errorf("a key that all links hold was narrowed to %d", len(matches.LinkIDs))
	}
	for key, want := range map[string][]int64{"example.com/12345/": {12345}, "example.org": nil} {
		if matches := match(t, pages, key); !matches.IsNarrowed || !slices.Equal(matches.LinkIDs, want) {
			t.Errorf("%q gave %+v", key, matches)
		}
	}
}

// Stored blocks are read with the hashes of the running release.
func TestTheHashNeverChanges(t *testing.T) {
	if got := OfKey("abя語"); !slices.Equal(got, []Trigram{87333, 101670, 145260, 181269, 185778, 214387}) {
		t.Errorf("got %v", got)
	}
}

func TestDamagedListsAreReported(t *testing.T) {
	for _, lists := range [][]byte{{0x80}, {0}, {0, 5, 1}, {0, 1, 0x80}} {
		var matches Matches
		if err := matches.Narrow(0, Page{Lists: lists}); !errors.Is(err, ErrDamaged) {
			t.Errorf("%v gave %v", lists, err)
		}
	}
}

func FuzzStoredListsAreReadOrReportedAsDamaged(f *testing.F) {
	builder := NewBuilder()
	builder.Add(1, "abc")
	builder.Add(300, "abcd")
	f.Add(slices.Collect(builder.Pages())[0].Lists, int32(OfKey("abc")[0]))
	f.Add([]byte{0, 5, 1}, int32(0))

	f.Fuzz(func(t *testing.T, lists []byte, wanted int32) {
		for _, matches := range []Matches{{}, {IsNarrowed: true, LinkIDs: []int64{1, 300}}} {
			err := matches.Narrow(Trigram(wanted), Page{Lists: lists})
			if err != nil && !errors.Is(err, ErrDamaged) {
				t.Fatal(err)
			}
			if err == nil && len(matches.LinkIDs) > len(lists) {
				t.Fatalf("%d bytes gave %d links", len(lists), len(matches.LinkIDs))
			}
		}
	})
}

func FuzzATextIsFoundByEachOfItsParts(f *testing.F) {
	f.Add("https://example.com/", "語", "я😀")
	f.Add("я", strings.Repeat("long key ", 20), "")

	f.Fuzz(func(t *testing.T, before, key, after string) {
		if !utf8.ValidString(before) || !utf8.ValidString(key) {
			return
		}
		builder := NewBuilder()
		builder.Add(1, before+key+after)
		if matches := match(t, slices.Collect(builder.Pages()), key); matches.IsNarrowed && len(matches.LinkIDs) != 1 {
			t.Fatalf("got %v", matches.LinkIDs)
		}
	})
}
