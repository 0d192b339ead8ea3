package store

import (
	"context"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"github.com/waypost/waypost/models"
)

// versionColumns are the columns of links that a change can change, and that link_versions keeps.
const versionColumns = `updated_at, deleted_at, version, code, destination_url, title, tag_ids, behaviour, changed_by`

// replacedVersion is a row of link_versions. The model has only the columns that are read without their link.
type replacedVersion struct {
	bun.BaseModel `bun:"table:link_versions,alias:v"`

	LinkID int64 `bun:",pk"`
	// ReplacedBy is the position in the link log of the change that ended this version.
	ReplacedBy int64 `bun:",pk"`
	DeletedAt  *time.Time
}

// LinkVersion is a link as one change left it.
type LinkVersion struct {
	Link
	// ActorName is that of ChangedBy. It is empty for another workspace's key, and for an account that is gone.
	ActorName string
}

// actorNameColumn reads LinkVersion.ActorName. A models.ActorID is a key's id, or an account's made negative.
const actorNameColumn = `
	coalesce(
		(SELECT name FROM api_keys WHERE id = l.changed_by AND workspace_id = l.workspace_id),
		(SELECT name FROM accounts WHERE id = -l.changed_by)) AS actor_name`

// LinkVersions reads the versions of a workspace's link below a number, last first. The present one is among them.
func (s *Store) LinkVersions(
	ctx context.Context, workspaceID models.WorkspaceID, linkID, below int64, limit int,
) ([]*LinkVersion, error) {
	replaced := s.db.NewSelect().
		Model((*replacedVersion)(nil)).
		ColumnExpr(versionColumns).
		Where("link_id = l.id").
		Where("version < ?", below).
		Order("replaced_by DESC").
		Limit(int64(limit))
	// The first SELECT has no table, and so gives the link's own columns.
	versions := fromLinks(s.db).
		TableExpr("LATERAL (SELECT "+versionColumns+" UNION ALL (?)) AS past", replaced).
		ColumnExpr("id, workspace_id, domain_id, created_at, past.*").
		Where("id = ?", linkID).
		Where("workspace_id = ?", workspaceID).
		Where("erased_at IS NULL")
	query := s.db.NewSelect().
		TableExpr("(?) AS l", versions).
		ColumnExpr(linkColumns).
		ColumnExpr(actorNameColumn).
		Where("l.version < ?", below).
		OrderExpr("l.version DESC").
		Limit(int64(limit))
	return all[LinkVersion](ctx, "read a link's history", query)
}

// DeletionBeforeTakedown returns when a link had gone to the trash, if it was there when it was last taken down.
func (w *LinkWriter) DeletionBeforeTakedown(ctx context.Context, linkID int64) (*time.Time, error) {
	query := w.conn.NewSelect().
		Model((*replacedVersion)(nil)).
		Where("link_id = ?", linkID).
		Where("coalesce(behaviour, '') NOT " + isTakenDownSQL).
		Order("replaced_by DESC").
		Limit(1)
	version, err := one[replacedVersion](ctx, "read a link's version before its takedown", query)
	if version == nil {
		return nil, err
	}
	return version.DeletedAt, nil
}

// Change stores the next version of a link, and fills in its version and times.
// A transaction changes a link only once.
func (w *LinkWriter) Change(before, after *Link, kind ChangeKind) {
	after.Version = before.Version + 1
	after.UpdatedAt = w.now
	switch kind {
	case Deleted:
		after.DeletedAt = &after.UpdatedAt
	case Restored:
		after.DeletedAt = nil
	}

	if after.Code != before.Code {
		w.keepFormerCode(before, after)
	}
	// A new click limit counts the clicks that the link has had.
	if before.Behaviour.MaxClicks == nil {
		after.UsedClicks = after.Clicks
	}
	w.setClickLimit(after, before.Behaviour.ClickLimit())
	if !slices.Equal(after.URLs(), before.URLs()) {
		after.Health = nil
		w.writes.Queue(`DELETE FROM link_health WHERE link_id = $1`, after.ID)
	}

	entry := w.logChange(after, kind)
	entry.keepsContent = hasSameContent(before, after)
	w.changed = append(w.changed, entry)
	w.counts.remove(before)
	w.counts.add(after)
}

// hasSameContent reports whether two versions of a link have the same code, destination, title and behaviour.
func hasSameContent(a, b *Link) bool {
	hasSameTitle := a.Title == b.Title || a.Title != nil && b.Title != nil && *a.Title == *b.Title
	return hasSameTitle && a.Code == b.Code && a.IsCustom == b.IsCustom && a.DestinationURL == b.DestinationURL &&
		a.Behaviour.Encode() == b.Behaviour.Encode()
}

// keepFormerCode stores a link's old code, so that it still leads to the link. If the link takes one of its former
// codes back, that code leaves the list.
func (w *LinkWriter) keepFormerCode(before, after *Link) {
	codes := append([]string{before.Code}, before.FormerCodes...)
	after.FormerCodes = slices.DeleteFunc(codes, func(code string) bool { return code == after.Code })

	w.dropFormerCode(after.CodeKey(), after.Code)
	w.writes.Queue(`
		INSERT INTO former_codes (link_id, workspace_id, domain_id, replaced_at, is_custom, code, folded_code)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		before.ID, before.WorkspaceID, before.DomainID, w.now, before.IsCustom, before.Code, before.FoldedCode)
}

func (w *LinkWriter) dropFormerCode(key CodeKey, code string) {
	w.writes.Queue(`DELETE FROM former_codes WHERE domain_id = $1 AND folded_code = $2 AND code = $3`,
		key.DomainID, key.FoldedCode, code)
}

const keepVersionsSQL = `
	INSERT INTO link_versions (link_id, replaced_by, ` + versionColumns + `)
	SELECT changed.id, changed.position, old.*
	FROM unnest($1::bigint[], $2::bigint[]) AS changed (id, position),
		LATERAL (SELECT ` + versionColumns + ` FROM links WHERE id = changed.id OFFSET 0) AS old`

const changeLinksSQL = `
	UPDATE links SET
		updated_at = $1, deleted_at = new.deleted_at, version = new.version,
		changed_by = new.changed_by, is_custom = new.is_custom, code = new.code, folded_code = new.folded_code,
		destination_url = new.destination_url, title = new.title, tag_ids = new.tag_ids::bigint[],
		search_text = new.search_text, behaviour = new.behaviour
	FROM unnest(
			$2::bigint[], $3::timestamptz[], $4::integer[],
			$5::bigint[], $6::boolean[], $7::text[], $8::text[],
			$9::text[], $10::text[], $11::text[], $12::text[], $13::text[])
		AS new (
			id, deleted_at, version,
			changed_by, is_custom, code, folded_code,
			destination_url, title, tag_ids, search_text, behaviour)
	WHERE links.id = new.id AND links.id = ANY($2)`

// refileLinksSQL leaves the content alone, so that Postgres does not compress and store long values again.
const refileLinksSQL = `
	UPDATE links SET
		updated_at = $1, deleted_at = new.deleted_at, version = new.version,
		changed_by = new.changed_by, tag_ids = new.tag_ids::bigint[]
	FROM unnest($2::bigint[], $3::timestamptz[], $4::integer[], $5::bigint[], $6::text[])
		AS new (id, deleted_at, version, changed_by, tag_ids)
	WHERE links.id = new.id AND links.id = ANY($2)`

// queueChanged copies the present versions of the changed links into their history, and then replaces them.
func (w *LinkWriter) queueChanged() {
	if len(w.changed) == 0 {
		return
	}
	links := column(w.changed, func(entry logEntry) *Link { return entry.link })
	ids := column(links, func(l *Link) int64 { return l.ID })
	positions := column(w.changed, func(entry logEntry) int64 { return entry.position })
	w.writes.Queue(keepVersionsSQL, ids, positions)

	values := parameters{
		w.now,
		ids,
		column(links, func(l *Link) *time.Time { return l.DeletedAt }),
		column(links, func(l *Link) int { return l.Version }),
	}
	if slices.ContainsFunc(w.changed, func(entry logEntry) bool { return !entry.keepsContent }) {
		w.writes.Queue(changeLinksSQL, append(values, contentColumns(links)...)...)
		return
	}
	actors := column(links, func(l *Link) *int64 { return (*int64)(l.ChangedBy) })
	tags := column(links, func(l *Link) string { return arrayText(l.TagIDs) })
	w.writes.Queue(refileLinksSQL, append(values, actors, tags)...)
}
