package click

import (
	"slices"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/click/calendar"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

var intervals = []models.Interval{models.IntervalHour, models.IntervalDay, models.IntervalWeek, models.IntervalMonth}

// Timeseries cuts the range into buckets by the clocks of a zone, and includes those without clicks.
// The input must have had WithSeries.
func (s *Stats) Timeseries(interval models.Interval, timeZone string) ([]*models.Bucket, error) {
	if !slices.Contains(intervals, interval) {
		return nil, api.Invalidf("interval", "must be HOUR, DAY, WEEK or MONTH")
	}
	zone, err := calendar.Zone(timeZone)
	if err != nil {
		return nil, api.Invalidf("timeZone", "%.64q %s", timeZone, err)
	}

	quarters := s.report.Quarters
	to := s.seriesEnd(quarters)
	from := s.seriesStart(quarters, to)
	starts, fits := calendar.Starts(interval, zone, from, to, models.MaxBuckets)
	if !fits {
		return nil, api.Invalidf("interval",
			"%s cuts this range into too many buckets; the limit is %d. Ask for a longer interval or a shorter range",
			interval, models.MaxBuckets)
	}

	// Every bucket starts on a quarter hour, so each quarter hour belongs to one of them.
	buckets := make([]*models.Bucket, len(starts))
	for i, start := range starts {
		bucket := &models.Bucket{Start: start}
		isLast := i == len(starts)-1
		for len(quarters) > 0 && (isLast || quarters[0].Start < starts[i+1].UnixMicro()) {
			bucket.Clicks += quarters[0].Clicks
			quarters = quarters[1:]
		}
		buckets[i] = bucket
	}
	return buckets, nil
}

// seriesStart returns the start of the range, given the sorted quarter hours that have clicks.
// An open range starts with its first click. Without clicks it starts at its end, and so has no buckets.
func (s *Stats) seriesStart(quarters []clickdata.QuarterCount, end time.Time) time.Time {
	switch {
	case s.From != nil:
		return *s.From
	case len(quarters) > 0:
		return time.UnixMicro(quarters[0].Start)
	default:
		return end
	}
}

// seriesEnd returns the end of the range, given the sorted quarter hours that have clicks.
// An open range ends when it was read.
func (s *Stats) seriesEnd(quarters []clickdata.QuarterCount) time.Time {
	if s.To != nil {
		return *s.To
	}
	if len(quarters) == 0 {
		return s.readAt
	}

	// Another replica's clock can be ahead of this one's. Its clicks must still get a bucket.
	pastLastQuarter := time.UnixMicro(quarters[len(quarters)-1].Start + 1)
	pastStart := api.ValueOf(s.From).Add(time.Nanosecond)
	return slices.MaxFunc([]time.Time{s.readAt, pastLastQuarter, pastStart}, time.Time.Compare)
}
