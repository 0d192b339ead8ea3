package clickdata

import (
	"maps"
	"slices"
	"strings"
)

// maxSearchedEntries is how many of a tally's values are found by a linear search.
// Most tallies have so few that this beats a map.
const maxSearchedEntries = 12

// GroupByLink sorts clicks under the keys of their links in a grain. Each group keeps the clicks' order.
func GroupByLink(clicks []*Click, grain Grain) map[Key][]*Click {
	groups := map[Key][]*Click{}
	for _, click := range clicks {
		key := click.LinkKey(grain)
		groups[key] = append(groups[key], click)
	}
	return groups
}

// SummariseWorkspaces sums clicks for their workspaces, in each of WorkspaceGrains.
// The clicks must be in the order of the log.
func SummariseWorkspaces(clicks []*Click) Summaries {
	groups := map[Key][]*Click{}
	for _, click := range clicks {
		key := click.LinkKey(QuarterHour).OfWorkspace()
		groups[key] = append(groups[key], click)
	}

	var summariser Summariser
	finer := Summaries{}
	for key, group := range groups {
		finer[key] = summariser.Summarise(group)
	}

	// Each grain is summed from the next finer one, so the clicks are read only once.
	all := Summaries{}
	for _, grain := range slices.Backward(WorkspaceGrains()) {
		sums := Summaries{}
		for key, summary := range finer {
			sums.Add(key.In(grain), summary)
		}
		maps.Copy(all, sums)
		finer = sums
	}
	return all
}

// Summariser sums clicks. It keeps its working memory from one call to the next. The zero value is ready to use.
type Summariser struct {
	// entries are the values of the facet that is being counted.
	entries []entry
	// indexes finds the entries past the first maxSearchedEntries. It is nil until there are any.
	indexes map[string]int
	// value is the bytes of the value that is being counted or written.
	value  []byte
	writer tallyWriter
}

// entry is the clicks with one value of a facet.
type entry struct {
	value string
	count Count
}

// Summarise sums clicks that are in the order of the log.
func (s *Summariser) Summarise(clicks []*Click) *Summary {
	summary := &Summary{}
	for _, click := range clicks {
		summary.Clicks = summary.Clicks.plus(click.count())
		if click.IsFirst {
			summary.Firsts = summary.Firsts.plus(click.count())
		}
		summary.Spans = summary.Spans.extend(Span{First: click.Position, Last: click.Position}, minGap)
	}
	summary.Spans = summary.Spans.Merge(maxStoredSpans)

	// The tallies are written one after another, so that they take one allocation together.
	var offsets [FacetCount + 1]int
	s.writer.tally = s.writer.tally[:0]
	for facet := range FacetCount {
		s.writeTally(clicks, facet)
		offsets[facet+1] = len(s.writer.tally)
	}

	packed := slices.Clone(s.writer.tally)
	for facet := range FacetCount {
		summary.Tallies[facet] = slices.Clip(packed[offsets[facet]:offsets[facet+1]])
	}
	return summary
}

// writeTally counts the clicks by one facet, and appends the tally to the writer's bytes.
func (s *Summariser) writeTally(clicks []*Click, facet Facet) {
	s.entries = s.entries[:0]
	s.indexes = nil
	for _, click := range clicks {
		s.value = click.appendValue(s.value[:0], facet)
		if len(s.value) == 0 {
			continue
		}
		found := s.findEntry()
		if found == nil {
			found = s.addEntry(click, facet)
		}
		found.count = found.count.plus(click.count())
	}

	slices.SortFunc(s.entries, func(a, b entry) int { return strings.Compare(a.value, b.value) })
	s.writer.previous = s.writer.previous[:0]
	for _, entry := range s.entries {
		s.value = append(s.value[:0], entry.value...)
		s.writer.write(s.value, entry.count)
	}
}

// findEntry returns the entry of s.value, or nil if there is none yet.
func (s *Summariser) findEntry() *entry {
	for i := range min(len(s.entries), maxSearchedEntries) {
		if s.entries[i].value == string(s.value) {
			return &s.entries[i]
		}
	}
	if i, ok := s.indexes[string(s.value)]; ok {
		return &s.entries[i]
	}
	return nil
}

// addEntry adds an entry for s.value, which is the click's value of the facet.
func (s *Summariser) addEntry(click *Click, facet Facet) *entry {
	var value string
	if facet < TraitCount {
		// The click has this text as a string already, which saves an allocation.
		value = click.Traits[facet]
	} else {
		value = string(s.value)
	}

	index := len(s.entries)
	if index == maxSearchedEntries {
		s.indexes = map[string]int{}
	}
	if index >= maxSearchedEntries {
		s.indexes[value] = index
	}
	s.entries = append(s.entries, entry{value: value})
	return &s.entries[index]
}
