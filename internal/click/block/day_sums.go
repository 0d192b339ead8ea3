package block

import (
	"cmp"
	"slices"
	"strings"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// SumDays returns what is kept of some rows once their single clicks have expired.
//
// For each link and UTC day, and for people and bots apart, that is how many clicks had each value of each facet.
// Which values went together in one click is dropped. The counts are still held as rows, so that the code which scans
// and erases clicks serves them too: each facet's values are put in order, and a row stands for as many clicks as
// can have the next value of every facet. Such rows give every breakdown of whole days exactly, but no drill-down.
func SumDays(rows Rows) Rows {
	order := make([]int, len(rows.Clicks))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return compareDays(&rows.Clicks[a], &rows.Clicks[b]) })

	var summed Rows
	var sum daySum
	for i, row := range order {
		click := &rows.Clicks[row]
		sum.add(click, rows.weight(row))

		isLastOfDay := i+1 == len(order) || compareDays(click, &rows.Clicks[order[i+1]]) != 0
		if isLastOfDay {
			summed = sum.appendRows(summed)
			sum.reset()
		}
	}
	return summed
}

// compareDays orders clicks by day, link and IsBot. Those that it finds equal belong to one daySum.
func compareDays(a, b *clickdata.Click) int {
	return cmp.Or(
		cmp.Compare(clickdata.Day.Floor(a.UnixMicro), clickdata.Day.Floor(b.UnixMicro)),
		cmp.Compare(a.LinkID, b.LinkID),
		cmp.Compare(flagsOf(a)&IsBot, flagsOf(b)&IsBot),
	)
}

// daySum is one link's clicks in one UTC day, either those of people or those of bots.
type daySum struct {
	workspaceID models.WorkspaceID
	linkID      int64
	isBot       bool
	// start is the day's first Unix microsecond.
	start int64

	clicks int64
	firsts int64
	// values has the known values of each trait and of Quarter, in any order. A value can come more than once.
	values [clickdata.FacetCount][]clickdata.Slice
}

func (s *daySum) add(click *clickdata.Click, weight int64) {
	s.workspaceID = click.WorkspaceID
	s.linkID = click.LinkID
	s.isBot = click.IsBot
	s.start = clickdata.Day.Floor(click.UnixMicro)

	s.clicks += weight
	if click.IsFirst {
		s.firsts += weight
	}
	for trait, value := range &click.Traits {
		s.addValue(clickdata.Facet(trait), value, weight)
	}
	s.addValue(clickdata.Quarter, clickdata.NumberValue(numberOf(click, Quarter)), weight)
}

func (s *daySum) addValue(facet clickdata.Facet, value string, clicks int64) {
	if value != "" && clicks > 0 {
		s.values[facet] = append(s.values[facet], clickdata.Slice{Value: value, Clicks: clicks})
	}
}

// reset empties the sum, and keeps its memory.
func (s *daySum) reset() {
	s.clicks = 0
	s.firsts = 0
	for facet := range s.values {
		s.values[facet] = s.values[facet][:0]
	}
}

// appendRows adds the sum's rows to others. Once a facet's known values are used up, the rest have the unknown one.
func (s *daySum) appendRows(rows Rows) Rows {
	var left [clickdata.FacetCount][]clickdata.Slice
	for facet, values := range s.values {
		left[facet] = joinEqual(values)
	}

	for done := int64(0); done < s.clicks; {
		row := clickdata.Click{WorkspaceID: s.workspaceID, LinkID: s.linkID, IsBot: s.isBot, UnixMicro: s.start}
		weight := s.clicks - done
		if done < s.firsts {
			row.IsFirst = true
			weight = min(weight, s.firsts-done)
		}
		for _, values := range left {
			if len(values) > 0 {
				weight = min(weight, values[0].Clicks)
			}
		}

		for facet, values := range left {
			if len(values) == 0 {
				continue
			}
			setValue(&row, clickdata.Facet(facet), values[0].Value)
			values[0].Clicks -= weight
			if values[0].Clicks == 0 {
				left[facet] = values[1:]
			}
		}

		rows.Clicks = append(rows.Clicks, row)
		rows.Weights = append(rows.Weights, weight)
		done += weight
	}
	return rows
}

func setValue(row *clickdata.Click, facet clickdata.Facet, value string) {
	if facet == clickdata.Quarter {
		row.UnixMicro = clickdata.Number(value) * int64(clickdata.QuarterHour)
	} else {
		row.Traits[facet] = value
	}
}

// joinEqual sorts slices by value, and adds up those with the same one. It works in place.
func joinEqual(values []clickdata.Slice) []clickdata.Slice {
	slices.SortFunc(values, func(a, b clickdata.Slice) int { return strings.Compare(a.Value, b.Value) })

	joined := values[:0]
	for _, slice := range values {
		if last := len(joined) - 1; last >= 0 && joined[last].Value == slice.Value {
			joined[last].Clicks += slice.Clicks
		} else {
			joined = append(joined, slice)
		}
	}
	return joined
}
