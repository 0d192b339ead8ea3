package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
)

// changeKeyLifetime is the contract's 24 hours, and an hour to spare.
const changeKeyLifetime = 25 * time.Hour

// IdempotencyKey records which input a key was used with, and on which link.
type IdempotencyKey struct {
	bun.BaseModel `bun:"table:idempotency_keys"`

	WorkspaceID int64
	LinkID      int64
	ExpiresAt   *time.Time
	Key         string
	Fingerprint []byte
}

// KeysInUse reads those of the keys that are bound. The key that made a link is free while
// that link is in the trash; its row stays, so that a restore binds it again if nothing took it.
func (w *LinkWriter) KeysInUse(ctx context.Context, keys []string) (map[string]IdempotencyKey, error) {
	var rows []IdempotencyKey
	if len(keys) > 0 {
		err := w.conn.NewRaw(`
			SELECT key, fingerprint, link_id FROM idempotency_keys k
			WHERE workspace_id = ? AND key = ANY(?)
			AND (expires_at IS NOT NULL OR (SELECT deleted_at IS NULL FROM links WHERE id = k.link_id))`,
			w.workspaceID, pgdialect.Array(keys)).Scan(ctx, &rows)
		if err != nil {
			return nil, failed("read idempotency keys", err)
		}
	}
	byKey := make(map[string]IdempotencyKey, len(keys))
	for _, row := range rows {
		byKey[row.Key] = row
	}
	return byKey, nil
}

// BindKey records that a key did a change of this kind.
func (w *LinkWriter) BindKey(key IdempotencyKey, kind ChangeKind) {
	key.WorkspaceID = w.workspaceID
	if kind != Created {
		key.ExpiresAt = new(w.now.Add(changeKeyLifetime))
	}
	w.keys = append(w.keys, key)
}

func (w *LinkWriter) queueKeys() {
	if len(w.keys) > 0 {
		w.queue(w.conn.NewInsert().Model(&w.keys).Returning("NULL").On("CONFLICT (workspace_id, key) DO UPDATE").
			Set("link_id = EXCLUDED.link_id, expires_at = EXCLUDED.expires_at, fingerprint = EXCLUDED.fingerprint"))
	}
}
