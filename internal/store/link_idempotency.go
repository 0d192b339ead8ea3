package store

import "time"

// changeKeyLifetime is the 24 hours that the API promises, and an hour to spare. A create's key has no end.
const changeKeyLifetime = 25 * time.Hour

// IdempotencyKey records which input a key was used with, and on which link.
type IdempotencyKey struct {
	Key         string
	Fingerprint []byte
	// LinkID is, for emptying the trash, the time of the first call in Unix microseconds.
	LinkID int64
	// IsFree is true of the key that made a link while that link is in the trash.
	// Its row stays, so that a restore binds it again if nothing took it meanwhile.
	IsFree bool
}

// boundKey is a key that a LinkWriter will store.
type boundKey struct {
	IdempotencyKey
	isCreate bool
}

// storedKeysSQL probes the primary keys once for each key. With deleted_at in its condition, a plan that was made for
// an empty table would look for each link through all of links_by_age.
const storedKeysSQL = `
	SELECT k.key, fingerprint, link_id,
		expires_at IS NULL AND (SELECT deleted_at IS NULL FROM links WHERE id = k.link_id) IS NOT TRUE AS is_free
	FROM unnest($2::text[]) AS wanted (key),
		LATERAL (SELECT * FROM idempotency_keys WHERE workspace_id = $1 AND key = wanted.key OFFSET 0) AS k`

// BoundKey returns the record of one of the needed idempotency keys, and whether that key is in use.
func (w *LinkWriter) BoundKey(key string) (IdempotencyKey, bool) {
	first, isStored := w.storedKeys[key]
	return first, isStored && !first.IsFree
}

// BindKey records that a key was used. The key of a Created link lasts as long as that link, and any other for a day.
func (w *LinkWriter) BindKey(key IdempotencyKey, kind ChangeKind) {
	w.boundKeys = append(w.boundKeys, boundKey{IdempotencyKey: key, isCreate: kind == Created})
	if w.storedKeys[key.Key].IsFree {
		w.writes.Queue(`DELETE FROM idempotency_keys WHERE workspace_id = $1 AND key = $2`, w.workspaceID, key.Key)
	}
}

func (w *LinkWriter) queueBoundKeys() {
	if len(w.boundKeys) == 0 {
		return
	}
	w.writes.Queue(`
		INSERT INTO idempotency_keys (workspace_id, key, fingerprint, link_id, expires_at)
		SELECT $1::bigint, key, fingerprint, link_id, CASE WHEN NOT is_create THEN $2::timestamptz END
		FROM unnest($3::text[], $4::bytea[], $5::bigint[], $6::boolean[])
			AS bound (key, fingerprint, link_id, is_create)`,
		w.workspaceID, w.now.Add(changeKeyLifetime),
		column(w.boundKeys, func(k boundKey) string { return k.Key }),
		column(w.boundKeys, func(k boundKey) []byte { return k.Fingerprint }),
		column(w.boundKeys, func(k boundKey) int64 { return k.LinkID }),
		column(w.boundKeys, func(k boundKey) bool { return k.isCreate }))
}
