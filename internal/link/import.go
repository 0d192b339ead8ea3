package link

import (
	"context"
	"slices"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link/codebook"
	"github.com/waypost/waypost/internal/link/routing"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// This file is all that an import uses of link creation. It checks each row with DraftImported, and then decides and
// writes a batch of drafts inside WriteImport.

// ImportedLink is a link that a row of a file describes.
type ImportedLink struct {
	// DomainName is empty for the default domain.
	DomainName string
	// Code is empty if one is to be generated.
	Code           string
	DestinationURL string
	Title          string
	Tags           []string
	// Behaviour is checked as a create's is, but for its PasswordHash and Takedown, which the import must check.
	Behaviour routing.Behaviour
}

// DraftImported makes the checks of a new link that need no database.
func (s *Service) DraftImported(caller access.Caller, imported *ImportedLink) (*Draft, *models.Error) {
	input := &CreateLinkInput{
		DestinationURL: imported.DestinationURL,
		Domain:         api.NilIfZero(imported.DomainName),
		Code:           api.NilIfZero(imported.Code),
		Title:          &imported.Title,
		Tags:           imported.Tags,
		LinkSettings:   imported.Behaviour.LinkSettings,
	}
	draft, err := newDraft(s.domains, caller, input, s.domains.CheckImportedURL)
	if err != nil {
		return nil, err
	}
	// These two stay out of the draft's fingerprint, from which the stored identity of a row is made.
	draft.Behaviour.PasswordHash = imported.Behaviour.PasswordHash
	draft.Behaviour.Takedown = imported.Behaviour.Takedown
	return draft, nil
}

// Alias returns a draft of the same link at another address. It fails if the code is not valid there.
func (d *Draft) Alias(domainName, code string) (*Draft, *models.Error) {
	checked, err := codebook.CheckCode(code, domainName == "")
	if err != nil {
		return nil, err
	}
	alias := *d
	alias.DomainName = domainName
	alias.Request = codebook.NewRequest(checked, d.Strategy, d.Destination)
	return &alias, nil
}

// ImportWrite says what one transaction of an import is about.
type ImportWrite struct {
	Drafts []*Draft
	// IdempotencyKeys are read when the transaction begins, so that the writer's BoundKey knows them.
	IdempotencyKeys []string
	// PrintedCodes are the folds of the codes for which the writer's PrintedLinks and AddPrinted will be called.
	PrintedCodes []string
	// IsDryRun discards all that was decided.
	IsDryRun bool
	// PendingDomains are the domains that a dry run would have registered. Their ids are negative.
	PendingDomains []*store.Domain
}

// WriteImport runs decide in one transaction that holds the link log's lock. By then each draft has its Domain,
// which is nil if the workspace no longer has it.
func (s *Service) WriteImport(
	ctx context.Context, caller access.Caller, write ImportWrite, decide func(context.Context, *ImportTx) error,
) error {
	needs := s.creator.needsOf(caller.WorkspaceID(), write.Drafts)
	needs.IdempotencyKeys = append(needs.IdempotencyKeys, write.IdempotencyKeys...)
	needs.PrintedCodes = write.PrintedCodes

	tx := &ImportTx{create: s.creator.newTx(caller.WorkspaceID(), len(write.Drafts))}
	err := s.db.WriteLinks(ctx, caller.WorkspaceID(), needs, func(ctx context.Context, writer *store.LinkWriter) error {
		tx.Writer = writer
		tx.create.begin(writer)
		if len(write.PendingDomains) > 0 {
			tx.create.book.Domains = writer.Domains.With(write.PendingDomains...)
		}
		if err := tx.create.readAhead(ctx, write.Drafts); err != nil {
			return err
		}

		if err := decide(ctx, tx); err != nil {
			return err
		}
		if write.IsDryRun {
			writer.Discard()
		}
		return nil
	})

	// The cache is told even after an error, since the answer to a commit can be lost.
	if !write.IsDryRun {
		for _, link := range tx.create.links {
			tx.Evict(link.CodeKeys()...)
		}
		s.config.Evict(tx.evicted)
	}
	return err
}

// ImportTx is a transaction of an import. It sees the links that it has made itself.
type ImportTx struct {
	// Writer is for what the import reads and stores beside the links.
	Writer  *store.LinkWriter
	create  *createTx
	evicted []store.CodeKey
}

// Domains returns the instance's domains, with the pending ones.
func (tx *ImportTx) Domains() *store.Domains {
	return tx.create.book.Domains
}

// TargetsAt returns the links of any workspace whose codes on a domain have the same fold as the given code.
func (tx *ImportTx) TargetsAt(ctx context.Context, domain *store.Domain, code string) ([]store.Target, error) {
	return tx.create.book.TargetsAt(ctx, codebook.Address{Domain: domain, Path: code})
}

// CheckCodeIsFree fails with a *models.Error if the draft's custom code is taken.
func (tx *ImportTx) CheckCodeIsFree(ctx context.Context, draft *Draft) error {
	return tx.create.book.CheckFree(ctx, codebook.Address{Domain: draft.Domain, Path: draft.CustomCode})
}

// CheckNoLoop fails with a *models.Error if a link at the draft's custom code would lead back to itself.
func (tx *ImportTx) CheckNoLoop(ctx context.Context, draft *Draft) error {
	if !draft.leadsHere {
		return nil
	}
	return tx.create.book.CheckLoop(ctx, tx.targetOf(draft), draft.urls())
}

// MakeLink gives a draft its code and returns its link, which the caller may change until StoreLinks.
// With wasGenerated, the draft's code is one that another Waypost generated, and is kept as a generated one.
// It fails with a *models.Error if the code is taken or the link would loop.
func (tx *ImportTx) MakeLink(ctx context.Context, draft *Draft, wasGenerated bool) (*store.Link, error) {
	isCustom := draft.CustomCode != ""
	if isCustom && wasGenerated {
		others, err := tx.TargetsAt(ctx, draft.Domain, draft.CustomCode)
		if err != nil {
			return nil, err
		}
		// Only a custom code can take the place of an erased one.
		isCustom = slices.ContainsFunc(others, func(other store.Target) bool { return other.IsErased })
	}
	return tx.create.makeLink(ctx, draft, isCustom)
}

// AddFormerCode makes an alias's code lead to a link that MakeLink has made on the same domain.
func (tx *ImportTx) AddFormerCode(link *store.Link, alias *Draft) {
	link.FormerCodes = append(link.FormerCodes, alias.CustomCode)
	tx.create.book.Put(tx.targetOf(alias))
}

// StoreLinks adds the links that have been made to the transaction, and gives them their ids. A dry run skips it.
func (tx *ImportTx) StoreLinks(ctx context.Context) error {
	tx.Writer.MarkImport()
	return tx.create.storeLinks(ctx)
}

// Evict has the redirect cache forget further keys once the transaction has ended.
func (tx *ImportTx) Evict(keys ...store.CodeKey) {
	tx.evicted = append(tx.evicted, keys...)
}

// targetOf returns the link that a draft would make at its custom code.
func (tx *ImportTx) targetOf(draft *Draft) store.Target {
	return store.Target{
		WorkspaceID:    tx.create.workspaceID,
		DomainID:       draft.Domain.ID,
		Code:           draft.CustomCode,
		FoldedCode:     shortcode.Fold(draft.CustomCode),
		IsCustom:       true,
		DestinationURL: draft.Destination,
		Behaviour:      draft.Behaviour.Encode(),
	}
}
