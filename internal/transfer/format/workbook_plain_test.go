package format

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// usualWorkbookParts returns shared strings and rows in the forms that spreadsheets write, with some other forms among
// them. The strings are too many for memory, and the rows use them in no order.
func usualWorkbookParts(rows int) (string, string) {
	titles := []string{
		`<c r="B%d" s="3"><v>7</v></c>`,
		`<c r="B%d" s="1"/>`,
		`<c r="B%d" t="inlineStr"><is><t xml:space="preserve"> Tee &amp;amp; Käse </t></is></c>`,
		`<c r="B%d" t="inlineStr"><is><t>a &lt; b &#38; c</t></is></c>`,
		`<c r="B%d" t="inlineStr"><is><t>two` + "\r\n" + `lines</t></is></c>`,
		`<c r="B%d" t="inlineStr"><is><t>a<![CDATA[<b>]]></t></is></c>`,
		`<c t="b" r="B%d"><v>1</v></c>`,
		`<c r="B%d" t="str"><f>A1</f><v>result</v></c>`,
	}

	var shared, sheet strings.Builder
	sheet.WriteString(sheetRow("url", "title"))
	for i := range rows {
		fmt.Fprintf(&shared, `<si><t>https://a.example/%d?a&amp;%s</t></si>`, i, strings.Repeat("x", 900))
		line := i + 2
		fmt.Fprintf(&sheet, `<row r="%d"><c r="A%d" t="s"><v>%d</v></c>`, line, line, i*7%rows)
		fmt.Fprintf(&sheet, titles[i%len(titles)]+`</row>`, line)
	}
	return shared.String(), sheet.String()
}

func TestTheUsualFormsOfAWorkbookAreReadAsTheXMLDecoderReadsThem(t *testing.T) {
	const rows = 3000
	shared, sheet := usualWorkbookParts(rows)
	read := func(shared, sheet string) []Link {
		file, err := openText(t, workbookOf(t, shared, sheet), Options{})
		if err != nil {
			t.Fatal(err)
		}
		var links []Link
		for _, row := range collect(t, file, file.Links(t.Context())) {
			links = append(links, row.Value)
		}
		return links
	}

	// A line break in its tag leaves an element to the decoder.
	unusual := strings.NewReplacer("<si>", "<si\n>", "<c ", "<c\n")
	got := read(shared, sheet)
	want := read(unusual.Replace(shared), unusual.Replace(sheet))
	if len(got) != rows || len(want) != rows {
		t.Fatalf("got %d and %d rows", len(got), len(want))
	}
	for i := range rows {
		destination := fmt.Sprintf("https://a.example/%d?a&%s", i*7%rows, strings.Repeat("x", 900))
		if got[i].DestinationURL != destination || !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("row %d is %+v, not %+v", i, got[i], want[i])
		}
	}
}
