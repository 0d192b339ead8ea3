package store

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/models"
)

// keyTest is a store, and the keys that its default workspace should and should not have.
type keyTest struct {
	*testing.T
	store     *Store
	compactor *KeyCompactor
	random    *rand.Rand
	stored    map[ImportedClick]StoredKey
	erased    []ImportedClick
}

func newKeyTest(t *testing.T) *keyTest {
	t.Parallel()
	db, err := Open(pgtest.URL(t), 4)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })

	k := &keyTest{
		T:         t,
		store:     db,
		compactor: db.NewKeyCompactor(),
		random:    rand.New(rand.NewPCG(1, 2)),
		stored:    map[ImportedClick]StoredKey{},
	}
	k.check(db.Migrate(t.Context()))
	return k
}

func (k *keyTest) check(err error) {
	k.Helper()
	if err != nil {
		k.Fatal(err)
	}
}

func (k *keyTest) number(sql string) int64 {
	k.Helper()
	var number int64
	k.check(k.store.db.NewRaw(sql).Scan(k.Context(), &number))
	return number
}

// newBatch makes a batch with two keys for each of the links. One click stands for them all.
func (k *keyTest) newBatch(workspaceID models.WorkspaceID, linkIDs ...int64) *ImportedBatch {
	k.Helper()
	state, err := k.store.ImportedKeyState(k.Context(), workspaceID)
	k.check(err)

	batch := &ImportedBatch{Importer: NewImporter(workspaceID), LastImport: state.LastImport}
	batch.Clicks = []clickdata.Click{{LinkID: linkIDs[0], UnixMicro: time.Now().UnixMicro()}}
	for _, linkID := range slices.Repeat(linkIDs, 2) {
		batch.Keys = append(batch.Keys, StoredKey{ImportedClick: ImportedClick{LinkID: linkID, Key: k.random.Int64()}})
	}
	return batch
}

// tryImport reports whether a batch was taken.
func (k *keyTest) tryImport(batch *ImportedBatch) bool {
	k.Helper()
	isStored, err := k.store.ImportClicks(k.Context(), batch)
	k.check(err)
	if isStored && batch.WorkspaceID == DefaultWorkspace {
		for _, key := range batch.Keys {
			k.stored[key.ImportedClick] = key
		}
	}
	return isStored
}

// importRuns imports batches of clicks on the links that pickLink returns.
func (k *keyTest) importRuns(runs, clicksPerRun int, pickLink func() int64) {
	k.Helper()
	for range runs {
		linkIDs := make([]int64, clicksPerRun)
		for i := range linkIDs {
			linkIDs[i] = pickLink()
		}
		if !k.tryImport(k.newBatch(DefaultWorkspace, linkIDs...)) {
			k.Fatal("a batch was refused")
		}
	}
}

func (k *keyTest) compactStep() (hasMore bool) {
	k.Helper()
	hasMore, err := k.compactor.Step(k.Context())
	k.check(err)
	return hasMore
}

func (k *keyTest) compactAll() {
	k.Helper()
	for hasMore := true; hasMore; {
		hasMore = k.compactStep()
	}
}

// erase erases the keys of some links, and calls between after each step. It returns the number of steps.
func (k *keyTest) erase(sortedLinkIDs []int64, between func()) int {
	k.Helper()
	erasure := &keyErasure{store: k.store, workspaceID: DefaultWorkspace, linkIDs: sortedLinkIDs}
	steps := 0
	for hasMore := true; hasMore; steps++ {
		var err error
		hasMore, err = erasure.step(k.Context())
		k.check(err)
		between()
	}

	for key := range k.stored {
		if _, isErased := slices.BinarySearch(sortedLinkIDs, key.LinkID); isErased {
			delete(k.stored, key)
			k.erased = append(k.erased, key)
		}
	}
	return steps
}

// wantKeys looks up every nth of the stored and the erased keys, and a key beside each, and expects the stored ones.
func (k *keyTest) wantKeys(nth int) {
	k.Helper()
	var keys []ImportedClick
	for i, key := range slices.AppendSeq(slices.Clone(k.erased), maps.Keys(k.stored)) {
		if i%nth == 0 {
			keys = append(keys, key, ImportedClick{LinkID: key.LinkID, Key: key.Key ^ 1})
		}
	}
	slices.SortFunc(keys, ImportedClick.Compare)
	keys = slices.Compact(keys)

	found := make([]StoredKey, len(keys))
	note := func(index int, key StoredKey) { found[index] = key }
	k.check(k.store.FindImportedClicks(k.Context(), DefaultWorkspace, keys, note))
	for i, key := range keys {
		if found[i] != k.stored[key] {
			k.Fatalf("the key %v gave %v, want %v", key, found[i], k.stored[key])
		}
	}
}

func TestAPageOfKeysKeepsItsStoredForm(t *testing.T) {
	keys := []StoredKey{
		{ImportedClick: ImportedClick{LinkID: 300, Key: 1}, IsFirstRelease: true},
		{ImportedClick: ImportedClick{LinkID: 300, Key: 2}},
		{ImportedClick: ImportedClick{LinkID: 301, Key: 3}},
	}
	const want = "\xd9\x04" + "\x80\x00\x00\x00\x00\x00\x00\x01" + "\x00\x00\x00\x00\x00\x00\x00\x02" +
		"\x02\x01" + "\x00\x00\x00\x00\x00\x00\x00\x03"
	page, packed := packKeys(keys, maxKeyPageBytes)
	if string(page) != want || packed != len(keys) {
		t.Errorf("packed %d keys as %q", packed, page)
	}
	if got, err := unpackKeys(nil, page); err != nil || !slices.Equal(got, keys) {
		t.Errorf("unpacked %v: %v", got, err)
	}
	if _, err := unpackKeys(nil, page[:len(page)-1]); err == nil {
		t.Error("a page that is cut short was read")
	}
}

func TestKeysAreFoundWhileTheyAreMergedAndErased(t *testing.T) {
	k := newKeyTest(t)
	// Half of the clicks are on one link, and the others on the links up to 50,000.
	const popularLink = 25_001
	pickLink := func() int64 {
		if k.random.IntN(2) == 0 {
			return popularLink
		}
		return 1 + k.random.Int64N(50_000)
	}
	k.importRuns(minMergedRuns, 7000, pickLink)
	k.wantKeys(5000)

	for range 2 {
		k.compactStep()
	}
	if k.number(`SELECT count(DISTINCT run_id) FROM imported_key_pages`) != minMergedRuns+1 {
		t.Fatal("the merge is not half done")
	}
	k.wantKeys(20)

	var oddLinks []int64
	for id := int64(1); id <= 50_000; id += 2 {
		oddLinks = append(oddLinks, id)
	}
	if steps := k.erase(oddLinks, func() { k.compactStep() }); steps < 2 {
		t.Errorf("the erasure took %d steps", steps)
	}
	k.compactAll()
	k.wantKeys(7)
	if runs := k.number(`SELECT count(*) FROM imported_key_runs`); runs != 1 {
		t.Errorf("%d runs are left", runs)
	}

	k.erase(column(oddLinks, func(id int64) int64 { return id + 1 }), func() {})
	const countAll = `SELECT (SELECT count(*) FROM imported_key_runs) + (SELECT count(*) FROM imported_key_pages)`
	if rows := k.number(countAll); rows != 0 {
		t.Errorf("%d rows are left", rows)
	}
}

func TestKeysTakeUnderTwentyBytesAClickWithOneLinkForEach(t *testing.T) {
	k := newKeyTest(t)
	const clicks = 50_000
	linkID := time.Now().UnixMicro()
	k.importRuns(2, clicks/2, func() int64 {
		linkID += 100
		return linkID
	})
	if size := k.number(`SELECT pg_total_relation_size('imported_key_pages')`); size > 20*clicks {
		t.Errorf("%d clicks take %d bytes", clicks, size)
	}
}

func TestASearchReadsOnlyThePagesThatCanHoldItsKeys(t *testing.T) {
	k := newKeyTest(t)
	k.importRuns(2, 10_000, func() int64 { return 7 })

	search := keySearch{runIDs: []int64{1, 2}, firsts: []ImportedClick{{7, 1 << 60}, {7, 1<<60 + 1}, {7, 1 << 62}}}
	k.check(k.store.ReadClicks(t.Context(), func(snapshot *Snapshot) error {
		pages, err := search.list(t.Context(), snapshot.conn, 100)
		if len(pages) != 4 {
			t.Errorf("listed %d pages, want 2 of each run", len(pages))
		}
		return err
	}))
}

func TestABatchIsRefusedOnlyAfterAnotherImportIntoItsWorkspace(t *testing.T) {
	k := newKeyTest(t)
	first := k.newBatch(DefaultWorkspace, 7)
	second := k.newBatch(DefaultWorkspace, 7)
	if !k.tryImport(k.newBatch(DefaultWorkspace+1, 8)) || !k.tryImport(first) {
		t.Fatal("a batch was refused")
	}
	if k.tryImport(second) {
		t.Error("a batch was stored although its keys had been looked up before another import")
	}
	second.LastImport = first.LastImport
	if !k.tryImport(second) {
		t.Error("the batch was refused again")
	}
	k.wantKeys(1)
}

func TestABatchIsRefusedAfterAnotherImportIntoADatabaseThatWentBackInTime(t *testing.T) {
	k := newKeyTest(t)
	k.importRuns(1, 1, func() int64 { return 7 })
	stale := k.newBatch(DefaultWorkspace, 7)
	_, err := k.store.db.ExecContext(t.Context(), `
		TRUNCATE imported_key_runs, imported_key_pages, imported_key_states;
		UPDATE logs SET position = 0 WHERE name = ?`, keyLog)
	k.check(err)

	k.importRuns(1, 1, func() int64 { return 7 })
	if k.tryImport(stale) {
		t.Error("a batch was stored although its keys had been looked up before another import")
	}
}

func TestImportsWaitForTheOneThatHasTheTurnUntilItEndsOrFallsSilent(t *testing.T) {
	k := newKeyTest(t)
	takesTurn := func(batch *ImportedBatch) bool {
		hasTurn, err := k.store.TakeImportTurn(t.Context(), batch.Importer)
		k.check(err)
		return hasTurn
	}
	first := k.newBatch(DefaultWorkspace, 7)
	second := k.newBatch(DefaultWorkspace, 7)
	if !takesTurn(first) || takesTurn(second) {
		t.Fatal("the turn did not go to the first import alone")
	}
	k.check(k.store.EndImportTurn(t.Context(), second.Importer))
	if k.tryImport(second) {
		t.Error("a batch was stored in another import's turn")
	}
	if !takesTurn(first) || !k.tryImport(first) || !k.tryImport(k.newBatch(DefaultWorkspace+1, 8)) {
		t.Error("the turn held up its own import, or another workspace's")
	}

	k.number(`UPDATE imported_key_states SET turn_at = turn_at - interval '15 seconds' RETURNING 0`)
	if !takesTurn(second) {
		t.Fatal("a silent import has kept the turn")
	}
	k.check(k.store.EndImportTurn(t.Context(), second.Importer))
	k.importRuns(1, 1, func() int64 { return 7 })
}

func TestTwoErasuresOfKeysThatTakeTurnsBothEnd(t *testing.T) {
	k := newKeyTest(t)
	// A step takes fewer links than either erasure has, as when two replicas begin while a campaign is being erased.
	linkIDs := make([]int64, keyLinksPerStep+2)
	for i := range linkIDs {
		linkIDs[i] = int64(1 + i)
	}
	k.tryImport(k.newBatch(DefaultWorkspace, 1, keyLinksPerStep+2, keyLinksPerStep+3))

	other := &keyErasure{store: k.store, workspaceID: DefaultWorkspace, linkIDs: linkIDs[:keyLinksPerStep+1]}
	steps := k.erase(linkIDs, func() {
		_, err := other.step(t.Context())
		k.check(err)
	})
	if steps != 2 || other.through != highestKey {
		t.Errorf("one erasure took %d steps, and the other has come to %v", steps, other.through)
	}
	k.wantKeys(1)
}

func TestABatchLosesTheClicksOfALinkThatWasErasedMeanwhile(t *testing.T) {
	k := newKeyTest(t)
	batch := k.newBatch(DefaultWorkspace, 7, 8)
	batch.Clicks = append(batch.Clicks, clickdata.Click{LinkID: 8, UnixMicro: time.Now().UnixMicro()})
	k.erased = column(batch.Keys, func(key StoredKey) ImportedClick { return key.ImportedClick })
	k.number(`INSERT INTO erasures (workspace_id, link_id, is_pending) VALUES (1, 7, false) RETURNING link_id`)

	k.tryImport(batch)
	k.wantKeys(1)
	if clicks := k.number(`SELECT position FROM logs WHERE name = 'clicks'`); clicks != 1 || len(k.stored) != 2 {
		t.Errorf("%d clicks and %d keys were stored, want 1 and 2", clicks, len(k.stored))
	}
}

func TestAWalkOfCodesHasEachLinkOfItsWorkspaceOnce(t *testing.T) {
	k := newKeyTest(t)
	_, err := k.store.db.ExecContext(t.Context(), `
		INSERT INTO links (id, workspace_id, domain_id, created_at, updated_at, version, is_custom,
			code, folded_code, destination_url, tag_ids, search_text)
		SELECT i, 1, 1, now(), now(), 1, true, i, i, 'https://example.com/', '{}', '' FROM generate_series(1, 5) i`)
	k.check(err)

	for workspaceID, want := range map[models.WorkspaceID]string{DefaultWorkspace: "54321", DefaultWorkspace + 1: ""} {
		walk := k.store.WalkCodes(workspaceID)
		var codes string
		for hasMore := true; hasMore; {
			hasMore, err = walk.Step(t.Context(), 2, func(_, _ int64, code string) { codes += code })
			k.check(err)
		}
		if codes != want {
			t.Errorf("workspace %d has the codes %q, want %q", workspaceID, codes, want)
		}
	}
}

func TestTheKeysOfEarlierFormatsAreFoundBeforeDuringAndAfterTheirPacking(t *testing.T) {
	k := newKeyTest(t)
	// Link 4 has no row, as if it had been erased.
	const keys = 2 * unpackedKeysPerStep
	_, err := k.store.db.ExecContext(t.Context(), `
		INSERT INTO links (id, workspace_id, domain_id, created_at, updated_at, version, is_custom,
			code, folded_code, destination_url, tag_ids, search_text)
		SELECT i, 1, 1, now(), now(), 1, true, i, i, 'https://example.com/', '{}', '' FROM generate_series(1, 3) i;
		INSERT INTO imported_clicks SELECT 1 + i % 4, 2 * i, i % 3 = 0 FROM generate_series(1, ?) i`, keys)
	k.check(err)
	for i := int64(1); i <= keys; i++ {
		if key := (ImportedClick{LinkID: 1 + i%4, Key: 2 * i}); key.LinkID != 4 {
			k.stored[key] = StoredKey{ImportedClick: key, IsFirstRelease: i%3 == 0}
		}
	}

	k.wantKeys(10)
	k.compactStep()
	k.wantKeys(10)
	k.erase([]int64{2, 3}, func() {})
	k.wantKeys(10)
	k.compactAll()
	k.wantKeys(3)

	if packed := k.number(`SELECT sum(length(keys)) / 8 FROM imported_key_pages`); packed > keys/4+100 {
		t.Errorf("about %d keys are packed, want %d", packed, keys/4)
	}
	// Another database's transaction can keep the rows from being vacuumed for a while.
	for k.number(`SELECT pg_total_relation_size('imported_clicks')`) > 8192 {
		k.compactAll()
	}
}
