package tag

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

// RenameTagInput gives a tag another name.
type RenameTagInput struct {
	Name           string
	NewName        string
	IdempotencyKey *string
}

// MergeTagsInput replaces some tags with one.
type MergeTagsInput struct {
	Names          []string
	Into           string
	IdempotencyKey *string
}

// DeleteTagInput names a tag to take from every link.
type DeleteTagInput struct {
	Name           string
	IdempotencyKey *string
}

// Outcome is the result of renaming, merging or deleting tags.
type Outcome struct {
	// Tag is nil after a deletion.
	Tag          *models.Tag
	ChangedLinks int64
	// IsComplete is false if the call ran out of time. The work goes on in the background, and repeating the call
	// waits for it.
	IsComplete bool
	// Replayed is true if an earlier call with the idempotency key did all the work.
	Replayed bool
}

// Rename gives a tag a name that no other tag has.
func (s *Service) Rename(ctx context.Context, caller access.Caller, input RenameTagInput) (*Outcome, error) {
	if err := caller.Needs(models.ScopeLinksWrite); err != nil {
		return nil, err
	}
	from, err := checkOne("name", input.Name)
	if err != nil {
		return nil, err
	}
	into, err := checkOne("newName", input.NewName)
	if err != nil {
		return nil, err
	}

	task := &retagging{From: []string{from.Name}, Into: into.Name, Actor: caller.Actor()}
	call := &retagCall{task: task, field: "name", isRename: true}
	fingerprint := api.NewFingerprint("rename tag").With("newName", into.Name)
	return s.retag(ctx, caller, call, input.IdempotencyKey, fingerprint)
}

// Merge replaces some tags with one, which may be new.
func (s *Service) Merge(ctx context.Context, caller access.Caller, input MergeTagsInput) (*Outcome, error) {
	if err := caller.Needs(models.ScopeLinksWrite); err != nil {
		return nil, err
	}
	from, err := Check("names", input.Names)
	if err != nil {
		return nil, err
	}
	// An empty list of names is reported before an invalid into, in the order of the input's fields.
	into, intoErr := checkOne("into", input.Into)
	from = slices.DeleteFunc(from, func(tag store.Tag) bool { return tag.CaselessKey == into.CaselessKey })
	if len(from) == 0 {
		return nil, api.Invalidf("names", "must list a tag other than the one that they are merged into")
	}
	if intoErr != nil {
		return nil, intoErr
	}

	names := api.Map(from, func(tag store.Tag) string { return tag.Name })
	call := &retagCall{task: &retagging{From: names, Into: into.Name, Actor: caller.Actor()}, field: "names"}
	fingerprint := AddToFingerprint(api.NewFingerprint("merge tags"), []store.Tag{into})
	return s.retag(ctx, caller, call, input.IdempotencyKey, fingerprint)
}

// Delete takes a tag from every link.
func (s *Service) Delete(ctx context.Context, caller access.Caller, input DeleteTagInput) (*Outcome, error) {
	if err := caller.Needs(models.ScopeLinksWrite); err != nil {
		return nil, err
	}
	from, err := checkOne("name", input.Name)
	if err != nil {
		return nil, err
	}

	call := &retagCall{task: &retagging{From: []string{from.Name}, Actor: caller.Actor()}, field: "name"}
	return s.retag(ctx, caller, call, input.IdempotencyKey, api.NewFingerprint("delete tag"))
}

// retagCall is one call that renames, merges or deletes tags.
type retagCall struct {
	task *retagging
	// field is the input that named the tags which are to go.
	field    string
	isRename bool
	// fingerprint finds the job that an earlier call with the same input has left unfinished.
	fingerprint []byte
	// key is bound only once the work is complete, so that until then a retry goes on with it.
	key      store.IdempotencyKey
	hasBegun bool
	outcome  Outcome
}

// retag makes steps of a call's job until that is complete or the call is out of time.
func (s *Service) retag(
	ctx context.Context, caller access.Caller, call *retagCall, idempotencyKey *string, fingerprint api.Fingerprint,
) (*Outcome, error) {
	fingerprint = AddToFingerprint(fingerprint, call.task.from())
	key, invalid := api.CheckKey(idempotencyKey, fingerprint)
	if invalid != nil {
		return nil, invalid
	}
	call.key = key
	call.fingerprint = fingerprint.Digest()

	needs := call.task.Needs()
	needs.IdempotencyKeys = []string{key.Key}
	deadline := time.Now().Add(s.retagTimeLimit)
	for {
		if err := s.db.WriteLinks(ctx, caller.WorkspaceID(), needs, call.write); err != nil {
			return nil, err
		}
		if call.outcome.IsComplete || time.Now().After(deadline) {
			break
		}
	}

	stored, err := api.Query(ctx, s.db, func(ctx context.Context) (map[string]store.Tag, error) {
		return s.db.Store.TagsByKey(ctx, caller.WorkspaceID(), Keys(call.task.into()))
	})
	if err != nil {
		return nil, err
	}
	for _, tag := range stored {
		call.outcome.Tag = present(tag)
	}
	return &call.outcome, nil
}

// write is one transaction of the call.
func (c *retagCall) write(ctx context.Context, tx *store.LinkWriter) error {
	if first, isBound := tx.BoundKey(c.key.Key); isBound {
		if err := api.CheckReplay(first, c.key); err != nil {
			return err
		}
		c.outcome.IsComplete = true
		c.outcome.Replayed = c.outcome.ChangedLinks == 0
		return nil
	}

	progress, err := c.findOrBegin(ctx, tx)
	if err != nil {
		return err
	}
	c.hasBegun = true
	if !progress.IsDone {
		progress.RunnerID = 0
		if err := c.task.Step(ctx, tx, progress); err != nil {
			return err
		}
	}

	// What the background has changed since the last call counts for this one, so that the calls add up to the whole.
	c.outcome.ChangedLinks += progress.Changed - progress.Reported
	progress.Reported = progress.Changed
	if progress.IsDone {
		c.outcome.IsComplete = true
		progress.Fingerprint = nil
		if c.key.Key != "" {
			tx.BindKey(c.key, store.Updated)
		}
	}
	return job.Save(ctx, tx, c.task, progress)
}

// findOrBegin returns the job of an earlier call with the same input, unless a caller has been told of its end.
// Otherwise it checks the call, and returns a new job.
func (c *retagCall) findOrBegin(ctx context.Context, tx *store.LinkWriter) (*store.Job, error) {
	from := c.task.storedFrom(tx)
	earlier, err := tx.JobByFingerprint(ctx, c.fingerprint)
	switch {
	case err != nil:
		return nil, err
	case earlier != nil && (!earlier.IsDone || len(from) == 0):
		return earlier, nil
	case earlier != nil:
		// The tags have been used again since that job ended, so this call has work of its own.
		earlier.Fingerprint = nil
		tx.SaveJob(earlier)
	case len(from) == 0 && c.hasBegun:
		// Another call with the same input has finished the job.
		return &store.Job{IsDone: true}, nil
	case len(from) == 0:
		return nil, models.Errorf(models.NotFound, c.field, "%s matches no tag of any link in this workspace", c.field)
	}

	progress := &store.Job{Fingerprint: c.fingerprint, Total: countUses(from)}
	if c.isRename {
		progress.IsDone, err = c.beginRename(ctx, tx, from[0])
	}
	return progress, err
}

// beginRename stores the tag's new name, and refuses one that other links have. It reports true if that was all.
func (c *retagCall) beginRename(ctx context.Context, tx *store.LinkWriter, from store.Tag) (bool, error) {
	wanted := named(c.task.Into)
	stored, err := tx.EnsureTags(ctx, []store.Tag{wanted})
	if err != nil {
		return false, err
	}

	// A change of letter case leaves it the same tag, so no link changes.
	into := stored[wanted.CaselessKey]
	isSameTag := into.ID == from.ID
	if !isSameTag && into.LinkCount > 0 && api.ValueOf(from.RenamedTo) != into.ID {
		return false, api.Invalidf("newName", "is the name of another tag, %q; merge the two instead", into.Name)
	}
	tx.RespellTag(into.ID, wanted.Name)
	return isSameTag, nil
}
