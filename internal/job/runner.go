package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	// A runner leaves a job alone after a step of it has failed, for twice as long each time. A step that fails by
	// timing out has kept all other writes waiting, so it must become rare.
	firstRetryPause = time.Second
	maxRetryPause   = 10 * time.Minute
	// roundTimeout bounds one step of every workspace's job.
	roundTimeout = 10 * time.Minute
	// reclaimTimeout bounds one attempt to give back the room of erased links.
	reclaimTimeout = 6 * time.Hour
)

// Runner finishes the jobs that no call is waiting for. Every process has one.
type Runner struct {
	db       *api.Database
	id       int64
	newTasks map[store.JobKind]func() Task
	// retries has the jobs whose last step failed, by their ids.
	retries map[int64]retry
}

// retry says when a job that has failed gets its next step, and after how long a pause.
type retry struct {
	at    time.Time
	pause time.Duration
}

// NewRunner makes a Runner. For each kind of job it needs a function that makes an empty task.
func NewRunner(db *api.Database, newTasks ...func() Task) *Runner {
	r := &Runner{
		db:       db,
		id:       1 + rand.Int64N(math.MaxInt64),
		newTasks: map[store.JobKind]func() Task{},
		retries:  map[int64]retry{},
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
// A workspace's jobs run in the order in which they began. One that fails holds up no other.
func (r *Runner) Round(ctx context.Context) (bool, error) {
	jobs, err := r.db.Background.JobsFor(ctx, r.id, takeOverAfter, r.pausedJobs())
	if err != nil {
		return false, err
	}

	hasStepped := false
	var failures []error
	for _, job := range jobs {
		if err := r.step(ctx, job); err != nil {
			pause := min(max(2*r.retries[job.ID].pause, firstRetryPause), maxRetryPause)
			r.retries[job.ID] = retry{at: time.Now().Add(pause), pause: pause}
			failures = append(failures, fmt.Errorf("job %d: %w", job.ID, err))
			continue
		}
		delete(r.retries, job.ID)
		hasStepped = true
	}
	return hasStepped, errors.Join(failures...)
}

// pausedJobs returns the ids of the jobs whose retry is not due yet.
// It forgets a retry that is long overdue, since somebody else has then taken the job over.
func (r *Runner) pausedJobs() []int64 {
	var ids []int64
	for id, retry := range r.retries {
		overdue := time.Since(retry.at)
		switch {
		case overdue < 0:
			ids = append(ids, id)
		case overdue > maxRetryPause:
			delete(r.retries, id)
		}
	}
	return ids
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
		Timeout: reclaimTimeout,
	})
}
