package tag

import (
	"context"
	"time"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// Service runs the use cases of a workspace's tags. Each fails only with a *models.Error.
type Service struct {
	db *api.Database
	// retagTimeLimit is how long a call waits for its job before it answers that the work is not complete.
	retagTimeLimit time.Duration
}

// NewService makes a Service.
func NewService(db *api.Database) *Service { return &Service{db: db, retagTimeLimit: 20 * time.Second} }

// ListInput asks for a page of tags.
type ListInput struct {
	First  *int
	After  *string
	Search *string
}

// Page is one page of a list of tags.
type Page struct {
	Nodes    []*models.Tag
	PageInfo models.PageInfo
}

// List reads a page of the tags that links outside the trash have, by name.
func (s *Service) List(ctx context.Context, caller access.Caller, input ListInput) (*Page, error) {
	if err := caller.Needs(models.ScopeLinksRead); err != nil {
		return nil, err
	}
	size, invalid := api.CheckPageSize("first", input.First)
	if invalid != nil {
		return nil, invalid
	}
	search, invalid := api.CheckSearch(input.Search)
	if invalid != nil {
		return nil, invalid
	}
	// The row beyond the page's size tells whether there is a next page.
	query := store.TagQuery{WorkspaceID: caller.WorkspaceID(), Search: search, Limit: size + 1}
	if input.After != nil {
		after, err := cursor.DecodeTag(*input.After)
		if err != nil {
			return nil, api.Invalid("after", err)
		}
		query.After = after
	}

	page := &Page{}
	var tags []store.Tag
	err := s.db.Run(ctx, func(ctx context.Context) error {
		var err error
		tags, page.PageInfo.HasPreviousPage, err = s.db.Store.ListTags(ctx, query)
		return err
	})
	if err != nil {
		return nil, err
	}

	page.PageInfo.HasNextPage = len(tags) > size
	tags = tags[:min(len(tags), size)]
	page.Nodes = api.Map(tags, present)
	if len(tags) > 0 {
		page.PageInfo.StartCursor = new(cursor.EncodeTag(tags[0].CaselessKey))
		page.PageInfo.EndCursor = new(cursor.EncodeTag(tags[len(tags)-1].CaselessKey))
	}
	return page, nil
}

func present(tag store.Tag) *models.Tag { return &models.Tag{Name: tag.Name, LinkCount: tag.LinkCount} }
