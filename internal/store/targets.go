package store

import (
	"context"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
)

// Target is as much of a link as it takes to follow its code.
type Target struct {
	LinkID         int64
	WorkspaceID    int64
	DomainID       int64
	FoldedCode     string
	Code           string
	DestinationURL string
	IsCustom       bool
	IsDeleted      bool
}

// Spelling makes a Target a shortcode.Candidate.
func (t Target) Spelling() (code string, custom bool) { return t.Code, t.IsCustom }

// Targets reads every link under each key, trashed ones too.
func (s *Store) Targets(ctx context.Context, keys []CodeKey) (map[CodeKey][]Target, error) {
	return targets(ctx, s.db, keys)
}

func targets(ctx context.Context, db bun.IDB, keys []CodeKey) (map[CodeKey][]Target, error) {
	foldedByDomain := map[int64][]string{}
	for _, key := range keys {
		foldedByDomain[key.DomainID] = append(foldedByDomain[key.DomainID], key.FoldedCode)
	}
	byKey := make(map[CodeKey][]Target, len(keys))
	for domainID, folded := range foldedByDomain {
		var rows []Target
		err := db.NewRaw(`
			SELECT id AS link_id, workspace_id, domain_id, folded_code, code, destination_url, is_custom, deleted_at IS NOT NULL AS is_deleted
			FROM links WHERE domain_id = ? AND folded_code = ANY(?)`, domainID, pgdialect.Array(folded)).Scan(ctx, &rows)
		if err != nil {
			return nil, failed("look up codes", err)
		}
		for _, row := range rows {
			key := CodeKey{row.DomainID, row.FoldedCode}
			byKey[key] = append(byKey[key], row)
		}
	}
	return byKey, nil
}

// LoggedKey is a code's key with a position in the link log.
type LoggedKey struct {
	CodeKey
	Position int64
}

// ChangedKeys reads the link log behind a position.
func (s *Store) ChangedKeys(ctx context.Context, after int64, limit int) ([]LoggedKey, error) {
	var keys []LoggedKey
	err := s.db.NewRaw(`SELECT position, domain_id, folded_code FROM link_changes WHERE position > ? ORDER BY position LIMIT ?`, after, limit).
		Scan(ctx, &keys)
	return keys, failed("read the link log", err)
}

// NewestKeys lists the keys of links made before a position, newest first.
func (s *Store) NewestKeys(ctx context.Context, before int64, limit int) ([]LoggedKey, error) {
	var keys []LoggedKey
	err := s.db.NewRaw(`SELECT id AS position, domain_id, folded_code FROM links WHERE id < ? ORDER BY id DESC LIMIT ?`, before, limit).
		Scan(ctx, &keys)
	return keys, failed("list the newest codes", err)
}

// RecentlyClickedKeys lists the keys of the links behind the last clicks.
func (s *Store) RecentlyClickedKeys(ctx context.Context, clicks int) ([]CodeKey, error) {
	var keys []CodeKey
	err := s.db.NewRaw(`
		SELECT domain_id, folded_code FROM links
		WHERE id = ANY(ARRAY(SELECT link_id FROM clicks ORDER BY position DESC LIMIT ?))`, clicks).Scan(ctx, &keys)
	return keys, failed("list the codes clicked last", err)
}
