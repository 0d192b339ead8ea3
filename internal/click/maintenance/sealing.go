package maintenance

import (
	"context"
	"time"

	"github.com/waypost/waypost/internal/pace"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

// A block costs about as much for a thousand clicks as for one, so clicks wait in the head to share it.
// Every report reads the head, though, so it must stay short.
const (
	// fewClicksWait is the time between two seals while fewer than manyClicks wait.
	fewClicksWait = time.Minute
	// manyClicksWait is that time while more wait.
	manyClicksWait = 5 * time.Second
	manyClicks     = 2000
	// tooManyClicks do not wait at all.
	tooManyClicks = 50_000
	// sealingShare keeps sealing to one part in so many of the time, where thousands of workspaces each get a block.
	sealingShare = 20
)

// sealer moves the head's rows into blocks, and has those combined.
type sealer struct {
	store *store.Store
	// shouldRest reports whether work on blocks should let redirects go first.
	shouldRest func() bool

	// sealed is a position that sealing is known to have reached, since the monitor's count of rewinds was this.
	sealed  int64
	rewinds int
	// head is where the log ended when the monitor was last asked.
	head int64
	// The last seal ended at sealedAt, and took so long.
	sealedAt time.Time
	took     time.Duration
	// isBehind is true if the last seal could not take all that waited.
	isBehind bool

	// combinedAt is the end of the log when no blocks were last found to combine.
	combinedAt int64
	// hasNewBlocks is true if this process has changed blocks since.
	hasNewBlocks bool
}

// isSealDue reports whether the clicks that may wait in the head should be sealed now.
func (s *sealer) isSealDue(state *feed.State) bool {
	if state.Rewinds != s.rewinds {
		*s = sealer{store: s.store, shouldRest: s.shouldRest, rewinds: state.Rewinds, hasNewBlocks: true}
	}
	s.head = state.Clicks.Position
	return s.isEnough(s.head - s.sealed)
}

func (s *sealer) isEnough(waiting int64) bool {
	waited := time.Since(s.sealedAt)
	switch {
	case waiting <= 0:
		return false
	case s.isBehind || waiting >= tooManyClicks:
		return true
	case waiting >= manyClicks && waited >= max(manyClicksWait, sealingShare*s.took):
		return true
	default:
		return waited >= fewClicksWait
	}
}

// seal seals the next rows, unless another process has sealed most of those that waited.
func (s *sealer) seal(ctx context.Context) (bool, error) {
	waiting, err := s.store.UnsealedClicks(ctx)
	if err != nil {
		return false, err
	}
	if !s.isEnough(waiting) {
		s.sealed = s.head - waiting
		s.isBehind = false
		return false, nil
	}

	began := time.Now()
	s.sealed, err = s.store.Seal(s.paced(ctx))
	if err != nil {
		return false, err
	}
	s.sealedAt = time.Now()
	s.took = s.sealedAt.Sub(began)
	s.isBehind = s.sealed < s.head
	s.hasNewBlocks = true
	return s.isBehind, nil
}

// isCombiningDue reports whether there can be new blocks, or a summary has to be made anew.
// A large batch of clicks makes blocks without any seal.
func (s *sealer) isCombiningDue(state *feed.State) bool {
	return s.hasNewBlocks || state.Clicks.Position-s.combinedAt >= manyClicks || s.store.HasDamagedSummaries()
}

func (s *sealer) combine(ctx context.Context) (bool, error) {
	s.combinedAt = s.head
	s.hasNewBlocks = false
	return s.store.CombineBlocks(s.paced(ctx))
}

// paced lets redirects go first while there are many. A backlog of rows goes at full speed, as it slows reports.
func (s *sealer) paced(ctx context.Context) context.Context {
	if s.head-s.sealed >= 2*tooManyClicks && s.isBehind {
		return ctx
	}
	return pace.While(ctx, s.shouldRest)
}

// changingBlocks wraps a job that leaves new blocks behind whenever it has more to do.
func (s *sealer) changingBlocks(job step) step {
	return func(ctx context.Context) (bool, error) {
		hasMore, err := job(ctx)
		s.hasNewBlocks = s.hasNewBlocks || hasMore
		return hasMore, err
	}
}
