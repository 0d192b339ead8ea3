package format

import (
	"slices"
	"strings"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// origin is a program whose exports are known. To add one, describe it here or in a file of its own, list it in
// linkOrigins or clickOrigins, and put a sample in testdata.
type origin struct {
	name string
	// signatures are sets of column keys, with spaces between the keys. A file is this origin's if it has all keys of
	// one set, in any order.
	signatures []string
	// specialKeys are the keys that stand for another field here than in other files.
	specialKeys map[string]field
	// tagSeparators are the characters that each end a tag. If there are none, the survey finds one.
	tagSeparators string
	isOwn         bool
	// isDump is true of a database's table, in which the text NULL means no value.
	isDump bool
	// isHandwritten is true of a format that people write themselves, and so make mistakes in.
	isHandwritten bool
	// unmarked is set if one of the origin's exports does not say which links are closed.
	unmarked *unmarkedExport
	// note is said once of every file. It may be empty.
	note string
	// finishLink adds what the shortener did with a link beyond what the usual fields say. It may be nil.
	finishLink func(*rowReader, *Link)
	// adaptClick changes the shortener's words for a click's traits to Waypost's. It may be nil.
	adaptClick func(*rowReader, *clickdata.Traits)
}

// linkOrigins are tried in this order.
var linkOrigins = []*origin{
	ownLinks, ownAPI, shlink, shlinkImporter, dub, yourlsPlugin, yourlsTable, kutt, bitly, rebrandly, shortIO, polr,
	chhoto, golink, redirectsFile,
}

var clickOrigins = []*origin{ownClicks, yourlsLog, shlinkVisits, dubClicks}

// unknownOrigin is the origin of every other file.
var unknownOrigin = &origin{isHandwritten: true}

// originOf tells a file's origin by the keys of its columns.
func originOf(keys []string, isClicks, isJSON bool) *origin {
	if isClicks {
		return findOrigin(keys, clickOrigins)
	}
	if found := findOrigin(keys, linkOrigins); found != unknownOrigin {
		return found
	}

	// Beside any other column, a source could be a campaign's and no code.
	if slices.Equal(keys, []string{"source", "target"}) {
		return yourlsPlugin
	}
	if isJSON && sink.matches(keys) {
		return sink
	}
	return unknownOrigin
}

func findOrigin(keys []string, origins []*origin) *origin {
	for _, candidate := range origins {
		if candidate.matches(keys) {
			return candidate
		}
	}
	return unknownOrigin
}

func (o *origin) matches(keys []string) bool {
	isMissing := func(key string) bool { return !slices.Contains(keys, key) }
	for _, signature := range o.signatures {
		if !slices.ContainsFunc(strings.Fields(signature), isMissing) {
			return true
		}
	}
	return false
}

// byOwnNames returns special keys by which each of the fields goes by its own name.
func byOwnNames(fields ...field) map[string]field {
	byKey := map[string]field{}
	for _, f := range fields {
		byKey[keyOf(f.String())] = f
	}
	return byKey
}

// ownLinks is Waypost's export of links.
var ownLinks = &origin{
	name:       "Waypost",
	signatures: []string{"destinationurl isgenerated", "destinationurl usedclicks formercodes"},
	specialKeys: byOwnNames(fieldFormerCodes, fieldIsGenerated, fieldDeletedAt, fieldUsedClicks, fieldRules,
		fieldVariants, fieldTakedown, fieldPasswordHash),
	tagSeparators: ",",
	isOwn:         true,
}

// ownClicks is Waypost's export of clicks.
var ownClicks = &origin{
	name:       "Waypost",
	signatures: []string{"clickedat isfirst isbot"},
	specialKeys: byOwnNames(fieldLinkID, fieldIsFirst,
		traitField(clickdata.Rule), traitField(clickdata.Variant), traitField(clickdata.Channel)),
	isOwn: true,
}

// ownAPI is a list of links as Waypost's REST API answers it.
var ownAPI = &origin{
	name:        "Waypost API",
	signatures:  []string{"destinationurl formercodes remainingclicks"},
	specialKeys: byOwnNames(fieldFormerCodes, fieldDeletedAt, fieldRules, fieldVariants, fieldTakedown),
}

// yourlsPlugin is the CSV of YOURLS's export plug-in. Its source is the code, written as /abc/.
var yourlsPlugin = &origin{
	name:        "YOURLS",
	signatures:  []string{"source target hits"},
	specialKeys: map[string]field{"source": fieldCode},
}

// yourlsTable is the table yourls_url, as CSV or JSON. Its times name no zone.
var yourlsTable = &origin{
	name:       "YOURLS",
	signatures: []string{"keyword url timestamp clicks"},
	isDump:     true,
}

// yourlsLog is the table yourls_log, whose shorturl is only the code.
var yourlsLog = &origin{
	name:        "YOURLS",
	signatures:  []string{"clickid clicktime shorturl"},
	specialKeys: map[string]field{"shorturl": fieldCode},
	isDump:      true,
}

// kutt is the JSON of Kutt's API. A link's description becomes its title.
var kutt = &origin{
	name:        "Kutt",
	signatures:  []string{"address target link", "address target visitcount"},
	specialKeys: map[string]field{"address": fieldCode, "link": fieldShortURL},
}

// bitly is Bitly's CSV in its long and short forms, or the JSON of its API. A custom link becomes the code, and the
// bitlink keeps working too. The columns come from second-hand descriptions.
var bitly = &origin{
	name: "Bitly",
	signatures: []string{
		"link customlink destinationurl", "link destinationurl engagements", "bitlink longurl",
		"link longurl custombitlinks",
	},
	specialKeys: map[string]field{"link": fieldShortURL},
}

// rebrandly is Rebrandly's CSV, or the JSON of its API. The columns come from second-hand descriptions.
var rebrandly = &origin{
	name:        "Rebrandly",
	signatures:  []string{"id shorturl destination"},
	specialKeys: map[string]field{"forwardparameters": fieldForwardQuery},
}

// chhoto is the JSON of Chhoto URL's API, or its table.
var chhoto = &origin{
	name:        "Chhoto URL",
	signatures:  []string{"shortlink longlink hits", "shorturl longurl hits expirytime"},
	specialKeys: map[string]field{"expirytime": fieldExpiresAt, "notes": fieldTitle},
	isDump:      true,
}
