package format

import (
	"slices"
	"strings"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// The tables below list the keys by which a column, or a key in JSON, is known in any file. Each field in a table is
// also known by its own name. A key after a | counts only if the file has none of those before it.

const (
	codeKeys = "shortcode slug keyword alias backhalf custombackhalf customcode customalias customslug slashtag " +
		"linkcode urlcode"
	shortURLKeys = "shortlink shortenedurl shortenedlink bitlink tinyurl"
	domainKeys   = "shortdomain customdomain | host hostname | domainfullname"
)

var linkNames = newColumnNames(withFurtherSettings(map[field]string{
	fieldURL: "urls longurl longurls longlink destination destinationurl destinationlink desturl target targeturl " +
		"originalurl originallink fullurl redirecturl redirectto link links href uri | website webaddress landingpage",
	fieldCode:       codeKeys + " | key | path hash",
	fieldShortURL:   shortURLKeys + " | short",
	fieldCustomURLs: "customlink customlinks custombitlink custombitlinks",
	fieldDomain:     domainKeys,
	fieldTitle:      "linktitle | pagetitle | name linkname | description | comment",
	fieldTags:       "tag | labels | label | categories | category",
	fieldCreatedAt: "created createdon datecreated createddate creationdate createdtime creationtime | " +
		"dateadded added | timestamp | date",
	fieldClicks: "clickcount totalclicks visits visitcount visitscount totalvisits hits visitssummarytotal | " +
		"engagements totalengagements | views",
	fieldStartsAt: "validsince validfrom activefrom metavalidsince",
	fieldExpiresAt: "expires expireat expirein expireson expiry expirydate expiration expirationdate expiredat " +
		"validuntil metavaliduntil",
	fieldMaxClicks:      "maxvisits clicklimit clickslimit metamaxvisits",
	fieldRedirectStatus: "",
	fieldFallbackURL:    "expiredurl",
	fieldForwardQuery:   "redirectwithquery",
	fieldConfirm:        "",
	fieldPaused:         "ispaused",
	fieldPassword:       "password passwordhash passwordprotected protected isprotected",
	fieldStatus:         "state linkstatus",
	fieldActive:         "isactive enabled isenabled",
	fieldStopped: "banned isbanned blocked isblocked disabled isdisabled disabledat deleted isdeleted deletedat " +
		"unsafe",
}))

var clickNames = newColumnNames(map[field]string{
	fieldCode:     codeKeys + " | key",
	fieldShortURL: shortURLKeys + " | link | url",
	fieldDomain:   domainKeys,
	fieldID:       "clickid visitid eventid",
	fieldClickedAt: "clicktime clickdate visitedat visittime visitdate | timestamp datetime at | createdat | " +
		"date | time",
	fieldUserAgent: "ua agent httpuseragent",
	fieldIsBot:     "bot potentialbot",

	traitField(clickdata.Country):     "countrycode | countryname",
	traitField(clickdata.City):        "cityname",
	traitField(clickdata.Referrer):    "referer httpreferer | referrerurl refererurl | referrerhost referrerdomain",
	traitField(clickdata.Device):      "devicetype",
	traitField(clickdata.Browser):     "",
	traitField(clickdata.OS):          "operatingsystem",
	traitField(clickdata.Language):    "lang",
	traitField(clickdata.UTMSource):   "",
	traitField(clickdata.UTMMedium):   "",
	traitField(clickdata.UTMCampaign): "",
})

// withFurtherSettings adds the settings that have no constant to a table, so that each is known by its own name.
func withFurtherSettings(table map[field]string) map[field]string {
	for _, f := range settingFields {
		if f >= firstFurtherSetting {
			table[f] = ""
		}
	}
	return table
}

// meaning is what a column's name stands for. Of two columns for one field, the one with the lower rank is taken.
type meaning struct {
	field field
	rank  int
}

// columnNames knows the names of the columns in one kind of file: links or clicks.
type columnNames struct {
	byKey map[string]meaning
	// choosable names the fields for which an option can choose a column.
	choosable []string
}

func newColumnNames(table map[field]string) *columnNames {
	names := &columnNames{byKey: map[string]meaning{}}
	for f := range field(len(fieldNames)) {
		otherKeys, isListed := table[f]
		if !isListed {
			continue
		}
		names.choosable = append(names.choosable, f.String())

		for rank, keys := range strings.Split(keyOf(f.String())+" "+otherKeys, "|") {
			for key := range strings.FieldsSeq(keys) {
				names.byKey[key] = meaning{field: f, rank: rank}
				// A time's column may be named as in "Created (UTC)".
				if slices.Contains(timeFields, f) {
					names.byKey[key+"utc"] = meaning{field: f, rank: rank}
				}
			}
		}
	}
	return names
}

// fieldOf returns the field that a key stands for, or noField.
func (n *columnNames) fieldOf(key string) field {
	return n.byKey[key].field
}

func namesFor(isClicks bool) *columnNames {
	if isClicks {
		return clickNames
	}
	return linkNames
}

// isKnownKey reports whether a key stands for a field in a file of either kind.
func isKnownKey(key string) bool {
	return linkNames.fieldOf(key) != noField || clickNames.fieldOf(key) != noField
}

// isMainKey reports whether a key stands for a field that says which link a row is about.
func isMainKey(key string) bool {
	f := linkNames.fieldOf(key)
	return f == fieldURL || f == fieldCode || f == fieldShortURL
}
