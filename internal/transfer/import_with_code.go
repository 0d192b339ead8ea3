package transfer

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/text/invisible"
	"github.com/waypost/waypost/models"
)

// A row with a code is known by the address at which it was printed. If its link goes to another domain than that
// address names, the address is stored in printed_codes. The host then answers for the link once it is registered,
// and a later import finds the link whatever its options are.

// mayBePrinted is false of an address that printed_codes can say nothing about: one without a code, and one on the
// default domain of Waypost's own export.
func (l *linkImport) mayBePrinted(at rowAddress) bool {
	return at.draft.CustomCode != "" && (at.host != "" || !l.file.IsOwn)
}

// findByAddress reports whether one of a row's addresses has its link already.
// It returns a *models.Error if the address has a link that leads elsewhere.
func (b *linkBatch) findByAddress(ctx context.Context, row *linkRow, at rowAddress) (bool, error) {
	draft := at.draft
	targets, err := b.tx.TargetsAt(ctx, draft.Domain, draft.CustomCode)
	if err != nil {
		return false, err
	}

	if printed := b.findPrinted(at, targets); printed != nil {
		if !leadsTo(printed.DestinationURL, draft) {
			return false, codeLeadsElsewhere(draft, printed.DestinationURL)
		}
		b.recordPrinted(at, printed.DomainID)
		if draft == row.ownDraft() && printed.DomainID != draft.Domain.ID {
			row.otherDomain = b.tx.Domains().ByID(printed.DomainID)
		}
		return true, nil
	}

	isFound, err := b.findOnOwnDomain(row, draft, targets)
	if !isFound || err != nil {
		return false, err
	}
	b.recordPrinted(at, draft.Domain.ID)
	return true, nil
}

// findPrinted returns the link that an earlier import made for an address, on whichever domain, or nil.
// The targets are the links at that code on the domain that the row goes to.
func (b *linkBatch) findPrinted(at rowAddress, targets []store.Target) *store.PrintedLink {
	host := b.route(at.host).printedHost
	if host == "" {
		return nil
	}
	links := b.tx.Writer.PrintedLinks(at.draft.CustomCode)
	for i := range links {
		if links[i].Host == host {
			return &links[i]
		}
	}

	// A link whose host is unknown may be this row's, unless the row's domain has a link of its own at the code.
	hasOwnLink := slices.ContainsFunc(targets, func(target store.Target) bool {
		return b.isOurLinkAt(target, at.draft.CustomCode) && !target.IsPresumed
	})
	if hasOwnLink {
		return nil
	}
	for i, printed := range links {
		// A link that is on the row's own host was not imported from there.
		// A mapping may copy it to another domain.
		if printed.Host == "" && b.printedHostOf(printed.DomainID) != host && leadsTo(printed.FirstURL, at.draft) {
			return &links[i]
		}
	}
	return nil
}

// findOnOwnDomain reports whether the link is among the targets, or an earlier row of a dry run would have made it.
// It returns a *models.Error if the code leads elsewhere.
func (b *linkBatch) findOnOwnDomain(row *linkRow, draft *link.Draft, targets []store.Target) (bool, error) {
	isRowDeleted := !row.Value.DeletedAt.IsZero()
	for _, target := range targets {
		if !b.isOurLinkAt(target, draft.CustomCode) || target.IsDeleted && !isRowDeleted {
			continue
		}
		if leadsTo(target.DestinationURL, draft) {
			return true, nil
		}
		if !target.IsPresumed {
			return false, codeLeadsElsewhere(draft, target.DestinationURL)
		}
	}
	if b.dryRunRows == nil {
		return false, nil
	}

	earlierHash, isFound, err := b.dryRunRows.Get(dryRunKey(draft))
	if !isFound || err != nil {
		return false, err
	}
	if earlierHash != destinationHash(draft) {
		return false, models.Errorf(models.CodeTaken, "code",
			"code %q leads elsewhere in an earlier row", draft.CustomCode)
	}
	return true, nil
}

// isOurLinkAt reports whether a target is a link of the caller's workspace with exactly that code, and not erased.
func (b *linkBatch) isOurLinkAt(target store.Target, code string) bool {
	return target.Code == code && target.WorkspaceID == b.caller.WorkspaceID() && !target.IsErased
}

// leadsTo reports whether a stored destination is a draft's.
// It looks past the invisible characters that the first release kept at the ends of a destination.
func leadsTo(stored string, draft *link.Draft) bool {
	return invisible.Trim(stored) == draft.Destination
}

func codeLeadsElsewhere(draft *link.Draft, destination string) error {
	return models.Errorf(models.CodeTaken, "code", "code %q already leads to %.200s", draft.CustomCode, destination)
}

// rememberAddress lets later rows and later imports find the link that has just been made for an address.
func (b *linkBatch) rememberAddress(at rowAddress) error {
	b.recordPrinted(at, at.draft.Domain.ID)
	if b.dryRunRows == nil {
		return nil
	}
	return b.dryRunRows.Set(dryRunKey(at.draft), destinationHash(at.draft))
}

// recordPrinted stores the address of a link that is on the given domain, unless that domain says it already.
func (b *linkBatch) recordPrinted(at rowAddress, domainID int64) {
	host := b.route(at.host).printedHost
	code := at.draft.CustomCode
	// A file without hosts, such as a table of YOURLS, was printed on a host that may be registered later.
	isHostUnknown := at.host == "" && domainID == store.DefaultDomain && !b.file.IsOwn
	isOnOtherHost := host != "" && host != b.printedHostOf(domainID)
	if !isHostUnknown && !isOnOtherHost {
		return
	}

	printed := store.PrintedCode{Host: host, Code: code, DomainID: domainID}
	isSame := func(stored store.PrintedLink) bool { return stored.PrintedCode == printed }
	if slices.ContainsFunc(b.tx.Writer.PrintedLinks(code), isSame) {
		return
	}
	b.tx.Writer.AddPrinted(printed)

	// If the host is registered, it now begins to answer for the link.
	if b.tx.Domains().IsEmpty() {
		return
	}
	for _, name := range []string{host, destination.WithWWW(host)} {
		if domain := b.tx.Domains().ByName(name); domain != nil {
			b.tx.Evict(store.NewCodeKey(domain.ID, code))
		}
	}
}

func (b *linkBatch) printedHostOf(domainID int64) string {
	return destination.WithoutWWW(b.tx.Domains().ByID(domainID).Name)
}

// dryRunKey is the key of a draft's address in linkImport.dryRunRows.
func dryRunKey(draft *link.Draft) string {
	return draft.DomainName + " " + draft.CustomCode
}

var destinationSeed = maphash.MakeSeed()

func destinationHash(draft *link.Draft) uint64 {
	return maphash.String(destinationSeed, draft.Destination)
}
