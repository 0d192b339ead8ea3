package trigram

import (
	"encoding/binary"
	"iter"
)

// MaxListed is the most links that a block lists for one trigram. Of a more common one it keeps only that it is common.
const MaxListed = 1 << 14

// pageBytes is the size at which a page is full. A search reads one page of each block for each trigram.
const pageBytes = 512

// Builder gathers the texts of one block.
type Builder struct {
	links list
	// places has each trigram's index in lists plus one, or 0 if no text has had the trigram.
	places []int32
	lists  []list
}

// list is a set of ids in rising order, packed as the differences between them.
type list struct {
	packed []byte
	lastID int64
	count  int
}

func (l *list) add(id int64) {
	l.packed = binary.AppendUvarint(l.packed, uint64(id-l.lastID))
	l.lastID = id
	l.count++
}

// NewBuilder starts an empty block.
func NewBuilder() *Builder {
	return &Builder{places: make([]int32, 1<<trigramBits)}
}

// Add indexes a link's text. Links must come in the order of their ids, which are positive.
func (b *Builder) Add(linkID int64, text string) {
	b.links.add(linkID)
	for trigram := range all(text) {
		if b.places[trigram] == 0 {
			b.lists = append(b.lists, list{})
			b.places[trigram] = int32(len(b.lists))
		}
		links := &b.lists[b.places[trigram]-1]
		if links.lastID != linkID && links.count <= MaxListed {
			links.add(linkID)
		}
	}
}

// LinkIDs returns the ids of all the block's links, packed for UnpackIDs.
func (b *Builder) LinkIDs() []byte {
	return append([]byte{}, b.links.packed...)
}

// Pages yields the block's pages in order. Each trigram, in use or not, belongs to exactly one.
//
// A long list has a page to itself, so that a search for its neighbours does not read it.
func (b *Builder) Pages() iter.Seq[Page] {
	return func(yield func(Page) bool) {
		page := newPage(0)
		turnPage := func(first Trigram) bool {
			done := page
			page = newPage(first)
			return yield(done)
		}

		for i, place := range b.places {
			if place == 0 {
				continue
			}
			trigram := Trigram(i)
			links := &b.lists[place-1]
			isLong := len(links.packed) >= pageBytes
			if isLong && page.First != trigram && !turnPage(trigram) {
				return
			}

			page.add(trigram, links)
			isFull := isLong || len(page.Lists) >= pageBytes
			if isFull && !turnPage(trigram+1) {
				return
			}
		}
		yield(page)
	}
}
