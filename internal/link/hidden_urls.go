package link

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/subkey"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// A guarded link has a password, a click limit or a confirmation. A caller who may read only clicks and statistics
// must not learn its URLs from them. That includes the label of a variant without a name, which is its URL.

var (
	urlLabel    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:\S`)
	hiddenLabel = regexp.MustCompile(`^Hidden URL [0-9a-f]{12}$`)
)

// HidesURLs reports whether a link's URLs must be hidden from a caller who sees its clicks.
func HidesURLs(caller access.Caller, link *store.Link) bool {
	return link.Behaviour.IsGuarded() && !caller.Has(models.ScopeLinksRead)
}

// PresentTo returns a link as a caller sees it among clicks or statistics.
func (p *Presenter) PresentTo(caller access.Caller, link *store.Link) *models.Link {
	if HidesURLs(caller, link) {
		return p.WithoutURLs(p.Present(link))
	}
	return p.Present(link)
}

// WithoutURLs copies a link with its URLs left empty.
func (p *Presenter) WithoutURLs(link *models.Link) *models.Link {
	shown := *link
	shown.DestinationURL = ""
	shown.FallbackURL = nil
	// The result of a check names the URL that failed.
	shown.Health = nil

	shown.Rules = make([]*models.Rule, len(link.Rules))
	for i, rule := range link.Rules {
		shown.Rules[i] = new(*rule)
		shown.Rules[i].DestinationURL = ""
	}
	shown.Variants = make([]*models.Variant, len(link.Variants))
	for i, variant := range link.Variants {
		label := p.hideLabel(variant.Label)
		shown.Variants[i] = &models.Variant{Name: variant.Name, Weight: variant.Weight, Label: label}
	}
	return &shown
}

// WithoutURLLabel copies a click with its variant's label hidden.
func (p *Presenter) WithoutURLLabel(click *clickdata.Click) *clickdata.Click {
	shown := *click
	shown.Traits[clickdata.Variant] = p.hideLabel(click.Traits[clickdata.Variant])
	return &shown
}

// hideLabel gives a label that is a URL a lasting stand-in, so that variants can still be told apart.
func (p *Presenter) hideLabel(label string) string {
	if !urlLabel.MatchString(label) {
		return label
	}
	return fmt.Sprintf("Hidden URL %x", subkey.Derive(p.secret, "variant label "+label)[:6])
}

// HideVariantRows hides the URLs in a breakdown by variant. A row does not say which links it counts,
// so all are hidden if the filter can reach any guarded link that has or had variants.
func (p *Presenter) HideVariantRows(
	ctx context.Context, caller access.Caller, filter store.ClickFilter, report *clickdata.Report,
) error {
	rows := report.Top[clickdata.Variant]
	isURL := func(row clickdata.Slice) bool { return urlLabel.MatchString(row.Value) }
	if caller.Has(models.ScopeLinksRead) || !slices.ContainsFunc(rows, isURL) {
		return nil
	}

	isGuarded, err := api.Query(ctx, p.db, func(ctx context.Context) (bool, error) {
		return p.db.Store.HasGuardedSplitTest(ctx, caller.WorkspaceID(), filter.LinkIDs)
	})
	if err != nil || !isGuarded {
		return err
	}
	for i := range rows {
		rows[i].Value = p.hideLabel(rows[i].Value)
	}
	return nil
}

// CheckHiddenLabels refuses a drill-down to a stand-in, which would count nothing.
func CheckHiddenLabels(caller access.Caller, filter store.ClickFilter) *models.Error {
	if caller.Has(models.ScopeLinksRead) {
		return nil
	}
	for _, part := range filter.Traits {
		if part.Trait == clickdata.Variant && slices.ContainsFunc(part.Values, hiddenLabel.MatchString) {
			return models.Errorf(models.Forbidden, "values",
				"Filtering by a variant whose URL is hidden needs the scope LINKS_READ.")
		}
	}
	return nil
}
