package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/waypost/waypost/models"
)

// An import knows the clicks that are already stored by their keys. A row for each key would take ten times its size,
// so the keys are packed. Each batch of an import adds a run: its keys in order, cut into pages. A search reads, in
// each of the workspace's runs, only the pages that can hold what it looks for. KeyCompactor keeps the runs few.

// keyLog has no rows. Its lock is held for every change to the runs, and its positions are their ids.
// An import takes it after the lock of ClickLog.
const keyLog Log = "imported keys"

// maxKeyPageBytes lets a row of imported_key_pages fit into one page of Postgres.
const maxKeyPageBytes = 8000

// ImportedClick is a key of an imported click. Neither of its numbers is negative.
type ImportedClick struct {
	LinkID int64
	Key    int64
}

// highestKey comes after every key.
var highestKey = ImportedClick{LinkID: math.MaxInt64, Key: math.MaxInt64}

// Compare orders keys by their links first.
func (k ImportedClick) Compare(other ImportedClick) int {
	if k.LinkID != other.LinkID {
		return cmp.Compare(k.LinkID, other.LinkID)
	}
	return cmp.Compare(k.Key, other.Key)
}

// asUUID returns the key as the column last_key holds it.
func (k ImportedClick) asUUID() pgtype.UUID {
	packed := pgtype.UUID{Valid: true}
	binary.BigEndian.PutUint64(packed.Bytes[:], uint64(k.LinkID))
	binary.BigEndian.PutUint64(packed.Bytes[8:], uint64(k.Key))
	return packed
}

func keyFromUUID(packed []byte) ImportedClick {
	return ImportedClick{
		LinkID: int64(binary.BigEndian.Uint64(packed)),
		Key:    int64(binary.BigEndian.Uint64(packed[8:])),
	}
}

// StoredKey is a key that an import has stored.
type StoredKey struct {
	ImportedClick
	IsFirstRelease bool
}

func sortKeys(keys []StoredKey) {
	slices.SortFunc(keys, func(a, b StoredKey) int { return a.Compare(b.ImportedClick) })
}

// firstReleaseBit is set in the packed form of a key that the first release stored.
const firstReleaseBit = 1 << 63

// packKeys makes a page of as many sorted keys as fit, and returns it with their number. It is a stored format.
//
// Each link starts with a uvarint of twice the amount by which its id exceeds the previous one. That is 1 more if the
// link has the two keys of a single click, and otherwise a uvarint follows that counts its keys. Each key has 8 bytes.
func packKeys(keys []StoredKey, maxBytes int) (page []byte, packed int) {
	const maxLinkHeaderBytes = binary.MaxVarintLen64 + binary.MaxVarintLen16
	page = make([]byte, 0, maxKeyPageBytes)
	var previousLink int64
	for packed < len(keys) {
		room := (maxBytes - len(page) - maxLinkHeaderBytes) / 8
		if room <= 0 {
			break
		}
		linkID := keys[packed].LinkID
		count := 1
		for count < room && packed+count < len(keys) && keys[packed+count].LinkID == linkID {
			count++
		}

		step := 2 * uint64(linkID-previousLink)
		if count == 2 {
			page = binary.AppendUvarint(page, step+1)
		} else {
			page = binary.AppendUvarint(page, step)
			page = binary.AppendUvarint(page, uint64(count))
		}
		for _, key := range keys[packed : packed+count] {
			bits := uint64(key.Key)
			if key.IsFirstRelease {
				bits |= firstReleaseBit
			}
			page = binary.BigEndian.AppendUint64(page, bits)
		}
		previousLink = linkID
		packed += count
	}
	return page, packed
}

var errDamagedKeyPage = errors.New("a page of the keys of imported clicks is damaged")

// unpackKeys appends the keys of a page.
func unpackKeys(keys []StoredKey, page []byte) ([]StoredKey, error) {
	var linkID int64
	for len(page) > 0 {
		step, size := binary.Uvarint(page)
		if size <= 0 {
			return nil, errDamagedKeyPage
		}
		page = page[size:]
		count := uint64(2)
		if step%2 == 0 {
			count, size = binary.Uvarint(page)
			page = page[max(size, 0):]
		}
		if size <= 0 || count > uint64(len(page))/8 {
			return nil, errDamagedKeyPage
		}

		linkID += int64(step / 2)
		for range count {
			bits := binary.BigEndian.Uint64(page)
			page = page[8:]
			key := ImportedClick{LinkID: linkID, Key: int64(bits &^ firstReleaseBit)}
			keys = append(keys, StoredKey{ImportedClick: key, IsFirstRelease: bits&firstReleaseBit != 0})
		}
	}
	return keys, nil
}

// queueKeyRun adds a run of sorted keys.
func (w *logWriter) queueKeyRun(runID int64, workspaceID models.WorkspaceID, keys []StoredKey) {
	w.writes.Queue(`INSERT INTO imported_key_runs (id, workspace_id, key_count) VALUES ($1, $2, $3)`,
		runID, workspaceID, len(keys))
	w.queueKeyPages(runID, keys)
}

// queueKeyPages appends sorted keys to a run. They must come after those that it has.
func (w *logWriter) queueKeyPages(runID int64, keys []StoredKey) {
	for len(keys) > 0 {
		page, packed := packKeys(keys, maxKeyPageBytes)
		w.writes.Queue(`INSERT INTO imported_key_pages (run_id, last_key, keys) VALUES ($1, $2, $3)`,
			runID, keys[packed-1].asUUID(), page)
		keys = keys[packed:]
	}
}

// keyPage names a row of imported_key_pages.
type keyPage struct {
	runID   int64
	lastKey ImportedClick
}

// keySearch asks for the pages that can hold keys in some ranges.
type keySearch struct {
	runIDs []int64
	// firsts and lasts are the ends of the ranges, which are in order and do not overlap.
	// If lasts is nil, each range is one key.
	firsts []ImportedClick
	lasts  []ImportedClick
	// after leaves out the keys through this one.
	after ImportedClick
}

// list returns the search's pages, or each run's first ones if it has more than pagesPerRun.
func (search keySearch) list(ctx context.Context, conn *pgx.Conn, pagesPerRun int) ([]keyPage, error) {
	// From each page the walk jumps to the first range that ends behind it, which width_bucket finds by bisection.
	// So it takes one probe of the index for each page that it returns, however many ranges and pages there are.
	const sql = `
		WITH RECURSIVE walk (run_id, last_key, depth) AS (
			SELECT unnest($1::bigint[]), $4::uuid, 0
			UNION ALL
			SELECT walk.run_id, page.last_key, depth + 1
			FROM walk, LATERAL (
				SELECT last_key FROM imported_key_pages
				WHERE run_id = walk.run_id AND last_key > walk.last_key
					AND last_key >= ($2::uuid[])[width_bucket(walk.last_key, coalesce($3::uuid[], $2::uuid[])) + 1]
				ORDER BY last_key LIMIT 1
			) AS page
			WHERE depth < $5
		)
		SELECT run_id, last_key FROM walk WHERE depth > 0`
	values := parameters{
		search.runIDs, asUUIDs(search.firsts), asUUIDs(search.lasts), search.after.asUUID(), pagesPerRun,
	}

	var pages []keyPage
	err := eachRow(ctx, conn, sql, values, func(row binaryRow) {
		pages = append(pages, keyPage{runID: row.int64(0), lastKey: keyFromUUID(row[1])})
	})
	return pages, err
}

// asUUIDs returns an array for a statement, which is null if keys is nil.
func asUUIDs(keys []ImportedClick) pgtype.FlatArray[pgtype.UUID] {
	if keys == nil {
		return nil
	}
	return column(keys, ImportedClick.asUUID)
}

// readKeyPages calls visit with the keys of each page. They are valid only during that call, which may change them.
func readKeyPages(ctx context.Context, conn *pgx.Conn, pages []keyPage, visit func(keyPage, []StoredKey)) error {
	if len(pages) == 0 {
		return nil
	}
	const sql = `
		SELECT page.* FROM unnest($1::bigint[], $2::uuid[]) AS wanted (run_id, last_key),
			LATERAL (SELECT run_id, last_key, keys FROM imported_key_pages
				WHERE run_id = wanted.run_id AND last_key = wanted.last_key OFFSET 0) AS page`
	values := parameters{
		column(pages, func(page keyPage) int64 { return page.runID }),
		asUUIDs(column(pages, func(page keyPage) ImportedClick { return page.lastKey })),
	}

	var keys []StoredKey
	var unpackErr error
	err := eachRow(ctx, conn, sql, values, func(row binaryRow) {
		if unpackErr == nil {
			keys, unpackErr = unpackKeys(keys[:0], row[2])
		}
		if unpackErr == nil {
			visit(keyPage{runID: row.int64(0), lastKey: keyFromUUID(row[1])}, keys)
		}
	})
	return cmp.Or(err, unpackErr)
}

// keyRunsSQL lists the ids of a workspace's runs, and tells whether imported_clicks still has rows.
const keyRunsSQL = `
	SELECT ARRAY(SELECT id FROM imported_key_runs WHERE workspace_id = $1), EXISTS (SELECT FROM imported_clicks)`

// ImportedKeyState says how far the imports into a workspace have come.
type ImportedKeyState struct {
	// LastImport changes whenever an import stores keys.
	LastImport int64
	// MayHaveKeys is false if FindImportedClicks would find nothing.
	MayHaveKeys bool
}

const lastImportSQL = `SELECT coalesce(max(last_import), 0) FROM imported_key_states WHERE workspace_id = $1`

// ImportedKeyState reads a workspace's state. A search that begins afterwards finds all that was stored before.
func (s *Store) ImportedKeyState(ctx context.Context, workspaceID models.WorkspaceID) (ImportedKeyState, error) {
	var state ImportedKeyState
	var reads statements
	queued := reads.Queue(`
		SELECT (`+lastImportSQL+`),
			EXISTS (SELECT FROM imported_key_runs WHERE workspace_id = $1) OR EXISTS (SELECT FROM imported_clicks)`,
		workspaceID)
	queued.QueryRow(func(row pgx.Row) error { return row.Scan(&state.LastImport, &state.MayHaveKeys) })
	err := s.sendBatch(ctx, &reads)
	return state, failed("read the state of imports", err)
}

// FindImportedClicks calls found for each of the keys that is stored, with its index. The keys must be in order, and
// differ. A large number of keys is best sought in parts that follow one another, so that each page is read once.
func (s *Store) FindImportedClicks(
	ctx context.Context, workspaceID models.WorkspaceID, keys []ImportedClick, found func(index int, key StoredKey),
) error {
	if len(keys) == 0 {
		return nil
	}
	match := func(stored StoredKey) {
		if index, isWanted := slices.BinarySearchFunc(keys, stored.ImportedClick, ImportedClick.Compare); isWanted {
			found(index, stored)
		}
	}

	// In one snapshot, a key that is being moved is in exactly one place.
	err := s.ReadClicks(ctx, func(snapshot *Snapshot) error {
		search := keySearch{firsts: keys}
		var hasUnpacked bool
		row := snapshot.conn.QueryRow(ctx, keyRunsSQL, workspaceID)
		if err := row.Scan(&search.runIDs, &hasUnpacked); err != nil {
			return err
		}
		if hasUnpacked {
			if err := findUnpackedKeys(ctx, snapshot.conn, keys, match); err != nil {
				return err
			}
		}
		if len(search.runIDs) == 0 {
			return nil
		}

		pages, err := search.list(ctx, snapshot.conn, len(keys))
		if err != nil {
			return err
		}
		return readKeyPages(ctx, snapshot.conn, pages, func(_ keyPage, stored []StoredKey) {
			for _, key := range stored {
				match(key)
			}
		})
	})
	return failed("look for imported clicks", err)
}

// findUnpackedKeys looks keys up in imported_clicks, where the database formats 6 and 7 stored them.
func findUnpackedKeys(ctx context.Context, conn *pgx.Conn, keys []ImportedClick, found func(StoredKey)) error {
	// OFFSET 0 makes Postgres look each key up in the index, whatever it believes of the table's size.
	const sql = `
		SELECT found.* FROM unnest($1::bigint[], $2::bigint[]) AS given (link_id, key),
			LATERAL (SELECT link_id, key, is_first_release FROM imported_clicks
				WHERE link_id = given.link_id AND key = given.key OFFSET 0) AS found`
	given := parameters{
		column(keys, func(k ImportedClick) int64 { return k.LinkID }),
		column(keys, func(k ImportedClick) int64 { return k.Key }),
	}
	return eachRow(ctx, conn, sql, given, func(row binaryRow) { found(readUnpackedKey(row)) })
}

// readUnpackedKey decodes a row that starts with the columns of imported_clicks.
func readUnpackedKey(row binaryRow) StoredKey {
	return StoredKey{ImportedClick: ImportedClick{LinkID: row.int64(0), Key: row.int64(1)}, IsFirstRelease: row.bool(2)}
}
