package store

import (
	"context"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/scan"
	"github.com/waypost/waypost/internal/pace"
	"github.com/waypost/waypost/models"
)

// clickColumns are the columns of the table clicks that come before its traits.
// readClick and appendClickRow go by their order.
const (
	clickColumns     = `position, at, workspace_id, link_id, segment_id, segment_offset, is_bot, is_first`
	clickColumnCount = 8
)

// traitColumns names each trait's column in the table clicks.
var traitColumns = [clickdata.TraitCount]string{
	clickdata.Country:     "country",
	clickdata.City:        "city",
	clickdata.Referrer:    "referrer_host",
	clickdata.Device:      "device",
	clickdata.Browser:     "browser",
	clickdata.OS:          "os",
	clickdata.Language:    "language",
	clickdata.UTMSource:   "utm_source",
	clickdata.UTMMedium:   "utm_medium",
	clickdata.UTMCampaign: "utm_campaign",
	clickdata.Rule:        "rule",
	clickdata.Variant:     "variant",
	clickdata.Channel:     "channel",
}

// headOrders has the SQL of each order.
var headOrders = map[scan.Order]string{
	scan.OldestFirst:      "position",
	scan.NewestFirst:      "position DESC",
	scan.LatestVisitFirst: "at DESC, position DESC",
}

// headQuery asks for rows of the head.
type headQuery struct {
	// filter is applied without its tags.
	filter ClickFilter
	times  clickdata.Range
	// page has the positions to read. With a limit of 0 all rows come, in any order.
	page scan.Page
	// omitted marks the traits that are left empty.
	omitted [clickdata.TraitCount]bool
}

// eachHeadClick visits rows of the head. They all come in the same variable, so visit must copy one to keep it.
func (s *Snapshot) eachHeadClick(ctx context.Context, query headQuery, visit func(*clickdata.Click)) error {
	query.page.After = max(query.page.After, s.sealed)
	if query.page.After >= min(query.page.Through, s.Head.Position) {
		return nil
	}

	const rowsPerPause = 256
	var click clickdata.Click
	var pool stringPool
	sql, values := query.statement()
	err := eachRow(ctx, s.conn, sql, values, func(row binaryRow) {
		readClick(row, &pool, &click)
		visit(&click)
		if click.Position%rowsPerPause == 0 {
			pace.Pause(ctx)
		}
	})
	return failed("read clicks", err)
}

func (q headQuery) statement() (string, parameters) {
	sql := `SELECT ` + clickColumns
	for trait, isOmitted := range q.omitted {
		if isOmitted {
			sql += ", NULL"
		} else {
			sql += ", " + traitColumns[trait]
		}
	}

	values := parameters{q.page.After, q.page.Through, timeOf(q.times.From), timeOf(q.times.To)}
	sql += ` FROM clicks WHERE position > $1 AND position <= $2 AND at >= $3 AND at < $4`
	sql += q.filter.conditions(&values)
	if follows := q.page.Follows; follows != nil {
		at := values.add(timeOf(follows.UnixMicro))
		sql += " AND (at, position) < (" + at + ", " + values.add(follows.Position) + ")"
	}
	if q.page.Limit > 0 {
		sql += " ORDER BY " + headOrders[q.page.Order] + " LIMIT " + values.add(q.page.Limit)
	}
	return sql, values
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
		if click.Traits[trait] != string(value) {
			click.Traits[trait] = pool.intern(value)
		}
	}
}

// stringPool lets clicks share the strings of their traits, most of which repeat.
type stringPool struct {
	strings map[string]string
	// bytes is the memory of the strings that it has made.
	bytes int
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
	p.bytes += entryBytes + len(text)
	if p.bytes < maxPoolBytes {
		if p.strings == nil {
			p.strings = map[string]string{}
		}
		p.strings[text] = text
	}
	return text
}
