package click

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/internal/text/caseless"
	"github.com/waypost/waypost/models"
)

type (
	// clickEvent is a click that is ready to send. Subscribers share it.
	clickEvent = api.Event[*models.ClickEdge, clickFacts]
	streamPage = feed.Page[*clickEvent]
)

// clickFacts is what decides whether a subscriber gets a click, and in which form.
type clickFacts struct {
	click *clickdata.Click
	link  *clickedLink
	// withoutURLs is the edge for subscribers who may not see a guarded link's URLs. The first of them builds it.
	withoutURLs atomic.Pointer[models.ClickEdge]
}

// clickedLink is what the clicks of one link in one page share.
type clickedLink struct {
	shown   *models.Link
	tagKeys []string
	// epoch is that of the click log when the page was read.
	epoch int64
	// withoutURLs returns the link with its URLs left out. It is nil if the link has nothing to hide.
	withoutURLs func() *models.Link
}

// LatestClickCursor returns the cursor of the present end of the click log.
func (s *Service) LatestClickCursor(ctx context.Context, caller access.Caller) (string, error) {
	if err := caller.Needs(models.ScopeStatsRead); err != nil {
		return "", err
	}
	return s.db.LatestCursor(ctx, cursor.ClickLog)
}

// WatchClicks starts a stream of the clicks after a cursor, or without one of those from now on.
// Imported clicks are not part of it.
func (s *Service) WatchClicks(
	ctx context.Context,
	caller access.Caller,
	given *models.ClickFilter,
	after *string,
) (*api.Stream[*models.ClickEdge], error) {
	if err := caller.Needs(models.ScopeStatsRead); err != nil {
		return nil, err
	}
	filter, invalid := CheckFilter(caller, api.ValueOf(given))
	if invalid != nil {
		return nil, invalid
	}

	mayReadLinks := caller.Has(models.ScopeLinksRead)
	follower := api.Follower[*models.ClickEdge, clickFacts]{
		Log:    cursor.ClickLog,
		Shared: s.sharedPages,
		Load: func(ctx context.Context, after, through int64) (streamPage, error) {
			return s.loadStreamPage(ctx, filter, after, through)
		},
		Pick: func(event *clickEvent) (*models.ClickEdge, bool) {
			if !event.Facts.matches(&filter) {
				return nil, false
			}
			if mayReadLinks {
				return event.Edge, true
			}
			return s.edgeWithoutURLs(event), true
		},
	}
	return follower.Start(ctx, s.db, after)
}

// matches tests the click by all of a filter, with the tags that its link had when the page was read.
func (f *clickFacts) matches(filter *store.ClickFilter) bool {
	if !filter.Keeps(f.click) {
		return false
	}
	if len(filter.TagKeys) == 0 {
		return true
	}
	return slices.ContainsFunc(f.link.tagKeys, func(key string) bool { return slices.Contains(filter.TagKeys, key) })
}

// edgeWithoutURLs returns an event's edge for a subscriber who may not read links.
func (s *Service) edgeWithoutURLs(event *clickEvent) *models.ClickEdge {
	facts := &event.Facts
	if facts.link.withoutURLs == nil {
		return event.Edge
	}

	if facts.withoutURLs.Load() == nil {
		click := s.links.WithoutURLLabel(facts.click)
		edge := s.clickEdge(click, facts.link.withoutURLs(), facts.link.epoch)
		// If two subscribers build it at once, both get the first one's, so that they also share its JSON.
		facts.withoutURLs.CompareAndSwap(nil, edge)
	}
	return facts.withoutURLs.Load()
}

// loadStreamPage reads a page of a filter's clicks that starts after one position, and ends at or before another.
func (s *Service) loadStreamPage(
	ctx context.Context,
	filter store.ClickFilter,
	after, through int64,
) (streamPage, error) {
	filter.OnlyLive = true
	page := streamPage{After: after, Through: min(through, after+api.EventPageSpan)}

	var clicks []*clickdata.Click
	var epoch int64
	readClicks := func(ctx context.Context, snapshot *store.Snapshot) error {
		// A reader at the last expired position has missed nothing.
		if after < snapshot.ExpiredThrough {
			if err := checkNotExpired(ctx, snapshot, after); err != nil {
				return err
			}
		}
		var err error
		epoch = snapshot.Head.Epoch
		clicks, err = snapshot.ClicksAfter(ctx, filter, after, page.Through, api.EventPageSize)
		return err
	}

	// The links are read after the clicks, so that their counts include those.
	links, err := api.Query(ctx, s.db, func(ctx context.Context) (map[int64]*store.Link, error) {
		err := s.db.Store.ReadClicks(ctx, func(snapshot *store.Snapshot) error { return readClicks(ctx, snapshot) })
		if err != nil {
			return nil, err
		}
		return s.db.Store.LinksByID(ctx, LinkIDsOf(clicks))
	})
	if err != nil {
		return streamPage{}, err
	}

	s.addEvents(&page, clicks, links, epoch)
	return page, nil
}

// addEvents fills a page with the clicks' events. If the page gets full, it ends at the last click that it took.
func (s *Service) addEvents(page *streamPage, clicks []*clickdata.Click, links map[int64]*store.Link, epoch int64) {
	clickedLinks := make(map[int64]*clickedLink, len(links))
	for i, click := range clicks {
		// A link is missing if it was erased, or if a restore took it away while its clicks waited in a journal.
		stored := links[click.LinkID]
		if stored != nil {
			if clickedLinks[stored.ID] == nil {
				clickedLinks[stored.ID] = s.newClickedLink(stored, epoch)
				page.Bytes += link.LinkBytes(stored)
			}
			s.addEvent(page, click, clickedLinks[stored.ID])
		}

		if i+1 == api.EventPageSize || page.Bytes >= api.EventPageBytes {
			page.Through = click.Position
			return
		}
	}
}

func (s *Service) addEvent(page *streamPage, click *clickdata.Click, clicked *clickedLink) {
	page.Events = append(page.Events, &clickEvent{
		Position: click.Position,
		Edge:     s.clickEdge(click, clicked.shown, clicked.epoch),
		Facts:    clickFacts{click: click, link: clicked},
	})

	page.Bytes += edgeBytes(click)
	if clicked.withoutURLs != nil {
		// A page's size cannot change once it is shared, so it has room for the edge that may be built later.
		page.Bytes += edgeBytes(click)
	}
}

func (s *Service) newClickedLink(stored *store.Link, epoch int64) *clickedLink {
	clicked := &clickedLink{shown: s.links.Present(stored), epoch: epoch}
	for _, name := range stored.TagNames {
		clicked.tagKeys = append(clicked.tagKeys, caseless.Key(name))
	}
	if stored.Behaviour.IsGuarded() {
		clicked.withoutURLs = sync.OnceValue(func() *models.Link { return s.links.WithoutURLs(clicked.shown) })
	}
	return clicked
}
