// Package block defines the immutable blocks in which clicks are stored by column, and reads them through a cache.
//
// A block belongs to one workspace, and is made of parts. Each part is a Parquet file of its own that holds one
// column, so a reader fetches and decodes only the columns that it needs. The kinds of blocks, the numbers of their
// parts and the parts' bytes are a stored format.
package block

import (
	"fmt"
	"iter"
	"math/bits"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

// Kind says what a block's rows stand for.
type Kind string

const (
	// Clicks is the kind of a block with a row for each click, in the order of the log.
	Clicks Kind = "clicks"
	// DaySums is the kind of a block with what retention leaves of clicks. See SumDays.
	DaySums Kind = "day sums"
	// Summary is the kind of a block that tallies other blocks, and can be made again from them.
	// It has no rows. Each of its parts counts the clicks with each value of one facet.
	Summary Kind = "summary"
)

const (
	// MaxSize is the largest Info.Size, and so also the most rows in a block.
	MaxSize = 1 << 16
	// textBytesPerRow is how much text counts as one row in a block's size. Visitors choose referrers and UTM values,
	// so the number of rows alone would not bound a block's memory.
	textBytesPerRow = 256
)

// Tier groups the blocks that are combined with each other, Fanout at a time. Small blocks are merged into a larger
// one. Full blocks get a summary, and so do summaries, which makes a tree.
type Tier int16

const (
	// Fanout is how many blocks of one tier are combined.
	Fanout = 4
	// FullTier is that of a block with at least half of MaxSize. Each tier above it is a level of summaries.
	FullTier Tier = 4
	// TopTier is that of the largest summaries, which stand for up to 16.8 million clicks.
	TopTier = FullTier + 4
)

// tierOf returns the tier of a block of rows. Any two blocks below FullTier fit into one.
func tierOf(size int) Tier {
	limits := [FullTier]int{1 << 10, 1 << 12, 1 << 14, MaxSize / 2}
	for tier, limit := range limits {
		if size < limit {
			return Tier(tier)
		}
	}
	return FullTier
}

// Info is what is known of a block without reading its parts.
type Info struct {
	// ID is random, so that no cache takes a block for another one after the database has gone back in time.
	ID          int64
	WorkspaceID models.WorkspaceID
	Kind        Kind
	Tier        Tier
	// SummaryID is the summary that stands for this block, or 0.
	SummaryID int64

	Rows int
	// Size is the number of rows, or more if their text is long.
	Size int
	// Parts are those that are stored. A block of rows leaves out a trait that none of its rows has.
	Parts Parts
	clickdata.Totals

	// These bounds are inclusive. The ranges of two blocks can overlap.
	FirstPosition int64
	LastPosition  int64
	FirstTime     int64
	LastTime      int64
}

// IsWithin reports whether all of the block's clicks lie in a range of time.
func (i *Info) IsWithin(times clickdata.Range) bool {
	return times.Holds(i.FirstTime) && times.Holds(i.LastTime)
}

// Times says from when to when the block has clicks.
func (i *Info) Times() string {
	first := time.UnixMicro(i.FirstTime).UTC()
	last := time.UnixMicro(i.LastTime).UTC()
	return "from " + first.Format(time.RFC3339) + " to " + last.Format(time.RFC3339)
}

// Block is a new block, ready to be stored.
type Block struct {
	Info
	Stored []StoredPart
}

// StoredPart is a part as the database holds it.
type StoredPart struct {
	Part Part
	Data []byte
	// Checksum is the SHA-256 of Data, which Postgres can also check by itself.
	Checksum []byte
}

// Part is the number of one column of a block.
type Part int16

// These are the parts besides the traits.
const (
	Position Part = iota
	// Time is in Unix microseconds.
	Time
	SegmentID
	SegmentOffset
	Flags
	// Weight is the number of clicks that a row of day sums stands for.
	Weight
	Link
	// Quarter is the number of quarter hours since 1970. Reports read it instead of Time, which is far larger.
	Quarter
	// LinkFilter is no column, but a Bloom filter of the block's links, as Parquet defines it.
	LinkFilter

	firstTrait Part = 16
	partCount       = firstTrait + Part(clickdata.TraitCount)
)

// These are the bits of the part Flags.
const (
	IsBot = 1 << iota
	IsFirst
	IsImported

	// FlagValues is the number of their combinations.
	FlagValues = 1 << iota
)

// PartOf returns the part that holds a facet.
func PartOf(facet clickdata.Facet) Part {
	switch facet {
	case clickdata.Link:
		return Link
	case clickdata.Quarter:
		return Quarter
	default:
		return firstTrait + Part(facet)
	}
}

func (p Part) isTrait() bool { return p >= firstTrait }

// Parts is a set of parts, with a bit for each.
type Parts int64

// PartsOf makes a set.
func PartsOf(parts ...Part) Parts {
	var set Parts
	for _, part := range parts {
		set |= 1 << part
	}
	return set
}

// Has reports whether a part is in the set.
func (p Parts) Has(part Part) bool { return p&(1<<part) != 0 }

// All yields the parts in the order of their numbers.
func (p Parts) All() iter.Seq[Part] {
	return func(yield func(Part) bool) {
		for rest := uint64(p); rest != 0; rest &= rest - 1 {
			if !yield(Part(bits.TrailingZeros64(rest))) {
				return
			}
		}
	}
}

// columnsOf lists the columns that a kind of block with rows can have.
func columnsOf(kind Kind) Parts {
	const traits = Parts(1<<partCount - 1<<firstTrait)
	if kind == DaySums {
		return traits | PartsOf(Flags, Link, Quarter, Weight)
	}
	return traits | PartsOf(Flags, Link, Quarter, Position, Time, SegmentID, SegmentOffset)
}

// DamageError means that a part of a block is missing, or is not what was stored.
type DamageError struct {
	Block Info
	Part  Part
	Cause error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("the block %d, with clicks %s, is damaged in its part %d: %v",
		e.Block.ID, e.Block.Times(), e.Part, e.Cause)
}
