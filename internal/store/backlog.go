package store

import "context"

// Backlog is the work that waits in the database, for whichever process takes it.
type Backlog struct {
	// UnsealedClicks is the number of the log's positions that sealing has not passed.
	UnsealedClicks int64
	// DamagedBlocks is the number of stored blocks of clicks that this process has found damaged.
	DamagedBlocks int
	// PendingDeliveries leaves out the deliveries of disabled webhooks.
	PendingDeliveries int64
	// OverdueSeconds is how long the first of those has been due.
	OverdueSeconds   float64
	DisabledWebhooks int64
}

// Backlog measures the work that waits. It reads no more than the index of pending deliveries,
// which is capped for each webhook.
func (s *Store) Backlog(ctx context.Context) (Backlog, error) {
	pending := s.selectPending().
		ColumnExpr("count(*), min(next_attempt_at) AS due").
		Where("webhook.disabled_reason IS NULL")

	var backlog Backlog
	err := s.selectWebhooks().
		TableExpr("LATERAL (?) AS pending", pending).
		ColumnExpr("coalesce(sum(pending.count), 0)::bigint AS pending_deliveries").
		ColumnExpr("greatest(extract(epoch FROM now() - min(pending.due)), 0)::float8 AS overdue_seconds").
		ColumnExpr("count(webhook.disabled_reason) AS disabled_webhooks").
		Scan(ctx, &backlog)
	if err != nil {
		return Backlog{}, failed("count the pending deliveries", err)
	}

	backlog.UnsealedClicks, err = s.UnsealedClicks(ctx)
	if err != nil {
		return Backlog{}, err
	}
	backlog.DamagedBlocks, err = s.DamagedBlocks(ctx)
	return backlog, err
}
