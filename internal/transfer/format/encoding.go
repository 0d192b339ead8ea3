package format

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	unicodeencoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/waypost/waypost/internal/transfer/format/record"
	"github.com/waypost/waypost/models"
)

// textFile is a file of text in some encoding, which is read as UTF-8.
type textFile struct {
	source Source
	// encoding is nil for UTF-8. A byte-order mark in the file overrides it.
	encoding encoding.Encoding
	// isUTF16 is true if the file has that encoding's byte-order mark.
	isUTF16 bool
	// isValidUTF8 is true if the whole file is known to be UTF-8, without a byte-order mark at its start.
	isValidUTF8 bool
}

// openBytes reads the file from its start, without decoding it.
func (t *textFile) openBytes(ctx context.Context, progress record.Progress) io.Reader {
	content := io.NewSectionReader(t.source.Content, 0, t.source.Size)
	return record.NewProgressReader(ctx, content, t.source.Size, progress)
}

// open reads the file from its start, as UTF-8.
func (t *textFile) open(ctx context.Context, progress record.Progress) io.Reader {
	if t.isValidUTF8 {
		return t.openBytes(ctx, progress)
	}
	decoder := transform.Transformer(transform.Nop)
	if t.encoding != nil {
		decoder = t.encoding.NewDecoder()
	}
	return transform.NewReader(t.openBytes(ctx, progress), unicodeencoding.BOMOverride(decoder))
}

// checkCharacters returns an error if a value had bytes that are no character. A decoder turns those into U+FFFD.
func (t *textFile) checkCharacters(value string) error {
	wasDecoded := t.encoding != nil || t.isUTF16
	isDamaged := !utf8.ValidString(value) || wasDecoded && strings.Contains(value, "\uFFFD")
	if !isDamaged {
		return nil
	}
	return record.NeedsOption("encoding", []string{"encoding=NAME"},
		"The text %s has bytes that are no character in the file's encoding.",
		record.Quote(strings.ToValidUTF8(value, "\uFFFD")))
}

// settleEncoding sets a text's encoding, given its first bytes. It returns an error that asks for the encoding if the
// file is not Unicode and no option names it.
func (f *File) settleEncoding(ctx context.Context, t *textFile, start []byte) error {
	t.isUTF16 = bytes.HasPrefix(start, []byte("\xFF\xFE")) || bytes.HasPrefix(start, []byte("\xFE\xFF"))
	named := f.parsed.encoding
	if t.isUTF16 || bytes.HasPrefix(start, []byte("\uFEFF")) || named == unicodeencoding.UTF8 {
		return nil
	}

	// Waypost writes failed rows in UTF-8, and they often come back with the options of the original file.
	if named != nil && !bytes.Contains(firstLine(start), []byte(errorColumn)) {
		t.encoding = named
		return nil
	}
	if err := refuseBinary(start); err != nil {
		return err
	}
	if bytes.Count(firstLine(start), []byte{0}) > 1 {
		return askForEncoding(wideEncodings, start[:min(len(start), 2*sampleBytes)])
	}

	content := t.openBytes(ctx, func(_, total int64) { f.progress(0, total) })
	validBytes, err := io.Copy(io.Discard, transform.NewReader(content, encoding.UTF8Validator))
	t.isValidUTF8 = err == nil
	if !errors.Is(err, encoding.ErrInvalidUTF8) {
		return err
	}
	if named != nil {
		t.encoding = named
		return nil
	}
	line, err := t.lineAround(validBytes)
	if err != nil {
		return err
	}
	return askForEncoding(usualEncodings, line)
}

// sampleBytes is how much of a line is shown on each side of its first byte that is not UTF-8.
const sampleBytes = 60

// lineAround returns the part of a line that is near an offset in the file.
func (t *textFile) lineAround(offset int64) ([]byte, error) {
	from := max(offset-sampleBytes, 0)
	around, err := io.ReadAll(io.NewSectionReader(t.source.Content, from, offset-from+sampleBytes))
	if err != nil {
		return nil, err
	}
	lineStart := bytes.LastIndexAny(around[:offset-from], "\r\n") + 1
	return firstLine(around[lineStart:]), nil
}

// offeredEncoding is an encoding that the user can choose from a list.
type offeredEncoding struct {
	// name is one that htmlindex knows.
	name  string
	label string
}

var usualEncodings = []offeredEncoding{
	{"windows-1252", "Western European"},
	{"windows-1250", "Central European"},
	{"windows-1251", "Cyrillic"},
	{"windows-1253", "Greek"},
	{"windows-1254", "Turkish"},
	{"macintosh", "Western European, from an old Mac"},
	{"shift_jis", "Japanese"},
	{"gbk", "Simplified Chinese"},
	{"big5", "Traditional Chinese"},
	{"euc-kr", "Korean"},
	{"utf-8", "UTF-8, without the rows that are damaged"},
}

var wideEncodings = []offeredEncoding{{"utf-16le", "UTF-16, little-endian"}, {"utf-16be", "UTF-16, big-endian"}}

func (e offeredEncoding) decode(raw []byte) string {
	found, _ := htmlindex.Get(e.name)           // Every name in the lists is known.
	decoded, _ := found.NewDecoder().Bytes(raw) // A decoder replaces what it cannot read.
	return string(decoded)
}

// askForEncoding returns an error whose choices show a row as each of the encodings reads it.
func askForEncoding(offered []offeredEncoding, row []byte) error {
	var choices []models.ImportChoice
	var names []string
	for _, candidate := range offered {
		words := strings.FieldsFunc(candidate.decode(row), unicode.IsControl)
		choices = append(choices, models.ImportChoice{
			Option: "encoding=" + candidate.name,
			Label:  candidate.label,
			Sample: strings.Join(words, " "),
		})
		names = append(names, candidate.name)
	}
	choices = append(choices, models.ImportChoice{Option: "encoding=NAME", Label: "Another encoding"})
	return record.NeedsChoice("encoding", choices,
		"The file is not UTF-8 and has no byte-order mark. Save it as UTF-8, or name its encoding. "+
			"The usual ones are %s.",
		strings.Join(names, ", "))
}
