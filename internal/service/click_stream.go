package service

import (
	"context"
	"slices"
	"time"

	"github.com/waypost/waypost/internal/cursor"
	"github.com/waypost/waypost/internal/feed"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// LatestClickCursor is the present end of the click log.
func (s *Service) LatestClickCursor(ctx context.Context, _ Caller) (string, error) {
	head, err := s.clickHead(ctx)
	return head.Encode(), err
}

// clickHead asks the database, since another replica can be ahead of this one's last poll.
func (s *Service) clickHead(ctx context.Context) (head cursor.Click, err error) {
	err = s.withDatabase(ctx, func(ctx context.Context) error {
		_, clicks, err := s.config.Store.Heads(ctx)
		head = cursor.Click(clicks)
		return err
	})
	return head, err
}

// ClickStream is one subscriber's place in the click log. It holds no queue:
// it reads shared pages while it keeps up, and the table when it does not.
type ClickStream struct {
	service *Service
	reader  feed.Reader
	// scan holds the filter's parts that SQL can apply.
	scan    store.ClickScan
	tagKeys []string
	// head is where the log ended when Wait returned.
	head      int64
	metOutage bool
}

// WatchClicks starts a stream behind the cursor, or at the present end of the log.
func (s *Service) WatchClicks(ctx context.Context, caller Caller, filter *models.ClickFilter, after *string) (*ClickStream, error) {
	stream := &ClickStream{service: s, reader: feed.Reader{Rewinds: s.config.Monitor.State().Rewinds, Began: time.Now()}}
	if fault := stream.setFilter(caller, valueOf(filter)); fault != nil {
		return nil, fault
	}
	head, err := s.clickHead(ctx)
	if err != nil {
		return nil, err
	}
	start := head
	if after != nil {
		if start, err = cursor.DecodeClick(*after); err != nil {
			return nil, invalid("after", err)
		}
	}
	if start.Epoch != head.Epoch || start.Position > head.Position {
		return nil, cursorExpired()
	}
	stream.reader.Position = start.Position
	return stream, nil
}

func cursorExpired() *models.Error {
	return models.Errorf(models.CursorExpired, "after", "after is a cursor from another database, or from before a restore; subscribe without it")
}

func (c *ClickStream) setFilter(caller Caller, filter models.ClickFilter) *models.Error {
	if len(filter.LinkIDs) > models.MaxBatchSize {
		return invalidf("linkIds", "has %d ids; the limit is %d", len(filter.LinkIDs), models.MaxBatchSize)
	}
	c.scan = store.ClickScan{WorkspaceID: caller.workspaceID, OnlyPeople: !filter.IncludeBots}
	for _, id := range filter.LinkIDs {
		c.scan.LinkIDs = append(c.scan.LinkIDs, parseID(id))
	}
	slices.Sort(c.scan.LinkIDs)
	tags, fault := checkTags("tags", filter.Tags)
	c.tagKeys = tagKeys(tags)
	return fault
}

// Wait returns when the log has more for Read.
func (c *ClickStream) Wait(ctx context.Context) error {
	if c.metOutage {
		feed.Pause(ctx)
	}
	for {
		state := c.service.config.Monitor.State()
		if state.Rewinds != c.reader.Rewinds {
			return cursorExpired()
		}
		if c.head = state.Clicks.Position; c.head > c.reader.Position {
			return ctx.Err()
		}
		select {
		case <-state.Changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Read returns the next clicks, which subscribers share and must not change.
// It returns none if the filter keeps none of a page, or if the database is away.
func (c *ClickStream) Read(ctx context.Context) ([]*models.ClickEdge, error) {
	page, isShared, err := c.service.clickPages.Next(ctx, c.reader, c.head)
	if err == nil && !isShared {
		page, err = c.catchUp(ctx)
	}
	if c.metOutage = err != nil && models.AsError(err).Code == models.Unavailable; c.metOutage {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var edges []*models.ClickEdge
	for _, event := range page.Events {
		if event.position > c.reader.Position && c.wants(event) {
			edges = append(edges, event.edge)
		}
	}
	c.reader.Position = page.Through
	return edges, nil
}

func (c *ClickStream) wants(event *clickEvent) bool {
	if event.link.workspaceID != c.scan.WorkspaceID || c.scan.OnlyPeople && event.edge.Node.IsBot {
		return false
	}
	if _, listed := slices.BinarySearch(c.scan.LinkIDs, event.link.id); len(c.scan.LinkIDs) > 0 && !listed {
		return false
	}
	return len(c.tagKeys) == 0 || slices.ContainsFunc(event.link.tagKeys, func(key string) bool { return slices.Contains(c.tagKeys, key) })
}

func (c *ClickStream) catchUp(ctx context.Context) (feed.Page[*clickEvent], error) {
	select {
	case c.service.catchUpTurns <- struct{}{}:
		defer func() { <-c.service.catchUpTurns }()
	case <-ctx.Done():
		return feed.Page[*clickEvent]{}, ctx.Err()
	}
	scan := c.scan
	scan.After, scan.Through = c.reader.Position, c.head
	return c.service.loadClicks(ctx, scan)
}
