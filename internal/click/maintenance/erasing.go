package maintenance

import (
	"context"
	"errors"
	"time"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

const (
	// lookInterval is the time between two counts of the erased links. A workspace's erasure begins when its count is
	// the same twice, so that a campaign which is erased in many transactions has its blocks written once.
	lookInterval = time.Second
	// maxGrowingTime is how long an erasure waits for that.
	maxGrowingTime = 10 * time.Minute
	// maxErasures is how many workspaces' erasures take turns.
	maxErasures = 4
)

// eraser removes the clicks of erased links.
type eraser struct {
	store *store.Store

	lookedAt time.Time
	// waiting has the workspaces that had erased links at the last look.
	waiting map[models.WorkspaceID]waitingErasure
	running map[models.WorkspaceID]*store.ClickErasure
}

type waitingErasure struct {
	links int64
	since time.Time
	// notBefore puts off an erasure that met a damaged block.
	notBefore time.Time
}

func newEraser(db *store.Store) *eraser {
	return &eraser{store: db, running: map[models.WorkspaceID]*store.ClickErasure{}}
}

// erase gives each running erasure a step, so that a large one holds up no other.
func (e *eraser) erase(ctx context.Context) (bool, error) {
	var errs []error
	if time.Since(e.lookedAt) >= lookInterval {
		errs = append(errs, e.beginErasures(ctx))
	}

	for workspaceID, erasure := range e.running {
		hasMore, err := erasure.Step(ctx)
		errs = append(errs, err)
		if hasMore && err == nil {
			continue
		}

		// After a failure the erasure begins anew, since the database may have gone back in time.
		delete(e.running, workspaceID)
		delete(e.waiting, workspaceID)
		if _, isDamage := errors.AsType[*block.DamageError](err); isDamage {
			e.waiting[workspaceID] = waitingErasure{since: time.Now(), notBefore: time.Now().Add(slowInterval)}
		}
	}
	return len(e.running) > 0, errors.Join(errs...)
}

// beginErasures counts each workspace's erased links, and begins the erasures that have waited long enough.
func (e *eraser) beginErasures(ctx context.Context) error {
	pending, err := e.store.PendingErasures(ctx)
	if err != nil {
		return err
	}
	now := time.Now()
	e.lookedAt = now
	before := e.waiting
	e.waiting = map[models.WorkspaceID]waitingErasure{}

	for _, workspace := range pending {
		waiting, wasWaiting := before[workspace.WorkspaceID]
		if !wasWaiting {
			waiting.since = now
		}
		isSettled := waiting.links == workspace.Links || now.Sub(waiting.since) > maxGrowingTime
		waiting.links = workspace.Links
		e.waiting[workspace.WorkspaceID] = waiting

		hasRoom := len(e.running) < maxErasures && e.running[workspace.WorkspaceID] == nil
		if !isSettled || !hasRoom || now.Before(waiting.notBefore) {
			continue
		}
		erasure, err := e.store.BeginClickErasure(ctx, workspace.WorkspaceID)
		if err != nil {
			return err
		}
		e.running[workspace.WorkspaceID] = erasure
	}
	return nil
}
