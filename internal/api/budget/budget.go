// Package budget bounds the memory of all API calls together.
// A call takes what it is about to use, by a generous estimate, and gives it all back when it ends.
//
// The memory is in three parts. A call starts in one of the small slots, and moves to the large pool if it outgrows
// that, so large calls cannot starve the usual ones. A subscription moves to a pool of its own once it has started.
// Each part is larger than what one workspace can take of it.
package budget

import (
	"context"
	"sync"
	"time"

	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/models"
)

const (
	slots             = 320
	slotsPerWorkspace = 256
	reservedSlots     = 32
	slotBytes         = 512 << 10

	largePoolBytes         = 384 << 20
	largeBytesPerWorkspace = 320 << 20
	// admitBelow is the use of the large pool up to which any call may enter it. The rest is for the calls inside to
	// grow, and for the first call of another workspace.
	admitBelow = 96 << 20
	// maxCallBytes is the most that one call may take.
	maxCallBytes = 256 << 20

	subscriptionPoolBytes         = 160 << 20
	subscriptionBytesPerWorkspace = 128 << 20

	// waitTimeout is how long a call waits for a slot, or to enter the large pool.
	waitTimeout = 10 * time.Second
)

// Budget is the memory that a process's calls share.
type Budget struct {
	slots *fair.Semaphore
	// large counts the bytes of the calls that have outgrown a slot, and subscriptions those of subscriptions.
	large         *fair.Semaphore
	subscriptions *fair.Semaphore
}

// New makes a Budget with nothing taken.
func New() *Budget {
	return &Budget{
		slots: fair.NewSemaphore(fair.Limits{Total: slots, PerWorkspace: slotsPerWorkspace, Reserved: reservedSlots}),
		large: fair.NewSemaphore(fair.Limits{
			Total:        largePoolBytes,
			PerWorkspace: largeBytesPerWorkspace,
			Reserved:     largePoolBytes - admitBelow,
		}),
		subscriptions: fair.NewSemaphore(fair.Limits{
			Total:        subscriptionPoolBytes,
			PerWorkspace: subscriptionBytesPerWorkspace,
		}),
	}
}

// Lease starts a call. The call must end with Release.
func (b *Budget) Lease() *Lease {
	return &Lease{budget: b}
}

// Lease is what one call has taken. The call's goroutines may share it.
type Lease struct {
	budget *Budget

	mu sync.Mutex
	// taken is the sum of all calls to Take. It is in the large pool if it is more than slotBytes.
	taken int
	// held is the call's slot or its part of the large pool, and kept what it holds as a subscription. Each can be nil.
	held *fair.Slot
	kept *fair.Slot
}

// Take adds bytes to what the call holds. It fails as Invalid if no call may have that much, and as Unavailable if
// other calls have it. It waits only while the call holds neither a slot nor a part of the large pool.
func (l *Lease) Take(ctx context.Context, bytes int) error {
	l.mu.Lock()
	defer l.mu.Unlock()

	if l.taken+bytes > maxCallBytes {
		return models.Errorf(models.Invalid, "",
			"The call needs too much memory; the limit is %d MiB. Ask for fewer fields or smaller pages.",
			maxCallBytes>>20)
	}
	if !l.reserve(ctx, bytes) {
		return models.Errorf(models.Unavailable, "",
			"The server is busy with other calls. Try again; with an idempotency key that is safe.")
	}
	l.taken += bytes
	return nil
}

// reserve finds room for more bytes in the part of the budget that fits the call's new size.
func (l *Lease) reserve(ctx context.Context, bytes int) bool {
	if l.taken > slotBytes {
		return l.held.TryGrow(bytes)
	}

	if total := l.taken + bytes; total > slotBytes {
		l.held.Release()
		l.held = acquire(ctx, l.budget.large, total)
	} else if l.held == nil {
		l.held = acquire(ctx, l.budget.slots, 1)
	}
	return l.held != nil
}

// acquire waits for units of one part of the budget. It returns nil if it does not get them in time.
func acquire(ctx context.Context, part *fair.Semaphore, units int) *fair.Slot {
	// Free units are taken without the cost of a timer.
	if slot := part.TryAcquire(ctx, units); slot != nil {
		return slot
	}

	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	slot, _ := part.AcquireUnits(ctx, units) // It fails only when ctx ends, and slot is then nil.
	return slot
}

// Keep turns the call into a subscription. It gives back what the call took to start, and takes what it will hold
// while it runs. It fails as Invalid if the subscriptions' pool has no room for ctx's workspace.
func (l *Lease) Keep(ctx context.Context, bytes int) error {
	l.Release()

	l.mu.Lock()
	defer l.mu.Unlock()

	l.kept = l.budget.subscriptions.TryAcquire(ctx, bytes)
	if l.kept == nil {
		return models.Errorf(models.Invalid, "",
			"The server has too many subscriptions; the limit is %d MiB of them for a workspace, and %d MiB in all.",
			subscriptionBytesPerWorkspace>>20, subscriptionPoolBytes>>20)
	}
	return nil
}

// Release gives back all that the call holds.
func (l *Lease) Release() {
	l.mu.Lock()
	defer l.mu.Unlock()

	l.held.Release()
	l.held = nil
	l.taken = 0

	l.kept.Release()
	l.kept = nil
}
