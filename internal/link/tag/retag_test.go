package tag_test

import (
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/job"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/link/tag"
	"github.com/waypost/waypost/internal/testkit/linktest"
)

// hurried returns services whose calls make one step each.
func hurried(t *testing.T) *linktest.Services {
	s := linktest.New(t)
	s.Tags.AnswerAfterOneStep()
	return s
}

func tagged(names ...string) link.CreateLinkInput { return link.CreateLinkInput{Tags: names} }

// rename renames the tag "old" to "new", and checks the answer.
func rename(t *testing.T, s *linktest.Services, key *string, want tag.Outcome) {
	t.Helper()
	got, err := s.Tags.Rename(
		t.Context(),
		s.Owner,
		tag.RenameTagInput{Name: "old", NewName: "new", IdempotencyKey: key},
	)
	if err != nil {
		t.Fatal(err)
	}
	got.Tag = nil
	if *got != want {
		t.Fatalf("the call gave %+v, want %+v", *got, want)
	}
}

// finishInBackground lets a runner take the jobs over, and runs it until it finds nothing to do.
func finishInBackground(t *testing.T, s *linktest.Services) {
	t.Helper()
	s.Exec(`UPDATE jobs SET stepped_at = stepped_at - interval '1 minute'`)
	runner := job.NewRunner(s.DB, tag.NewRetagTask)
	for hasMore := true; hasMore; {
		var err error
		hasMore, err = runner.Round(t.Context())
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestARepeatedCallGoesOnWithItsJobAndLearnsOfItsEnd(t *testing.T) {
	s := hurried(t)
	ids := s.CreateMany(1100, tagged("old"))
	s.Trash(ids[450:550]...)

	rename(t, s, new("first"), tag.Outcome{ChangedLinks: 500})
	rename(t, s, new("second"), tag.Outcome{ChangedLinks: 500})
	finishInBackground(t, s)
	rename(t, s, new("second"), tag.Outcome{ChangedLinks: 100, IsComplete: true})
	rename(t, s, new("second"), tag.Outcome{IsComplete: true, Replayed: true})

	s.WantCount(`SELECT count(*) FROM jobs WHERE is_done AND total = 1100 AND changed = 1100 AND input = ''`, 1)
	s.WantCount(`SELECT count(*) FROM link_changes WHERE kind = 'updated'`, 1100)
	s.WantCount(`SELECT link_count + trash_count FROM tags WHERE caseless_key = 'new'`, 1100)
	s.WantExactTagCounts()
	_, err := s.Tags.Rename(t.Context(), s.Owner, tag.RenameTagInput{Name: "old", NewName: "new"})
	s.WantError(err, "matches no tag")
}

func TestAJobThatNobodyAskedAboutDoesNotAnswerForATagThatIsUsedAgain(t *testing.T) {
	s := hurried(t)
	s.CreateMany(501, tagged("old"))
	input := tag.DeleteTagInput{Name: "old"}
	if _, err := s.Tags.Delete(t.Context(), s.Owner, input); err != nil {
		t.Fatal(err)
	}
	finishInBackground(t, s)
	later := s.MustCreate("later", linktest.Elsewhere, "old")

	outcome, err := s.Tags.Delete(t.Context(), s.Owner, input)

	if err != nil || *outcome != (tag.Outcome{ChangedLinks: 1, IsComplete: true}) || len(s.Reread(later).Tags) > 0 {
		t.Errorf("got %+v, %v, and the tags %v", outcome, err, s.Reread(later).Tags)
	}
}

func TestALinkThatGetsTheTagBehindTheJobIsChangedTooEvenInTheTrash(t *testing.T) {
	s := hurried(t)
	oldest := s.MustCreate("oldest", linktest.Elsewhere)
	s.CreateMany(501, tagged("old"))
	rename(t, s, nil, tag.Outcome{ChangedLinks: 500})

	input := link.TagLinksInput{LinkRefsInput: link.LinkRefsInput{IDs: []string{oldest.ID}}, Add: []string{"old"}}
	if _, err := s.Links.TagLinks(t.Context(), s.Owner, input); err != nil {
		t.Fatal(err)
	}
	s.Trash(oldest.ID)
	finishInBackground(t, s)

	if tags := s.Reread(oldest).Tags; len(tags) != 1 || tags[0] != "new" {
		t.Errorf("the link has the tags %v", tags)
	}
	s.WantExactTagCounts()
}

func TestAStepTakesFewerLinksWhenTheyAreLong(t *testing.T) {
	s := hurried(t)
	long := tagged("old")
	long.DestinationURL = linktest.Elsewhere + strings.Repeat("a", 32_000)
	s.CreateMany(20, long)

	// A link counts for its destination twice, since its search text repeats it.
	rename(t, s, nil, tag.Outcome{ChangedLinks: 16})
	rename(t, s, nil, tag.Outcome{ChangedLinks: 4, IsComplete: true})
}

func TestARenameRewritesNoRowOfALinksOtherTags(t *testing.T) {
	s := hurried(t)
	s.CreateMany(3, tagged("old", "other"))

	rename(t, s, nil, tag.Outcome{ChangedLinks: 3, IsComplete: true})

	s.WantCount(`SELECT count(*) FROM tagged_links`, 6)
	s.WantCount(`SELECT count(*) FROM tagged_links JOIN links ON id = link_id WHERE tagged_links.xmin = links.xmin`, 3)
}

func TestAJobEndsAlthoughItsTagsCountIsTooHigh(t *testing.T) {
	s := hurried(t)
	s.CreateMany(2, tagged("old"))
	s.Exec(`UPDATE tags SET trash_count = 1`)

	rename(t, s, nil, tag.Outcome{ChangedLinks: 2})
	rename(t, s, nil, tag.Outcome{IsComplete: true})
}

func TestARenameThatTheFirstReleaseLeftHalfDoneCanBeFinished(t *testing.T) {
	s := hurried(t)
	s.CreateMany(1, tagged("old"))
	s.CreateMany(1, tagged("new"))
	s.Exec(`UPDATE tags SET renamed_to = (SELECT id FROM tags WHERE name = 'new') WHERE name = 'old'`)

	rename(t, s, nil, tag.Outcome{ChangedLinks: 1, IsComplete: true})
	s.WantCount(`SELECT count(*) FROM jobs`, 0)
}
