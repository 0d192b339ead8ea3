package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

const (
	// rollupKeyColumns are the primary key of the table rollups.
	rollupKeyColumns = `workspace_id, link_id, minutes, starts_at, part`
	// rollupColumns are the small columns, which every read takes. The spans and then the tallies follow them.
	// rollupRow.read and saveRollups go by this order.
	rollupColumns     = rollupKeyColumns + `, people, bots, first_people, first_bots, quartered_after`
	rollupColumnCount = 10

	// minute is the unit in which the table stores a grain.
	minute = clickdata.Grain(time.Minute / time.Microsecond)
)

// rollupRow is a row of rollups.
type rollupRow struct {
	clickdata.Key
	clickdata.Summary
	// part numbers the rows of one key from 0. A summary that has grown large goes on in a new part,
	// so that it is not read and written again with every roll.
	part int32
	// quarteredAfter is set on a link's busy day. The clicks past this position are also in the link's quarter hours.
	quarteredAfter *int64
}

// read decodes a row of rollupFields.columns. The tallies still point into the row's bytes afterwards.
func (r *rollupRow) read(row binaryRow) {
	r.WorkspaceID = models.WorkspaceID(row.int64(0))
	r.LinkID = row.int64(1)
	r.Grain = clickdata.Grain(row.int32(2)) * minute
	r.Start = row.unixMicro(3)
	r.part = row.int32(4)
	r.Clicks = clickdata.Count{People: row.int64(5), Bots: row.int64(6)}
	r.Firsts = clickdata.Count{People: row.int64(7), Bots: row.int64(8)}

	r.quarteredAfter = nil
	if row[9] != nil {
		r.quarteredAfter = new(row.int64(9))
	}

	r.Spans = clickdata.DecodeSpans(row[rollupColumnCount])
	for facet, tally := range row[rollupColumnCount+1:] {
		r.Tallies[facet] = tally
	}
}

// rollupFields picks among the columns that can be large.
type rollupFields struct {
	spans   bool
	tallies [clickdata.FacetCount]bool
}

func allRollupFields() rollupFields {
	fields := rollupFields{spans: true}
	for facet := range fields.tallies {
		fields.tallies[facet] = true
	}
	return fields
}

// columns writes the select list, with NULL in the place of each field that is not picked.
func (f rollupFields) columns() string {
	sql := rollupColumns + ", " + columnOrNull("spans", f.spans)
	for facet, isWanted := range f.tallies {
		sql += ", " + columnOrNull(facetColumns[facet], isWanted)
	}
	return sql
}

// eachRollup visits the rows in some periods of a resolved filter's links, or else of its whole workspace.
// They all come in the same variable, whose tallies are valid only during the visit.
func (s *Snapshot) eachRollup(
	ctx context.Context,
	filter ClickFilter,
	periods []clickdata.Periods,
	fields rollupFields,
	visit func(*rollupRow),
) error {
	if len(periods) == 0 {
		return nil
	}
	linkIDs := filter.LinkIDs
	if linkIDs == nil {
		// The workspace's own rows have the link id 0.
		linkIDs = []int64{0}
	}

	sql := `
		SELECT found.*
		FROM unnest($3::integer[], $4::timestamptz[], $5::timestamptz[]) AS run (minutes, starts_at, ends_at),
		LATERAL (
			SELECT ` + fields.columns() + ` FROM rollups
			WHERE workspace_id = $1 AND link_id = ANY($2)
				AND minutes = run.minutes AND starts_at >= run.starts_at AND starts_at < run.ends_at
			OFFSET 0
		) AS found`
	values := parameters{
		filter.WorkspaceID,
		linkIDs,
		column(periods, func(p clickdata.Periods) int32 { return minutesOf(p.Grain) }),
		column(periods, func(p clickdata.Periods) time.Time { return timeOf(p.From) }),
		column(periods, func(p clickdata.Periods) time.Time { return timeOf(p.To) }),
	}

	var row rollupRow
	err := eachRow(ctx, s.conn, sql, values, func(raw binaryRow) {
		row.read(raw)
		visit(&row)
	})
	return failed("read rollups", err)
}

// readRollups returns the rows of a statement that selects the columns of some rollupFields.
func (w *logWriter) readRollups(ctx context.Context, sql string, values parameters) ([]*rollupRow, error) {
	var rows []*rollupRow
	keep := func(raw binaryRow) {
		row := &rollupRow{}
		row.read(raw)
		for facet, tally := range row.Tallies {
			row.Tallies[facet] = slices.Clone(tally)
		}
		rows = append(rows, row)
	}

	err := withPgx(w.conn, func(conn *pgx.Conn) error { return eachRow(ctx, conn, sql, values, keep) })
	return rows, failed("read rollups", err)
}

// lastParts reads, for each key, the whole row of its last part in [firstPart, lastPart], if it has any there.
func (w *logWriter) lastParts(ctx context.Context, keys []clickdata.Key, firstPart, lastPart int) ([]*rollupRow, error) {
	sql := `
		SELECT found.*
		FROM ` + keysTableSQL + `,
		LATERAL (
			SELECT ` + allRollupFields().columns() + ` FROM rollups
			WHERE ` + hasKeySQL("rollups") + ` AND part BETWEEN $5 AND $6
			ORDER BY part DESC LIMIT 1
		) AS found`
	return w.readRollups(ctx, sql, append(keyArrays(keys), firstPart, lastPart))
}

// saveRollups inserts or replaces whole rows. It sends them now, so that later reads of this transaction see them.
func (w *logWriter) saveRollups(ctx context.Context, rows []*rollupRow) error {
	if len(rows) == 0 {
		return nil
	}

	values := primaryKeyArrays(rows)
	arrays := primaryKeysSQL
	addArray := func(sqlType string, array any) {
		arrays += ", unnest(" + values.add(array) + "::" + sqlType + "[])"
	}
	addArray("bigint", column(rows, func(r *rollupRow) int64 { return r.Clicks.People }))
	addArray("bigint", column(rows, func(r *rollupRow) int64 { return r.Clicks.Bots }))
	addArray("bigint", column(rows, func(r *rollupRow) int64 { return r.Firsts.People }))
	addArray("bigint", column(rows, func(r *rollupRow) int64 { return r.Firsts.Bots }))
	addArray("bigint", column(rows, func(r *rollupRow) *int64 { return r.quarteredAfter }))
	addArray("bytea", column(rows, func(r *rollupRow) []byte { return r.Spans.Encode() }))
	for facet := range clickdata.FacetCount {
		addArray("bytea", column(rows, func(r *rollupRow) []byte { return nilIfEmpty(r.Tallies[facet]) }))
	}

	columns := allRollupFields().columns()
	replaced := strings.TrimPrefix(columns, rollupKeyColumns+", ")
	replacements := "EXCLUDED." + strings.ReplaceAll(replaced, ", ", ", EXCLUDED.")

	var write statements
	write.Queue(`
		INSERT INTO rollups (`+columns+`) VALUES (`+arrays+`)
		ON CONFLICT (`+rollupKeyColumns+`) DO UPDATE SET (`+replaced+`) = (`+replacements+`)`, values...)
	return failed("write rollups", write.send(ctx, w.conn))
}

// queueSaveSpans replaces the spans of one row.
func (w *logWriter) queueSaveSpans(row *rollupRow, spans clickdata.Spans) {
	w.writes.Queue(`UPDATE rollups SET spans = $6 WHERE (`+rollupKeyColumns+`) = ($1, $2, $3, $4, $5)`,
		row.WorkspaceID, row.LinkID, minutesOf(row.Grain), timeOf(row.Start), row.part, spans.Encode())
}

func (w *logWriter) queueDeleteRollups(rows []*rollupRow) {
	const sql = `DELETE FROM rollups WHERE (` + rollupKeyColumns + `) IN (SELECT ` + primaryKeysSQL + `)`
	w.writes.Queue(sql, primaryKeyArrays(rows)...)
}

// keysTableSQL turns the parameters that keyArrays gives into a table named key.
const keysTableSQL = `unnest($1::bigint[], $2::bigint[], $3::integer[], $4::timestamptz[])
	AS key (workspace_id, link_id, minutes, starts_at)`

func keyArrays(keys []clickdata.Key) parameters {
	return parameters{
		column(keys, func(k clickdata.Key) int64 { return int64(k.WorkspaceID) }),
		column(keys, func(k clickdata.Key) int64 { return k.LinkID }),
		column(keys, func(k clickdata.Key) int32 { return minutesOf(k.Grain) }),
		column(keys, func(k clickdata.Key) time.Time { return timeOf(k.Start) }),
	}
}

// hasKeySQL is the condition that a row of rollups, under the given alias, belongs to a row of keysTableSQL.
func hasKeySQL(alias string) string {
	const condition = `(?.workspace_id, ?.link_id, ?.minutes, ?.starts_at) =
		(key.workspace_id, key.link_id, key.minutes, key.starts_at)`
	return strings.ReplaceAll(condition, "?", alias)
}

// primaryKeysSQL turns the parameters that primaryKeyArrays gives into the values of rollupKeyColumns.
const primaryKeysSQL = `unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::integer[]),
	unnest($4::timestamptz[]), unnest($5::integer[])`

func primaryKeyArrays(rows []*rollupRow) parameters {
	keys := column(rows, func(r *rollupRow) clickdata.Key { return r.Key })
	parts := column(rows, func(r *rollupRow) int32 { return r.part })
	return append(keyArrays(keys), parts)
}

func minutesOf(grain clickdata.Grain) int32 { return int32(grain / minute) }

// nilIfEmpty makes an empty tally a NULL, which takes no room in its row.
func nilIfEmpty(tally []byte) []byte {
	if len(tally) == 0 {
		return nil
	}
	return tally
}
