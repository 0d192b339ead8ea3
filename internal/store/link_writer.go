package store

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/text/caseless"
	"github.com/waypost/waypost/models"
)

// Needs is what a write will look at. It is read in the round trip that takes the lock.
type Needs struct {
	// IdempotencyKeys are all that BoundKey may be given.
	IdempotencyKeys []string
	// TagKeys are the caseless keys of all tags that EnsureTags may be given.
	TagKeys []string
	Codes   []CodeKey
	// PrintedCodes are the folds of all codes that PrintedLinks and AddPrinted may be given.
	PrintedCodes []string
	// Domains is a copy that may be out of date. Only what has changed since is read.
	Domains *Domains
}

// LinkWriter is a transaction on one workspace's links. While it lasts nobody else writes a link, tag or idempotency
// key, so what it reads stays true.
//
// Its methods without a context only gather writes, which are sent as prepared statements in one round trip with the
// commit. It therefore does not read its own links back.
type LinkWriter struct {
	*logWriter
	workspaceID models.WorkspaceID

	// Domains is up to date.
	Domains *Domains
	// NeededTargets has an entry, perhaps empty, for each needed code.
	NeededTargets map[CodeKey][]Target
	// tags has the needed tags that exist, and those that EnsureTags has added, by their keys.
	tags map[string]Tag
	// storedKeys has the needed idempotency keys that exist.
	storedKeys map[string]IdempotencyKey

	// added has the new links.
	added []*Link
	// logged has this write's entries in the link log, and changed those of them that replace a version.
	logged  []logEntry
	changed []logEntry
	// boundKeys has the idempotency keys to store.
	boundKeys []boundKey
	printed   printedRows
	counts    linkCounts
	isImport  bool
}

// WriteLinks runs work as the link log's only writer, and commits what it did if it returns nil.
func (s *Store) WriteLinks(
	ctx context.Context, workspaceID models.WorkspaceID, needs Needs, work func(*LinkWriter) error,
) error {
	var read neededRows
	log, err := s.beginLogWrite(ctx, LinkLog, func(reads *statements) { read.queue(reads, workspaceID, needs) })
	if err != nil {
		return err
	}
	defer log.release(ctx)

	domains, err := domainsAt(ctx, log.conn, needs.Domains, read.domainsHead)
	if err != nil {
		return err
	}
	w := &LinkWriter{
		logWriter:     log,
		workspaceID:   workspaceID,
		Domains:       domains,
		NeededTargets: groupTargets(needs.Codes, read.targets),
		tags:          index(read.tags, func(tag Tag) string { return tag.CaselessKey }),
		printed:       read.printed,
		storedKeys:    index(read.keys, func(key IdempotencyKey) string { return key.Key }),
	}

	if err := work(w); err != nil {
		return err
	}
	w.queueAll()
	return w.commit(ctx)
}

// neededRows receives what the database has for a write's Needs.
type neededRows struct {
	domainsHead Head
	keys        []IdempotencyKey
	tags        []Tag
	targets     []Target
	printed     printedRows
}

func (n *neededRows) queue(reads *statements, workspaceID models.WorkspaceID, needs Needs) {
	reads.Queue(domainsHeadSQL).QueryRow(func(row pgx.Row) error {
		return row.Scan(&n.domainsHead.Epoch, &n.domainsHead.Position)
	})
	if len(needs.IdempotencyKeys) > 0 {
		collect(reads.Queue(storedKeysSQL, workspaceID, needs.IdempotencyKeys), &n.keys)
	}
	if len(needs.TagKeys) > 0 {
		collect(reads.Queue(neededTagsSQL, workspaceID, needs.TagKeys), &n.tags)
	}
	queueTargets(reads, needs.Codes, &n.targets)
	n.printed.queueRead(reads, workspaceID, needs.PrintedCodes)
}

// queueAll turns what the writer has gathered into statements.
func (w *LinkWriter) queueAll() {
	w.queueAdded()
	w.queueNewClickLimits()
	w.queueImportedData()
	w.queueChanged()
	w.queueLogEntries()
	w.queueSearchEdits()
	w.queueBoundKeys()
	w.queueLinkCounts()
}

// Now returns the time of this write. It is later than that of every write before.
func (w *LinkWriter) Now() time.Time { return w.now }

// Queries reads other tables inside the writer's transaction, which does not hold the lock to change them.
func (w *LinkWriter) Queries() Queries { return Queries{db: w.conn} }

// Add stores a new link, and fills in its id, workspace, version and times. An imported one may come with its times of
// creation and deletion, its clicks and its former codes.
func (w *LinkWriter) Add(link *Link) {
	// Each link has a microsecond of its own, since that is its id.
	w.now = w.now.Add(time.Microsecond)
	link.ID = w.now.UnixMicro() + w.idOffset
	link.WorkspaceID = w.workspaceID
	link.Version = 1
	link.UpdatedAt = w.now
	if link.CreatedAt.IsZero() || link.CreatedAt.After(w.now) {
		link.CreatedAt = w.now
	}

	w.added = append(w.added, link)
	w.logChange(link, Created)
	w.counts.add(link)
}

const addLinksSQL = `
	INSERT INTO links (
		workspace_id, version, id, domain_id,
		created_at, updated_at, deleted_at,
		changed_by, is_custom, code, folded_code,
		destination_url, title, tag_ids,
		search_text, behaviour)
	VALUES (
		$1, 1, unnest($2::bigint[]), unnest($3::bigint[]),
		unnest($4::timestamptz[]), unnest($5::timestamptz[]), unnest($6::timestamptz[]),
		unnest($7::bigint[]), unnest($8::boolean[]), unnest($9::text[]), unnest($10::text[]),
		unnest($11::text[]), unnest($12::text[]), unnest($13::text[])::bigint[],
		unnest($14::text[]), unnest($15::text[]))`

func (w *LinkWriter) queueAdded() {
	if len(w.added) == 0 {
		return
	}
	values := parameters{
		w.workspaceID,
		column(w.added, func(l *Link) int64 { return l.ID }),
		column(w.added, func(l *Link) int64 { return l.DomainID }),
		column(w.added, func(l *Link) time.Time { return l.CreatedAt }),
		column(w.added, func(l *Link) time.Time { return l.UpdatedAt }),
		column(w.added, func(l *Link) *time.Time { return l.DeletedAt }),
	}
	w.writes.Queue(addLinksSQL, append(values, contentColumns(w.added)...)...)
}

func (w *LinkWriter) queueNewClickLimits() {
	var limited []*Link
	for _, link := range w.added {
		if link.Behaviour.ClickLimit() != 0 {
			limited = append(limited, link)
		}
	}
	if len(limited) == 0 {
		return
	}
	w.writes.Queue(`
		INSERT INTO click_limits (link_id, max_clicks, used)
		VALUES (unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::bigint[]))`,
		column(limited, func(l *Link) int64 { return l.ID }),
		column(limited, func(l *Link) int { return l.Behaviour.ClickLimit() }),
		column(limited, func(l *Link) int64 { return l.UsedClicks }))
}

// contentColumns returns the arrays that both a new link and a new version are written from: changed_by, is_custom,
// code, folded_code, destination_url, title, tag_ids, search_text and behaviour.
func contentColumns(links []*Link) parameters {
	return parameters{
		column(links, func(l *Link) *int64 { return (*int64)(l.ChangedBy) }),
		column(links, func(l *Link) bool { return l.IsCustom }),
		column(links, func(l *Link) string { return l.Code }),
		column(links, func(l *Link) string { return l.FoldedCode }),
		column(links, func(l *Link) string { return l.DestinationURL }),
		column(links, func(l *Link) *string { return l.Title }),
		column(links, func(l *Link) string { return arrayText(l.TagIDs) }),
		column(links, searchText),
		column(links, behaviourText),
	}
}

// behaviourText returns nil for a plain link.
func behaviourText(link *Link) *string {
	if text := link.Behaviour.Encode(); text != "" {
		return &text
	}
	return nil
}

// arrayText writes one link's tag ids as an array literal. The lists of many links cannot be sent as an array of
// arrays, since Postgres wants all inner arrays to have one length.
func arrayText(ids []int64) string {
	text := append(make([]byte, 0, 64), '{')
	for i, id := range ids {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, id, 10)
	}
	return string(append(text, '}'))
}

// searchText joins what a search looks through. No caseless key holds a capital letter, so no search spans two fields.
func searchText(link *Link) string {
	const separator = "X"
	text := caseless.Key(link.Code) + separator + caseless.Key(link.DestinationURL)
	if link.Title != nil {
		text += separator + caseless.Key(*link.Title)
	}
	for _, code := range link.FormerCodes {
		text += separator + caseless.Key(code)
	}
	return text
}
