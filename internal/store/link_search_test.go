package store_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

// searchedLinks is a database, and the links that a search of it must be able to find.
type searchedLinks struct {
	t     *testing.T
	db    *store.Store
	url   string
	links []*store.Link
}

func (s *searchedLinks) write(work func(*store.LinkWriter) error) {
	s.t.Helper()
	if err := s.db.WriteLinks(s.t.Context(), store.DefaultWorkspace, store.Needs{}, work); err != nil {
		s.t.Fatal(err)
	}
}

// add makes links whose destinations have a word, their number and some padding.
func (s *searchedLinks) add(count int, word string, padding int) {
	s.write(func(tx *store.LinkWriter) error {
		for range count {
			code := fmt.Sprint(len(s.links))
			link := &store.Link{DomainID: store.DefaultDomain, Code: code, FoldedCode: code}
			link.DestinationURL = "https://example.com/" + word + "/" + code + "/" + strings.Repeat("-", padding)
			tx.Add(link)
			s.links = append(s.links, link)
		}
		return nil
	})
}

// change edits the links with the numbers [first, end).
func (s *searchedLinks) change(first, end int, kind store.ChangeKind, edit func(*store.Link)) {
	s.write(func(tx *store.LinkWriter) error {
		for i, before := range s.links[first:end] {
			after := *before
			edit(&after)
			tx.Change(before, &after, kind)
			s.links[first+i] = &after
		}
		return nil
	})
}

func (s *searchedLinks) finish(step func(context.Context) (bool, error)) {
	s.t.Helper()
	for hasMore := true; hasMore; {
		var err error
		hasMore, err = step(s.t.Context())
		if err != nil {
			s.t.Fatal(err)
		}
	}
}

// expect compares a planned search for each key with a plain look at every link.
func (s *searchedLinks) expect(keys ...string) {
	s.t.Helper()
	for _, key := range keys {
		var want, got []int64
		for _, link := range slices.Backward(s.links) {
			if holdsKey(link, key) {
				want = append(want, link.ID)
			}
		}

		search, err := s.db.PlanSearch(s.t.Context(), store.DefaultWorkspace, key)
		if err != nil {
			s.t.Fatal(err)
		}
		found, err := s.db.FindLinks(s.t.Context(), search, math.MaxInt64, len(s.links))
		if err != nil {
			s.t.Fatal(err)
		}
		for _, link := range found {
			got = append(got, link.ID)
		}
		if !slices.Equal(got, want) {
			s.t.Errorf("%q found %d links, not %d", key, len(got), len(want))
		}
	}
}

// openSearchedLinks also returns a function that runs a query for one number.
func openSearchedLinks(t *testing.T) (*searchedLinks, func(string) int) {
	url := pgtest.URL(t)
	s := &searchedLinks{t: t, db: storetest.OpenAt(t, url), url: url}
	conn := storetest.Connect(t, url)
	return s, func(query string) int {
		t.Helper()
		var number int
		if err := conn.QueryRow(t.Context(), query).Scan(&number); err != nil {
			t.Fatal(err)
		}
		return number
	}
}

const waitingLinksSQL = `SELECT (SELECT count(*) FROM search_edits)
	+ (SELECT count(*) FROM links WHERE id > (SELECT max(through_id) FROM search_blocks))`

func TestASearchFindsTheSameLinksHoweverFarTheIndexHasCome(t *testing.T) {
	t.Parallel()
	s, count := openSearchedLinks(t)
	keys := []string{
		"spring", "осень", "moved", "/17/", "g/2", "7/", "нь", "/о", "с", "absent", "https://example.com/spring/299/",
	}

	for round, word := range []string{"spring", "осень", "spring", "winter"} {
		s.add(300, word, 0)
		s.change(round*50, round*50+100, store.Updated, func(link *store.Link) {
			link.DestinationURL = fmt.Sprintf("https://example.com/moved/%d/%s", round, link.Code)
		})
		s.expect(keys...)
		s.finish(s.db.ExtendSearchIndex)
		s.expect(keys...)
		if waiting := count(waitingLinksSQL); waiting != 0 {
			t.Errorf("%d links are not in the index", waiting)
		}
	}
	if blocks := count(`SELECT count(*) FROM search_blocks`); blocks > 2 {
		t.Errorf("four small blocks were joined into %d", blocks)
	}
}

func TestASearchUsesTheIndexOnlyWhereThatLeavesFewLinks(t *testing.T) {
	t.Parallel()
	s, _ := openSearchedLinks(t)
	s.add(1100, "common", 0)
	s.add(20, "rare", 0)
	s.finish(s.db.ExtendSearchIndex)

	for key, want := range map[string]bool{"rare": true, "absent": true, "common": false, "ra": false} {
		search, err := s.db.PlanSearch(t.Context(), store.DefaultWorkspace, key)
		if err != nil || search.IsNarrow() != want {
			t.Errorf("a search for %q is narrow: %v, %v", key, search.IsNarrow(), err)
		}
	}
}

func TestEditsOfAFewLinksDoNotPileUp(t *testing.T) {
	t.Parallel()
	s, count := openSearchedLinks(t)
	s.add(20, "first", 0)
	for round := range 15 {
		s.change(0, 20, store.Updated, func(link *store.Link) {
			link.DestinationURL = fmt.Sprint("https://example.com/round", round)
		})
	}
	s.finish(s.db.ExtendSearchIndex)

	if waiting := count(waitingLinksSQL); waiting != 0 {
		t.Errorf("%d edits wait", waiting)
	}
	s.expect("first", "round13", "round14")
}

func TestLongTextsAreSpreadOverBlocks(t *testing.T) {
	t.Parallel()
	s, count := openSearchedLinks(t)
	s.add(300, "short", 0)
	s.finish(s.db.ExtendSearchIndex)

	s.change(0, 300, store.Updated, func(link *store.Link) {
		link.DestinationURL += strings.Repeat("-", 30_000) + "/grown" + link.Code + "/"
	})
	s.add(10, "long", 30_000)
	s.finish(s.db.ExtendSearchIndex)

	if largest := count(`SELECT max(size) FROM search_blocks`); largest > 8<<20+32<<10 {
		t.Errorf("a block has %d bytes of text", largest)
	}
	if waiting := count(waitingLinksSQL); waiting != 0 {
		t.Errorf("%d links are not in the index", waiting)
	}
	s.expect("/grown0/", "/grown299/", "/long/")
}

func TestTheTextOfErasedLinksLeavesTheIndex(t *testing.T) {
	t.Parallel()
	s, count := openSearchedLinks(t)
	s.add(10, "kept", 0)
	s.finish(s.db.ExtendSearchIndex)
	s.add(300, "secret", 0)
	s.finish(s.db.ExtendSearchIndex)

	s.change(10, 310, store.Deleted, func(*store.Link) {})
	s.write(func(tx *store.LinkWriter) error {
		_, _, err := tx.Erase(t.Context(), idsOf(s.links[10:]))
		return err
	})
	s.links = s.links[:10]
	s.finish(s.db.PurgeSearchIndex)

	if longest := count(`SELECT max(longest) FROM search_pages`); longest != 10 {
		t.Errorf("the index lists %d links under one trigram", longest)
	}
	if waiting := count(waitingLinksSQL); waiting != 0 {
		t.Errorf("%d erasures are still noted", waiting)
	}
	s.expect("kept", "secret")
}
