package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// dashboard is the answer to dashboardFields.
type dashboard struct {
	Clicks    int64
	Visitors  int64
	BotClicks int64
	Days      []dashboardRow
	Links     []dashboardRow
	Countries []dashboardRow
	Referrers []dashboardRow
	Devices   []dashboardRow
}

type dashboardRow struct {
	Value  string
	Clicks int64
}

// lines writes a dashboard as DuckDB's queries print it.
func (d dashboard) lines() []string {
	lines := []string{fmt.Sprintf("%d,%d,%d", d.Clicks, d.Visitors, d.BotClicks)}
	for index, day := range d.Days {
		if day.Clicks > 0 {
			lines = append(lines, fmt.Sprintf("%d,%d", index, day.Clicks))
		}
	}
	for _, row := range slices.Concat(d.Links, d.Countries, d.Referrers, d.Devices) {
		lines = append(lines, fmt.Sprintf("%s,%d", row.Value, row.Clicks))
	}
	return lines
}

// fastestCaller returns a contender that asks DuckDB in whichever way is fastest for a question. It fails unless every
// way gives the same answer as an instance does.
func (d *duckDB) fastestCaller(ctx context.Context, server *instance, q question) (*contender, error) {
	data, err := decode[struct{ Stats dashboard }](ctx, server.api, q.document())
	if err != nil {
		return nil, err
	}
	want := data.Stats.lines()

	var ways []*contender
	for _, statement := range q.statements() {
		ways = append(ways, repeat("DuckDB", 1, func() error {
			got, err := d.query(statement)
			if err == nil && !slices.Equal(got, want) {
				return fmt.Errorf("the server answers %q, but DuckDB %q", want, got)
			}
			return err
		}))
	}
	if err := interleave(1, ways...); err != nil {
		return nil, err
	}
	return slices.MaxFunc(ways, byRate), nil
}

// matchingSQL takes the start of the first day in microseconds, the two ends of the range, and a condition.
// It finds the day by arithmetic, which is far quicker in DuckDB than a time zone is.
const matchingSQL = `
	SELECT ((epoch_us(clicked_at) - %d) // 86400000000)::UTINYINT AS day,
		link_id, country, referrer, device, is_bot, is_first
	FROM clicks WHERE clicked_at >= '%s' AND clicked_at < '%s' AND %s`

// separateSQL groups the matching clicks once for each part of the dashboard. It takes whether they are materialized,
// and the query for them.
const separateSQL = `
	WITH matching AS %s (%s),
	days AS MATERIALIZED (
		SELECT day,
			count_if(NOT is_bot) AS people, count_if(is_first AND NOT is_bot) AS firsts, count_if(is_bot) AS bots
		FROM matching GROUP BY day),
	sums AS (
		SELECT 1 AS part, day, day::VARCHAR AS value, people FROM days
		UNION ALL (
			SELECT 2, NULL, link_id::VARCHAR, count(*) AS n FROM matching WHERE NOT is_bot
			GROUP BY link_id ORDER BY n DESC, link_id LIMIT 10)
		UNION ALL SELECT 3, NULL, country, count(*) FROM matching WHERE NOT is_bot GROUP BY country
		UNION ALL SELECT 4, NULL, referrer, count(*) FROM matching WHERE NOT is_bot GROUP BY referrer
		UNION ALL SELECT 5, NULL, device, count(*) FROM matching WHERE NOT is_bot GROUP BY device)`

// groupingSetsSQL makes all groups in one pass. It takes the query for the matching clicks.
const groupingSetsSQL = `
	WITH sums AS MATERIALIZED (
		SELECT
			CASE grouping(day, link_id, country, referrer, device)
				WHEN 15 THEN 1 WHEN 23 THEN 2 WHEN 27 THEN 3 WHEN 29 THEN 4 ELSE 5 END AS part,
			day,
			coalesce(day::VARCHAR, link_id::VARCHAR, country, referrer, device) AS value,
			count_if(NOT is_bot) AS people, count_if(is_first AND NOT is_bot) AS firsts, count_if(is_bot) AS bots
		FROM (%s) GROUP BY GROUPING SETS (day, link_id, country, referrer, device)),
	days AS (FROM sums WHERE part = 1)`

// linesSQL prints the dashboard from days and sums, as dashboard.lines does.
const linesSQL = `
	SELECT line FROM (
		SELECT 0 AS part, 0 AS place,
			concat_ws(',', coalesce(sum(people), 0), coalesce(sum(firsts), 0), coalesce(sum(bots), 0)) AS line
		FROM days
		UNION ALL
		SELECT part, row_number() OVER (PARTITION BY part ORDER BY day, people DESC, value NULLS FIRST) AS place,
			concat(value, ',', people)
		FROM sums WHERE people > 0 QUALIFY part = 1 OR place <= 10)
	ORDER BY part, place`

// statements returns the ways to ask DuckDB for a dashboard. Which is the fastest depends on how many clicks match.
func (q question) statements() []string {
	matching := fmt.Sprintf(matchingSQL,
		everyClick.from().UnixMicro(), q.from().Format(time.DateTime), q.to().Format(time.DateTime), q.condition)
	return []string{
		fmt.Sprintf(separateSQL, "MATERIALIZED", matching) + linesSQL,
		fmt.Sprintf(separateSQL, "NOT MATERIALIZED", matching) + linesSQL,
		fmt.Sprintf(groupingSetsSQL, matching) + linesSQL,
	}
}
