package api

import (
	"testing"
	"testing/synctest"

	"github.com/waypost/waypost/models"
)

func TestNoWorkspaceGetsMoreThanHalfOfTheSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		semaphore := NewWorkspaceSemaphore("imports", 2)
		finish := make(chan struct{})
		startJob := func(workspaceID models.WorkspaceID) {
			go func() {
				_ = semaphore.Do(t.Context(), workspaceID, func() error {
					<-finish
					return nil
				})
			}()
			synctest.Wait()
		}
		expect := func(when string, workspaceID models.WorkspaceID, want models.ErrorCode) {
			err := semaphore.Do(t.Context(), workspaceID, func() error { return nil })
			if codeOf(err) != want {
				t.Errorf("%s, workspace %d gets %v", when, workspaceID, err)
			}
		}

		startJob(1)
		expect("while workspace 1 has its half", 1, models.Unavailable)
		expect("while workspace 1 has its half", 2, "")

		startJob(2)
		expect("while all slots are taken", 3, models.Unavailable)

		close(finish)
		expect("after the jobs", 1, "")
		expect("after the jobs", 3, "")
	})
}
