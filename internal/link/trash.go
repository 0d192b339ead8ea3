package link

import (
	"context"
	"slices"
	"time"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/job"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// LinkRefInput names the link to delete or restore.
type LinkRefInput struct {
	ID             string
	IdempotencyKey *string
}

// DeleteLink moves a link to the trash. One that is there already stays as it is.
func (s *Service) DeleteLink(ctx context.Context, caller access.Caller, input LinkRefInput) (*Outcome, error) {
	return s.moveLink(ctx, caller, input, move{kind: store.Deleted})
}

// RestoreLink takes a link out of the trash. One that is not there stays as it is.
func (s *Service) RestoreLink(ctx context.Context, caller access.Caller, input LinkRefInput) (*Outcome, error) {
	return s.moveLink(ctx, caller, input, move{kind: store.Restored})
}

func (s *Service) moveLink(ctx context.Context, caller access.Caller, input LinkRefInput, move move) (*Outcome, error) {
	if err := caller.Needs(models.ScopeLinksWrite); err != nil {
		return nil, err
	}
	key, invalid := api.CheckKey(input.IdempotencyKey, api.NewFingerprint(move.kind).With("id", input.ID))
	if invalid != nil {
		return refused(invalid)
	}
	target := changeTarget{linkID: api.ParseID(input.ID), key: key}
	return onlyOutcome(s.changeLinks(ctx, newChange(caller, move, target)))
}

// move is the editor that puts a link into the trash, or takes it out.
type move struct {
	// kind is store.Deleted or store.Restored.
	kind store.ChangeKind
}

func (m move) edit(_ context.Context, tx *store.LinkWriter, link *store.Link) (bool, error) {
	wasInTrash := link.DeletedAt != nil
	if m.kind == store.Restored {
		link.DeletedAt = nil
		return wasInTrash, nil
	}
	link.DeletedAt = new(tx.Now())
	return !wasInTrash, nil
}

// EmptyTrashInput names the links to erase. With nil IDs it is the whole trash.
type EmptyTrashInput struct {
	IDs            []string
	IdempotencyKey *string
}

// EmptyTrashOutcome is the result of emptying the trash.
type EmptyTrashOutcome struct {
	ErasedLinks int64
	// ClicksErased is false if some of the links' clicks are left for the background to erase.
	ClicksErased bool
	Replayed     bool
	// UserError says why nothing was done.
	UserError *models.Error
}

// EmptyTrash erases the links that were in the trash when it was first called. It waits for the end of its job, which
// goes on in the background if the call is cut off.
func (s *Service) EmptyTrash(
	ctx context.Context, caller access.Caller, input EmptyTrashInput,
) (*EmptyTrashOutcome, error) {
	if err := caller.Needs(models.ScopeAdmin); err != nil {
		return nil, err
	}
	task, key, invalid := checkErasure(input)
	if invalid != nil {
		return &EmptyTrashOutcome{UserError: invalid}, nil //nolint:nilerr // Invalid input is an outcome.
	}

	outcome := &EmptyTrashOutcome{}
	progress := &store.Job{}
	needs := store.Needs{IdempotencyKeys: []string{key.Key}}
	err := s.db.WriteLinks(ctx, caller.WorkspaceID(), needs, func(ctx context.Context, tx *store.LinkWriter) error {
		outcome.Replayed, invalid = task.settleStart(tx, key)
		if invalid != nil {
			return invalid
		}
		return task.begin(ctx, tx, progress)
	})
	if invalid != nil {
		return &EmptyTrashOutcome{UserError: invalid}, nil //nolint:nilerr // A key with other input is an outcome too.
	}
	if err != nil {
		return nil, err
	}

	for !progress.IsDone {
		progress, err = job.Continue(ctx, s.db, task, progress)
		if err != nil {
			return nil, err
		}
	}
	outcome.ErasedLinks = progress.Changed
	outcome.ClicksErased = s.eraseClicks(ctx, caller.WorkspaceID()) == nil
	return outcome, nil
}

// erasure is the task that empties the trash.
type erasure struct {
	// IDs is nil for the whole trash.
	IDs []int64 `json:"ids"`
	// Began is the time of the first call with the idempotency key. Links that went to the trash later are kept.
	Began time.Time `json:"began"`
}

// NewErasureTask makes an empty task of the kind that empties the trash, for a job.Runner.
func NewErasureTask() job.Task { return &erasure{} }

func checkErasure(input EmptyTrashInput) (*erasure, store.IdempotencyKey, *models.Error) {
	if len(input.IDs) > models.MaxBatchSize {
		return nil, store.IdempotencyKey{}, tooManyIDs(input.IDs)
	}
	task := &erasure{}
	fingerprint := api.NewFingerprint(store.Erased)
	if input.IDs != nil {
		task.IDs = api.ParseIDs(input.IDs)
		distinct := slices.Compact(slices.Sorted(slices.Values(input.IDs)))
		fingerprint = fingerprint.With("ids", distinct...)
	}

	key, err := api.CheckKey(input.IdempotencyKey, fingerprint)
	return task, key, err
}

// settleStart sets the time of the first call, and reports whether that was an earlier one.
// The idempotency key keeps the time in the place of a link's id.
func (e *erasure) settleStart(tx *store.LinkWriter, key store.IdempotencyKey) (bool, *models.Error) {
	if first, isBound := tx.BoundKey(key.Key); isBound {
		if err := api.CheckReplay(first, key); err != nil {
			return false, err
		}
		e.Began = time.UnixMicro(first.LinkID)
		return true, nil
	}

	e.Began = tx.Now()
	if key.Key != "" {
		key.LinkID = e.Began.UnixMicro()
		tx.BindKey(key, store.Erased)
	}
	return false, nil
}

// begin makes the first step of a new job.
func (e *erasure) begin(ctx context.Context, tx *store.LinkWriter, progress *store.Job) error {
	totals, err := tx.LinkTotals(ctx)
	if err != nil {
		return err
	}
	progress.Total = totals.TrashCount
	if e.IDs != nil {
		progress.Total = min(progress.Total, int64(len(e.IDs)))
	}
	if progress.Total == 0 {
		progress.IsDone = true
		return nil
	}
	return job.Step(ctx, tx, e, progress)
}

// Kind makes an erasure a job.Task.
func (e *erasure) Kind() store.JobKind { return "empty trash" }

// Needs makes an erasure a job.Task.
func (e *erasure) Needs() store.Needs { return store.Needs{} }

// Step erases the next links. One round is enough, because a link that comes to the trash behind it is to be kept.
func (e *erasure) Step(ctx context.Context, tx *store.LinkWriter, progress *store.Job) error {
	hasErased, err := tx.EraseHistories(ctx)
	if err != nil || hasErased {
		return err
	}
	// If the clock has gone back, nothing tells which links were in the trash at the first call.
	if e.Began.After(tx.Now()) {
		progress.IsDone = true
		return nil
	}

	walk := store.LinkWalk{Trashed: true, IDs: e.IDs, DeletedBefore: e.Began, StepSize: models.MaxBatchSize}
	batch, err := tx.NextLinks(ctx, walk, progress.After)
	if err != nil {
		return err
	}
	_, isHistoryGone, err := tx.Erase(ctx, batch.IDs)
	if err != nil {
		return err
	}
	hasMore := job.Advance(progress, batch, !batch.IsLast)
	progress.IsDone = !hasMore && isHistoryGone
	return nil
}

// eraseClicks does the background's work for a while, so that the erased links' clicks are gone from the database,
// and not only from all answers. It fails if it leaves some to the background.
func (s *Service) eraseClicks(ctx context.Context, workspaceID models.WorkspaceID) error {
	const timeout = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	// The turn comes first, so that the calls which wait for it take none of their workspace's connections.
	slot, err := s.erasing.Acquire(ctx)
	if err != nil {
		return err
	}
	defer slot.Release()

	return s.db.Run(ctx, func(ctx context.Context) error { return s.db.Store.EraseClicks(ctx, workspaceID) })
}
