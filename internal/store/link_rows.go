package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/internal/link/routing"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/models"
)

// Link is a row of links, with what other tables know of it. Only a LinkWriter writes one.
type Link struct {
	bun.BaseModel `bun:"table:links,alias:l"`

	ID          int64 `bun:",pk"`
	WorkspaceID models.WorkspaceID
	DomainID    int64
	CreatedAt   time.Time
	UpdatedAt   time.Time
	DeletedAt   *time.Time
	Version     int
	// IsCustom is true if a person chose the code.
	IsCustom       bool
	Code           string
	FoldedCode     string
	DestinationURL string
	Title          *string
	TagIDs         []int64 `bun:"tag_ids,array"`
	Behaviour      routing.Behaviour
	// ChangedBy made this version. It is nil if that is unknown.
	ChangedBy *models.ActorID

	// TagNames is read as JSON, since Bun takes an array's element that starts with \x for hexadecimal.
	TagNames []string `bun:",scanonly"`
	Clicks   int64    `bun:",scanonly"`
	// Host is empty on the default domain.
	Host        string   `bun:",scanonly"`
	FormerCodes []string `bun:",scanonly"`
	// PrintedKeys are those under which other domains answer for an imported link. Only a read by id has them.
	PrintedKeys []CodeKey `bun:",scanonly"`
	// UsedClicks is how many clicks of the link's limit are gone.
	UsedClicks int64              `bun:",scanonly"`
	Health     *models.LinkHealth `bun:",scanonly"`
}

// URLs lists every URL that the link can lead to.
func (l *Link) URLs() []routing.LinkURL { return l.Behaviour.URLs(l.DestinationURL) }

// CodeKey returns the key under which the link's own code is looked up.
func (l *Link) CodeKey() CodeKey { return CodeKey{DomainID: l.DomainID, FoldedCode: l.FoldedCode} }

// CodeKeys returns all the keys under which the link is looked up.
func (l *Link) CodeKeys() []CodeKey {
	keys := append([]CodeKey{l.CodeKey()}, l.PrintedKeys...)
	for _, code := range l.FormerCodes {
		keys = append(keys, NewCodeKey(l.DomainID, code))
	}
	return keys
}

// Target returns the link under its own code.
func (l *Link) Target() Target {
	return Target{
		LinkID:         l.ID,
		WorkspaceID:    l.WorkspaceID,
		DomainID:       l.DomainID,
		Code:           l.Code,
		FoldedCode:     l.FoldedCode,
		IsCustom:       l.IsCustom,
		DestinationURL: l.DestinationURL,
		Behaviour:      l.Behaviour.Encode(),
	}
}

// CodeKey names the codes on a domain that look-up can confuse with one another.
type CodeKey struct {
	DomainID   int64
	FoldedCode string
}

// NewCodeKey returns the key under which a code, or a visited path, is looked up on a domain.
func NewCodeKey(domainID int64, code string) CodeKey {
	return CodeKey{DomainID: domainID, FoldedCode: shortcode.Fold(code)}
}

// linkColumns read a Link from a link, or from one of its versions, called l.
// With all of it in one statement, no caller needs a query for each row.
const linkColumns = `
	l.id, l.workspace_id, l.domain_id, l.created_at, l.updated_at, l.deleted_at, l.version, l.changed_by,
	l.code, l.destination_url, l.title, l.tag_ids, l.behaviour,
	to_json(ARRAY(SELECT (SELECT name FROM tags WHERE id = tag_id) FROM unnest(l.tag_ids) AS tag_id)) AS tag_names,
	` + clickCountSQL + ` AS clicks,
	(SELECT json_agg(code ORDER BY replaced_at DESC) FROM former_codes
		WHERE link_id = l.id AND code <> l.code AND replaced_at <= l.updated_at) AS former_codes,
	CASE WHEN l.behaviour IS NOT NULL THEN
		(SELECT ` + usedClicksSQL + ` FROM click_limits WHERE link_id = l.id) END AS used_clicks,
	` + hostColumn + `,
	` + healthColumn

// hostColumn reads Link.Host. The default domain has the id 1.
const hostColumn = `
	CASE WHEN l.domain_id <> 1 THEN
		(SELECT concat_ws(':', host, nullif(port, '')) FROM domains WHERE id = l.domain_id) END AS host`

// healthColumn reads Link.Health, under the JSON names of models.LinkHealth.
const healthColumn = `
	(SELECT json_build_object(
		'is_broken', broken_since IS NOT NULL, 'checked_at', checked_at, 'broken_since', broken_since,
		'url', url, 'status', status, 'problem', problem)
	FROM link_health WHERE link_id = l.id) AS health`

// isTakenDownSQL holds for a behaviour with a takedown. The index taken_down_links has the same condition.
const isTakenDownSQL = `LIKE '{"takedown":%'`

// fromLinks starts a query on the table links, called l. It includes the rows that are left of erased links.
func fromLinks(db bun.IDB) *bun.SelectQuery {
	return db.NewSelect().Model((*Link)(nil))
}

// selectLinks reads whole links, in the trash or not.
func selectLinks(db bun.IDB) *bun.SelectQuery {
	return fromLinks(db).
		ColumnExpr(linkColumns).
		Column("is_custom", "folded_code").
		Where("l.erased_at IS NULL")
}

// LinkByID reads a link of any workspace. It returns nil if there is none.
func (s *Store) LinkByID(ctx context.Context, id int64) (*Link, error) {
	links, err := linksByID(ctx, s.db, []int64{id})
	return links[id], err
}

// LinksByID reads those of the links that exist, of any workspace.
func (s *Store) LinksByID(ctx context.Context, ids []int64) (map[int64]*Link, error) {
	return linksByID(ctx, s.db, ids)
}

// LinksByID reads those of the links that exist, of any workspace. It does not see what this transaction has changed.
func (w *LinkWriter) LinksByID(ctx context.Context, ids []int64) (map[int64]*Link, error) {
	return linksByID(ctx, w.conn, ids)
}

func linksByID(ctx context.Context, db bun.IDB, ids []int64) (map[int64]*Link, error) {
	if len(ids) == 0 {
		return map[int64]*Link{}, nil
	}
	query := selectLinks(db).ColumnExpr(printedKeysColumn).Where("l.id = ANY(?)", pgdialect.Array(ids))
	links, err := all[Link](ctx, "read links", query)
	if err != nil {
		return nil, err
	}
	return index(links, func(link *Link) int64 { return link.ID }), nil
}

// LinkByCode reads the link of any workspace that has, had or was printed with exactly this code.
// It returns nil if there is none.
func (s *Store) LinkByCode(ctx context.Context, key CodeKey, code string) (*Link, error) {
	query := selectLinks(s.db).Where(`l.id = (
		SELECT id FROM links WHERE domain_id = ?0 AND folded_code = ?1 AND code = ?2
		UNION ALL
		SELECT link_id FROM former_codes WHERE domain_id = ?0 AND folded_code = ?1 AND code = ?2
		UNION ALL
		SELECT link_id FROM (SELECT ?0::bigint, ?1::text) AS wanted (domain_id, folded_code),
			LATERAL (`+printedTargetsSQL+`) AS printed WHERE printed.code = ?2
		LIMIT 1)`,
		key.DomainID, key.FoldedCode, code)
	return one[Link](ctx, "read a link", query)
}

// FindLinks searches the links of all workspaces with ids below before, newest first.
// With no text to search for, it finds those that are taken down.
func (s *Store) FindLinks(ctx context.Context, search Search, before int64, limit int) ([]*Link, error) {
	query := selectLinks(s.db).Where("l.id < ?", before).Order("l.id DESC").Limit(int64(limit))
	if search.Key == "" {
		query.Where("l.behaviour " + isTakenDownSQL)
	} else {
		search.apply(query)
	}
	return all[Link](ctx, "find links", query)
}
