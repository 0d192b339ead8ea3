package trigram

import (
	"encoding/binary"
	"errors"
	"slices"
)

// ErrDamaged means that stored bytes are not what a Builder makes.
var ErrDamaged = errors.New("the search index is damaged")

// Page has a block's lists for the trigrams from First up to the next page's.
type Page struct {
	First Trigram
	// Longest is the number of links in the longest list. It is above MaxListed for a common trigram.
	Longest int
	// Lists has, for each trigram in use, its distance from First, the length of its packed ids, and those ids.
	// A common trigram has no ids.
	Lists []byte
}

func newPage(first Trigram) Page {
	return Page{First: first, Lists: []byte{}}
}

func (p *Page) add(trigram Trigram, links *list) {
	packed := links.packed
	if links.count > MaxListed {
		packed = nil
	}
	p.Lists = binary.AppendUvarint(p.Lists, uint64(trigram-p.First))
	p.Lists = binary.AppendUvarint(p.Lists, uint64(len(packed)))
	p.Lists = append(p.Lists, packed...)
	p.Longest = max(p.Longest, links.count)
}

// packedIDs returns the list of one of the page's trigrams, which is empty if no link has it.
func (p *Page) packedIDs(trigram Trigram) ([]byte, error) {
	for rest := p.Lists; len(rest) > 0; {
		distance, used := binary.Uvarint(rest)
		if used <= 0 {
			return nil, ErrDamaged
		}
		rest = rest[used:]
		length, used := binary.Uvarint(rest)
		if used <= 0 || length > uint64(len(rest)-used) {
			return nil, ErrDamaged
		}
		rest = rest[used:]

		if distance == uint64(trigram-p.First) {
			return rest[:length], nil
		}
		rest = rest[length:]
	}
	return nil, nil
}

// UnpackIDs returns packed ids in rising order.
func UnpackIDs(packed []byte) ([]int64, error) {
	ids := make([]int64, 0, len(packed))
	var id int64
	for len(packed) > 0 {
		difference, used := binary.Uvarint(packed)
		if used <= 0 {
			return nil, ErrDamaged
		}
		packed = packed[used:]
		id += int64(difference)
		ids = append(ids, id)
	}
	return ids, nil
}

// Matches narrows down the links of one block that may hold a key. The zero value stands for all of them.
type Matches struct {
	// IsNarrowed is false as long as only common trigrams have been seen. LinkIDs is then empty.
	IsNarrowed bool
	LinkIDs    []int64
}

// Narrow keeps the links that have one of the key's trigrams. The page must be the one that the trigram belongs to.
func (m *Matches) Narrow(trigram Trigram, page Page) error {
	if page.Longest > MaxListed || m.IsNarrowed && len(m.LinkIDs) == 0 {
		return nil
	}
	packed, err := page.packedIDs(trigram)
	if err != nil {
		return err
	}
	listed, err := UnpackIDs(packed)
	if err != nil {
		return err
	}
	if !m.IsNarrowed {
		*m = Matches{IsNarrowed: true, LinkIDs: listed}
		return nil
	}

	m.LinkIDs = slices.DeleteFunc(m.LinkIDs, func(id int64) bool {
		for len(listed) > 0 && listed[0] < id {
			listed = listed[1:]
		}
		return len(listed) == 0 || listed[0] != id
	})
	return nil
}
