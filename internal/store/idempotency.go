package store

import "time"

// changeKeyLifetime is the contract's 24 hours, and an hour to spare.
const changeKeyLifetime = 25 * time.Hour

// IdempotencyKey records which input a key was used with, and on which link.
type IdempotencyKey struct {
	Key         string
	Fingerprint []byte
	LinkID      int64

	isCreate bool
}

// boundKeysSQL leaves out the key that made a link while that link is in the trash.
// Its row stays, so that a restore binds it again if nothing took it meanwhile.
const boundKeysSQL = `
	SELECT key, fingerprint, link_id FROM idempotency_keys k WHERE workspace_id = $1 AND key = ANY($2)
	AND (expires_at IS NOT NULL OR (SELECT deleted_at IS NULL FROM links WHERE id = k.link_id))`

// BindKey records that a key did a change of this kind.
func (w *LinkWriter) BindKey(key IdempotencyKey, kind ChangeKind) {
	key.isCreate = kind == Created
	w.keys = append(w.keys, key)
}

func (w *LinkWriter) queueKeys() {
	if len(w.keys) == 0 {
		return
	}
	w.writes.Queue(`
		INSERT INTO idempotency_keys (workspace_id, key, fingerprint, link_id, expires_at)
		SELECT $1::bigint, key, fingerprint, link_id, CASE WHEN NOT is_create THEN $2::timestamptz END
		FROM unnest($3::text[], $4::bytea[], $5::bigint[], $6::boolean[]) AS bound (key, fingerprint, link_id, is_create)
		ON CONFLICT (workspace_id, key) DO UPDATE
		SET link_id = EXCLUDED.link_id, expires_at = EXCLUDED.expires_at, fingerprint = EXCLUDED.fingerprint`,
		w.workspaceID, w.now.Add(changeKeyLifetime),
		column(w.keys, func(k IdempotencyKey) string { return k.Key }),
		column(w.keys, func(k IdempotencyKey) []byte { return k.Fingerprint }),
		column(w.keys, func(k IdempotencyKey) int64 { return k.LinkID }),
		column(w.keys, func(k IdempotencyKey) bool { return k.isCreate }))
}
