package clickdata

import (
	"cmp"
	"maps"
	"slices"

	"github.com/waypost/waypost/models"
)

// maxStoredSpans bounds the spans of one summary. Past it the nearest ones are joined, and readers filter more rows.
const maxStoredSpans = 4096

// Key names the summary of one link, or of a whole workspace, in one period.
type Key struct {
	WorkspaceID models.WorkspaceID
	// LinkID is 0 for the whole workspace.
	LinkID int64
	Grain  Grain
	// Start is the period's start in Unix microseconds.
	Start int64
}

// In returns the key of the same link or workspace for the period of a coarser grain that holds this one.
func (k Key) In(grain Grain) Key {
	return Key{WorkspaceID: k.WorkspaceID, LinkID: k.LinkID, Grain: grain, Start: grain.Floor(k.Start)}
}

// OfWorkspace returns the key of the whole workspace in the same period.
func (k Key) OfWorkspace() Key {
	k.LinkID = 0
	return k
}

// SortedKeys lists a map's keys by workspace, link, grain and start.
func SortedKeys[Value any](byKey map[Key]Value) []Key {
	return slices.SortedFunc(maps.Keys(byKey), func(a, b Key) int {
		return cmp.Or(
			cmp.Compare(a.WorkspaceID, b.WorkspaceID),
			cmp.Compare(a.LinkID, b.LinkID),
			cmp.Compare(a.Grain, b.Grain),
			cmp.Compare(a.Start, b.Start),
		)
	})
}

// Summary is the sum of some clicks.
type Summary struct {
	Clicks Count
	// Firsts counts the clicks that were a visitor's first.
	Firsts  Count
	Tallies [FacetCount]Tally
	Spans   Spans
}

// Add puts another summary's clicks into this one.
func (s *Summary) Add(other *Summary) {
	s.Clicks = s.Clicks.plus(other.Clicks)
	s.Firsts = s.Firsts.plus(other.Firsts)
	for facet := range FacetCount {
		s.Tallies[facet] = s.Tallies[facet].plus(other.Tallies[facet])
	}
	s.Spans = slices.Concat(s.Spans, other.Spans).Merge(maxStoredSpans)
}

// RemoveCommon takes from both summaries the counts that they have in common, and reports whether there were any.
// It leaves their spans. Erasure uses it to subtract one summary from several others in turn, until it is empty.
func (s *Summary) RemoveCommon(other *Summary) bool {
	before := *other
	s.Clicks, other.Clicks = s.Clicks.withoutCommon(other.Clicks)
	s.Firsts, other.Firsts = s.Firsts.withoutCommon(other.Firsts)
	hasChanged := other.Clicks != before.Clicks || other.Firsts != before.Firsts

	for facet := range FacetCount {
		if len(other.Tallies[facet]) == 0 {
			continue
		}
		s.Tallies[facet], other.Tallies[facet] = s.Tallies[facet].withoutCommon(other.Tallies[facet])
		hasChanged = hasChanged || !slices.Equal(other.Tallies[facet], before.Tallies[facet])
	}
	return hasChanged
}

// IsEmpty reports whether the summary counts nothing, whatever its spans.
func (s *Summary) IsEmpty() bool {
	for _, tally := range s.Tallies {
		if len(tally) > 0 {
			return false
		}
	}
	return s.Clicks == Count{} && s.Firsts == Count{}
}

// Bytes is roughly the size of the stored summary.
func (s *Summary) Bytes() int {
	size := 4 * len(s.Spans)
	for _, tally := range s.Tallies {
		size += len(tally)
	}
	return size
}

// Summaries holds summaries by their keys.
type Summaries map[Key]*Summary

// Add adds a summary to the one under a key. It leaves the given summary as it is.
func (s Summaries) Add(key Key, summary *Summary) {
	sum := s[key]
	if sum == nil {
		sum = &Summary{}
		s[key] = sum
	}
	sum.Add(summary)
}
