package xlsx

import (
	"bytes"
	"unicode/utf8"
)

// Spreadsheets write nearly every cell and shared string in one of a few fixed forms. This file reads those straight
// from a part's buffer, in a sixth of the time that the XML decoder takes. Anything else is left to the decoder.

// plainInput is the buffered text of a part, and how much of it has been matched.
type plainInput []byte

// take moves past a literal, if the text starts with it.
func (in *plainInput) take(literal string) bool {
	if len(*in) < len(literal) || string((*in)[:len(literal)]) != literal {
		return false
	}
	*in = (*in)[len(literal):]
	return true
}

// takeAttribute moves past an attribute whose value has only letters and digits, and returns that value.
// The opening is all that comes before the value. If the text starts otherwise, it returns an empty text.
func (in *plainInput) takeAttribute(opening string) string {
	rest := *in
	if !rest.take(opening) {
		return ""
	}
	value := rest
	for len(rest) > 0 && (rest[0] >= '0' && rest[0] <= '9' || rest[0] >= 'A' && rest[0] <= 'z') {
		rest = rest[1:]
	}
	value = value[:len(value)-len(rest)]
	if !rest.take(`"`) {
		return ""
	}
	*in = rest
	return string(value)
}

// takeText moves past a text and the tags that close it. The text may have no control character, and no entity but
// that of the ampersand.
func (in *plainInput) takeText(closing string) ([]byte, bool) {
	text := []byte(*in)
	end := bytes.IndexByte(text, '<')
	if end < 0 {
		return nil, false
	}
	text = text[:end]
	*in = (*in)[end:]

	ampersands := 0
	for _, char := range text {
		if char < ' ' || char == '>' {
			return nil, false
		}
		if char == '&' {
			ampersands++
		}
	}
	if ampersands > 0 {
		if bytes.Count(text, []byte("&amp;")) != ampersands {
			return nil, false
		}
		text = bytes.ReplaceAll(text, []byte("&amp;"), []byte("&"))
	}
	return text, hasOnlyXMLCharacters(text) && in.take(closing)
}

// hasOnlyXMLCharacters checks the characters beyond ASCII.
func hasOnlyXMLCharacters(text []byte) bool {
	return utf8.Valid(text) && !bytes.Contains(text, []byte("\ufffe")) && !bytes.Contains(text, []byte("\uffff"))
}

// takeRun moves past the element t and the tags that close it, and returns its text.
func (in *plainInput) takeRun(closing string) ([]byte, bool) {
	if !in.take(`<t>`) && !in.take(`<t xml:space="preserve">`) {
		return nil, false
	}
	return in.takeText(closing)
}

// buffered returns what the part has read ahead of its decoder.
func (p *part) buffered() plainInput {
	text, _ := p.input.Peek(p.input.Buffered()) // It cannot fail for bytes that are buffered.
	return text
}

// skipTo drops what comes before the rest of the buffered text.
func (p *part) skipTo(rest plainInput) {
	_, _ = p.input.Discard(p.input.Buffered() - len(rest))
}

// plainCell reads the next element if it is a cell of a usual form. Its text is valid until the part is read again.
func (p *part) plainCell() (cellTag, []byte, bool) {
	in := p.buffered()
	if !in.take(`<c`) {
		return cellTag{}, nil, false
	}
	var tag cellTag
	tag.reference = in.takeAttribute(` r="`)
	tag.style = in.takeAttribute(` s="`)
	tag.cellType = in.takeAttribute(` t="`)

	var stored []byte
	isPlain := in.take(`/>`)
	switch {
	case isPlain:
	case in.take(`><v>`):
		stored, isPlain = in.takeText(`</v></c>`)
	case in.take(`><is>`):
		stored, isPlain = in.takeRun(`</t></is></c>`)
	}
	if isPlain {
		p.skipTo(in)
	}
	return tag, stored, isPlain
}

// plainString reads the next element if it is a shared string of a usual form.
// Its text is valid until the part is read again.
func (p *part) plainString() ([]byte, bool) {
	in := p.buffered()
	if !in.take(`<si>`) {
		return nil, false
	}
	text, isPlain := in.takeRun(`</t></si>`)
	if isPlain {
		p.skipTo(in)
	}
	return text, isPlain
}
