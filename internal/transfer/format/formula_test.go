package format

import (
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// formulasIn splits a file as a spreadsheet does that honours no quote inside a cell, and lists the formulas.
func formulasIn(file string, separator rune) (formulas []string) {
	isBreak := func(char rune) bool { return char == separator || char == '\r' || char == '\n' }
	for cell := range strings.FieldsFuncSeq(file, isBreak) {
		if strings.IndexAny(strings.TrimLeft(cell, ` "`), "=+-@") == 0 {
			formulas = append(formulas, cell)
		}
	}
	return formulas
}

func TestTextStaysTextWhereverASpreadsheetSplitsIt(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"x;=1+1;", "x\t@SUM(1)\t", "x\n-1+1", "x\r\n+1", `x; "=1+1"`, "=1;'=2;;''-3",
		"a;b;'c"} {
		click := Click{Address: Address{Code: "a"}, ID: "1"}
		click.Traits[clickdata.UTMSource] = text
		var clicks, links strings.Builder
		clickWriter, linkWriter := NewClickWriter(&clicks, CSV), NewLinkWriter(&links, CSV, nil)
		link := Link{Address: Address{Code: "a"}, DestinationURL: "u:x", Title: text}
		for _, err := range []error{clickWriter.Write(&click), clickWriter.Finish(), linkWriter.Write(&link),
			linkWriter.Finish()} {
			if err != nil {
				t.Fatal(err)
			}
		}
		failedRows := retryOf(t, links.String(), asLinks, text)
		for _, file := range []string{clicks.String(), links.String(), failedRows} {
			if formulas := append(formulasIn(file, ';'), formulasIn(file, '\t')...); formulas != nil {
				t.Errorf("%q has the formulas %q", file, formulas)
			}
		}

		file := mustOpen(t, clicks.String(), asClicks)
		if got := collect(t, file, file.Clicks(t.Context()))[0].Value.Traits[clickdata.UTMSource]; got != text {
			t.Errorf("the source %q came back as %q", text, got)
		}
		for _, content := range []string{links.String(), failedRows} {
			file = mustOpen(t, content, asLinks)
			if got := collect(t, file, file.Links(t.Context()))[0].Value.Title; got != text {
				t.Errorf("the title %q came back as %q", text, got)
			}
		}
	}
}

func TestAnApostropheInsideACellIsTextInOtherFiles(t *testing.T) {
	checkExamples(t, []example{
		{"a table", "url,title\nu:x,a;'=b\n", asLinks, `2: u:x "a;'=b"`},
		{"an earlier export", "destination_url,is_generated,title\nu:x,false,\"a;'=b\"\n", asLinks, `2: u:x "a;'=b"`},
	})
}
