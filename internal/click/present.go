package click

import (
	"slices"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// ClickID returns a click's public id.
func (s *Service) ClickID(click *clickdata.Click) string {
	return s.db.Sealer.ClickID(click.Position, click.SegmentID, click.SegmentOffset)
}

// Present returns a click as the API shows it. The result points into click, which must not change afterwards.
func (s *Service) Present(click *clickdata.Click, link *models.Link) *models.Click {
	trait := func(facet clickdata.Facet) *string {
		if click.Traits[facet] == "" {
			return nil
		}
		return &click.Traits[facet]
	}
	return &models.Click{
		ID:          s.ClickID(click),
		At:          click.At(),
		Link:        link,
		IsBot:       click.IsBot,
		Referrer:    trait(clickdata.Referrer),
		Country:     trait(clickdata.Country),
		City:        trait(clickdata.City),
		Device:      trait(clickdata.Device),
		Browser:     trait(clickdata.Browser),
		OS:          trait(clickdata.OS),
		Language:    trait(clickdata.Language),
		UTMSource:   trait(clickdata.UTMSource),
		UTMMedium:   trait(clickdata.UTMMedium),
		UTMCampaign: trait(clickdata.UTMCampaign),
		Rule:        trait(clickdata.Rule),
		Variant:     trait(clickdata.Variant),
		IsScan:      click.Traits[clickdata.Channel] == models.ChannelQR,
	}
}

// clickEdge returns a click with its cursor in an epoch of the log.
func (s *Service) clickEdge(click *clickdata.Click, link *models.Link, epoch int64) *models.ClickEdge {
	return &models.ClickEdge{Cursor: s.clickCursor(click, epoch), Node: s.Present(click, link)}
}

func (s *Service) clickCursor(click *clickdata.Click, epoch int64) string {
	place := cursor.Place{Epoch: epoch, Position: click.Position, Mark: api.ClickMark(click)}
	return s.db.Sealer.Encode(cursor.ClickLog, place)
}

// edgeBytes is roughly the memory of a click's edge, without its link.
func edgeBytes(click *clickdata.Click) int {
	const withoutTraits = 500
	size := withoutTraits
	for _, value := range &click.Traits {
		size += len(value)
	}
	return size
}

// LinkIDsOf lists the ids of the clicks' links, in order and each once.
func LinkIDsOf(clicks []*clickdata.Click) []int64 {
	ids := make([]int64, len(clicks))
	for i, click := range clicks {
		ids[i] = click.LinkID
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
