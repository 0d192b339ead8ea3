package api

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/server"
)

func atOneAddress(c *server.Config) { c.BaseURL = "https://short.example" }

func hostileText(random *rand.Rand) (text string) {
	for range 1 + random.IntN(4) {
		text += pick(random, []string{
			"=1+1",
			"+",
			"-2",
			"@SUM(A1)",
			"'",
			"''=",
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
			"\u202E",
			"\u2028",
			"[",
			`["a"]`,
			`\`,
			`\x41`,
			`\N`,
			"NULL",
			"sep=;",
			"#",
			"<b>",
			"007",
			"1e5",
			"03/04/2026",
			"Größe",
			"e\u0301",
			"할인",
			"🎉",
			"＝",
			"https://example.com/",
			"destination_url",
			strings.ReplaceAll(rapid.StringN(1, 5, -1).Example(random.IntN(1000)), "\x00", ""),
		})
	}
	return text
}

// fillWithHostileLinks uses every setting, on two domains.
func (w *waypost) fillWithHostileLinks(random *rand.Rand) {
	updateDomain(
		w.Client,
		object{"id": w.register("bücher.example:8443"), "rootUrl": somewhere + "home", "assetLinks": `["\u003c"]`},
	)
	var inputs []object
	for i := range 220 {
		input := object{
			"destinationUrl": somewhere + pick(random, []string{"a,b;c", `"q"`, "größe", "%2f?x=%0A#'", "a b"}),
		}
		if i%3 == 0 {
			input = anySettings(random)
			input["variants"] = []object{{"destinationUrl": somewhere, "weight": 1, "name": hostileText(random)}}
		}
		if delete(input, "password"); i == 0 {
			input = object{"destinationUrl": somewhere, "password": "right", "code": "locked"}
		} else if i%2 == 0 {
			input["code"] = fmt.Sprint(
				pick(random, []string{"-", "00", "할인", "🎉", "a/b", "v1.", "Ab", "aB", "1e", "=a,b;", "'+", `["`, "@"}),
				i/4,
			)
		}
		input["title"], input["tags"] = hostileText(
			random,
		), []string{hostileText(random) + "t", "t" + hostileText(random), "shared"}[random.IntN(4):]
		inputs = append(
			inputs,
			merged(input, object{"domain": []string{"", "", "bücher.example", "bücher.example"}[i%4]}),
		)
	}
	for i, made := range w.CreateMany(inputs) {
		switch link := made.Link; {
		case link == nil:
			w.t.Fatalf("%v: %v", inputs[i], made.UserErrors)
		case i%20 == 1:
			w.edit(w.edit(link, object{"code": fmt.Sprint("second", i)}), object{"code": fmt.Sprint("third", i)})
		case i%20 == 2:
			w.Delete(object{"id": link.ID})
		case i%50 == 3:
			does(w.t, w.Client, takeDownCall, link.ID)
		case i%4 == 0:
			w.Visit(link.Code, "Referer", "https://news.example/")
			w.Visit(link.Code+"?qr=1&utm_source=%3Dcmd%0A", "Accept-Language", "de-AT")
			w.Do(http.MethodGet, "/"+link.Code, "")
		}
	}
	w.settle()
}

func TestAnExportImportedIntoAnEmptyInstanceExportsTheSame(t *testing.T) {
	w := start(t, atOneAddress)
	w.fillWithHostileLinks(rand.New(rand.NewPCG(20261225, 8)))
	const everything = `{ result: links(first: 1000, orderBy: OLDEST, filter: {deleted: %v}) { totalCount nodes {
		shortUrl destinationUrl title tags clickCount createdAt deletedAt state formerCodes redirectStatus startsAt expiresAt paused maxClicks remainingClicks
		fallbackUrl hasPassword forwardQuery takedownReason rules { destinationUrl label } variants { destinationUrl weight label } } } }`
	const figures = `{ result: stats { clicks botClicks visitors scans a: breakdown(by: UTM_SOURCE) { value clicks } b: breakdown(by: VARIANT) { value clicks } } }`
	for _, format := range []string{"format=json", "format=csv", "format=csv&bom=true"} {
		t.Run(format, func(t *testing.T) {
			empty := start(t, atOneAddress)
			links, trash, clicks := exports(
				t,
				w.Client,
				format,
			), exports(
				t,
				w.Client,
				format+"&deleted=true",
			), exports(
				t,
				w.Client,
				format+"&clicks=true",
			)
			visits := len(w.singleClicks())
			for _, again := range []struct {
				c     *apitest.Client
				isNew bool
			}{{empty.Client, true}, {empty.Client, false}, {w.Client, false}} {
				counts := map[bool]string{true: "%d 0 0", false: "0 %d 0"}[again.isNew]
				imports(t, again.c, "", links, fmt.Sprintf(counts, 210))
				imports(t, again.c, "", trash, fmt.Sprintf(counts, 11))
				imports(t, again.c, "clicks=true", clicks, fmt.Sprintf(counts, visits))
			}
			equalLines(t, exports(t, empty.Client, format), links)
			equalLines(t, exports(t, empty.Client, format+"&deleted=true"), trash)
			for _, query := range []string{fmt.Sprintf(everything, false), fmt.Sprintf(everything, true), figures} {
				equalLines(
					t,
					strings.ReplaceAll(empty.GraphQL(query, nil).Body, "},{", "\n"),
					strings.ReplaceAll(w.GraphQL(query, nil).Body, "},{", "\n"),
				)
			}
			equal(t, "the right password", ending(empty.guest().post("locked", "password=right")), "303")
			if format == "format=json" {
				empty.guest().with("Host", "xn--bcher-kva.example").gets("", "302 home")
			}
		})
	}
}

func equalLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines := strings.Split(got, "\n")
	for i, line := range strings.Split(want, "\n") {
		if i == len(gotLines) || gotLines[i] != line {
			t.Fatalf("line %d is\n%q, want\n%q", i+1, gotLines[min(i, len(gotLines)-1)], line)
		}
	}
	if len(got) != len(want) || strings.Contains(got, `"errors"`) {
		t.Fatalf("got %.300s", got)
	}
}

func TestAnExportTakesFiltersAndKeepsFormulasText(t *testing.T) {
	w := start(t)
	link := w.linkWith("-a", object{"title": `=HYPERLINK("x")`, "tags": "@mine"})
	w.link("b")
	w.Visit("-a?utm_source=%2B1")
	w.Visit("b")
	w.Do(http.MethodGet, "/b", "")
	w.settle()
	for query, want := range map[string]int{
		"tag=@mine": 1, "search=example.com/b": 1, "tags_none=settled": 2, "deleted=true": 0, "domain=none.example": 0,
		"clicks=true": 4, "clicks=true&include_bots=false": 3, "clicks=true&link_id=" + link.ID: 1, "clicks=true&tag=@mine&utm_source=%2B1": 1, "clicks=true&to=2020-01-01T00:00:00Z": 0,
	} {
		rows, err := csv.NewReader(strings.NewReader(exports(t, w.Client, query))).ReadAll()
		check(t, err)
		equal(t, query, len(rows)-1, want)
		for _, row := range rows {
			for _, cell := range row {
				if strings.IndexAny(cell, "=+-@") == 0 {
					t.Errorf("%s has the cell %q", query, cell)
				}
			}
		}
	}
	head := w.rest("HEAD /v1/exports?format=json", "")
	equal(t, "the name", head.Header.Get("Content-Disposition"), `attachment; filename="waypost-links.json"`)
	restRefused(t, w.rest("GET /v1/exports?clicks=true&search=a", ""), 422, "INVALID", "search", "")
	restRefused(t, w.rest("GET /v1/exports?format=json&bom=true", ""), 422, "INVALID", "bom", "CSV only")

	head = w.rest("HEAD /v1/exports?clicks=true&format=parquet", "")
	equal(t, "the type", head.Header.Get("Content-Type"), "application/vnd.apache.parquet")
	restRefused(t, w.rest("GET /v1/exports?format=parquet", ""), 422, "INVALID", "format", "only with clicks=true")
	restRefused(t, w.rest("GET /v1/exports?clicks=true&format=parquet&bom=true", ""), 422, "INVALID", "bom", "CSV only")
}

func TestWhatAnExportShowsGoesByScope(t *testing.T) {
	w := start(t)
	w.linkWith("locked", object{"password": "right"})
	reader, analyst := w.keyWith("LINKS_READ"), w.keyWith("STATS_READ")
	restRefused(t, restAs(reader, "GET /v1/exports?clicks=true", ""), 403, "FORBIDDEN", "", "STATS_READ")
	restRefused(t, restAs(analyst, "GET /v1/exports", ""), 403, "FORBIDDEN", "", "LINKS_READ")
	exports(t, analyst, "clicks=true")
	for _, format := range []string{"format=csv", "format=json"} {
		file := exports(t, reader, format)
		equal(t, "a reader gets the hash", strings.Contains(file, "argon2"), false)
		equal(
			t,
			"it would arrive paused",
			imports(t, w.Client, "dry_run=true", strings.ReplaceAll(file, "locked", "copy"), "1 0 0").Samples[0].Paused,
			true,
		)
	}
	forged := strings.NewReplacer("locked", "copy", "m=19456", "m=9999999").Replace(exports(t, w.Client, ""))
	failures(t, imports(t, w.Client, "", forged, "0 0 1"), "2 INVALID password_hash: not one that Waypost made")
}

func TestAnExportThatCannotGoOnBreaksItsConnection(t *testing.T) {
	w := start(t)
	// More than the connection's buffers hold.
	w.exec(
		`INSERT INTO links (id, workspace_id, domain_id, created_at, updated_at, version, is_custom, code, folded_code, destination_url, tag_ids, search_text)
		SELECT i, 1, 1, now(), now(), 1, true, i, i, 'https://example.com/' || repeat('a', 30000), '{}', '' FROM generate_series(1, 2000) i`,
	)
	key := createKey(w.Client, object{"name": "Test", "scopes": "LINKS_READ"})
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, w.URL+"/v1/exports", nil)
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+key.Secret)
	answer, err := http.DefaultClient.Do(request)
	check(t, err)
	defer answer.Body.Close()
	body := bufio.NewReader(answer.Body)
	_, err = body.ReadString('\n')
	check(t, err)
	revokeKey(w.Client, key.APIKey.ID)
	_, err = io.Copy(io.Discard, body)
	equal(t, "the end of the file", err, io.ErrUnexpectedEOF)
}
