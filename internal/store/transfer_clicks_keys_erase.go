package store

import (
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/models"
)

// These bound one step of a change to the runs.
const (
	keyPagesPerStep       = 128
	keyPagesPerRunAndStep = 32
	keyLinksPerStep       = 20_000
	unpackedKeysPerStep   = 20_000
)

// keyErasure removes the keys of some erased links' imported clicks.
type keyErasure struct {
	store       *Store
	workspaceID models.WorkspaceID
	// linkIDs are sorted.
	linkIDs []int64
	// through is the key through which none of the links' keys is left.
	through ImportedClick
}

// step removes some of the keys. It uses a transaction of its own, so the caller must hold no log's lock.
func (e *keyErasure) step(ctx context.Context) (hasMore bool, err error) {
	search := keySearch{after: e.through}
	var hasUnpacked bool
	w, err := e.store.beginLogWrite(ctx, keyLog, func(reads *statements) {
		queued := reads.Queue(keyRunsSQL, e.workspaceID)
		queued.QueryRow(func(row pgx.Row) error { return row.Scan(&search.runIDs, &hasUnpacked) })
	})
	if err != nil {
		return false, err
	}
	defer w.release(ctx)
	if len(search.runIDs) == 0 && !hasUnpacked {
		return false, nil
	}

	through, err := w.eraseNextKeys(ctx, search, e.linkIDs, hasUnpacked)
	if err != nil {
		return false, failed("erase the keys of imported clicks", err)
	}
	if through == highestKey {
		w.queueDeleteEmptyRuns(e.workspaceID)
	}
	if err := w.commit(ctx); err != nil {
		return false, err
	}
	e.through = through
	return through != highestKey, nil
}

// eraseNextKeys removes the first of the links' keys behind search.after. It returns the key through which none of
// theirs is left, which is highestKey at the end.
func (w *logWriter) eraseNextKeys(
	ctx context.Context, search keySearch, sortedLinkIDs []int64, hasUnpacked bool,
) (ImportedClick, error) {
	start, _ := slices.BinarySearch(sortedLinkIDs, search.after.LinkID)
	end := min(start+keyLinksPerStep, len(sortedLinkIDs))
	linkIDs := sortedLinkIDs[start:end]
	if len(linkIDs) == 0 {
		return highestKey, nil
	}

	if hasUnpacked {
		isAll, err := w.queueDeleteUnpackedKeys(ctx, linkIDs)
		if err != nil || !isAll {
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

// queueDeleteUnpackedKeys deletes the links' first rows in imported_clicks, and reports whether those are all.
func (w *logWriter) queueDeleteUnpackedKeys(ctx context.Context, linkIDs []int64) (isAll bool, err error) {
	const firstRowsSQL = `SELECT ctid FROM imported_clicks WHERE link_id = ANY($1) LIMIT $2`
	var count int64
	err = withPgx(w.conn, func(conn *pgx.Conn) error {
		const sql = `SELECT count(*) FROM (` + firstRowsSQL + `) AS first_rows`
		return conn.QueryRow(ctx, sql, linkIDs, unpackedKeysPerStep).Scan(&count)
	})
	if count > 0 {
		w.writes.Queue(`DELETE FROM imported_clicks WHERE ctid = ANY(ARRAY(`+firstRowsSQL+`))`,
			linkIDs, unpackedKeysPerStep)
	}
	return count < unpackedKeysPerStep, err
}

// queueDeleteEmptyRuns deletes the runs that an erasure has emptied, unless they are part of a merge.
func (w *logWriter) queueDeleteEmptyRuns(workspaceID models.WorkspaceID) {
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
