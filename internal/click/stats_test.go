package click

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// march returns a time in March 2024, in UTC.
func march(day, hour, minute int) *time.Time {
	return new(time.Date(2024, time.March, day, hour, minute, 0, 0, time.UTC))
}

func TestARangeThatEndsBeforeItStartsIsRefused(t *testing.T) {
	noon := march(1, 12, 0)
	if CheckRange(noon, march(1, 11, 59)) == nil {
		t.Error("a range that goes backwards was accepted")
	}
	for _, ends := range [][2]*time.Time{{noon, noon}, {noon, nil}, {nil, noon}} {
		if invalid := CheckRange(ends[0], ends[1]); invalid != nil {
			t.Errorf("%v: %v", ends, invalid)
		}
	}
}

func TestARangeThatNeedsExpiredClicksIsChangedWithANotice(t *testing.T) {
	keptFrom := march(10, 0, 0)
	type ends = [2]*time.Time

	for name, c := range map[string]struct {
		asked       ends
		isDrillDown bool
		// want is zero if the range stays as it is.
		want ends
	}{
		"all is kept":     {asked: ends{march(10, 0, 0), march(11, 9, 30)}},
		"whole days":      {asked: ends{march(2, 0, 0), march(5, 0, 0)}},
		"an open range":   {},
		"an empty range":  {asked: ends{march(2, 9, 0), march(2, 9, 0)}},
		"an early start":  {asked: ends{march(2, 9, 0), march(11, 9, 0)}, want: ends{march(2, 0, 0), march(11, 9, 0)}},
		"both ends early": {asked: ends{march(2, 9, 0), march(4, 9, 0)}, want: ends{march(2, 0, 0), march(5, 0, 0)}},
		"a drill-down":    {isDrillDown: true, want: ends{keptFrom, nil}},
		"a drill-down into expired days alone": {
			asked:       ends{march(2, 0, 0), march(5, 0, 0)},
			isDrillDown: true,
			want:        ends{march(5, 0, 0), march(5, 0, 0)},
		},
	} {
		stats := &Stats{From: c.asked[0], To: c.asked[1]}
		stats.fitToRetention(keptFrom.UnixMicro(), c.isDrillDown)

		want := c.want
		wantsNotice := want != ends{}
		if !wantsNotice {
			want = c.asked
		}
		if got := (ends{stats.From, stats.To}); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
		if hasNotice := stats.Notice != nil; hasNotice != wantsNotice {
			t.Errorf("%s: got the notice %q", name, api.ValueOf(stats.Notice))
		}
	}
}

func TestATimeSeriesHasEveryBucketOfItsRangeInTheZoneAskedFor(t *testing.T) {
	clicks := []clickdata.QuarterCount{
		{Start: march(1, 18, 0).UnixMicro(), Clicks: 1},
		{Start: march(1, 18, 15).UnixMicro(), Clicks: 2},
	}

	for name, c := range map[string]struct {
		stats    Stats
		quarters []clickdata.QuarterCount
		zone     string
		want     []int64
	}{
		"a closed range": {Stats{From: march(1, 0, 0), To: march(3, 0, 0)}, clicks, "UTC", []int64{3, 0}},
		"an open range":  {Stats{readAt: *march(3, 1, 0)}, clicks, "UTC", []int64{3, 0, 0}},
		"no clicks":      {Stats{readAt: *march(3, 1, 0)}, nil, "UTC", nil},
		// Its midnight is at 18:15 in UTC.
		"a zone with an odd offset":         {Stats{To: march(2, 0, 0)}, clicks, "Asia/Kathmandu", []int64{1, 2}},
		"clicks from a clock that is ahead": {Stats{readAt: *march(1, 0, 0)}, clicks, "UTC", []int64{3}},
	} {
		c.stats.report = &clickdata.Report{Quarters: c.quarters}
		buckets, err := c.stats.Timeseries(models.IntervalDay, c.zone)
		check(t, err)

		got := api.Map(buckets, func(bucket *models.Bucket) int64 { return bucket.Clicks })
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestATimeSeriesThatCannotBeMadeIsRefused(t *testing.T) {
	stats := &Stats{From: new(time.Unix(0, 0)), To: march(1, 0, 0), report: &clickdata.Report{}}

	_, err := stats.Timeseries("YEAR", "UTC")
	wantError(t, err, models.Invalid, "interval must be")
	_, err = stats.Timeseries(models.IntervalMonth, "Mars/Olympus")
	wantError(t, err, models.Invalid, "timeZone")
	_, err = stats.Timeseries(models.IntervalHour, "UTC")
	wantError(t, err, models.Invalid, "too many buckets")
}

func TestStatisticsAreTheSameBeforeAndAfterTheClicksAreSealed(t *testing.T) {
	f := newFixture(t)
	sale := f.newLink(models.LinkSettings{}, "Spring")
	other := f.newLink(models.LinkSettings{})
	f.ingest(
		visit{link: sale, at: march(1, 9, 0), traits: clickdata.Traits{clickdata.Country: "DE"}},
		visit{
			link:   sale,
			at:     march(1, 9, 7),
			traits: clickdata.Traits{clickdata.Country: "FR", clickdata.Channel: "qr"},
		},
		visit{link: sale, at: march(2, 9, 0), isBot: true},
		visit{link: other, at: march(2, 9, 0), traits: clickdata.Traits{clickdata.Country: "DE"}},
		visit{link: other, at: march(20, 9, 0)},
	)

	cases := map[string]struct {
		input StatsInput
		want  string
	}{
		"all": {StatsInput{}, "4 clicks, 1 bots, 3 visitors, 1 scans, DE 2, FR 1, unknown 1"},
		"with bots": {
			StatsInput{Filter: &models.ClickFilter{IncludeBots: true}},
			"5 clicks, 1 bots, 4 visitors, 1 scans, DE 2, unknown 2, FR 1",
		},
		"a range that cuts a quarter hour": {
			StatsInput{From: march(1, 9, 5), To: march(20, 9, 0)},
			"2 clicks, 1 bots, 1 visitors, 1 scans, DE 1, FR 1",
		},
		"a tag in a part of a day": {
			StatsInput{Filter: &models.ClickFilter{Tags: []string{"spring"}}, To: march(1, 9, 5)},
			"1 clicks, 0 bots, 1 visitors, 0 scans, DE 1",
		},
		"a drill-down": {
			StatsInput{Filter: &models.ClickFilter{Dimensions: dimension(models.ByCountry, new("de"), nil)}},
			"3 clicks, 1 bots, 3 visitors, 0 scans, DE 2, unknown 1",
		},
	}
	for _, stage := range []string{"in the head", "sealed"} {
		for name, c := range cases {
			if got := f.describeStats(c.input); got != c.want {
				t.Errorf("%s, %s: got %q, want %q", name, stage, got, c.want)
			}
		}
		f.seal()
	}
}

func TestAnErasedLinksClicksLeaveTheStatisticsWhereverTheyAreStored(t *testing.T) {
	for name, prepare := range map[string]func(*fixture){
		"in the head": func(*fixture) {},
		"sealed":      (*fixture).seal,
		"partly expired": func(f *fixture) {
			f.seal()
			check(f.t, f.db.Store.KeepClicksFrom(f.t.Context(), *march(10, 0, 0)))
			_, err := f.db.Store.ExpireClicks(f.t.Context())
			check(f.t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			erased := f.newLink(models.LinkSettings{})
			kept := f.newLink(models.LinkSettings{})
			f.ingest(
				visit{link: erased, at: march(1, 9, 0), traits: clickdata.Traits{clickdata.Country: "FR"}},
				visit{link: kept, at: march(1, 9, 0), traits: clickdata.Traits{clickdata.Country: "DE"}},
				visit{link: erased, at: march(20, 9, 0), traits: clickdata.Traits{clickdata.Country: "DE"}},
				visit{link: erased, at: march(20, 9, 1), isBot: true},
				visit{link: kept, at: march(20, 9, 2), traits: clickdata.Traits{clickdata.Country: "DE"}},
			)
			prepare(f)
			f.erase(erased)

			const both = "2 clicks, 0 bots, 2 visitors, 0 scans, DE 2"
			const last = "1 clicks, 0 bots, 1 visitors, 0 scans, DE 1"
			for periods, c := range map[string]struct {
				input StatsInput
				want  string
			}{
				"all time":      {StatsInput{}, both},
				"days":          {StatsInput{From: march(1, 0, 0), To: march(2, 0, 0)}, last},
				"three hours":   {StatsInput{From: march(20, 9, 0), To: march(20, 12, 0)}, last},
				"quarter hours": {StatsInput{From: march(20, 9, 0), To: march(20, 9, 15)}, last},
				"single clicks": {StatsInput{From: march(20, 9, 0), To: march(20, 9, 5)}, last},
			} {
				if got := f.describeStats(c.input); got != c.want {
					t.Errorf("from %s: got %q, want %q", periods, got, c.want)
				}
			}
		})
	}
}

// erase erases a link, and then does all that the background would do for its clicks.
func (f *fixture) erase(linkID int64) {
	f.t.Helper()
	ctx := f.t.Context()
	_, err := f.links.DeleteLink(ctx, f.caller, link.LinkRefInput{ID: api.FormatID(linkID)})
	check(f.t, err)
	_, err = f.links.EmptyTrash(ctx, f.caller, link.EmptyTrashInput{})
	check(f.t, err)

	check(f.t, f.db.Store.EraseClicks(ctx, store.DefaultWorkspace))
}

// describeStats writes the totals and the breakdown by country.
func (f *fixture) describeStats(input StatsInput) string {
	f.t.Helper()
	input.Breakdowns = map[models.Dimension]int{models.ByCountry: 10}
	stats, err := f.Stats(f.t.Context(), f.caller, input)
	check(f.t, err)
	rows, err := stats.Breakdown(models.ByCountry, 10)
	check(f.t, err)

	text := fmt.Sprintf("%d clicks, %d bots, %d visitors, %d scans",
		stats.Clicks, stats.BotClicks, stats.Visitors, stats.Scans)
	for _, row := range rows {
		value := "unknown"
		if row.Value != nil {
			value = *row.Value
		}
		text += fmt.Sprintf(", %s %d", value, row.Clicks)
	}
	return text
}
