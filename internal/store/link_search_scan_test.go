package store_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/storetest"
	"github.com/waypost/waypost/internal/text/caseless"
	"github.com/waypost/waypost/models"
)

// randomLinks makes random writes to the links of a searchedLinks.
type randomLinks struct {
	*searchedLinks
	random *rand.Rand
	codes  int
}

// text has few letters, so that a short one is in many links.
func (r *randomLinks) text(length int) string {
	letters := []rune(`abcXß%_\/Яé語😀`)
	text := make([]rune, length)
	for i := range text {
		text[i] = letters[r.random.IntN(len(letters))]
	}
	return string(text)
}

func (r *randomLinks) giveCode(link *store.Link) {
	r.codes++
	link.Code = fmt.Sprint(r.text(3), r.codes)
	link.FoldedCode = link.Code
}

// addSome gives the new links old dates, as an import does.
func (r *randomLinks) addSome() {
	r.write(func(tx *store.LinkWriter) error {
		for range 1 + r.random.IntN(150) {
			link := &store.Link{DomainID: store.DefaultDomain, DestinationURL: r.text(12)}
			link.CreatedAt = time.Unix(r.random.Int64N(1e9), 0)
			r.giveCode(link)
			tx.Add(link)
			r.links = append(r.links, link)
		}
		return nil
	})
}

func (r *randomLinks) changeSome() {
	first := r.random.IntN(len(r.links))
	end := min(first+1+r.random.IntN(100), len(r.links))
	switch r.random.IntN(6) {
	case 0:
		r.change(first, end, store.Updated, func(link *store.Link) { link.DestinationURL = r.text(12) })
	case 1:
		r.change(first, end, store.Updated, func(link *store.Link) { link.Title = new(r.text(8)) })
	case 2:
		r.change(first, end, store.Updated, r.giveCode)
	case 3:
		r.change(first, end, store.Deleted, func(*store.Link) {})
	case 4:
		r.change(first, end, store.Restored, func(*store.Link) {})
	default:
		r.write(func(tx *store.LinkWriter) error {
			_, _, err := tx.Erase(r.t.Context(), idsOf(r.links[first:end]))
			return err
		})
		r.links = slices.Delete(r.links, first, end)
	}
}

func idsOf(links []*store.Link) []int64 {
	var ids []int64
	for _, link := range links {
		ids = append(ids, link.ID)
	}
	return ids
}

func TestASearchEqualsAPlainScanWhileTwoReplicasBuildTheIndex(t *testing.T) {
	t.Parallel()
	s, count := openSearchedLinks(t)
	links := &randomLinks{searchedLinks: s, random: rand.New(rand.NewPCG(1, 2))}
	replicas := []*store.Store{s.db, storetest.OpenAt(t, s.url)}

	for round := range 30 {
		var builders sync.WaitGroup
		for _, replica := range replicas {
			builders.Go(func() {
				for _, step := range []func(context.Context) (bool, error){
					replica.ExtendSearchIndex, replica.PurgeSearchIndex,
				} {
					if _, err := step(t.Context()); err != nil {
						t.Error(err)
					}
				}
			})
		}
		if round%10 == 9 {
			count(`UPDATE logs SET last_at = last_at + interval '1 hour' WHERE name = 'links' RETURNING 1`)
		}
		links.addSome()
		links.changeSome()
		for length := range 5 {
			s.expect(caseless.Key(links.text(1 + length)))
		}
		builders.Wait()
	}
	if count(`SELECT count(*) FROM search_blocks`) == 0 {
		t.Error("no search has used a block")
	}
}

func TestABlockWhosePagesTakeSeveralStatementsFindsEveryLink(t *testing.T) {
	t.Parallel()
	s, count := openSearchedLinks(t)
	links := &randomLinks{searchedLinks: s, random: rand.New(rand.NewPCG(3, 4))}
	s.add(800, "first", 0)
	s.change(0, 800, store.Updated, func(link *store.Link) { link.DestinationURL = links.text(800) })
	s.finish(s.db.ExtendSearchIndex)

	if size := count(`SELECT sum(length(lists)) FROM search_pages`); size < 300<<10 {
		t.Fatalf("the pages have only %d bytes", size)
	}
	for range 10 {
		s.expect(caseless.Key(links.text(4)))
	}
}

// A link goes back among the unindexed ones when its block is made anew and has no room for it.
func TestASearchSeesALinkThatLeavesItsBlockMeanwhile(t *testing.T) {
	t.Parallel()
	s, count := openSearchedLinks(t)
	s.add(300, "spring", 0)
	s.finish(s.db.ExtendSearchIndex)
	s.expect("spring")

	mover := storetest.Connect(t, s.url)
	exec := func(sql string) {
		if _, err := mover.Exec(t.Context(), sql); err != nil {
			t.Error(err)
		}
	}
	exec(`BEGIN; LOCK search_pages; UPDATE search_pages SET lists = '', longest = 0;
		INSERT INTO search_edits SELECT id, false FROM links`)
	var moving sync.WaitGroup
	moving.Go(func() {
		for count(`SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event_type = 'Lock'`) == 0 {
			time.Sleep(time.Millisecond)
		}
		exec(`COMMIT`)
	})
	s.expect("spring")
	moving.Wait()
}

func TestASearchDoesNotReadTheManyUnindexedLinksOfAnotherWorkspace(t *testing.T) {
	t.Parallel()
	s, _ := openSearchedLinks(t)
	neighbour, err := s.db.AddWorkspace(t.Context(), "Neighbour")
	if err != nil {
		t.Fatal(err)
	}
	isNarrow := func(workspaceID models.WorkspaceID) bool {
		search, err := s.db.PlanSearch(t.Context(), workspaceID, "absent")
		if err != nil {
			t.Fatal(err)
		}
		return search.IsNarrow()
	}

	s.add(1100, "common", 0)
	if isNarrow(neighbour.ID) {
		t.Error("the search read them all")
	}
	s.finish(s.db.ExtendSearchIndex)
	if !isNarrow(neighbour.ID) {
		t.Error("the search does not use the index")
	}
}

// holdsKey reports whether one of the texts that a search looks through holds a key.
func holdsKey(link *store.Link, key string) bool {
	texts := append([]string{link.Code, link.DestinationURL}, link.FormerCodes...)
	if link.Title != nil {
		texts = append(texts, *link.Title)
	}
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(caseless.Key(text), key) })
}
