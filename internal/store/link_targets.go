package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/models"
)

// Target is as much of a link as it takes to follow one of its codes.
type Target struct {
	LinkID         int64
	WorkspaceID    models.WorkspaceID
	DomainID       int64
	FoldedCode     string
	Code           string
	DestinationURL string
	// Behaviour is what routing.Behaviour.Encode wrote.
	Behaviour string
	IsCustom  bool
	// IsFormer is true of a code that the link had before, or was printed with.
	IsFormer  bool
	IsDeleted bool
	// IsErased is true of a deleted link of which only the code is left.
	IsErased bool
	// IsPresumed is true of a link that was imported onto the default domain from an unknown host, which may be this
	// domain. It does not keep the domain from giving its code to another link.
	IsPresumed bool
}

// Spelling makes a Target a shortcode.Candidate.
func (t Target) Spelling() shortcode.Spelling {
	return shortcode.Spelling{Code: t.Code, IsCustom: t.IsCustom, LinkID: t.LinkID}
}

// CodeKey returns the key under which the target is looked up.
func (t Target) CodeKey() CodeKey { return CodeKey{DomainID: t.DomainID, FoldedCode: t.FoldedCode} }

// Targets reads every link under each key, trashed ones too. The result has an entry, perhaps empty, for each key.
func (s *Store) Targets(ctx context.Context, keys []CodeKey) (map[CodeKey][]Target, error) {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return nil, failed("connect", err)
	}
	defer conn.Close()
	return readTargets(ctx, conn, keys)
}

// Targets is Store.Targets inside the writer's transaction.
func (w *LinkWriter) Targets(ctx context.Context, keys []CodeKey) (map[CodeKey][]Target, error) {
	return readTargets(ctx, w.conn, keys)
}

func readTargets(ctx context.Context, conn bun.Conn, keys []CodeKey) (map[CodeKey][]Target, error) {
	if len(keys) == 0 {
		return map[CodeKey][]Target{}, nil
	}
	var reads statements
	var rows []Target
	reads.Queue("SELECT " + planSettings)
	queueTargets(&reads, keys, &rows)
	if err := reads.send(ctx, conn); err != nil {
		return nil, failed("look up codes", err)
	}
	return groupTargets(keys, rows), nil
}

// targetsSQL probes the indexes once for each key: for links' own codes, for their former ones, and for printed ones.
// OFFSET 0 keeps the planner from choosing a join instead, whatever the table's size was when the plan was made.
// Each kind has a loop of its own over the keys, which takes half the time of one loop that starts all three.
const targetsSQL = `
	WITH wanted (domain_id, folded_code) AS (SELECT unnest($1::bigint[]), unnest($2::text[]))
	SELECT own.* FROM wanted, LATERAL (
		SELECT id AS link_id, workspace_id, domain_id, folded_code, code, is_custom, false AS is_former,
			destination_url, coalesce(behaviour, '') AS behaviour,
			deleted_at IS NOT NULL AS is_deleted, erased_at IS NOT NULL AS is_erased, false AS is_presumed
		FROM links
		WHERE domain_id = wanted.domain_id AND folded_code = wanted.folded_code OFFSET 0) AS own

	UNION ALL
	SELECT former.* FROM wanted, LATERAL (
		SELECT link_id, f.workspace_id, f.domain_id, f.folded_code, f.code, f.is_custom, true AS is_former,
			coalesce(destination_url, '') AS destination_url, coalesce(behaviour, '') AS behaviour,
			id IS NULL OR deleted_at IS NOT NULL AS is_deleted, id IS NULL AS is_erased, false AS is_presumed
		FROM former_codes f
			LEFT JOIN LATERAL (SELECT * FROM links WHERE id = f.link_id AND erased_at IS NULL OFFSET 0) AS l ON true
		WHERE f.domain_id = wanted.domain_id AND f.folded_code = wanted.folded_code OFFSET 0) AS former

	UNION ALL
	SELECT printed.* FROM wanted, LATERAL (` + printedTargetsSQL + ` OFFSET 0) AS printed
	WHERE wanted.domain_id <> 1`

// queueTargets reads each key once, in the order of the index.
func queueTargets(reads *statements, keys []CodeKey, into *[]Target) {
	if len(keys) == 0 {
		return
	}
	keys = slices.Compact(slices.SortedFunc(slices.Values(keys), compareCodeKeys))
	domainIDs := column(keys, func(key CodeKey) int64 { return key.DomainID })
	foldedCodes := column(keys, func(key CodeKey) string { return key.FoldedCode })
	collect(reads.Queue(targetsSQL, domainIDs, foldedCodes), into)
}

func compareCodeKeys(a, b CodeKey) int {
	return cmp.Or(cmp.Compare(a.DomainID, b.DomainID), strings.Compare(a.FoldedCode, b.FoldedCode))
}

func groupTargets(keys []CodeKey, rows []Target) map[CodeKey][]Target {
	byKey := make(map[CodeKey][]Target, len(keys))
	for _, key := range keys {
		byKey[key] = nil
	}
	for _, row := range rows {
		key := row.CodeKey()
		byKey[key] = append(byKey[key], row)
	}
	return byKey
}

// LoggedKey is a code's key with a position in the link log.
type LoggedKey struct {
	CodeKey
	Position int64
	IsImport bool
}

// ChangedKeys reads the first entries of the link log behind a position, as all the keys that a cache must read again.
func (s *Store) ChangedKeys(ctx context.Context, after int64, limit int) ([]LoggedKey, error) {
	// These are the links' own keys, their former ones and their printed ones.
	// Only a workspace that has domains can have printed keys.
	const sql = `
		WITH own AS (
			SELECT position, is_import, workspace_id, link_id, domain_id, folded_code FROM link_changes
			WHERE position > ? ORDER BY position LIMIT ?)
		SELECT position, is_import, domain_id, folded_code FROM own

		UNION ALL
		SELECT position, is_import, former.*
		FROM own,
			LATERAL (SELECT domain_id, folded_code FROM former_codes WHERE link_id = own.link_id OFFSET 0) AS former

		UNION ALL
		SELECT position, is_import, printed.*
		FROM (SELECT position, is_import, link_id AS id, domain_id FROM own
				WHERE workspace_id IN (SELECT workspace_id FROM domains) OFFSET 0) AS l,
			LATERAL (` + printedKeysSQL + `) AS printed
		ORDER BY position`

	var keys []LoggedKey
	err := s.db.NewRaw(sql, after, limit).Scan(ctx, &keys)
	return keys, failed("read the link log", err)
}
