// Package click answers questions about clicks: statistics, the click log and its live stream.
// The packages below it record clicks and sum them up.
package click

import (
	"context"
	"errors"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

// These limit the calls that can read many clicks, so that they take neither all processors nor all connections.
const (
	maxReports          = 5
	reportsPerWorkspace = 3
	reservedReports     = 1
)

// Service reads statistics and the click log. Each of its use cases needs the scope to read statistics,
// and fails with a *models.Error.
type Service struct {
	db    *api.Database
	links *link.Service
	// sharedPages has the newest pages of the click log, which all subscribers near its end share.
	sharedPages *feed.SharedPages[*clickEvent]
	reports     *fair.Semaphore
}

// NewService makes a Service.
func NewService(db *api.Database, links *link.Service) *Service {
	s := &Service{
		db:    db,
		links: links,
		reports: fair.NewSemaphore(fair.Limits{
			Total:        maxReports,
			PerWorkspace: reportsPerWorkspace,
			Reserved:     reservedReports,
		}),
	}
	// Many subscribers wait for a shared page, so no one subscriber's context may end its load.
	s.sharedPages = feed.NewSharedPages(func(after, through int64) (streamPage, error) {
		return s.loadStreamPage(context.Background(), store.ClickFilter{}, after, through)
	})
	return s
}

// ReadClicks waits for a slot of the filter's workspace, and runs work on a snapshot. It checks no scope.
// The snapshot comes from the read replica if there is one, and work runs a second time if that fails.
func (s *Service) ReadClicks(
	ctx context.Context,
	filter store.ClickFilter,
	work func(context.Context, *store.Snapshot) error,
) error {
	ctx = fair.WithWorkspace(ctx, filter.WorkspaceID)
	waitCtx, cancel := context.WithTimeout(ctx, api.CallTimeout)
	defer cancel()
	slot, err := s.reports.Acquire(waitCtx)
	if err != nil {
		return api.Unavailable()
	}
	defer slot.Release()

	return s.db.Run(ctx, func(ctx context.Context) error {
		read := func(snapshot *store.Snapshot) error {
			err := work(ctx, snapshot)
			if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return tooManyClicks()
			}
			return err
		}
		return s.db.OnReadReplica(ctx, func(db store.Reader) error { return db.ReadClicks(ctx, read) })
	})
}

// tooManyClicks is the error of a read that ran out of time. A retry would not help, so it blames the input.
func tooManyClicks() error {
	return api.Invalidf("from",
		"and to span more clicks than can be read in the limit of %s with this filter; ask for a shorter range",
		api.CallTimeout)
}
