package xlsx

import (
	"bufio"
	"context"
	"encoding/xml"
	"errors"
	"io"

	"github.com/waypost/waypost/internal/transfer/format/record"
)

var errTokenTooLong = record.TooLarge("The workbook has a text or tag of more than %d MiB, which is the limit.",
	record.MaxBytes>>20)

// part reads one XML file of the archive.
type part struct {
	file    io.Closer
	input   *tokenLimiter
	decoder *xml.Decoder
	// depth counts the elements that are open.
	depth int
	// isAfterTag is true if the decoder stands right after a tag, and has nothing in hand that it has read.
	isAfterTag bool
}

// tokenLimiter fails once the XML decoder has read too much of one token, since the decoder holds a token whole.
type tokenLimiter struct {
	*bufio.Reader
	tokenBytes int
	// lastTwo are the bytes that were read last.
	lastTwo [2]byte
}

// ReadByte is the only method by which the decoder reads.
func (l *tokenLimiter) ReadByte() (byte, error) {
	l.tokenBytes++
	if l.tokenBytes > record.MaxBytes {
		return 0, errTokenTooLong
	}
	char, err := l.Reader.ReadByte()
	l.lastTwo = [2]byte{l.lastTwo[1], char}
	return char, err
}

// open starts to read a part. The progress may be nil. The caller must close the part.
func (a archive) open(ctx context.Context, name string, progress record.Progress) (*part, error) {
	file := a.file(name)
	if file == nil {
		return nil, record.Invalid("", "The workbook is damaged: it lacks the part %s.", record.Quote(name))
	}
	content, err := file.Open()
	if err != nil {
		return nil, asDamage(err)
	}

	reader := record.NewProgressReader(ctx, content, int64(file.UncompressedSize64), progress)
	input := &tokenLimiter{Reader: bufio.NewReaderSize(reader, 16<<10)}
	return &part{file: content, input: input, decoder: xml.NewDecoder(input)}, nil
}

func (p *part) close() {
	_ = p.file.Close() // It was only read.
}

// token returns the next token. It returns io.EOF only after a complete document.
func (p *part) token() (xml.Token, error) {
	p.input.tokenBytes = 0
	// For raw tokens the decoder keeps no stack of elements, which a file could make as deep as it likes.
	token, err := p.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		p.depth++
		// For a tag that closes itself, the decoder still owes the end.
		p.isAfterTag = p.input.lastTwo[0] != '/'
	case xml.EndElement:
		p.depth--
		p.isAfterTag = true
	default:
		p.isAfterTag = false
	}

	if errors.Is(err, io.EOF) {
		if p.depth == 0 {
			return nil, io.EOF
		}
		err = io.ErrUnexpectedEOF
	}
	return token, asDamage(err)
}

// elements calls visit for each element inside the current one, or in the whole part, at any depth.
// The visit may read the element's content.
func (p *part) elements(visit func(xml.StartElement) error) error {
	return p.elementsOrPlain(func() (bool, error) { return false, nil }, visit)
}

// elementsOrPlain is like elements, but first offers each element to readPlain, which reports whether it has read it.
func (p *part) elementsOrPlain(readPlain func() (bool, error), visit func(xml.StartElement) error) error {
	depth := p.depth
	for p.depth >= depth {
		if p.isAfterTag {
			wasPlain, err := readPlain()
			if err != nil {
				return err
			}
			if wasPlain {
				continue
			}
		}

		token, err := p.token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if element, ok := token.(xml.StartElement); ok {
			if err := visit(element); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendText appends the text in the rest of the current element. It stops adding a little past record.MaxBytes.
func (p *part) appendText(to []byte) ([]byte, error) {
	depth := p.depth
	for p.depth >= depth {
		token, err := p.token()
		if err != nil {
			return nil, asDamage(err)
		}
		if text, ok := token.(xml.CharData); ok && len(to) <= record.MaxBytes {
			to = append(to, text...)
		}
	}
	return to, nil
}

// appendRichText appends the runs of the current string, without their phonetic guides.
func (p *part) appendRichText(to []byte) ([]byte, error) {
	err := p.elements(func(element xml.StartElement) error {
		var err error
		switch element.Name.Local {
		case "t":
			to, err = p.appendText(to)
		case "rPh":
			_, err = p.appendText(nil)
		}
		return err
	})
	return to, err
}

// attribute returns the value of an attribute in any namespace, or an empty text.
func attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}
