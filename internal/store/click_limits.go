package store

import (
	"context"
	"time"
)

// FormRepeatWindow is how long after a form's click the same form is let through again without another.
const FormRepeatWindow = 2 * time.Minute

// ClickClaim asks a link's limit whether it has a click left, and can take it.
type ClickClaim struct {
	LinkID int64
	// Takes is false for a request that only asks.
	Takes bool
	// FormID names the form that was posted, and is nil for any other request.
	FormID []byte
}

// ClaimResult is how a ClickClaim ended.
type ClaimResult string

// These are the results of a claim. Only ClaimGranted can take a click.
const (
	// ClaimGranted is also the result for a link that has no limit.
	ClaimGranted ClaimResult = "granted"
	// ClaimRepeated means that the form took a click within FormRepeatWindow.
	ClaimRepeated ClaimResult = "repeated"
	// ClaimUsedUp means that the limit has no click left.
	ClaimUsedUp ClaimResult = "used up"
	// ClaimTooEarly means that the limit was just added, and the link's last clicks may not be stored yet.
	ClaimTooEarly ClaimResult = "too early"
)

// ClaimAnswer is a claim's result, with the limit that it was judged by.
type ClaimAnswer struct {
	Result    ClaimResult
	MaxClicks int
}

// usedClicksSQL is how many clicks of a row of click_limits are gone. A limit that was added to a link starts from
// the link's count, which then still lacks the clicks that wait in journals.
const usedClicksSQL = `CASE WHEN added_at IS NULL THEN used
	ELSE greatest(used, (SELECT ` + clickCountSQL + ` FROM links l WHERE l.id = click_limits.link_id)) END`

// pruneClickFormsSQL keeps a form for far longer than FormRepeatWindow.
const pruneClickFormsSQL = `DELETE FROM click_forms WHERE taken_at < now() - interval '1 hour';`

// claimClicksSQL judges a list of claims, and stores the clicks and the forms that they take. $1 to $3 are the claims'
// links, whether each takes a click, and their forms. $4 is FormRepeatWindow, and $5 is ClaimClicks's storeDelay.
//
// Its steps are: limits reads the links' limits; claims marks the forms that were seen lately; answers grants
// each link's clicks in the order of the claims; counted and remembered write what was taken.
const claimClicksSQL = `
	WITH limits AS MATERIALIZED (
		SELECT link_id, max_clicks, ` + usedClicksSQL + ` AS used,
			added_at BETWEEN least(now(), (` + laggingJournalsSQL + `)) - $5::interval
				AND clock_timestamp() AS is_too_early
		FROM click_limits WHERE link_id = ANY($1)
	), claims AS (
		SELECT claim.*, coalesce((
			SELECT taken_at BETWEEN now() - $4::interval AND clock_timestamp() FROM click_forms WHERE id = form_id
		), false) AS is_repeated
		FROM unnest($1::bigint[], $2::boolean[], $3::bytea[])
			WITH ORDINALITY AS claim (link_id, takes, form_id, place)
	), answers AS MATERIALIZED (
		SELECT place, link_id, takes, form_id, max_clicks, used, CASE
			WHEN is_repeated THEN 'repeated'
			WHEN used >= max_clicks THEN 'used up'
			WHEN is_too_early THEN 'too early'
			WHEN takes AND used + count(*) FILTER (WHERE takes AND NOT is_repeated)
				OVER (PARTITION BY link_id ORDER BY place) > max_clicks THEN 'used up'
			ELSE 'granted' END AS result
		FROM claims LEFT JOIN limits USING (link_id)
	), taken AS (
		SELECT * FROM answers WHERE takes AND result = 'granted'
	), counted AS (
		UPDATE click_limits SET used = totals.used
		FROM (SELECT link_id, max(used) + count(*) AS used FROM taken GROUP BY link_id) AS totals
		WHERE click_limits.link_id = totals.link_id AND click_limits.link_id = ANY($1)
	), remembered AS (
		INSERT INTO click_forms (id, taken_at)
		SELECT form_id, now() FROM taken WHERE form_id IS NOT NULL ORDER BY form_id
		ON CONFLICT (id) DO UPDATE SET taken_at = EXCLUDED.taken_at
			WHERE click_forms.taken_at NOT BETWEEN now() - $4::interval AND clock_timestamp()
		RETURNING id
	)
	SELECT CASE
		-- A link without a limit has no row to lock, so another replica can have been first with the form.
		WHEN takes AND result = 'granted' AND form_id IS NOT NULL AND form_id NOT IN (SELECT id FROM remembered)
		THEN 'repeated' ELSE result END AS result, coalesce(max_clicks, 0) AS max_clicks
	FROM answers ORDER BY place`

// ClaimClicks answers the claims in their order, in one transaction. No two that take a click may have the same form.
//
// A limit that an edit added grants nothing until the link's earlier clicks have had time to be stored. That is
// storeDelay after the edit, and later if a living process is behind with clicks from before that moment.
func (s *Store) ClaimClicks(ctx context.Context, claims []ClickClaim, storeDelay time.Duration) ([]ClaimAnswer, error) {
	linkIDs := column(claims, func(claim ClickClaim) int64 { return claim.LinkID })
	takes := column(claims, func(claim ClickClaim) bool { return claim.Takes })
	formIDs := column(claims, func(claim ClickClaim) []byte { return claim.FormID })

	var answers []ClaimAnswer
	var batch statements
	batch.Queue(beginSQL)
	batch.Queue(writeSettingsSQL)
	// Locking in one order keeps replicas from deadlocking. It is a statement of its own, so that the next one sees
	// the forms of whoever held the locks before.
	batch.Queue(`SELECT FROM click_limits WHERE link_id = ANY($1) ORDER BY link_id FOR NO KEY UPDATE`, linkIDs)
	collect(batch.Queue(claimClicksSQL, linkIDs, takes, formIDs, FormRepeatWindow, storeDelay), &answers)
	// The commit travels along, so that no replica can freeze with a lock.
	batch.Queue("COMMIT")

	if err := s.sendBatch(ctx, &batch); err != nil {
		return nil, failed("take clicks from links' limits", err)
	}
	return answers, nil
}

// setClickLimit stores a link's limit if it differs from the one before. A new limit starts with link.UsedClicks gone.
func (w *LinkWriter) setClickLimit(link *Link, before int) {
	limit := link.Behaviour.ClickLimit()
	if limit == before {
		return
	}
	if limit == 0 {
		w.writes.Queue(`DELETE FROM click_limits WHERE link_id = $1`, link.ID)
		return
	}

	isEdit := link.Version > 1
	w.writes.Queue(`
		INSERT INTO click_limits (link_id, max_clicks, used, added_at)
		VALUES ($1, $2, $3, CASE WHEN $4::boolean THEN clock_timestamp() END)
		ON CONFLICT (link_id) DO UPDATE SET max_clicks = EXCLUDED.max_clicks`,
		link.ID, limit, link.UsedClicks, isEdit)
}
