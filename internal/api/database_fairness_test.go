package api

import (
	"context"
	"sync"
	"testing"

	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/models"
)

// holdConnections starts calls of a workspace that keep their connections until the test ends.
// It returns when they all run.
func holdConnections(t *testing.T, db testDatabase, id models.WorkspaceID, count int) {
	var calls sync.WaitGroup
	t.Cleanup(calls.Wait)

	running := make(chan struct{})
	for range count {
		calls.Go(func() {
			_ = db.Run(fair.WithWorkspace(t.Context(), id), func(ctx context.Context) error {
				running <- struct{}{}
				<-ctx.Done()
				return nil
			})
		})
		<-running
	}
}

func doNothing(context.Context) error { return nil }

func TestAWorkspaceThatHoldsAllItsConnectionsStopsOnlyItsOwnReads(t *testing.T) {
	t.Parallel()
	db := newTestDatabase(t)
	holdConnections(t, db, 1, connectionsPerWorkspace)

	// With a context that has ended, a call succeeds only if it need not wait.
	own := fair.WithWorkspace(cancelled(), 1)
	if err := db.Run(own, doNothing); codeOf(err) != models.Unavailable {
		t.Errorf("another read of the workspace got %v", err)
	}
	if err := db.Run(fair.WithWorkspace(cancelled(), 2), doNothing); err != nil {
		t.Errorf("a neighbour's read got %v", err)
	}

	// If a write waited for its workspace's reads while it had the turn, it would hold up everybody's writes.
	read := func(ctx context.Context) error { return db.Run(ctx, doNothing) }
	if err := db.RunLinkWrite(own, 1, read); err != nil {
		t.Errorf("a write to the workspace's links got %v", err)
	}
	if err := db.RunAudited(own, read); err != nil {
		t.Errorf("an audited transaction of the workspace got %v", err)
	}
}
