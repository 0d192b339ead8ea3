package link

import (
	"context"
	"errors"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link/tag"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// editor is one kind of change to a stored link: an update, a move to or from the trash, tagging or a takedown.
type editor interface {
	// edit alters a copy of a link, and reports whether that is a change. It refuses with a *models.Error.
	// An editor that is used for many links must write nothing before it refuses one.
	edit(ctx context.Context, tx *store.LinkWriter, link *store.Link) (bool, error)
}

const (
	// maxChangedWeight is what the links of one transaction may hold, in bytes of text. Copying that much to their
	// history takes half a second. It is far more than MaxWeight, since a bulk change is better all or nothing.
	maxChangedWeight Weight = 32 << 20
	// changedTagWeight allows for a tag that no other link has, whose count must move too.
	changedTagWeight Weight = 500
)

// change is an edit of stored links of one workspace.
type change struct {
	workspaceID models.WorkspaceID
	actor       models.ActorID
	editor      editor
	targets     []changeTarget
	// newTags are the tags that the editor may give a link.
	newTags []store.Tag
	// batchKey, unless it is zero, is the idempotency key of a whole call with many targets.
	batchKey store.IdempotencyKey
	// overridesTakedown lets an instance owner change a link that is taken down.
	overridesTakedown bool
}

// changeTarget is a link to change.
type changeTarget struct {
	linkID int64
	// key, unless it is zero, is the idempotency key of the change to this link.
	key store.IdempotencyKey
	// expectedVersion, unless it is nil, is this link's entry in a bulk call's expectedVersions.
	expectedVersion *int
}

func newChange(caller access.Caller, editor editor, targets ...changeTarget) *change {
	return &change{workspaceID: caller.WorkspaceID(), actor: caller.Actor(), editor: editor, targets: targets}
}

// errAllRefused rolls back what an editor wrote before it refused its link, such as new tags.
var errAllRefused = &models.Error{Code: models.Invalid}

// changeLinks runs a change, and returns an outcome for each of its targets. A link that is refused fails alone.
//
// It is one transaction, unless the links hold more than one may change. Other workspaces then write between the
// parts. The first part that accepts a link binds the call's key, and the later ones find it bound.
func (s *Service) changeLinks(ctx context.Context, c *change) ([]*Outcome, error) {
	sizes, err := s.sizesOf(ctx, c)
	if err != nil {
		return nil, err
	}
	weightOf := func(target changeTarget) Weight {
		size := sizes[target.linkID]
		return Weight(size.TextBytes) + changedTagWeight*Weight(size.Tags)
	}

	var outcomes []*Outcome
	parts := inParts(c.targets, maxChangedWeight, weightOf)
	err = writeInParts(ctx, parts, func(ctx context.Context, targets []changeTarget) error {
		part := *c
		part.targets = targets
		done, err := s.changeAtOnce(ctx, &part)
		outcomes = append(outcomes, done...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// sizesOf reads the sizes of a change's links, unless they are so few that they fit whatever their sizes are.
func (s *Service) sizesOf(ctx context.Context, c *change) (map[int64]store.LinkSize, error) {
	const fewLinks = 25
	if len(c.targets) <= fewLinks {
		return nil, nil
	}
	return api.Query(ctx, s.db, func(ctx context.Context) (map[int64]store.LinkSize, error) {
		return s.db.Store.LinkSizes(ctx, c.workspaceID, c.linkIDs())
	})
}

// changeAtOnce runs a change in one transaction.
func (s *Service) changeAtOnce(ctx context.Context, c *change) ([]*Outcome, error) {
	var outcomes []*Outcome
	var touched []store.CodeKey
	err := s.db.WriteLinks(ctx, c.workspaceID, c.needs(), func(ctx context.Context, tx *store.LinkWriter) error {
		isBatchReplayed, err := isReplay(tx, c.batchKey)
		if err != nil {
			return err
		}
		links, err := tx.LinksByID(ctx, c.linkIDs())
		if err != nil {
			return err
		}

		isAnyAccepted := false
		for _, target := range c.targets {
			link, replayed, err := c.apply(ctx, tx, target, links[target.linkID])
			if userError, ok := errors.AsType[*models.Error](err); ok {
				outcomes = append(outcomes, &Outcome{UserError: userError})
				continue
			}
			if err != nil {
				return err
			}
			// A call may name a link twice, and must then see its own change.
			links[link.ID] = link
			isAnyAccepted = true
			touched = append(touched, link.CodeKeys()...)
			outcomes = append(outcomes, &Outcome{Link: s.Present(link), Replayed: replayed})
		}

		if !isAnyAccepted {
			return errAllRefused
		}
		if c.batchKey.Key != "" && !isBatchReplayed {
			tx.BindKey(c.batchKey, store.Updated)
		}
		return nil
	})

	// The cache is told even after an error, since the answer to a commit can be lost.
	// It is also told after a replay, since another replica may have done the work.
	s.config.Evict(touched)
	if err != nil && !errors.Is(err, errAllRefused) {
		return nil, err
	}
	return outcomes, nil
}

func (c *change) needs() store.Needs {
	needs := store.Needs{TagKeys: tag.Keys(c.newTags), IdempotencyKeys: []string{c.batchKey.Key}}
	for _, target := range c.targets {
		needs.IdempotencyKeys = append(needs.IdempotencyKeys, target.key.Key)
	}
	return needs
}

func (c *change) linkIDs() []int64 {
	return api.Map(c.targets, func(target changeTarget) int64 { return target.linkID })
}

// apply checks and changes one link, which is nil if it does not exist. It returns the link as it then is, and whether
// an earlier call did the work.
func (c *change) apply(
	ctx context.Context, tx *store.LinkWriter, target changeTarget, before *store.Link,
) (*store.Link, bool, error) {
	replayed, err := isReplay(tx, target.key)
	if err != nil {
		return nil, false, err
	}
	if before == nil || before.WorkspaceID != c.workspaceID {
		return nil, false, api.NotFound("link")
	}
	if replayed {
		return before, true, nil
	}
	if reason := before.Behaviour.Takedown; reason != "" && !c.overridesTakedown {
		return nil, false, api.Invalidf("id", "names a link that an instance owner took down: %s", reason)
	}
	if expected := target.expectedVersion; expected != nil && *expected != before.Version {
		return nil, false, models.Errorf(models.VersionConflict, "expectedVersions",
			"expectedVersions has %d, but the link is at version %d; read it again", *expected, before.Version)
	}

	after := *before
	isChanged, err := c.editor.edit(ctx, tx, &after)
	if err != nil {
		return nil, false, err
	}

	if target.key.Key != "" {
		target.key.LinkID = before.ID
		tx.BindKey(target.key, store.Updated)
	}
	if !isChanged {
		return before, false, nil
	}
	after.ChangedBy = &c.actor
	tx.Change(before, &after, kindOfChange(before, &after))
	return &after, false, nil
}

func kindOfChange(before, after *store.Link) store.ChangeKind {
	switch {
	case before.DeletedAt == nil && after.DeletedAt != nil:
		return store.Deleted
	case before.DeletedAt != nil && after.DeletedAt == nil:
		return store.Restored
	}
	return store.Updated
}

// isReplay reports whether an earlier call has used an idempotency key. It fails if that call had other input.
func isReplay(tx *store.LinkWriter, key store.IdempotencyKey) (bool, error) {
	first, isBound := tx.BoundKey(key.Key)
	if !isBound {
		return false, nil
	}
	if err := api.CheckReplay(first, key); err != nil {
		return false, err
	}
	return true, nil
}

func inTrashError() *models.Error {
	return api.Invalidf("id", "names a link in the trash; restore it first")
}
