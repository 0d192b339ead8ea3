package link

import (
	"context"
	"strings"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/account"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// FoundLinks is one page of links of any workspace.
type FoundLinks struct {
	api.Page[*models.FoundLink]
	// Bytes is roughly the memory that the page holds.
	Bytes int
}

// FindLinks looks through every workspace for a short URL, or else for text. With no text it lists the links that are
// taken down.
func (s *Service) FindLinks(
	ctx context.Context, caller access.Caller, text string, first *int, after *string,
) (*FoundLinks, error) {
	if err := caller.NeedsInstanceOwner("look through every workspace"); err != nil {
		return nil, err
	}
	text = strings.TrimSpace(text)
	searchKey, invalid := api.CheckSearch(&text)
	if invalid != nil {
		return nil, invalid
	}

	found := &FoundLinks{}
	var workspaces map[models.WorkspaceID]*store.Workspace
	read := func(ctx context.Context, before int64, limit int) ([]*store.Link, error) {
		links, err := s.searchInstance(ctx, text, searchKey, before, limit)
		if err != nil {
			return nil, err
		}
		workspaceIDs := api.Map(links, func(link *store.Link) models.WorkspaceID { return link.WorkspaceID })
		workspaces, err = s.db.Store.WorkspacesByID(ctx, workspaceIDs)
		if err != nil {
			return nil, err
		}
		return links, nil
	}
	present := func(link *store.Link) (int64, *models.FoundLink) {
		found.Bytes += LinkBytes(link)
		owner := account.PresentWorkspace(workspaces[link.WorkspaceID])
		return link.ID, &models.FoundLink{Link: s.Present(link), Workspace: owner}
	}

	page, err := api.PageByID(ctx, s.db, first, after, present, read)
	if err != nil {
		return nil, err
	}
	found.Page = *page
	return found, nil
}

// searchInstance reads a short URL as a visit would, since that is what a report of abuse quotes.
func (s *Service) searchInstance(
	ctx context.Context, text, searchKey string, before int64, limit int,
) ([]*store.Link, error) {
	linkID, err := s.linkIDAtShortURL(ctx, text)
	if err != nil || linkID >= before {
		return nil, err
	}
	if linkID != 0 {
		link, err := s.db.Store.LinkByID(ctx, linkID)
		if link == nil {
			return nil, err
		}
		return []*store.Link{link}, nil
	}

	search, err := s.db.Store.PlanSearch(ctx, 0, searchKey)
	if err != nil {
		return nil, err
	}
	return s.db.Store.FindLinks(ctx, search, before, limit)
}

// TakeDownLink makes any workspace's link answer 410, and keeps that workspace from undoing it.
func (s *Service) TakeDownLink(
	ctx context.Context, caller access.Caller, id, reason string, idempotencyKey *string,
) (*Outcome, error) {
	if err := caller.NeedsInstanceOwner("take a link down"); err != nil {
		return nil, err
	}
	reason = strings.TrimSpace(reason)
	if reason == "" {
		return refused(api.Invalidf("reason", "is blank; the link's workspace is shown it"))
	}
	if invalid := api.CheckText("reason", reason, models.MaxReasonLength); invalid != nil {
		return refused(invalid)
	}
	return s.setTakedown(ctx, caller, id, reason, idempotencyKey)
}

// ReinstateLink undoes TakeDownLink. A link that was in the trash goes back there.
func (s *Service) ReinstateLink(
	ctx context.Context, caller access.Caller, id string, idempotencyKey *string,
) (*Outcome, error) {
	if err := caller.NeedsInstanceOwner("reinstate a link"); err != nil {
		return nil, err
	}
	return s.setTakedown(ctx, caller, id, "", idempotencyKey)
}

// setTakedown changes a link inside its own workspace. The empty reason reinstates it.
func (s *Service) setTakedown(
	ctx context.Context, caller access.Caller, id, reason string, idempotencyKey *string,
) (*Outcome, error) {
	fingerprint := api.NewFingerprint("set takedown").With("id", id).With("reason", reason)
	key, invalid := api.CheckKey(idempotencyKey, fingerprint)
	if invalid != nil {
		return refused(invalid)
	}
	if key.Key != "" {
		// The key is stored in the link's workspace, and must not use up one that the workspace might choose.
		key.Key = api.EntryKey("takedown", key.Key, 0)
	}

	link, err := api.Query(ctx, s.db, func(ctx context.Context) (*store.Link, error) {
		return s.db.Store.LinkByID(ctx, api.ParseID(id))
	})
	if err != nil {
		return nil, err
	}
	if link == nil {
		return refused(models.Errorf(models.NotFound, "id", "id names no link"))
	}

	editor := takedown{caller: caller, reason: reason, presenter: s.Presenter}
	change := newChange(caller, editor, changeTarget{linkID: link.ID, key: key})
	change.workspaceID = link.WorkspaceID
	change.overridesTakedown = true
	return onlyOutcome(s.changeLinks(ctx, change))
}

// takedown is the editor that takes a link down, or with the empty reason reinstates it.
type takedown struct {
	caller    access.Caller
	reason    string
	presenter *Presenter
}

func (t takedown) edit(ctx context.Context, tx *store.LinkWriter, link *store.Link) (bool, error) {
	if link.Behaviour.Takedown == t.reason {
		return false, nil
	}
	link.Behaviour.Takedown = t.reason

	action := models.AuditLinkTakenDown
	// The link leaves the trash. From there it could be erased, and its code then be given to a new link.
	link.DeletedAt = nil
	if t.reason == "" {
		deletedAt, err := tx.DeletionBeforeTakedown(ctx, link.ID)
		if err != nil {
			return false, err
		}
		action = models.AuditLinkReinstated
		link.DeletedAt = deletedAt
	}

	shortURL := t.presenter.BaseOf(link).ShortURL(link.Code)
	tx.Audit(t.caller.AuditEvent(store.InstanceLog, action, shortURL, t.reason))
	tx.Audit(t.caller.AuditEvent(link.WorkspaceID, action, shortURL, t.reason))
	return true, nil
}
