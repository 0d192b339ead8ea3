package store

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// This file repairs what was written while a clock ran ahead, once that clock has been set back.

// clockTolerance is how far a log's times may run ahead of the clock so as to stay in order, as after a failover.
const clockTolerance = time.Minute

// timeColumns names some columns of a table that hold times.
type timeColumns struct {
	table   string
	columns []string
}

// linkTimes lists the columns that hold the time of a write to the link log.
var linkTimes = []timeColumns{
	{table: "links", columns: []string{"created_at", "updated_at", "deleted_at", "erased_at"}},
	{table: "tagged_links", columns: []string{"created_at"}},
	{table: "link_versions", columns: []string{"updated_at", "deleted_at"}},
	{table: "former_codes", columns: []string{"replaced_at"}},
	{table: "erasures", columns: []string{"created_at", "updated_at", "deleted_at"}},
	{table: "link_changes", columns: []string{"at"}},
}

// moveBackSQL returns a statement that moves each time that is later than ?0 back by the interval ?1.
func (t timeColumns) moveBackSQL() string {
	assignments := column(t.columns, func(name string) string {
		return fmt.Sprintf(`%[1]s = CASE WHEN %[1]s > ?0 THEN %[1]s - ?1::interval ELSE %[1]s END`, name)
	})
	return fmt.Sprintf(`UPDATE %s SET %s WHERE greatest(%s) > ?0`,
		t.table, strings.Join(assignments, ", "), strings.Join(t.columns, ", "))
}

// RepairLinkTimes moves back the times that were written while the clock ran ahead, by as much as the clock has since
// been set back. They keep their order, and new links come after them again.
func (s *Store) RepairLinkTimes(ctx context.Context) error {
	var wasSetBack bool
	err := s.db.NewRaw(`
		SELECT id_offset > mended_offset OR last_at > clock_timestamp() + ? * interval '1 second'
		FROM logs WHERE name = ?`, clockTolerance.Seconds(), LinkLog).Scan(ctx, &wasSetBack)
	if err != nil || !wasSetBack {
		return failed("look for times in the future", err)
	}

	return s.writeLog(ctx, LinkLog, func(*statements) {}, func(w *logWriter) error {
		return failed("mend times in the future", w.repairLinkTimes(ctx))
	})
}

func (w *logWriter) repairLinkTimes(ctx context.Context) error {
	// This reads whole tables, which the settings of an ordinary write forbid.
	_, err := w.conn.ExecContext(ctx, `SET LOCAL statement_timeout = 0; SET LOCAL enable_seqscan = on`)
	if err != nil {
		return err
	}

	var mendedOffset int64
	err = w.conn.NewRaw(`SELECT mended_offset FROM logs WHERE name = ?`, LinkLog).Scan(ctx, &mendedOffset)
	if err != nil {
		return err
	}
	w.writes.Queue(`UPDATE logs SET mended_offset = $1 WHERE name = $2`, w.idOffset, string(LinkLog))
	step := fmt.Sprintf("%d microseconds", w.idOffset-mendedOffset)

	// If the moved times would land before those of earlier writes, it is the present clock that is wrong.
	// The times then stay as they are.
	var keepsOrder bool
	err = w.conn.NewRaw(`
		WITH first AS (SELECT position, at FROM link_changes WHERE at > ?0 ORDER BY position LIMIT 1)
		SELECT NOT EXISTS (SELECT FROM first WHERE at - ?1::interval < greatest(
			(SELECT min(created_at) FROM workspaces),
			(SELECT at FROM link_changes WHERE position < first.position ORDER BY position DESC LIMIT 1)))`,
		w.now, step).Scan(ctx, &keepsOrder)
	if err != nil || !keepsOrder {
		return err
	}

	for _, times := range linkTimes {
		if _, err := w.conn.ExecContext(ctx, times.moveBackSQL(), w.now, step); err != nil {
			return err
		}
	}
	return nil
}

// repairSchedulesSQL takes as ?0 the earliest time that counts as the future. No wait before a retry and no overlap of
// two secrets is longer than a week, so a time that is 14 days ahead must come from a wrong clock.
const repairSchedulesSQL = `
	UPDATE webhook_deliveries d SET next_attempt_at = now(), created_at = least(created_at, now())
	WHERE state = 'PENDING' AND next_attempt_at > ?0 AND (
		created_at > ?0
		OR next_attempt_at > now() + interval '14 days'
		OR EXISTS (SELECT FROM webhook_attempts WHERE delivery_id = d.id AND at > ?0));
	UPDATE webhook_deliveries SET finished_at = now() WHERE finished_at > ?0;
	UPDATE webhooks SET old_secret_until = now() WHERE old_secret_until > now() + interval '14 days';
	UPDATE api_keys SET last_used_at = now() WHERE last_used_at > ?0;
	UPDATE sign_ins SET created_at = least(created_at, now()), last_used_at = now() WHERE last_used_at > ?0;
	UPDATE tickets SET created_at = now(), expires_at = now() + (expires_at - created_at) WHERE created_at > ?0;
	UPDATE check_pass SET began_at = now(), due_at = now() WHERE began_at > ?0;`

// RepairSchedules brings to the present what was scheduled while the clock ran ahead. Otherwise deliveries and link
// checks would wait, and sessions and invitations would last, for as long as the clock was ahead.
func (s *Store) RepairSchedules(ctx context.Context, now time.Time) error {
	future := now.Add(clockTolerance)
	if _, err := s.db.ExecContext(ctx, repairSchedulesSQL, future); err != nil {
		return failed("mend schedules", err)
	}

	var hosts []string
	err := s.db.NewRaw(`
		SELECT host FROM check_urls WHERE checked_at > ?0
		UNION SELECT host FROM check_hosts WHERE answered_at > ?0 OR free_at > now() + interval '14 days'`,
		future).Scan(ctx, &hosts)
	if err != nil || len(hosts) == 0 {
		return failed("look for checks in the future", err)
	}

	return s.atOnce(ctx, "mend the schedule of checks", func(writes *statements) {
		writes.Queue(lockHostsSQL, hosts)
		writes.Queue(`UPDATE check_urls SET due_at = now() WHERE host = ANY($1) AND checked_at > $2`, hosts, future)
		writes.Queue(`UPDATE check_hosts SET free_at = now(), answered_at = NULL WHERE host = ANY($1)`, hosts)
		writes.Queue(scheduleHostsSQL, hosts)
	})
}
