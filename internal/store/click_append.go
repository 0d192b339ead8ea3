package store

import (
	"cmp"
	"context"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// MinDirectClicks is how many clicks of one workspace a batch needs for them to go straight into a block.
// That takes a fraction of the work of writing them as rows, reading those back and deleting them.
const MinDirectClicks = 2000

// appendClicks adds a batch to the log, and gives its clicks the log's next positions.
func (w *logWriter) appendClicks(ctx context.Context, batch *ClickBatch) error {
	for i := range batch.Clicks {
		click := &batch.Clicks[i]
		click.Position = w.nextPosition()
		click.SegmentID = cmp.Or(batch.SegmentID, click.SegmentID)
	}
	if len(batch.Clicks) < MinDirectClicks {
		return w.copyClicks(ctx, batch.Clicks)
	}

	var forHead []clickdata.Click
	var forBlocks [][]clickdata.Click
	for _, clicks := range groupByWorkspace(batch.Clicks) {
		if len(clicks) < MinDirectClicks {
			forHead = append(forHead, clicks...)
		} else {
			forBlocks = append(forBlocks, clicks)
		}
	}

	blocks, err := encodeClicks(ctx, &batch.encoder, forBlocks)
	if err != nil {
		return err
	}
	if err := w.insertBlocks(ctx, blocks); err != nil {
		return err
	}
	return w.copyClicks(ctx, forHead)
}

// groupByWorkspace returns each workspace's clicks, in their order. With one workspace it copies nothing.
func groupByWorkspace(clicks []clickdata.Click) [][]clickdata.Click {
	counts := map[models.WorkspaceID]int{}
	for i := range clicks {
		counts[clicks[i].WorkspaceID]++
	}
	if len(counts) == 1 {
		return [][]clickdata.Click{clicks}
	}

	var groups [][]clickdata.Click
	indexes := map[models.WorkspaceID]int{}
	for workspaceID, count := range counts {
		indexes[workspaceID] = len(groups)
		groups = append(groups, make([]clickdata.Click, 0, count))
	}
	for i := range clicks {
		index := indexes[clicks[i].WorkspaceID]
		groups[index] = append(groups[index], clicks[i])
	}
	return groups
}

// encodeClicks makes blocks of groups of clicks, each of one workspace and in the order of the log.
func encodeClicks(ctx context.Context, encoder *block.Encoder, groups [][]clickdata.Click) ([]*block.Block, error) {
	return encodeRows(ctx, encoder, column(groups, func(clicks []clickdata.Click) block.Rows {
		return block.Rows{Clicks: clicks}
	})...)
}

// encodeRows makes blocks of groups of rows, each of one workspace.
func encodeRows(ctx context.Context, encoder *block.Encoder, groups ...block.Rows) ([]*block.Block, error) {
	var blocks []*block.Block
	for _, rows := range groups {
		made, err := encoder.Encode(ctx, rows)
		if err != nil {
			return nil, failed("encode clicks", err)
		}
		blocks = append(blocks, made...)
	}
	return blocks, nil
}
