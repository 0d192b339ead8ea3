package format

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link/routing"
	"github.com/waypost/waypost/internal/testkit/seeded"
	"github.com/waypost/waypost/models"
)

func export[Value Link | Click](t rapid.TB, newWriter func(io.Writer) Writer[Value], values ...Value) string {
	var content strings.Builder
	w := newWriter(&content)
	for i := range values {
		if err := w.Write(&values[i]); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Finish(); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func linksAs(format Format) func(io.Writer) Writer[Link] {
	return func(to io.Writer) Writer[Link] { return NewLinkWriter(to, format, nil) }
}

func clicksAs(format Format) func(io.Writer) Writer[Click] {
	return func(to io.Writer) Writer[Click] { return NewClickWriter(to, format) }
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 500_000_000, time.UTC)

// fullLink has a value for every column of the samples.
var fullLink = Link{
	Address: Address{
		Host: "go.example",
		Code: "-a",
	},
	ShortURL:       "https://go.example/-a",
	Aliases:        []Address{{Host: "go.example", Code: "old"}},
	IsGenerated:    true,
	DestinationURL: "https://a.example/?a&b",
	Title:          "=1+1",
	Tags:           []string{"a", "b, c"},
	CreatedAt:      noon,
	DeletedAt:      noon,
	Clicks:         9,
	UsedClicks:     new(int64(2)),
	Behaviour: routing.Behaviour{Takedown: "Spam", LinkSettings: models.LinkSettings{
		RedirectStatus: new(
			301,
		),
		StartsAt:     &noon,
		ExpiresAt:    &noon,
		Paused:       true,
		MaxClicks:    new(5),
		FallbackURL:  new("https://b.example/"),
		PasswordHash: "hash",
		ForwardQuery: true,
		Rules:        []*models.Rule{{DestinationURL: "u:r", Label: "DE", Countries: []string{"DE"}}},
		Variants:     []*models.Variant{{DestinationURL: "u:v", Weight: 1}},
		Confirm:      new(false),
	}},
}

var plainLink = Link{
	Address: Address{Code: "b"}, ShortURL: "https://s.example/b", DestinationURL: "https://b.example/",
	Tags: []string{"x", "y"}, CreatedAt: noon, PauseReason: HadPassword,
}

var fullClick = Click{
	Address: Address{
		Code: "a",
	},
	ShortURL: "https://s.example/a",
	ID:       "c1",
	LinkID:   "l1",
	At:       noon,
	IsBot:    new(false),
	IsFirst:  true,
	Traits: clickdata.Traits{
		"DE",
		"Berlin",
		"news.example",
		"mobile",
		"Firefox",
		"Android",
		"de",
		"@source",
		"medium",
		"campaign",
		"rule",
		"variant",
		"qr",
	},
}

func TestExportsOfTheFirstReleaseAreReadWhole(t *testing.T) {
	t.Parallel()
	full := fullLink
	full.Behaviour.Confirm = nil
	for _, format := range []Format{CSV, JSON} {
		checkLinks(t, t, sample(t, "waypost-first-release."+string(format)), []Link{full, plainLink})
	}
}

func TestExportsHaveAFixedForm(t *testing.T) {
	t.Parallel()
	// The samples have the columns up to confirm. The columns of later settings follow those.
	const sampleColumns = 25
	domain := &models.Domain{ID: "d1", Host: "go.example", RootURL: new("https://a.example/")}
	for _, format := range []Format{CSV, JSON} {
		links, clicks := sample(t, "waypost."+string(format)), sample(t, "waypost-clicks."+string(format))
		asInSample := func(to io.Writer) Writer[Link] {
			return newLinkWriter(to, format, []*models.Domain{domain}, linkColumns[:sampleColumns])
		}
		if got := export(t, asInSample, fullLink, plainLink); got != links {
			t.Errorf("links are written as\n%s", got)
		}
		if got := export(t, clicksAs(format), fullClick); got != clicks {
			t.Errorf("clicks are written as\n%s", got)
		}
		checkLinks(t, t, links, []Link{fullLink, plainLink})
		checkClicks(t, t, clicks, []Click{fullClick})
		example{"links", links, asClicks, "INVALID(clicks) … [clicks=false]"}.check(t)
		example{"clicks", clicks, asLinks, "INVALID(clicks) … [clicks=true]"}.check(t)
	}
	domain.ID = ""
	if got := mustOpen(
		t,
		sample(t, "waypost.json"),
		asLinks,
	).Domains; !reflect.DeepEqual(
		got,
		[]*models.Domain{domain},
	) {
		t.Errorf("the domains are %s", jsonText(got))
	}
}

func TestEverySettingComesBackFromAnExport(t *testing.T) {
	t.Parallel()
	for _, setting := range models.Settings {
		link := Link{Address: Address{Code: "a"}, DestinationURL: "u:x"}
		switch value := setting.Field(&link.Behaviour.LinkSettings).(type) {
		case *bool:
			*value = true
		case **bool:
			*value = new(false)
		case **int:
			*value = new(301)
		case *string:
			*value = "text"
		case **string:
			*value = new("text")
		case **time.Time:
			*value = &noon
		case *[]*models.Rule:
			*value = fullLink.Behaviour.Rules
		case *[]*models.Variant:
			*value = fullLink.Behaviour.Variants
		default:
			t.Fatalf("%s has a new type: add it here, to settingValue and to readSettings", setting.Name)
		}
		for _, format := range []Format{CSV, JSON} {
			checkLinks(t, t, export(t, linksAs(format), link), []Link{link})
		}
	}
}

func checkValues[Value Link | Click](t rapid.TB, file *File, rows []*Row[Value], want []Value, forget func(*Value)) {
	if !file.IsOwn || file.Kind != "Waypost" || len(file.Notes) > 0 || len(rows) != len(want) {
		t.Fatalf("got %d rows of %d from %s, with the notes %v", len(rows), len(want), file.Kind, file.Notes)
	}
	for i, value := range want {
		forget(&value)
		got, want := allFieldsOf(rows[i].Value), allFieldsOf(value)
		if rows[i].Err != nil || got != want {
			t.Fatalf("got %v and\n%s\nwant\n%s", rows[i].Err, got, want)
		}
	}
}

// allFieldsOf adds a link's stored behaviour to its JSON, which leaves out the password's hash.
func allFieldsOf(value any) string {
	if link, ok := value.(Link); ok {
		return jsonText(link) + link.Behaviour.Encode()
	}
	return jsonText(value)
}

func checkLinks(outer *testing.T, t rapid.TB, content string, want []Link) {
	file, err := openText(outer, content, asLinks)
	if err != nil {
		t.Fatal(err)
	}
	checkValues(t, file, collect(outer, file, file.Links(outer.Context())), want, func(l *Link) { l.ShortURL = "" })
}

func checkClicks(outer *testing.T, t rapid.TB, content string, want []Click) {
	file, err := openText(outer, content, asClicks)
	if err != nil {
		t.Fatal(err)
	}
	checkValues(t, file, collect(outer, file, file.Clicks(outer.Context())), want, func(c *Click) { c.ShortURL = "" })
}

var hostilePieces = rapid.SampledFrom([]string{
	"'",
	`"`,
	",",
	";",
	"|",
	"\t",
	"\r",
	"\n",
	"\r\n",
	" ",
	"\u00A0",
	"\uFEFF",
	"\u2028",
	"\x00",
	"\x1A",
	"=",
	"+",
	"-",
	"@",
	"＝",
	"#",
	"# ",
	"[",
	"]",
	`["a"]`,
	"{",
	`\`,
	`\N`,
	"NULL",
	"sep=;",
	"url",
	"Total",
	"007",
	"%41",
	"é",
	"e\u0301",
	"👩‍🔬",
	"\uFFFD",
	"https://x.example/",
	"\nhttps://y.example/" + strings.Repeat(",", 30),
	"```",
})

func hostileText(t *rapid.T, minPieces int) string {
	return strings.Join(rapid.SliceOfN(hostilePieces, minPieces, 4).Draw(t, "text"), "")
}

func some[Item any](t *rapid.T, draw func() Item) (list []Item) {
	for range rapid.IntRange(0, 2).Draw(t, "count") {
		list = append(list, draw())
	}
	return list
}

func maybe[Value any](t *rapid.T, value Value) *Value {
	if rapid.Bool().Draw(t, "is set") {
		return &value
	}
	return nil
}

// anyTime is in the years 0 to 9999 at any offset.
func anyTime(t *rapid.T) time.Time {
	at := time.Unix(
		rapid.Int64Range(-62167100000, 253402200000).Draw(t, "second"),
		rapid.Int64Range(0, 999_999_999).Draw(t, "nanosecond"),
	)
	return at.In(time.FixedZone("", 60*rapid.IntRange(-1439, 1439).Draw(t, "offset")))
}

func anyAddress(t *rapid.T) (address Address, shortURL string) {
	address = Address{
		Host: rapid.SampledFrom([]string{"", "go.example:8080", "default"}).Draw(t, "host"),
		Code: hostileText(t, 1),
	}
	return address, "https://s.example/" + url.PathEscape(address.Code)
}

func anyLink(t *rapid.T) Link {
	text, flag := func() string { return hostileText(t, 0) }, func() bool { return rapid.Bool().Draw(t, "flag") }
	link := Link{
		IsGenerated:    flag(),
		DestinationURL: hostileText(t, 1),
		Title:          text(),
		Tags:           some(t, text),
		CreatedAt:      anyTime(t).UTC(),
		DeletedAt:      anyTime(t).UTC(),
		Clicks:         rapid.Int64Min(0).Draw(t, "clicks"),
		UsedClicks:     maybe(t, int64(0)),
		Behaviour: routing.Behaviour{Takedown: text(), LinkSettings: models.LinkSettings{
			RedirectStatus: maybe(
				t,
				rapid.SampledFrom([]int{301, 308}).Draw(t, "status"),
			),
			StartsAt:     maybe(t, anyTime(t)),
			ExpiresAt:    maybe(t, time.Time{}),
			Paused:       flag(),
			MaxClicks:    maybe(t, rapid.IntRange(1, models.MaxClickLimit).Draw(t, "limit")),
			FallbackURL:  maybe(t, hostileText(t, 1)),
			PasswordHash: text(),
			ForwardQuery: flag(),
			Rules: some(t, func() *models.Rule {
				return &models.Rule{
					DestinationURL: text(),
					Name:           maybe(t, text()),
					Countries:      []string{},
					EndsAt:         maybe(t, anyTime(t)),
					Query:          []*models.QueryMatch{{Name: text()}},
				}
			}),
			Variants: some(t, func() *models.Variant { return &models.Variant{DestinationURL: text(), Label: text()} }),
		}},
	}
	link.Address, link.ShortURL = anyAddress(t)
	link.Aliases = some(t, func() Address { return Address{Host: link.Host, Code: text()} })
	if link.Behaviour.PasswordHash == "" && flag() {
		link.PauseReason = HadPassword
	}
	return link
}

func anyClick(t *rapid.T) Click {
	click := Click{
		ID:      hostileText(t, 0),
		LinkID:  hostileText(t, 0),
		At:      anyTime(t).UTC(),
		IsBot:   maybe(t, true),
		IsFirst: rapid.Bool().Draw(t, "first"),
	}
	click.Address, click.ShortURL = anyAddress(t)
	for trait := clickdata.City; trait < clickdata.TraitCount; trait++ {
		click.Traits[trait] = hostileText(t, 0)
	}
	return click
}

// checkForOthers reads an export with the standard library.
func checkForOthers(t *rapid.T, format Format, content string) {
	if format == JSON {
		if !json.Valid([]byte(content)) {
			t.Fatalf("not JSON: %s", content)
		}
		return
	}
	rows, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		for _, cell := range row {
			if strings.IndexAny(cell, "\t\r\n") == 0 || strings.IndexAny(strings.TrimSpace(cell), "=+-@＝") == 0 {
				t.Fatalf("a spreadsheet could run %q", cell)
			}
		}
	}
}

func TestExportedLinksComeBackUnchanged(outer *testing.T) {
	outer.Parallel()
	seeded.Check(outer, 1, func(t *rapid.T) {
		links := some(t, func() Link { return anyLink(t) })
		for _, format := range []Format{CSV, JSON} {
			content := export(t, linksAs(format), links...)
			checkForOthers(t, format, content)
			checkLinks(outer, t, content, links)
		}
	})
}

func TestExportedClicksComeBackUnchanged(outer *testing.T) {
	outer.Parallel()
	seeded.Check(outer, 1, func(t *rapid.T) {
		clicks := some(t, func() Click { return anyClick(t) })
		for _, format := range []Format{CSV, JSON} {
			content := export(t, clicksAs(format), clicks...)
			checkForOthers(t, format, content)
			checkClicks(outer, t, content, clicks)
		}
	})
}

func TestOwnRowsAreKnownInARetryFile(t *testing.T) {
	t.Parallel()
	link := fullLink
	link.Title, link.Behaviour.Takedown = " two\r\nlines ", " =1"
	for _, format := range []Format{CSV, JSON} {
		checkLinks(t, t, retryOf(t, export(t, linksAs(format), link), asLinks, "why"), []Link{link})
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestAWriterReportsItsFailure(t *testing.T) {
	for _, format := range []Format{CSV, JSON} {
		w := NewLinkWriter(fullDisk{}, format, nil)
		large := Link{Title: strings.Repeat("x", exportBufferBytes)}
		if err, last := w.Write(
			&large,
		), w.Finish(); !errors.Is(err, io.ErrShortWrite) ||
			!errors.Is(last, io.ErrShortWrite) {
			t.Errorf("%s: got %v, and then %v", format, err, last)
		}
	}
}
