package xlsx

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// readValues lists the cells and shared strings of a part, with or without the plain readers.
func readValues(text string, triesPlain bool) ([]string, error) {
	input := &tokenLimiter{Reader: bufio.NewReaderSize(strings.NewReader(text), 128)}
	p := &part{input: input, decoder: xml.NewDecoder(input)}

	var values []string
	readPlain := func() (bool, error) {
		if !triesPlain {
			return false, nil
		}
		if tag, stored, isPlain := p.plainCell(); isPlain {
			values = append(values, fmt.Sprintf("%q %q", tag, stored))
			return true, nil
		}
		shared, isPlain := p.plainString()
		if isPlain {
			values = append(values, string(shared))
		}
		return isPlain, nil
	}
	err := p.elementsOrPlain(readPlain, func(element xml.StartElement) error {
		switch element.Name.Local {
		case "c":
			stored, _, err := p.readCell()
			values = append(values, fmt.Sprintf("%q %q", cellTagOf(element), stored))
			return err
		case "si":
			shared, err := p.appendRichText(nil)
			values = append(values, string(shared))
			return err
		}
		return nil
	})
	return values, err
}

func FuzzThePlainReadersAgreeWithTheXMLDecoder(f *testing.F) {
	f.Add(`<row><c r="A1" s="2" t="s"><v>7</v></c><c r="B1"/><x/><c><is><t>a &amp; b</t></is></c></row>`)
	f.Add(`<sst><si><t xml:space="preserve"> Käse </t></si> <si><t>a]]&gt;</t></si><si/></sst>`)
	f.Add("<sst><si><t>\ufffe</t></si></sst>")
	f.Add("<sst><si><t>\uffff</t></si></sst>")

	f.Fuzz(func(t *testing.T, text string) {
		got, gotErr := readValues(text, true)
		want, wantErr := readValues(text, false)
		if !slices.Equal(got, want) || (gotErr == nil) != (wantErr == nil) {
			t.Fatalf("got %q and %v, not %q and %v", got, gotErr, want, wantErr)
		}
	})
}
