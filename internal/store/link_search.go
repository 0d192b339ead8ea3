package store

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/internal/store/trigram"
)

// maxCandidates is the most links that a search names by id. With more, it is quicker to look at every link in order.
const maxCandidates = trigram.MaxListed

// Search is text to look for, with what is known of how to find it quickly.
type Search struct {
	// Key is a caseless key, or empty for no search.
	Key string
	// LinkID, unless it is 0, is found too: the text is that link's short URL.
	LinkID int64

	// candidates has every link, of any workspace, that held the key when the search was planned, and some that did
	// not. It is known only if isNarrow is true.
	candidates []int64
	isNarrow   bool
}

// IsNarrow reports whether the search names the few links that it can find. A query should then start from their ids.
func (search Search) IsNarrow() bool { return search.isNarrow }

// unindexedMatchesSQL searches the links whose texts are not in the index yet.
const unindexedMatchesSQL = `
	SELECT id FROM links WHERE id > (` + indexedThroughSQL + `) AND search_text LIKE $1
	UNION ALL
	SELECT l.id FROM search_edits e, LATERAL (SELECT id, search_text FROM links WHERE id = e.link_id OFFSET 0) AS l
	WHERE NOT e.is_erased AND l.search_text LIKE $1
	LIMIT $2`

// rarestPagesSQL reads, for each block, the pages of the few trigrams that the fewest of its links have.
const rarestPagesSQL = `
	SELECT b.id, rarest.* FROM search_blocks b, LATERAL (
		SELECT trigram, page.* FROM unnest($1::integer[]) AS trigram, LATERAL (
			SELECT first_trigram, longest, lists FROM search_pages
			WHERE block_id = b.id AND first_trigram <= trigram
			ORDER BY first_trigram DESC LIMIT 1) AS page
		ORDER BY longest LIMIT 4) AS rarest`

// PlanSearch asks the index which links may hold a key. The search may miss the links that get the key later.
func (s *Store) PlanSearch(ctx context.Context, key string) (Search, error) {
	trigrams := column(trigram.OfKey(key), func(t trigram.Trigram) int32 { return int32(t) })
	if len(trigrams) == 0 {
		return Search{Key: key}, nil
	}

	// The unindexed links come first, so that one which is indexed between the two statements is not missed.
	var candidates []int64
	byBlock := map[int64]*trigram.Matches{}
	var reads statements
	reads.Queue("SELECT " + planSettings)
	collectIDs(reads.Queue(unindexedMatchesSQL, containing(key), maxCandidates+1), &candidates)
	reads.Queue(rarestPagesSQL, trigrams).Query(func(rows pgx.Rows) error { return narrowBlocks(rows, byBlock) })
	if err := s.sendBatch(ctx, &reads); err != nil {
		return Search{}, failed("read the search index", err)
	}

	for _, matches := range byBlock {
		candidates = append(candidates, matches.LinkIDs...)
		if !matches.IsNarrowed {
			return Search{Key: key}, nil
		}
	}
	if len(candidates) > maxCandidates {
		return Search{Key: key}, nil
	}
	slices.Sort(candidates)
	return Search{Key: key, candidates: slices.Compact(candidates), isNarrow: true}, nil
}

// narrowBlocks reads the rows of rarestPagesSQL.
func narrowBlocks(rows pgx.Rows, byBlock map[int64]*trigram.Matches) error {
	for rows.Next() {
		var blockID int64
		var wanted trigram.Trigram
		var page trigram.Page
		if err := rows.Scan(&blockID, &wanted, &page.First, &page.Longest, &page.Lists); err != nil {
			return err
		}
		if byBlock[blockID] == nil {
			byBlock[blockID] = &trigram.Matches{}
		}
		if err := byBlock[blockID].Narrow(wanted, page); err != nil {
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

// apply narrows a query on the links called l. It finds the same links with or without candidates.
func (search Search) apply(query *bun.SelectQuery) {
	if search.isNarrow {
		query.Where("l.id = ANY(?)", pgdialect.Array(append([]int64{search.LinkID}, search.candidates...)))
	}
	if search.LinkID != 0 {
		query.Where("l.id = ? OR l.search_text LIKE ?", search.LinkID, containing(search.Key))
		return
	}
	query.Where("l.search_text LIKE ?", containing(search.Key))
}

// containing returns the LIKE pattern for the values that hold a text literally.
func containing(text string) string {
	for _, special := range []string{`\`, `%`, `_`} {
		text = strings.ReplaceAll(text, special, `\`+special)
	}
	return "%" + text + "%"
}
