package store

import (
	"context"

	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/models"
)

// These bound the earlier versions that one transaction erases, since a link can have any number of them.
const (
	versionsPerErasure     = 5000
	versionBytesPerErasure = 4 << 20
)

// tablesOfLinks have rows that go when their link is erased. Those of its clicks go later, in the background.
var tablesOfLinks = []string{"click_limits", "link_health", "health_changes", "printed_codes", "unmatched_imports"}

// Erase removes some of the workspace's links for good, in the trash or not, and returns what caches knew them by.
// It also reports whether their history is gone. If that is too long for one transaction, nobody can read the rest any
// more, and the caller's job must go on until EraseHistories finds nothing.
//
// An erased link leaves its codes in former_codes, so that no other workspace gets its visitors, and a row in erasures,
// which hides its clicks. A tag goes too, unless another link has it or once had it.
func (w *LinkWriter) Erase(ctx context.Context, ids []int64) ([]CodeKey, bool, error) {
	if len(ids) == 0 {
		return nil, true, nil
	}
	isHistoryGone, err := w.eraseVersions(ctx, ids)
	if err != nil {
		return nil, false, err
	}
	if !isHistoryGone {
		w.writes.Queue(`
			INSERT INTO erased_histories (workspace_id, link_id)
			SELECT $1, id FROM unnest($2::bigint[]) AS id
			WHERE EXISTS (SELECT FROM link_versions WHERE link_id = id OFFSET 0)`,
			w.workspaceID, ids)
	}

	query := fromLinks(w.conn).
		Column("id", "domain_id", "folded_code", "created_at", "deleted_at", "tag_ids").
		ColumnExpr("(SELECT json_agg(code) FROM former_codes WHERE link_id = l.id) AS former_codes").
		ColumnExpr(printedKeysColumn).
		Where("id = ANY(?)", pgdialect.Array(ids)).
		Order("id")
	links, err := all[Link](ctx, "read the links to erase", query)
	if err != nil {
		return nil, false, err
	}

	var keys []CodeKey
	for _, link := range links {
		w.logChange(link, Erased)
		// The link's printed codes go with it, so only the log can tell other processes of their keys.
		for _, key := range link.PrintedKeys {
			w.logChange(&Link{ID: link.ID, DomainID: key.DomainID, FoldedCode: key.FoldedCode}, Printed)
		}
		w.counts.erase(link)
		keys = append(keys, link.CodeKeys()...)
	}
	w.queueErasure(ids)
	return keys, isHistoryGone, nil
}

// EraseHistories deletes some of the earlier versions that Erase has left in the workspace.
// It reports whether it found any, in which case there may be more.
func (w *LinkWriter) EraseHistories(ctx context.Context) (bool, error) {
	var ids []int64
	err := w.conn.NewRaw(`SELECT link_id FROM erased_histories WHERE workspace_id = ? ORDER BY link_id LIMIT ?`,
		w.workspaceID, models.MaxBatchSize).Scan(ctx, &ids)
	if err != nil || len(ids) == 0 {
		return false, failed("look for the history of erased links", err)
	}

	if _, err := w.eraseVersions(ctx, ids); err != nil {
		return false, err
	}
	w.writes.Queue(`
		DELETE FROM erased_histories AS erased WHERE workspace_id = $1 AND link_id = ANY($2)
			AND NOT EXISTS (SELECT FROM link_versions WHERE link_id = erased.link_id OFFSET 0)`,
		w.workspaceID, ids)
	return true, nil
}

// eraseVersionsSQL takes the links' ids, and the limits on rows and on bytes. Its first row, with the tag 0, counts the
// versions that it saw and left. Each other row counts the deleted versions that had a tag.
const eraseVersionsSQL = `
	WITH seen AS (
		SELECT v.* FROM unnest(?0::bigint[]) AS link (id), LATERAL (
			SELECT ctid, pg_column_size(destination_url) + coalesce(pg_column_size(title), 0)
				+ coalesce(pg_column_size(behaviour), 0) AS bytes
			FROM link_versions WHERE link_id = link.id ORDER BY replaced_by LIMIT ?1 + 1) AS v
		LIMIT ?1 + 1),
	deleted AS (
		DELETE FROM link_versions WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM (SELECT ctid, sum(bytes) OVER (ROWS UNBOUNDED PRECEDING) - bytes AS before FROM seen) AS s
			WHERE before < ?2 LIMIT ?1))
		RETURNING tag_ids)
	SELECT 0 AS tag_id, (SELECT count(*) FROM seen) - (SELECT count(*) FROM deleted) AS versions
	UNION ALL
	SELECT tag_id, count(*) FROM deleted, unnest(tag_ids) AS tag_id GROUP BY tag_id
	ORDER BY tag_id`

// eraseVersions deletes the first of the links' earlier versions, and reports whether that was all of them.
func (w *LinkWriter) eraseVersions(ctx context.Context, ids []int64) (bool, error) {
	var tagIDs, versions []int64
	err := w.conn.NewRaw(eraseVersionsSQL, pgdialect.Array(ids), versionsPerErasure, versionBytesPerErasure).
		Scan(ctx, &tagIDs, &versions)
	if err != nil {
		return false, failed("erase links' history", err)
	}

	for i := 1; i < len(tagIDs); i++ {
		w.counts.eraseVersions(tagIDs[i], versions[i])
	}
	return versions[0] == 0, nil
}

// eraseLinksSQL deletes the rows, since emptying them would write each of them and its index entries once more.
// It keeps a link's version and times only if a webhook may still have to tell of them.
const eraseLinksSQL = `
	WITH erased AS (
		DELETE FROM links WHERE id = ANY($2)
		RETURNING id, workspace_id, domain_id, is_custom, code, folded_code,
			version, created_at, updated_at, deleted_at),
	codes AS (
		INSERT INTO former_codes (link_id, workspace_id, domain_id, replaced_at, is_custom, code, folded_code)
		SELECT id, workspace_id, domain_id, $1, is_custom, code, folded_code FROM erased)
	INSERT INTO erasures (link_id, workspace_id, code, version, created_at, updated_at, deleted_at)
	SELECT id, workspace_id, shown.* FROM erased LEFT JOIN LATERAL (
		SELECT code, version, created_at, updated_at, deleted_at
		WHERE EXISTS (SELECT FROM webhooks WHERE workspace_id = $3)) AS shown ON true`

func (w *LinkWriter) queueErasure(ids []int64) {
	w.writes.Queue(eraseLinksSQL, w.now, ids, w.workspaceID)
	for _, table := range tablesOfLinks {
		w.writes.Queue(`DELETE FROM `+table+` WHERE link_id = ANY($1)`, ids)
	}
	// The keys of changes expire by themselves.
	w.writes.Queue(`DELETE FROM idempotency_keys WHERE link_id = ANY($1) AND expires_at IS NULL`, ids)
	w.queueUnreclaimed(len(ids))
}

// ReleaseCode drops what is left of an erased link, so that a new one can have its code.
func (w *LinkWriter) ReleaseCode(erased Target) {
	if erased.IsFormer {
		w.dropFormerCode(erased.CodeKey(), erased.Code)
		return
	}
	// The first release kept an empty row for an erased link.
	w.writes.Queue(`DELETE FROM links WHERE id = $1 AND erased_at IS NOT NULL`, erased.LinkID)
}
