package service

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/waypost/waypost/internal/caseless"
	"github.com/waypost/waypost/internal/cursor"
	"github.com/waypost/waypost/internal/feed"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

const (
	clickPageSize = 250
	// clickPageSpan bounds the rows that one query reads for a filter that few clicks match.
	clickPageSpan = 50_000
	// clickPageBytes ends a page early when its links are unusually large.
	clickPageBytes = 128 << 10
	eventBytes     = 300
)

// clickEvent is a click that is ready to send. Subscribers share it, so nothing may change it.
type clickEvent struct {
	position int64
	link     *clickedLink
	edge     *models.ClickEdge
}

type clickedLink struct {
	id, workspaceID int64
	tagKeys         []string
	model           *models.Link
}

func (s *Service) loadSharedClicks(after, through int64) (feed.Page[*clickEvent], error) {
	// Many subscribers wait for this page, so no one subscriber's context may end it.
	return s.loadClicks(context.Background(), store.ClickScan{After: after, Through: through})
}

// loadClicks reads the next page of a scan. It reads the links last, so that their counts include the clicks.
func (s *Service) loadClicks(ctx context.Context, scan store.ClickScan) (feed.Page[*clickEvent], error) {
	scan.Through, scan.Limit = min(scan.Through, scan.After+clickPageSpan), clickPageSize
	var clicks []store.Click
	var links map[int64]*store.Link
	err := s.withDatabase(ctx, func(ctx context.Context) (err error) {
		if clicks, err = s.config.Store.ScanClicks(ctx, scan); err != nil {
			return err
		}
		linkIDs := map[int64]bool{}
		for _, click := range clicks {
			linkIDs[click.LinkID] = true
		}
		links, err = s.config.Store.LinksByID(ctx, slices.Collect(maps.Keys(linkIDs)))
		return err
	})
	if err != nil {
		return feed.Page[*clickEvent]{}, err
	}
	return s.clickPage(scan, clicks, links), nil
}

func (s *Service) clickPage(scan store.ClickScan, clicks []store.Click, links map[int64]*store.Link) feed.Page[*clickEvent] {
	page := feed.Page[*clickEvent]{After: scan.After, Through: scan.Through}
	epoch := s.config.Monitor.State().Clicks.Epoch
	presented := make(map[int64]*clickedLink, len(links))
	for i, click := range clicks {
		// A link is missing only if a restore took it away while its clicks waited in a journal.
		if link := links[click.LinkID]; link != nil {
			if presented[link.ID] == nil {
				presented[link.ID] = s.presentClicked(link)
				page.Bytes += linkBytes(link)
			}
			page.Events = append(page.Events, newClickEvent(click, presented[link.ID], epoch))
			page.Bytes += eventBytes
		}
		if i+1 == scan.Limit || page.Bytes >= clickPageBytes {
			page.Through = click.Position
			break
		}
	}
	return page
}

func (s *Service) presentClicked(link *store.Link) *clickedLink {
	clicked := &clickedLink{id: link.ID, workspaceID: link.WorkspaceID, model: s.present(link)}
	for _, name := range link.TagNames {
		clicked.tagKeys = append(clicked.tagKeys, caseless.Key(name))
	}
	return clicked
}

func linkBytes(link *store.Link) int {
	size := eventBytes + len(link.DestinationURL) + len(valueOf(link.Title))
	for _, name := range link.TagNames {
		size += 2 * len(name)
	}
	return size
}

func newClickEvent(click store.Click, link *clickedLink, epoch int64) *clickEvent {
	node := &models.Click{
		ID:    fmt.Sprintf("%016x%08x", click.SegmentID, click.SegmentOffset),
		At:    click.At.UTC(),
		Link:  link.model,
		IsBot: click.IsBot,
	}
	if click.ReferrerHost != "" {
		node.Referrer = &click.ReferrerHost
	}
	place := cursor.Click{Epoch: epoch, Position: click.Position}
	return &clickEvent{position: click.Position, link: link, edge: &models.ClickEdge{Cursor: place.Encode(), Node: node}}
}
