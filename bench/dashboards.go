package main

import (
	"context"
	"fmt"
	"io"
	"time"
)

// dashboardFields are those of a dashboard: totals, a series by day and four breakdowns.
const dashboardFields = `
	clicks visitors botClicks
	days: timeseries(interval: DAY, timeZone: "` + historyZone + `") { clicks }
	links: breakdown(by: LINK) { value clicks link { shortUrl title } }
	countries: breakdown(by: COUNTRY) { value clicks }
	referrers: breakdown(by: REFERRER) { value clicks }
	devices: breakdown(by: DEVICE) { value clicks }`

// question is what a dashboard is asked for, in the words of both GraphQL and SQL.
type question struct {
	name string
	// filter has the fields of a ClickFilter, and condition says the same for DuckDB.
	filter    string
	condition string
	// margin is cut from both ends of the last 30 days.
	margin time.Duration
}

var (
	everyClick = question{name: "no filter", condition: "true"}
	// No sum that is stored covers this range, since each of its ends cuts a quarter of an hour in half.
	raggedRange = question{name: "a range that ends on no quarter hour", condition: "true", margin: 450 * time.Second}
)

func (q question) from() time.Time { return clicksEndAt.Add(q.margin - 30*day) }
func (q question) to() time.Time   { return clicksEndAt.Add(-q.margin) }

func (q question) document() string {
	return fmt.Sprintf(`{ stats(from: %q, to: %q, filter: {%s}) { %s } }`,
		q.from().Format(time.RFC3339), q.to().Format(time.RFC3339), q.filter, dashboardFields)
}

func byTag(name, tag string) question {
	return question{
		name:      name,
		filter:    fmt.Sprintf(`tags: [%q]`, tag),
		condition: fmt.Sprintf(`link_id IN (SELECT link_id FROM tagged WHERE tag = '%s')`, tag),
	}
}

func byLink(name string, link linkName) question {
	return question{
		name:      name,
		filter:    fmt.Sprintf(`linkIds: ["%d"]`, link.ID),
		condition: fmt.Sprintf(`link_id = %d`, link.ID),
	}
}

func (in *instance) byQuietLink() question { return byLink("a quiet link", in.links[len(in.links)-1]) }

// filters are the questions that are put to both Waypost and DuckDB.
func (in *instance) filters() []question {
	return []question{
		{
			name:      "the commonest country",
			filter:    `dimensions: [{dimension: COUNTRY, values: ["US"]}]`,
			condition: `country = 'US'`,
		},
		{
			name:      "the commonest device, which half of the clicks have",
			filter:    `dimensions: [{dimension: DEVICE, values: ["mobile"]}]`,
			condition: `device = 'mobile'`,
		},
		{
			name:      "a rare city",
			filter:    `dimensions: [{dimension: CITY, values: ["City 4000"]}]`,
			condition: `city = 'City 4000'`,
		},
		{
			name:      "a country and a browser",
			filter:    `dimensions: [{dimension: COUNTRY, values: ["DE"]}, {dimension: BROWSER, values: ["Safari"]}]`,
			condition: `country = 'DE' AND browser = 'Safari'`,
		},
		byLink("the busiest link", in.links[0]),
		in.byQuietLink(),
		byTag("a tag on 20 links", rareTag),
		byTag("a tag on a third of the links", commonTag),
		byTag("a tag on every link", campaignTag),
		raggedRange,
	}
}

func (in *instance) dashboardCaller(ctx context.Context, q question, calls int) *contender {
	return in.api.caller(ctx, q.name, q.document(), calls)
}

// measureDashboards times dashboards against DuckDB, at two sizes, and by a tag on very many links.
func (b *benchmark) measureDashboards(ctx context.Context) error {
	usual, large, err := b.bothSizes(ctx, popularShape)
	if err != nil {
		return err
	}
	if err := b.compareWithDuckDB(ctx, large); err != nil {
		return err
	}

	sizes := count(large.set.clicks) + " clicks against " + count(usual.set.clicks)
	unfiltered := func(*instance) question { return everyClick }
	for _, ask := range []func(*instance) question{unfiltered, (*instance).byQuietLink} {
		onUsual := usual.dashboardCaller(ctx, ask(usual), callsPerRound)
		onLarge := large.dashboardCaller(ctx, ask(large), callsPerRound)
		if err := interleave(b.rounds, onUsual, onLarge); err != nil {
			return err
		}
		b.report.add(timeRow("Dashboard, "+onLarge.label+": "+sizes, onLarge, onUsual, atMost(2)))
	}

	return b.measureCampaignTag(ctx)
}

// compareWithDuckDB restarts an instance, so that its first answer also shows what a cold cache costs.
func (b *benchmark) compareWithDuckDB(ctx context.Context, server *instance) error {
	duck, err := b.startDuckDB(ctx, server)
	if err != nil {
		return err
	}
	if _, err := duck.fastestCaller(ctx, server, everyClick); err != nil {
		return err
	}

	server.stop()
	if err := b.serveAndSettle(ctx, server); err != nil {
		return err
	}
	first := server.dashboardCaller(ctx, server.filters()[0], 1)
	if err := first.runRound(); err != nil {
		return err
	}

	for i, q := range server.filters() {
		rival, err := duck.fastestCaller(ctx, server, q)
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		waypost := server.dashboardCaller(ctx, q, 1)
		if err := interleave(b.rounds, waypost, rival); err != nil {
			return err
		}

		figure := "Dashboard over " + count(server.set.clicks) + " clicks against DuckDB: " + q.name
		b.report.add(timeRow(figure, waypost, rival, atMost(1)))
		if i == 0 {
			b.report.add(timeRow("The same as the first call after a restart", first, rival, target{}))
		}
	}
	return nil
}

// measureCampaignTag compares what is asked by a tag on every link of a campaign with what is asked of its workspace.
func (b *benchmark) measureCampaignTag(ctx context.Context) error {
	usual, large, err := b.bothSizes(ctx, campaignShape)
	if err != nil {
		return err
	}
	tagged := byTag("a tag", campaignTag)
	clickLog := func(q question) *contender {
		document := `{ clicks(filter: {` + q.filter + `}) { nodes { ` + clickFields + ` } } }`
		return large.api.caller(ctx, "the click log", document, callsPerRound)
	}
	export := func(server *instance, args ...string) *contender {
		return repeat("the export", 1, func() error {
			_, err := runCommand(b.command(ctx, server, io.Discard, append([]string{"export", "--clicks"}, args...)...))
			return err
		})
	}

	wholeDashboard := large.dashboardCaller(ctx, everyClick, 1)
	taggedDashboard := large.dashboardCaller(ctx, tagged, 1)
	wholeLog := clickLog(everyClick)
	taggedLog := clickLog(tagged)
	if err := interleave(b.rounds, wholeDashboard, taggedDashboard, wholeLog, taggedLog); err != nil {
		return err
	}
	byTheTag := " by a tag on " + count(large.set.links) + " links, against "
	b.report.add(
		timeRow("Dashboard"+byTheTag+"the workspace's", taggedDashboard, wholeDashboard, atMost(3)),
		timeRow("Click log"+byTheTag+"the workspace's", taggedLog, wholeLog, atMost(3)),
	)

	wholeExport := export(large)
	taggedExport := export(large, "--tag", campaignTag)
	usualExport := export(usual, "--tag", campaignTag)
	if err := interleave(1, wholeExport, taggedExport, usualExport); err != nil {
		return err
	}
	b.report.add(
		timeRow("Export of clicks"+byTheTag+"the workspace's", taggedExport, wholeExport, atMost(2)),
		timeRow("The same, against a tenth of the links and clicks", taggedExport, usualExport, atMost(maxProportion)),
	)
	return nil
}
