package scan

import (
	"context"

	"github.com/waypost/waypost/internal/click/block"
)

// Select reads the rows of a block that a filter keeps.
func Select(ctx context.Context, reader *block.Reader, filter Filter, info *block.Info) (block.Rows, error) {
	table := reader.Open(info)
	rows, err := newSelector(reader, filter).rowsOf(ctx, table, make([]block.Row, info.Rows))
	if err != nil {
		return block.Rows{}, err
	}

	var selected block.Rows
	err = table.Read(ctx, rows, &selected)
	return selected, err
}

// Without reads the rows of a block that a filter does not keep. If it keeps none, Without only reports that.
func Without(
	ctx context.Context, reader *block.Reader, filter Filter, info *block.Info,
) (others block.Rows, keepsAny bool, err error) {
	table := reader.Open(info)
	kept, err := newSelector(reader, filter).rowsOf(ctx, table, make([]block.Row, info.Rows))
	if err != nil || len(kept) == 0 {
		return block.Rows{}, false, err
	}

	var rest []block.Row
	for row := range info.Rows {
		if len(kept) > 0 && int(kept[0]) == row {
			kept = kept[1:]
		} else {
			rest = append(rest, block.Row(row))
		}
	}
	err = table.Read(ctx, rest, &others)
	return others, true, err
}
