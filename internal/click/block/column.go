package block

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/bits-and-blooms/bitset"
	"github.com/parquet-go/parquet-go/bloom"
)

// Row is the number of a row in its block.
type Row = uint16

// Column is a part in the form in which it is scanned and cached. It never changes, and holds only a few pointers,
// so that a full cache is little work for the garbage collector.
type Column struct {
	Rows int
	// Values has a number for each row. For a trait that is an index in Texts, and for a link its number in the
	// workspace's LinkNumbers. A trait's tally has no Values, since its Texts are in the order of its rows.
	Values Ints
	Texts  Texts
	// People and Bots are the clicks in each row of a tally.
	People Ints
	Bots   Ints

	linkFilter bloom.SplitBlockFilter
}

// bytes is roughly the memory that the column takes in the cache.
func (c *Column) bytes() int {
	const entryBytes = 600
	numbers := c.Values.bytes() + c.People.bytes() + c.Bots.bytes()
	return entryBytes + numbers + len(c.Texts.joined) + 4*len(c.Texts.ends) + bloom.BlockSize*len(c.linkFilter)
}

// Texts is a list of texts in one string.
type Texts struct {
	joined string
	ends   []uint32
}

// Len returns the number of texts.
func (t *Texts) Len() int { return len(t.ends) }

// At returns a text, which keeps the memory of the whole list alive.
func (t *Texts) At(index int) string {
	if index == 0 {
		return t.joined[:t.ends[0]]
	}
	return t.joined[t.ends[index-1]:t.ends[index]]
}

// Copy returns a text that keeps little other memory alive.
func (t *Texts) Copy(index int) string {
	const smallBytes = 4 << 10
	if len(t.joined) <= smallBytes {
		return t.At(index)
	}
	return strings.Clone(t.At(index))
}

// textList builds Texts.
type textList struct {
	joined []byte
	ends   []uint32
}

func (l *textList) add(text []byte) {
	l.joined = append(l.joined, text...)
	l.ends = append(l.ends, uint32(len(l.joined)))
}

func (l *textList) finish() Texts { return Texts{joined: string(l.joined), ends: slices.Clone(l.ends)} }

// Ints is a list of numbers, each held as its distance from the least, in as few bytes as the greatest needs.
// At most one of its slices is set. Without any, all numbers are equal.
type Ints struct {
	least int64
	of8   []uint8
	of16  []uint16
	of32  []uint32
	of64  []uint64
}

type distance interface {
	uint8 | uint16 | uint32 | uint64
}

func pack(numbers []int64) Ints {
	if len(numbers) == 0 {
		return Ints{}
	}
	return packBetween(numbers, slices.Min(numbers), slices.Max(numbers))
}

// packBetween packs numbers whose bounds are known.
func packBetween[Number int32 | int64](numbers []Number, least, most int64) Ints {
	ints := Ints{least: least}
	greatest := uint64(most - least)

	switch {
	case greatest == 0:
	case greatest <= math.MaxUint8:
		ints.of8 = distancesOf[uint8](numbers, ints.least)
	case greatest <= math.MaxUint16:
		ints.of16 = distancesOf[uint16](numbers, ints.least)
	case greatest <= math.MaxUint32:
		ints.of32 = distancesOf[uint32](numbers, ints.least)
	default:
		ints.of64 = distancesOf[uint64](numbers, ints.least)
	}
	return ints
}

func distancesOf[Distance distance, Number int32 | int64](numbers []Number, least int64) []Distance {
	distances := make([]Distance, len(numbers))
	for i, number := range numbers {
		distances[i] = Distance(int64(number) - least)
	}
	return distances
}

// lookUp returns the list of the numbers at some indexes.
func (n *Ints) lookUp(indexes []int32) Ints {
	return Ints{
		least: n.least,
		of8:   lookUp(n.of8, indexes),
		of16:  lookUp(n.of16, indexes),
		of32:  lookUp(n.of32, indexes),
		of64:  lookUp(n.of64, indexes),
	}
}

func lookUp[Distance distance](distances []Distance, indexes []int32) []Distance {
	if distances == nil {
		return nil
	}
	found := make([]Distance, len(indexes))
	for i, index := range indexes {
		found[i] = distances[index]
	}
	return found
}

func (n *Ints) bytes() int { return len(n.of8) + 2*len(n.of16) + 4*len(n.of32) + 8*len(n.of64) }

// At returns one number. Gather is quicker for many.
func (n *Ints) At(row int) int64 {
	switch {
	case n.of8 != nil:
		return n.least + int64(n.of8[row])
	case n.of16 != nil:
		return n.least + int64(n.of16[row])
	case n.of32 != nil:
		return n.least + int64(n.of32[row])
	case n.of64 != nil:
		return n.least + int64(n.of64[row])
	default:
		return n.least
	}
}

// Gather returns the numbers in some rows. It uses the memory of buffer, which must have room for them.
func (n *Ints) Gather(rows []Row, buffer []int64) []int64 {
	numbers := buffer[:len(rows)]
	switch {
	case n.of8 != nil:
		gather(n.of8, n.least, rows, numbers)
	case n.of16 != nil:
		gather(n.of16, n.least, rows, numbers)
	case n.of32 != nil:
		gather(n.of32, n.least, rows, numbers)
	case n.of64 != nil:
		gather(n.of64, n.least, rows, numbers)
	default:
		for i := range numbers {
			numbers[i] = n.least
		}
	}
	return numbers
}

func gather[Distance distance](distances []Distance, least int64, rows []Row, numbers []int64) {
	numbers = numbers[:len(rows)]
	for i, row := range rows {
		numbers[i] = least + int64(distances[row])
	}
}

// Find returns the rows that have one number, far sooner than Keep would.
// It uses the memory of buffer, whose length must be that of the list.
func (n *Ints) Find(number int64, buffer []Row) []Row {
	wanted := uint64(number - n.least)
	switch {
	case n.of8 != nil:
		return find(n.of8, wanted, buffer[:0])
	case n.of16 != nil:
		return find(n.of16, wanted, buffer[:0])
	case n.of32 != nil:
		return find(n.of32, wanted, buffer[:0])
	case n.of64 != nil:
		return find(n.of64, wanted, buffer[:0])
	case wanted == 0:
		return countUp(buffer)
	default:
		return nil
	}
}

// find looks for the lowest byte of the wanted distance with bytes.IndexByte, which takes 32 bytes at a time.
// Once that has stopped often, it goes on row by row.
func find[Distance distance](distances []Distance, wanted uint64, rows []Row) []Row {
	const maxStops = 1000
	width := int(unsafe.Sizeof(distances[0]))
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&distances[0])), len(distances)*width)

	next := 0
	for range maxStops {
		found := bytes.IndexByte(memory[next*width:], byte(wanted))
		if found < 0 {
			return rows
		}
		next += found / width
		if uint64(distances[next]) == wanted {
			rows = append(rows, Row(next))
		}
		next++
	}

	for i, distance := range distances[next:] {
		if uint64(distance) == wanted {
			rows = append(rows, Row(next+i))
		}
	}
	return rows
}

// countUp fills a list with the rows from 0.
func countUp(rows []Row) []Row {
	copy(rows, everyRow())
	return rows
}

// everyRow lists the rows of a full block. Copying them is ten times as quick as counting.
var everyRow = sync.OnceValue(func() []Row {
	rows := make([]Row, MaxSize)
	for i := range rows {
		rows[i] = Row(i)
	}
	return rows
})

// Keep returns those of the rows whose numbers are in a set, or with isIn false those whose numbers are not.
// It overwrites rows.
func (n *Ints) Keep(rows []Row, set *bitset.BitSet, isIn bool) []Row {
	switch {
	case n.of8 != nil:
		return keep(n.of8, n.least, rows, set.Words(), isIn)
	case n.of16 != nil:
		return keep(n.of16, n.least, rows, set.Words(), isIn)
	case n.of32 != nil:
		return keep(n.of32, n.least, rows, set.Words(), isIn)
	case n.of64 != nil:
		return keep(n.of64, n.least, rows, set.Words(), isIn)
	case set.Test(uint(n.least)) == isIn:
		return rows
	default:
		return rows[:0]
	}
}

// keep writes every row and moves on only past those that it keeps. A branch would be mispredicted again and again.
func keep[Distance distance](distances []Distance, least int64, rows []Row, set []uint64, isIn bool) []Row {
	var flip uint64
	if !isIn {
		flip = 1
	}

	kept := 0
	for _, row := range rows {
		number := uint64(least) + uint64(distances[row])
		var bit uint64
		if word := number / 64; word < uint64(len(set)) {
			bit = set[word] >> (number % 64) & 1
		}
		rows[kept] = row
		kept += int(bit ^ flip)
	}
	return rows[:kept]
}
