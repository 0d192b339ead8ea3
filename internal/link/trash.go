package link

import (
	"context"
	"slices"
	"time"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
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

// EmptyTrash erases the links that were in the trash when it was first called, a batch in each transaction.
func (s *Service) EmptyTrash(
	ctx context.Context, caller access.Caller, input EmptyTrashInput,
) (*EmptyTrashOutcome, error) {
	if err := caller.Needs(models.ScopeAdmin); err != nil {
		return nil, err
	}
	job, invalid := newErasure(input)
	if invalid != nil {
		return &EmptyTrashOutcome{UserError: invalid}, nil //nolint:nilerr // Invalid input is an outcome.
	}

	needs := store.Needs{IdempotencyKeys: []string{job.key.Key}}
	for !job.isDone {
		if err := s.db.WriteLinks(ctx, caller.WorkspaceID(), needs, job.writeBatch); err != nil {
			return nil, err
		}
	}
	if job.outcome.UserError == nil {
		job.outcome.ClicksErased = s.eraseClicks(ctx, caller.WorkspaceID()) == nil
	}
	return &job.outcome, nil
}

// erasure is one call of EmptyTrash.
type erasure struct {
	// ids is nil for the whole trash.
	ids []int64
	key store.IdempotencyKey
	// began is the time of the first call with the key. Links that went to the trash later are kept.
	began   time.Time
	isDone  bool
	outcome EmptyTrashOutcome
}

func newErasure(input EmptyTrashInput) (*erasure, *models.Error) {
	if len(input.IDs) > models.MaxBatchSize {
		return nil, tooManyIDs(input.IDs)
	}
	job := &erasure{}
	fingerprint := api.NewFingerprint(store.Erased)
	if input.IDs != nil {
		job.ids = api.ParseIDs(input.IDs)
		distinct := slices.Compact(slices.Sorted(slices.Values(input.IDs)))
		fingerprint = fingerprint.With("ids", distinct...)
	}

	var err *models.Error
	job.key, err = api.CheckKey(input.IdempotencyKey, fingerprint)
	return job, err
}

// writeBatch is one transaction of the job.
func (e *erasure) writeBatch(ctx context.Context, tx *store.LinkWriter) error {
	if e.began.IsZero() {
		e.begin(tx)
		if e.isDone {
			return nil
		}
	}

	erased, err := tx.EraseTrashed(ctx, e.ids, e.began, models.MaxBatchSize)
	if err != nil {
		return err
	}
	e.outcome.ErasedLinks += int64(erased)
	e.isDone = erased < models.MaxBatchSize
	if e.isDone && (e.outcome.ErasedLinks > 0 || e.outcome.Replayed) {
		tx.EraseUnusedTags()
	}
	return nil
}

// begin settles the time of the first call. The idempotency key keeps it in the place of a link's id.
func (e *erasure) begin(tx *store.LinkWriter) {
	first, isBound := tx.BoundKey(e.key.Key)
	if !isBound {
		e.began = tx.Now()
		if e.key.Key != "" {
			e.key.LinkID = e.began.UnixMicro()
			tx.BindKey(e.key, store.Erased)
		}
		return
	}

	if err := api.CheckReplay(first, e.key); err != nil {
		e.outcome.UserError = err
		e.isDone = true
		return
	}
	e.outcome.Replayed = true
	e.began = time.UnixMicro(first.LinkID)
	// If the clock has gone back, nothing tells which links were in the trash at the first call.
	e.isDone = e.began.After(tx.Now())
}

// eraseClicks does the background's work for a while, so that the caller's next look at the statistics finds the
// erased links' clicks gone. It fails if it leaves some to the background.
func (s *Service) eraseClicks(ctx context.Context, workspaceID models.WorkspaceID) error {
	const timeout = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	return s.db.Run(ctx, func(ctx context.Context) error {
		slot, err := s.erasing.Acquire(ctx)
		if err != nil {
			return err
		}
		defer slot.Release()

		// Only clicks that are rolled up can be found by their link.
		if err := rollUpAllClicks(ctx, s.db.Store); err != nil {
			return err
		}
		for {
			if err := s.db.Store.EraseClicks(ctx, workspaceID); err != nil {
				return err
			}
			next, err := s.db.Store.NextErasure(ctx, workspaceID-1)
			if err != nil || next != workspaceID {
				return err
			}
		}
	})
}

// rollUpAllClicks brings the rollups to the present end of the click log.
func rollUpAllClicks(ctx context.Context, db *store.Store) error {
	heads, err := db.Heads(ctx)
	if err != nil {
		return err
	}
	for {
		position, err := db.Roll(ctx)
		if err != nil || position >= heads.Clicks.Position {
			return err
		}
	}
}
