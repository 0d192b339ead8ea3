// Package agent tells people from bots by the User-Agent header.
// It goes by general signs, not by a list of names, so that it also catches bots that are new.
package agent

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// botSigns are what programs say of themselves: a job, a contact address, or a tool that drives a browser.
	// They are plain texts, since one regular expression of them all is far slower.
	botSigns = append(strings.Fields(`bot crawl spider slurp scrap fetch scan preview monitor uptime check probe validat
		archiv index feed rss embed unfurl externalhit proxy synthetic inspect headless phantom selenium puppeteer
		playwright lighthouse pingdom python curl wget libwww httpclient agent -user compatible;
		http: https: www. @ google- -google`), "google ", "http client")

	// lookalikes are parts of real browsers' agents that hold one of those signs.
	lookalikes = strings.NewReplacer("cubot", "", "libwww-fm", "", "google pixel", "", "google nexus", "", "google tv", "",
		"compatible; msie", "", "compatible; konqueror", "", " .net", "", "(.net", "")

	// browserStart is how browsers begin, text browsers and feature phones included.
	browserStart = regexp.MustCompile(`^(mozilla/\d\S* ?\(|opera[/ ]|dalvik/|lynx/|e?links[ /]|w3m/|dillo/|netsurf/|ucweb|blackberry|nokia|samsung)`)
)

// IsBot is true for a missing agent, and for a crawler, preview, monitor or script.
func IsBot(userAgent string) bool {
	text := lookalikes.Replace(strings.ToLower(userAgent))
	if slices.ContainsFunc(botSigns, func(sign string) bool { return strings.Contains(text, sign) }) || namesASite(text) {
		return true
	}
	return !strings.Contains(text, "applewebkit/") && !strings.Contains(text, "cfnetwork/") && !browserStart.MatchString(text)
}

// namesASite finds a common top-level domain as a whole word, so not in an app's id such as com.netflix.
func namesASite(text string) bool {
	for part := range strings.SplitSeq(text, ".") {
		for _, domain := range [...]string{"com", "org", "net", "io"} {
			rest, isDomain := strings.CutPrefix(part, domain)
			if isDomain && !strings.HasPrefix(text, part) && (rest == "" || rest[0] < 'a' || rest[0] > 'z') {
				return true
			}
		}
	}
	return false
}
