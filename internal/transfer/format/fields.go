package format

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// field is what a column can be taken for.
type field uint8

const (
	noField field = iota

	// Any file of links can have these fields.
	fieldURL
	fieldCode
	fieldShortURL
	fieldCustomURLs
	fieldDomain
	fieldTitle
	fieldTags
	fieldCreatedAt
	fieldClicks
	fieldStartsAt
	fieldExpiresAt
	fieldMaxClicks
	fieldRedirectStatus
	fieldFallbackURL
	fieldForwardQuery
	fieldConfirm
	fieldPaused

	// Only Waypost's own files have these.
	fieldFormerCodes
	fieldIsGenerated
	fieldDeletedAt
	fieldUsedClicks
	fieldRules
	fieldVariants
	fieldTakedown
	fieldPasswordHash

	// Only the files of other shorteners have these.
	fieldSecretKey
	fieldIOSURL
	fieldAndroidURL
	fieldCountryURLs
	fieldTestVariants
	fieldTestEndsAt
	fieldSplitURL
	fieldSplitPercent
	fieldDropQuery
	fieldRemovedAt
	fieldHasRules
	fieldShlinkRules
	fieldConditions
	fieldTrigger

	// Each of these can pause a link, so a file may have several columns of each.
	fieldPassword
	fieldStatus
	fieldActive
	fieldStopped

	// These are a click's.
	fieldID
	fieldLinkID
	fieldClickedAt
	fieldUserAgent
	fieldIsBot
	fieldIsFirst
	// The traits follow in the order of clickdata.Traits.
	firstTrait

	// A link's setting that has no constant above gets a field from here on.
	firstFurtherSetting = firstTrait + field(clickdata.TraitCount)
)

// constantFieldNames are the names by which options choose the fields, and reports and errors name them.
var constantFieldNames = [firstFurtherSetting]string{
	fieldURL:            "url",
	fieldCode:           "code",
	fieldShortURL:       "short_url",
	fieldCustomURLs:     "custom_url",
	fieldDomain:         "domain",
	fieldTitle:          "title",
	fieldTags:           "tags",
	fieldCreatedAt:      "created_at",
	fieldClicks:         "clicks",
	fieldStartsAt:       "starts_at",
	fieldExpiresAt:      "expires_at",
	fieldMaxClicks:      "max_clicks",
	fieldRedirectStatus: "redirect_status",
	fieldFallbackURL:    "fallback_url",
	fieldForwardQuery:   "forward_query",
	fieldConfirm:        "confirm",
	fieldPaused:         "paused",

	fieldFormerCodes:  "former_codes",
	fieldIsGenerated:  "is_generated",
	fieldDeletedAt:    "deleted_at",
	fieldUsedClicks:   "used_clicks",
	fieldRules:        "rules",
	fieldVariants:     "variants",
	fieldTakedown:     "takedown_reason",
	fieldPasswordHash: "password_hash",

	fieldSecretKey:    "secret_key",
	fieldIOSURL:       "ios_url",
	fieldAndroidURL:   "android_url",
	fieldCountryURLs:  "country_urls",
	fieldTestVariants: "variants",
	fieldTestEndsAt:   "test_ends_at",
	fieldSplitURL:     "split_url",
	fieldSplitPercent: "split_percent",
	fieldDropQuery:    "drop_query",
	fieldRemovedAt:    "removed_at",
	fieldHasRules:     "has_rules",
	fieldShlinkRules:  "rules",
	fieldConditions:   "conditions",
	fieldTrigger:      "channel",

	fieldPassword: "has_password",
	fieldStatus:   "status",
	fieldActive:   "active",
	fieldStopped:  "stopped",

	fieldID:        "id",
	fieldLinkID:    "link_id",
	fieldClickedAt: "clicked_at",
	fieldUserAgent: "user_agent",
	fieldIsBot:     "is_bot",
	fieldIsFirst:   "is_first",

	firstTrait: "country", "city", "referrer", "device", "browser", "os", "language",
	"utm_source", "utm_medium", "utm_campaign", "rule", "variant", "channel",
}

// fieldNames has the name of every field. settingFields has the field of each of models.Settings, in that order.
var fieldNames, settingFields = addSettingFields()

func addSettingFields() ([]string, []field) {
	names := slices.Clone(constantFieldNames[:])
	var fields []field
	for _, setting := range models.Settings {
		index := slices.Index(names[:fieldPasswordHash+1], setting.JSONName)
		if index < 0 {
			index = len(names)
			names = append(names, setting.JSONName)
		}
		fields = append(fields, field(index))
	}
	return names, fields
}

// timeFields are the fields whose values settle the file's order of day and month.
var timeFields = slices.Concat([]field{fieldCreatedAt}, timeSettingFields(), []field{fieldDeletedAt, fieldClickedAt})

func timeSettingFields() []field {
	var fields []field
	for i, setting := range models.Settings {
		if _, isTime := setting.Field(&models.LinkSettings{}).(**time.Time); isTime {
			fields = append(fields, settingFields[i])
		}
	}
	return fields
}

func (f field) String() string {
	return fieldNames[f]
}

func (f field) canPause() bool {
	return fieldPassword <= f && f <= fieldStopped
}

func traitField(trait clickdata.Facet) field {
	return firstTrait + field(trait)
}

// keyOf returns a column's key, which is its name in lower case and without spaces and punctuation.
// Names are compared by their keys.
func keyOf(name string) string {
	const maxBytes = 200
	if len(name) > maxBytes {
		return ""
	}
	return strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		return -1
	}, norm.NFKC.String(name))
}

func keysOf(names []string) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = keyOf(name)
	}
	return keys
}
