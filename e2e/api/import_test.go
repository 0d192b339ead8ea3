package api

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/waypost/waypost/models"
)

func TestAnImportKeepsWhatTheFileSaysAndIsSafeToRepeat(t *testing.T) {
	w := start(t)
	w.link("native")
	w.guest().gets("Sale", "404")
	const file = `code,url,title,tags,created at,expires at,clicks
Sale,https://example.com/sale?a=b,Spring sale,print|Spring,2021-03-01T10:15:00+01:00,2999-01-01T00:00:00Z,41
old,https://example.com/old,,print,2019-05-05T00:00:00Z,2020-01-01T00:00:00Z,
,https://example.com/bare,Bare,,,,7
,https://example.com/bare,Bare,,,,7
,https://example.com/bare,Another title,,2020-01-01T00:00:00Z,,
native,https://example.com/native,Not taken over,,,,500
`
	report := w.rehearsesAndImports("", file, "4 2 0")
	equal(
		t,
		"the first sample",
		fmt.Sprint(report.Samples[0].ShortURL, report.Samples[0].Tags, report.Samples[0].Line),
		w.URL+"/Sale[print Spring] 2",
	)
	w.hasLink(
		"Sale",
		"title tags createdAt expiresAt clickCount version",
		"{title:Spring sale,tags:[print,Spring],createdAt:2021-03-01T09:15:00Z,expiresAt:2999-01-01T00:00:00Z,clickCount:41,version:1}",
	)
	w.hasLink("native", "title clickCount", "{title:null,clickCount:0}")
	w.guest().gets("sale.", "302 sale?a=b")
	w.guest().gets("old", "410")
	reads(
		t,
		w.Client,
		`links(orderBy: OLDEST, filter: {tagsAll: "print"}) { totalCount nodes { code } }`,
		"{totalCount:2,nodes:[{code:old},{code:Sale}]}",
	)
	w.settle()
	reads(
		t,
		w.Client,
		`links(orderBy: MOST_CLICKED, first: 2) { nodes { clickCount } }`,
		"{nodes:[{clickCount:42},{clickCount:7}]}",
	)

	w.rehearsesAndImports("", strings.ReplaceAll(file, ",7\n", ",9\n"), "0 6 0")
	imports(t, w.replica().Client, "", file, "0 6 0")
}

func TestABadRowFailsAloneAndItsFileCanBeMendedAndImported(t *testing.T) {
	w := start(t)
	w.link("taken")
	w.trashed("binned")
	w.otherWorkspace().MustCreate(object{"destinationUrl": somewhere + "theirs", "code": "theirs"})
	file := "code,url\ntaken,https://example.com/new\nbinned,https://example.com/binned\ntheirs,https://example.com/theirs\n" +
		"good,https://example.com/good\ngood,https://example.com/other\nadmin,https://example.com/\nscript,javascript:alert(1)\nloop," + w.URL + "/loop\n"
	report := w.rehearsesAndImports("", file, "1 0 7")
	failures(
		t,
		report,
		"2 CODE_TAKEN code: already leads to https://example.com/taken",
		"3 CODE_TAKEN code: trash",
		`4 CODE_TAKEN code: code "theirs" is taken[]`,
		"6 CODE_TAKEN code: already leads to https://example.com/good",
		"7 INVALID code: reserved",
		"8 INVALID destination_url: javascript",
		"9 INVALID destination_url: loop",
	)
	w.guest().gets("taken", "302 taken")
	w.guest().gets("good", "302 good")

	var retry string
	events := importEvents(t, w.Client, "", file)
	for _, event := range events {
		if event.Failure != nil {
			retry += event.Failure.Text
		}
	}
	equal(
		t,
		"the last progress",
		*events[len(events)-2].Progress,
		models.ImportProgress{
			Phase:        "importing",
			Done:         8,
			Total:        8,
			ImportCounts: events[len(events)-1].Report.ImportCounts,
		},
	)
	imports(t, w.Client, "", retry, "0 0 7")
	imports(
		t,
		w.Client,
		"",
		strings.NewReplacer("\ntaken,", "\nfree,", "\nadmin,", "\nmanager,").Replace(retry),
		"2 0 5",
	)
	w.guest().gets("free", "302 new")
}

func TestADryRunRemembersRowsFromEarlierBatches(t *testing.T) {
	w := start(t)
	row := func(i int) string { return fmt.Sprintf("c%d,https://example.com/%[1]d", i) }
	const batchRows = 2000
	file := "code,url\n,https://example.com/bare\n" + rowsOf(batchRows, row) +
		"c1,https://example.com/1\nc2,https://example.com/elsewhere\n,https://example.com/bare\n"
	failures(t, w.rehearsesAndImports("", file, "2001 2 1"), "2004 CODE_TAKEN code: already leads to")
}

func TestAnImportOfLongURLsTakesSmallerBatches(t *testing.T) {
	w := start(t)
	row := func(i int) string { return fmt.Sprintf("c%d,https://example.com/%s", i, strings.Repeat("a", 32_000)) }
	imports(t, w.Client, "", "code,url\n"+rowsOf(120, row), "120 0 0")
	equal(t, "the transactions", w.count(`SELECT count(DISTINCT at) FROM link_changes`), 3)
}

func TestImportsOfOneFileAtOnceMakeEachLinkOnce(t *testing.T) {
	w := start(t)
	servers := []*waypost{w, w.replica()}
	file := "code,url\n" + rowsOf(200, func(i int) string {
		return fmt.Sprintf("%s,https://example.com/%d", []string{"", fmt.Sprint("c", i)}[i%2], i)
	})
	var sum models.ImportCounts
	for _, report := range together(6, func(i int) models.ImportReport {
		return restBody[models.ImportReport](t, servers[i%2].rest("POST /v1/imports", file), http.StatusOK)
	}) {
		sum.Created, sum.Unchanged, sum.Failed = sum.Created+report.Created, sum.Unchanged+report.Unchanged, sum.Failed+report.Failed
	}
	equal(t, "the counts", sum, models.ImportCounts{Created: 200, Unchanged: 1000})
	reads(t, w.Client, `links { totalCount }`, "{totalCount:200}")
}

func TestALinkThatWasNotOpenArrivesPaused(t *testing.T) {
	w := start(t)
	report := w.rehearsesAndImports("", `{"total":3,"limit":50,"skip":0,"data":[
		{"address":"locked","target":"https://example.com/secret","link":"https://kutt.example/locked","password":true,"banned":false,"visit_count":1},
		{"address":"banned","target":"https://example.com/spam","link":"https://kutt.example/banned","password":false,"banned":true,"visit_count":1},
		{"address":"open","target":"https://example.com/open","link":"https://kutt.example/open","password":false,"banned":false,"visit_count":1}]}`, "3 0 0")
	noted(t, report, `arrive paused, with the tag "import: needs password". (1 row: "locked" on line 2.)`)
	w.hasLink("locked", "state tags", "{state:PAUSED,tags:[import: needs password]}")
	w.hasLink("banned", "state tags", "{state:PAUSED,tags:[import: stopped]}")
	for path, want := range map[string]string{"locked": "404", "locked+": "404", "banned": "404", "open": "302 open"} {
		w.guest().gets(path, want)
	}
}

func TestADateInTheFutureDoesNotHideLaterLinks(t *testing.T) {
	w := start(t)
	noted(
		t,
		imports(t, w.Client, "", "code,url,created\nearly,https://example.com/,2999-01-01\n", "1 0 0"),
		"in the future",
	)
	w.link("later")
	equalList(t, "the newest", w.Links(nil).Codes(), "later", "early")
}

func TestAnAmbiguousFileIsRefusedWholeWithItsOptions(t *testing.T) {
	w := start(t)
	const file = "code,url,created\na,https://example.com/,2020-01-01\nb,https://example.com/,03/04/2021\n"
	refusal := restBody[models.ImportProblem](t, w.rest("POST /v1/imports", file), http.StatusUnprocessableEntity)
	equalList(t, "the options", refusal.Options, "date_order=dmy", "date_order=mdy")
	events := importEvents(t, w.Client, "", file)
	equal(t, "the streamed problem", fmt.Sprint(*events[len(events)-1].Problem), fmt.Sprint(refusal))
	imports(t, w.Client, "date_order=dmy&time_zone=Europe/Berlin", file, "2 0 0")
	w.hasLink("b", "createdAt", "{createdAt:2021-04-02T22:00:00Z}")
}

func TestAFileArrivesAsABodyOrInAFormAndCostsNoRate(t *testing.T) {
	w := start(t, rateOf("1/24h"))
	form := func(parts string) string { return "--B\r\nContent-Disposition: form-data; " + parts }
	const formType, whole = "multipart/form-data; boundary=B", "name=file; filename=a.txt\r\n\r\nhttps://example.com/a\r\n--B--\r\n"
	restRefused(
		t,
		w.rest("POST /v1/imports", form(strings.TrimSuffix(whole, "\r\n--B--\r\n")), "Content-Type", formType),
		400,
		"BAD_REQUEST",
		"",
		"did not arrive whole",
	)
	restRefused(
		t,
		w.rest("POST /v1/imports", form("name=dry_run\r\n\r\ntrue\r\n"+form(whole)), "Content-Type", formType),
		400,
		"BAD_REQUEST",
		"",
		"query string",
	)
	equal(
		t,
		"made from a form",
		restBody[models.ImportReport](
			t,
			w.rest("POST /v1/imports", form(whole), "Content-Type", formType),
			http.StatusOK,
		).Created,
		1,
	)
	imports(t, w.Client, "", "https://example.com/a\nhttps://example.com/b\n", "1 1 0")
	reads(t, w.Client, `links { totalCount }`, "{totalCount:2}")
}

func TestAFileThatIsTooLargeOrCutOffImportsNothing(t *testing.T) {
	w := start(t)
	for length, want := range map[int64]int{models.MaxImportBytes + 1: http.StatusRequestEntityTooLarge, 1000: http.StatusBadRequest} {
		conn, err := net.Dial("tcp", w.config.Listen)
		check(t, err)
		defer conn.Close()
		fmt.Fprintf(
			conn,
			"POST /v1/imports HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\nhttps://example.com/\n",
			w.Key,
			length,
		)
		if want == http.StatusBadRequest {
			check(t, conn.(*net.TCPConn).CloseWrite())
		}
		answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
		check(t, err)
		equal(t, "the status", answer.StatusCode, want)
		answer.Body.Close()
	}
	reads(t, w.Client, `links { totalCount }`, "{totalCount:0}")
}
