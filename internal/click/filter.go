package click

import (
	"slices"
	"strings"
	"time"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/link/tag"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// MaxValueLength is the most characters in the value of a trait. The longest is a referrer's host.
const MaxValueLength = 253

// facets gives the facet by which each of the API's dimensions is stored.
var facets = map[models.Dimension]clickdata.Facet{
	models.ByLink:        clickdata.Link,
	models.ByCountry:     clickdata.Country,
	models.ByCity:        clickdata.City,
	models.ByReferrer:    clickdata.Referrer,
	models.ByDevice:      clickdata.Device,
	models.ByBrowser:     clickdata.Browser,
	models.ByOS:          clickdata.OS,
	models.ByLanguage:    clickdata.Language,
	models.ByUTMSource:   clickdata.UTMSource,
	models.ByUTMMedium:   clickdata.UTMMedium,
	models.ByUTMCampaign: clickdata.UTMCampaign,
	models.ByRule:        clickdata.Rule,
	models.ByVariant:     clickdata.Variant,
	models.ByChannel:     clickdata.Channel,
}

// TraitNames has the name of each trait in a file, such as "utm_source".
var TraitNames = traitNames()

func traitNames() [clickdata.TraitCount]string {
	var names [clickdata.TraitCount]string
	for dimension, facet := range facets {
		if facet < clickdata.TraitCount {
			names[facet] = strings.ToLower(string(dimension))
		}
	}
	return names
}

// AsStored puts a value into the letter case in which its facet is stored, if the facet has one.
// Such a value therefore matches in any case.
func AsStored(facet clickdata.Facet, value string) string {
	switch facet {
	case clickdata.Country:
		return strings.ToUpper(value)
	case clickdata.Referrer, clickdata.Device, clickdata.Language, clickdata.Channel:
		return strings.ToLower(value)
	default:
		return value
	}
}

// CheckRange refuses a range that ends before it starts. An end that is nil is open.
func CheckRange(from, to *time.Time) *models.Error {
	if from != nil && to != nil && to.Before(*from) {
		return api.Invalidf("to", "is before from")
	}
	return nil
}

// CheckFilter validates a caller's filter, and returns it as the store takes it, bound to the caller's workspace.
func CheckFilter(caller access.Caller, given models.ClickFilter) (store.ClickFilter, *models.Error) {
	var none store.ClickFilter
	if count := len(given.LinkIDs); count > models.MaxBatchSize {
		return none, api.Invalidf("linkIds", "has %d ids; the limit is %d", count, models.MaxBatchSize)
	}
	if count := len(given.Dimensions); count > models.MaxDimensionFilters {
		return none, api.Invalidf("dimensions", "has %d entries; the limit is %d", count, models.MaxDimensionFilters)
	}

	filter := store.ClickFilter{WorkspaceID: caller.WorkspaceID(), OnlyPeople: !given.IncludeBots}
	if len(given.LinkIDs) > 0 {
		filter.LinkIDs = api.ParseIDs(given.LinkIDs)
	}

	for _, part := range given.Dimensions {
		facet, values, invalid := parseDimensionFilter(part)
		if invalid != nil {
			return none, invalid
		}
		if facet == clickdata.Link {
			filter.LinkIDs = commonLinkIDs(filter.LinkIDs, api.ParseIDs(values))
		} else {
			filter.Traits = append(filter.Traits, clickdata.TraitFilter{Trait: facet, Values: values})
		}
	}

	tags, invalid := tag.Check("tags", given.Tags)
	if invalid != nil {
		return none, invalid
	}
	filter.TagKeys = tag.Keys(tags)

	if invalid := link.CheckHiddenLabels(caller, filter); invalid != nil {
		return none, invalid
	}
	return filter, nil
}

// CheckDimensionFilter validates one part of a filter, for a transport that has a name of its own for each part.
func CheckDimensionFilter(part *models.DimensionFilter) *models.Error {
	_, _, invalid := parseDimensionFilter(part)
	return invalid
}

// parseDimensionFilter returns the facet of one part of a filter, and its values as they are stored.
func parseDimensionFilter(part *models.DimensionFilter) (clickdata.Facet, []string, *models.Error) {
	facet, invalid := parseDimension("dimension", part.Dimension)
	if invalid != nil {
		return 0, nil, invalid
	}
	if len(part.Values) == 0 || len(part.Values) > models.MaxFilterValues {
		return 0, nil, api.Invalidf("values", "has %d entries for %s; it takes from 1 to %d",
			len(part.Values), part.Dimension, models.MaxFilterValues)
	}

	values := make([]string, len(part.Values))
	for i, given := range part.Values {
		values[i], invalid = parseValue(part.Dimension, given)
		if invalid != nil {
			return 0, nil, invalid
		}
	}
	return facet, values, nil
}

func parseDimension(field string, dimension models.Dimension) (clickdata.Facet, *models.Error) {
	facet, ok := facets[dimension]
	if !ok {
		return 0, api.Invalidf(field, "must name a Dimension in capitals, such as COUNTRY")
	}
	return facet, nil
}

// parseValue returns a filter's value as it is stored. The API's unknown value is nil, and the store's is empty.
func parseValue(dimension models.Dimension, given *string) (string, *models.Error) {
	if given != nil && *given == "" {
		return "", api.Invalidf("values", "has an empty text for %s; null stands for unknown", dimension)
	}
	value := api.ValueOf(given)
	if invalid := api.CheckText("values", value, MaxValueLength); invalid != nil {
		return "", invalid
	}

	value = AsStored(facets[dimension], value)
	if dimension != models.ByChannel {
		return value, nil
	}

	// A click's channel is always known, but it is stored only for a scan.
	switch value {
	case models.ChannelQR:
		return value, nil
	case models.ChannelLink:
		return "", nil
	default:
		return "", api.Invalidf("values", "must be qr or link for CHANNEL")
	}
}

// commonLinkIDs returns those of ids that are also allowed. A nil list allows all.
// The result can be empty but is never nil, since a filter with nil keeps every link.
func commonLinkIDs(allowed, ids []int64) []int64 {
	if allowed == nil {
		return ids
	}
	return slices.DeleteFunc(ids, func(id int64) bool { return !slices.Contains(allowed, id) })
}

// isDrillDown reports whether a filter needs single clicks, because no sum can answer it.
func isDrillDown(filter store.ClickFilter) bool { return len(filter.Traits) > 0 }
