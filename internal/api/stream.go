package api

import (
	"context"
	"time"

	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/models"
)

// These limits hold for each page that is read from a log.
const (
	// EventPageSize is the most events in a page.
	EventPageSize = 250
	// EventPageSpan is the most positions that a page covers. It bounds the rows that one query reads for a subscriber
	// who wants few of them.
	EventPageSpan = 50_000
	// EventPageBytes ends a page early when its links are unusually large.
	EventPageBytes = 128 << 10
	// EventBytes is the estimated memory of one event, without the texts of its link.
	EventBytes = 300
)

// shortSpan is as many positions as a few shared pages cover. Reading those costs less than a query of one's own.
const shortSpan = 4 * EventPageSize

// Event is an entry of a log that is ready to send. Subscribers share it, so nothing may change it.
type Event[Edge, Facts any] struct {
	Position int64
	// Edge is what a subscriber is sent: the entry and its cursor.
	Edge Edge
	// Facts are what a subscriber's filter looks at, such as the workspace.
	Facts Facts
}

// Follower says which log a subscriber follows, and what it wants of it. A subject fills one in and calls Start.
type Follower[Edge, Facts any] struct {
	Log cursor.Log
	// Shared has the log's latest pages, with the events of all workspaces.
	Shared *feed.SharedPages[*Event[Edge, Facts]]
	// Load reads a page for this subscriber alone, when it has fallen behind the shared pages.
	Load func(ctx context.Context, after, through int64) (feed.Page[*Event[Edge, Facts]], error)
	// Pick returns what this subscriber gets of an event, or false if it gets nothing.
	// It is all that keeps one workspace's events from another.
	Pick func(*Event[Edge, Facts]) (Edge, bool)
}

// Start returns a stream of the events after the cursor, or after the log's present end if the cursor is nil.
func (f Follower[Edge, Facts]) Start(ctx context.Context, db *Database, after *string) (*Stream[Edge], error) {
	// Rewinds is noted before the head is read, so that a restore in between ends the stream.
	reader := feed.Reader{Rewinds: db.Monitor.State().Rewinds, Began: time.Now()}
	head, err := db.readHead(ctx, f.Log)
	if err != nil {
		return nil, err
	}

	reader.Position = head.Position
	if after != nil {
		reader.Position, err = db.resumePosition(ctx, f.Log, *after, head)
		if err != nil {
			return nil, err
		}
	}
	isResuming := head.Position-reader.Position > shortSpan
	return &Stream[Edge]{db: db, log: f.Log, reader: reader, nextEdges: f.nextEdges, isResuming: isResuming}, nil
}

// nextEdges returns what the subscriber gets of the stream's next page, and the position at which that page ends.
func (f Follower[Edge, Facts]) nextEdges(ctx context.Context, stream *Stream[Edge]) ([]Edge, int64, error) {
	page, err := f.nextPage(ctx, stream)
	if err != nil {
		return nil, 0, err
	}

	var edges []Edge
	for _, event := range page.Events {
		// A shared page can begin before the subscriber's position.
		if event.Position <= stream.reader.Position {
			continue
		}
		if edge, isWanted := f.Pick(event); isWanted {
			edges = append(edges, edge)
		}
	}
	return edges, page.Through, nil
}

// nextPage takes a shared page if there is one, and otherwise reads the log's table.
func (f Follower[Edge, Facts]) nextPage(
	ctx context.Context,
	stream *Stream[Edge],
) (feed.Page[*Event[Edge, Facts]], error) {
	// Far back in the log nobody would share a page, and reading every workspace's entries there costs the most.
	if !stream.isResuming && stream.head-stream.reader.Position <= EventPageSpan {
		page, isShared, err := f.Shared.Next(ctx, stream.reader, stream.head)
		if isShared {
			return page, nil
		}
		// A shared page has every workspace's entries, so it can fail on damage that the subscriber's own page avoids.
		if err != nil && (ctx.Err() != nil || models.AsError(err).Code != models.Internal) {
			return page, err
		}
	}

	slot, err := stream.db.catchingUp.Acquire(ctx)
	if err != nil {
		return feed.Page[*Event[Edge, Facts]]{}, err
	}
	defer slot.Release()

	page, err := f.Load(ctx, stream.reader.Position, stream.head)
	if err != nil {
		return page, err
	}
	isPageShort := page.Through-stream.reader.Position <= shortSpan
	if isPageShort || stream.head-page.Through <= shortSpan {
		stream.isResuming = false
	}
	return page, nil
}

// Stream is one subscriber's place in a log. The subscriber calls Wait and Read in turn, at its own pace.
// A Stream holds no queue: it reads shared pages while it keeps up, and the log's table when it does not.
type Stream[Edge any] struct {
	db     *Database
	log    cursor.Log
	reader feed.Reader
	// nextEdges is the Follower's. It is a function here so that the transports need not know the type of its Facts.
	nextEdges func(context.Context, *Stream[Edge]) (edges []Edge, through int64, err error)
	// head is the position at which the log ended when Wait last returned.
	head int64
	// isResuming is true while a stream that began well behind the log's end reads pages of its own. With a narrow
	// filter, one of those covers as much as hundreds of shared ones. It ends near the log's end, or at a short page.
	isResuming bool
	// metOutage is true if the last Read found the database down.
	metOutage bool
}

// Wait returns when the log has more for Read. It fails as CursorExpired if the database has gone back in time,
// as after a restore, and with ctx's error when ctx ends.
func (s *Stream[Edge]) Wait(ctx context.Context) error {
	if s.metOutage {
		feed.Pause(ctx)
	}

	for {
		state := s.db.Monitor.State()
		if state.Rewinds != s.reader.Rewinds {
			return cursorExpired()
		}

		s.head = state.Clicks.Position
		if s.log == cursor.LinkLog {
			s.head = state.Links.Position
		}
		if s.head > s.reader.Position {
			return ctx.Err()
		}

		select {
		case <-state.Changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Read returns the next events, which subscribers share and must not change. It returns none if the subscriber wants
// none of a page. It also returns none while the database is down, and a later call tries the same page again.
func (s *Stream[Edge]) Read(ctx context.Context) ([]Edge, error) {
	edges, through, err := s.nextEdges(ctx, s)
	s.metOutage = err != nil && models.AsError(err).Code == models.Unavailable
	if s.metOutage {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	s.reader.Position = through
	return edges, nil
}
