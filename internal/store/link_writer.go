package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/internal/caseless"
)

// ChangeKind says what a row of the link log did to its link.
type ChangeKind string

// The kinds of change.
const (
	Created  ChangeKind = "created"
	Updated  ChangeKind = "updated"
	Deleted  ChangeKind = "deleted"
	Restored ChangeKind = "restored"
)

type linkChange struct {
	bun.BaseModel `bun:"table:link_changes"`

	Position    int64
	At          time.Time
	WorkspaceID int64
	LinkID      int64
	DomainID    int64
	Kind        ChangeKind
	FoldedCode  string
}

// LinkWriter is a transaction on one workspace's links. While it lasts nobody else writes a link,
// tag or idempotency key, so what it reads stays true. It does not read its own links back.
type LinkWriter struct {
	*logWriter
	workspaceID int64

	added   []*Link
	changes []linkChange
	keys    []IdempotencyKey
	tally   tally
}

// WriteLinks runs work as the link log's only writer, and commits what it did if it returns nil.
func (s *Store) WriteLinks(ctx context.Context, workspaceID int64, work func(*LinkWriter) error) error {
	return s.writeLog(ctx, LinkLog, func(log *logWriter) error {
		w := &LinkWriter{logWriter: log, workspaceID: workspaceID}
		if err := work(w); err != nil {
			return err
		}
		if len(w.added) > 0 {
			w.queue(w.conn.NewInsert().Model(&w.added).Returning("NULL"))
		}
		if len(w.changes) > 0 {
			w.queue(w.conn.NewInsert().Model(&w.changes))
		}
		w.queueKeys()
		w.queueTally()
		return nil
	})
}

// LinksByID reads the links that exist, of any workspace.
func (w *LinkWriter) LinksByID(ctx context.Context, ids []int64) (map[int64]*Link, error) {
	return linksByID(ctx, w.conn, ids)
}

// Targets reads every link under each key, trashed ones too.
func (w *LinkWriter) Targets(ctx context.Context, keys []CodeKey) (map[CodeKey][]Target, error) {
	return targets(ctx, w.conn, keys)
}

// NextSequential reads the counter behind a domain's sequential codes.
func (w *LinkWriter) NextSequential(ctx context.Context, domainID int64) (int64, error) {
	var next int64
	err := w.conn.NewRaw(`SELECT next_sequential FROM domains WHERE id = ?`, domainID).Scan(ctx, &next)
	return next, failed("read the sequential counter", err)
}

// SetNextSequential moves that counter.
func (w *LinkWriter) SetNextSequential(domainID, next int64) {
	w.queue(w.conn.NewRaw(`UPDATE domains SET next_sequential = ? WHERE id = ?`, next, domainID))
}

// Add stores a new link, and fills in its id, workspace, version and times.
func (w *LinkWriter) Add(link *Link) {
	w.now = w.now.Add(time.Microsecond)
	link.ID, link.WorkspaceID, link.Version = w.now.UnixMicro(), w.workspaceID, 1
	link.CreatedAt, link.UpdatedAt = w.now, w.now
	link.SearchText = searchText(link)
	w.added = append(w.added, link)
	w.logChange(link, Created)
	w.tally.add(link)
}

// Change stores the next version of a link, and fills in its version and times.
func (w *LinkWriter) Change(before, after *Link, kind ChangeKind) {
	after.Version, after.UpdatedAt, after.DeletedAt = before.Version+1, w.now, nil
	if kind == Deleted {
		after.DeletedAt = &after.UpdatedAt
	}
	w.queue(w.conn.NewRaw(`
		UPDATE links SET destination_url = ?, title = ?, tag_ids = ?, search_text = ?, version = ?, updated_at = ?, deleted_at = ?
		WHERE id = ?`, after.DestinationURL, after.Title, pgdialect.Array(after.TagIDs), searchText(after),
		after.Version, after.UpdatedAt, after.DeletedAt, after.ID))
	w.logChange(after, kind)
	w.untally(before)
	w.tally.add(after)
}

func (w *LinkWriter) logChange(link *Link, kind ChangeKind) {
	w.changes = append(w.changes, linkChange{
		Position: w.nextPosition(), At: w.now, WorkspaceID: link.WorkspaceID, LinkID: link.ID,
		DomainID: link.DomainID, Kind: kind, FoldedCode: link.FoldedCode,
	})
}

// searchText joins the fields with a capital letter, which no caseless key holds, so no search spans two.
func searchText(link *Link) string {
	text := caseless.Key(link.Code) + "X" + caseless.Key(link.DestinationURL)
	if link.Title != nil {
		text += "X" + caseless.Key(*link.Title)
	}
	return text
}
