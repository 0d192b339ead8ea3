package redirect

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/internal/memo"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

const (
	// maxUnknownBytes bounds the memory for codes that have no link.
	maxUnknownBytes = 4 << 20
	// unknownOverheadBytes is what remembering such a code takes, beside its text.
	unknownOverheadBytes = 120

	maxQueuedLoads = 10_000
	// batchSize is how many keys or claims share one query.
	batchSize    = 1000
	queryTimeout = 5 * time.Second
)

var errTooManyLoads = errors.New("too many look-ups are waiting")

// cache answers look-ups from memory, and loads what it lacks.
//
// Its key is a folded code, and its entry holds every link that a path with that fold might mean.
// So one eviction covers all spellings of a code, including those that have no link.
type cache struct {
	store   *store.Store
	monitor *feed.Monitor
	log     *slog.Logger

	known *ring
	// unknown holds the keys without a link. It is separate, so that a flood of wrong codes evicts no link.
	unknown memo.Cache[store.CodeKey, struct{}]

	// mu orders the end of a read from the database against an eviction. An eviction takes its key out of loading and
	// reloading, and a read that no longer finds itself there stores nothing, since its result may be stale.
	mu        sync.Mutex
	loading   map[store.CodeKey]*load
	reloading map[store.CodeKey]bool
	queue     chan *load
	// needsLookUp has the keys that the warm-up must not take from its scan: those that several links share, and those
	// that have changed since the process started. It is nil once the cache is warm.
	needsLookUp *keyFilter

	isWarm atomic.Bool
	hits   atomic.Int64
	misses atomic.Int64
}

// load is one read of a key from the database. All requests that miss that key share it.
type load struct {
	key store.CodeKey
	// done is closed once entry and err are set.
	done  chan struct{}
	entry entry
	err   error
}

func newCache(db *store.Store, monitor *feed.Monitor, log *slog.Logger, maxBytes int64) *cache {
	weighUnknown := func(key store.CodeKey, _ struct{}) int { return unknownOverheadBytes + len(key.FoldedCode) }
	return &cache{
		store:     db,
		monitor:   monitor,
		log:       log,
		known:     newRing(maxBytes),
		unknown:   memo.NewWeighed(maxUnknownBytes, weighUnknown),
		loading:   map[store.CodeKey]*load{},
		reloading: map[store.CodeKey]bool{},
		queue:     make(chan *load, maxQueuedLoads),

		needsLookUp: newKeyFilter(),
	}
}

// find returns the link that a path means. It fails if the answer cannot be known now.
func (c *cache) find(ctx context.Context, domainID int64, path string) (link target, found bool, err error) {
	key := store.CodeKey{DomainID: domainID, FoldedCode: shortcode.Fold(path)}
	cached := c.known.get(key)
	if cached == "" && !c.isKnownToBeEmpty(key) {
		c.misses.Add(1)
		loaded, err := c.waitForLoad(ctx, key)
		if err != nil {
			return target{}, false, err
		}
		link, found = loaded.match(path)
		return link, found, nil
	}

	c.hits.Add(1)
	link, found = cached.match(path)
	if !found && c.monitor.IsDown() {
		// Another replica may have made the link since this one lost the database.
		return target{}, false, feed.ErrDown
	}
	return link, found, nil
}

func (c *cache) isKnownToBeEmpty(key store.CodeKey) bool {
	_, found := c.unknown.Get(key)
	return found
}

// refresh evicts the keys at once, and reads those that were cached again in the background.
// The link log cannot be left to bring them back, since a replayed write adds nothing to it.
func (c *cache) refresh(keys []store.CodeKey) {
	wereCached := c.evict(keys)

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range wereCached {
		// The other half of the queue is kept for visitors.
		if len(c.queue) < maxQueuedLoads/2 {
			c.enqueueLoad(key)
		}
	}
}

// evict removes the keys, and discards the reads that may have seen them before they changed.
// It returns the keys that were cached or being read.
func (c *cache) evict(keys []store.CodeKey) []store.CodeKey {
	c.mu.Lock()
	defer c.mu.Unlock()

	var wereCached []store.CodeKey
	for _, key := range keys {
		wasKnown := c.known.remove(key)
		if wasKnown || c.loading[key] != nil || c.reloading[key] {
			wereCached = append(wereCached, key)
		}
		delete(c.loading, key)
		delete(c.reloading, key)
		c.unknown.Forget(key)
		c.needsLookUp.add(key)
	}
	return wereCached
}

func (c *cache) evictAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.loading)
	c.known.clear()
	c.unknown.Clear()
	c.needsLookUp.addAll()
}

// put replaces what is cached under a key. The caller holds mu.
func (c *cache) put(key store.CodeKey, value entry) {
	if value == "" {
		c.known.remove(key)
		c.unknown.Set(key, struct{}{})
		return
	}
	c.known.set(key, value)
	c.unknown.Forget(key)
}

// waitForLoad queues a read of the key, and waits for its entry.
// It fails at once if the database is down or the queue is full.
func (c *cache) waitForLoad(ctx context.Context, key store.CodeKey) (entry, error) {
	if c.monitor.IsDown() {
		return "", feed.ErrDown
	}

	c.mu.Lock()
	pending := c.enqueueLoad(key)
	c.mu.Unlock()
	if pending == nil {
		return "", errTooManyLoads
	}

	select {
	case <-pending.done:
		return pending.entry, pending.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// enqueueLoad returns the key's load, which it queues if there is none yet. It returns nil if the queue is full.
// The caller holds mu.
func (c *cache) enqueueLoad(key store.CodeKey) *load {
	if c.loading[key] == nil && len(c.queue) < cap(c.queue) {
		c.queue <- c.beginLoad(key)
	}
	return c.loading[key]
}

// beginLoad notes that the key is being read. The caller holds mu, and must see to it that runLoads gets the load.
func (c *cache) beginLoad(key store.CodeKey) *load {
	pending := &load{key: key, done: make(chan struct{})}
	c.loading[key] = pending
	return pending
}

// serveQueue answers all queued loads with one query at a time, so that a flood of misses takes one connection.
func (c *cache) serveQueue(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-c.queue:
			err := c.runLoads(ctx, takeBatch(first, c.queue))
			logFailure(ctx, c.log, "look up links", err)
		}
	}
}

// runLoads reads the loads' keys in one query, caches the entries, and wakes whoever waits for them.
func (c *cache) runLoads(ctx context.Context, loads []*load) error {
	keys := make([]store.CodeKey, len(loads))
	for i, pending := range loads {
		keys[i] = pending.key
	}
	targets, err := c.readTargets(ctx, keys)

	for _, pending := range loads {
		pending.entry = c.packEntry(ctx, targets[pending.key])
		pending.err = err
		c.finishLoad(pending)
	}
	return err
}

func (c *cache) finishLoad(finished *load) {
	defer close(finished.done)
	c.mu.Lock()
	defer c.mu.Unlock()

	if c.loading[finished.key] != finished {
		// The key was evicted or reloaded in the meantime.
		return
	}
	delete(c.loading, finished.key)
	if finished.err == nil {
		c.put(finished.key, finished.entry)
	}
}

func (c *cache) readTargets(ctx context.Context, keys []store.CodeKey) (map[store.CodeKey][]store.Target, error) {
	var targets map[store.CodeKey][]store.Target
	err := c.monitor.Guard(ctx, queryTimeout, func(ctx context.Context) (err error) {
		targets, err = c.store.Targets(ctx, keys)
		return err
	})
	return targets, err
}

// packEntry makes an entry, and logs any link in it whose behaviour cannot be read.
func (c *cache) packEntry(ctx context.Context, targets []store.Target) entry {
	packed, err := newEntry(targets)
	logFailure(ctx, c.log, "read a link's behaviour", err)
	return packed
}

// takeBatch returns first and what waits behind it, up to batchSize. The caller must be the queue's only reader.
func takeBatch[T any](first T, queue <-chan T) []T {
	batch := []T{first}
	for len(batch) < batchSize && len(queue) > 0 {
		batch = append(batch, <-queue)
	}
	return batch
}

// logFailure logs err, if there is one. It leaves out a shutdown, and an outage, which the monitor logs once.
func logFailure(ctx context.Context, log *slog.Logger, action string, err error) {
	if err != nil && ctx.Err() == nil && !isOutage(err) {
		log.Error("redirects could not "+action, "error", err)
	}
}

func isOutage(err error) bool {
	return errors.Is(err, feed.ErrDown) || store.IsOutage(err)
}
