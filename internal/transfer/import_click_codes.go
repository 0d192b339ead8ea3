package transfer

import (
	"context"
	"hash/maphash"

	"github.com/waypost/waypost/internal/store"
)

const (
	// linksPerLookUp is about how many links can be read in their order in the time that looking one code up takes.
	linksPerLookUp = 16
	// These keep knownCodes under 40 MB. It reads links in order only until it has maxWalkedCodes.
	maxWalkedCodes = 1_500_000
	maxKnownCodes  = 1_700_000
)

// knownCodes spares an import of clicks most look-ups of codes. It has those that earlier rows have named. And for each
// look-up it reads as many of the workspace's other links as take the same time. So a history with a link for each
// click soon needs no look-ups, and one with few links reads little of a large workspace.
type knownCodes struct {
	// linkIDs has hashes for its keys, which take a third of the memory that codes would.
	linkIDs map[uint64]int64
	seed    maphash.Seed
	// walk is nil once it has ended.
	walk *store.CodeWalk
}

func newKnownCodes(walk *store.CodeWalk) *knownCodes {
	return &knownCodes{linkIDs: map[uint64]int64{}, seed: maphash.MakeSeed(), walk: walk}
}

func (k *knownCodes) hash(domainID int64, code string) uint64 {
	return maphash.String(k.seed, code) + uint64(domainID)
}

// linkID returns the id of the link that a code leads to, or 0 if that is not known.
func (k *knownCodes) linkID(domainID int64, code string) int64 {
	return k.linkIDs[k.hash(domainID, code)]
}

func (k *knownCodes) add(linkID, domainID int64, code string) {
	if len(k.linkIDs) == maxKnownCodes {
		clear(k.linkIDs)
	}
	k.linkIDs[k.hash(domainID, code)] = linkID
}

// readMore reads as many links as some look-ups are worth. The walk must not have ended.
func (k *knownCodes) readMore(ctx context.Context, lookUps int) error {
	hasMore, err := k.walk.Step(ctx, linksPerLookUp*lookUps, k.add)
	if !hasMore || len(k.linkIDs) >= maxWalkedCodes {
		k.walk = nil
	}
	return err
}
