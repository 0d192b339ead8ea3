package block

import (
	"context"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/pace"
)

// Table is a block whose columns are loaded as they are needed. It is for one goroutine.
type Table struct {
	*Info
	links   *LinkNumbers
	columns [partCount]*Column

	// The columns come from reader, or if that is nil from unsealed.
	reader   *Reader
	unsealed Rows
	// isPassing keeps the columns that are loaded out of the cache.
	isPassing bool
}

// Unsealed returns rows of one workspace that are in no block as tables, so that they are scanned as blocks are.
func (r *Reader) Unsealed(rows Rows) []*Table {
	var tables []*Table
	for chunk, size := range rows.Chunks() {
		info := chunk.describe(size)
		info.Parts = columnsOf(info.Kind)
		tables = append(tables, &Table{Info: &info, links: r.Links(info.WorkspaceID), unsealed: chunk})
	}
	return tables
}

// Load makes columns ready for Column. It fails with a *DamageError if a part is not what was stored.
func (t *Table) Load(ctx context.Context, parts Parts) error {
	var needed Parts
	for part := range parts.All() {
		switch {
		case t.columns[part] != nil:
		case part.isTrait() && !t.Parts.Has(part):
			// Every row has the index 0, which is that of the empty text.
			t.columns[part] = &Column{Rows: t.Rows, Texts: Texts{ends: []uint32{0}}}
		case t.reader == nil:
			t.columns[part] = t.buildColumn(part)
		default:
			needed |= PartsOf(part)
		}
	}
	if needed == 0 {
		return nil
	}
	return t.reader.load(ctx, t, needed)
}

// Column returns a column that has been loaded.
func (t *Table) Column(part Part) *Column { return t.columns[part] }

func (t *Table) keyOf(part Part) columnKey {
	key := columnKey{blockID: t.ID, part: part}
	if part == Link {
		key.serial = t.links.Serial
	}
	return key
}

// buildColumn makes a column of unsealed rows.
func (t *Table) buildColumn(part Part) *Column {
	values := field{rows: t.Rows}
	if !part.isTrait() {
		values.numbers = t.unsealed.numbers(part)
		return values.column(part, t.links)
	}

	values.indexes = make([]int32, t.Rows)
	known := map[string]int32{}
	for row := range t.unsealed.Clicks {
		text := t.unsealed.Clicks[row].Traits[part-firstTrait]
		index, isKnown := known[text]
		if !isKnown {
			index = int32(len(known))
			known[text] = index
			values.texts.add([]byte(text))
		}
		values.indexes[row] = index
	}
	return values.column(part, t.links)
}

// AllRows returns the number of each of the table's rows. It uses the memory of buffer, which must have room for them.
func (t *Table) AllRows(buffer []Row) []Row { return countUp(buffer[:t.Rows]) }

// Read adds some of the table's rows to others in plain form.
func (t *Table) Read(ctx context.Context, rows []Row, into *Rows) error {
	if len(rows) == 0 {
		return nil
	}
	if err := t.Load(ctx, columnsOf(t.Kind)); err != nil {
		return err
	}

	start := len(into.Clicks)
	into.Clicks = append(into.Clicks, make([]clickdata.Click, len(rows))...)
	linkIDs := t.links.IDs()
	for i, row := range rows {
		t.readClick(int(row), linkIDs, &into.Clicks[start+i])
		if i%rowsPerPause == 0 {
			pace.Pause(ctx)
		}
	}
	for trait := range clickdata.TraitCount {
		if t.Parts.Has(PartOf(trait)) {
			pace.Pause(ctx)
			t.readTrait(trait, rows, into.Clicks[start:])
		}
	}
	if t.Kind == DaySums {
		into.Weights = append(into.Weights, t.columns[Weight].Values.Gather(rows, make([]int64, len(rows)))...)
	}
	return nil
}

// readTrait fills in one trait of the rows' clicks. Where the rows outnumber the texts, they share one copy of each.
func (t *Table) readTrait(trait clickdata.Facet, rows []Row, clicks []clickdata.Click) {
	column := t.columns[PartOf(trait)]
	if len(rows) < column.Texts.Len() {
		for i, row := range rows {
			clicks[i].Traits[trait] = column.Texts.Copy(int(column.Values.At(int(row))))
		}
		return
	}

	copies := make([]string, column.Texts.Len())
	for i, row := range rows {
		index := int(column.Values.At(int(row)))
		if copies[index] == "" {
			copies[index] = column.Texts.Copy(index)
		}
		clicks[i].Traits[trait] = copies[index]
	}
}

// readClick fills in all of a click but its traits.
func (t *Table) readClick(row int, linkIDs []int64, click *clickdata.Click) {
	number := func(part Part) int64 { return t.columns[part].Values.At(row) }

	click.WorkspaceID = t.WorkspaceID
	click.LinkID = linkIDs[number(Link)]
	click.IsBot = number(Flags)&IsBot != 0
	click.IsFirst = number(Flags)&IsFirst != 0

	if t.Kind == DaySums {
		click.UnixMicro = number(Quarter) * int64(clickdata.QuarterHour)
		return
	}
	click.Position = number(Position)
	click.UnixMicro = number(Time)
	click.SegmentID = number(SegmentID)
	click.SegmentOffset = int32(number(SegmentOffset))
}
