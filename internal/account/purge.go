package account

import (
	"context"
	"errors"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/job"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/models"
)

const (
	// purgeTimeout is how long DeleteWorkspace goes on purging before it leaves the rest to the background.
	purgeTimeout = 5 * time.Second
	// purgeInterval is the pause after a look for deleted workspaces that found none, or failed.
	purgeInterval = 5 * time.Second
)

// PurgeWorkspaces begins a job for each deleted workspace that has something left and no job, until ctx ends.
// That happens if a process dies just after the deletion, or if a write that was under way adds a link afterwards.
func (s *Service) PurgeWorkspaces(ctx context.Context) {
	step := func(ctx context.Context) (bool, error) {
		workspaceID, err := s.db.Background.NextWorkspaceToPurge(ctx)
		if err != nil || workspaceID == 0 {
			return false, err
		}
		return true, s.purgeFor(ctx, workspaceID, 0)
	}

	s.db.Monitor.Repeat(ctx, purgeInterval, nil, feed.Job{
		Name:    "purge deleted workspaces",
		IsDue:   feed.WhileWaiting(store.PurgeWork),
		Step:    step,
		Timeout: api.CallTimeout,
	})
}

// purgeFor makes sure that a deleted workspace has a job that purges it, and makes its steps for a while.
func (s *Service) purgeFor(ctx context.Context, workspaceID models.WorkspaceID, limit time.Duration) error {
	deadline := time.Now().Add(limit)
	task := &purge{}
	var progress *store.Job
	err := s.db.WriteLinks(ctx, workspaceID, task.Needs(), func(ctx context.Context, tx *store.LinkWriter) error {
		var err error
		progress, err = task.findOrBegin(ctx, tx)
		return err
	})

	for {
		// A write that reports a failure may have committed.
		s.config.Evict(task.erasedKeys)
		if err != nil || progress.IsDone || time.Now().After(deadline) {
			return err
		}
		task.erasedKeys = nil
		progress, err = job.Continue(ctx, s.db, task, progress)
	}
}

// purge is the task that erases a deleted workspace's links, and then removes the rest of it.
// The links' clicks are erased later, by the background work that does so for every erased link.
type purge struct {
	// erasedKeys are those of the links that the last step erased.
	erasedKeys []store.CodeKey
}

// NewPurgeTask makes an empty task of the kind that purges a deleted workspace, for a job.Runner.
func NewPurgeTask() job.Task { return &purge{} }

// findOrBegin returns the workspace's unfinished purge, or makes the first step of a new one. The call that deletes the
// workspace and the background of any process can come here at the same time.
func (p *purge) findOrBegin(ctx context.Context, tx *store.LinkWriter) (*store.Job, error) {
	fingerprint := []byte(p.Kind())
	earlier, err := tx.JobByFingerprint(ctx, fingerprint)
	if err != nil || earlier != nil && !earlier.IsDone {
		return earlier, err
	}

	totals, err := tx.LinkTotals(ctx)
	if err != nil {
		return nil, err
	}
	progress := &store.Job{Fingerprint: fingerprint, Total: totals.LinkCount + totals.TrashCount}
	return progress, job.Step(ctx, tx, p, progress)
}

// Kind makes a purge a job.Task.
func (p *purge) Kind() store.JobKind { return "purge workspace" }

// Needs makes a purge a job.Task.
func (p *purge) Needs() store.Needs { return store.Needs{} }

// Step erases the next links. Those outside the trash go first, so that they stop redirecting as soon as possible.
func (p *purge) Step(ctx context.Context, tx *store.LinkWriter, progress *store.Job) error {
	hasErased, err := tx.EraseHistories(ctx)
	if err != nil || hasErased {
		return err
	}
	totals, err := tx.LinkTotals(ctx)
	if err != nil {
		return err
	}
	if totals.LinkCount <= 0 && totals.TrashCount <= 0 {
		progress.IsDone, err = tx.FinishPurge(ctx)
		return err
	}

	walk := store.LinkWalk{Live: totals.LinkCount > 0, Trashed: totals.LinkCount <= 0, StepSize: models.MaxBatchSize}
	batch, err := tx.NextLinks(ctx, walk, progress.After)
	if err != nil {
		return err
	}
	p.erasedKeys, _, err = tx.Erase(ctx, batch.IDs)
	if err != nil {
		return err
	}

	if !job.Advance(progress, batch, true) {
		return errors.New("a deleted workspace has fewer links than its counts say")
	}
	return nil
}
