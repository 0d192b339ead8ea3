package link

import (
	"context"
	"errors"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link/codebook"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/internal/link/tag"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// createTx decides a batch of drafts in order, inside one transaction. Each draft sees the links of those before it.
type createTx struct {
	creator     *creator
	workspaceID models.WorkspaceID
	writer      *store.LinkWriter
	book        *codebook.Book

	// links has the link of each draft that has made one, or has replayed an earlier call's.
	links map[*Draft]*store.Link
	// made lists the drafts that have made a link, in order.
	made []*Draft
	// madeByKey has those of them that have an idempotency key.
	madeByKey map[string]*Draft
}

// newTx prepares a transaction for a number of drafts. It has no links until it has begun.
func (c *creator) newTx(workspaceID models.WorkspaceID, drafts int) *createTx {
	return &createTx{
		creator:     c,
		workspaceID: workspaceID,
		links:       make(map[*Draft]*store.Link, drafts),
		madeByKey:   map[string]*Draft{},
	}
}

func (tx *createTx) begin(writer *store.LinkWriter) {
	tx.writer = writer
	tx.book = codebook.New(writer, tx.workspaceID, tx.creator.config.Base)
}

// createAll settles every draft. One that is refused has the reason in its outcome, and does not fail the others.
func (tx *createTx) createAll(ctx context.Context, drafts []*Draft, batchKey store.IdempotencyKey) error {
	isBatchReplayed, err := isReplay(tx.writer, batchKey)
	if err != nil {
		return err
	}
	drafts, err = tx.replayEarlierCalls(ctx, drafts)
	if err != nil {
		return err
	}
	if err := tx.readAhead(ctx, drafts); err != nil {
		return err
	}

	for _, draft := range drafts {
		if first, isRepeated := tx.madeByKey[draft.key.Key]; isRepeated {
			tx.replay(draft, first.key, tx.links[first])
			continue
		}
		_, err := tx.makeLink(ctx, draft, draft.CustomCode != "")
		if userError, ok := errors.AsType[*models.Error](err); ok {
			draft.outcome.UserError = userError
		} else if err != nil {
			return err
		}
	}

	if err := tx.storeLinks(ctx); err != nil {
		return err
	}
	// A batch that makes no link does not use its key up. The key belongs to no one link, so it is bound as that of an
	// update, which expires.
	if batchKey.Key != "" && !isBatchReplayed && len(tx.links) > 0 {
		tx.writer.BindKey(batchKey, store.Updated)
	}
	return nil
}

// replayEarlierCalls settles the drafts whose keys earlier calls have used, and returns the others.
func (tx *createTx) replayEarlierCalls(ctx context.Context, drafts []*Draft) ([]*Draft, error) {
	var linkIDs []int64
	for _, draft := range drafts {
		if first, isBound := tx.writer.BoundKey(draft.key.Key); isBound {
			linkIDs = append(linkIDs, first.LinkID)
		}
	}
	if len(linkIDs) == 0 {
		return drafts, nil
	}
	links, err := tx.writer.LinksByID(ctx, linkIDs)
	if err != nil {
		return nil, err
	}

	var others []*Draft
	for _, draft := range drafts {
		if first, isBound := tx.writer.BoundKey(draft.key.Key); isBound {
			tx.replay(draft, first, links[first.LinkID])
		} else {
			others = append(others, draft)
		}
	}
	return others, nil
}

// replay gives a draft the link that its key made before, unless that was from other input.
func (tx *createTx) replay(draft *Draft, first store.IdempotencyKey, link *store.Link) {
	if err := api.CheckReplay(first, draft.key); err != nil {
		draft.outcome.UserError = err
		return
	}
	draft.outcome.Replayed = true
	tx.links[draft] = link
}

// readAhead finds the drafts' domains, and fetches what deciding them will need, so that a batch takes no query for
// each link.
func (tx *createTx) readAhead(ctx context.Context, drafts []*Draft) error {
	requests := make([]*codebook.Request, 0, len(drafts))
	var ownAddresses []codebook.Address
	for _, draft := range drafts {
		draft.Domain = tx.creator.domains.Usable(tx.book.Domains, tx.workspaceID, draft.DomainName)
		if draft.Domain == nil {
			continue
		}
		requests = append(requests, &draft.Request)

		own := tx.book.OwnAddresses(draft.urls())
		draft.leadsHere = len(own) > 0
		ownAddresses = append(ownAddresses, own...)
	}

	if err := tx.book.ReadChains(ctx, ownAddresses); err != nil {
		return err
	}
	return tx.book.ReadAhead(ctx, requests)
}

// makeLink gives a draft its code and returns its link, which storeLinks stores.
// It refuses with a *models.Error if the code is taken or the link would loop.
func (tx *createTx) makeLink(ctx context.Context, draft *Draft, isCustom bool) (*store.Link, error) {
	if draft.Domain == nil {
		return nil, api.Invalidf("domain", "%s is not one of this workspace's domains", draft.DomainName)
	}
	code, err := tx.book.Choose(ctx, &draft.Request)
	if err != nil {
		return nil, err
	}

	link := &store.Link{
		WorkspaceID:    tx.workspaceID,
		DomainID:       draft.Domain.ID,
		Host:           draft.Domain.Host(),
		Code:           code,
		FoldedCode:     shortcode.Fold(code),
		IsCustom:       isCustom,
		DestinationURL: draft.Destination,
		Title:          draft.Title,
		Behaviour:      draft.Behaviour,
		ChangedBy:      &draft.createdBy,
	}
	target := link.Target()
	if draft.leadsHere {
		if err := tx.book.CheckLoop(ctx, target, draft.urls()); err != nil {
			return nil, err
		}
	}

	tx.book.Put(target)
	tx.links[draft] = link
	tx.made = append(tx.made, draft)
	if draft.key.Key != "" {
		tx.madeByKey[draft.key.Key] = draft
	}
	return link, nil
}

// storeLinks adds the links that have been made to the transaction, with their tags and keys. They get their ids here.
func (tx *createTx) storeLinks(ctx context.Context) error {
	// One statement stores the new tags of all links, so that tag.Set below needs none.
	var tags []store.Tag
	for _, draft := range tx.made {
		tags = append(tags, draft.Tags...)
	}
	if _, err := tx.writer.EnsureTags(ctx, tags); err != nil {
		return err
	}

	for _, draft := range tx.made {
		link := tx.links[draft]
		if err := tag.Set(ctx, tx.writer, link, draft.Tags); err != nil {
			return err
		}
		tx.writer.Add(link)
		if draft.key.Key != "" {
			draft.key.LinkID = link.ID
			tx.writer.BindKey(draft.key, store.Created)
		}
	}
	tx.book.SaveCounters()
	return nil
}
