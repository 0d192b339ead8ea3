package ingest

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/journal"
	"github.com/waypost/waypost/internal/link/utm"
	"github.com/waypost/waypost/models"
)

func TestOnlyTheReferringHostIsKept(t *testing.T) {
	for referrer, want := range map[string]string{
		"https://News.Example.com:8443/a?b#c":  "news.example.com",
		"https://ann:secret@example.com/%zz":   "example.com",
		"android-app://com.google.android.gm/": "com.google.android.gm",
		"":                                     "",
		"example.com":                          "",
		"https://\xff.example/":                "",
		"https://a%00b.example/":               "",
		"https://%ff.example/":                 "",
	} {
		if got := referrerHost(utm.Origin(referrer)); got != want {
			t.Errorf("%q: got %q, want %q", referrer, got, want)
		}
	}
}

func FuzzAnyReferrerCanBeStored(f *testing.F) {
	f.Add("https://a%c3%a9.example:1/x")
	f.Fuzz(func(t *testing.T, referrer string) {
		host := referrerHost(utm.Origin(referrer))
		if !utf8.ValidString(host) || strings.Contains(host, "\x00") || len(host) > maxHostBytes {
			t.Fatalf("%q gives %q", referrer, host)
		}
	})
}

const chrome = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) " +
	"Chrome/140.0.0.0 Safari/537.36"

func TestARecordBecomesAClickWithoutItsRawHeaders(t *testing.T) {
	for name, c := range map[string]struct {
		record journal.Record
		isBot  bool
		want   clickdata.Traits
	}{
		"a browser": {
			record: journal.Record{Agent: chrome, Referrer: "https://news.example/a?b", Language: "de-AT,en", Country: "at"},
			want: clickdata.Traits{
				clickdata.Device:   "desktop",
				clickdata.Browser:  "Chrome",
				clickdata.OS:       "Windows",
				clickdata.Referrer: "news.example",
				clickdata.Language: "de",
				clickdata.Country:  "AT",
			},
		},
		"a bot": {
			record: journal.Record{Agent: "curl/8"},
			isBot:  true,
			want:   clickdata.Traits{clickdata.Device: "bot", clickdata.Browser: "curl"},
		},
		"a posted form is a person's, whatever the agent": {
			record: journal.Record{Agent: "curl/8", Marks: journal.Posted},
		},
		"the visit's UTM values come before the destination's": {
			record: journal.Record{
				Marks:            journal.Posted,
				Query:            "utm_source=a%20b",
				DestinationQuery: "utm_source=c&utm_medium=d",
			},
			want: clickdata.Traits{clickdata.UTMSource: "a b", clickdata.UTMMedium: "d"},
		},
		"a rule and a scan": {
			record: journal.Record{Marks: journal.Posted | journal.ByRule | journal.Scanned, Label: "German"},
			want:   clickdata.Traits{clickdata.Rule: "German", clickdata.Channel: models.ChannelQR},
		},
		"a variant": {
			record: journal.Record{Marks: journal.Posted | journal.ByVariant, Label: "B"},
			want:   clickdata.Traits{clickdata.Variant: "B"},
		},
	} {
		var enricher enricher
		click, _ := enricher.click(0, &c.record)
		if click.IsBot != c.isBot || click.Traits != c.want {
			t.Errorf("%s: got %+v", name, click)
		}
	}
}

func BenchmarkEnrichingARecord(b *testing.B) {
	record := journal.Record{Agent: chrome, Referrer: "https://news.example/a", Language: "de", Query: "utm_source=a"}
	var enricher enricher
	b.ReportAllocs()
	for b.Loop() {
		enricher.click(0, &record)
	}
}
