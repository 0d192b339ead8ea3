package clickdata

import (
	"bytes"
	"encoding/binary"
)

// Count is a number of clicks.
type Count struct {
	People int64
	Bots   int64
}

// Total is the people's clicks, and the bots' if they are wanted.
func (c Count) Total(withBots bool) int64 {
	if withBots {
		return c.People + c.Bots
	}
	return c.People
}

func (c Count) plus(other Count) Count {
	return Count{People: c.People + other.People, Bots: c.Bots + other.Bots}
}

func (c Count) minus(other Count) Count {
	return Count{People: c.People - other.People, Bots: c.Bots - other.Bots}
}

// withoutCommon returns both counts less what they have in common.
func (c Count) withoutCommon(other Count) (Count, Count) {
	common := Count{People: min(c.People, other.People), Bots: min(c.Bots, other.Bots)}
	return c.minus(common), other.minus(common)
}

// Tally is the clicks for each known value of a facet, in the order of the values' bytes. An entry is:
//
//	shared  uvarint: how many bytes its value shares with the start of the one before
//	suffix  uvarint length, then the value's other bytes
//	people  uvarint
//	bots    uvarint
//
// A Tally is never changed once it is written, so summaries can share one.
type Tally []byte

// plus returns the sum of two tallies.
func (t Tally) plus(other Tally) Tally {
	if len(t) == 0 {
		return other
	}
	if len(other) == 0 {
		return t
	}

	sum := tallyWriter{tally: make(Tally, 0, len(t)+len(other))}
	walkBoth(t, other, func(value []byte, left, right Count) {
		sum.write(value, left.plus(right))
	})
	return sum.tally
}

// withoutCommon returns both tallies less what they have in common.
func (t Tally) withoutCommon(other Tally) (Tally, Tally) {
	var leftRest, rightRest tallyWriter
	walkBoth(t, other, func(value []byte, left, right Count) {
		left, right = left.withoutCommon(right)
		leftRest.write(value, left)
		rightRest.write(value, right)
	})
	return leftRest.tally, rightRest.tally
}

// walkBoth visits every value of either tally, in order, with its count in each.
func walkBoth(leftTally, rightTally Tally, visit func(value []byte, left, right Count)) {
	// Most values fit these buffers, which then take one allocation together.
	var buffers [2][32]byte
	left := tallyReader{rest: leftTally, value: buffers[0][:0]}
	right := tallyReader{rest: rightTally, value: buffers[1][:0]}

	hasLeft := left.next()
	hasRight := right.next()
	for hasLeft || hasRight {
		order := bytes.Compare(left.value, right.value)
		switch {
		case !hasRight || (hasLeft && order < 0):
			visit(left.value, left.count, Count{})
			hasLeft = left.next()
		case !hasLeft || order > 0:
			visit(right.value, Count{}, right.count)
			hasRight = right.next()
		default:
			visit(left.value, left.count, right.count)
			hasLeft = left.next()
			hasRight = right.next()
		}
	}
}

// tallyWriter appends entries to a tally. They must come in the order of their values.
type tallyWriter struct {
	tally Tally
	// previous is the value of the last entry.
	previous []byte
}

// write appends an entry, unless its count is zero.
func (w *tallyWriter) write(value []byte, count Count) {
	if count == (Count{}) {
		return
	}

	shared := 0
	for shared < min(len(value), len(w.previous)) && value[shared] == w.previous[shared] {
		shared++
	}
	suffix := value[shared:]

	tally := binary.AppendUvarint(w.tally, uint64(shared))
	tally = binary.AppendUvarint(tally, uint64(len(suffix)))
	tally = append(tally, suffix...)
	tally = binary.AppendUvarint(tally, uint64(count.People))
	w.tally = binary.AppendUvarint(tally, uint64(count.Bots))
	w.previous = append(w.previous[:shared], suffix...)
}

// tallyReader goes through a tally's entries.
type tallyReader struct {
	// rest is the bytes that are not read yet.
	rest []byte
	// value and count are the present entry. The next entry overwrites the value's bytes.
	value []byte
	count Count
}

// next moves to the next entry. It returns false at the end, and at an entry that is malformed.
func (r *tallyReader) next() bool {
	// Nearly every entry has four numbers of one byte each. Reports spend most of their time here,
	// so such an entry is read without the general decoder.
	const oneByteLimit = 0x80
	rest := r.rest
	if len(rest) >= 4 && rest[0]|rest[1] < oneByteLimit && int(rest[0]) <= len(r.value) {
		suffixEnd := 2 + int(rest[1])
		if suffixEnd+2 <= len(rest) && rest[suffixEnd]|rest[suffixEnd+1] < oneByteLimit {
			r.value = append(r.value[:rest[0]], rest[2:suffixEnd]...)
			r.count = Count{People: int64(rest[suffixEnd]), Bots: int64(rest[suffixEnd+1])}
			r.rest = rest[suffixEnd+2:]
			return true
		}
	}

	shared := takeUvarint(&r.rest)
	suffixLength := takeUvarint(&r.rest)
	if shared > uint64(len(r.value)) || suffixLength >= uint64(len(r.rest)) {
		return false
	}
	r.value = append(r.value[:shared], r.rest[:suffixLength]...)
	r.rest = r.rest[suffixLength:]
	r.count.People = int64(takeUvarint(&r.rest))
	r.count.Bots = int64(takeUvarint(&r.rest))
	return true
}

// takeUvarint removes a uvarint from the start of packed. One that is malformed reads as 0, and takes all the rest.
func takeUvarint(packed *[]byte) uint64 {
	number, size := binary.Uvarint(*packed)
	if size <= 0 {
		size = len(*packed)
	}
	*packed = (*packed)[size:]
	return number
}
