package feed

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// newMonitor returns a monitor that polls only when told to, and a function that runs SQL on its database and polls.
func newMonitor(t *testing.T) (*Monitor, func(script string)) {
	url := pgtest.URL(t)
	monitor, err := NewMonitor(t.Context(), storetest.OpenAt(t, url), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}

	conn := storetest.Connect(t, url)
	return monitor, func(script string) {
		t.Helper()
		if _, err := conn.Exec(t.Context(), script); err != nil {
			t.Fatal(err)
		}
		monitor.workReadAt = time.Time{}
		monitor.poll(t.Context())
	}
}

func TestALogThatGoesBackOrChangesItsEpochCountsAsARewind(t *testing.T) {
	t.Parallel()
	monitor, changeAndPoll := newMonitor(t)
	steps := []struct {
		script      string
		wantRewinds int
	}{
		{script: `UPDATE logs SET position = 5 WHERE name = 'links'`, wantRewinds: 0},
		{script: `UPDATE logs SET position = 4 WHERE name = 'links'`, wantRewinds: 1},
		{script: `UPDATE logs SET epoch = epoch + 1 WHERE name = 'clicks'`, wantRewinds: 2},
	}
	for _, step := range steps {
		before := monitor.State()

		changeAndPoll(step.script)

		select {
		case <-before.Changed:
		default:
			t.Errorf("%s woke no reader", step.script)
		}
		if got := monitor.State().Rewinds; got != step.wantRewinds {
			t.Errorf("after %s there are %d rewinds, want %d", step.script, got, step.wantRewinds)
		}
	}
}

func TestADatabaseThatThisProcessMustNotServeCountsAsDown(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		change string
		undo   string
	}{
		"a newer format": {
			change: `INSERT INTO waypost_migrations (version) VALUES (1000)`,
			undo:   `DELETE FROM waypost_migrations WHERE version = 1000`,
		},
		"another instance": {
			change: `UPDATE instance SET id = id + 1`,
			undo:   `UPDATE instance SET id = id - 1`,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			monitor, changeAndPoll := newMonitor(t)
			succeed := func(context.Context) error { return nil }

			err := monitor.Guard(t.Context(), time.Hour, func(ctx context.Context) error {
				changeAndPoll(test.change)
				if !monitor.IsDown() {
					t.Fatal("the database still counts as up")
				}
				<-ctx.Done()
				return ctx.Err()
			})
			if !errors.Is(err, ErrDown) {
				t.Errorf("work that was under way ended with %v", err)
			}
			if err := monitor.Guard(t.Context(), time.Hour, succeed); !errors.Is(err, ErrDown) {
				t.Errorf("new work ended with %v", err)
			}

			changeAndPoll(test.undo)
			if err := monitor.Guard(t.Context(), time.Hour, succeed); err != nil {
				t.Errorf("once the database is back, work ends with %v", err)
			}
		})
	}
}

func TestABrokenConnectionIsNoOutage(t *testing.T) {
	t.Parallel()
	monitor, changeAndPoll := newMonitor(t)

	changeAndPoll(`
		SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
		WHERE datname = current_database() AND application_name = 'waypost'`)

	if monitor.IsDown() {
		t.Error("the database counts as down")
	}
}

func TestAPollFindsTheWorkThatIsDue(t *testing.T) {
	t.Parallel()
	monitor, changeAndPoll := newMonitor(t)
	steps := []struct {
		script string
		want   store.Work
	}{
		{script: `
			UPDATE check_pass SET due_at = now() + interval '1 hour';
			INSERT INTO check_hosts (host, due_at) VALUES ('example.com', now() + interval '1 hour');
			INSERT INTO webhooks (id, workspace_id, url, events, include_bots, secret)
			SELECT n, 1, '', '{}', false, '' FROM generate_series(1, 4) AS n;
			INSERT INTO webhook_deliveries (webhook_id, message_id, type, body, next_attempt_at)
			SELECT 1 + n % 4, n, '', '', now() + interval '1 hour' FROM generate_series(0, 11) AS n`},
		{
			script: `UPDATE webhook_deliveries SET next_attempt_at = now() WHERE message_id IN ('4', '6', '7')`,
			want:   store.Work{DueWebhookIDs: []int64{1, 3, 4}},
		},
		{
			script: `UPDATE webhooks SET disabled_reason = 'Paused.' WHERE id > 1; UPDATE check_pass SET due_at = now()`,
			want:   store.Work{Kinds: store.CheckPassWork, DueWebhookIDs: []int64{1}},
		},
		{
			script: `DELETE FROM webhooks; UPDATE check_hosts SET due_at = now()`,
			want:   store.Work{Kinds: store.CheckPassWork | store.CheckHostWork},
		},
	}
	for _, step := range steps {
		changeAndPoll(step.script)

		if got := monitor.State().Work; !got.Equal(step.want) {
			t.Errorf("after %s the work is %+v, want %+v", step.script, got, step.want)
		}
	}
}

func TestALockedMissingOrSlowTableOfWorkIsNoOutageAndLetsEveryJobLookForItself(t *testing.T) {
	t.Parallel()
	monitor, changeAndPoll := newMonitor(t)

	scripts := []string{
		`BEGIN; LOCK TABLE check_hosts`,
		`DROP TABLE check_hosts; COMMIT`,
		`CREATE VIEW check_hosts AS SELECT clock_timestamp() AS due_at FROM pg_sleep(60)`,
	}
	for _, script := range scripts {
		changeAndPoll(script)

		work := monitor.State().Work
		if monitor.IsDown() || !work.Has(store.UnreadWork) || !work.Has(store.CheckHostWork) {
			t.Errorf("after %s: down is %t, and the work is %+v", script, monitor.IsDown(), work)
		}
	}
}

func TestTheMonitorRestsUntilSomethingChanges(t *testing.T) {
	t.Parallel()
	monitor, changeAndPoll := newMonitor(t)
	poll := func(script string) func() { return func() { changeAndPoll(script) } }
	steps := []struct {
		name string
		act  func()
		want time.Duration
	}{
		{"no change", poll(`SELECT 1`), restInterval},
		{"work that is not due", poll(`UPDATE check_pass SET due_at = 'infinity'`), restInterval},
		{"a click", poll(`UPDATE logs SET position = 1 WHERE name = 'clicks'`), pollInterval},
		{"a change to a link", poll(`UPDATE logs SET position = 1 WHERE name = 'links'`), pollInterval},
		{"a change to a key", poll(`UPDATE logs SET position = 1 WHERE name = 'team'`), pollInterval},
		{"a write by this process", monitor.ExpectChange, pollInterval},
		{"an outage", poll(`UPDATE instance SET id = id + 1`), pollInterval},
	}
	for _, step := range steps {
		monitor.activeAt.Store(new(time.Now().Add(-restAfter)))

		step.act()

		if got := monitor.interval(); got != step.want {
			t.Errorf("after %s the next poll is in %s, want %s", step.name, got, step.want)
		}
	}
}

func TestWorkThatHangsOrFindsNoDatabaseAsksARestingMonitorForAPoll(t *testing.T) {
	t.Parallel()
	monitor, _ := newMonitor(t)
	monitor.activeAt.Store(new(time.Now().Add(-restAfter)))

	err := monitor.Guard(t.Context(), time.Minute, func(ctx context.Context) error {
		select {
		case <-monitor.wake:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	if err != nil {
		t.Errorf("work that hangs asked for no poll: %v", err)
	}

	_ = monitor.Guard(t.Context(), time.Minute, func(context.Context) error { return store.ErrStandby })
	if len(monitor.wake) == 0 {
		t.Error("work that met an outage asked for no poll")
	}
}

func TestAJobGetsStepsOnceItIsDueAndUntilItHasFinished(t *testing.T) {
	t.Parallel()
	monitor, changeAndPoll := newMonitor(t)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()

	var calls []string
	job := Job{Timeout: time.Minute}
	job.IsDue = func(state *State) bool {
		calls = append(calls, "ask")
		if state.Audited == 0 {
			changeAndPoll(`UPDATE logs SET position = 1 WHERE name = 'team'`)
		}
		return state.Audited > 0
	}
	job.Step = func(context.Context) (bool, error) {
		calls = append(calls, "step")
		if len(calls) == 4 {
			stop()
		}
		return true, nil
	}
	monitor.Repeat(ctx, time.Hour, nil, job)

	if want := []string{"ask", "ask", "step", "step"}; !slices.Equal(calls, want) {
		t.Errorf("got %v, want %v", calls, want)
	}
}
