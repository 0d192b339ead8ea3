// Package job changes more links than one transaction should hold.
//
// A job goes through its links in steps that are bounded by rows and by bytes. Each step is a transaction that holds
// the link log's lock and also stores the job's progress. So every link is changed once, whichever process makes the
// step and whenever one is killed, and other writes get the lock between two steps.
//
// The call that starts a job makes its steps for as long as it cares to wait. A Runner makes the rest.
// A job that ends in its first step is never stored.
package job

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/store"
)

// Task is what one kind of job does. It is stored as JSON, so its exported fields are a stored format.
// They must not change once the job has begun.
type Task interface {
	// Kind tells a Runner which type to read the JSON into.
	Kind() store.JobKind
	// Needs returns what the transaction of each step must read in advance.
	Needs() store.Needs
	// Step does a bounded part of the work, and updates the job's place, its count and whether it is done.
	Step(ctx context.Context, tx *store.LinkWriter, job *store.Job) error
}

// Save stores a job with the transaction that has made one of its steps. A job without an id is new.
func Save(ctx context.Context, tx *store.LinkWriter, task Task, job *store.Job) error {
	if job.ID == 0 && job.IsDone {
		return nil
	}
	if job.ID == 0 {
		input, err := json.Marshal(task)
		if err != nil {
			return fmt.Errorf("encode a job: %w", err)
		}
		job.Kind = task.Kind()
		job.Input = string(input)
		if err := tx.AddJob(ctx, job); err != nil {
			return err
		}
	}
	tx.SaveJob(job)
	return nil
}

// Step makes a job's next step in the caller's transaction, and stores the job.
func Step(ctx context.Context, tx *store.LinkWriter, task Task, job *store.Job) error {
	if err := task.Step(ctx, tx, job); err != nil {
		return err
	}
	return Save(ctx, tx, task, job)
}

// Continue makes a stored job's next step for a call that waits for it, and returns the job as it then is.
func Continue(ctx context.Context, db *api.Database, task Task, job *store.Job) (*store.Job, error) {
	const noRunner = 0
	return continueAs(ctx, db, task, job, noRunner)
}

func continueAs(ctx context.Context, db *api.Database, task Task, job *store.Job, runnerID int64) (*store.Job, error) {
	var current *store.Job
	err := db.WriteLinks(ctx, job.WorkspaceID, task.Needs(), func(ctx context.Context, tx *store.LinkWriter) error {
		// Somebody else may have made steps since the job was read.
		var err error
		current, err = tx.Job(ctx, job.ID)
		if err != nil || current == nil || current.IsDone {
			return err
		}
		current.RunnerID = runnerID
		return Step(ctx, tx, task, current)
	})
	if err != nil {
		return nil, err
	}

	if current == nil {
		// The job went with its workspace.
		current = new(*job)
		current.IsDone = true
	}
	return current, nil
}

// Advance moves a job past a batch whose links it has changed. If that ends its walk while links are left, which others
// can have put behind it meanwhile, it begins another round. It reports false if the job has no further step to make.
func Advance(job *store.Job, batch store.LinkBatch, areLinksLeft bool) bool {
	job.Changed += int64(len(batch.IDs))
	job.After = batch.End
	if !areLinksLeft || !batch.IsLast {
		return areLinksLeft
	}

	// A round that found nothing is the last, so that a wrong count of the links cannot keep a job going for ever.
	hasFoundLinks := job.Changed > job.ChangedEarlier
	job.ChangedEarlier = job.Changed
	job.After = store.LinkPlace{}
	return hasFoundLinks
}
