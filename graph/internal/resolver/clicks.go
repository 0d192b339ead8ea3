package resolver

import (
	"context"

	"github.com/waypost/waypost/internal/service"
	"github.com/waypost/waypost/models"
)

// ClickSource lets the transport pull clicks at its client's pace, with no queue or goroutine between.
// To have gqlgen write one as a response, the transport puts it in ToRender.
type ClickSource struct {
	Stream   *service.ClickStream
	ToRender chan<- *models.ClickEdge
}

func (r subscription) Clicks(ctx context.Context, filter *models.ClickFilter, after *string) (<-chan *models.ClickEdge, error) {
	stream, err := r.Service.WatchClicks(ctx, caller(ctx), filter, after)
	if err != nil {
		return nil, err
	}
	toRender := make(chan *models.ClickEdge, 1)
	CallOf(ctx).Clicks = &ClickSource{Stream: stream, ToRender: toRender}
	return toRender, nil
}

func (r query) LatestClickCursor(ctx context.Context) (string, error) {
	return r.Service.LatestClickCursor(ctx, caller(ctx))
}
