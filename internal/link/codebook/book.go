// Package codebook decides, inside a write, which code a link may have, and whether its URLs would lead round in a
// loop of this instance's links. The rules for a code by itself are in package shortcode.
package codebook

import (
	"context"
	"slices"
	"strings"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// Book is one transaction's view of the codes, its own new links included. It reads each key only once.
// Its methods refuse with a *models.Error; any other error is the database's.
type Book struct {
	// Domains starts as the writer's. A caller may add domains that are not stored yet.
	Domains *store.Domains

	writer      *store.LinkWriter
	workspaceID models.WorkspaceID
	base        destination.Base
	// targets has an entry, perhaps empty, for each key that has been read.
	targets map[store.CodeKey][]store.Target
	// onward caches the results of onwardFrom.
	onward map[stop][]Address
	// nextSequential has the counter of each domain that has needed it.
	nextSequential map[int64]int64
}

// New opens the book of a transaction on a workspace's links.
func New(writer *store.LinkWriter, workspaceID models.WorkspaceID, base destination.Base) *Book {
	return &Book{
		Domains:        writer.Domains,
		writer:         writer,
		workspaceID:    workspaceID,
		base:           base,
		targets:        writer.NeededTargets,
		onward:         map[stop][]Address{},
		nextSequential: map[int64]int64{},
	}
}

// CheckCode returns a custom code as it is to be stored. It needs no database.
func CheckCode(given string, isDefaultDomain bool) (string, *models.Error) {
	code, err := shortcode.CheckCustom(given, shortcode.ReservedOn(isDefaultDomain))
	if err != nil {
		return "", api.Invalid("code", err)
	}
	return code, nil
}

// TargetsAt returns the links of any workspace that are under the same key as the address.
func (b *Book) TargetsAt(ctx context.Context, at Address) ([]store.Target, error) {
	key := at.Key()
	if targets, isRead := b.targets[key]; isRead {
		return targets, nil
	}
	if _, err := b.read(ctx, at); err != nil {
		return nil, err
	}
	return b.targets[key], nil
}

// read fetches, in one query, the links at those of the addresses that have not been read yet, and returns them.
func (b *Book) read(ctx context.Context, addresses ...Address) ([]store.Target, error) {
	var unread []store.CodeKey
	for _, at := range addresses {
		key := at.Key()
		if _, isRead := b.targets[key]; isRead || !shortcode.CouldMatch(at.Path) {
			continue
		}
		b.targets[key] = nil
		// A negative id is that of a domain which a dry run only pretends to register, so it has no links.
		if key.DomainID > 0 {
			unread = append(unread, key)
		}
	}
	if len(unread) == 0 {
		return nil, nil
	}

	found, err := b.writer.Targets(ctx, unread)
	if err != nil {
		return nil, err
	}
	var all []store.Target
	for key, targets := range found {
		b.targets[key] = targets
		all = append(all, targets...)
	}
	return all, nil
}

// CheckFree refuses a custom code that is taken.
func (b *Book) CheckFree(ctx context.Context, at Address) error {
	others, err := b.TargetsAt(ctx, at)
	if err != nil {
		return err
	}
	for _, other := range others {
		if err := b.checkNoClash(at, other); err != nil {
			return err
		}
	}
	return b.checkTakesNoVisitors(ctx, at)
}

// checkNoClash compares a custom code with one other link under its key.
func (b *Book) checkNoClash(at Address, other store.Target) error {
	code := at.Path
	// On a registered domain, only erased links can be another workspace's.
	isOurs := other.WorkspaceID == b.workspaceID || !at.Domain.IsDefault()
	switch {
	case other.IsErased && isOurs, other.IsPresumed:
		return nil
	case other.Code == code && other.IsDeleted && isOurs:
		return codeTaken("code %q belongs to a link in the trash; restore that link or choose another code", code)
	case other.Code == code && other.IsFormer && isOurs:
		return codeTaken("code %q is a former code of another link, and still leads to it", code)
	case other.Code == code, other.IsCustom && !isOurs:
		return codeTaken("code %q is taken", code)
	}
	return nil
}

// checkTakesNoVisitors refuses a code that is another workspace's with punctuation or the + of a preview behind it.
// An exact code wins, so it would get visitors who mean that link.
func (b *Book) checkTakesNoVisitors(ctx context.Context, at Address) error {
	if !at.Domain.IsDefault() {
		return nil
	}
	shorter := Address{Domain: at.Domain, Path: strings.TrimSuffix(at.Path, shortcode.PreviewSuffix)}
	others, err := b.TargetsAt(ctx, shorter)
	if err != nil {
		return err
	}
	if other, found := shortcode.Match(shorter.Path, others); found && other.WorkspaceID != b.workspaceID {
		return codeTaken("code %q is taken: that address belongs to another link", at.Path)
	}
	return nil
}

func codeTaken(format, code string) error {
	return models.Errorf(models.CodeTaken, "code", format, code)
}

// Put adds a link to the book. A custom code replaces those of erased links that would take its visitors.
func (b *Book) Put(link store.Target) {
	key := link.CodeKey()
	var kept []store.Target
	for _, other := range b.targets[key] {
		if replaces(link, other) {
			b.writer.ReleaseCode(other)
		} else {
			kept = append(kept, other)
		}
	}
	b.targets[key] = append(kept, link)
}

func replaces(link, other store.Target) bool {
	return other.IsErased && link.IsCustom && (other.IsCustom || other.Code == link.Code)
}

// ChangeCode gives a stored link another code: a custom one that is free, or one that the link had before.
func (b *Book) ChangeCode(ctx context.Context, link *store.Link, code string) error {
	at := Address{Domain: b.Domains.ByID(link.DomainID), Path: code}
	others, err := b.TargetsAt(ctx, at)
	if err != nil {
		return err
	}
	link.Code = code
	link.FoldedCode = at.Key().FoldedCode

	isFormerCode := func(other store.Target) bool { return other.LinkID == link.ID && other.Code == code }
	if i := slices.IndexFunc(others, isFormerCode); i >= 0 {
		link.IsCustom = others[i].IsCustom
		return nil
	}

	if _, err := CheckCode(code, at.Domain.IsDefault()); err != nil {
		return err
	}
	if len(link.FormerCodes) >= models.MaxFormerCodes {
		return api.Invalidf("code",
			"has been changed too often; a link keeps up to %d former codes, and can go back to any of them",
			models.MaxFormerCodes)
	}
	if err := b.CheckFree(ctx, at); err != nil {
		return err
	}
	link.IsCustom = true
	b.Put(link.Target())
	return nil
}
