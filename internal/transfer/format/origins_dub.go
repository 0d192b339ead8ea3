package format

import (
	"cmp"
	"encoding/json"
	"math"
	"strings"
	"time"

	"golang.org/x/net/idna"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/models"
)

// dub is Dub's CSV export, or the JSON of its API. Only the JSON has passwords, targets and split tests.
var dub = &origin{
	name: "Dub",
	signatures: []string{
		"shortlink destinationurl createdat", "shortlink destinationurl linkid", "shortlink url key domain",
	},
	specialKeys: map[string]field{
		"ios":             fieldIOSURL,
		"android":         fieldAndroidURL,
		"geo":             fieldCountryURLs,
		"testvariants":    fieldTestVariants,
		"testcompletedat": fieldTestEndsAt,
	},
	tagSeparators: ",",
	unmarked: &unmarkedExport{
		missingField: fieldPassword,
		message: "This file does not say which links have a password, have expired or are disabled, " +
			"nor does it hold their targets for devices and countries. The JSON from Dub's API does, so prefer that.",
		mustAsk: true,
	},
	finishLink: (*rowReader).finishDubLink,
}

var dubLostSettings = []lostSetting{
	{key: "rewrite", note: lostCloaking},
	{key: "proxy", note: lostPreview},
	{key: "trackconversion", note: "Dub's conversion tracking is not carried over: the destination gets no dub_id."},
}

func (r *rowReader) finishDubLink(link *Link) {
	// Dub always forwards the query.
	link.Behaviour.ForwardQuery = true
	link.Behaviour.Rules = r.targetRules()
	r.readDubTest(link)
	r.noteLostSettings(link, dubLostSettings)
	addPunycodeTwin(link)
}

// readDubTest keeps a split test that is still running. A last rule ends it at its time.
func (r *rowReader) readDubTest(link *Link) {
	var sides []struct {
		URL        string
		Percentage json.Number
	}
	r.decodeJSON(fieldTestVariants, &sides)
	end, _ := r.time(fieldTestEndsAt)
	if len(sides) < 2 || !end.After(time.Now()) {
		return
	}

	behaviour := &link.Behaviour
	for _, side := range sides {
		percentage, _ := side.Percentage.Float64() // A side without one gets no visitors.
		variant := &models.Variant{DestinationURL: side.URL, Weight: int(math.Round(percentage))}
		behaviour.Variants = append(behaviour.Variants, variant)
	}
	after := &models.Rule{DestinationURL: link.DestinationURL, Name: new("After the test"), StartsAt: &end}
	behaviour.Rules = append(behaviour.Rules, after)
	link.noteLoss("A split test ends at its time, but no winner is chosen: visitors then go to the destination.")
}

// addPunycodeTwin gives a link both spellings at which Dub answers for a code with letters outside ASCII.
// Its API writes the code in punycode, and its CSV as people see it, which becomes the link's own.
func addPunycodeTwin(link *Link) {
	readable, err := idna.Punycode.ToUnicode(link.Code)
	if err != nil || !isValidCode(readable) {
		return
	}
	encoded, err := idna.Punycode.ToASCII(readable)
	if err != nil || encoded == readable {
		return
	}

	link.FirstReleaseCode = link.Code
	link.Code = readable
	if isValidCode(encoded) {
		link.Aliases = append(link.Aliases, Address{Host: link.Host, Code: encoded})
	}
}

// isValidCode reports whether a link on any domain may have a code.
func isValidCode(code string) bool {
	_, err := shortcode.CheckCustom(code, shortcode.IsReserved)
	return err == nil
}

// dubClicks is the CSV of Dub's events page, which has the columns that the page shows.
var dubClicks = &origin{
	name: "Dub",
	signatures: []string{
		"date link clickid", "date link continent",
		"date link referrer country", "date link referrer device", "date link country device",
		"date link event country", "date link event device", "date link browser os",
	},
	specialKeys: map[string]field{"event": fieldTrigger},
	adaptClick:  (*rowReader).adaptDubClick,
}

// dubWords translates Dub's words for devices, browsers and systems, where Waypost has other ones.
var dubWords = map[string]string{
	"Smarttv": "tv", "Mobile Safari": "Safari", "Mobile Chrome": "Chrome", "Mobile Firefox": "Firefox",
	"Chrome WebView": "Android WebView", "Mac OS": "macOS", "Chromium OS": "ChromeOS", "Chrome OS": "ChromeOS",
}

func (r *rowReader) adaptDubClick(traits *clickdata.Traits) {
	for _, trait := range []clickdata.Facet{clickdata.City, clickdata.Device, clickdata.Browser, clickdata.OS} {
		if traits[trait] == "Unknown" {
			traits[trait] = ""
		}
	}
	for _, trait := range []clickdata.Facet{clickdata.Device, clickdata.Browser, clickdata.OS} {
		traits[trait] = cmp.Or(dubWords[traits[trait]], traits[trait])
	}
	if strings.EqualFold(r.text(fieldTrigger), "qr") {
		traits[clickdata.Channel] = models.ChannelQR
	}
}
