// Package trigram packs and reads the blocks of the search index. It needs no database.
//
// A block lists, for each run of three characters, the links whose texts have it. A text can hold a search key only if
// it is in the list of each of the key's trigrams, so the lists give the few links that a search must look at.
package trigram

import (
	"iter"
	"slices"
)

// Trigram is a hash of three characters. Trigrams that share a hash only give a search more links to look at.
type Trigram int32

const (
	trigramBits = 18
	// runeBits is enough for any character.
	runeBits = 21
)

// all yields the trigrams of a text in order, with repeats. The hash is a stored format.
func all(text string) iter.Seq[Trigram] {
	const (
		windowMask = 1<<(3*runeBits) - 1
		multiplier = 0x9e3779b97f4a7c15
	)
	return func(yield func(Trigram) bool) {
		var window uint64
		characters := 0
		for _, character := range text {
			window = (window<<runeBits | uint64(character)) & windowMask
			characters++
			if characters >= 3 && !yield(Trigram(window*multiplier>>(64-trigramBits))) {
				return
			}
		}
	}
}

// OfKey returns the trigrams to look up for a search key. A key of under three characters has none.
// Of a long key it takes both ends, where URLs mostly differ.
func OfKey(key string) []Trigram {
	const perEnd = 48
	trigrams := slices.Collect(all(key))
	if len(trigrams) > 2*perEnd {
		trigrams = slices.Delete(trigrams, perEnd, len(trigrams)-perEnd)
	}
	slices.Sort(trigrams)
	return slices.Compact(trigrams)
}
