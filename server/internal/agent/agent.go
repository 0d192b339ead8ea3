// Package agent tells people from bots by the User-Agent header.
// It goes by general signs, not by a list of names, so that it also catches bots that are new.
package agent

import (
	"regexp"
	"strings"
)

var (
	// botSigns are what programs say of themselves: a job, a contact address, or a tool that drives a browser.
	botSigns = regexp.MustCompile(`bot|crawl|spider|slurp|scrap|fetch|scan|preview|monitor|uptime|check|probe|validat|` +
		`archiv|index|feed|rss|embed|unfurl|externalhit|proxy|synthetic|inspect|headless|phantom|selenium|puppeteer|` +
		`playwright|lighthouse|pingdom|python|curl|wget|libwww|httpclient|http client|` +
		`https?:|www\.|@|\w\.(com|org|net|io)\b|google[- ]|-google|compatible;|-user\b|agent`)

	// lookalikes are parts of real browsers' agents that hold one of those signs.
	lookalikes = strings.NewReplacer("cubot", "", "libwww-fm", "", "google pixel", "", "google nexus", "", "google tv", "",
		"compatible; msie", "", "compatible; konqueror", "")

	// browserStart is how browsers begin, text browsers and feature phones included.
	browserStart = regexp.MustCompile(`^(mozilla/\d\S* ?\(|opera[/ ]|dalvik/|lynx/|e?links[ /]|w3m/|dillo/|netsurf/|ucweb|blackberry|nokia|samsung)`)
)

// IsBot is true for a missing agent, and for a crawler, preview, monitor or script.
func IsBot(userAgent string) bool {
	text := lookalikes.Replace(strings.ToLower(userAgent))
	if botSigns.MatchString(text) {
		return true
	}
	return !browserStart.MatchString(text) && !strings.Contains(text, "cfnetwork/") && !strings.Contains(text, "applewebkit/")
}
