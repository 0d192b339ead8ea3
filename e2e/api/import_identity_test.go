package api

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/waypost/waypost/models"
)

func customers(from, count int) string {
	return "customer_id,phone,url\n" + rowsOf(count, func(i int) string {
		return fmt.Sprintf("%d,555 %04[1]d,https://example.com/offer", from+i)
	})
}

func TestRowsThatDifferOnlyInColumnsThatAreLeftOutStopTheImport(t *testing.T) {
	w := start(t)
	file := customers(0, 2500)
	question := restBody[models.ImportProblem](t, w.rest("POST /v1/imports", file), http.StatusUnprocessableEntity)
	equalList(t, "the options", question.Options, "duplicates=keep", "duplicates=merge", "column=code=NAME")
	if !strings.Contains(question.Detail, `"customer_id", "phone". There are 2499, and the first is line 3`) {
		t.Errorf("the question is %s", question.Detail)
	}
	reads(t, w.Client, `links { totalCount }`, "{totalCount:0}")

	w.rehearsesAndImports("duplicates=keep", file+"0,555 0000,https://example.com/offer\n", "2500 1 0")
	w.rehearsesAndImports("duplicates=keep", customers(2499, 3), "2 1 0")
	failures(t, imports(t, w.Client, "", customers(3000, 1), "0 0 1"),
		"2 INVALID duplicates: only in columns that are left out")
	imports(t, w.otherWorkspace(), "duplicates=merge", file, "1 2499 0")
}

func TestNoOptionChangesWhichLinkARowWithoutACodeIs(t *testing.T) {
	w := start(t)
	w.register("go.example")
	const file = "url,title,tags,created,expires\nhttps://example.com/\xE8,\xE8aj,a;b|c,03/04/2021 10:00,2999-01-02\n"
	imports(t, w.Client, "encoding=windows-1250&date_order=dmy&time_zone=Europe/Berlin", file, "1 0 0")
	for _, options := range []string{"", "time_zone=Asia/Tokyo", "tag_separator=none", "column=title=",
		"column=created_at=", "domain=go.example"} {
		w.rehearsesAndImports("encoding=windows-1252&date_order=mdy&"+options, file, "0 1 0")
	}
	savedAgain := `[{"url": "https://example.com/č", "title": "čaj", "tags": ["a;b", "c"],
		"created": "2021-04-03T08:00:00Z", "expires": "2999-01-02T23:00:00Z"}]`
	imports(t, w.Client, "", savedAgain, "0 1 0")
	reads(t, w.Client, `links { totalCount }`, "{totalCount:1}")
}

func TestNoOptionChangesWhichClickARowIs(t *testing.T) {
	w := start(t)
	w.link("a")
	const header, again = "code,clicked_at,city,ip\n", "a,03/04/2021 11:00,Plze\xF2,192.0.2.2\n"
	const file = header + "a,03/04/2021 10:00,Plze\xF2,192.0.2.1\n" + again + again
	const asMeant = "clicks=true&encoding=windows-1250&date_order=dmy&time_zone=Europe/Berlin"
	imports(t, w.Client, asMeant, file, "3 0 0")
	for _, options := range []string{"", "time_zone=Asia/Tokyo", "column=city=", "column=id=ip"} {
		w.rehearsesAndImports("clicks=true&encoding=windows-1252&date_order=mdy&"+options, file, "0 3 0")
	}
	imports(t, w.Client, "clicks=true", "code,clicked_at,city\na,2021-04-03T08:00:00Z,Plzeň\n", "0 1 0")

	// A later export has further clicks that say the same as those that are here.
	more := rowsOf(6, func(i int) string { return fmt.Sprintf("a,03/04/2021 11:00,Plze\xF2,192.0.2.%d", 10+i) })
	w.rehearsesAndImports(asMeant, file+more, "6 3 0")
	w.hasLink("a", "clickCount", "{clickCount:9}")
}

func TestImportsOfOneHistoryAtOnceInOtherZonesStoreEachClickOnce(t *testing.T) {
	w := start(t)
	w.link("a")
	servers := []*waypost{w, w.replica()}
	zones := []string{"UTC", "Asia/Tokyo", "Europe/Berlin", "UTC"}
	// The rows fill more than one write.
	file := "code,clicked_at\n" + strings.Repeat("a,2021-03-01 10:00\n", 6000)
	var created int64
	for _, report := range together(len(zones), func(i int) models.ImportReport {
		answer := servers[i%2].rest("POST /v1/imports?clicks=true&time_zone="+zones[i], file)
		return restBody[models.ImportReport](t, answer, http.StatusOK)
	}) {
		created += report.Created
	}
	equal(t, "the clicks that were created", created, 6000)
	w.hasLink("a", "clickCount", "{clickCount:6000}")
}

func TestAnIDThatComesWithTwoTimesIsOneClick(t *testing.T) {
	w := start(t)
	w.link("a")
	const file = "id,code,clicked_at\n7,a,2021-03-01 10:00\n7,a,2021-03-01 11:00\n"
	w.rehearsesAndImports("clicks=true&column=id=id", file, "1 1 0")
}

func TestMendedRowsAreReadAsTheirWholeFileWas(t *testing.T) {
	w := start(t)
	w.register("go.example")
	for code, file := range map[string]string{
		"csv": "code,url,Headline,created\nfirst,https://example.com/,,25/04/2021\ncsv,htp:/broken,Spring,03/04/2021 10:00\n",
		"json": `[{"code": "second", "url": "https://example.com/", "created": "25/04/2021"},
			{"code": "json", "url": "htp:/broken", "Headline": "Spring", "created": "03/04/2021 10:00"}]`,
	} {
		report := imports(t, w.Client, "user_time_zone=Europe/Berlin&column=title=Headline&domain=go.example", file,
			"1 0 1")
		failedAgain := imports(t, w.Client, "", report.Failures[0].Text, "0 0 1").Failures[0].Text
		equal(t, "a row that fails again", failedAgain, report.Failures[0].Text)
		imports(t, w.Client, "user_time_zone=Asia/Tokyo", strings.Replace(failedAgain, "htp:/broken", somewhere, 1),
			"1 0 0")
		reads(t, w.Client, fmt.Sprintf(`linkByCode(code: %q, domain: "go.example") { title createdAt }`, code),
			"{title:Spring,createdAt:2021-04-03T08:00:00Z}")
	}
}
