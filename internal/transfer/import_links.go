package transfer

import (
	"cmp"
	"context"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/transfer/scratch"
	"github.com/waypost/waypost/models"
)

// maxLinkBatchRows is the most rows of links that one transaction takes.
const maxLinkBatchRows = 2000

// linkImport is an import of links.
type linkImport struct {
	*importRun
	// dryRunRows stands in for what the earlier rows of a dry run would have stored. It is nil in a real import.
	// It has a hash of the destination under each address, and the hash of the unused cells under each idempotency key.
	dryRunRows *scratch.Table
	// hasFirstReleaseLinks is true if the first release made links here that no row has been matched with yet.
	hasFirstReleaseLinks bool
}

func (r *importRun) importLinks(ctx context.Context) error {
	links := &linkImport{importRun: r}
	var err error
	if r.input.DryRun {
		links.dryRunRows, err = scratch.NewTable(r.config.ScratchDir, r.file.Rows)
		if err != nil {
			return err
		}
		defer links.dryRunRows.Close()
	}

	links.hasFirstReleaseLinks, err = api.Query(ctx, r.db, func(ctx context.Context) (bool, error) {
		return r.db.Store.HasUnmatchedImports(ctx, r.caller.WorkspaceID())
	})
	if err != nil {
		return err
	}
	return readAhead(ctx, links.checkRows, func(rows []*linkRow) error { return links.importBatch(ctx, rows) })
}

// checkRows reads and checks the file's rows, and sends them on in batches that each fit one transaction.
func (l *linkImport) checkRows(ctx context.Context, send func([]*linkRow) error) error {
	var batch []*linkRow
	var weight link.Weight
	for read, err := range l.file.Links(ctx) {
		if err != nil {
			return err
		}
		row := l.checkRow(read)
		batch = append(batch, row)
		weight += l.weigh(row)
		if len(batch) < maxLinkBatchRows && weight < link.MaxWeight {
			continue
		}

		if err := send(batch); err != nil {
			return err
		}
		batch = nil
		weight = 0
	}

	if len(batch) == 0 {
		return nil
	}
	return send(batch)
}

// weigh returns what a row's links weigh, or the bytes of memory that the row holds if those are more.
func (l *linkImport) weigh(row *linkRow) link.Weight {
	var weight link.Weight
	for _, at := range row.addresses {
		weight += l.links.Weigh(at.draft)
	}
	return max(weight, link.Weight(row.Bytes))
}

// importBatch writes and reports some rows.
func (l *linkImport) importBatch(ctx context.Context, rows []*linkRow) error {
	if err := l.writeRows(ctx, rows); err != nil {
		return err
	}
	for _, row := range rows {
		if err := l.reportRow(row); err != nil {
			return err
		}
	}
	return l.report.rowProgress()
}

// writeRows decides the rows in order, in one transaction.
func (l *linkImport) writeRows(ctx context.Context, rows []*linkRow) error {
	write := link.ImportWrite{IsDryRun: l.input.DryRun, PendingDomains: l.hosts.pending}
	for _, row := range rows {
		for _, at := range row.addresses {
			write.Drafts = append(write.Drafts, at.draft)
			if l.mayBePrinted(at) {
				write.PrintedCodes = append(write.PrintedCodes, shortcode.Fold(at.draft.CustomCode))
			}
		}
		if row.keys != (rowKeys{}) {
			write.IdempotencyKeys = append(write.IdempotencyKeys, row.keys.byCells, row.keys.byMeaning)
		}
	}
	if len(write.Drafts) == 0 {
		return nil
	}

	batch := &linkBatch{linkImport: l, newKeys: map[string]*keyedLink{}}
	err := l.links.WriteImport(ctx, l.caller, write, func(ctx context.Context, tx *link.ImportTx) error {
		batch.tx = tx
		return batch.write(ctx, rows)
	})
	return cmp.Or(batch.question, err)
}

const (
	onOtherDomainNote = "A link that an earlier import put on another domain stays there. " +
		"It answers on the file's host too, once that is registered. " +
		"To move it, delete it, erase it from the trash, and import the file again."
	atFirstReleaseCodeNote = "An earlier import stored a link under another code than it had, " +
		"such as a secret link without its key. " +
		"Delete that link, erase it from the trash, and import the file again."
)

func (l *linkImport) reportRow(row *linkRow) error {
	if row.Err != nil {
		return l.report.failRow(&row.RawRow, row.Err)
	}

	var notes []string
	if row.isNew {
		l.report.Created++
		notes = row.notes
	} else {
		l.report.Unchanged++
		if row.otherDomain != nil {
			notes = append(notes, onOtherDomainNote)
		}
		if row.isAtFirstReleaseCode {
			notes = append(notes, atFirstReleaseCodeNote)
		}
	}

	// A note names a row by its code only if the file gives it one.
	code := ""
	if row.Value.Code != "" {
		code = cmp.Or(row.code, row.Value.Code)
	}
	for _, note := range notes {
		l.report.noteRow(note, row.Line, code)
	}

	if l.report.wantsSample() {
		l.report.Samples = append(l.report.Samples, l.sampleOf(row))
	}
	return nil
}

func (l *linkImport) sampleOf(row *linkRow) models.ImportSample {
	draft := row.ownDraft()
	tags := api.Map(draft.Tags, func(tag store.Tag) string { return tag.Name })
	sample := models.ImportSample{
		Line:           row.Line,
		Outcome:        "unchanged",
		DestinationURL: draft.Destination,
		Title:          api.ValueOf(draft.Title),
		Tags:           append([]string{}, tags...),
		CreatedAt:      api.TimeOrNil(row.Value.CreatedAt),
		ExpiresAt:      draft.Behaviour.ExpiresAt,
		Clicks:         row.Value.Clicks,
		Paused:         draft.Behaviour.Paused,
	}
	if row.isNew {
		sample.Outcome = "created"
	}
	if row.code != "" {
		sample.ShortURL = l.shortURL(cmp.Or(row.otherDomain, draft.Domain), row.code)
	}
	return sample
}
