package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"github.com/waypost/waypost/models"
)

// ChangeKind says what an entry of the link log did to its link.
type ChangeKind string

// These kinds of change are the ones that subscribers see.
const (
	Created  ChangeKind = "created"
	Updated  ChangeKind = "updated"
	Deleted  ChangeKind = "deleted"
	Restored ChangeKind = "restored"
	Erased   ChangeKind = "erased"
)

// These kinds of change make no new version of a link.
const (
	// Broken and Recovered change a link's health. Only webhooks tell of them.
	Broken    ChangeKind = "broken"
	Recovered ChangeKind = "recovered"
	// Printed gives a link another address at which it was printed. Only caches read it.
	Printed ChangeKind = "printed"
)

// LinkChange is an entry of the link log.
type LinkChange struct {
	bun.BaseModel `bun:"table:link_changes,alias:change"`

	Position    int64 `bun:",pk"`
	At          time.Time
	WorkspaceID models.WorkspaceID
	LinkID      int64
	Kind        ChangeKind
}

// LinkChanges reads the first changes in the positions (after, through], of one workspace or with 0 of all.
// It passes over the kinds that subscribers do not know.
func (s *Store) LinkChanges(
	ctx context.Context, workspaceID models.WorkspaceID, after, through int64, limit int,
) ([]LinkChange, error) {
	var changes []LinkChange
	err := s.db.NewSelect().
		Model(&changes).
		Where("position > ? AND position <= ?", after, through).
		Where("? IN (0, workspace_id)", workspaceID).
		Where("kind NOT IN (?, ?, ?)", Broken, Recovered, Printed).
		Order("position").
		Limit(int64(limit)).
		Scan(ctx)
	return changes, failed("read the link log", err)
}

// logEntry is an entry that a LinkWriter will add to the link log.
type logEntry struct {
	position int64
	link     *Link
	kind     ChangeKind
	// keepsContent is true of a change to no more than the link's tags and whether it is in the trash.
	keepsContent bool
}

func (w *LinkWriter) logChange(link *Link, kind ChangeKind) logEntry {
	entry := logEntry{position: w.nextPosition(), link: link, kind: kind}
	w.logged = append(w.logged, entry)
	return entry
}

func (w *LinkWriter) queueLogEntries() {
	if len(w.logged) == 0 {
		return
	}
	w.writes.Queue(`
		INSERT INTO link_changes (at, workspace_id, is_import, position, link_id, domain_id, kind, folded_code)
		VALUES ($1, $2, $3,
			unnest($4::bigint[]), unnest($5::bigint[]), unnest($6::bigint[]), unnest($7::text[]), unnest($8::text[]))`,
		w.now, w.workspaceID, w.isImport,
		column(w.logged, func(entry logEntry) int64 { return entry.position }),
		column(w.logged, func(entry logEntry) int64 { return entry.link.ID }),
		column(w.logged, func(entry logEntry) int64 { return entry.link.DomainID }),
		column(w.logged, func(entry logEntry) string { return string(entry.kind) }),
		column(w.logged, func(entry logEntry) string { return entry.link.FoldedCode }))
}
