package api

import (
	"context"

	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/models"
)

// WorkspaceSemaphore is a semaphore for long jobs. No workspace gets more than half of its slots.
type WorkspaceSemaphore struct {
	// jobs names the work in an error, such as "imports".
	jobs   string
	limits fair.Limits
	slots  *fair.Semaphore
}

// NewWorkspaceSemaphore makes a WorkspaceSemaphore. It needs two slots or more.
func NewWorkspaceSemaphore(jobs string, slots int) *WorkspaceSemaphore {
	limits := fair.Limits{Total: slots, PerWorkspace: slots / 2}
	return &WorkspaceSemaphore{jobs: jobs, limits: limits, slots: fair.NewSemaphore(limits)}
}

// Do holds a slot while work runs. It fails as unavailable if it gets none within CallTimeout.
func (s *WorkspaceSemaphore) Do(ctx context.Context, workspaceID models.WorkspaceID, work func() error) error {
	waiting, cancel := context.WithTimeout(fair.WithWorkspace(ctx, workspaceID), CallTimeout)
	defer cancel()

	slot, err := s.slots.Acquire(waiting)
	if err != nil {
		return models.Errorf(models.Unavailable, "",
			"Too many %s are running; the limit is %d at once, and %d for a workspace. Try again when one has ended.",
			s.jobs, s.limits.Total, s.limits.PerWorkspace)
	}
	defer slot.Release()

	return work()
}
