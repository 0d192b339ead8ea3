package ingest

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/waypost/waypost/internal/click/agent"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/geo"
	"github.com/waypost/waypost/internal/click/journal"
	"github.com/waypost/waypost/internal/click/visitor"
	"github.com/waypost/waypost/internal/link/utm"
	"github.com/waypost/waypost/internal/text/locale"
	"github.com/waypost/waypost/models"
)

const (
	maxHostBytes = 253

	// A parseCache starts afresh when it reaches either of these.
	maxCachedValues = 16_384
	maxCachedBytes  = 4 << 20
)

// enricher turns a raw record into what the database keeps, which is never the address or a whole header.
type enricher struct {
	// places is nil without a GeoIP file.
	places *geo.Database

	agents    parseCache[parsedAgent]
	referrers parseCache[string]
	languages parseCache[string]
	utmValues parseCache[string]
	countries parseCache[string]
	labels    parseCache[string]
}

type parsedAgent struct {
	profile agent.Profile
	digest  visitor.Agent
}

func parseAgent(header string) parsedAgent {
	return parsedAgent{profile: agent.Parse(header), digest: visitor.DigestAgent(header)}
}

// click returns the click of the record at an offset of its segment, and who made it.
func (e *enricher) click(offset int64, record *journal.Record) (clickdata.Click, visitor.Visitor) {
	parsed := e.agents.get(record.Agent, parseAgent)
	profile := parsed.profile
	if profile.IsBot && record.Marks&journal.Posted != 0 {
		// Only a person presses the form's button, so the agent is wrong and says nothing.
		profile = agent.Profile{}
	}
	place := e.placeOf(record)

	click := clickdata.Click{
		UnixMicro:     record.UnixMicro,
		WorkspaceID:   record.WorkspaceID,
		LinkID:        record.LinkID,
		SegmentOffset: int32(offset),
		IsBot:         profile.IsBot,
		Traits: clickdata.Traits{
			clickdata.Country:  place.Country,
			clickdata.City:     place.City,
			clickdata.Device:   profile.Device,
			clickdata.Browser:  profile.Browser,
			clickdata.OS:       profile.OS,
			clickdata.Referrer: e.referrers.get(utm.Origin(record.Referrer), referrerHost),
			clickdata.Language: e.languages.get(record.Language, locale.PreferredLanguage),
		},
	}
	e.addUTMValues(&click, record)
	if record.Marks != 0 {
		e.addMarks(&click, record)
	}
	return click, visitor.Visitor{Address: record.Address, Agent: parsed.digest}
}

// placeOf believes a proxy's country only where there is no GeoIP file.
func (e *enricher) placeOf(record *journal.Record) geo.Place {
	if e.places != nil {
		return e.places.Locate(record.Address)
	}
	return geo.Place{Country: e.countries.get(record.Country, locale.Country)}
}

// addUTMValues takes each value from the visitor's query, or else from the destination's.
func (e *enricher) addUTMValues(click *clickdata.Click, record *journal.Record) {
	ofVisit := utm.Find(record.Query)
	ofDestination := utm.Find(record.DestinationQuery)
	for i, facet := range [...]clickdata.Facet{clickdata.UTMSource, clickdata.UTMMedium, clickdata.UTMCampaign} {
		value := e.utmValue(ofVisit[i])
		if value == "" {
			value = e.utmValue(ofDestination[i])
		}
		click.Traits[facet] = value
	}
}

func (e *enricher) utmValue(raw string) string {
	// Most values are missing, and those are not worth a look-up.
	if raw == "" {
		return ""
	}
	return e.utmValues.get(raw, utm.Decode)
}

func (e *enricher) addMarks(click *clickdata.Click, record *journal.Record) {
	// A label needs no parsing. The cache only keeps one copy of it, apart from the record's memory.
	label := e.labels.get(record.Label, func(label string) string { return label })
	if record.Marks&journal.ByRule != 0 {
		click.Traits[clickdata.Rule] = label
	}
	if record.Marks&journal.ByVariant != 0 {
		click.Traits[clickdata.Variant] = label
	}
	if record.Marks&journal.Scanned != 0 {
		click.Traits[clickdata.Channel] = models.ChannelQR
	}
}

// referrerHost returns the host of a referrer's origin.
// It returns "" for a host that Postgres cannot store, since that one would block the whole batch.
func referrerHost(origin string) string {
	parsed, err := url.Parse(origin)
	if err != nil || !utf8.ValidString(parsed.Host) {
		return ""
	}
	host := strings.ToLower(parsed.Hostname())
	if len(host) > maxHostBytes || strings.ContainsFunc(host, unicode.IsControl) {
		return ""
	}
	return host
}

// parseCache remembers what was parsed from the values of one field, since most of them repeat.
// It is for one goroutine, and its zero value is ready to use.
type parseCache[V any] struct {
	values map[string]V
	bytes  int
}

func (c *parseCache[V]) get(text string, parse func(string) V) V {
	if value, found := c.values[text]; found {
		return value
	}
	if c.values == nil || len(c.values) == maxCachedValues || c.bytes > maxCachedBytes {
		c.values = map[string]V{}
		c.bytes = 0
	}

	// The text shares its memory with a whole record, which must not be kept.
	text = strings.Clone(text)
	value := parse(text)
	c.values[text] = value
	c.bytes += len(text)
	return value
}
