package store

import (
	"context"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/scan"
)

const (
	// maxReportBytes bounds the memory of one report's values.
	maxReportBytes = 48 << 20
	// looseRowsPerCount is how many rows that are in no block a report holds at a time.
	looseRowsPerCount = 1 << 13
)

// Report answers a question about a filter's clicks in a range. It ignores OnlyPeople, since a report always has the
// totals of both people and bots, and the question says whose clicks its breakdowns count.
//
// Before KeptFrom the range must be whole UTC days, and a filter on traits finds only the clicks that are still there.
func (s *Snapshot) Report(
	ctx context.Context,
	filter ClickFilter,
	times clickdata.Range,
	question clickdata.Question,
) (*clickdata.Report, error) {
	filter.OnlyPeople = false
	picked, err := s.resolve(ctx, filter, times)
	if err != nil {
		return nil, err
	}
	wholeLog := scan.Page{Through: s.Head.Position}
	blocks, err := s.blocksOf(ctx, filter, times, nil)
	if err != nil {
		return nil, err
	}

	head := headQuery{filter: filter, times: times, page: wholeLog}
	for trait := range clickdata.TraitCount {
		head.omitted[trait] = question.Top[trait] == 0
	}
	for _, trait := range filter.Traits {
		head.omitted[trait.Trait] = false
	}

	return scan.Report(s.blocks, picked, question, maxReportBytes, func(pass *scan.Pass) error {
		if err := pass.AddBlocks(ctx, blocks); err != nil {
			return err
		}
		if err := s.countHead(ctx, head, pass); err != nil {
			return err
		}
		return s.countRollups(ctx, filter, times, pass)
	})
}

// blocksOf lists the blocks of a filter's workspace that touch a range of time, and a page's positions if there is one.
func (s *Snapshot) blocksOf(
	ctx context.Context, filter ClickFilter, times clickdata.Range, page *scan.Page,
) ([]*block.Info, error) {
	values := parameters{timeOf(times.From), timeOf(times.To)}
	sql := `WHERE last_at >= $1 AND first_at < $2`
	if filter.WorkspaceID != 0 {
		sql += ` AND workspace_id = ` + values.add(filter.WorkspaceID)
	}
	if page != nil {
		sql += ` AND last_position > ` + values.add(page.After) + ` AND first_position <= ` + values.add(page.Through)
	}
	return s.listBlocks(ctx, sql, values)
}

func (s *Snapshot) countHead(ctx context.Context, query headQuery, pass *scan.Pass) error {
	var rows block.Rows
	var countErr error
	err := s.eachHeadClick(ctx, query, func(click *clickdata.Click) {
		if countErr != nil || s.rollups.count(click) {
			return
		}
		rows.Clicks = append(rows.Clicks, *click)
		if len(rows.Clicks) == looseRowsPerCount {
			countErr = pass.AddRows(ctx, rows)
			rows.Clicks = rows.Clicks[:0]
		}
	})
	if err != nil {
		return err
	}
	if countErr != nil {
		return countErr
	}
	return pass.AddRows(ctx, rows)
}

func (s *Snapshot) countRollups(ctx context.Context, filter ClickFilter, times clickdata.Range, pass *scan.Pass) error {
	var sums daySumList
	err := s.eachRollup(ctx, filter, times, func(rollup *block.Rollup) {
		sums.add(rollup)
		if len(sums.rows.Clicks) >= looseRowsPerCount {
			sums = daySumList{err: pass.AddRows(ctx, sums.rows)}
		}
	})
	if err != nil {
		return err
	}
	if sums.err != nil {
		return sums.err
	}
	return pass.AddRows(ctx, sums.rows)
}
