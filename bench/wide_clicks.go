package main

import "strings"

const (
	clickFields = `id at isBot country city referrer device browser link { id shortUrl }`
	clickPage   = `pageInfo { endCursor } nodes { ` + clickFields + ` }`
	lastMonth   = `from: "${month}", to: "${end}"`
	onMobile    = `dimensions: [{dimension: DEVICE, values: ["mobile"]}]`
	inRareCity  = `dimensions: [{dimension: CITY, values: ["City 4000"]}]`
	nowhere     = `dimensions: [{dimension: COUNTRY, values: ["AQ"]}]`

	// allTimeFields are those of a dashboard that has no range.
	allTimeFields = `
		clicks visitors scans carriedClicks
		timeseries(interval: MONTH, timeZone: "Europe/Berlin") { clicks }
		links: breakdown(by: LINK) { clicks link { shortUrl } }
		countries: breakdown(by: COUNTRY) { value clicks }`
)

// everyBreakdown asks for the most rows of every dimension.
var everyBreakdown = func() string {
	const dimensions = `LINK COUNTRY CITY REFERRER DEVICE BROWSER OS LANGUAGE UTM_SOURCE UTM_MEDIUM UTM_CAMPAIGN
		RULE VARIANT CHANNEL`
	var fields strings.Builder
	for dimension := range strings.FieldsSeq(dimensions) {
		fields.WriteString(dimension + ": breakdown(by: " + dimension + ", first: 1000) { value clicks } ")
	}
	return fields.String()
}()

var clickCases = append(
	eachAlone(
		query(`stats`, allTimeFields),
		query(`stats(filter: {linkIds: ["${busy}"]})`, allTimeFields),
		query(`stats(filter: {linkIds: ["${quiet}"]})`, allTimeFields),
		query(`stats(filter: {tags: ["rare"]})`, allTimeFields),
		query(`stats(filter: {tags: ["campaign"]})`, allTimeFields),
		query(`stats(filter: {`+inRareCity+`})`, allTimeFields),
		query(`stats(filter: {`+onMobile+`})`, allTimeFields),
		query(`stats(`+lastMonth+`)`, dashboardFields),
		query(`stats(`+lastMonth+`, filter: {tags: ["common", "spring"], `+onMobile+`})`, dashboardFields),
		query(`everyBreakdown: stats(`+lastMonth+`)`, everyBreakdown),
		query(`hourly: stats(`+lastMonth+`)`, `timeseries(interval: HOUR, timeZone: "Europe/Berlin") { clicks }`),
		query(`stats(from: "${lastDay}", to: "${end}", filter: {includeBots: true})`, dashboardFields),

		query(`clicks`, clickPage),
		query(`clicks(orderBy: VISITED)`, clickPage),
		query(`clicks(to: "${midpoint}")`, clickPage),
		query(`clicks(filter: {linkIds: ["${quiet}"]})`, clickPage),
		query(`clicks(filter: {tags: ["rare"]})`, clickPage),
		query(`clicks(filter: {tags: ["campaign"]}, orderBy: VISITED)`, clickPage),
		query(`clicks(filter: {`+inRareCity+`}, orderBy: VISITED)`, clickPage),
		query(`clicks(filter: {`+nowhere+`})`, clickPage),
		query(`latestClickCursor`, ``),
		query(`clickRevision`, ``),

		request(`GET /v1/stats?interval=month&breakdown=link&breakdown=country`),
		request(`GET /v1/stats?from=${month}&to=${end}&country=DE&interval=day&breakdown=referrer`),
		request(`GET /v1/links/${busy}/stats?interval=month&breakdown=country`),

		command(`stats --by link,country --interval month`),
		command(`stats ${quietCode} --by country`),
		command(`stats --tag common --where country=DE --from ${month} --by city`),
	),
	inOrder(
		query(`clicks(first: 1000)`, clickPage).keeping("cursor", "endCursor"),
		query(`clicks(after: "${cursor}")`, clickPage),
		subscription(`clicks(after: "${cursor}")`, `node { `+clickFields+` }`, bulkSize),
		subscription(`clicks(after: "${cursor}", filter: {tags: ["campaign"]})`, `node { `+clickFields+` }`, bulkSize),
		command(`tail --json --after ${cursor}`).untilLine(bulkSize),
	),
	// The subscriber catches up through half of the log, for the few clicks of one link.
	inOrder(
		query(`clicks(first: 1, to: "${midpoint}")`, clickPage).keeping("cursor", "endCursor"),
		subscription(`clicks(after: "${cursor}", filter: {linkIds: ["${quiet}"]})`, `node { id }`, quietClicks/3),
	),
)

// exportCases leave out the whole exports of links and of clicks as CSV, which other sections time.
var exportCases = []wideCase{
	inOrder(request(`GET /v1/exports?tag=rare`)),
	inOrder(request(`GET /v1/exports?clicks=true&link_id=${quiet}`)),
	inOrder(request(`GET /v1/exports?clicks=true&city=City+4000`)).proportional(),
	inOrder(command(`export --tag batch --format json`)).proportional(),
	inOrder(command(`export --search webinar`)).proportional().on(campaignShape),
	inOrder(command(`export --clicks --from ${lastDay} --to ${end} --format json`)).proportional(),
	inOrder(command(`export --clicks --tag batch`)).proportional(),
	inOrder(command(`export --clicks --format parquet`)).proportional().on(historyShape),
}

var importCases = []wideCase{
	inOrder(request(`POST /v1/imports`).sending(`${newURLs}`)),
	inOrder(request(`POST /v1/imports?clicks=true`).sending(`${newClicks}`)),
	inOrder(command(`import --dry-run -`).sending(`${newURLs}`)),
	inOrder(command(`import -`).sending(`${newURLs}`)),
	inOrder(command(`import --clicks -`).sending(`${newClicks}`)),
}
