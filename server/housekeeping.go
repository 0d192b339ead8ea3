package server

import (
	"context"
	"time"
)

const pruneInterval = time.Hour

// prune deletes expired rows, such as idempotency keys, at the start and then every hour until ctx ends.
func (c *core) prune(ctx context.Context) {
	for ctx.Err() == nil {
		err := c.database.api.Prune(ctx)
		if err != nil && ctx.Err() == nil {
			c.settings.Log.Warn("old idempotency keys and deliveries are kept for another hour", "error", err)
		}
		sleep(ctx, pruneInterval)
	}
}
