package transfer

import (
	"context"
	"io"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/transfer/format"
	"github.com/waypost/waypost/models"
)

// An export's pages begin small, and double as long as their links fit.
const (
	minLinksPerPage = 250
	maxLinksPerPage = 4000
)

// ExportLinks writes the links that a filter selects, oldest first.
// It reads them page by page, so that a slow reader holds nothing in the database.
func (s *Service) ExportLinks(
	ctx context.Context, caller access.Caller, given models.LinkFilter, kind format.Format, to io.Writer,
) error {
	// This also checks that the caller may read links.
	domains, err := s.domains.List(ctx, caller)
	if err != nil {
		return err
	}
	registered := domains[1:] // The default domain comes first.

	filter, err := s.links.ResolveFilter(ctx, caller, given)
	if err != nil {
		return err
	}

	return s.exports.Do(ctx, caller.WorkspaceID(), func() error {
		return s.writeLinks(ctx, caller, filter, format.NewLinkWriter(to, kind, registered))
	})
}

func (s *Service) writeLinks(
	ctx context.Context, caller access.Caller, filter store.LinkFilter, file format.Writer[format.Link],
) error {
	read := func(ctx context.Context, send func([]store.Link) error) error { return s.readLinks(ctx, filter, send) }
	var exported format.Link
	err := readAhead(ctx, read, func(links []store.Link) error {
		for i := range links {
			exported = s.exportedLink(caller, &links[i])
			if err := file.Write(&exported); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return file.Finish()
}

// readLinks sends a filter's links on in pages.
func (s *Service) readLinks(ctx context.Context, filter store.LinkFilter, send func([]store.Link) error) error {
	scan := store.LinkScan{Filter: filter, Limit: minLinksPerPage}
	for {
		page, err := s.readLinkPage(ctx, scan)
		if err != nil {
			return err
		}
		if err := send(page.Links); err != nil || page.IsLast {
			return err
		}

		last := &page.Links[len(page.Links)-1]
		scan.From = &cursor.Link{CreatedAt: last.CreatedAt, ID: last.ID}
		if len(page.Links) == scan.Limit {
			scan.Limit = min(2*scan.Limit, maxLinksPerPage)
		} else {
			scan.Limit = len(page.Links)
		}
	}
}

// readLinkPage reads from the read replica, if there is one.
func (s *Service) readLinkPage(ctx context.Context, scan store.LinkScan) (store.ExportPage, error) {
	var page store.ExportPage
	err := s.db.Run(ctx, func(ctx context.Context) error {
		return s.db.OnReadReplica(ctx, func(db store.Reader) error {
			var err error
			page, err = db.ExportLinks(ctx, scan)
			return err
		})
	})
	return page, err
}

func (s *Service) exportedLink(caller access.Caller, stored *store.Link) format.Link {
	exported := format.Link{
		Address:        format.Address{Host: stored.Host, Code: stored.Code},
		ShortURL:       s.links.BaseOf(stored).ShortURL(stored.Code),
		IsGenerated:    !stored.IsCustom,
		DestinationURL: stored.DestinationURL,
		Title:          api.ValueOf(stored.Title),
		Tags:           stored.TagNames,
		Behaviour:      stored.Behaviour,
		CreatedAt:      stored.CreatedAt,
		DeletedAt:      api.ValueOf(stored.DeletedAt),
		Clicks:         stored.Clicks,
	}
	for _, code := range stored.FormerCodes {
		exported.Aliases = append(exported.Aliases, format.Address{Host: stored.Host, Code: code})
	}
	if stored.Behaviour.MaxClicks != nil {
		exported.UsedClicks = &stored.UsedClicks
	}

	// A password's hash goes only to those who could change that password.
	if stored.Behaviour.PasswordHash != "" && !caller.Has(models.ScopeLinksWrite) {
		exported.Behaviour.PasswordHash = ""
		exported.PauseReason = format.HadPassword
	}
	return exported
}
