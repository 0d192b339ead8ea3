package store

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

// postgresEpoch is the year 2000 in Unix microseconds, from which Postgres's binary times count.
const postgresEpoch = 946684800e6

// column lists one value of each row, for a statement that takes arrays and unnests them.
// For pgx the values must have a plain type, such as int64: behind a pooler it cannot send an array of a named type.
func column[Row, Value any](rows []Row, of func(Row) Value) []Value {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = of(row)
	}
	return values
}

// sortedColumns splits a map into its ids in order and their values, for a statement that unnests arrays.
func sortedColumns[Value any](byID map[int64]Value) ([]int64, []Value) {
	ids := slices.Sorted(maps.Keys(byID))
	return ids, column(ids, func(id int64) Value { return byID[id] })
}

// index maps each row's key to the row.
func index[Key comparable, Row any](rows []Row, keyOf func(Row) Key) map[Key]Row {
	byKey := make(map[Key]Row, len(rows))
	for _, row := range rows {
		byKey[keyOf(row)] = row
	}
	return byKey
}

// parameters are the values of a statement that is put together piece by piece.
type parameters []any

// add appends a value and returns its placeholder, such as "$3".
func (p *parameters) add(value any) string {
	*p = append(*p, value)
	return "$" + strconv.Itoa(len(*p))
}

// binaryRow is a row as Postgres sent it, with nil for null. Reading millions of rows this way takes a third of the
// time that Scan does.
type binaryRow [][]byte

func (r binaryRow) int64(i int) int64     { return int64(binary.BigEndian.Uint64(r[i])) }
func (r binaryRow) int32(i int) int32     { return int32(binary.BigEndian.Uint32(r[i])) }
func (r binaryRow) int16(i int) int16     { return int16(binary.BigEndian.Uint16(r[i])) }
func (r binaryRow) bool(i int) bool       { return r[i][0] != 0 }
func (r binaryRow) unixMicro(i int) int64 { return r.int64(i) + postgresEpoch }

// eachRow calls visit for each row of a query. A row's bytes are valid only during that call. The connection must be
// in a transaction, since a pooler could otherwise send the steps of the unnamed statement to different servers.
func eachRow(ctx context.Context, conn *pgx.Conn, sql string, values parameters, visit func(binaryRow)) error {
	options := parameters{pgx.QueryExecModeCacheDescribe, pgx.QueryResultFormats{pgx.BinaryFormatCode}}
	rows, err := conn.Query(ctx, sql, append(options, values...)...)
	if err != nil {
		return err
	}
	defer rows.Close()

	for rows.Next() {
		visit(rows.RawValues())
	}
	return rows.Err()
}

// timeOf turns Unix microseconds into a time in UTC.
func timeOf(unixMicro int64) time.Time { return time.UnixMicro(unixMicro).UTC() }

// rowQuery is any of Bun's queries that returns rows: a select, a raw query, or a write with RETURNING.
type rowQuery interface {
	Scan(ctx context.Context, dest ...any) error
}

// all runs a query and returns its rows. The action names the query in an error.
func all[Row any](ctx context.Context, action string, query rowQuery) ([]*Row, error) {
	var rows []*Row
	if err := query.Scan(ctx, &rows); err != nil {
		return nil, failed(action, err)
	}
	return rows, nil
}

// one runs a query and returns its only row, or nil if it has none.
func one[Row any](ctx context.Context, action string, query rowQuery) (*Row, error) {
	rows, err := all[Row](ctx, action, query)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}
