package feed

import (
	"context"
	"errors"
	"time"

	"github.com/waypost/waypost/internal/store"
)

// Job is background work on the database that is done in steps.
type Job struct {
	// Name stands for the job in the log.
	Name string
	// IsDue tells from the last poll whether Step has anything to do, and must not ask the database. If it is nil,
	// Step is always called. It runs on Step's goroutine, and is not asked after a step that failed or has more.
	IsDue func(*State) bool
	// Step does a part of the work, and reports whether more is waiting.
	Step func(context.Context) (hasMore bool, err error)
	// Timeout limits each step.
	Timeout time.Duration
}

// WhileWaiting returns the IsDue of a job that does some kinds of work.
func WhileWaiting(kinds store.WorkKind) func(*State) bool {
	return func(state *State) bool { return state.Work.Has(kinds) }
}

// Repeat gives each job that is due a step in turn until ctx ends. When no job has more to do, it waits for the
// interval or for wake. If no job was due, a new State ends that wait too.
//
// It logs an error that repeats only once, and leaves it to the monitor to log an outage.
func (m *Monitor) Repeat(ctx context.Context, interval time.Duration, wake <-chan struct{}, jobs ...Job) {
	lastErrors := make([]string, len(jobs))
	isUnfinished := make([]bool, len(jobs))
	for ctx.Err() == nil {
		state := m.State()
		changed := state.Changed
		pause := interval
		for i, job := range jobs {
			if !isUnfinished[i] && job.IsDue != nil && !job.IsDue(state) {
				continue
			}
			changed = nil

			hasMore, err := m.runStep(ctx, job)
			isUnfinished[i] = hasMore || err != nil
			if hasMore && err == nil {
				pause = 0
			}

			if err == nil || ctx.Err() != nil || errors.Is(err, ErrDown) {
				lastErrors[i] = ""
			} else if err.Error() != lastErrors[i] {
				lastErrors[i] = err.Error()
				m.log.Warn("background work will be tried again", "job", job.Name, "error", err)
			}
		}

		select {
		case <-ctx.Done():
		case <-wake:
		case <-changed:
		case <-time.After(pause):
		}
	}
}

func (m *Monitor) runStep(ctx context.Context, job Job) (bool, error) {
	var hasMore bool
	err := m.Guard(ctx, job.Timeout, func(ctx context.Context) error {
		var err error
		hasMore, err = job.Step(ctx)
		return err
	})
	return hasMore, err
}
