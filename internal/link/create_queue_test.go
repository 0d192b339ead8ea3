package link

import (
	"slices"
	"testing"

	"github.com/waypost/waypost/models"
)

func TestACreateTakesAlongThoseOfItsWorkspaceThatFitInATransaction(t *testing.T) {
	var queue createQueue
	add := func(workspaceID models.WorkspaceID, weight Weight) *createJob {
		job := &createJob{workspaceID: workspaceID, weight: weight}
		queue.add(job)
		return job
	}
	earlier := add(1, 1)
	foreign := add(2, 1)
	own := add(1, 2)
	tooLarge := add(1, MaxWeight-2)
	fitting := add(1, MaxWeight-3)

	if taken := queue.take(own); !slices.Equal(taken, []*createJob{earlier, own, fitting}) {
		t.Errorf("took %v", taken)
	}
	if !slices.Equal(queue.waiting, []*createJob{foreign, tooLarge}) {
		t.Errorf("left %v", queue.waiting)
	}
	if taken := queue.take(earlier); taken != nil {
		t.Errorf("a job that was taken along took %v", taken)
	}
}
