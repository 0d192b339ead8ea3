package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/uptrace/bun"
)

// APIKey is a stored key, without its secret.
type APIKey struct {
	ID          int64
	WorkspaceID int64
}

// APIKeyByHash finds the key whose secret has this SHA-256.
func (s *Store) APIKeyByHash(ctx context.Context, hash []byte) (key APIKey, found bool, err error) {
	err = s.db.NewRaw(`SELECT id, workspace_id FROM api_keys WHERE secret_sha256 = ?`, hash).Scan(ctx, &key)
	if errors.Is(err, sql.ErrNoRows) {
		return key, false, nil
	}
	return key, err == nil, failed("look up a key", err)
}

// AddFirstAPIKey stores an instance owner's key, unless the instance already has a key.
func (s *Store) AddFirstAPIKey(ctx context.Context, name string, hash []byte) (added bool, err error) {
	err = s.inSetUp(ctx, func(conn bun.Conn) error {
		return conn.NewRaw(`
			WITH added AS (
				INSERT INTO api_keys (workspace_id, name, secret_sha256, is_instance_owner)
				SELECT ?, ?, ?, true WHERE NOT EXISTS (SELECT FROM api_keys) RETURNING id)
			SELECT EXISTS (SELECT FROM added)`, DefaultWorkspace, name, hash).Scan(ctx, &added)
	})
	return added, failed("add the first key", err)
}
