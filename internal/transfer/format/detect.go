package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/waypost/waypost/internal/transfer/format/record"
)

// startBytes is how much of a file tells its format.
const startBytes = 8 << 10

// otherFormats are the files that people try to import by mistake, by their first bytes.
var otherFormats = []struct {
	start   string
	message string
}{
	{"\xD0\xCF\x11\xE0", "The file is an old Excel workbook (.xls), or a workbook with a password. " +
		"Save it as .xlsx without a password, or as CSV."},
	{"\x1F\x8B", "The file is compressed with gzip. Unpack it, and import the file inside."},
	{"\x28\xB5\x2F\xFD", "The file is compressed with Zstandard. Unpack it, and import the file inside."},
	{"\xFD7zXZ", "The file is compressed with xz. Unpack it, and import the file inside."},
	{"7z\xBC\xAF", "The file is a 7-Zip archive. Unpack it, and import the file inside."},
	{"\xFF\xFE\x00\x00", "The file is in UTF-32. Save it as UTF-8."},
	{"\x00\x00\xFE\xFF", "The file is in UTF-32. Save it as UTF-8."},
	{"PAR1\x15", "The file is in Parquet, which Waypost writes but does not import. Export it as CSV or JSON instead."},
	{"%PDF-", "The file is a PDF document. Export the links as CSV, XLSX or JSON instead."},
	{"SQLite format 3", "The file is an SQLite database. Export its table of links as CSV."},
	{`{\rtf`, "The file is rich text (.rtf). Save it as plain text."},
	{"\x89PNG", "The file is an image, not CSV, XLSX, JSON or a list of URLs."},
	{"\xFF\xD8\xFF", "The file is an image, not CSV, XLSX, JSON or a list of URLs."},
}

// leadingSpace matches the spaces and the byte-order mark that a text may start with.
const leadingSpace = `^[\s\x{FEFF}]*`

// spaceInJSON matches the spaces and comments that may follow an opening bracket.
const spaceInJSON = `\s*(//[^\r\n]*\s+)*`

var (
	// jsonStart matches the start of JSON, after any comments and Markdown fences that a copy has left above it.
	jsonStart = regexp.MustCompile(leadingSpace + `((// |\x60{3})[^\r\n]*\s+)*` +
		`(\{` + spaceInJSON + `(["'}]|\w+\s*:|$)|\[` + spaceInJSON + `([\[{"\]]|(\d+|null)\s*,|$))`)
	// markupStart matches the start of HTML or XML.
	markupStart = regexp.MustCompile(leadingSpace + `<(?i:!|\?xml|(html|head|body|table|meta|div|h1|p|br)[\s>/])`)
	// sqlStart matches comments and then the first statement of a database's dump.
	sqlStart = regexp.MustCompile(leadingSpace + `((--|#)[^\r\n]*\s+|/\*\s(?s:.*?)\*/\s*)*` +
		`(/\*M?!\d|\\restrict |` +
		`(CREATE|DROP) (TABLE|DATABASE) |(INSERT|REPLACE) (IGNORE )?INTO |LOCK TABLES |PRAGMA \w|` +
		`SET (NAMES |[\w@.]+ ?=)|(BEGIN|START) TRANSACTION;|USE \S+;)`)
)

var (
	errEmpty = record.Invalid("", "The file is empty.")
	errIsSQL = record.Invalid("", "The file is an SQL dump. Export the table of links instead, as CSV with the "+
		"column names in its first row or as JSON, for instance with phpMyAdmin. In YOURLS that table is yourls_url, "+
		"and the clicks are in yourls_log.")
)

// readStart returns a file's first startBytes, or all of a shorter file.
func readStart(from io.Reader) ([]byte, error) {
	start, err := bufio.NewReaderSize(from, startBytes).Peek(startBytes)
	if errors.Is(err, io.EOF) {
		return start, nil
	}
	return start, err
}

// refuseOtherFormats takes a file's first bytes, and returns an error that says what to do if it cannot be imported.
func refuseOtherFormats(start []byte) error {
	for _, format := range otherFormats {
		if bytes.HasPrefix(start, []byte(format.start)) {
			return record.Invalid("", "%s", format.message)
		}
	}
	// A dump is refused before its encoding is settled, which would not be worth a question.
	if sqlStart.Match(start) {
		return errIsSQL
	}
	return nil
}

// refuseOtherText takes the start of a file in UTF-8, and returns an error if it is no table or list.
func refuseOtherText(start []byte) error {
	if sqlStart.Match(start) {
		return errIsSQL
	}
	if markupStart.Match(start) {
		return record.Invalid("", "The file is a web page or XML, not CSV, XLSX, JSON or a list of URLs. "+
			"If it is a download, check that you were signed in.")
	}
	return refuseBinary(start)
}

// refuseBinary counts the control characters in the first line. It passes over zero bytes, of which UTF-16 is full.
func refuseBinary(start []byte) error {
	controls := 0
	for _, char := range firstLine(start) {
		if char > 0 && char < '\t' || char > '\r' && char < 0x1A {
			controls++
		}
	}
	if controls > 1 {
		return record.Invalid("", "The file holds binary data, not CSV, XLSX, JSON or a list of URLs.")
	}
	return nil
}

// firstLine returns the first line that is not empty, without its line end.
func firstLine(text []byte) []byte {
	line := bytes.TrimLeft(text, "\r\n")
	if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
		return line[:end]
	}
	return line
}
