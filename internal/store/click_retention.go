package store

import (
	"context"
	"errors"
	"time"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/scan"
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
		Where(`EXISTS (SELECT FROM click_blocks WHERE kind = 'clicks' AND first_at < ?0)
			OR EXISTS (SELECT FROM clicks WHERE at < ?0)`, midnight).
		Exec(ctx)
	return failed("move the start of the kept clicks", err)
}

// ExpireClicks replaces one block's clicks that are no longer kept by their day sums, which stay for good.
// It reports whether there may be more. Rows of the head are left until they are sealed.
func (s *Store) ExpireClicks(ctx context.Context) (bool, error) {
	// One round trip tells that there is nothing to do, where a snapshot takes four.
	hasExpired, err := s.db.NewSelect().
		Table("click_blocks").
		Where("kind = 'clicks' AND first_at < (SELECT clicks_kept_from FROM instance)").
		Exists(ctx)
	if err != nil || !hasExpired {
		return false, failed("look for expired clicks", err)
	}

	var change blockChange
	err = s.ReadClicks(ctx, func(snapshot *Snapshot) error { return snapshot.expire(ctx, &change) })
	if err != nil || len(change.old) == 0 {
		return false, err
	}
	if err := s.changeBlocks(ctx, change); err != nil {
		return false, err
	}
	return true, s.vacuumIfDue(ctx)
}

// expire works out the change to the block with the earliest expired click. It leaves the change empty if none has any.
func (s *Snapshot) expire(ctx context.Context, change *blockChange) error {
	const sql = `WHERE kind = 'clicks' AND first_at < $1 AND id <> ALL($2) ORDER BY first_at LIMIT 1`
	blocks, err := s.listBlocks(ctx, sql, parameters{timeOf(s.KeptFrom), s.cache.damagedIDs()})
	if err != nil || len(blocks) == 0 {
		return err
	}

	reader := s.passingReader()
	filter := scan.Filter{WorkspaceID: blocks[0].WorkspaceID, Times: clickdata.Range{To: s.KeptFrom}}
	expired, err := scan.Select(ctx, reader, filter, blocks[0])
	if err != nil {
		return err
	}
	if len(expired.Clicks) == 0 {
		return &block.DamageError{Block: *blocks[0], Part: block.Quarter, Cause: errors.New("it has other times")}
	}
	kept, _, err := scan.Without(ctx, reader, filter, blocks[0])
	if err != nil {
		return err
	}

	change.expiredThrough = expired.Clicks[len(expired.Clicks)-1].Position
	change.old = blocks
	change.made, err = encodeRows(ctx, &block.Encoder{}, block.SumDays(expired), kept)
	return err
}

// queueExpiredThrough notes a position that retention has removed, unless it is 0.
// Cursors up to the highest one may have expired.
func (w *logWriter) queueExpiredThrough(position int64) {
	if position > 0 {
		w.writes.Queue(`UPDATE instance SET clicks_expired_through = greatest(clicks_expired_through, $1)`, position)
	}
}
