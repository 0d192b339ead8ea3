package link_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/testkit/linktest"
)

// longLinks describes links whose destinations have 32,000 bytes.
func longLinks(count int) []*link.CreateLinkInput {
	inputs := make([]*link.CreateLinkInput, count)
	for i := range inputs {
		inputs[i] = &link.CreateLinkInput{DestinationURL: "https://example.com/" + strings.Repeat("a", 32_000)}
	}
	return inputs
}

func createAll(t *testing.T, s *linktest.Services, inputs []*link.CreateLinkInput, key *string) []*link.Outcome {
	t.Helper()
	outcomes, err := s.Links.CreateLinks(t.Context(), s.Owner, inputs, key)
	if err != nil {
		t.Fatal(err)
	}
	return outcomes
}

// countWrites counts the transactions in the link log. All entries of one have the same time.
func countWrites(t *testing.T, s *linktest.Services) int {
	t.Helper()
	changes, err := s.DB.Store.LinkChanges(t.Context(), 0, 0, 1<<62, 10_000)
	if err != nil {
		t.Fatal(err)
	}
	times := map[time.Time]bool{}
	for _, change := range changes {
		times[change.At] = true
	}
	return len(times)
}

func TestOnlyAHeavyBatchTakesSeveralTransactions(t *testing.T) {
	manyTags := make([]string, 50)
	for i := range manyTags {
		manyTags[i] = fmt.Sprint("tag ", i)
	}
	for name, test := range map[string]struct {
		input  link.CreateLinkInput
		count  int
		writes int
	}{
		"usual":     {link.CreateLinkInput{DestinationURL: linktest.Elsewhere, Tags: manyTags[:5]}, 1000, 1},
		"long URLs": {*longLinks(1)[0], 100, 3},
		"many tags": {link.CreateLinkInput{DestinationURL: linktest.Elsewhere, Tags: manyTags}, 300, 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := linktest.New(t)
			inputs := make([]*link.CreateLinkInput, test.count)
			for i := range inputs {
				inputs[i] = &test.input
			}
			for _, outcome := range createAll(t, s, inputs, nil) {
				if outcome.Link == nil {
					t.Fatalf("an input gave %+v", outcome)
				}
			}
			if writes := countWrites(t, s); writes != test.writes {
				t.Errorf("it took %d transactions, not %d", writes, test.writes)
			}
		})
	}
}

func TestTheLastPartOfABatchSeesTheFirstAndARetryReplaysBoth(t *testing.T) {
	s := linktest.New(t)
	inputs := longLinks(60)
	inputs[0].Code = new("same")
	inputs[59].Code = new("same")

	first := createAll(t, s, inputs, new("key"))
	s.WantRefused(first[59], "is taken")
	for i, outcome := range createAll(t, s, inputs, new("key"))[:59] {
		if !outcome.Replayed || outcome.Link.ID != first[i].Link.ID {
			t.Fatalf("the retry of input %d gave %+v", i, outcome)
		}
	}

	if _, err := s.Links.CreateLinks(t.Context(), s.Owner, inputs[:59], new("key")); err == nil {
		t.Error("the key was taken for another list")
	}
}

func TestABulkChangeOfMuchTextTakesSeveralTransactionsAndIsReplayedWhole(t *testing.T) {
	s := linktest.New(t)
	input := link.LinkRefsInput{IDs: s.CreateMany(34, link.CreateLinkInput{}), IdempotencyKey: new("key")}
	if _, err := s.Conn.Exec(t.Context(), `UPDATE links SET title = repeat('a', 1000000)`); err != nil {
		t.Fatal(err)
	}
	before := countWrites(t, s)

	for _, isRetry := range []bool{false, true} {
		outcomes, err := s.Links.DeleteLinks(t.Context(), s.Owner, input)
		if err != nil || len(outcomes) != len(input.IDs) {
			t.Fatalf("got %d outcomes, %v", len(outcomes), err)
		}
		for i, outcome := range outcomes {
			if outcome.Link.ID != input.IDs[i] || outcome.Link.DeletedAt == nil || outcome.Replayed != isRetry {
				t.Fatalf("link %d gave %+v", i, outcome)
			}
		}
	}
	if writes := countWrites(t, s) - before; writes != 2 {
		t.Errorf("it took %d transactions", writes)
	}
}
