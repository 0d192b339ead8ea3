package xlsx

import (
	"context"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/waypost/waypost/internal/transfer/format/record"
	"github.com/waypost/waypost/internal/transfer/scratch"
)

// offsetBytes is the size of an offset into the shared strings, which together are shorter than an import may be.
const offsetBytes = 4

// sharedStrings are the texts to which cells refer by number.
type sharedStrings struct {
	// texts holds one text after another.
	texts diskBuffer
	// offsets holds where each text starts, and then where the last one ends.
	offsets diskBuffer
}

func newSharedStrings(scratchDir string) sharedStrings {
	return sharedStrings{
		texts:   diskBuffer{dir: scratchDir},
		offsets: diskBuffer{dir: scratchDir, tail: make([]byte, offsetBytes)},
	}
}

func (w *Workbook) readStrings(ctx context.Context, name string, progress record.Progress) error {
	p, err := w.archive.open(ctx, name, progress)
	if err != nil {
		return err
	}
	defer p.close()

	readPlain := func() (bool, error) {
		text, isPlain := p.plainString()
		if !isPlain {
			return false, nil
		}
		return true, w.strings.add(text)
	}
	var text []byte
	return p.elementsOrPlain(readPlain, func(element xml.StartElement) error {
		if element.Name.Local != "si" {
			return nil
		}
		var err error
		text, err = p.appendRichText(text[:0])
		if err != nil {
			return err
		}
		return w.strings.add(text)
	})
}

func (s *sharedStrings) add(text []byte) error {
	if err := s.texts.append(text); err != nil {
		return err
	}
	var end [offsetBytes]byte
	binary.LittleEndian.PutUint32(end[:], uint32(s.texts.size()))
	return s.offsets.append(end[:])
}

func (s *sharedStrings) get(index int64) (string, error) {
	count := s.offsets.size()/offsetBytes - 1
	if index < 0 || index >= count {
		return "", record.Invalid("", "The workbook is damaged: a cell refers to a text that it lacks.")
	}

	var offsets [2 * offsetBytes]byte
	if err := s.offsets.readAt(offsets[:], offsetBytes*index); err != nil {
		return "", err
	}
	start := binary.LittleEndian.Uint32(offsets[:])
	end := binary.LittleEndian.Uint32(offsets[offsetBytes:])

	text := make([]byte, end-start)
	if err := s.texts.readAt(text, int64(start)); err != nil {
		return "", err
	}
	return string(text), nil
}

func (s *sharedStrings) close() error {
	return errors.Join(s.texts.close(), s.offsets.close())
}

const (
	maxTailBytes = 1 << 20
	// A buffer keeps some pages of its file. Cells mostly refer to one string after another, or to a few early ones.
	pageBytes   = 4 << 10
	cachedPages = 256
)

// filePage is a piece of a diskBuffer's file.
type filePage struct {
	start int64
	// data is nil until a page has been read. It is short at the end of the file.
	data []byte
}

// diskBuffer is a growing run of bytes. Its tail is in memory, and all before that in a scratch file.
type diskBuffer struct {
	dir string
	// file is nil until the tail has grown past maxTailBytes.
	file      *os.File
	fileBytes int64
	tail      []byte
	// pages has each page in one place that its number gives.
	pages [cachedPages]filePage
}

func (b *diskBuffer) size() int64 {
	return b.fileBytes + int64(len(b.tail))
}

func (b *diskBuffer) append(data []byte) error {
	b.tail = append(b.tail, data...)
	if len(b.tail) < maxTailBytes {
		return nil
	}

	if b.file == nil {
		file, err := scratch.File(b.dir)
		if err != nil {
			return err
		}
		b.file = file
	}
	if _, err := b.file.Write(b.tail); err != nil {
		return fmt.Errorf("keep a workbook's strings: %w", err)
	}
	b.fileBytes = b.size()
	b.tail = b.tail[:0]
	return nil
}

// readAt must not be called before the last append.
func (b *diskBuffer) readAt(to []byte, offset int64) error {
	for len(to) > 0 && offset < b.fileBytes {
		page, err := b.pageAt(offset)
		if err != nil {
			return err
		}
		copied := copy(to, page.data[offset-page.start:])
		to = to[copied:]
		offset += int64(copied)
	}
	copy(to, b.tail[max(offset-b.fileBytes, 0):])
	return nil
}

// pageAt returns the page of the file that holds an offset.
func (b *diskBuffer) pageAt(offset int64) (*filePage, error) {
	start := offset - offset%pageBytes
	page := &b.pages[start/pageBytes%cachedPages]
	if page.data != nil && page.start == start {
		return page, nil
	}

	data := slices.Grow(page.data[:0], pageBytes)[:min(pageBytes, b.fileBytes-start)]
	page.data = nil
	if _, err := b.file.ReadAt(data, start); err != nil {
		return nil, fmt.Errorf("read a workbook's strings: %w", err)
	}
	*page = filePage{start: start, data: data}
	return page, nil
}

// close may be called more than once.
func (b *diskBuffer) close() error {
	if b.file == nil {
		return nil
	}
	err := b.file.Close()
	b.file = nil
	return err
}
