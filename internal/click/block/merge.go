package block

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Merge makes one block of some blocks of one workspace and kind, whose sizes add up to at most MaxSize.
// Day sums are summed again, and can then need more than one.
func (e *Encoder) Merge(ctx context.Context, reader *Reader, blocks []*Info) ([]*Block, error) {
	tables := make([]*Table, len(blocks))
	for i, info := range blocks {
		tables[i] = reader.Open(info)
		if err := tables[i].Load(ctx, columnsOf(info.Kind)); err != nil {
			return nil, err
		}
	}

	if blocks[0].Kind == DaySums {
		var rows Rows
		for _, table := range tables {
			if err := table.Read(ctx, table.AllRows(make([]Row, table.Rows)), &rows); err != nil {
				return nil, err
			}
		}
		return e.Encode(ctx, SumDays(rows))
	}

	info := enclose(blocks)
	info.Kind = Clicks
	for _, merged := range blocks {
		info.Rows += merged.Rows
		info.Size += merged.Size
	}
	info.Tier = tierOf(info.Size)
	made, err := e.encodeBlock(ctx, info, interleave(tables))
	return []*Block{made}, err
}

// enclose returns the workspace, the totals and the bounds of some blocks together.
func enclose(blocks []*Info) Info {
	all := Info{WorkspaceID: blocks[0].WorkspaceID, FirstPosition: math.MaxInt64, FirstTime: math.MaxInt64}
	for _, info := range blocks {
		all.AddAll(info.Totals)
		all.FirstPosition = min(all.FirstPosition, info.FirstPosition)
		all.LastPosition = max(all.LastPosition, info.LastPosition)
		all.FirstTime = min(all.FirstTime, info.FirstTime)
		all.LastTime = max(all.LastTime, info.LastTime)
	}
	return all
}

// interleaved is the clicks of several loaded tables, in the order of the log. It leaves them in their columns, since
// as clickdata.Click they would take twenty times the memory, all of which the garbage collector would have to read.
type interleaved struct {
	tables []*Table
	rows   []tableRow
}

type tableRow struct {
	position int64
	table    int32
	row      int32
}

func interleave(tables []*Table) interleaved {
	var rows []tableRow
	for i, table := range tables {
		rows = slices.Grow(rows, table.Rows)
		for row := range table.Rows {
			position := table.columns[Position].Values.At(row)
			rows = append(rows, tableRow{position: position, table: int32(i), row: int32(row)})
		}
	}
	slices.SortFunc(rows, func(a, b tableRow) int { return cmp.Compare(a.position, b.position) })
	return interleaved{tables: tables, rows: rows}
}

func (m interleaved) numbers(part Part) []int64 {
	numbers := make([]int64, len(m.rows))
	for i, from := range m.rows {
		numbers[i] = m.tables[from.table].columns[part].Values.At(int(from.row))
	}
	if part == Link {
		ids := m.tables[0].links.IDs()
		for i, number := range numbers {
			numbers[i] = ids[number]
		}
	}
	return numbers
}

func (m interleaved) hasTrait(part Part) bool {
	return slices.ContainsFunc(m.tables, func(table *Table) bool { return table.Parts.Has(part) })
}

func (m interleaved) text(part Part, row int) string {
	from := m.rows[row]
	column := m.tables[from.table].columns[part]
	return column.Texts.At(int(column.Values.At(int(from.row))))
}
