package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/clickdata"
)

// retentionClockStep is the most that one call of CheckClock moves the retention's time on. With a call each
// minute, a clock that is far ahead for an hour costs ten hours of clicks, and not all of them.
const retentionClockStep = 10 * time.Minute

// CheckClock returns the database's time, and the time that retention goes by.
//
// A clock that ran ahead can have left the start of the kept clicks in the future, where new clicks would expire at
// once. CheckClock moves such a start back to the next midnight.
func (s *Store) CheckClock(ctx context.Context) (now, forRetention time.Time, err error) {
	err = s.db.NewUpdate().
		Table("instance").
		Set("retention_clock = least(now(), retention_clock + ? * interval '1 second')", retentionClockStep.Seconds()).
		Set("clicks_kept_from = least(clicks_kept_from, date_trunc('day', now(), 'UTC') + interval '24 hours')").
		Where("true").
		Returning("now(), retention_clock").
		Scan(ctx, &now, &forRetention)
	return now, forRetention, failed("read the database's clock", err)
}

// KeepClicksFrom lets the single clicks before the UTC day of a time expire. It never moves that day back,
// and moves it on only if there are such clicks.
func (s *Store) KeepClicksFrom(ctx context.Context, from time.Time) error {
	midnight := timeOf(clickdata.Day.Floor(from.UnixMicro()))
	_, err := s.db.NewUpdate().
		Table("instance").
		Set("clicks_kept_from = ?", midnight).
		Where("clicks_kept_from < ?", midnight).
		Where("EXISTS (SELECT FROM rollups WHERE minutes < 1440 AND starts_at < ?)", midnight).
		Exec(ctx)
	return failed("move the start of the kept clicks", err)
}

// ExpireClicks removes some of the single clicks that are no longer kept, with their rollups of less than a day.
// The rollups of whole days stay for good. It reports whether there may be more to remove.
func (s *Store) ExpireClicks(ctx context.Context) (bool, error) {
	var keptFrom time.Time
	w, err := s.beginLogWrite(ctx, rollupLog, func(reads *statements) {
		read := reads.Queue(`SELECT clicks_kept_from FROM instance`)
		read.QueryRow(func(row pgx.Row) error { return row.Scan(&keptFrom) })
	})
	if err != nil {
		return false, err
	}
	defer w.release(ctx)

	sql := `
		SELECT ` + rollupFields{spans: true}.columns() + ` FROM rollups
		WHERE minutes < 1440 AND starts_at < $1 ORDER BY starts_at LIMIT $2`
	expired, err := w.readRollups(ctx, sql, parameters{keptFrom, rollupsPerSweep})
	if err != nil {
		return false, err
	}
	if len(expired) == 0 {
		return false, w.commit(ctx)
	}

	if err := w.expireRollups(ctx, expired, keptFrom); err != nil {
		return false, err
	}
	return true, w.commit(ctx)
}

// expireRollups deletes some of the clicks before keptFrom to which the rows lead, and the rows that are then done.
func (w *logWriter) expireRollups(ctx context.Context, rows []*rollupRow, keptFrom time.Time) error {
	// The workspaces' quarter hours lead to every click once, so the other rows can simply be deleted.
	for _, row := range rows {
		if row.LinkID != 0 || row.Grain != clickdata.QuarterHour {
			row.Spans = nil
		}
	}

	// Only the clicks' positions are needed.
	scan := clickScan{times: &clickdata.Range{To: keptFrom.UnixMicro()}}
	for trait := range scan.omitted {
		scan.omitted[trait] = true
	}

	swept, err := w.sweep(ctx, rows, scan)
	if err != nil {
		return err
	}
	if len(swept.clicks) > 0 {
		last := swept.clicks[len(swept.clicks)-1]
		w.queueExpiredThrough(last.Position)
	}
	return nil
}

// DropExpiredPartitions removes the partitions of the log in which no click is kept, which is far less work than
// deleting their rows. It gives up after a moment if the log is being read, since ingest waits behind it.
func (s *Store) DropExpiredPartitions(ctx context.Context) error {
	var expired []partition
	w, err := s.beginLogWrite(ctx, rollupLog, func(reads *statements) {
		// The last partition never goes, because the rollups stop short of its end.
		const sql = `
			SELECT first_position, end_position FROM click_partitions, instance, logs
			WHERE name = $1 AND end_position <= position AND click_partitions.last_at < clicks_kept_from`
		collect(reads.Queue(sql, string(rollupLog)), &expired)
	})
	if err != nil {
		return err
	}
	defer w.release(ctx)

	for _, p := range expired {
		const drop = `SET LOCAL lock_timeout = '500ms'; DROP TABLE ?`
		if _, err := w.conn.ExecContext(ctx, drop, partitionName(p.FirstPosition)); err != nil {
			return failed("drop a partition of the click log", err)
		}
		w.writes.Queue(`DELETE FROM click_partitions WHERE first_position = $1`, p.FirstPosition)
		w.queueExpiredThrough(p.EndPosition - 1)
	}
	return w.commit(ctx)
}

// queueExpiredThrough notes a position that retention has removed. Cursors up to the highest one may have expired.
func (w *logWriter) queueExpiredThrough(position int64) {
	w.writes.Queue(`UPDATE instance SET clicks_expired_through = greatest(clicks_expired_through, $1)`, position)
}
