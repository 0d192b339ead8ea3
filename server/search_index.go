package server

import (
	"context"
	"errors"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

// searchChore is work on the search index that follows changes to links.
type searchChore struct {
	// step reports whether it should run again at once.
	step func(context.Context) (bool, error)
	// interval is the least time between two rounds of steps. It lets many changes share one.
	interval time.Duration

	// doneAt is where the link log ended when the last round that succeeded began. It is nil before the first.
	doneAt  *store.Head
	nextRun time.Time
}

// maintainSearchIndex keeps the search index up with the links, until ctx ends. While no link changes, it leaves the
// database alone.
func (c *core) maintainSearchIndex(ctx context.Context) {
	purge := &searchChore{step: c.database.background.PurgeSearchIndex, interval: time.Minute}
	extend := &searchChore{step: c.database.background.ExtendSearchIndex, interval: 2 * time.Second}
	for feed.Pause(ctx) {
		c.runSearchChore(ctx, purge)
		c.runSearchChore(ctx, extend)
	}
}

// runSearchChore runs a round of a chore's steps, if one is due.
func (c *core) runSearchChore(ctx context.Context, chore *searchChore) {
	const stepTimeout = time.Minute
	head := c.monitor.State().Links
	if chore.doneAt != nil && *chore.doneAt == head || time.Now().Before(chore.nextRun) {
		return
	}

	var err error
	for hasMore := true; hasMore && err == nil; {
		err = c.monitor.Guard(ctx, stepTimeout, func(ctx context.Context) error {
			hasMore, err = chore.step(ctx)
			return err
		})
	}

	chore.nextRun = time.Now().Add(chore.interval)
	if err == nil {
		chore.doneAt = &head
	} else if ctx.Err() == nil && !errors.Is(err, feed.ErrDown) {
		c.settings.Log.Warn("the search index is behind, so a search takes longer", "error", err)
	}
}
