package block

import (
	"encoding/binary"
	"sync"

	"github.com/bits-and-blooms/bitset"
	"github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/bloom/xxhash"
)

// LinkNumbers numbers one workspace's links from 0, as this process meets them. A link's clicks can then be counted in
// an array, and any set of links, such as those with a tag, is a bit for each. It is safe for concurrent use.
type LinkNumbers struct {
	// Serial tells these numbers from all others of one Cache.
	Serial int64

	mu  sync.Mutex
	ids []int64
	// slots is a hash table from an id to its number plus one, which is at most half full. A map would take three times
	// the memory, since it would hold each id again.
	slots []uint32
}

// replace turns links' ids into their numbers.
func (l *LinkNumbers) replace(ids []int64) {
	l.mu.Lock()
	defer l.mu.Unlock()

	for i, id := range ids {
		if 2*len(l.ids) >= len(l.slots) {
			l.growSlots()
		}
		slot := l.slotOf(id)
		if *slot == 0 {
			l.ids = append(l.ids, id)
			*slot = uint32(len(l.ids))
		}
		ids[i] = int64(*slot - 1)
	}
}

// slotOf returns the slot of an id, or else the empty one that it would take.
func (l *LinkNumbers) slotOf(id int64) *uint32 {
	mask := uint64(len(l.slots) - 1)
	for place := xxhash.Sum64Uint64(uint64(id)); ; place++ {
		slot := &l.slots[place&mask]
		if *slot == 0 || l.ids[*slot-1] == id {
			return slot
		}
	}
}

func (l *LinkNumbers) growSlots() {
	const minSlots = 16
	l.slots = make([]uint32, max(minSlots, 2*len(l.slots)))
	for number, id := range l.ids {
		*l.slotOf(id) = uint32(number + 1)
	}
}

// Mark puts links into a set, or with isIn false takes them out. It overwrites ids.
func (l *LinkNumbers) Mark(set *bitset.BitSet, ids []int64, isIn bool) {
	l.replace(ids)
	for _, number := range ids {
		set.SetTo(uint(number), isIn)
	}
}

// Holds reports whether a link is in a set.
func (l *LinkNumbers) Holds(set *bitset.BitSet, id int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()

	if len(l.ids) == 0 {
		return false
	}
	slot := *l.slotOf(id)
	return slot != 0 && set.Test(uint(slot-1))
}

// IDs lists the ids of the links so far, by their numbers. The caller must not change it.
func (l *LinkNumbers) IDs() []int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ids
}

// bytes is roughly the memory of the numbers.
func (l *LinkNumbers) bytes() int {
	const fixedBytes = 500
	const bytesPerLink = 24
	return fixedBytes + bytesPerLink*len(l.IDs())
}

// linkFilterBits is the size of a link filter for each link in it. About one in thirty of other links passes it.
const linkFilterBits = 8

func encodeLinkFilter(distinctIDs []int64) []byte {
	filter := make(bloom.SplitBlockFilter, bloom.NumSplitBlocksOf(int64(len(distinctIDs)), linkFilterBits))
	for _, id := range distinctIDs {
		filter.Insert(xxhash.Sum64Uint64(uint64(id)))
	}

	data := make([]byte, 0, len(filter)*bloom.BlockSize)
	for i := range filter {
		for _, word := range filter[i] {
			data = binary.LittleEndian.AppendUint32(data, uint32(word))
		}
	}
	return data
}

func decodeLinkFilter(data []byte) bloom.SplitBlockFilter {
	filter := make(bloom.SplitBlockFilter, len(data)/bloom.BlockSize)
	for i := range filter {
		for j := range filter[i] {
			filter[i][j] = bloom.Word(binary.LittleEndian.Uint32(data))
			data = data[4:]
		}
	}
	return filter
}

// MayHoldAny tests links against the part LinkFilter. If it returns false, the block has none of them.
func (c *Column) MayHoldAny(linkIDs []int64) bool {
	for _, id := range linkIDs {
		if c.linkFilter.Check(xxhash.Sum64Uint64(uint64(id))) {
			return true
		}
	}
	return false
}
