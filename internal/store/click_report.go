package store

import (
	"context"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// maxReportBytes bounds the memory of one report's values.
const maxReportBytes = 48 << 20

// Report answers a question about a filter's clicks in a range. It ignores OnlyPeople, since a report always has the
// totals of both people and bots, and the question says whose clicks its breakdowns count.
//
// It reads the rollups of the whole periods in the range. It reads single clicks for the tail, and for the periods
// that the range's ends cut through. With traits in the filter it has to read all clicks singly.
func (s *Snapshot) Report(
	ctx context.Context,
	filter ClickFilter,
	times clickdata.Range,
	question clickdata.Question,
) (*clickdata.Report, error) {
	filter, err := s.resolveLinks(ctx, filter)
	if err != nil {
		return nil, err
	}
	filter.OnlyPeople = false

	plan, err := s.planReport(ctx, filter, times)
	if err != nil {
		return nil, err
	}

	// Only the columns that the question asks about are read.
	var fields rollupFields
	for facet := range clickdata.FacetCount {
		fields.tallies[facet] = question.Top[facet] > 0
	}
	scan := clickScan{spans: plan.spans, filter: filter, times: &times}
	for trait := range clickdata.TraitCount {
		scan.omitted[trait] = question.Top[trait] == 0
	}

	return clickdata.Answer(question, maxReportBytes, func(pass *clickdata.Pass) error {
		err := s.eachRollup(ctx, filter, plan.periods, fields, func(row *rollupRow) { pass.AddSummary(&row.Summary) })
		if err != nil {
			return err
		}
		return scan.each(ctx, s.conn, &stringPool{}, func(click *clickdata.Click) {
			isInTail := click.Position > s.rolled
			if isInTail || !plan.isInPeriods(click) {
				pass.AddClick(click)
			}
		})
	})
}

// reportPlan divides a report's clicks between the rollups of some periods and the rows in some spans.
type reportPlan struct {
	periods []clickdata.Periods
	// spans hold all clicks that the periods do not count. They can hold others too.
	spans clickdata.Spans

	// complete is the time in which the periods count every click that is rolled up.
	complete clickdata.Range
	// quarters is the whole quarter hours of the report's range. Outside complete, the periods count a click there
	// only if it belongs to a link's busy day, and lies past that day's position in quarteredAfter.
	quarters       clickdata.Range
	quarteredAfter map[clickdata.Key]int64
}

// isInPeriods reports whether the plan's periods count a click that is rolled up.
func (p *reportPlan) isInPeriods(click *clickdata.Click) bool {
	if p.complete.Holds(click.UnixMicro) {
		return true
	}
	after, isBusyDay := p.quarteredAfter[click.LinkKey(clickdata.Day)]
	return isBusyDay && click.Position > after && p.quarters.Holds(click.UnixMicro)
}

// planReport chooses the rollups and the spans for a resolved filter.
func (s *Snapshot) planReport(ctx context.Context, filter ClickFilter, times clickdata.Range) (reportPlan, error) {
	if times.IsEmpty() {
		return reportPlan{}, nil
	}
	if len(filter.Traits) > 0 {
		// A tally counts by one facet alone, so it cannot say what else is true of the clicks with one value.
		spans, err := s.locate(ctx, filter, times)
		return reportPlan{spans: spans}, err
	}

	plan := reportPlan{quarters: times.Inner(clickdata.QuarterHour), quarteredAfter: map[clickdata.Key]int64{}}
	partial := times.Partial(clickdata.QuarterHour)
	if filter.LinkIDs == nil {
		plan.periods = times.Cover(clickdata.WorkspaceGrains())
		plan.complete = plan.quarters
	} else {
		plan.periods = times.Cover(clickdata.LinkGrains())
		plan.complete = times.Inner(clickdata.Day)
		partial = append(partial, times.Partial(clickdata.Day)...)
	}

	singles := spanList{spans: s.tail()}
	err := s.eachRollup(ctx, filter, partial, rollupFields{spans: true}, func(row *rollupRow) {
		if row.quarteredAfter == nil {
			singles.add(row.Spans)
			return
		}
		// The later clicks of this busy day are in its quarter hours.
		plan.quarteredAfter[row.Key] = *row.quarteredAfter
		singles.add(row.Spans.Within(0, *row.quarteredAfter))
	})
	if err != nil {
		return reportPlan{}, err
	}

	plan.spans = singles.merged()
	return plan, nil
}
