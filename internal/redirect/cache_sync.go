package redirect

import (
	"context"
	"sync"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

// run warms the cache, loads what visitors miss, and follows the link log, until ctx ends.
func (c *cache) run(ctx context.Context) {
	// The log's head is read before any load, so that no change can fall between a load and the log.
	start := c.monitor.State()

	var workers sync.WaitGroup
	workers.Go(func() { c.serveQueue(ctx) })
	workers.Go(func() { c.followChanges(ctx, start) })

	for {
		err := c.warmUp(ctx)
		if err == nil || !feed.Pause(ctx) {
			break
		}
		logFailure(ctx, c.log, "warm up", err)
	}
	c.endWarmUp()
	workers.Wait()
}

// followChanges reloads whatever the link log says has changed, whichever replica changed it.
func (c *cache) followChanges(ctx context.Context, start *feed.State) {
	position := start.Links.Position
	rewinds := start.Rewinds
	for ctx.Err() == nil {
		state := c.monitor.State()
		switch {
		case state.Rewinds != rewinds:
			// The database went back, as after a restore, so any entry can be wrong.
			position = state.Links.Position
			rewinds = state.Rewinds
			c.evictAll()

		case position < state.Links.Position:
			reached, err := c.applyChanges(ctx, position)
			logFailure(ctx, c.log, "follow changes", err)
			if reached == position {
				feed.Pause(ctx)
			}
			position = reached

		default:
			select {
			case <-state.Changed:
			case <-ctx.Done():
			}
		}
	}
}

// applyChanges handles one batch of the link log. It returns the position that it has reached, also with an error.
func (c *cache) applyChanges(ctx context.Context, after int64) (int64, error) {
	changes, err := c.readLog(ctx, after)
	if err != nil || len(changes) == 0 {
		return after, err
	}

	err = c.reload(ctx, changes)
	if isOutage(err) {
		// The changes count as not yet seen, so the old entries serve until the database is back.
		return after, err
	}
	if err != nil {
		c.evict(codeKeys(changes))
	}
	return changes[len(changes)-1].Position, err
}

// reload replaces entries in place. Evicting them first would lose them to an outage that begins in between.
func (c *cache) reload(ctx context.Context, changes []store.LoggedKey) error {
	keys := c.beginReload(changes)
	targets, err := c.readTargets(ctx, keys)

	for _, key := range keys {
		fresh := c.packEntry(ctx, targets[key])
		c.mu.Lock()
		if c.reloading[key] && err == nil {
			// A visitor's load may have read the key before it changed, and must not overwrite this entry.
			delete(c.loading, key)
			c.put(key, fresh)
		}
		delete(c.reloading, key)
		c.mu.Unlock()
	}
	return err
}

// beginReload chooses which of the changed keys to read. Those in use are always read. The others are read while
// there is room, which keeps a new link working through an outage without pushing out the links in use.
func (c *cache) beginReload(changes []store.LoggedKey) []store.CodeKey {
	c.mu.Lock()
	defer c.mu.Unlock()

	var keys []store.CodeKey
	for _, change := range changes {
		key := change.CodeKey
		c.unknown.Forget(key)
		c.needsLookUp.add(key)
		if c.reloading[key] {
			continue
		}
		hasRoom := c.known.hasRoom() && (!change.IsImport || c.known.hasRoomForImports())
		if hasRoom || c.known.has(key) || c.loading[key] != nil {
			c.reloading[key] = true
			keys = append(keys, key)
		}
	}
	return keys
}

func (c *cache) readLog(ctx context.Context, after int64) ([]store.LoggedKey, error) {
	var keys []store.LoggedKey
	err := c.monitor.Guard(ctx, queryTimeout, func(ctx context.Context) (err error) {
		keys, err = c.store.ChangedKeys(ctx, after, batchSize)
		return err
	})
	return keys, err
}

func codeKeys(logged []store.LoggedKey) []store.CodeKey {
	keys := make([]store.CodeKey, len(logged))
	for i, key := range logged {
		keys[i] = key.CodeKey
	}
	return keys
}
