package api

import (
	"strings"
	"testing"

	"github.com/waypost/waypost/models"
)

func TestAnExportOfClicksSaysWhatRetentionHasRemoved(t *testing.T) {
	h := newHistory(start(t))
	link := ownLink(h.link("a"))
	h.link("b", "quiet")
	for _, at := range []string{"2024-03-01 10:00", "2024-03-02 10:00", "2024-03-06 10:00"} {
		h.add(fact{at: utc(at), link: link})
	}
	h.seal()
	equal(t, "the notice before", h.rest("GET /v1/exports?clicks=true", "").Header.Get(models.NoticeHeader), "")
	h.expire(utc("2024-03-05 00:00"))

	const lacks = "Single clicks are kept from 2024-03-05 (UTC), so this export lacks "
	for query, want := range map[string]string{
		"":                          lacks + "2 earlier clicks.",
		"from=2024-03-02T00:00:00Z": lacks + "1 earlier click.",
		"unknown=country":           lacks + "up to 2 earlier clicks.",
		"from=2024-03-03T00:00:00Z": "",
		"tag=quiet":                 "",
	} {
		equal(t, "the notice for ?"+query, h.rest("GET /v1/exports?clicks=true&"+query,
			"").Header.Get(models.NoticeHeader), want)
	}
	equal(t, "the lines", strings.Count(exports(t, h.Client, "clicks=true"), "\n"), 2)
}
