package redirect

import (
	"context"
	"hash/maphash"
	"math"
	"slices"
	"time"

	"github.com/waypost/waypost/internal/store"
)

const (
	// recentClicks is how many of the latest clicks the warm-up reads to find the links in use.
	recentClicks        = 50_000
	recentClicksTimeout = 30 * time.Second
	// warmUpTimeout is far more than the largest cache needs. An outage ends a warm-up sooner.
	warmUpTimeout = time.Hour
	// warmUpPageLinks is how many links the warm-up reads at a time.
	warmUpPageLinks = 5000
	// maxErasedCodes keeps an erased campaign from slowing every later start, since each code takes a look-up.
	maxErasedCodes = 50_000
)

// warmUp loads the links that were clicked last, and then the newest ones, until the cache is full or has them all.
// The codes of erased links come last. With them cached, such a link still answers 410 during an outage.
//
// Nearly every key has just one link, whose row is then the whole entry. So the warm-up scans the links, and looks up
// only the keys in needsLookUp as a visit would. The link log corrects an entry that changes after it was cached.
func (c *cache) warmUp(ctx context.Context) error {
	clicked, err := c.lastClickedLinks(ctx)
	if isOutage(err) {
		return err
	}
	// The clicks only decide the order, so damage to them must not keep the process from getting ready.
	logFailure(ctx, c.log, "find the links clicked last", err)

	return c.monitor.Guard(ctx, warmUpTimeout, func(ctx context.Context) error {
		return c.store.ScanTargets(ctx, func(scan *store.TargetScan) error { return c.fill(ctx, scan, clicked) })
	})
}

// lastClickedLinks returns the ids in order, which is quickest to read.
func (c *cache) lastClickedLinks(ctx context.Context) ([]int64, error) {
	var ids []int64
	err := c.monitor.Guard(ctx, recentClicksTimeout, func(ctx context.Context) (err error) {
		ids, err = c.store.LastClickedLinks(ctx, recentClicks)
		return err
	})
	slices.Sort(ids)
	return ids, err
}

func (c *cache) fill(ctx context.Context, scan *store.TargetScan, clicked []int64) error {
	err := scan.SharedKeys(ctx, func(key store.CodeKey) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.needsLookUp.add(key)
	})
	if err != nil {
		return err
	}

	for ids := range slices.Chunk(clicked, warmUpPageLinks) {
		err := c.addPage(ctx, func(visit func(store.Target)) ([]store.CodeKey, error) {
			return scan.WithIDs(ctx, ids, visit)
		})
		if err != nil {
			return err
		}
	}

	for c.known.hasRoom() && !scan.IsDone() {
		err := c.addPage(ctx, func(visit func(store.Target)) ([]store.CodeKey, error) {
			return scan.Newest(ctx, warmUpPageLinks, visit)
		})
		if err != nil {
			return err
		}
	}

	if !c.known.hasRoom() {
		return nil
	}
	erased, err := scan.ErasedKeys(ctx, maxErasedCodes)
	if err != nil {
		return err
	}
	return c.preloadWhileRoom(ctx, erased)
}

// pageReader visits some links of a scan, and returns the keys of their former codes.
type pageReader func(visit func(store.Target)) ([]store.CodeKey, error)

// addPage caches a page's links while there is room.
func (c *cache) addPage(ctx context.Context, read pageReader) error {
	var toLookUp []store.CodeKey
	formerKeys, err := read(func(link store.Target) {
		if !c.known.hasRoom() {
			return
		}
		if !c.addScanned(link.CodeKey(), c.packEntry(ctx, []store.Target{link})) {
			toLookUp = append(toLookUp, link.CodeKey())
		}
	})
	if err != nil {
		return err
	}
	return c.preloadWhileRoom(ctx, append(toLookUp, formerKeys...))
}

func (c *cache) preloadWhileRoom(ctx context.Context, keys []store.CodeKey) error {
	for batch := range slices.Chunk(keys, batchSize) {
		if !c.known.hasRoom() {
			return nil
		}
		if err := c.preload(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// addScanned caches an entry of the scan, unless the key is cached already.
// It returns false if the key must be looked up instead.
func (c *cache) addScanned(key store.CodeKey, value entry) bool {
	c.mu.Lock()
	defer c.mu.Unlock()

	if c.needsLookUp.mayHave(key) {
		return false
	}
	if !c.known.has(key) {
		c.known.set(key, value)
	}
	return true
}

// preload reads those of the keys that are neither cached nor being read already.
func (c *cache) preload(ctx context.Context, keys []store.CodeKey) error {
	var loads []*load
	c.mu.Lock()
	for _, key := range keys {
		if !c.known.has(key) && c.loading[key] == nil {
			loads = append(loads, c.beginLoad(key))
		}
	}
	c.mu.Unlock()

	if len(loads) == 0 {
		return nil
	}
	return c.runLoads(ctx, loads)
}

func (c *cache) endWarmUp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.needsLookUp = nil
	c.isWarm.Store(true)
}

// keyFilterBits takes 1 MiB. With 100,000 keys in it, a filter mistakes about one other key in a hundred for them.
const keyFilterBits = 1 << 23

// keyFilter is a set of keys in a fixed amount of memory, with one bit for each hash. It may claim to have a key that
// was never added, but never denies one that was. Adding to a nil filter does nothing.
type keyFilter struct {
	seed  maphash.Seed
	words [keyFilterBits / 64]uint64
}

func newKeyFilter() *keyFilter {
	return &keyFilter{seed: maphash.MakeSeed()}
}

func (f *keyFilter) add(key store.CodeKey) {
	if f == nil {
		return
	}
	word, mask := f.bitOf(key)
	*word |= mask
}

func (f *keyFilter) addAll() {
	if f == nil {
		return
	}
	for i := range f.words {
		f.words[i] = math.MaxUint64
	}
}

func (f *keyFilter) mayHave(key store.CodeKey) bool {
	word, mask := f.bitOf(key)
	return *word&mask != 0
}

func (f *keyFilter) bitOf(key store.CodeKey) (word *uint64, mask uint64) {
	bit := (maphash.String(f.seed, key.FoldedCode) + uint64(key.DomainID)) % keyFilterBits
	return &f.words[bit/64], 1 << (bit % 64)
}
