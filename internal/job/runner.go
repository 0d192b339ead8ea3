package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

const (
	// takeOverAfter is how long a job must have had no step before a runner takes it over. Two who both make steps do
	// no harm, but other writes would wait for each of them.
	takeOverAfter = 2 * time.Second
	// lookInterval is the pause between two looks at jobs that others are running.
	lookInterval = time.Second
	// retryAfter is how long a runner leaves a job alone after a step of it has failed.
	retryAfter = 5 * time.Second
	// roundTimeout bounds one step of every workspace's job.
	roundTimeout = 10 * time.Minute
)

// Runner finishes the jobs that no call is waiting for. Every process has one.
type Runner struct {
	db       *api.Database
	id       int64
	newTasks map[store.JobKind]func() Task
	// failedAt has the jobs whose last step failed, by their ids.
	failedAt map[int64]time.Time
}

// NewRunner makes a Runner. For each kind of job it needs a function that makes an empty task.
func NewRunner(db *api.Database, newTasks ...func() Task) *Runner {
	r := &Runner{
		db:       db,
		id:       1 + rand.Int64N(math.MaxInt64),
		newTasks: map[store.JobKind]func() Task{},
		failedAt: map[int64]time.Time{},
	}
	for _, newTask := range newTasks {
		r.newTasks[newTask().Kind()] = newTask
	}
	return r
}

// Run works until ctx ends. It asks the database nothing while the monitor's poll finds no unfinished job.
func (r *Runner) Run(ctx context.Context) {
	r.db.Monitor.Repeat(ctx, lookInterval, nil, feed.Job{
		Name:    "run long jobs",
		IsDue:   feed.WhileWaiting(store.JobWork),
		Step:    r.Round,
		Timeout: roundTimeout,
	})
}

// Round makes one step for each workspace that has a job for this runner, and reports whether it made any.
// A workspace's jobs run in the order in which they began. One that fails holds up no other workspace's.
func (r *Runner) Round(ctx context.Context) (bool, error) {
	jobs, err := r.db.Background.JobsFor(ctx, r.id, takeOverAfter)
	if err != nil {
		return false, err
	}

	maps.DeleteFunc(r.failedAt, func(_ int64, at time.Time) bool { return time.Since(at) > retryAfter })

	hasStepped := false
	var failures []error
	for _, job := range jobs {
		if _, hasFailed := r.failedAt[job.ID]; hasFailed {
			continue
		}
		if err := r.step(ctx, job); err != nil {
			r.failedAt[job.ID] = time.Now()
			failures = append(failures, fmt.Errorf("job %d: %w", job.ID, err))
			continue
		}
		hasStepped = true
	}
	return hasStepped, errors.Join(failures...)
}

func (r *Runner) step(ctx context.Context, job *store.Job) error {
	newTask, isKnown := r.newTasks[job.Kind]
	if !isKnown {
		return fmt.Errorf("its kind %q is unknown", job.Kind)
	}
	task := newTask()
	if err := json.Unmarshal([]byte(job.Input), task); err != nil {
		return err
	}

	_, err := continueAs(ctx, r.db, task, job, r.id)
	return err
}

// Reclaim gives the room of erased links back to the disk whenever that is due, until ctx ends.
func (r *Runner) Reclaim(ctx context.Context) {
	r.db.Monitor.Repeat(ctx, lookInterval, nil, feed.Job{
		Name:    "give back the room of erased links",
		IsDue:   feed.WhileWaiting(store.ReclaimWork),
		Step:    func(ctx context.Context) (bool, error) { return false, r.db.Background.Reclaim(ctx) },
		Timeout: store.ReclaimTimeout,
	})
}
