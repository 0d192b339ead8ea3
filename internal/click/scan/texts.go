package scan

import (
	"hash/maphash"
	"strings"
	"sync"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
)

const (
	// hashSpace is the number of hashes that a report divides among its passes.
	hashSpace = 1 << 32
	// entryBytes is the memory that a counted value takes besides its text.
	entryBytes = 72
)

// hashRange is a share of all values: those whose hash lies in [from, from+width).
type hashRange struct {
	seed  maphash.Seed
	from  uint64
	width uint64
}

func allValues() hashRange { return hashRange{seed: maphash.MakeSeed(), width: hashSpace} }

func (r hashRange) holds(value string) bool {
	if r.width == hashSpace {
		// Nearly every report has one pass for all values, which then need no hash.
		return true
	}
	hash := maphash.String(r.seed, value) % hashSpace
	return r.from <= hash && hash < r.from+r.width
}

// textCounts counts the clicks with each known value of the traits, for a share of those values.
// That share shrinks whenever its values outgrow their memory.
type textCounts struct {
	mu    sync.Mutex
	share hashRange
	// freeBytes is the memory that is left for further values.
	freeBytes int
	// counted has each trait's values in no order, and indexes finds a value there.
	counted [clickdata.TraitCount][]clickdata.Slice
	indexes [clickdata.TraitCount]map[string]int32
}

// addAll counts, for each of some texts, the clicks at its index.
func (c *textCounts) addAll(trait clickdata.Facet, texts *block.Texts, clicks []int64) {
	c.mu.Lock()
	defer c.mu.Unlock()

	for i, count := range clicks {
		if count > 0 {
			c.add(trait, texts.At(i), count)
		}
	}
}

func (c *textCounts) add(trait clickdata.Facet, value string, clicks int64) {
	if index, isCounted := c.indexes[trait][value]; isCounted {
		c.counted[trait][index].Clicks += clicks
		return
	}
	if value == "" || !c.share.holds(value) {
		return
	}

	c.insert(trait, clickdata.Slice{Value: strings.Clone(value), Clicks: clicks})
	for c.freeBytes < 0 && c.share.width > 1 {
		c.halveShare()
	}
}

// insert begins to count a value that is new.
func (c *textCounts) insert(trait clickdata.Facet, slice clickdata.Slice) {
	if c.indexes[trait] == nil {
		c.indexes[trait] = map[string]int32{}
	}
	c.indexes[trait][slice.Value] = int32(len(c.counted[trait]))
	c.counted[trait] = append(c.counted[trait], slice)
	c.freeBytes -= entryBytes + len(slice.Value)
}

// halveShare drops about half of the values, and leaves them to a later pass.
func (c *textCounts) halveShare() {
	c.share.width /= 2
	for trait := range clickdata.TraitCount {
		counted := c.counted[trait]
		c.counted[trait] = counted[:0]
		c.indexes[trait] = nil
		for _, slice := range counted {
			c.freeBytes += entryBytes + len(slice.Value)
			if c.share.holds(slice.Value) {
				c.insert(trait, slice)
			}
		}
	}
}
