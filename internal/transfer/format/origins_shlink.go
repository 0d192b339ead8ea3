package format

import (
	"cmp"
	"slices"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link/utm"
	"github.com/waypost/waypost/internal/transfer/format/record"
	"github.com/waypost/waypost/models"
)

// shlink is the CSV of Shlink's web client, or the JSON of its API. Only the JSON has validity dates and limits.
// It has redirect rules where somebody has added them to an entry, under redirectRules.
var shlink = &origin{
	name:          "Shlink",
	signatures:    []string{"shortcode shorturl longurl domain"},
	specialKeys:   map[string]field{"hasredirectrules": fieldHasRules, "redirectrules": fieldShlinkRules},
	tagSeparators: "|",
	unmarked: &unmarkedExport{
		missingField: fieldExpiresAt,
		message: "This file does not hold validity dates, visit limits or redirect rules, so links that have expired " +
			"or are used up arrive open. The JSON from Shlink's API keeps the dates and limits, so prefer that.",
	},
	finishLink: (*rowReader).finishShlinkLink,
}

// shlinkImporter is the CSV that Shlink's own importer reads, which people write by hand.
var shlinkImporter = &origin{
	name:          "Shlink",
	signatures:    []string{"shortcode longurl domain tags"},
	tagSeparators: ",|",
	isHandwritten: true,
}

// shlinkRule is an entry of what /short-urls/{code}/redirect-rules answers. All of its conditions must hold.
type shlinkRule struct {
	LongURL    string
	Priority   int
	Conditions []shlinkCondition
}

type shlinkCondition struct {
	Type       string
	MatchKey   string
	MatchValue string
}

func (r *rowReader) finishShlinkLink(link *Link) {
	// Shlink forwards the query unless a link says otherwise.
	if r.optionalFlag(fieldForwardQuery) == nil {
		link.Behaviour.ForwardQuery = true
	}

	var rules []shlinkRule
	r.decodeJSON(fieldShlinkRules, &rules)
	if len(rules) == 0 && r.flag(fieldHasRules) {
		link.noteLoss("A link has rules that the file does not hold, so all visitors go to its destination.")
	}

	slices.SortStableFunc(rules, func(a, b shlinkRule) int { return cmp.Compare(a.Priority, b.Priority) })
	for _, given := range rules {
		// In Shlink a rule without conditions matches nobody. Here it would match everyone.
		if len(given.Conditions) == 0 {
			continue
		}
		rule, ok := given.convert()
		if !ok {
			link.noteLoss("A redirect rule was left out, since no rule here has its conditions, " +
				"such as an IP address, a city, a browser or a desktop's system.")
			continue
		}
		link.Behaviour.Rules = append(link.Behaviour.Rules, rule)
	}
}

// convert returns false unless it can keep every condition, since a rule with fewer would match other visitors.
func (r shlinkRule) convert() (*models.Rule, bool) {
	rule := &models.Rule{DestinationURL: r.LongURL}
	for _, condition := range r.Conditions {
		if !condition.addTo(rule) {
			return nil, false
		}
	}
	return rule, true
}

var shlinkPlatforms = map[string]models.Platform{
	"ios":     models.PlatformIOS,
	"android": models.PlatformAndroid,
	"mobile":  models.PlatformMobile,
	"desktop": models.PlatformDesktop,
}

// addTo adds the condition to a rule, and reports whether it could. A rule takes only one condition of each kind,
// since in Shlink both would have to hold, while any entry of a rule's list is enough here.
func (c shlinkCondition) addTo(rule *models.Rule) bool {
	switch {
	case c.Type == "device" && rule.Platforms == nil && shlinkPlatforms[c.MatchValue] != "":
		rule.Platforms = []models.Platform{shlinkPlatforms[c.MatchValue]}
	case c.Type == "language" && rule.Languages == nil:
		rule.Languages = []string{c.MatchValue}
	case c.Type == "geolocation-country-code" && rule.Countries == nil:
		rule.Countries = []string{c.MatchValue}
	case c.Type == "query-param" && rule.Query == nil:
		rule.Query = []*models.QueryMatch{{Name: c.MatchKey, Value: &c.MatchValue}}
	case c.Type == "valueless-query-param" && rule.Query == nil:
		rule.Query = []*models.QueryMatch{{Name: c.MatchKey, Value: new("")}}
	case c.Type == "any-value-query-param" && rule.Query == nil:
		rule.Query = []*models.QueryMatch{{Name: c.MatchKey}}
	case c.Type == "after-date" && rule.StartsAt == nil:
		rule.StartsAt = c.time()
		return rule.StartsAt != nil
	case c.Type == "before-date" && rule.EndsAt == nil:
		rule.EndsAt = c.time()
		return rule.EndsAt != nil
	default:
		return false
	}
	return true
}

// time returns nil if the condition's value is no time.
func (c shlinkCondition) time() *time.Time {
	at, err := time.Parse(time.RFC3339, c.MatchValue)
	if err != nil {
		return nil
	}
	return &at
}

// shlinkVisits is the CSV that Shlink's web client makes of visits, or the JSON of its API.
var shlinkVisits = &origin{
	name:       "Shlink",
	signatures: []string{"date potentialbot visitedurl"},
	specialKeys: map[string]field{
		"visitedurl":               fieldShortURL,
		"visitlocationcountrycode": traitField(clickdata.Country),
		"visitlocationcityname":    traitField(clickdata.City),
	},
	adaptClick: (*rowReader).adaptShlinkVisit,
}

func (r *rowReader) adaptShlinkVisit(traits *clickdata.Traits) {
	// Only an orphan visit has a type. A visit to a link that had expired is one, and must not count for that link.
	if kind := r.unusedCell("type"); !isNone(kind) {
		r.err = record.Invalid("", "The row is an orphan visit (%s), which reached no link.", record.Quote(kind))
	}

	// The user agent tells more than the web client's few names do.
	if !isNone(r.text(fieldUserAgent)) {
		traits[clickdata.Browser] = ""
		traits[clickdata.OS] = ""
	}
	for _, trait := range []clickdata.Facet{clickdata.City, clickdata.Browser, clickdata.OS} {
		if traits[trait] == "Unknown" || traits[trait] == "Others" {
			traits[trait] = ""
		}
	}

	campaign := utm.Find(utm.QueryOf(r.text(fieldShortURL)))
	for i, trait := range []clickdata.Facet{clickdata.UTMSource, clickdata.UTMMedium, clickdata.UTMCampaign} {
		traits[trait] = cmp.Or(traits[trait], utm.Decode(campaign[i]))
	}
}
