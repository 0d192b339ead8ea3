package click

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// quarterBytes is roughly the memory of one quarter hour in a report.
const quarterBytes = 16

// StatsInput names everything that will be asked of the Stats, so that it can all be read at one moment.
type StatsInput struct {
	Filter *models.ClickFilter
	From   *time.Time
	To     *time.Time
	// Breakdowns is the most rows that will be asked for, by dimension.
	Breakdowns map[models.Dimension]int
	// WithSeries is true if a time series will be asked for.
	WithSeries bool
	// WithCarried is true if CarriedClicks is wanted.
	WithCarried bool
}

// Stats is the clicks that match a filter in a range.
type Stats struct {
	// Clicks includes those of bots only if the filter does. BotClicks is counted either way.
	Clicks    int64
	BotClicks int64
	// Visitors counts each visitor once for each link and UTC day.
	Visitors int64
	// Scans is the part of Clicks that came from QR codes.
	Scans int64
	// CarriedClicks is the clicks that imports brought only as totals. It is 0 unless the input had WithCarried.
	CarriedClicks int64

	// From and To are the range that was counted. They differ from the input's only if a Notice says why.
	From   *time.Time
	To     *time.Time
	Notice *string
	// LiveCursor is the end of the click log when it was counted.
	LiveCursor string
	// Bytes is roughly the memory that the Stats hold.
	Bytes int

	report *clickdata.Report
	// links has those of the breakdown by link.
	links  map[int64]*models.Link
	readAt time.Time
}

// Stats counts the workspace's clicks that match a filter in a range.
func (s *Service) Stats(ctx context.Context, caller access.Caller, input StatsInput) (*Stats, error) {
	if err := caller.Needs(models.ScopeStatsRead); err != nil {
		return nil, err
	}
	filter, invalid := CheckFilter(caller, api.ValueOf(input.Filter))
	if invalid != nil {
		return nil, invalid
	}
	if invalid := CheckRange(input.From, input.To); invalid != nil {
		return nil, invalid
	}

	var stats *Stats
	err := s.ReadClicks(ctx, filter, func(ctx context.Context, snapshot *store.Snapshot) error {
		var err error
		stats, err = s.readStats(ctx, snapshot, filter, input)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := s.links.HideVariantRows(ctx, caller, filter, stats.report); err != nil {
		return nil, err
	}

	links, err := s.linksByID(ctx, topLinkIDs(stats.report))
	if err != nil {
		return nil, err
	}
	shownLinks, linkBytes := s.presentLinks(caller, links)
	stats.links = shownLinks
	stats.Bytes = linkBytes + quarterBytes*len(stats.report.Quarters)
	return stats, nil
}

// LinkStats counts the clicks of one link, in the trash or not. It fails if the workspace has no such link.
func (s *Service) LinkStats(ctx context.Context, caller access.Caller, id string, input StatsInput) (*Stats, error) {
	if err := caller.Needs(models.ScopeStatsRead); err != nil {
		return nil, err
	}
	found, err := s.links.OwnLink(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, api.NotFound("link")
	}

	filter := api.ValueOf(input.Filter)
	filter.LinkIDs = []string{id}
	input.Filter = &filter
	return s.Stats(ctx, caller, input)
}

// readStats reads all that a snapshot has of the Stats, which is all but their links.
func (s *Service) readStats(
	ctx context.Context,
	snapshot *store.Snapshot,
	filter store.ClickFilter,
	input StatsInput,
) (*Stats, error) {
	liveCursor, err := s.db.LiveCursor(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	stats := &Stats{From: input.From, To: input.To, LiveCursor: liveCursor, readAt: time.Now()}
	stats.fitToRetention(snapshot.KeptFrom, isDrillDown(filter))

	question := newQuestion(input, !filter.OnlyPeople)
	report, err := snapshot.Report(ctx, filter, clickdata.NewRange(stats.From, stats.To), question)
	if err != nil {
		return nil, err
	}
	stats.report = report
	stats.Clicks = report.Clicks.Total(question.WithBots)
	stats.BotClicks = report.Clicks.Bots
	stats.Visitors = report.Firsts.Total(question.WithBots)
	stats.Scans = countScans(report)

	if input.WithCarried {
		stats.CarriedClicks, err = snapshot.CarriedClicks(ctx, filter)
		if err != nil {
			return nil, err
		}
	}
	return stats, nil
}

// newQuestion says what a report must hold for an input.
// It passes over a dimension or a number of rows that is not valid, since Breakdown refuses those.
func newQuestion(input StatsInput, withBots bool) clickdata.Question {
	question := clickdata.Question{WithBots: withBots}
	for dimension, rows := range input.Breakdowns {
		if facet, ok := facets[dimension]; ok {
			question.Top[facet] = min(max(rows, 0), models.MaxPageSize)
		}
	}

	// Scans are always counted, and are one of the channel's two values.
	question.Top[clickdata.Channel] = 2
	if input.WithSeries {
		question.Top[clickdata.Quarter] = 1
	}
	return question
}

func countScans(report *clickdata.Report) int64 {
	for _, slice := range report.Top[clickdata.Channel] {
		if slice.Value == models.ChannelQR {
			return slice.Clicks
		}
	}
	return 0
}

func topLinkIDs(report *clickdata.Report) []int64 {
	var ids []int64
	for _, slice := range report.Top[clickdata.Link] {
		if slice.Value != "" {
			ids = append(ids, clickdata.Number(slice.Value))
		}
	}
	return ids
}

// fitToRetention changes a range that would need single clicks from before keptFrom, and says so in the Notice.
// Only the sums of whole UTC days are left of that time.
func (s *Stats) fitToRetention(keptFrom int64, isDrillDown bool) {
	asked := clickdata.NewRange(s.From, s.To)
	if asked.IsEmpty() || asked.From >= keptFrom {
		return
	}

	if isDrillDown {
		s.From = timeAt(min(keptFrom, asked.To))
		s.Notice = retentionNotice(keptFrom, "This filter needs them, so earlier clicks are not counted.")
		return
	}

	const widened = "Before then only whole UTC days can be counted, so the range was widened to them."
	days := asked.Outer(clickdata.Day)
	if days.From != asked.From {
		s.From = timeAt(days.From)
		s.Notice = retentionNotice(keptFrom, widened)
	}
	if asked.To < keptFrom && days.To != asked.To {
		s.To = timeAt(days.To)
		s.Notice = retentionNotice(keptFrom, widened)
	}
}

func retentionNotice(keptFrom int64, effect string) *string {
	day := timeAt(keptFrom).Format(time.DateOnly)
	return new(fmt.Sprintf("Single clicks are kept from %s (UTC). %s", day, effect))
}

func timeAt(unixMicro int64) *time.Time { return new(time.UnixMicro(unixMicro).UTC()) }

// Breakdown lists the values of a dimension that have the most clicks.
// It gives no more rows than the input's Breakdowns asked for.
func (s *Stats) Breakdown(by models.Dimension, first int) ([]*models.Slice, error) {
	facet, invalid := parseDimension("by", by)
	if invalid != nil {
		return nil, invalid
	}
	size, invalid := api.CheckPageSize("first", &first)
	if invalid != nil {
		return nil, invalid
	}

	top := s.report.Top[facet]
	rows := make([]*models.Slice, min(size, len(top)))
	for i := range rows {
		rows[i] = s.presentSlice(facet, top[i])
	}
	return rows, nil
}

func (s *Stats) presentSlice(facet clickdata.Facet, slice clickdata.Slice) *models.Slice {
	row := &models.Slice{Clicks: slice.Clicks}
	switch {
	case facet == clickdata.Channel:
		// Only a scan has its channel stored.
		row.Value = new(cmp.Or(slice.Value, models.ChannelLink))
	case slice.Value == "":
		// The unknown value stays nil.
	case facet == clickdata.Link:
		id := clickdata.Number(slice.Value)
		row.Value = new(api.FormatID(id))
		row.Link = s.links[id]
	default:
		row.Value = new(slice.Value)
	}
	return row
}
