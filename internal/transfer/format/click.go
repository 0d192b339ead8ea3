package format

import (
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/text/locale"
	"github.com/waypost/waypost/internal/transfer/format/record"
)

func (r *rowReader) readClick(click *Click) {
	click.Address, _ = r.address()
	if click.Code == "" && r.err == nil {
		r.err = record.Invalid(fieldCode.String(), "The row has no code or short URL.")
	}
	at, hasTime := r.time(fieldClickedAt)
	if !hasTime {
		r.failMissing(fieldClickedAt, "time")
	}
	click.At = at

	click.ID = r.text(fieldID)
	click.LinkID = r.text(fieldLinkID)
	click.UserAgent = r.text(fieldUserAgent)
	click.IsBot = r.optionalFlag(fieldIsBot)
	click.IsFirst = r.flag(fieldIsFirst)
	for trait := range clickdata.TraitCount {
		click.Traits[trait] = r.text(traitField(trait))
	}
	click.Traits[clickdata.Country] = countryCode(click.Traits[clickdata.Country])
	if r.IsOwn {
		return
	}

	click.Traits[clickdata.Referrer] = referrerHost(click.Traits[clickdata.Referrer])
	click.ID = normalClickID(click.ID)
	if isNone(click.UserAgent) {
		click.UserAgent = ""
	}
	if adapt := r.layout.origin.adaptClick; adapt != nil {
		click.AdaptedTraits = new(click.Traits)
		adapt(r, click.AdaptedTraits)
	}
}

func normalClickID(id string) string {
	// An id that stands for none would make all such clicks one.
	if isNone(id) {
		return ""
	}
	// A file that came back from a spreadsheet must still name the same clicks.
	if whole, isFloat := strings.CutSuffix(id, ".0"); isFloat && strings.Trim(whole, "0123456789") == "" {
		return whole
	}
	return id
}

// referrerHost returns the host of a referrer, in lower case. It is empty for a word such as "direct".
func referrerHost(written string) string {
	host, hadScheme := cutScheme(written)
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	if address, _, isIPv6 := strings.Cut(host, "]"); isIPv6 {
		host = strings.TrimPrefix(address, "[")
	} else {
		host, _, _ = strings.Cut(host, ":")
	}

	isWord := !hadScheme && !strings.Contains(host, ".")
	hasSpace := strings.ContainsFunc(host, func(char rune) bool { return char <= ' ' })
	if isWord || hasSpace {
		return ""
	}
	return strings.ToLower(host)
}

// countryCode returns the two-letter code for a code of two or three letters, or for a name in English.
// It is empty for anything else.
func countryCode(written string) string {
	if code := locale.Country(written); code != "" || isNone(written) {
		return code
	}
	return countriesByKey()[countryKey(written)]
}

func countryKey(name string) string {
	return keyOf(strings.ReplaceAll(name, "&", "and"))
}

var countriesByKey = sync.OnceValue(func() map[string]string {
	// These are usual names that x/text does not have.
	byKey := map[string]string{
		"uk": "GB", "greatbritain": "GB", "unitedstatesofamerica": "US", "russianfederation": "RU",
		"czechrepublic": "CZ", "türkiye": "TR", "hongkong": "HK", "macao": "MO", "macau": "MO",
		"republicofkorea": "KR", "korearepublicof": "KR", "thenetherlands": "NL", "northmacedonia": "MK",
		"eswatini": "SZ", "myanmar": "MM", "ivorycoast": "CI", "palestine": "PS",
	}

	names := display.English.Regions()
	for first := 'A'; first <= 'Z'; first++ {
		for second := 'A'; second <= 'Z'; second++ {
			code := locale.Country(string([]rune{first, second}))
			region, err := language.ParseRegion(code)
			if err != nil {
				continue
			}
			byKey[countryKey(names.Name(region))] = code
			byKey[keyOf(code)] = code
			byKey[keyOf(region.ISO3())] = code
		}
	}
	delete(byKey, "")
	return byKey
})
