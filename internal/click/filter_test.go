package click

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/servicetest"
	"github.com/waypost/waypost/models"
)

func dimension(by models.Dimension, values ...*string) []*models.DimensionFilter {
	return []*models.DimensionFilter{{Dimension: by, Values: values}}
}

func trait(facet clickdata.Facet, values ...string) []clickdata.TraitFilter {
	return []clickdata.TraitFilter{{Trait: facet, Values: values}}
}

func TestAFilterIsTurnedIntoTheValuesThatAreStored(t *testing.T) {
	for name, c := range map[string]struct {
		given       models.ClickFilter
		wantLinkIDs []int64
		wantTraits  []clickdata.TraitFilter
	}{
		"an empty list of links keeps all": {given: models.ClickFilter{LinkIDs: []string{}}},
		"links are sorted, and an id that is no number matches none": {
			given:       models.ClickFilter{LinkIDs: []string{"9", "x", "3"}},
			wantLinkIDs: []int64{0, 3, 9},
		},
		"the dimension LINK narrows the list of links": {
			given: models.ClickFilter{
				LinkIDs:    []string{"1", "2"},
				Dimensions: dimension(models.ByLink, new("2"), new("3")),
			},
			wantLinkIDs: []int64{2},
		},
		"two lists with no link in common keep none": {
			given:       models.ClickFilter{LinkIDs: []string{"1"}, Dimensions: dimension(models.ByLink, new("2"))},
			wantLinkIDs: []int64{},
		},
		"a country matches in any case, and null is the unknown one": {
			given:      models.ClickFilter{Dimensions: dimension(models.ByCountry, new("de"), nil)},
			wantTraits: trait(clickdata.Country, "DE", ""),
		},
		"a referrer matches in any case": {
			given:      models.ClickFilter{Dimensions: dimension(models.ByReferrer, new("News.Example"))},
			wantTraits: trait(clickdata.Referrer, "news.example"),
		},
		"a campaign keeps its case": {
			given:      models.ClickFilter{Dimensions: dimension(models.ByUTMCampaign, new("Spring"))},
			wantTraits: trait(clickdata.UTMCampaign, "Spring"),
		},
		"the channel link is the one that is not stored": {
			given:      models.ClickFilter{Dimensions: dimension(models.ByChannel, new("QR"), new("link"))},
			wantTraits: trait(clickdata.Channel, "qr", ""),
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, invalid := CheckFilter(servicetest.BootstrapCaller(t), c.given)
			if invalid != nil {
				t.Fatal(invalid)
			}
			if !reflect.DeepEqual(got.LinkIDs, c.wantLinkIDs) || !reflect.DeepEqual(got.Traits, c.wantTraits) {
				t.Errorf("got %#v and %v, want %#v and %v", got.LinkIDs, got.Traits, c.wantLinkIDs, c.wantTraits)
			}
			if got.WorkspaceID != store.DefaultWorkspace || !got.OnlyPeople {
				t.Errorf("got %+v, want only the people of the caller's workspace", got)
			}
		})
	}
}

func TestABadFilterIsRefusedByItsField(t *testing.T) {
	tooManyParts := slices.Repeat(dimension(models.ByOS, nil), models.MaxDimensionFilters+1)
	tooManyValues := make([]*string, models.MaxFilterValues+1)
	tooLong := strings.Repeat("a", MaxValueLength+1)

	for name, c := range map[string]struct {
		given models.ClickFilter
		field string
	}{
		"too many links":       {models.ClickFilter{LinkIDs: make([]string, models.MaxBatchSize+1)}, "linkIds"},
		"too many parts":       {models.ClickFilter{Dimensions: tooManyParts}, "dimensions"},
		"an unknown dimension": {models.ClickFilter{Dimensions: dimension("country", nil)}, "dimension"},
		"no values":            {models.ClickFilter{Dimensions: dimension(models.ByCity)}, "values"},
		"too many values":      {models.ClickFilter{Dimensions: dimension(models.ByCity, tooManyValues...)}, "values"},
		"an empty value":       {models.ClickFilter{Dimensions: dimension(models.ByCity, new(""))}, "values"},
		"a long value":         {models.ClickFilter{Dimensions: dimension(models.ByCity, &tooLong)}, "values"},
		"another channel":      {models.ClickFilter{Dimensions: dimension(models.ByChannel, new("mail"))}, "values"},
		"the unknown channel":  {models.ClickFilter{Dimensions: dimension(models.ByChannel, nil)}, "values"},
	} {
		_, invalid := CheckFilter(servicetest.BootstrapCaller(t), c.given)
		if invalid == nil || !strings.HasPrefix(invalid.Message, c.field+" ") {
			t.Errorf("%s: got %v, want an error about %s", name, invalid, c.field)
		}
	}
}

func TestEveryTraitHasADimension(t *testing.T) {
	if missing := slices.Index(TraitNames[:], ""); missing >= 0 {
		t.Errorf("the trait %d is missing from facets", missing)
	}
}
