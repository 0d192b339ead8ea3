package job_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/job"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/servicetest"
	"github.com/waypost/waypost/models"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// counting is a task whose steps only count. With Fails, each but the first fails.
type counting struct {
	Steps int64
	Fails bool
}

func newCounting() job.Task { return &counting{} }

func (c *counting) Kind() store.JobKind { return "count" }
func (c *counting) Needs() store.Needs  { return store.Needs{} }

func (c *counting) Step(_ context.Context, _ *store.LinkWriter, progress *store.Job) error {
	progress.Changed++
	progress.IsDone = progress.Changed == c.Steps
	if c.Fails && progress.Changed > 1 {
		return errors.New("this step fails")
	}
	return nil
}

// fixture is a database with three workspaces.
type fixture struct {
	t  *testing.T
	db *api.Database
	// abandon makes all jobs look as if nobody had made a step for a while.
	abandon func()
	// steps returns how many steps each job has made, in the order in which they began.
	steps func() []int64
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	db, conn := servicetest.Database(t, `INSERT INTO workspaces (name) VALUES ('Second'), ('Third')`)
	f := &fixture{t: t, db: db}
	f.abandon = func() {
		_, err := conn.Exec(t.Context(), `UPDATE jobs SET stepped_at = now() - interval '1 minute'`)
		f.check(err)
	}
	f.steps = func() []int64 {
		var steps []int64
		f.check(conn.QueryRow(t.Context(), `SELECT ARRAY(SELECT changed FROM jobs ORDER BY id)`).Scan(&steps))
		return steps
	}
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// begin makes a job's first step.
func (f *fixture) begin(workspaceID models.WorkspaceID, task *counting) *store.Job {
	progress := &store.Job{}
	f.check(f.db.WriteLinks(f.t.Context(), workspaceID, task.Needs(),
		func(ctx context.Context, tx *store.LinkWriter) error { return job.Step(ctx, tx, task, progress) }))
	return progress
}

func (f *fixture) wantSteps(want ...int64) {
	f.t.Helper()
	if got := f.steps(); !slices.Equal(got, want) {
		f.t.Fatalf("the jobs have made %v steps, want %v", got, want)
	}
}

func (f *fixture) round(runner *job.Runner) {
	f.t.Helper()
	_, err := runner.Round(f.t.Context())
	f.check(err)
}

func TestWorkspacesTakeTurnsAndEachRunsItsJobsInOrder(t *testing.T) {
	f := newFixture(t)
	f.begin(1, &counting{Steps: 3})
	f.begin(1, &counting{Steps: 3})
	f.begin(2, &counting{Steps: 9})
	f.begin(3, &counting{Steps: 1})
	f.abandon()
	runner := job.NewRunner(f.db, newCounting)

	for _, want := range [][]int64{{2, 1, 2}, {3, 1, 3}, {3, 2, 4}} {
		f.round(runner)
		f.wantSteps(want...)
	}
}

func TestAJobThatFailsHoldsUpNoOtherWorkspace(t *testing.T) {
	f := newFixture(t)
	f.begin(1, &counting{Steps: 3, Fails: true})
	f.begin(2, &counting{Steps: 3})
	f.abandon()

	hasStepped, err := job.NewRunner(f.db, newCounting).Round(t.Context())

	if !hasStepped || err == nil {
		t.Errorf("the round gave %t and the error %v", hasStepped, err)
	}
	f.wantSteps(1, 2)
}

func TestAJobThatFailsIsLeftAloneAndTheNextOfItsWorkspaceRuns(t *testing.T) {
	f := newFixture(t)
	f.begin(1, &counting{Steps: 3, Fails: true})
	f.begin(1, &counting{Steps: 3})
	f.abandon()
	runner := job.NewRunner(f.db, newCounting)

	// The failing job gets a round again whenever its pause is over.
	for range 10 {
		_, _ = runner.Round(t.Context())
	}

	f.wantSteps(1, 3)
}

func TestACallGoesOnFromWhereARunnerLeftItsJob(t *testing.T) {
	f := newFixture(t)
	task := &counting{Steps: 3}
	stale := f.begin(1, task)
	f.abandon()
	f.round(job.NewRunner(f.db, newCounting))

	for range 2 {
		progress, err := job.Continue(t.Context(), f.db, task, stale)

		if err != nil || !progress.IsDone || progress.Changed != 3 {
			t.Errorf("got %+v, %v", progress, err)
		}
	}
}
