package store

import (
	"context"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/waypost/waypost/internal/store/trigram"
)

// The search index is made of blocks that never change. It is written in the background and without the link log's
// lock, so a new link costs its write nothing. A search reads the texts that no block has yet one by one: those of the
// newest links, and of the links in search_edits. An edited link's earlier text stays in its block, which only gives a
// search one more link to look at. An erased link's text does not stay.

// searchTables are made from the table links, so backups leave them out.
var searchTables = []string{"search_blocks", "search_pages", "search_edits"}

// searchLock is the advisory lock of the one transaction that writes the search index.
const searchLock = migrationLock + 11

const (
	// minTextBytes is what a shorter text counts for. It keeps a block to maxBlockLinks.
	minTextBytes  = 128
	maxBlockLinks = 1 << 16
	maxBlockBytes = maxBlockLinks * minTextBytes
	// minBlockBytes is how much text waits for a block. A search reads that much in a fraction of a millisecond.
	minBlockBytes = 256 * minTextBytes
)

// indexedThroughSQL gives the id above which no link is in the index. Links commit in the order of their ids.
const indexedThroughSQL = `SELECT coalesce(max(through_id), 0) FROM search_blocks`

const addSearchEditsSQL = `INSERT INTO search_edits (link_id, is_erased) VALUES (unnest($1::bigint[]), $2)`

// queueSearchEdits tells the index of the links that this write edits or erases.
func (w *LinkWriter) queueSearchEdits() {
	var erasedIDs, editedIDs []int64
	for _, entry := range w.logged {
		if entry.kind == Erased {
			erasedIDs = append(erasedIDs, entry.link.ID)
		}
	}
	for _, entry := range w.changed {
		if !entry.keepsContent {
			editedIDs = append(editedIDs, entry.link.ID)
		}
	}

	if len(erasedIDs) > 0 {
		w.writes.Queue(addSearchEditsSQL, erasedIDs, true)
	}
	if len(editedIDs) > 0 {
		w.writes.Queue(addSearchEditsSQL, editedIDs, false)
	}
}

// ExtendSearchIndex makes one block of the texts that the index lacks, if there are enough of them.
// It reports whether it should be called again at once.
func (s *Store) ExtendSearchIndex(ctx context.Context) (bool, error) {
	return s.writeSearchIndex(ctx, (*searchIndexer).extend)
}

// PurgeSearchIndex makes one block anew without the links that have been erased, if any block has such links.
// It reports whether it should be called again at once.
func (s *Store) PurgeSearchIndex(ctx context.Context) (bool, error) {
	return s.writeSearchIndex(ctx, (*searchIndexer).purge)
}

// searchIndexer is a transaction that holds searchLock.
type searchIndexer struct {
	conn      bun.Conn
	throughID int64
	// blocks has the smallest first.
	blocks []searchBlock
	// writes are sent with the commit. If there are none, the transaction is rolled back.
	writes statements
}

type searchBlock struct {
	ID        int64
	ThroughID int64
	Size      int
}

// writeSearchIndex runs one step of work on the index. It waits for the step of any other process.
func (s *Store) writeSearchIndex(
	ctx context.Context, step func(*searchIndexer, context.Context) (bool, error),
) (bool, error) {
	var hasMore bool
	err := s.inTransaction(ctx, func(conn bun.Conn) error {
		indexer := &searchIndexer{conn: conn}
		var opening statements
		opening.Queue(beginSQL)
		opening.Queue(writeSettingsSQL)
		opening.Queue(`SELECT pg_advisory_xact_lock($1)`, int64(searchLock))
		collect(opening.Queue(`SELECT id, through_id, size FROM search_blocks ORDER BY size`), &indexer.blocks)
		err := opening.send(ctx, conn)
		if err != nil {
			return err
		}
		for _, block := range indexer.blocks {
			indexer.throughID = max(indexer.throughID, block.ThroughID)
		}

		hasMore, err = step(indexer, ctx)
		if err != nil || indexer.writes.Len() == 0 {
			return err
		}
		indexer.writes.Queue("COMMIT")
		return indexer.writes.send(ctx, conn)
	})
	return hasMore, failed("write the search index", err)
}

// waitingTextsSQL takes the edited links off their list, and adds the first new ones. It gives their ids, and the size
// of their texts. A new link that has been edited waits for its turn among the new ones. Each edit still counts in the
// size, so that the list never grows long.
const waitingTextsSQL = `
	WITH edited AS (
		DELETE FROM search_edits
		WHERE ctid = ANY(ARRAY(SELECT ctid FROM search_edits WHERE NOT is_erased LIMIT $2))
		RETURNING link_id)
	SELECT coalesce(array_agg(id) FILTER (WHERE id IS NOT NULL), '{}'),
		coalesce(sum(greatest(octet_length(search_text), $3)), 0)
	FROM (
		SELECT l.* FROM edited
			LEFT JOIN LATERAL (SELECT id, search_text FROM links WHERE id = link_id OFFSET 0) AS l ON link_id <= $1
		UNION ALL
		(SELECT id, search_text FROM links WHERE id > $1 ORDER BY id LIMIT $2)) AS waiting`

func (x *searchIndexer) extend(ctx context.Context) (bool, error) {
	var linkIDs []int64
	var size int
	var reads statements
	reads.Queue(waitingTextsSQL, x.throughID, maxBlockLinks, minTextBytes).
		QueryRow(func(row pgx.Row) error { return row.Scan(&linkIDs, &size) })
	if err := reads.send(ctx, x.conn); err != nil || size < minBlockBytes {
		return false, err
	}
	// A block can stay short although more links wait, since erased links and repeated edits add nothing to it.
	mayHaveMore := size >= maxBlockBytes

	// The new block takes in those that are not much larger. That keeps blocks few, and rewrites a link only each time
	// its block grows by half.
	for _, block := range x.blocks {
		if block.Size > 2*size || size+block.Size > maxBlockBytes {
			break
		}
		members, err := x.readMembers(ctx, block)
		if err != nil {
			return false, err
		}
		linkIDs = append(linkIDs, members...)
		size += block.Size
		x.drop(block)
	}
	isFull, err := x.addBlock(ctx, linkIDs)
	return isFull || mayHaveMore, err
}

func (x *searchIndexer) purge(ctx context.Context) (bool, error) {
	const maxErased = 4 * maxBlockLinks
	var erasedIDs []int64
	var reads statements
	const erasedSQL = `SELECT link_id FROM search_edits WHERE is_erased ORDER BY link_id LIMIT $1`
	collectIDs(reads.Queue(erasedSQL, maxErased), &erasedIDs)
	if err := reads.send(ctx, x.conn); err != nil || len(erasedIDs) == 0 {
		return false, err
	}
	isErased := func(id int64) bool {
		_, isFound := slices.BinarySearch(erasedIDs, id)
		return isFound
	}

	for _, block := range x.blocks {
		members, err := x.readMembers(ctx, block)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(members, isErased) {
			x.drop(block)
			_, err := x.addBlock(ctx, slices.DeleteFunc(members, isErased))
			return true, err
		}
	}

	x.writes.Queue(`DELETE FROM search_edits WHERE is_erased AND link_id = ANY($1)`, erasedIDs)
	return len(erasedIDs) == maxErased, nil
}

// readMembers returns the ids of a block's links.
func (x *searchIndexer) readMembers(ctx context.Context, block searchBlock) ([]int64, error) {
	var packed []byte
	var reads statements
	reads.Queue(`SELECT link_ids FROM search_blocks WHERE id = $1`, block.ID).
		QueryRow(func(row pgx.Row) error { return row.Scan(&packed) })
	if err := reads.send(ctx, x.conn); err != nil {
		return nil, err
	}
	return trigram.UnpackIDs(packed)
}

func (x *searchIndexer) drop(block searchBlock) {
	x.writes.Queue(`DELETE FROM search_pages WHERE block_id = $1`, block.ID)
	x.writes.Queue(`DELETE FROM search_blocks WHERE id = $1`, block.ID)
}

// addBlock indexes the present texts of as many of the links as fit in a block, and reports whether that is full.
// The others go on waiting.
func (x *searchIndexer) addBlock(ctx context.Context, linkIDs []int64) (bool, error) {
	slices.Sort(linkIDs)
	linkIDs = slices.Compact(linkIDs)

	builder := trigram.NewBuilder()
	size, done, err := x.readTexts(ctx, linkIDs, builder)
	if err != nil {
		return false, err
	}
	if done > 0 {
		x.throughID = max(x.throughID, linkIDs[done-1])
	}
	leftOver := slices.DeleteFunc(linkIDs[done:], func(id int64) bool { return id > x.throughID })
	if len(leftOver) > 0 {
		x.writes.Queue(addSearchEditsSQL, leftOver, false)
	}

	x.writes.Queue(`INSERT INTO search_blocks (through_id, size, link_ids) VALUES ($1, $2, $3)`,
		x.throughID, size, builder.LinkIDs())
	return size >= maxBlockBytes, x.addPages(ctx, builder.Pages())
}

// addPagesSQL adds pages to the newest block.
const addPagesSQL = `
	INSERT INTO search_pages (block_id, first_trigram, longest, lists)
	VALUES ((SELECT max(id) FROM search_blocks), unnest($1::integer[]), unnest($2::integer[]), unnest($3::bytea[]))`

// addPages sends a block's pages a few at a time, since the driver makes several copies of what it sends.
// The last ones go with the commit.
func (x *searchIndexer) addPages(ctx context.Context, pages iter.Seq[trigram.Page]) error {
	const bytesPerStatement = 256 << 10
	var waiting []trigram.Page
	var waitingBytes int
	queueWaiting := func() {
		x.writes.Queue(addPagesSQL,
			column(waiting, func(page trigram.Page) int32 { return int32(page.First) }),
			column(waiting, func(page trigram.Page) int { return page.Longest }),
			column(waiting, func(page trigram.Page) []byte { return page.Lists }))
	}

	for page := range pages {
		if waitingBytes >= bytesPerStatement {
			queueWaiting()
			if err := x.writes.send(ctx, x.conn); err != nil {
				return err
			}
			x.writes = statements{}
			waiting = nil
			waitingBytes = 0
		}
		waiting = append(waiting, page)
		waitingBytes += len(page.Lists)
	}
	queueWaiting()
	return nil
}

// readTexts adds links to a builder in order until its block is full. It returns the size of the block, and how many of
// the ids it has dealt with.
func (x *searchIndexer) readTexts(ctx context.Context, linkIDs []int64, builder *trigram.Builder) (int, int, error) {
	const (
		firstQueryLinks = 100
		bytesPerQuery   = 512 << 10
		textsSQL        = `SELECT id, search_text FROM links WHERE id = ANY($1) AND search_text <> '' ORDER BY id`
	)
	var size, done int
	var lastID int64
	add := func(row binaryRow) {
		if size < maxBlockBytes {
			lastID = row.int64(0)
			builder.Add(lastID, string(row[1]))
			size += max(len(row[1]), minTextBytes)
		}
	}

	for count := firstQueryLinks; done < len(linkIDs); {
		ids := linkIDs[done:min(done+count, len(linkIDs))]
		sizeBefore := size
		err := withPgx(x.conn, func(raw *pgx.Conn) error { return eachRow(ctx, raw, textsSQL, parameters{ids}, add) })
		if err != nil {
			return 0, 0, err
		}
		if size >= maxBlockBytes {
			return size, done + slices.Index(ids, lastID) + 1, nil
		}
		done += len(ids)
		// The next texts are likely to be as long as these, and those past the block's end are read in vain.
		usualBytes := max((size-sizeBefore)/len(ids), minTextBytes)
		count = 1 + bytesPerQuery/usualBytes
	}
	return size, done, nil
}
