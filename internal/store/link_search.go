package store

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/internal/store/trigram"
	"github.com/waypost/waypost/models"
)

const (
	// maxNarrowCandidates is the most links that a page is picked from by id. With more, it is mostly quicker to look
	// at links in the page's order until enough match.
	maxNarrowCandidates = 1 << 14
	// linksPerProbe is how many links can be read in order in the time that it takes to find one by its id.
	linksPerProbe = 5
	// fewCandidates are quick to find by id however few links there are.
	fewCandidates = 1000
)

// Search is text to look for, with what is known of how to find it quickly.
type Search struct {
	// Key is a caseless key, or empty for no search.
	Key string
	// LinkID, unless it is 0, is found too: the text is that link's short URL.
	LinkID int64

	// candidates has every searched link that held the key when the search was planned, and some others, also of other
	// workspaces. It counts only if hasCandidates is true, which it is not if reading all links would be quicker.
	candidates    []int64
	hasCandidates bool
}

// IsNarrow reports whether the search names the few links that it can find. A query should then start from their ids.
func (search Search) IsNarrow() bool {
	return search.hasCandidates && len(search.candidates) <= maxNarrowCandidates
}

// searchedLinksSQL counts the links of a workspace, or with 0 of all.
const searchedLinksSQL = `
	SELECT CASE WHEN $1::bigint = 0 THEN (SELECT sum(link_count + trash_count)::bigint FROM workspaces)
		ELSE coalesce((SELECT link_count + trash_count FROM workspaces WHERE id = $1), 0) END`

// unindexedMatchesSQL reads at most $3 of the links whose texts are not in the index yet. It gives how many it has
// read, and the ids of the matches among them that are of one workspace, or with 0 of any.
const unindexedMatchesSQL = `
	SELECT count(*),
		array_agg(id) FILTER (WHERE CASE WHEN $1::bigint IN (0, workspace_id) THEN search_text LIKE $2 END)
	FROM (
		SELECT id, workspace_id, search_text FROM links WHERE id > (` + indexedThroughSQL + `)
		UNION ALL
		SELECT l.* FROM search_edits e,
			LATERAL (SELECT id, workspace_id, search_text FROM links WHERE id = e.link_id OFFSET 0) AS l
		WHERE NOT e.is_erased
		LIMIT $3) AS unindexed`

// rarestPagesSQL reads, for each block, the pages of the few trigrams that the fewest of its links have.
const rarestPagesSQL = `
	SELECT b.id, rarest.* FROM search_blocks b, LATERAL (
		SELECT trigram, page.* FROM unnest($1::integer[]) AS trigram, LATERAL (
			SELECT first_trigram, longest, lists FROM search_pages
			WHERE block_id = b.id AND first_trigram <= trigram
			ORDER BY first_trigram DESC LIMIT 1) AS page
		ORDER BY longest LIMIT 4) AS rarest`

// PlanSearch asks the index which links may hold a key, for a search of one workspace or with 0 of all.
// The search may miss the links that get the key later.
func (s *Store) PlanSearch(ctx context.Context, workspaceID models.WorkspaceID, key string) (Search, error) {
	trigrams := column(trigram.OfKey(key), func(t trigram.Trigram) int32 { return int32(t) })
	if len(trigrams) == 0 {
		return Search{Key: key}, nil
	}

	search := Search{Key: key}
	err := s.inTransaction(ctx, func(conn bun.Conn) error {
		// Links move both ways between the blocks and the unindexed ones, so both are read in one snapshot.
		var searchedLinks int
		var opening statements
		opening.Queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
		opening.Queue("SELECT " + planSettings)
		opening.Queue(searchedLinksSQL, workspaceID).
			QueryRow(func(row pgx.Row) error { return row.Scan(&searchedLinks) })
		if err := opening.send(ctx, conn); err != nil {
			return err
		}

		// With more links than this to look at, reading the searched ones is quicker. That also bounds what the links
		// of other workspaces can cost.
		limit := max(searchedLinks/linksPerProbe, fewCandidates)
		found := indexMatches{byBlock: map[int64]*trigram.Matches{}}
		var reads statements
		reads.Queue(unindexedMatchesSQL, workspaceID, containing(key), limit+1).
			QueryRow(func(row pgx.Row) error { return row.Scan(&found.unindexedLinks, &found.unindexedIDs) })
		reads.Queue(rarestPagesSQL, trigrams).Query(found.narrowBlocks)
		reads.Queue("ROLLBACK")
		if err := reads.send(ctx, conn); err != nil {
			return err
		}
		search.candidates, search.hasCandidates = found.candidates(limit)
		return nil
	})
	return search, failed("read the search index", err)
}

// indexMatches is what the index says of a key.
type indexMatches struct {
	// unindexedLinks counts the links that were read one by one, and unindexedIDs has the matches among them.
	unindexedLinks int
	unindexedIDs   []int64
	byBlock        map[int64]*trigram.Matches
}

// candidates returns the links that may hold the key, or false if they are unknown or more than the limit.
func (m *indexMatches) candidates(limit int) ([]int64, bool) {
	if m.unindexedLinks > limit {
		return nil, false
	}
	ids := m.unindexedIDs
	for _, matches := range m.byBlock {
		ids = append(ids, matches.LinkIDs...)
		if !matches.IsNarrowed || len(ids) > limit {
			return nil, false
		}
	}
	return ids, true
}

// narrowBlocks reads the rows of rarestPagesSQL.
func (m *indexMatches) narrowBlocks(rows pgx.Rows) error {
	for rows.Next() {
		var blockID int64
		var wanted trigram.Trigram
		var page trigram.Page
		if err := rows.Scan(&blockID, &wanted, &page.First, &page.Longest, &page.Lists); err != nil {
			return err
		}
		if m.byBlock[blockID] == nil {
			m.byBlock[blockID] = &trigram.Matches{}
		}
		if err := m.byBlock[blockID].Narrow(wanted, page); err != nil {
			return err
		}
	}
	return rows.Err()
}

// collectIDs has a queued statement's only column read into a slice.
func collectIDs(queued *pgx.QueuedQuery, into *[]int64) {
	queued.Query(func(rows pgx.Rows) error {
		var err error
		*into, err = pgx.CollectRows(rows, pgx.RowTo[int64])
		return err
	})
}

// apply narrows a query from fromLinks. It finds the same links with or without candidates.
func (search Search) apply(query *bun.SelectQuery) {
	if search.IsNarrow() {
		search.keepCandidates(query)
	}
	if search.LinkID != 0 {
		query.Where("l.id = ? OR l.search_text LIKE ?", search.LinkID, containing(search.Key))
		return
	}
	query.Where("l.search_text LIKE ?", containing(search.Key))
}

// prepareForAll speeds up a query that has had apply, and that will read every match and not only a page.
func (search Search) prepareForAll(query *bun.SelectQuery) {
	if search.hasCandidates && !search.IsNarrow() {
		search.keepCandidates(query)
	}
}

// keepCandidates makes a query from fromLinks read only the candidates. OFFSET 0 keeps the planner on the primary key,
// also while the statistics know nothing of an import. The inner SELECT spares it judging each id, which would take as
// long as finding the links.
func (search Search) keepCandidates(query *bun.SelectQuery) {
	ids := pgdialect.Array(append([]int64{search.LinkID}, search.candidates...))
	query.ModelTableExpr("(SELECT * FROM links WHERE id = ANY((SELECT ?::bigint[])::bigint[]) OFFSET 0) AS l", ids)
}

// containing returns the LIKE pattern for the values that hold a text literally.
func containing(text string) string {
	for _, special := range []string{`\`, `%`, `_`} {
		text = strings.ReplaceAll(text, special, `\`+special)
	}
	return "%" + text + "%"
}
