package store

import (
	"context"
	"strings"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
)

// Tag is a row of tags.
type Tag struct {
	ID          int64
	Name        string
	CaselessKey string
	LinkCount   int64
}

// TagsByKey reads those of a workspace's tags that exist.
func (s *Store) TagsByKey(ctx context.Context, workspaceID int64, keys []string) (map[string]Tag, error) {
	return tagsByKey(ctx, s.db, workspaceID, keys)
}

func tagsByKey(ctx context.Context, db bun.IDB, workspaceID int64, keys []string) (map[string]Tag, error) {
	var tags []Tag
	if len(keys) > 0 {
		err := db.NewRaw(`SELECT id, name, caseless_key, link_count FROM tags WHERE workspace_id = ? AND caseless_key = ANY(?)`,
			workspaceID, pgdialect.Array(keys)).Scan(ctx, &tags)
		if err != nil {
			return nil, failed("read tags", err)
		}
	}
	byKey := make(map[string]Tag, len(keys))
	for _, tag := range tags {
		byKey[tag.CaselessKey] = tag
	}
	return byKey, nil
}

// EnsureTags returns the stored tag for each wanted one's key. A new tag is spelt as it is first wanted.
func (w *LinkWriter) EnsureTags(ctx context.Context, wanted []Tag) (map[string]Tag, error) {
	firstNames := make(map[string]string, len(wanted))
	var keys []string
	for _, tag := range wanted {
		if _, seen := firstNames[tag.CaselessKey]; !seen {
			firstNames[tag.CaselessKey] = tag.Name
			keys = append(keys, tag.CaselessKey)
		}
	}
	stored, err := tagsByKey(ctx, w.conn, w.workspaceID, keys)
	if err != nil || len(stored) == len(keys) {
		return stored, err
	}
	var newNames, newKeys []string
	for _, key := range keys {
		if _, exists := stored[key]; !exists {
			newNames, newKeys = append(newNames, firstNames[key]), append(newKeys, key)
		}
	}
	var added []Tag
	err = w.conn.NewRaw(`
		INSERT INTO tags (workspace_id, name, caseless_key) SELECT ?, * FROM unnest(?::text[], ?::text[])
		RETURNING id, name, caseless_key`, w.workspaceID, pgdialect.Array(newNames), pgdialect.Array(newKeys)).Scan(ctx, &added)
	for _, tag := range added {
		stored[tag.CaselessKey] = tag
	}
	return stored, failed("add tags", err)
}

// TagQuery asks for a workspace's tags that are in use, in the order of their keys.
type TagQuery struct {
	WorkspaceID int64
	// Search and After are caseless keys, or empty.
	Search, After string
	Limit         int
}

// ListTags reads a page of tags, and tells whether any come before it.
func (s *Store) ListTags(ctx context.Context, q TagQuery) (tags []Tag, hasPrevious bool, err error) {
	matching := func() *bun.SelectQuery {
		return s.db.NewSelect().Table("tags").Column("id", "name", "caseless_key", "link_count").
			Where("workspace_id = ? AND link_count > 0 AND caseless_key LIKE ?", q.WorkspaceID, containing(q.Search))
	}
	err = matching().Where("caseless_key > ?", q.After).Order("caseless_key").Limit(int64(q.Limit)).Scan(ctx, &tags)
	if err == nil && q.After != "" {
		hasPrevious, err = matching().Where("caseless_key <= ?", q.After).Exists(ctx)
	}
	return tags, hasPrevious, failed("list tags", err)
}

// containing is the LIKE pattern for values that hold text literally.
func containing(text string) string {
	for _, special := range []string{`\`, `%`, `_`} {
		text = strings.ReplaceAll(text, special, `\`+special)
	}
	return "%" + text + "%"
}
