package store

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/models"
)

const (
	// A workspace's runs are merged once minMergedRuns of them have sizes with as many hexadecimal digits. So it has
	// few runs, and a key is moved once each time that the workspace's keys grow sixteenfold.
	minMergedRuns = 16
	maxMergedRuns = 64
)

// dueRunsSQL lists the runs that are next to be merged. It has no row if none are.
const dueRunsSQL = `
	SELECT (array_agg(id ORDER BY id))[:$2] FROM imported_key_runs
	GROUP BY workspace_id, length(to_hex(key_count)) HAVING count(*) >= $1 LIMIT 1`

// KeyCompactor keeps the keys of imported clicks small, and quick to search. It is for one goroutine, and any number
// of processes can run one.
type KeyCompactor struct {
	store *Store
	// packedThrough spares each step the dead index entries that the earlier ones have left in imported_clicks.
	packedThrough ImportedClick
}

// NewKeyCompactor makes a KeyCompactor.
func (s *Store) NewKeyCompactor() *KeyCompactor {
	return &KeyCompactor{store: s}
}

// Step merges some pages of runs, or else packs some of the keys that earlier database formats stored as rows.
// With nothing to do, it takes one round trip and no lock.
func (c *KeyCompactor) Step(ctx context.Context) (hasMore bool, err error) {
	const sql = `
		SELECT EXISTS (SELECT FROM imported_key_runs WHERE merges_into IS NOT NULL) OR EXISTS (` + dueRunsSQL + `),
			pg_relation_size('imported_clicks_pkey') > current_setting('block_size')::integer`
	var hasMerge, hasRows bool
	var reads statements
	queued := reads.Queue(sql, minMergedRuns, maxMergedRuns)
	queued.QueryRow(func(row pgx.Row) error { return row.Scan(&hasMerge, &hasRows) })
	if err := c.store.sendBatch(ctx, &reads); err != nil {
		return false, failed("look for keys to compact", err)
	}

	switch {
	case hasMerge:
		return true, failed("merge the keys of imported clicks", c.merge(ctx))
	case hasRows:
		hasMore, err = c.pack(ctx)
		return hasMore, failed("pack the keys of imported clicks", err)
	}
	return false, nil
}

func (c *KeyCompactor) merge(ctx context.Context) error {
	if err := c.store.mergeKeyRuns(ctx); err != nil {
		return err
	}
	// The next step then writes into the room that this one has freed. A merge would otherwise double the table.
	_, err := c.store.db.ExecContext(ctx, `VACUUM (SKIP_LOCKED, TRUNCATE false) imported_key_pages`)
	return err
}

// mergeKeyRuns does a step of the merge that is under way, or else begins one that is due.
func (s *Store) mergeKeyRuns(ctx context.Context) error {
	var targetID int64
	var sourceIDs, dueIDs []int64
	w, err := s.beginLogWrite(ctx, keyLog, func(reads *statements) {
		queued := reads.Queue(`
			SELECT coalesce(min(merges_into), 0), array_agg(id), (`+dueRunsSQL+`)
			FROM imported_key_runs WHERE merges_into IS NOT NULL`, minMergedRuns, maxMergedRuns)
		queued.QueryRow(func(row pgx.Row) error { return row.Scan(&targetID, &sourceIDs, &dueIDs) })
	})
	if err != nil {
		return err
	}
	defer w.release(ctx)

	if len(sourceIDs) > 0 {
		if err := w.moveFirstKeys(ctx, sourceIDs, targetID); err != nil {
			return err
		}
	} else if len(dueIDs) > 0 {
		targetID = w.nextPosition()
		w.writes.Queue(`
			INSERT INTO imported_key_runs (id, workspace_id, key_count)
			SELECT $1::bigint, min(workspace_id), sum(key_count) FROM imported_key_runs WHERE id = ANY($2)`,
			targetID, dueIDs)
		w.writes.Queue(`UPDATE imported_key_runs SET merges_into = $1 WHERE id = ANY($2)`, targetID, dueIDs)
	}
	return w.commit(ctx)
}

// moveFirstKeys moves the lowest keys of some runs to the end of another. It deletes those runs once they are empty.
func (w *logWriter) moveFirstKeys(ctx context.Context, sourceIDs []int64, targetID int64) error {
	everything := keySearch{runIDs: sourceIDs, firsts: []ImportedClick{{}}, lasts: []ImportedClick{highestKey}}
	pages, through, err := w.firstKeyPages(ctx, everything)
	if err != nil {
		return err
	}

	var moved []StoredKey
	err = w.removeKeys(ctx, pages, func(key StoredKey) bool {
		isMoved := key.Compare(through) <= 0
		if isMoved {
			moved = append(moved, key)
		}
		return isMoved
	})
	if err != nil {
		return err
	}
	sortKeys(moved)
	w.queueKeyPages(targetID, moved)

	if through == highestKey {
		w.writes.Queue(`DELETE FROM imported_key_runs WHERE id = ANY($1)`, sourceIDs)
		// An erasure may have left nothing to move.
		w.writes.Queue(`
			DELETE FROM imported_key_runs
			WHERE id = $1 AND NOT EXISTS (SELECT FROM imported_key_pages WHERE run_id = $1)`, targetID)
	}
	return nil
}

// pack moves some rows of imported_clicks into runs. Once none is left, it gives the table's room back.
func (c *KeyCompactor) pack(ctx context.Context) (hasMore bool, err error) {
	last, err := c.store.packKeyRows(ctx, c.packedThrough)
	if err != nil {
		return false, err
	}
	// The table counts as empty only after a search from its start, since a restore can fill it again.
	isEmpty := last == ImportedClick{} && c.packedThrough == ImportedClick{}
	c.packedThrough = last
	if !isEmpty {
		return true, nil
	}

	// The first statement does the long work, and only the second shrinks the index. TRUNCATE would hide the rows
	// from a backup that began before they were moved.
	if _, err := c.store.db.ExecContext(ctx, `VACUUM (SKIP_LOCKED) imported_clicks`); err != nil {
		return false, err
	}
	_, err = c.store.db.ExecContext(ctx, `VACUUM (FULL, SKIP_LOCKED) imported_clicks`)
	return false, err
}

// packKeyRows moves the first rows of imported_clicks behind a key into a new run for each workspace, and drops those
// of erased links. It returns the last key that it took, or the zero key if there was none.
func (s *Store) packKeyRows(ctx context.Context, after ImportedClick) (ImportedClick, error) {
	w, err := s.beginLogWrite(ctx, keyLog, func(*statements) {})
	if err != nil {
		return ImportedClick{}, err
	}
	defer w.release(ctx)

	const sql = `
		SELECT link_id, key, is_first_release,
			(SELECT workspace_id FROM links WHERE id = link_id AND erased_at IS NULL)
		FROM imported_clicks WHERE (link_id, key) > ($1, $2) ORDER BY link_id, key LIMIT $3`
	var last ImportedClick
	byWorkspace := map[models.WorkspaceID][]StoredKey{}
	err = withPgx(w.conn, func(conn *pgx.Conn) error {
		return eachRow(ctx, conn, sql, parameters{after.LinkID, after.Key, unpackedKeysPerStep}, func(row binaryRow) {
			key := readUnpackedKey(row)
			last = key.ImportedClick
			if row[3] != nil {
				workspaceID := models.WorkspaceID(row.int64(3))
				byWorkspace[workspaceID] = append(byWorkspace[workspaceID], key)
			}
		})
	})
	if err != nil || last == (ImportedClick{}) {
		return ImportedClick{}, err
	}

	for _, workspaceID := range slices.Sorted(maps.Keys(byWorkspace)) {
		w.queueKeyRun(w.nextPosition(), workspaceID, byWorkspace[workspaceID])
	}
	w.writes.Queue(`DELETE FROM imported_clicks WHERE (link_id, key) > ($1, $2) AND (link_id, key) <= ($3, $4)`,
		after.LinkID, after.Key, last.LinkID, last.Key)
	return last, w.commit(ctx)
}
