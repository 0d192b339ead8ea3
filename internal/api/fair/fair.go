// Package fair shares what a process has only so much of, such as connections or memory, between workspaces.
//
// A transport marks a call's context with its workspace, and the call then waits at each Semaphore under that name.
// No workspace can hold all of a Semaphore that has several units, and of those that wait, the one that holds least
// goes first. One workspace's heaviest calls therefore hold up only its own.
package fair

import (
	"container/list"
	"context"
	"sync"

	"github.com/waypost/waypost/models"
)

type workspaceKey struct{}

// WithWorkspace marks a context as that of a workspace's call.
// Calls without a mark, such as the check of a key, count as one more workspace.
func WithWorkspace(ctx context.Context, id models.WorkspaceID) context.Context {
	return context.WithValue(ctx, workspaceKey{}, id)
}

// WorkspaceOf returns the workspace that a context works for, or 0.
func WorkspaceOf(ctx context.Context) models.WorkspaceID {
	id, _ := ctx.Value(workspaceKey{}).(models.WorkspaceID)
	return id
}

// Limits are the size of a Semaphore, in units such as calls or bytes.
type Limits struct {
	Total int
	// PerWorkspace is the most that one workspace can hold.
	PerWorkspace int
	// Reserved is the last part of Total. Once only that is free, only a workspace that holds nothing is let in,
	// so that several busy workspaces still leave room for a quiet one.
	Reserved int
}

// OneAtATime are the limits of work that never runs in parallel. The waiting workspaces take turns.
func OneAtATime() Limits { return Limits{Total: 1, PerWorkspace: 1} }

// Semaphore hands out units within its Limits. The calls of one workspace get theirs in order of arrival.
type Semaphore struct {
	limits Limits

	mu   sync.Mutex
	used int
	// held has an entry for each workspace that holds something.
	held map[models.WorkspaceID]int
	// queues has an entry for each workspace that waits.
	queues map[models.WorkspaceID]*queue
	// lastTurn is the highest turn that a queue has been given.
	lastTurn int64
}

// queue is the calls of one workspace that wait.
type queue struct {
	workspaceID models.WorkspaceID
	// waiters holds values of type *waiter.
	waiters list.List
	// turn decides between workspaces that hold the same amount: the lowest goes first.
	turn int64
}

type waiter struct {
	units int
	// granted is closed when the waiter has its units.
	granted chan struct{}
}

// NewSemaphore makes a Semaphore of which nothing is taken.
func NewSemaphore(limits Limits) *Semaphore {
	return &Semaphore{
		limits: limits,
		held:   map[models.WorkspaceID]int{},
		queues: map[models.WorkspaceID]*queue{},
	}
}

// Do holds one unit while work runs. It fails with ctx's error if ctx ends before it has the unit.
func (s *Semaphore) Do(ctx context.Context, work func() error) error {
	slot, err := s.Acquire(ctx)
	if err != nil {
		return err
	}
	defer slot.Release()
	return work()
}

// Acquire waits for one unit. It fails with ctx's error if ctx ends first.
func (s *Semaphore) Acquire(ctx context.Context) (*Slot, error) { return s.AcquireUnits(ctx, 1) }

// AcquireUnits is Acquire for several units at once.
func (s *Semaphore) AcquireUnits(ctx context.Context, units int) (*Slot, error) {
	slot := &Slot{semaphore: s, workspaceID: WorkspaceOf(ctx), units: units}

	s.mu.Lock()
	if s.tryTake(slot) {
		s.mu.Unlock()
		return slot, nil
	}
	waiting := &waiter{units: units, granted: make(chan struct{})}
	own := s.queueOf(slot.workspaceID)
	place := own.waiters.PushBack(waiting)
	s.mu.Unlock()

	select {
	case <-waiting.granted:
		return slot, nil
	case <-ctx.Done():
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-waiting.granted:
		// The units came while ctx was ending.
		s.add(slot.workspaceID, -units)
	default:
		s.dequeue(own, place)
	}
	s.grant()
	return nil, ctx.Err()
}

// TryAcquire takes units for ctx's workspace if that needs no wait. Otherwise it returns nil.
func (s *Semaphore) TryAcquire(ctx context.Context, units int) *Slot {
	slot := &Slot{semaphore: s, workspaceID: WorkspaceOf(ctx), units: units}

	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.tryTake(slot) {
		return nil
	}
	return slot
}

func (s *Semaphore) tryTake(slot *Slot) bool {
	if s.queues[slot.workspaceID] != nil || !s.admits(slot.workspaceID, slot.units) {
		return false
	}
	s.add(slot.workspaceID, slot.units)
	return true
}

// admits reports whether a workspace may begin another call that takes so many units.
func (s *Semaphore) admits(id models.WorkspaceID, units int) bool {
	isOnlyReserveFree := s.used >= s.limits.Total-s.limits.Reserved
	if isOnlyReserveFree && s.held[id] > 0 {
		return false
	}
	return s.fits(id, units)
}

func (s *Semaphore) fits(id models.WorkspaceID, units int) bool {
	return s.used+units <= s.limits.Total && s.held[id]+units <= s.limits.PerWorkspace
}

// add changes what a workspace holds. The units are negative when they are given back.
func (s *Semaphore) add(id models.WorkspaceID, units int) {
	s.used += units
	s.held[id] += units
	if s.held[id] == 0 {
		delete(s.held, id)
	}
}

// queueOf returns a workspace's queue. A new one goes behind the others.
func (s *Semaphore) queueOf(id models.WorkspaceID) *queue {
	own := s.queues[id]
	if own == nil {
		own = &queue{workspaceID: id}
		s.queues[id] = own
		s.moveToBack(own)
	}
	return own
}

func (s *Semaphore) moveToBack(q *queue) {
	s.lastTurn++
	q.turn = s.lastTurn
}

func (s *Semaphore) dequeue(q *queue, place *list.Element) {
	q.waiters.Remove(place)
	if q.waiters.Len() == 0 {
		delete(s.queues, q.workspaceID)
	}
}

// grant lets in as many waiters as the limits allow.
func (s *Semaphore) grant() {
	for next := s.nextQueue(); next != nil; next = s.nextQueue() {
		first := next.first()
		s.dequeue(next, next.waiters.Front())
		s.add(next.workspaceID, first.units)
		close(first.granted)
	}
}

// nextQueue returns the queue whose first waiter is to be let in now, or nil.
func (s *Semaphore) nextQueue() *queue {
	var best *queue
	for id, candidate := range s.queues {
		if !s.admits(id, candidate.first().units) {
			continue
		}
		if best == nil || s.goesBefore(candidate, best) {
			best = candidate
		}
	}
	return best
}

func (s *Semaphore) goesBefore(a, b *queue) bool {
	if s.held[a.workspaceID] != s.held[b.workspaceID] {
		return s.held[a.workspaceID] < s.held[b.workspaceID]
	}
	return a.turn < b.turn
}

func (q *queue) first() *waiter { return q.waiters.Front().Value.(*waiter) }

// Slot is the units that one call holds.
type Slot struct {
	semaphore   *Semaphore
	workspaceID models.WorkspaceID
	units       int
}

// TryGrow takes more units if they are there, and reports whether it did. It may take reserved ones. It never waits,
// because calls that wait while they hold something can keep each other from finishing.
func (slot *Slot) TryGrow(units int) bool {
	s := slot.semaphore
	s.mu.Lock()
	defer s.mu.Unlock()

	if !s.fits(slot.workspaceID, units) {
		return false
	}
	s.add(slot.workspaceID, units)
	slot.units += units
	return true
}

// Release gives the units back. It does nothing for a nil Slot, or for one that is released already.
func (slot *Slot) Release() {
	if slot == nil {
		return
	}
	s := slot.semaphore
	s.mu.Lock()
	defer s.mu.Unlock()

	s.add(slot.workspaceID, -slot.units)
	slot.units = 0
	// The workspace has had its turn, so one that began to wait meanwhile goes first.
	if own := s.queues[slot.workspaceID]; own != nil {
		s.moveToBack(own)
	}
	s.grant()
}
