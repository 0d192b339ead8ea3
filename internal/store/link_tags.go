package store

import (
	"context"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/models"
)

// Tag is a row of tags.
type Tag struct {
	bun.BaseModel `bun:"table:tags,alias:tag"`

	ID          int64 `bun:",pk,autoincrement"`
	WorkspaceID models.WorkspaceID
	Name        string
	CaselessKey string
	// LinkCount counts the links outside the trash, and TrashCount those inside it.
	LinkCount  int64
	TrashCount int64
	// RenamedTo is set by a rename that the first release began and may not have finished.
	RenamedTo *int64
}

// TagsByKey reads those of a workspace's tags that exist.
func (s *Store) TagsByKey(ctx context.Context, workspaceID models.WorkspaceID, keys []string) (map[string]Tag, error) {
	if len(keys) == 0 {
		return map[string]Tag{}, nil
	}
	var tags []Tag
	err := s.db.NewSelect().
		Model(&tags).
		Where("workspace_id = ?", workspaceID).
		Where("caseless_key = ANY(?)", pgdialect.Array(keys)).
		Scan(ctx)
	return index(tags, func(tag Tag) string { return tag.CaselessKey }), failed("read tags", err)
}

// TagQuery asks for a workspace's tags that are in use, in the order of their keys.
type TagQuery struct {
	WorkspaceID models.WorkspaceID
	// Search and After are caseless keys, or empty.
	Search string
	After  string
	Limit  int
}

// ListTags reads a page of tags, and reports whether any come before it.
func (s *Store) ListTags(ctx context.Context, query TagQuery) ([]Tag, bool, error) {
	matching := func() *bun.SelectQuery {
		return s.db.NewSelect().
			Model((*Tag)(nil)).
			Where("workspace_id = ?", query.WorkspaceID).
			Where("link_count > 0").
			Where("caseless_key LIKE ?", containing(query.Search))
	}

	var tags []Tag
	err := matching().
		Where("caseless_key > ?", query.After).
		Order("caseless_key").
		Limit(int64(query.Limit)).
		Scan(ctx, &tags)
	if err != nil || query.After == "" {
		return tags, false, failed("list tags", err)
	}

	hasPrevious, err := matching().Where("caseless_key <= ?", query.After).Exists(ctx)
	return tags, hasPrevious, failed("list tags", err)
}

const neededTagsSQL = `
	SELECT id, workspace_id, name, caseless_key, link_count, trash_count, renamed_to FROM tags
	WHERE workspace_id = $1 AND caseless_key = ANY($2)`

// NeededTag returns the stored tag for one of the needed keys, or the zero Tag.
func (w *LinkWriter) NeededTag(key string) Tag { return w.tags[key] }

// EnsureTags stores the wanted tags that do not exist yet, each spelt as it is first wanted. It returns all the tags
// that the writer knows, by their keys. A tag that is not among the writer's needs must be given with its id.
func (w *LinkWriter) EnsureTags(ctx context.Context, wanted []Tag) (map[string]Tag, error) {
	var missing []Tag
	for _, tag := range wanted {
		if _, isKnown := w.tags[tag.CaselessKey]; isKnown {
			continue
		}
		w.tags[tag.CaselessKey] = tag
		if tag.ID == 0 {
			tag.WorkspaceID = w.workspaceID
			missing = append(missing, tag)
		}
	}
	if len(missing) == 0 {
		return w.tags, nil
	}

	added, err := addTags(ctx, w.conn, missing)
	if err != nil {
		return nil, err
	}
	for _, tag := range added {
		w.tags[tag.CaselessKey] = *tag
	}
	return w.tags, nil
}

func addTags(ctx context.Context, db bun.IDB, tags []Tag) ([]*Tag, error) {
	query := db.NewInsert().Model(&tags).Column("workspace_id", "name", "caseless_key").Returning("?Columns")
	return all[Tag](ctx, "add tags", query)
}

func tagIDs(tags []Tag) *pgdialect.ArrayValue {
	return pgdialect.Array(column(tags, func(tag Tag) int64 { return tag.ID }))
}

// RespellTag changes the letter case of a tag's name.
func (w *LinkWriter) RespellTag(tagID int64, name string) {
	w.writes.Queue(`UPDATE tags SET name = $2 WHERE id = $1`, tagID, name)
}

// RetireTags frees the names of tags that no link has. Their rows stay for history, under keys with a capital letter,
// which no name gives.
func (w *LinkWriter) RetireTags(tags []Tag) {
	ids := column(tags, func(tag Tag) int64 { return tag.ID })
	w.writes.Queue(`UPDATE tags SET caseless_key = 'X' || id WHERE id = ANY($1)`, ids)
}
