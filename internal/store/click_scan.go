package store

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// clickColumns are the columns of the table clicks that come before its traits.
// readClick and appendClickRow go by their order.
const (
	clickColumns     = `position, at, workspace_id, link_id, segment_id, segment_offset, is_bot, is_first`
	clickColumnCount = 8
)

// Visitors choose referrers and UTM values, so a number of clicks bounds neither their size nor their rollups'.
// A chunk of clicks is therefore read in steps, and ends with the step in which its traits pass one of these sizes.
const (
	chunkStepPositions = 2500
	chunkTraitBytes    = 24 << 20
	chunkDistinctBytes = 2 << 20
)

// scanOrder says which clicks a scan with a limit keeps, and in which order they come.
type scanOrder int

const (
	// oldestFirst goes by position. A scan without a limit reads all its clicks in any order.
	oldestFirst scanOrder = iota
	// newestFirst goes back by position.
	newestFirst
	// latestVisitFirst goes back by the time of the visit, and then by position. It needs a limit.
	latestVisitFirst
)

// clickScan asks for rows of the click log.
type clickScan struct {
	// spans are the positions to read. They must be merged.
	spans clickdata.Spans
	// filter is applied without its tags.
	filter ClickFilter
	// times keeps all clicks if it is nil.
	times *clickdata.Range
	// before, unless it is nil, keeps the clicks that follow it in the order latestVisitFirst.
	before *clickdata.Click
	// omitted marks the traits that are left empty.
	omitted [clickdata.TraitCount]bool

	order scanOrder
	// limit is the most clicks to read, or 0 for all.
	limit int
}

// all reads the scan's clicks.
func (scan clickScan) all(ctx context.Context, conn *pgx.Conn) ([]*clickdata.Click, error) {
	var clicks []*clickdata.Click
	err := scan.each(ctx, conn, &stringPool{}, func(click *clickdata.Click) { clicks = append(clicks, new(*click)) })
	return clicks, err
}

// each visits the scan's clicks. They all come in the same variable, so visit must copy one to keep it.
func (scan clickScan) each(ctx context.Context, conn *pgx.Conn, pool *stringPool, visit func(*clickdata.Click)) error {
	if len(scan.spans) == 0 {
		return nil
	}

	var click clickdata.Click
	sql, values := scan.statement()
	err := eachRow(ctx, conn, sql, values, func(row binaryRow) {
		readClick(row, pool, &click)
		visit(&click)
	})
	return failed("read clicks", err)
}

// clickChunk is the first clicks of a scan: as many as are safe to hold and to sum at once.
type clickChunk struct {
	// clicks are in the order of the log.
	clicks []*clickdata.Click
	// through is the last position that was read. It is 0 if the scan had no spans.
	through int64
}

// firstChunk reads the clicks in the scan's first positions. It stops short of maxPositions if the clicks are large.
func (scan clickScan) firstChunk(ctx context.Context, conn *pgx.Conn, maxPositions int64) (clickChunk, error) {
	var chunk clickChunk
	keep := func(click *clickdata.Click) { chunk.clicks = append(chunk.clicks, new(*click)) }

	pool := &stringPool{}
	unread := scan.spans.Within(0, scan.spans.Nth(maxPositions))
	for len(unread) > 0 && pool.totalBytes < chunkTraitBytes && pool.distinctBytes < chunkDistinctBytes {
		chunk.through = unread.Nth(chunkStepPositions)
		scan.spans = unread.Within(0, chunk.through)
		if err := scan.each(ctx, conn, pool, keep); err != nil {
			return clickChunk{}, err
		}
		unread = unread.Within(chunk.through+1, math.MaxInt64)
	}

	slices.SortFunc(chunk.clicks, func(a, b *clickdata.Click) int { return cmp.Compare(a.Position, b.Position) })
	return chunk, nil
}

// statement writes the scan as one seek in the log's index for each span. The scan must have a span.
func (scan clickScan) statement() (string, parameters) {
	// The outer bounds, $1 and $2, let the planner leave partitions out.
	values := parameters{scan.spans[0].First, scan.spans[len(scan.spans)-1].Last}

	spans := scan.spans
	if scan.order == newestFirst {
		spans = slices.Clone(spans)
		slices.Reverse(spans)
	}
	values.add(column(spans, func(span clickdata.Span) int64 { return span.First }))
	values.add(column(spans, func(span clickdata.Span) int64 { return span.Last }))

	columns := clickColumns
	for trait, isOmitted := range scan.omitted {
		columns += ", " + columnOrNull(facetColumns[trait], !isOmitted)
	}
	conditions := scan.conditions(&values)
	seekEnd, outerEnd := scan.orderClauses(&values)

	sql := `
		SELECT click.*
		FROM unnest($3::bigint[], $4::bigint[]) WITH ORDINALITY AS span (first, last, place),
		LATERAL (
			SELECT ` + columns + ` FROM clicks
			WHERE position BETWEEN span.first AND span.last AND position BETWEEN $1 AND $2` + conditions + seekEnd + `
		) AS click` + outerEnd
	return sql, values
}

// conditions writes all that a click must meet apart from its position. Each condition starts with AND.
func (scan clickScan) conditions(values *parameters) string {
	sql := scan.filter.conditions(values)
	if scan.times != nil {
		from := values.add(timeOf(scan.times.From))
		to := values.add(timeOf(scan.times.To))
		sql += " AND at >= " + from + " AND at < " + to
	}
	if scan.before != nil {
		at := values.add(timeOf(scan.before.UnixMicro))
		position := values.add(scan.before.Position)
		sql += " AND (at, position) < (" + at + ", " + position + ")"
	}
	return sql
}

// orderClauses writes the end of the seek for each span, and the end of the whole statement.
// A seek always has a LIMIT or an OFFSET, which keeps the planner from turning the seeks into a join.
func (scan clickScan) orderClauses(values *parameters) (seekEnd, outerEnd string) {
	if scan.order == latestVisitFirst {
		return " OFFSET 0", " ORDER BY at DESC, position DESC LIMIT " + values.add(scan.limit)
	}
	if scan.limit <= 0 {
		return " OFFSET 0", ""
	}

	order := "position"
	if scan.order == newestFirst {
		order = "position DESC"
	}
	limit := " LIMIT " + values.add(scan.limit)
	return " ORDER BY " + order + limit, " ORDER BY span.place, " + order + limit
}

// columnOrNull keeps a column's place in a row even if its value is not wanted.
func columnOrNull(name string, isWanted bool) string {
	if isWanted {
		return name
	}
	return "NULL"
}

// readClick decodes a row of clickColumns and traits. It keeps the strings of the previous click where they are equal.
func readClick(row binaryRow, pool *stringPool, click *clickdata.Click) {
	click.Position = row.int64(0)
	click.UnixMicro = row.unixMicro(1)
	click.WorkspaceID = models.WorkspaceID(row.int64(2))
	click.LinkID = row.int64(3)
	click.SegmentID = row.int64(4)
	click.SegmentOffset = row.int32(5)
	click.IsBot = row.bool(6)
	click.IsFirst = row.bool(7)

	for trait, value := range row[clickColumnCount:] {
		pool.totalBytes += len(value)
		if click.Traits[trait] != string(value) {
			click.Traits[trait] = pool.intern(value)
		}
	}
}

// stringPool lets clicks share the strings of their traits, most of which repeat.
type stringPool struct {
	strings map[string]string
	// totalBytes is the size of all traits that were read, and distinctBytes the memory of the strings made for them.
	totalBytes    int
	distinctBytes int
}

// intern returns a string with the given bytes. Once the pool is full, it makes a new one for each unknown value.
func (p *stringPool) intern(value []byte) string {
	const (
		entryBytes   = 16
		maxPoolBytes = 8 << 20
	)
	if text, ok := p.strings[string(value)]; ok {
		return text
	}

	text := string(value)
	p.distinctBytes += entryBytes + len(text)
	if p.distinctBytes < maxPoolBytes {
		if p.strings == nil {
			p.strings = map[string]string{}
		}
		p.strings[text] = text
	}
	return text
}
