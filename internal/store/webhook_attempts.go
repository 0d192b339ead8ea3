package store

import (
	"context"
	"time"

	"github.com/waypost/waypost/models"
)

// DeliveryClaim is a delivery that one process may attempt until ClaimedUntil.
type DeliveryClaim struct {
	ID        int64
	WebhookID int64
	MessageID string
	Body      string
	URL       string
	Secret    []byte
	// OldSecret is nil unless the overlap of a rotation still lasts.
	OldSecret []byte
	// Failures counts the attempts since the delivery was queued or resent.
	Failures     int
	ClaimedUntil time.Time
}

// AttemptResult is what came of a claim.
type AttemptResult struct {
	DeliveryClaim
	// Attempt is nil if the claim is given back untried.
	Attempt *models.WebhookAttempt
	State   models.DeliveryState
	// RetryIn is the wait before the next attempt, if State is pending.
	RetryIn time.Duration
	// DisabledReason, unless it is empty, disables the webhook if that still has the claim's URL.
	DisabledReason string
}

// dueWebhooksSQL selects the ids of the enabled webhooks that have a delivery to attempt. It hops along the index of
// pending deliveries, and reads one entry for each webhook that has any, however many are waiting.
const dueWebhooksSQL = `
	WITH RECURSIVE earliest AS (
		SELECT 0::bigint AS webhook_id, NULL::timestamptz AS next_attempt_at
		UNION ALL
		SELECT next.* FROM earliest, LATERAL (
			SELECT webhook_id, next_attempt_at FROM webhook_deliveries
			WHERE state = 'PENDING' AND webhook_id > earliest.webhook_id
			ORDER BY webhook_id, next_attempt_at LIMIT 1
		) AS next
	)
	SELECT webhook_id FROM earliest
	WHERE next_attempt_at <= now() AND (SELECT disabled_reason IS NULL FROM webhooks WHERE id = webhook_id)`

// claimDeliveriesSQL leases the deliveries that are due by moving their next attempt into the future.
// $1 and $2 are the webhooks with attempts under way and the numbers of those, $3 is the limit on that number,
// and $4 is the lease in milliseconds.
const claimDeliveriesSQL = `
	WITH due AS MATERIALIZED (
		SELECT picked.id, w.url, w.secret, CASE WHEN w.old_secret_until > now() THEN w.old_secret END AS old_secret
		FROM webhooks w
		LEFT JOIN unnest($1::bigint[], $2::bigint[]) AS busy (id, count) USING (id),
		LATERAL (
			SELECT id FROM webhook_deliveries
			WHERE webhook_id = w.id AND state = 'PENDING' AND next_attempt_at <= now()
				AND NOT EXISTS (SELECT FROM erasures WHERE link_id = ANY(link_ids))
			ORDER BY next_attempt_at, id
			LIMIT greatest($3::integer - coalesce(busy.count, 0), 0)
			FOR NO KEY UPDATE SKIP LOCKED
		) AS picked
		WHERE w.id = ANY(ARRAY(` + dueWebhooksSQL + `))
	)
	UPDATE webhook_deliveries d SET next_attempt_at = now() + $4::integer * interval '1 millisecond'
	FROM due
	WHERE d.id = due.id AND d.id = ANY(ARRAY(SELECT id FROM due))
	RETURNING d.id, d.webhook_id, d.message_id, d.body, due.url, due.secret, due.old_secret, d.failures,
		d.next_attempt_at AS claimed_until`

// ClaimDeliveries leases deliveries that are due. For each enabled webhook it takes as many as bring the caller's
// attempts up to perWebhook. underWay has the number of attempts that are running, by the webhook's id.
//
// A delivery that still tells of an erased link waits until the erasure has reached it.
func (s *Store) ClaimDeliveries(
	ctx context.Context,
	underWay map[int64]int64,
	perWebhook int,
	lease time.Duration,
) ([]DeliveryClaim, error) {
	webhookIDs, counts := sortedColumns(underWay)
	if webhookIDs == nil {
		webhookIDs = []int64{}
	}

	var claims []DeliveryClaim
	var batch statements
	batch.Queue("SELECT " + planSettings)
	collect(batch.Queue(claimDeliveriesSQL, webhookIDs, counts, perWebhook, lease.Milliseconds()), &claims)

	err := s.sendBatch(ctx, &batch)
	return claims, failed("claim deliveries", err)
}

// RecordResults logs the attempts and ends their claims, in one transaction.
// It does not change the state of a delivery that was resent or claimed again in the meantime.
func (s *Store) RecordResults(ctx context.Context, results []AttemptResult) error {
	var batch statements
	batch.Queue("SELECT " + planSettings)
	for _, result := range results {
		queueResult(&batch, result)
	}
	return failed("record attempts at deliveries", s.sendBatch(ctx, &batch))
}

func queueResult(batch *statements, result AttemptResult) {
	if result.DisabledReason != "" {
		batch.Queue(`UPDATE webhooks SET disabled_reason = $1 WHERE id = $2 AND url = $3`,
			result.DisabledReason, result.WebhookID, result.URL)
	}

	failures := result.Failures
	if attempt := result.Attempt; attempt != nil {
		failures++
		// The delivery may have been deleted during the attempt, and then nothing is inserted.
		batch.Queue(`
			INSERT INTO webhook_attempts (delivery_id, at, milliseconds, status, response, error)
			SELECT id, $2::timestamptz, $3::integer, $4::integer, $5::text, $6::text
			FROM webhook_deliveries WHERE id = $1 FOR KEY SHARE`,
			result.ID, attempt.At, attempt.Milliseconds, attempt.Status, attempt.Response, attempt.Error)
	}

	batch.Queue(`
		UPDATE webhook_deliveries
		SET state = $3, failures = $4,
			finished_at = CASE WHEN $3 <> 'PENDING' THEN now() END,
			next_attempt_at = CASE WHEN $3 = 'PENDING' THEN now() + $5::bigint * interval '1 millisecond' END
		WHERE id = $1 AND next_attempt_at = $2`,
		result.ID, result.ClaimedUntil, string(result.State), failures, result.RetryIn.Milliseconds())
}
