package store_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/visitor"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

// batchOfLinks makes the first batch of a segment, in which one visitor clicks each of the links.
func batchOfLinks(segmentID int64, at time.Time, linkIDs ...int64) *store.ClickBatch {
	batch := &store.ClickBatch{SegmentID: segmentID, After: store.Ingested{Bytes: 1}}
	for _, linkID := range linkIDs {
		click := clickdata.Click{UnixMicro: at.UnixMicro(), WorkspaceID: store.DefaultWorkspace, LinkID: linkID}
		batch.Clicks = append(batch.Clicks, click)
		batch.Visitors = append(batch.Visitors, visitor.Visitor{})
	}
	return batch
}

func TestASegmentTakesAClickOnlyPastItsEndOrWithinAGap(t *testing.T) {
	var ingested store.Ingested
	for _, step := range []struct {
		from     int64
		to       int64
		isNew    bool
		wantGaps []store.Gap
	}{
		{0, 10, true, nil},
		{40, 50, true, []store.Gap{{From: 10, To: 40}}},
		{40, 50, false, []store.Gap{{From: 10, To: 40}}},
		{20, 30, true, []store.Gap{{From: 10, To: 20}, {From: 30, To: 40}}},
		{0, 10, false, []store.Gap{{From: 10, To: 20}, {From: 30, To: 40}}},
		{10, 20, true, []store.Gap{{From: 30, To: 40}}},
	} {
		isNew := ingested.Add(step.from, step.to)
		if isNew != step.isNew || !slices.Equal(ingested.Gaps, step.wantGaps) {
			t.Fatalf("adding [%d, %d): got %v and the gaps %v", step.from, step.to, isNew, ingested.Gaps)
		}
	}
	if ingested.Bytes != 50 || ingested.FirstMissing() != 30 {
		t.Errorf("got %+v, want it to end at 50 and to lack 30 first", ingested)
	}
}

func TestABatchThatIsStoredAlreadyIsRefused(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	writer := db.NewClickWriter(store.RememberedVisitors)
	batch := batchOfLinks(1, time.Now(), 7, 7)

	if err := writer.Ingest(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
	if err := writer.Ingest(t.Context(), batch); !errors.Is(err, store.ErrSegmentMoved) {
		t.Errorf("the second time: got %v", err)
	}
	if count, err := db.UnsealedClicks(t.Context()); err != nil || count != 2 {
		t.Errorf("the log has %d clicks (%v), want 2", count, err)
	}
}

func TestAVisitorsFirstClickIsTheSameForAllProcessesAndPastTheirMemory(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	const remembered = 2
	writers := []*store.ClickWriter{db.NewClickWriter(remembered), db.NewClickWriter(remembered)}
	today := time.Now()

	// The two writers take the steps in turn.
	for i, step := range []struct {
		at      time.Time
		linkIDs []int64
		want    []bool
	}{
		{today, []int64{1, 1}, []bool{true, false}},
		{today, []int64{1, 2, 3, 3}, []bool{false, true, true, false}},
		{today, []int64{2, 3, 4}, []bool{false, false, true}},
		{today.Add(24 * time.Hour), []int64{1}, []bool{true}},
	} {
		batch := batchOfLinks(int64(i+1), step.at, step.linkIDs...)
		if err := writers[i%2].Ingest(t.Context(), batch); err != nil {
			t.Fatal(err)
		}

		var got []bool
		for _, click := range batch.Clicks {
			got = append(got, click.IsFirst)
		}
		if !slices.Equal(got, step.want) {
			t.Errorf("the links %v in step %d: got %v, want %v", step.linkIDs, i, got, step.want)
		}
	}
}

func TestAProcessHasOneNoteOfItsLagUntilItClearsIt(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	db := storetest.OpenAt(t, url)
	conn := storetest.Connect(t, url)

	wantLags := func(want ...time.Duration) {
		t.Helper()
		const sql = `SELECT ARRAY(SELECT noted_at - oldest_click_at FROM journal_lags ORDER BY process_id)`
		var got []time.Duration
		if err := conn.QueryRow(t.Context(), sql).Scan(&got); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got the lags %v (%v), want %v", got, err, want)
		}
	}

	err := errors.Join(
		db.NoteJournalLag(t.Context(), 1, time.Second),
		db.NoteJournalLag(t.Context(), 2, time.Hour),
		db.NoteJournalLag(t.Context(), 1, time.Minute),
	)
	if err != nil {
		t.Fatal(err)
	}
	wantLags(time.Minute, time.Hour)

	if err := db.ClearJournalLag(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	wantLags(time.Hour)
}
