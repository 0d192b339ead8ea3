package api

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waypost/waypost/models"
)

const quarter, day = 15 * time.Minute, 24 * time.Hour

var dimensions = []string{
	"LINK",
	"COUNTRY",
	"CITY",
	"REFERRER",
	"DEVICE",
	"BROWSER",
	"OS",
	"LANGUAGE",
	"UTM_SOURCE",
	"UTM_MEDIUM",
	"UTM_CAMPAIGN",
}

type knownLink struct {
	id        string
	workspace models.WorkspaceID
	tags      []string
}

// fact is a click as the test knows it. An unknown value is empty.
type fact struct {
	at             time.Time
	link           *knownLink
	visitor        byte
	isBot, isFirst bool
	isImported     bool
	values         map[string]string
	// ballast is text that only makes the click take more room.
	ballast string
}

// oracle answers questions by going through every click. It shares no code with the server.
type oracle struct {
	links []*knownLink
	// facts are in the order of the log.
	facts    []fact
	keptFrom time.Time
}

type condition struct {
	Dimension string    `json:"dimension"`
	Values    []*string `json:"values"`
}

type clickFilter struct {
	LinkIDs     []string    `json:"linkIds"`
	Tags        []string    `json:"tags"`
	IncludeBots bool        `json:"includeBots"`
	Dimensions  []condition `json:"dimensions"`
}

type question struct {
	filter   clickFilter
	from, to *time.Time
}

func text(value *string) string { return *cmp.Or(value, new("")) }

func (f clickFilter) keeps(click *fact) bool {
	hasTag := func(tag string) bool { return slices.Contains(click.link.tags, strings.ToLower(tag)) }
	fails := func(c condition) bool {
		return !slices.ContainsFunc(
			c.Values,
			func(value *string) bool { return text(value) == click.values[c.Dimension] },
		)
	}
	return click.link.workspace == ownWorkspace && (f.IncludeBots || !click.isBot) &&
		!slices.ContainsFunc(f.Dimensions, fails) &&
		(len(f.LinkIDs) == 0 || slices.Contains(f.LinkIDs, click.link.id)) &&
		(len(f.Tags) == 0 || slices.ContainsFunc(f.Tags, hasTag))
}

func (o *oracle) matching(q question) (found []*fact) {
	for i := range o.facts {
		if f := &o.facts[i]; (q.from == nil || !f.at.Before(*q.from)) && (q.to == nil || f.at.Before(*q.to)) &&
			q.filter.keeps(f) {
			found = append(found, f)
		}
	}
	return found
}

// countable is the question as it must be changed once single clicks are gone.
func (o *oracle) countable(q question) question {
	// Between two microseconds there is no click, so an end there acts as the later one.
	settled := func(at *time.Time) time.Time { return at.Add(time.Microsecond - 1).Truncate(time.Microsecond) }
	isRagged := func(at *time.Time) bool {
		return at != nil && settled(at).Before(o.keptFrom) && !settled(at).Equal(settled(at).Truncate(day))
	}
	from := settled(cmp.Or(q.from, new(time.Unix(0, 0))))
	if !from.Before(o.keptFrom) || q.to != nil && !from.Before(settled(q.to)) {
		return q
	}
	if slices.ContainsFunc(q.filter.Dimensions, func(c condition) bool { return c.Dimension != "LINK" }) {
		if q.from = &o.keptFrom; q.to != nil && q.to.Before(o.keptFrom) {
			q.from = new(settled(q.to))
		}
		return q
	}
	if isRagged(q.from) {
		q.from = new(settled(q.from).Truncate(day))
	}
	if isRagged(q.to) {
		q.to = new(settled(q.to).Truncate(day).Add(day))
	}
	return q
}

// breakdown is largest first, then by value, with the unknown one last among equals.
func breakdown(clicks []*fact, dimension string, first int) (rows []string) {
	counts := map[string]int{}
	for _, click := range clicks {
		counts[cmp.Or(click.values[dimension], unknownValue)]++
	}
	values := slices.SortedFunc(
		maps.Keys(counts),
		func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) },
	)
	for _, value := range values[:min(first, len(values))] {
		rows = append(rows, fmt.Sprint(value, " ", counts[value]))
	}
	return rows
}

// unknownValue sorts behind all text.
const unknownValue = "\xff"

// forget drops an erased link and its clicks.
func (o *oracle) forget(link *knownLink) {
	o.links = slices.DeleteFunc(o.links, func(l *knownLink) bool { return l == link })
	o.facts = slices.DeleteFunc(o.facts, func(f fact) bool { return f.link == link })
}
