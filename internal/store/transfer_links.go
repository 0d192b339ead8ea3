package store

import (
	"time"

	"github.com/waypost/waypost/internal/link/catalog"
	"github.com/waypost/waypost/internal/link/shortcode"
)

// MarkImport makes the link log say that this write is part of an import.
func (w *LinkWriter) MarkImport() {
	w.isImport = true
}

// Discard forgets all writes so far. It is for a dry run, which adds and changes no link.
func (w *LinkWriter) Discard() {
	w.writes = statements{}
	w.printed.added = nil
}

// queueImportedData stores what new links bring along from elsewhere:
// their click totals, former codes and printed addresses.
func (w *LinkWriter) queueImportedData() {
	w.queueImportedTotals()
	w.queueImportedFormerCodes()
	w.queuePrinted()
}

func (w *LinkWriter) queueImportedTotals() {
	var totals []catalog.Count
	for _, link := range w.added {
		if link.Clicks > 0 {
			totals = append(totals, catalog.Count{LinkID: link.ID, Clicks: link.Clicks})
		}
	}
	w.queueCarried(w.workspaceID, totals)
}

func (w *LinkWriter) queueImportedFormerCodes() {
	var linkIDs, domainIDs []int64
	var replacedAt []time.Time
	var codes []string
	for _, link := range w.added {
		for age, code := range link.FormerCodes {
			linkIDs = append(linkIDs, link.ID)
			domainIDs = append(domainIDs, link.DomainID)
			// A file does not say when each code was replaced. A microsecond between them keeps their order.
			replacedAt = append(replacedAt, link.UpdatedAt.Add(-time.Duration(age)*time.Microsecond))
			codes = append(codes, code)
		}
	}
	if len(codes) == 0 {
		return
	}

	w.writes.Queue(`
		INSERT INTO former_codes (workspace_id, is_custom, link_id, domain_id, replaced_at, code, folded_code)
		VALUES ($1, true, unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::timestamptz[]),
			unnest($5::text[]), unnest($6::text[]))`,
		w.workspaceID, linkIDs, domainIDs, replacedAt, codes, column(codes, shortcode.Fold))
}
