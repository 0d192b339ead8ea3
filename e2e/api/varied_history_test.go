package api

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// era is a moment around which there are clicks, and a zone whose clocks change then.
type era struct {
	zone string
	at   time.Time
}

func utc(text string) time.Time {
	at, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return at
}

// The first era has the busy links.
var eras = []era{
	{
		"Australia/Lord_Howe",
		utc("2024-04-06 15:00"),
	},
	{"Pacific/Chatham", utc("2024-04-06 14:00")},
	{"America/Santiago", utc("2024-04-07 03:00")},
	{"Asia/Kathmandu", utc("2024-04-06 18:15")},
	{"UTC", utc("2024-03-01 00:00")},
	{
		"Australia/Lord_Howe",
		utc("2024-10-05 15:30"),
	},
	{"Pacific/Chatham", utc("2024-09-28 14:00")},
	{"America/Santiago", utc("2024-09-08 04:00")},
	{"America/Los_Angeles", utc("2024-03-10 10:00")},
	{"America/Los_Angeles", utc("2024-11-03 09:00")},
	{"America/Havana", utc("2024-03-10 05:00")},
	{"America/Havana", utc("2024-11-03 05:00")},
	{
		"America/Sao_Paulo",
		utc("2018-02-18 02:00"),
	},
	{"America/Sao_Paulo", utc("2018-11-04 03:00")},
	{"Pacific/Apia", utc("2011-12-30 10:00")},
}

var usualValues = map[string][]string{
	"COUNTRY": {
		"",
		"DE",
		"DK",
		"NP",
		"US",
	},
	"CITY":     {"", "Zürich", "Zug", "São Paulo"},
	"REFERRER": {"", "a.example", "a.example.org", "b.example"},
	"DEVICE": {
		"",
		"desktop",
		"mobile",
	},
	"BROWSER":  {"", "Firefox", "Chrome", "Chrome Mobile"},
	"OS":       {"", "Android", "iOS"},
	"LANGUAGE": {"", "de", "ne"},
	"UTM_SOURCE": {
		"",
		"news",
		"News",
		"50%",
	},
	"UTM_MEDIUM":   {"", "mail", `a"b\,{c}`, "NULL"},
	"UTM_CAMPAIGN": strings.Split(",a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,🎉", ","),
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// clicksAround makes clicks in no order of time, some of them on the very edge of a quarter hour.
func (h *history) clicksAround(middle time.Time, reach time.Duration, count int, links ...*knownLink) []fact {
	facts := make([]fact, count)
	for i := range facts {
		f := fact{
			link:    pick(h.random, links),
			isBot:   h.random.IntN(5) == 0,
			visitor: byte(h.random.IntN(20)),
			values:  map[string]string{},
		}
		if f.at = middle.Add(time.Duration(h.random.Int64N(int64(2*reach))) - reach).
			Truncate(time.Microsecond); i%8 == 7 {
			f.at = f.at.Truncate(quarter).Add(-time.Duration(h.random.IntN(2)) * time.Microsecond)
		}
		for _, dimension := range dimensions[1:] {
			f.values[dimension] = pick(h.random, usualValues[dimension])
		}
		f.values["LINK"], facts[i] = f.link.id, f
	}
	return facts
}

// scatter adds clicks to every era.
func (h *history) scatter(each int, links ...*knownLink) {
	var facts []fact
	for _, e := range eras {
		facts = append(
			facts,
			h.clicksAround(
				e.at,
				pick(h.random, []time.Duration{2 * time.Hour, 30 * time.Hour, 10 * day}),
				each,
				links...)...)
	}
	h.random.Shuffle(len(facts), func(i, j int) { facts[i], facts[j] = facts[j], facts[i] })
	h.add(facts...)
}

// flood adds clicks whose long values are all different and all name the link.
func (h *history) flood(count int, link *knownLink) {
	facts := h.clicksAround(eras[0].at.Add(7*time.Minute), 7*time.Minute, count, link)
	for i := range facts {
		for _, dimension := range []string{"REFERRER", "CITY", "UTM_SOURCE", "UTM_MEDIUM", "UTM_CAMPAIGN"} {
			facts[i].values[dimension] = fmt.Sprintf("%016x%0150d%s", h.random.Uint64(), 0, floodMark(link))
		}
	}
	h.add(facts...)
}

func floodMark(link *knownLink) string { return "only-on-" + link.id }

// cast is the links of a varied history.
type cast struct {
	quiet, busy, flooded, retagged, trashed, foreign *knownLink
}

// variedHistory has clicks of many times and links, in blocks whose ranges overlap.
func variedHistory(w *waypost) (*history, cast) {
	h, other := newHistory(w), w.otherWorkspace()
	h.other = other
	c := cast{
		ownLink(w.link("quiet")),
		ownLink(w.link("busy", "red")),
		ownLink(w.link("flooded", "blue")),
		ownLink(w.link("retagged", "red", "old")),
		ownLink(w.link("trashed", "blue", "green")),
		&knownLink{
			other.MustCreate(object{"destinationUrl": somewhere, "tags": []string{"red"}}).ID,
			secondWorkspace,
			[]string{"red"},
		},
	}
	h.links = []*knownLink{c.quiet, c.busy, c.flooded, c.retagged, c.trashed, c.foreign}
	for _, flood := range []int{1400, 180, 20} {
		h.scatter(25, h.links...)
		h.add(
			h.clicksAround(
				eras[0].at,
				8*time.Hour,
				700,
				c.busy,
				c.busy,
				c.busy,
				c.busy,
				c.busy,
				c.busy,
				c.quiet,
				c.foreign,
			)...)
		h.flood(flood, c.flooded)
		h.seal()
	}
	c.retagged.tags = []string{"green"}
	w.Update(object{"id": c.retagged.id, "tags": c.retagged.tags})
	w.Delete(object{"id": c.trashed.id})
	if w.count(`SELECT count(*) FROM click_blocks WHERE workspace_id = $1`, ownWorkspace) < 2 {
		w.t.Fatal("the history no longer has several blocks")
	}
	return h, c
}

// keepTail makes sure of clicks that are not sealed, since the maintenance worker comes by when it likes.
func (h *history) keepTail() {
	if h.unsealedClicks() == 0 {
		h.scatter(10, h.links...)
	}
}
