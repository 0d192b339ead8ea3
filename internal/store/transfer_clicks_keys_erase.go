package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/waypost/waypost/models"
)

// These bound one step of a change to the runs.
const (
	keyPagesPerStep       = 128
	keyPagesPerRunAndStep = 32
	keyLinksPerStep       = 20_000
	unpackedKeysPerStep   = 20_000
)

// eraseImportedKeys removes some of the keys of erased links' imported clicks. Call it with the same links until it
// reports no more. It uses a transaction of its own, so the caller must hold no log's lock.
func (s *Store) eraseImportedKeys(
	ctx context.Context, workspaceID models.WorkspaceID, sortedLinkIDs []int64,
) (hasMore bool, err error) {
	linksHash := hashOfIDs(sortedLinkIDs)
	var search keySearch
	var hasUnpacked bool
	var erasedThrough pgtype.UUID
	w, err := s.beginLogWrite(ctx, keyLog, func(reads *statements) {
		queued := reads.Queue(keyRunsSQL+`,
			(SELECT erased_through FROM imported_key_states WHERE workspace_id = $1 AND erased_links = $2)`,
			workspaceID, linksHash)
		queued.QueryRow(func(row pgx.Row) error { return row.Scan(&search.runIDs, &hasUnpacked, &erasedThrough) })
	})
	if err != nil {
		return false, err
	}
	defer w.release(ctx)

	search.after = keyFromUUID(erasedThrough.Bytes[:])
	through, err := w.eraseNextKeys(ctx, search, sortedLinkIDs, hasUnpacked)
	if err != nil {
		return false, failed("erase the keys of imported clicks", err)
	}

	hasMore = through != highestKey
	if hasMore {
		w.writes.Queue(`
			INSERT INTO imported_key_states (workspace_id, erased_links, erased_through) VALUES ($1, $2, $3)
			ON CONFLICT (workspace_id) DO UPDATE SET erased_links = $2, erased_through = $3`,
			workspaceID, linksHash, through.asUUID())
	} else if len(search.runIDs) > 0 || hasUnpacked || erasedThrough.Valid {
		w.queueEndKeyErasure(workspaceID)
	}
	return hasMore, w.commit(ctx)
}

func hashOfIDs(ids []int64) []byte {
	packed := make([]byte, 0, 8*len(ids))
	for _, id := range ids {
		packed = binary.BigEndian.AppendUint64(packed, uint64(id))
	}
	sum := sha256.Sum256(packed)
	return sum[:]
}

// eraseNextKeys removes the first of the links' keys behind search.after. It returns the key through which none of
// theirs is left, which is highestKey at the end.
func (w *logWriter) eraseNextKeys(
	ctx context.Context, search keySearch, sortedLinkIDs []int64, hasUnpacked bool,
) (ImportedClick, error) {
	start, _ := slices.BinarySearch(sortedLinkIDs, search.after.LinkID)
	end := min(start+keyLinksPerStep, len(sortedLinkIDs))
	linkIDs := sortedLinkIDs[start:end]
	if len(linkIDs) == 0 || len(search.runIDs) == 0 && !hasUnpacked {
		return highestKey, nil
	}

	if hasUnpacked {
		deleted, err := w.deleteUnpackedKeys(ctx, linkIDs)
		if err != nil || deleted == unpackedKeysPerStep {
			return search.after, err
		}
	}

	for _, linkID := range linkIDs {
		search.firsts = append(search.firsts, ImportedClick{LinkID: linkID})
		search.lasts = append(search.lasts, ImportedClick{LinkID: linkID, Key: math.MaxInt64})
	}
	pages, through, err := w.firstKeyPages(ctx, search)
	if err != nil {
		return ImportedClick{}, err
	}
	err = w.removeKeys(ctx, pages, func(key StoredKey) bool {
		_, isErased := slices.BinarySearch(linkIDs, key.LinkID)
		return isErased
	})

	lastSearched := search.lasts[len(linkIDs)-1]
	if end < len(sortedLinkIDs) && through.Compare(lastSearched) > 0 {
		through = lastSearched
	}
	return through, err
}

// deleteUnpackedKeys deletes some of the links' rows in imported_clicks, and returns their number.
func (w *logWriter) deleteUnpackedKeys(ctx context.Context, linkIDs []int64) (int64, error) {
	var deleted int64
	err := withPgx(w.conn, func(conn *pgx.Conn) error {
		result, err := conn.Exec(ctx, `
			DELETE FROM imported_clicks
			WHERE ctid = ANY(ARRAY(SELECT ctid FROM imported_clicks WHERE link_id = ANY($1) LIMIT $2))`,
			linkIDs, unpackedKeysPerStep)
		deleted = result.RowsAffected()
		return err
	})
	return deleted, err
}

// queueEndKeyErasure forgets how far the erasure had come, and deletes the runs that it has emptied.
func (w *logWriter) queueEndKeyErasure(workspaceID models.WorkspaceID) {
	w.writes.Queue(`
		UPDATE imported_key_states SET erased_links = NULL, erased_through = NULL
		WHERE workspace_id = $1 AND erased_links IS NOT NULL`, workspaceID)
	w.writes.Queue(`
		DELETE FROM imported_key_runs run
		WHERE workspace_id = $1 AND merges_into IS NULL
			AND NOT EXISTS (SELECT FROM imported_key_runs WHERE workspace_id = $1 AND merges_into = run.id)
			AND NOT EXISTS (SELECT FROM imported_key_pages WHERE run_id = run.id OFFSET 0)`, workspaceID)
}

// firstKeyPages lists as many of a search's first pages as one step takes. They hold all the keys that it looks for
// through the returned one, which is highestKey if no page is left out.
func (w *logWriter) firstKeyPages(ctx context.Context, search keySearch) ([]keyPage, ImportedClick, error) {
	var listed []keyPage
	err := withPgx(w.conn, func(conn *pgx.Conn) error {
		var err error
		listed, err = search.list(ctx, conn, keyPagesPerRunAndStep)
		return err
	})
	if err != nil {
		return nil, ImportedClick{}, err
	}
	slices.SortFunc(listed, func(a, b keyPage) int { return a.lastKey.Compare(b.lastKey) })

	pagesOfRun := map[int64]int{}
	for i, page := range listed {
		pagesOfRun[page.runID]++
		if i+1 < keyPagesPerStep && pagesOfRun[page.runID] < keyPagesPerRunAndStep {
			continue
		}

		// The step ends with this page. The next page of each other run can begin before that end.
		pages := slices.Clone(listed[:i+1])
		isCovered := map[int64]bool{page.runID: true}
		for _, later := range listed[i+1:] {
			if !isCovered[later.runID] {
				isCovered[later.runID] = true
				pages = append(pages, later)
			}
		}
		return pages, page.lastKey, nil
	}
	return listed, highestKey, nil
}

// removeKeys rewrites pages without the keys for which isRemoved is true. It calls that once for each key.
func (w *logWriter) removeKeys(ctx context.Context, pages []keyPage, isRemoved func(StoredKey) bool) error {
	return withPgx(w.conn, func(conn *pgx.Conn) error {
		return readKeyPages(ctx, conn, pages, func(page keyPage, keys []StoredKey) {
			left := slices.DeleteFunc(keys, isRemoved)
			if len(left) == 0 {
				w.writes.Queue(`DELETE FROM imported_key_pages WHERE run_id = $1 AND last_key = $2`,
					page.runID, page.lastKey.asUUID())
			} else if len(left) < len(keys) {
				// Fewer keys take fewer bytes, so the page needs no limit.
				packed, _ := packKeys(left, math.MaxInt)
				w.writes.Queue(`UPDATE imported_key_pages SET keys = $3 WHERE run_id = $1 AND last_key = $2`,
					page.runID, page.lastKey.asUUID(), packed)
			}
		})
	})
}
