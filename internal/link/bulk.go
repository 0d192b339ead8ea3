package link

import (
	"context"
	"slices"
	"strconv"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link/tag"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// LinkRefsInput names the links of a bulk call.
type LinkRefsInput struct {
	IDs []string
	// ExpectedVersions is nil, or has the version that each link must be at.
	ExpectedVersions []int
	IdempotencyKey   *string
}

// TagLinksInput describes a change to the tags of many links.
type TagLinksInput struct {
	LinkRefsInput
	Add    []string
	Remove []string
}

// DeleteLinks moves many links to the trash. It returns an outcome for each id, and fails only if the call as a whole
// is invalid.
func (s *Service) DeleteLinks(ctx context.Context, caller access.Caller, input LinkRefsInput) ([]*Outcome, error) {
	return s.moveLinks(ctx, caller, input, move{kind: store.Deleted})
}

// RestoreLinks takes many links out of the trash. It returns an outcome for each id, and fails only if the call as a
// whole is invalid.
func (s *Service) RestoreLinks(ctx context.Context, caller access.Caller, input LinkRefsInput) ([]*Outcome, error) {
	return s.moveLinks(ctx, caller, input, move{kind: store.Restored})
}

func (s *Service) moveLinks(
	ctx context.Context, caller access.Caller, input LinkRefsInput, move move,
) ([]*Outcome, error) {
	if err := caller.Needs(models.ScopeLinksWrite); err != nil {
		return nil, err
	}
	change, err := newBulkChange(caller, move, input, api.NewFingerprint(move.kind))
	if err != nil {
		return nil, err
	}
	return s.changeLinks(ctx, change)
}

// TagLinks adds and removes tags on many links. It returns an outcome for each id, and fails only if the call as a
// whole is invalid.
func (s *Service) TagLinks(ctx context.Context, caller access.Caller, input TagLinksInput) ([]*Outcome, error) {
	if err := caller.Needs(models.ScopeLinksWrite); err != nil {
		return nil, err
	}
	add, err := tag.Check("add", input.Add)
	if err != nil {
		return nil, err
	}
	remove, err := tag.Check("remove", input.Remove)
	if err != nil {
		return nil, err
	}
	for _, removed := range remove {
		if tag.Contains(add, removed) {
			return nil, api.Invalidf("remove", "has the tag %q, which is also to be added", removed.Name)
		}
	}

	fingerprint := tag.AddToFingerprint(api.NewFingerprint(store.Updated), add)
	fingerprint = tag.AddToFingerprint(fingerprint.With("without"), remove)
	change, err := newBulkChange(caller, tagging{add: add, remove: remove}, input.LinkRefsInput, fingerprint)
	if err != nil {
		return nil, err
	}
	change.newTags = add
	return s.changeLinks(ctx, change)
}

// tagging is the editor that adds and removes tags.
type tagging struct {
	add    []store.Tag
	remove []store.Tag
}

func (t tagging) edit(ctx context.Context, tx *store.LinkWriter, link *store.Link) (bool, error) {
	if link.DeletedAt != nil {
		return false, inTrashError()
	}
	tags := slices.DeleteFunc(tag.Of(link), func(own store.Tag) bool { return tag.Contains(t.remove, own) })
	for _, added := range t.add {
		if !tag.Contains(tags, added) {
			tags = append(tags, added)
		}
	}
	if len(tags) > models.MaxTagsPerLink {
		return false, api.Invalidf("add", "would give this link %d tags; the limit is %d",
			len(tags), models.MaxTagsPerLink)
	}

	before := link.TagIDs
	if err := tag.Set(ctx, tx, link, tags); err != nil {
		return false, err
	}
	return !slices.Equal(link.TagIDs, before), nil
}

// newBulkChange checks the list of a bulk call. It binds the call's idempotency key to the whole list, and a key of
// its own to each link, so that a retry does only what failed.
func newBulkChange(
	caller access.Caller, editor editor, input LinkRefsInput, fingerprint api.Fingerprint,
) (*change, *models.Error) {
	if len(input.IDs) > models.MaxBatchSize {
		return nil, tooManyIDs(input.IDs)
	}
	if input.ExpectedVersions != nil {
		if err := checkExpectedVersions(input.IDs, input.ExpectedVersions); err != nil {
			return nil, err
		}
		fingerprint = fingerprint.With("expectedVersions", api.Map(input.ExpectedVersions, strconv.Itoa)...)
	}
	batchKey, err := api.CheckKey(input.IdempotencyKey, fingerprint.With("ids", input.IDs...))
	if err != nil {
		return nil, err
	}

	change := newChange(caller, editor)
	change.batchKey = batchKey
	for i, id := range input.IDs {
		target := changeTarget{linkID: api.ParseID(id)}
		if batchKey.Key != "" {
			target.key.Key = api.EntryKey("each", batchKey.Key, i)
			target.key.Fingerprint = batchKey.Fingerprint
		}
		if input.ExpectedVersions != nil {
			target.expectedVersion = &input.ExpectedVersions[i]
		}
		change.targets = append(change.targets, target)
	}
	return change, nil
}

func tooManyIDs(ids []string) *models.Error {
	return api.Invalidf("ids", "has %d ids; the limit is %d", len(ids), models.MaxBatchSize)
}

func checkExpectedVersions(ids []string, versions []int) *models.Error {
	const field = "expectedVersions"
	if len(versions) != len(ids) {
		return api.Invalidf(field, "must have one version for each id, but has %d for %d", len(versions), len(ids))
	}
	expected := map[int64]int{}
	for i, id := range ids {
		linkID := api.ParseID(id)
		if earlier, isRepeated := expected[linkID]; isRepeated && linkID != 0 && earlier != versions[i] {
			return api.Invalidf(field, "has two different versions for the id %q", id)
		}
		expected[linkID] = versions[i]
	}
	return nil
}
