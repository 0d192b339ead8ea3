package api

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/models"
)

// In these tests an event's edge is the id of the link that changed, and its facts are its workspace.
type testEvent = Event[int64, models.WorkspaceID]

// appendChange adds an entry to the link log.
func (db testDatabase) appendChange(t *testing.T, workspaceID models.WorkspaceID, linkID int64) {
	t.Helper()
	db.exec(t, `
		WITH head AS (UPDATE logs SET position = position + 1 WHERE name = 'links' RETURNING position)
		INSERT INTO link_changes (position, at, workspace_id, link_id, domain_id, kind, folded_code)
		SELECT position, now(), $1, $2, 1, 'created', 'code' FROM head`, workspaceID, linkID)
}

// loadChanges reads a page of the link log, with the changes of all workspaces.
func (db testDatabase) loadChanges(ctx context.Context, after, through int64) (feed.Page[*testEvent], error) {
	page := feed.Page[*testEvent]{After: after, Through: through}
	changes, err := db.Store.LinkChanges(ctx, 0, after, through, EventPageSize)
	for _, change := range changes {
		event := &testEvent{Position: change.Position, Edge: change.LinkID, Facts: change.WorkspaceID}
		page.Events = append(page.Events, event)
	}
	return page, err
}

// newFollower follows the changes of workspace 1.
func newFollower(t *testing.T, db testDatabase) Follower[int64, models.WorkspaceID] {
	return Follower[int64, models.WorkspaceID]{
		Log: cursor.LinkLog,
		Shared: feed.NewSharedPages(func(after, through int64) (feed.Page[*testEvent], error) {
			return db.loadChanges(t.Context(), after, through)
		}),
		Load: db.loadChanges,
		Pick: func(event *testEvent) (int64, bool) { return event.Edge, event.Facts == 1 },
	}
}

func start(t *testing.T, db testDatabase, follower Follower[int64, models.WorkspaceID], after *string) *Stream[int64] {
	t.Helper()
	stream, err := follower.Start(t.Context(), db.Database, after)
	if err != nil {
		t.Fatal(err)
	}
	return stream
}

func latestCursor(t *testing.T, db testDatabase) *string {
	t.Helper()
	latest, err := db.LatestCursor(t.Context(), cursor.LinkLog)
	if err != nil {
		t.Fatal(err)
	}
	return &latest
}

// expectEdges reads a stream until it has as many edges as are wanted, and compares them.
func expectEdges(t *testing.T, stream *Stream[int64], want ...int64) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	var got []int64
	for len(got) < len(want) {
		if err := stream.Wait(ctx); err != nil {
			t.Fatalf("after %v: %v", got, err)
		}
		edges, err := stream.Read(ctx)
		if err != nil {
			t.Fatalf("after %v: %v", got, err)
		}
		got = append(got, edges...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAStreamHasWhatItPicksAfterItsStartWithNoGapOrRepeat(t *testing.T) {
	t.Parallel()
	db := newTestDatabase(t)
	follower := newFollower(t, db)
	db.appendChange(t, 1, 10)
	early := latestCursor(t, db)
	db.appendChange(t, 1, 11)
	first := start(t, db, follower, nil)
	db.appendChange(t, 1, 12)
	second := start(t, db, follower, nil)
	db.appendChange(t, 2, 13)
	db.appendChange(t, 1, 14)

	expectEdges(t, first, 12, 14)
	// The page that the first stream has shared begins before the second one's position.
	expectEdges(t, second, 14)
	// This stream begins before all shared pages.
	expectEdges(t, start(t, db, follower, early), 11, 12, 14)
}

func TestAResumedStreamPassesUnwantedEntriesByItselfAndThenSharesPages(t *testing.T) {
	t.Parallel()
	db := newTestDatabase(t)
	follower := newFollower(t, db)
	sharedLoads := 0
	follower.Shared = feed.NewSharedPages(func(after, through int64) (feed.Page[*testEvent], error) {
		sharedLoads++
		return db.loadChanges(t.Context(), after, through)
	})
	early := latestCursor(t, db)
	db.exec(t, `UPDATE logs SET position = position + $1 WHERE name = 'links'`, EventPageSpan/2)
	db.appendChange(t, 1, 10)

	stream := start(t, db, follower, early)
	expectEdges(t, stream, 10)
	if sharedLoads != 0 {
		t.Errorf("it caught up through %d shared pages", sharedLoads)
	}

	db.appendChange(t, 1, 11)
	expectEdges(t, stream, 11)
	if sharedLoads == 0 {
		t.Error("it shares no page at the log's end")
	}
}

func TestAStreamReadsTheSamePageAgainAfterAnOutage(t *testing.T) {
	t.Parallel()
	db := newTestDatabase(t)
	follower := newFollower(t, db)
	failuresLeft := 2
	follower.Shared = feed.NewSharedPages(func(after, through int64) (feed.Page[*testEvent], error) {
		if failuresLeft > 0 {
			failuresLeft--
			return feed.Page[*testEvent]{After: after, Through: through}, Unavailable()
		}
		return db.loadChanges(t.Context(), after, through)
	})
	stream := start(t, db, follower, nil)

	db.appendChange(t, 1, 10)

	expectEdges(t, stream, 10)
}

func TestARestoreEndsAStreamAndItsCursors(t *testing.T) {
	t.Parallel()
	db := newTestDatabase(t)
	follower := newFollower(t, db)
	before := latestCursor(t, db)
	stream := start(t, db, follower, nil)

	db.exec(t, `UPDATE logs SET epoch = epoch + 1`)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := stream.Wait(ctx); codeOf(err) != models.CursorExpired {
		t.Errorf("the stream ends with %v", err)
	}
	if _, err := follower.Start(ctx, db.Database, before); codeOf(err) != models.CursorExpired {
		t.Errorf("its cursor gives %v", err)
	}
}

func TestACursorExpiresWhenAnotherEntryTakesItsPosition(t *testing.T) {
	t.Parallel()
	db := newTestDatabase(t)
	follower := newFollower(t, db)
	db.appendChange(t, 1, 10)
	after := latestCursor(t, db)

	db.exec(t, `UPDATE link_changes SET link_id = 11`)

	if _, err := follower.Start(t.Context(), db.Database, after); codeOf(err) != models.CursorExpired {
		t.Errorf("got %v", err)
	}
	if _, err := follower.Start(t.Context(), db.Database, new("nonsense")); codeOf(err) != models.Invalid {
		t.Errorf("a text that is no cursor gives %v", err)
	}
}
