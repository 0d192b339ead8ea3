package fair

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/waypost/waypost/models"
)

// calls are calls that hold one unit each until the test ends them. It must be used inside synctest.Test.
type calls struct {
	t         *testing.T
	semaphore *Semaphore

	mu sync.Mutex
	// running has the slots of the calls that were let in, oldest first.
	running []*Slot
}

// start begins a call for each of the workspaces, in order.
func (c *calls) start(ids ...models.WorkspaceID) {
	for _, id := range ids {
		go func() {
			slot, err := c.semaphore.Acquire(WithWorkspace(c.t.Context(), id))
			if err != nil {
				return
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			c.running = append(c.running, slot)
		}()
		synctest.Wait()
	}
}

func (c *calls) endOldest() {
	c.mu.Lock()
	c.running[0].Release()
	c.running = c.running[1:]
	c.mu.Unlock()
	synctest.Wait()
}

func (c *calls) expectRunning(want ...models.WorkspaceID) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()

	var got []models.WorkspaceID
	for _, slot := range c.running {
		got = append(got, slot.workspaceID)
	}
	if !slices.Equal(got, want) {
		c.t.Fatalf("calls of the workspaces %v are running, want %v", got, want)
	}
}

func TestWorkspacesTakeTurnsAtWorkThatRunsOneAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &calls{t: t, semaphore: NewSemaphore(OneAtATime())}
		c.start(1, 1, 1, 1, 2, 2, 3)

		for _, want := range []models.WorkspaceID{1, 2, 3, 1, 2, 1, 1} {
			c.expectRunning(want)
			c.endOldest()
		}
	})
}

func TestWorkspacesThatKeepComingBackDoNotStarveOneThatWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &calls{t: t, semaphore: NewSemaphore(OneAtATime())}
		c.start(1, 1, 2)
		c.endOldest()

		c.start(3)
		c.endOldest()

		c.expectRunning(1)
	})
}

func TestBusyWorkspacesLeaveRoomForAQuietOneAndEndWithEqualParts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &calls{t: t, semaphore: NewSemaphore(Limits{Total: 5, PerWorkspace: 3, Reserved: 1})}

		c.start(1, 1, 1, 1, 1)
		c.expectRunning(1, 1, 1)
		c.start(2, 2, 2, 2)
		c.expectRunning(1, 1, 1, 2)
		c.endOldest()
		c.expectRunning(1, 1, 2, 2)
		c.start(3, 4)
		c.expectRunning(1, 1, 2, 2, 3)
		c.endOldest()
		c.expectRunning(1, 2, 2, 3, 4)
	})
}

func TestAWaiterThatGivesUpLetsInTheSmallerOneBehindIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &calls{t: t, semaphore: NewSemaphore(Limits{Total: 3, PerWorkspace: 3})}
		c.start(1)
		ctx, giveUp := context.WithCancel(WithWorkspace(t.Context(), 1))
		go func() {
			if _, err := c.semaphore.AcquireUnits(ctx, 3); !errors.Is(err, context.Canceled) {
				t.Errorf("the large call got %v", err)
			}
		}()
		synctest.Wait()
		c.start(1)
		c.expectRunning(1)

		giveUp()
		synctest.Wait()

		c.expectRunning(1, 1)
	})
}

func TestASlotGrowsIntoTheReserveButNotPastItsWorkspacesLimit(t *testing.T) {
	semaphore := NewSemaphore(Limits{Total: 10, PerWorkspace: 8, Reserved: 5})
	ctx := WithWorkspace(t.Context(), 1)
	slot := semaphore.TryAcquire(ctx, 5)

	if semaphore.TryAcquire(ctx, 1) != nil {
		t.Error("a second call of the workspace began in the reserve")
	}
	if !slot.TryGrow(3) || slot.TryGrow(1) {
		t.Error("the slot did not grow to exactly 8 units")
	}
	slot.Release()
	if semaphore.TryAcquire(ctx, 8) == nil {
		t.Error("the units that the slot grew by were not given back")
	}
}

func TestNothingStaysTakenAfterCallsFailOrGiveUpAtAnyMoment(t *testing.T) {
	semaphore := NewSemaphore(Limits{Total: 3, PerWorkspace: 2, Reserved: 1})

	var group sync.WaitGroup
	for i := range 2000 {
		ctx, giveUp := context.WithCancel(WithWorkspace(t.Context(), models.WorkspaceID(i%4)))
		group.Go(func() {
			_ = semaphore.Do(ctx, func() error {
				<-ctx.Done()
				return ctx.Err()
			})
		})
		group.Go(giveUp)
	}
	group.Wait()

	if semaphore.used != 0 || len(semaphore.held) != 0 || len(semaphore.queues) != 0 {
		t.Errorf("%d units are taken, by %v, and %v wait", semaphore.used, semaphore.held, semaphore.queues)
	}
}
