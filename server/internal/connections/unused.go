package connections

import (
	"context"
	"net"
	"net/http"
)

// A browser keeps its connection open after a redirect, and seldom sends another request. Each such connection holds
// over 20 KB in net/http. A connection counts as unused while it is idle after its first request, or once it has been
// idle for unusedSweeps. The busy connections of a proxy therefore do not count, however many they are.
const unusedSweeps = 2

type connKey struct{}

// AddToContext lets CloseIfCrowded find a request's connection. It is meant for http.Server's ConnContext.
func AddToContext(ctx context.Context, accepted net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, unwrap(accepted))
}

// CloseIfCrowded makes a connection's first answer its last, if the listener has its limit of unused connections.
// The answer says so. Closing an idle connection instead could lose a request that is on its way.
func CloseIfCrowded(w http.ResponseWriter, r *http.Request) {
	c, _ := r.Context().Value(connKey{}).(*conn)
	if c == nil || c.hasAnswered.Load() {
		return
	}
	if c.listener.unusedCount.Load() >= int64(c.listener.limits.Unused) {
		w.Header().Set("Connection", "close")
	}
}

// markIfLongIdle can mark a connection on which a request has just arrived. Its next request or its end corrects that.
func (c *conn) markIfLongIdle(sweepCount uint64) {
	since := c.idleSince.Load()
	if since != 0 && sweepCount >= since+unusedSweeps {
		c.setUnused(true)
	}
}

func (c *conn) setUnused(isUnused bool) {
	// Reading first spares the requests of a busy connection a write.
	if c.isUnused.Load() == isUnused || !c.isUnused.CompareAndSwap(!isUnused, isUnused) {
		return
	}
	if isUnused {
		c.listener.unusedCount.Add(1)
	} else {
		c.listener.unusedCount.Add(-1)
	}
}
