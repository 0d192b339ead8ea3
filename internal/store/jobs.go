package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/models"
)

// JobKind says what a job does to its links. Its values are stored.
type JobKind string

// Job is a row of jobs: a change to many links of one workspace, and how far it has come. Only a LinkWriter writes one.
type Job struct {
	bun.BaseModel `bun:"table:jobs,alias:job"`

	// ID is 0 until the job is stored.
	ID          int64 `bun:",pk,autoincrement"`
	WorkspaceID models.WorkspaceID
	Kind        JobKind
	// Input is JSON that the kind defines. It is empty once the job is done.
	Input string
	// Fingerprint, unless it is nil, lets a repeated call find the job.
	Fingerprint []byte

	// After is the last link that the present round has looked at.
	After LinkPlace `bun:"embed:after_"`
	// Total is how many links the job expected to change when it began.
	Total   int64
	Changed int64
	// ChangedEarlier is what Changed was when the present round began.
	ChangedEarlier int64
	// Reported is how much of Changed has been told to callers.
	Reported int64

	// RunnerID is that of the process whose background made the last step, or 0 if a call made it.
	RunnerID  int64
	SteppedAt time.Time
	IsDone    bool
}

// unfinishedJobsSQL finds a row while any job has steps left.
const unfinishedJobsSQL = `SELECT FROM jobs WHERE NOT is_done`

// pruneJobsSQL keeps a finished job for a week, so that a caller who comes back learns how it ended.
const pruneJobsSQL = `
	DELETE FROM jobs WHERE is_done AND stepped_at < now() - interval '7 days';`

// JobsFor lists the jobs in which a runner should make the next step. Of each workspace that is the oldest unfinished
// one that is not to be skipped, unless somebody else has made a step of it within the given time.
func (s *Store) JobsFor(
	ctx context.Context, runnerID int64, takeOverAfter time.Duration, skippedIDs []int64,
) ([]*Job, error) {
	oldest := s.db.NewSelect().
		Model((*Job)(nil)).
		DistinctOn("workspace_id").
		Where("NOT is_done").
		Order("workspace_id", "id")
	if len(skippedIDs) > 0 {
		oldest.Where("id <> ALL(?)", pgdialect.Array(skippedIDs))
	}
	// A step that lies in the future is from a clock that ran ahead.
	query := s.db.NewSelect().
		TableExpr("(?) AS oldest", oldest).
		Where("runner_id = ? OR abs(extract(epoch FROM now() - stepped_at)) > ?", runnerID, takeOverAfter.Seconds())
	return all[Job](ctx, "look for jobs", query)
}

func (w *LinkWriter) selectJobs() *bun.SelectQuery {
	return w.conn.NewSelect().Model((*Job)(nil)).Where("workspace_id = ?", w.workspaceID)
}

// Job reads one of the workspace's jobs. It returns nil if there is none.
func (w *LinkWriter) Job(ctx context.Context, id int64) (*Job, error) {
	return one[Job](ctx, "read a job", w.selectJobs().Where("id = ?", id))
}

// JobByFingerprint reads the workspace's newest job with a fingerprint. It returns nil if there is none.
func (w *LinkWriter) JobByFingerprint(ctx context.Context, fingerprint []byte) (*Job, error) {
	query := w.selectJobs().Where("fingerprint = ?", fingerprint).Order("id DESC").Limit(1)
	return one[Job](ctx, "look for a job", query)
}

// AddJob stores a new job, and fills in its id and workspace. SaveJob must follow in the same transaction.
func (w *LinkWriter) AddJob(ctx context.Context, job *Job) error {
	job.WorkspaceID = w.workspaceID
	_, err := w.conn.NewInsert().Model(job).Returning("id").Exec(ctx)
	return failed("add a job", err)
}

// SaveJob stores a job's progress, with the commit.
func (w *LinkWriter) SaveJob(job *Job) {
	job.SteppedAt = w.now
	w.writes.Queue(`
		UPDATE jobs SET
			fingerprint = $2, after_created_at = $3, after_link_id = $4,
			changed = $5, changed_earlier = $6, reported = $7,
			runner_id = $8, stepped_at = $9, is_done = $10, input = CASE WHEN $10 THEN '' ELSE input END
		WHERE id = $1`,
		job.ID, job.Fingerprint, job.After.CreatedAt, job.After.LinkID,
		job.Changed, job.ChangedEarlier, job.Reported,
		job.RunnerID, job.SteppedAt, job.IsDone)
}
