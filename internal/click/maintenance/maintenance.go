// Package maintenance looks after the stored clicks in the background: it seals them into blocks, combines those,
// erases the clicks of erased links, and lets old ones expire. It also corrects the times that a clock which ran ahead
// has left.
//
// Statistics are exact however far behind it is, since they read the clicks that it has not reached.
package maintenance

import (
	"context"
	"errors"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

const (
	pollInterval = 500 * time.Millisecond
	// slowInterval is the pause of the jobs that seldom have work, such as expiry.
	slowInterval = time.Minute
	stepTimeout  = time.Minute
	// repairTimeout is long, since all that was written while the clock ran ahead is corrected in one transaction.
	repairTimeout = time.Hour
)

// worker holds what the jobs remember between their steps. They all run on one goroutine.
type worker struct {
	store   *store.Store
	monitor *feed.Monitor
	// retentionDays is 0 if clicks are kept for ever.
	retentionDays int

	// databaseTime is what the database's clock showed when it was last checked.
	databaseTime time.Time
	// mendedLinks is where the link log stood when the links' times were last checked, at mendedAt.
	mendedLinks store.Head
	mendedAt    time.Time
}

// Run works until ctx ends. Every process runs it, and locks in the database keep them from doing anything twice.
// shouldRest reports whether the work should let redirects go first.
func Run(ctx context.Context, db *store.Store, retentionDays int, monitor *feed.Monitor, shouldRest func() bool) {
	w := &worker{store: db, monitor: monitor, retentionDays: retentionDays}
	blocks := &sealer{store: db, shouldRest: shouldRest, hasNewBlocks: true}

	monitor.Repeat(ctx, pollInterval, nil,
		feed.Job{Name: "mend links' times", Step: w.repairLinkTimes, Timeout: repairTimeout},
		feed.Job{Name: "seal clicks", IsDue: blocks.isSealDue, Step: blocks.seal, Timeout: stepTimeout},
		feed.Job{Name: "combine blocks", IsDue: blocks.isCombiningDue, Step: blocks.combine, Timeout: stepTimeout},
		packCounts(db, monitor),
		feed.Job{
			Name:    "erase clicks",
			IsDue:   feed.WhileWaiting(store.ErasureWork),
			Step:    blocks.changingBlocks(newEraser(db).erase),
			Timeout: stepTimeout,
		},
		slowJob("convert rollups", blocks.changingBlocks(db.ConvertRollups)),
		slowJob("compact the keys of imported clicks", db.NewKeyCompactor().Step),
		slowJob("forget visitors", db.ForgetVisitors),
		slowJob("apply the retention", w.applyRetention),
		slowJob("expire clicks", blocks.changingBlocks(db.ExpireClicks)),
		slowJob("give back the room of sealed clicks", w.reclaimSpace),
	)
}

// step does a part of a job, and reports whether more is waiting.
type step = func(context.Context) (hasMore bool, err error)

// slowJob makes a job that pauses for slowInterval once it has no more to do, or has failed.
func slowJob(name string, job step) feed.Job {
	var pausedUntil time.Time
	isDue := func(*feed.State) bool { return !time.Now().Before(pausedUntil) }

	pausing := func(ctx context.Context) (bool, error) {
		// The monitor repeats a step that has failed without asking.
		if !isDue(nil) {
			return false, nil
		}
		hasMore, err := job(ctx)
		if !hasMore || err != nil {
			pausedUntil = time.Now().Add(slowInterval)
		}
		return hasMore, err
	}
	return feed.Job{Name: name, IsDue: isDue, Step: pausing, Timeout: stepTimeout}
}

func (w *worker) reclaimSpace(ctx context.Context) (bool, error) {
	return false, errors.Join(w.store.ReclaimClickSpace(ctx), w.store.ReclaimCountSpace(ctx))
}

// repairLinkTimes moves back the links' times that lie in the future. It checks after each change to links,
// so that a new link is not listed for long behind those.
func (w *worker) repairLinkTimes(ctx context.Context) (bool, error) {
	head := w.monitor.State().Links
	if head == w.mendedLinks && time.Since(w.mendedAt) < slowInterval {
		return false, nil
	}

	w.mendedLinks = head
	w.mendedAt = time.Now()
	return false, w.store.RepairLinkTimes(ctx)
}

// applyRetention moves the start of the kept clicks. It goes by the earlier of this process's clock and the
// database's, since what a clock that runs ahead removes is gone for good.
func (w *worker) applyRetention(ctx context.Context) (bool, error) {
	databaseTime, now, err := w.store.CheckClock(ctx)
	if err != nil {
		return false, err
	}
	if processTime := time.Now(); processTime.Before(now) {
		now = processTime
	}

	// A failure of one of these steps must not hold up the other.
	var keepErr error
	if w.retentionDays > 0 {
		keepErr = w.store.KeepClicksFrom(ctx, now.UTC().AddDate(0, 0, -w.retentionDays))
	}
	repairErr := w.repairSchedules(ctx, databaseTime)
	return false, errors.Join(keepErr, repairErr)
}

// repairSchedules brings forward the work that a clock which ran ahead has put off.
// It acts when the process starts, and whenever the database's clock has gone back.
func (w *worker) repairSchedules(ctx context.Context, databaseTime time.Time) error {
	if w.databaseTime.IsZero() || databaseTime.Before(w.databaseTime) {
		if err := w.store.RepairSchedules(ctx, databaseTime); err != nil {
			return err
		}
	}
	w.databaseTime = databaseTime
	return nil
}
