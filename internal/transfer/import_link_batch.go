package transfer

import (
	"context"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/store"
)

// linkBatch decides rows inside one transaction.
type linkBatch struct {
	*linkImport
	tx *link.ImportTx
	// question is the error that stopped the batch until the user gives an option. It is kept here because the error
	// that comes out of a transaction has lost its options.
	question error

	// newKeys has the idempotency keys that the batch's rows without a code will bind.
	newKeys map[string]*keyedLink
	// firstRelease has the first release's links that may come from the batch's rows without a code.
	firstRelease firstReleaseLinks
}

// write reads what earlier imports have stored, decides each row, and stores the result.
func (b *linkBatch) write(ctx context.Context, rows []*linkRow) error {
	if err := b.readFirstReleaseLinks(ctx, rows); err != nil {
		return err
	}

	for _, row := range rows {
		if row.Err != nil {
			continue
		}
		err := b.decide(ctx, row)
		if err != nil && (b.question != nil || !isRefusal(err)) {
			return err
		}
		row.Err = err
	}
	if b.input.DryRun {
		return nil
	}

	if err := b.tx.StoreLinks(ctx); err != nil {
		return err
	}
	b.bindNewKeys()
	b.tx.Writer.MarkMatched(b.firstRelease.matchedIDs())
	return nil
}

// decide makes the links that a row lacks. It returns a *models.Error if the row is refused, and then makes none.
func (b *linkBatch) decide(ctx context.Context, row *linkRow) error {
	isImported, err := b.findAtFirstReleaseCode(ctx, row)
	if isImported || err != nil {
		return err
	}

	var missing []rowAddress
	for _, at := range row.addresses {
		isMissing, err := b.isMissing(ctx, row, at)
		if err != nil {
			return b.explainTakenCode(err, at.host)
		}
		if isMissing {
			missing = append(missing, at)
		}
	}
	row.code = row.ownDraft().CustomCode
	if len(missing) == 0 {
		return nil
	}

	// These two matter only to a row that would make a link.
	if row.Value.CreateErr != nil {
		return row.Value.CreateErr
	}
	b.question = b.file.Question()
	if b.question != nil {
		return b.question
	}
	return b.makeLinks(ctx, row, missing)
}

// isMissing reports whether neither an earlier import nor an earlier row has made a link for one of a row's addresses.
// It returns a *models.Error if the address has none and cannot get one.
func (b *linkBatch) isMissing(ctx context.Context, row *linkRow, at rowAddress) (bool, error) {
	draft := at.draft
	if draft.Domain == nil {
		return false, api.Invalidf("domain", "%s is no longer one of this workspace's domains", draft.DomainName)
	}

	if draft.CustomCode == "" {
		found, err := b.findByKeys(row)
		if err != nil {
			return false, err
		}
		if found == nil {
			return true, nil
		}
		return false, b.rememberKeys(row, found)
	}

	isFound, err := b.findByAddress(ctx, row, at)
	if isFound || err != nil {
		return false, err
	}
	if err := b.tx.CheckCodeIsFree(ctx, draft); err != nil {
		return false, err
	}
	if err := b.tx.CheckNoLoop(ctx, draft); err != nil {
		return false, err
	}
	return true, nil
}

// makeLinks makes a link for the first missing address on each domain. The others there become its former codes.
func (b *linkBatch) makeLinks(ctx context.Context, row *linkRow, missing []rowAddress) error {
	if row.Value.UsedClicks == nil {
		row.Value.UsedClicks = new(row.Value.Clicks)
	}
	// If the row has a link at another of its addresses, the click total came with that one.
	if len(missing) < len(row.addresses) {
		row.Value.Clicks = 0
	}

	linkOnDomain := map[int64]*store.Link{}
	for _, at := range missing {
		made := linkOnDomain[at.draft.Domain.ID]
		var err error
		if made != nil {
			b.tx.AddFormerCode(made, at.draft)
		} else {
			made, err = b.makeLink(ctx, row, at.draft)
			if err != nil {
				return err
			}
			linkOnDomain[at.draft.Domain.ID] = made
		}

		// Later rows and later imports must find the link.
		if at.draft.CustomCode == "" {
			err = b.rememberKeys(row, made)
		} else {
			err = b.rememberAddress(at)
		}
		if err != nil {
			return err
		}
	}
	row.isNew = true
	return nil
}

// makeLink makes the link of one draft, with the past that the row gives it.
func (b *linkBatch) makeLink(ctx context.Context, row *linkRow, draft *link.Draft) (*store.Link, error) {
	value := &row.Value
	isOwnAddress := draft == row.ownDraft()
	made, err := b.tx.MakeLink(ctx, draft, isOwnAddress && value.IsGenerated)
	if err != nil {
		return nil, err
	}

	made.CreatedAt = value.CreatedAt.Truncate(time.Microsecond)
	made.DeletedAt = api.TimeOrNil(value.DeletedAt)
	if now := b.tx.Writer.Now(); made.DeletedAt != nil && made.DeletedAt.After(now) {
		made.DeletedAt = new(now)
	}
	if isOwnAddress {
		made.Clicks = value.Clicks
		made.UsedClicks = *value.UsedClicks
		if !b.input.DryRun {
			row.code = made.Code
		}
	}
	return made, nil
}
