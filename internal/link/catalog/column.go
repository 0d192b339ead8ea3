package catalog

import "slices"

// blockRows is the number of rows that share their bounds.
const blockRows = 1024

// column is a number for each row, with bounds by which a scan skips whole blocks of rows.
type column struct {
	values []int64
	blocks []bounds
}

// bounds are the least and the greatest value in a block.
type bounds struct {
	least    int64
	greatest int64
	// areKnown is false after a change that may have narrowed them, until the next scan works them out.
	areKnown bool
}

func (c *column) add(value int64) {
	if len(c.values)%blockRows == 0 {
		c.blocks = append(c.blocks, bounds{})
	}
	c.values = append(c.values, value)
	c.blocks[len(c.blocks)-1].areKnown = false
}

func (c *column) set(row int, value int64) {
	old := c.values[row]
	c.values[row] = value

	block := &c.blocks[row/blockRows]
	if old == block.least && value > old || old == block.greatest && value < old {
		block.areKnown = false
	}
	block.least = min(block.least, value)
	block.greatest = max(block.greatest, value)
}

func (c *column) forgetBounds() { clear(c.blocks) }

// rowsOf returns the first row of a block, and the row after its last.
func (c *column) rowsOf(block int) (first, end int) {
	first = block * blockRows
	return first, min(first+blockRows, len(c.values))
}

func (c *column) boundsOf(block int) bounds {
	if !c.blocks[block].areKnown {
		first, end := c.rowsOf(block)
		values := c.values[first:end]
		c.blocks[block] = bounds{least: slices.Min(values), greatest: slices.Max(values), areKnown: true}
	}
	return c.blocks[block]
}
