// Package budget bounds the memory of all API calls together.
// A call takes what it is about to use, by a generous estimate, and gives it all back when it ends.
package budget

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/waypost/waypost/models"
)

const (
	// A call's first MiB comes from a pool of its own, so that large calls cannot starve the usual ones.
	smallCallBytes = 1 << 20
	smallPoolBytes = 64 << 20
	largePoolBytes = 256 << 20
	// lastingPoolBytes is for subscriptions.
	lastingPoolBytes = 128 << 20

	patience = 5 * time.Second
)

// Budget is the memory that calls share.
type Budget struct {
	small, large, lasting *semaphore.Weighted
}

// New makes a Budget with nothing taken.
func New() *Budget {
	return &Budget{semaphore.NewWeighted(smallPoolBytes), semaphore.NewWeighted(largePoolBytes), semaphore.NewWeighted(lastingPoolBytes)}
}

// Lease is what one call has taken. Its goroutines may share it.
type Lease struct {
	budget *Budget

	mu                    sync.Mutex
	small, large, lasting int64
}

// Lease starts a call, which must end with Release.
func (b *Budget) Lease() *Lease { return &Lease{budget: b} }

// Take waits a few seconds for the bytes, and otherwise fails as Unavailable.
func (l *Lease) Take(ctx context.Context, bytes int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	small := min(int64(bytes), smallCallBytes-l.small)
	large := int64(bytes) - small
	if l.large+large > largePoolBytes {
		return models.Errorf(models.Invalid, "", "The call needs too much memory; the limit is %d MiB. Ask for fewer fields or smaller pages.", largePoolBytes>>20)
	}
	if err := take(ctx, l.budget.small, small, &l.small); err != nil {
		return err
	}
	return take(ctx, l.budget.large, large, &l.large)
}

func take(ctx context.Context, pool *semaphore.Weighted, bytes int64, taken *int64) error {
	if bytes > 0 && !pool.TryAcquire(bytes) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if pool.Acquire(ctx, bytes) != nil {
			return models.Errorf(models.Unavailable, "", "The server is busy with other calls. Try again; with an idempotency key that is safe.")
		}
	}
	*taken += bytes
	return nil
}

// Keep gives back what the call took to start, and takes what it will hold as a subscription.
func (l *Lease) Keep(bytes int) error {
	l.Release()
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.budget.lasting.TryAcquire(int64(bytes)) {
		return models.Errorf(models.Invalid, "", "The server has too many subscriptions; the limit is %d MiB of them.", lastingPoolBytes>>20)
	}
	l.lasting = int64(bytes)
	return nil
}

// Release gives everything back.
func (l *Lease) Release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.budget.small.Release(l.small)
	l.budget.large.Release(l.large)
	l.budget.lasting.Release(l.lasting)
	l.small, l.large, l.lasting = 0, 0, 0
}
