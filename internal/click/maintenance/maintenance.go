// Package maintenance looks after the stored clicks in the background: it rolls them up, erases those of erased links,
// and lets old ones expire. It also corrects the times that a clock which ran ahead has left.
//
// Statistics are exact however far behind it is, since they read the clicks that it has not reached.
package maintenance

import (
	"context"
	"errors"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/models"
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

	rolls rollSchedule
	// lastErased is the workspace whose erasure had the last step.
	lastErased models.WorkspaceID
	// databaseTime is what the database's clock showed when it was last checked.
	databaseTime time.Time
	// mendedLinks is where the link log stood when the links' times were last checked, at mendedAt.
	mendedLinks store.Head
	mendedAt    time.Time
}

// Run works until ctx ends. Every process runs it, and locks in the database keep them from doing anything twice.
func Run(ctx context.Context, db *store.Store, retentionDays int, monitor *feed.Monitor) {
	w := &worker{store: db, monitor: monitor, retentionDays: retentionDays}
	monitor.Repeat(ctx, pollInterval, nil,
		feed.Job{Name: "mend links' times", Step: w.repairLinkTimes, Timeout: repairTimeout},
		feed.Job{Name: "roll up clicks", Step: w.roll, Timeout: stepTimeout},
		packCounts(db, monitor),
		feed.Job{Name: "erase clicks", Step: w.erase, Timeout: stepTimeout},
		feed.Job{Name: "forget visitors", Step: throttled(db.ForgetVisitors), Timeout: stepTimeout},
		feed.Job{Name: "apply the retention", Step: throttled(w.applyRetention), Timeout: stepTimeout},
		feed.Job{Name: "expire clicks", Step: throttled(db.ExpireClicks), Timeout: stepTimeout},
	)
}

// step does a part of a job, and reports whether more is waiting.
type step = func(context.Context) (hasMore bool, err error)

// throttled makes a job pause for slowInterval once it has no more to do, or has failed.
func throttled(job step) step {
	var pausedUntil time.Time
	return func(ctx context.Context) (bool, error) {
		if time.Now().Before(pausedUntil) {
			return false, nil
		}
		hasMore, err := job(ctx)
		if !hasMore || err != nil {
			pausedUntil = time.Now().Add(slowInterval)
		}
		return hasMore, err
	}
}

// roll adds the next clicks to the rollups, if the schedule says that it is time.
func (w *worker) roll(ctx context.Context) (bool, error) {
	head := w.monitor.State().Clicks.Position
	waiting, err := w.store.RollupLag(ctx)
	if err != nil {
		return false, err
	}

	now := time.Now()
	w.rolls.observe(now, waiting)
	if !w.rolls.isDue(now) {
		return false, nil
	}

	rolled, err := w.store.Roll(ctx)
	w.rolls.noteRoll(now, max(head-rolled, 0))
	return w.rolls.isBehind, err
}

// erase does one step of an erasure. The workspaces get steps in turn, so that a large erasure holds up no other.
func (w *worker) erase(ctx context.Context) (bool, error) {
	workspaceID, err := w.store.NextErasure(ctx, w.lastErased)
	w.lastErased = workspaceID
	if err != nil || workspaceID == 0 {
		return false, err
	}
	return true, w.store.EraseClicks(ctx, workspaceID)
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

// applyRetention moves the start of the kept clicks, and drops the partitions before it. It goes by the earlier of
// this process's clock and the database's, since what a clock that runs ahead removes is gone for good.
func (w *worker) applyRetention(ctx context.Context) (bool, error) {
	databaseTime, now, err := w.store.CheckClock(ctx)
	if err != nil {
		return false, err
	}
	if processTime := time.Now(); processTime.Before(now) {
		now = processTime
	}

	// A failure of one of these steps must not hold up the others.
	var keepErr error
	if w.retentionDays > 0 {
		keepErr = w.store.KeepClicksFrom(ctx, now.UTC().AddDate(0, 0, -w.retentionDays))
	}
	dropErr := w.store.DropExpiredPartitions(ctx)
	repairErr := w.repairSchedules(ctx, databaseTime)
	return false, errors.Join(keepErr, dropErr, repairErr)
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
