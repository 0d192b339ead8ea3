// Package trigram packs and reads the blocks of the search index. It needs no database.
//
// A block lists, for each run of three characters, the links whose texts have it. A text can hold a search key only if
// it is in the list of each of the key's trigrams, so the lists give the few links that a search must look at.
//
// A word of Chinese or Japanese often has only one or two characters, so runs that short are listed too, unless they
// are all ASCII. Those would be in too many texts to narrow a search.
package trigram

import (
	"iter"
	"slices"
	"unicode/utf8"
)

// Trigram is a hash of up to three characters. Runs that share a hash only give a search more links to look at.
type Trigram int32

const (
	trigramBits = 18
	// runeBits is enough for any character.
	runeBits = 21
)

// hash is a stored format. It takes the last characters of a window, which has the newest in its lowest bits.
func hash(window uint64, characters int) Trigram {
	const multiplier = 0x9e3779b97f4a7c15
	run := window & (1<<(characters*runeBits) - 1)
	return Trigram(run * multiplier >> (64 - trigramBits))
}

// all yields the trigrams of a text in order, with repeats.
func all(text string) iter.Seq[Trigram] {
	return func(yield func(Trigram) bool) {
		var window uint64
		var previous rune
		characters := 0
		for _, character := range text {
			window = window<<runeBits | uint64(character)
			characters++
			shortest := 3
			if character >= utf8.RuneSelf {
				shortest = 1
			} else if previous >= utf8.RuneSelf {
				shortest = 2
			}
			previous = character

			for length := shortest; length <= min(characters, 3); length++ {
				if !yield(hash(window, length)) {
					return
				}
			}
		}
	}
}

// OfKey returns the trigrams to look up for a search key. A key of one or two ASCII characters has none.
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
