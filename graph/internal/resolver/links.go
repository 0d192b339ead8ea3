package resolver

import (
	"context"

	"github.com/waypost/waypost/internal/service"
	"github.com/waypost/waypost/models"
)

func (r query) Link(ctx context.Context, id string) (*models.Link, error) {
	return r.Service.Link(ctx, caller(ctx), id)
}

func (r query) LinkByCode(ctx context.Context, code string, domain *string) (*models.Link, error) {
	return r.Service.LinkByCode(ctx, caller(ctx), code, domain)
}

func (r query) Links(ctx context.Context, first *int, after *string, last *int, before *string, filter *models.LinkFilter, orderBy models.LinkOrder) (*service.LinkPage, error) {
	page, err := r.Service.ListLinks(ctx, caller(ctx), service.ListLinksInput{
		First: first, After: after, Last: last, Before: before, Filter: filter, Order: orderBy,
	})
	if err != nil {
		return nil, err
	}
	// A page holds whole links, whichever of their fields were asked for.
	return page, CallOf(ctx).Memory.Take(ctx, page.Bytes)
}

func (r linkConnection) TotalCount(ctx context.Context, page *service.LinkPage) (int64, error) {
	return r.Service.CountLinks(ctx, page)
}

func (r query) Tags(ctx context.Context, first *int, after, search *string) (*service.TagPage, error) {
	return r.Service.ListTags(ctx, caller(ctx), service.ListTagsInput{First: first, After: after, Search: search})
}
