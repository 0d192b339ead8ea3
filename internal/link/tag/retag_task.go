package tag

import (
	"context"
	"slices"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/job"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// retagStepSize is how many links one transaction changes. It keeps each hold on the link log's lock short.
const retagStepSize = 500

// retagging is the task that replaces some tags with one or none. It changes each link as an edit would, so that
// history, webhooks and subscribers all see it.
type retagging struct {
	// From has the names of the tags that are to go.
	From []string `json:"from"`
	// Into is the name of the tag that takes their place, or empty for none.
	Into  string         `json:"into"`
	Actor models.ActorID `json:"actor"`
}

// NewRetagTask makes an empty task of the kind that renames, merges and deletes tags, for a job.Runner.
func NewRetagTask() job.Task { return &retagging{} }

// Kind makes a retagging a job.Task.
func (r *retagging) Kind() store.JobKind { return "retag" }

// Needs makes a retagging a job.Task.
func (r *retagging) Needs() store.Needs {
	return store.Needs{TagKeys: Keys(slices.Concat(r.from(), r.into()))}
}

func (r *retagging) from() []store.Tag { return api.Map(r.From, named) }

// into returns one tag, or none.
func (r *retagging) into() []store.Tag {
	if r.Into == "" {
		return nil
	}
	return []store.Tag{named(r.Into)}
}

// storedFrom returns those of the old tags that any link still has.
func (r *retagging) storedFrom(tx *store.LinkWriter) []store.Tag {
	tags := api.Map(r.from(), func(tag store.Tag) store.Tag { return tx.NeededTag(tag.CaselessKey) })
	return slices.DeleteFunc(tags, func(tag store.Tag) bool { return tag.LinkCount+tag.TrashCount <= 0 })
}

// countUses adds up the links of each tag, in the trash too. A link with two of the tags counts twice.
func countUses(tags []store.Tag) int64 {
	var uses int64
	for _, tag := range tags {
		uses += tag.LinkCount + tag.TrashCount
	}
	return uses
}

// Step changes the next links. After the last it frees the old tags' names.
func (r *retagging) Step(ctx context.Context, tx *store.LinkWriter, progress *store.Job) error {
	from := r.storedFrom(tx)
	if len(from) == 0 {
		r.finish(tx, progress)
		return nil
	}

	walk := store.LinkWalk{
		Live:     true,
		Trashed:  slices.ContainsFunc(from, func(tag store.Tag) bool { return tag.TrashCount > 0 }),
		Tags:     from,
		StepSize: retagStepSize,
	}
	batch, err := tx.NextLinks(ctx, walk, progress.After)
	if err != nil {
		return err
	}
	removed, err := r.changeLinks(ctx, tx, batch.IDs)
	if err != nil {
		return err
	}

	if !job.Advance(progress, batch, removed < countUses(from)) {
		r.finish(tx, progress)
	}
	return nil
}

func (r *retagging) finish(tx *store.LinkWriter, progress *store.Job) {
	tx.RetireTags(api.Map(r.from(), func(tag store.Tag) store.Tag { return tx.NeededTag(tag.CaselessKey) }))
	progress.IsDone = true
}

// changeLinks gives each link a version with the new tags, and returns how many old tags it took off them.
func (r *retagging) changeLinks(ctx context.Context, tx *store.LinkWriter, ids []int64) (int64, error) {
	links, err := tx.LinksByID(ctx, ids)
	if err != nil {
		return 0, err
	}

	from := r.from()
	into := r.into()
	var removed int64
	for _, id := range ids {
		before := links[id]
		tags, dropped := replace(Of(before), from, into)
		removed += dropped

		after := *before
		after.ChangedBy = &r.Actor
		if err := Set(ctx, tx, &after, tags); err != nil {
			return 0, err
		}
		tx.Change(before, &after, store.Updated)
	}
	return removed, nil
}

// replace drops a link's old tags, and puts the new one in the place of the first, unless the link has it already.
// It also returns how many it dropped.
func replace(tags, from, into []store.Tag) ([]store.Tag, int64) {
	var replaced []store.Tag
	var dropped int64
	for _, tag := range tags {
		if !Contains(from, tag) {
			replaced = append(replaced, tag)
			continue
		}
		dropped++
		if dropped == 1 && len(into) > 0 && !Contains(tags, into[0]) {
			replaced = append(replaced, into[0])
		}
	}
	return replaced, dropped
}
