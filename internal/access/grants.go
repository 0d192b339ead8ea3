package access

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

// watchInterval is the least time between two checks of the rights of callers with open sockets. With the longest
// pause between two of the monitor's polls, it must stay well under the second in which a socket is promised to close.
const watchInterval = 100 * time.Millisecond

// grant is what a caller's rights rest on: a stored key, or a session with the role that it had when it was read.
// It ends when the key is revoked or expires, when the session ends, and when the account's rights change in any way.
type grant struct {
	keyID   int64
	session store.SessionRights
}

// canEnd is false for the bootstrap key and for the zero Caller, which have no row in the database.
func (g grant) canEnd() bool {
	return g != grant{}
}

// check fails if the grant has ended. It asks the database and not the cache, or two owners could remove each other.
func (g grant) check(ctx context.Context, db store.Queries) error {
	if !g.canEnd() {
		return nil
	}
	ended, err := endedGrants(ctx, db, []grant{g})
	if err != nil {
		return err
	}
	if ended[g] {
		return forbidden("The caller's rights have just changed.")
	}
	return nil
}

// endedGrants returns the set of those grants that no longer hold. It makes at most two queries.
func endedGrants(ctx context.Context, db store.Queries, grants []grant) (map[grant]bool, error) {
	// Each grant counts as ended until the database shows it unchanged.
	ended := make(map[grant]bool, len(grants))
	var keyIDs []int64
	var sessions []store.SessionRights
	for _, g := range grants {
		ended[g] = true
		if g.keyID != 0 {
			keyIDs = append(keyIDs, g.keyID)
		} else {
			sessions = append(sessions, g.session)
		}
	}

	if len(keyIDs) > 0 {
		liveIDs, err := db.LiveAPIKeyIDs(ctx, keyIDs)
		if err != nil {
			return nil, err
		}
		for _, id := range liveIDs {
			delete(ended, grant{keyID: id})
		}
	}

	if len(sessions) > 0 {
		current, err := db.CurrentSessionRights(ctx, sessions)
		if err != nil {
			return nil, err
		}
		for _, rights := range current {
			delete(ended, grant{session: *rights})
		}
	}
	return ended, nil
}

// WhenRightsEnd arranges for onEnd to be called, once and in its own goroutine, when the caller's key or session
// ends or its role changes. It is for a caller that stays connected. The returned function cancels that.
func (s *Service) WhenRightsEnd(caller Caller, onEnd func()) (stop func()) {
	if !caller.grant.canEnd() {
		return func() {}
	}
	added := &watcher{grant: caller.grant, onEnd: onEnd}
	s.watchers.add(added)
	return func() { s.watchers.remove(added) }
}

// WatchRights checks the keys and sessions that were given to WhenRightsEnd, until ctx ends. It also notes that they
// are in use. It works on the background pool, so that a busy API cannot delay it.
func (s *Service) WatchRights(ctx context.Context) {
	watch := &rightsWatch{db: s.db, watchers: &s.watchers, checked: s.db.Monitor.State(), markedAt: time.Now()}
	job := feed.Job{
		Name:    "check the rights of open sockets",
		IsDue:   watch.isDue,
		Step:    func(ctx context.Context) (bool, error) { return false, watch.check(ctx) },
		Timeout: api.CallTimeout,
	}
	s.db.Monitor.Repeat(ctx, watchInterval, nil, job)
}

// rightsWatch checks the watched grants whenever one of them can have ended.
type rightsWatch struct {
	db       *api.Database
	watchers *watchers
	// checked is the monitor's state at the last check.
	checked *feed.State
	// nextCheckAt is when the first grant expires, or their use is to be noted.
	nextCheckAt time.Time
	markedAt    time.Time
}

// isDue relies on rights ending only with age, in an audited transaction, or by a restore.
// A new watcher is checked too, since its rights may have ended just after they were read.
func (w *rightsWatch) isDue(state *feed.State) bool {
	hasChanged := state.Audited != w.checked.Audited || state.Rewinds != w.checked.Rewinds
	return hasChanged || w.watchers.hasNew.Load() || time.Now().After(w.nextCheckAt)
}

func (w *rightsWatch) check(ctx context.Context) error {
	db := w.db.Background.Queries
	began := time.Now()
	w.checked = w.db.Monitor.State()
	w.nextCheckAt = began.Add(lastUseInterval)
	w.watchers.hasNew.Store(false)

	grants := w.watchers.grants()
	if len(grants) == 0 {
		return nil
	}
	ended, err := endedGrants(ctx, db, grants)
	if err != nil {
		return err
	}
	w.watchers.notify(ended)

	// A key's session id is 0, and so is a session's key id. No row has that id.
	live := slices.DeleteFunc(grants, func(g grant) bool { return ended[g] })
	keyIDs := api.Map(live, func(g grant) int64 { return g.keyID })
	sessionIDs := api.Map(live, func(g grant) int64 { return g.session.SessionID })

	var markErr error
	if began.Sub(w.markedAt) >= lastUseInterval {
		w.markedAt = began
		markErr = errors.Join(db.MarkAPIKeysUsed(ctx, keyIDs), db.MarkSessionsUsed(ctx, sessionIDs))
	}

	wait, err := db.UntilFirstExpiry(ctx, keyIDs, sessionIDs, lastUseInterval-began.Sub(w.markedAt))
	w.nextCheckAt = began.Add(wait)
	return errors.Join(markErr, err)
}

// watcher waits for one grant to end.
type watcher struct {
	grant grant
	onEnd func()
}

// watchers holds all watchers of a process, so that one check covers them all.
type watchers struct {
	mu  sync.Mutex
	all map[*watcher]struct{}
	// hasNew is true if a watcher was added since the last check.
	hasNew atomic.Bool
}

func (w *watchers) add(added *watcher) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.all[added] = struct{}{}
	w.hasNew.Store(true)
}

func (w *watchers) remove(removed *watcher) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.all, removed)
}

// grants lists each watched grant once.
func (w *watchers) grants() []grant {
	w.mu.Lock()
	defer w.mu.Unlock()

	distinct := map[grant]struct{}{}
	for each := range w.all {
		distinct[each.grant] = struct{}{}
	}
	return slices.Collect(maps.Keys(distinct))
}

// notify calls and removes the watchers of the grants that have ended.
func (w *watchers) notify(ended map[grant]bool) {
	w.mu.Lock()
	defer w.mu.Unlock()

	for each := range w.all {
		if ended[each.grant] {
			delete(w.all, each)
			go each.onEnd()
		}
	}
}
