package transfer

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/transfer/scratch"
)

const (
	// clicksPerWrite is enough for a block that packs well, and keeps the ingester's wait for the click log short.
	clicksPerWrite = 32_768
	keysPerSearch  = 65_536
)

// clickWriter stores the sorted clicks of an import in batches.
//
// Keys are hashes, so a batch's keys lie all through the stored ones, and looking them up for each batch would read
// those again and again. The writer therefore sorts all of the file's keys, and looks them up once before it writes.
// It looks again only when the store refuses a batch because another import has written in between.
// It then takes the workspace's turn first, so that this does not happen again.
type clickWriter struct {
	*clickImport
	// sortedKeys is nil until the keys are first looked up.
	sortedKeys *scratch.Sorter
	taken      takenKeys
	picker     newClickPicker

	// batch has the new clicks of one write.
	batch store.ImportedBatch
	// turnAt is when the writer last asked for the workspace's turn, and is zero if it has not.
	turnAt time.Time
}

// sortedClicks is the clicks of one write, with their keys.
type sortedClicks struct {
	clicks []sortedClick
	// records has their records, one after another.
	records strings.Builder
	// repeats counts the rows that are left out because the click before them has their id.
	repeats int
}

type sortedClick struct {
	keys   clickKeys
	record string
}

// writeSorted stores the sorter's clicks.
func (c *clickImport) writeSorted(ctx context.Context) error {
	w := &clickWriter{
		clickImport: c,
		taken:       newTakenKeys(c.file.Rows),
		batch:       store.ImportedBatch{Importer: store.NewImporter(c.caller.WorkspaceID())},
	}
	defer w.close()
	defer w.endTurn(ctx)

	if err := w.findTakenKeys(ctx); err != nil {
		return err
	}
	write := func(sorted *sortedClicks) error { return w.write(ctx, sorted) }
	if err := readAhead(ctx, c.readSorted, write); err != nil {
		return err
	}
	if c.input.DryRun || c.report.Unchanged == 0 {
		return nil
	}
	return c.db.Run(ctx, c.db.Store.AwaitStandby)
}

func (w *clickWriter) close() {
	if w.sortedKeys != nil {
		_ = w.sortedKeys.Close() // Nothing in the file is needed any more.
	}
}

// readSorted sends the sorter's clicks with their keys, as many at a time as one write takes.
func (c *clickImport) readSorted(_ context.Context, send func(*sortedClicks) error) error {
	var maker keyMaker
	next := c.newSortedClicks()
	for record, err := range c.sorter.Sorted() {
		if err != nil {
			return err
		}
		if len(next.clicks) == clicksPerWrite || next.records.Len() > sorterBytes {
			if err := send(next); err != nil {
				return err
			}
			next = c.newSortedClicks()
		}
		next.add(record, maker.keysOf(record))
	}

	if len(next.clicks)+next.repeats == 0 {
		return nil
	}
	return send(next)
}

func (c *clickImport) newSortedClicks() *sortedClicks {
	const usualRecordBytes = 128
	count := int(min(c.file.Rows, clicksPerWrite))
	sorted := &sortedClicks{clicks: make([]sortedClick, 0, count)}
	sorted.records.Grow(count * usualRecordBytes)
	return sorted
}

func (s *sortedClicks) add(record []byte, keys clickKeys) {
	if keys.repeatsID {
		s.repeats++
		return
	}
	start := s.records.Len()
	s.records.Write(record)
	s.clicks = append(s.clicks, sortedClick{keys: keys, record: s.records.String()[start:]})
}

// write stores those of the clicks that are new, and counts them all.
func (w *clickWriter) write(ctx context.Context, sorted *sortedClicks) error {
	added, err := w.storeNewClicks(ctx, sorted.clicks)
	if err != nil {
		return err
	}
	w.report.Created += int64(added)
	w.report.Unchanged += int64(len(sorted.clicks) - added + sorted.repeats)
	return w.showProgress(ctx)
}

// storeNewClicks returns the number of the clicks that no import has stored. Unless in a dry run, it stores them.
func (w *clickWriter) storeNewClicks(ctx context.Context, clicks []sortedClick) (int, error) {
	pickerBefore := w.picker
	for {
		w.pickBatch(clicks)
		added := len(w.batch.Clicks)
		if added == 0 || w.input.DryRun {
			return added, nil
		}
		isStored, err := api.Query(ctx, w.db, func(ctx context.Context) (bool, error) {
			return w.db.Store.ImportClicks(ctx, &w.batch)
		})
		if err != nil || isStored {
			return added, err
		}

		if err := w.awaitTurn(ctx); err != nil {
			return 0, err
		}
		if err := w.findTakenKeys(ctx); err != nil {
			return 0, err
		}
		w.picker = pickerBefore
	}
}

// pickBatch fills the batch with those of the clicks that are new.
func (w *clickWriter) pickBatch(clicks []sortedClick) {
	w.batch.Clicks = slices.Grow(w.batch.Clicks[:0], len(clicks))
	w.batch.Keys = slices.Grow(w.batch.Keys[:0], 2*len(clicks))
	for _, next := range clicks {
		byMeaning, byCells, isNew := w.picker.pick(&next.keys, w.taken)
		if isNew {
			w.batch.Clicks = append(w.batch.Clicks, clickOf(next.record))
			w.batch.Keys = append(w.batch.Keys,
				store.StoredKey{ImportedClick: byMeaning.ImportedClick},
				store.StoredKey{ImportedClick: byCells.ImportedClick})
		}
	}
}

// findTakenKeys marks the file's keys that are stored by now, and those that an earlier click of the file has too.
func (w *clickWriter) findTakenKeys(ctx context.Context) error {
	state, err := w.readKeyState(ctx)
	if err != nil {
		return err
	}
	w.batch.LastImport = state.LastImport
	// A key that was found before is gone if the database has gone back in time.
	clear(w.taken)
	// Within a file, only clicks with one id and different times share a key.
	if !state.MayHaveKeys && !w.hasIDs {
		return nil
	}
	if w.sortedKeys == nil {
		if err := w.sortKeys(ctx); err != nil {
			return err
		}
	}

	var search keySearch
	var previous store.ImportedClick
	for record, err := range w.sortedKeys.Sorted() {
		if err != nil {
			return err
		}
		key := readKeyRecord(record)
		if key.ImportedClick == previous {
			w.taken.add(key.place)
			continue
		}
		previous = key.ImportedClick
		if !state.MayHaveKeys {
			continue
		}

		search.keys = append(search.keys, key.ImportedClick)
		search.places = append(search.places, key.place)
		if len(search.keys) == keysPerSearch {
			if err := w.runSearch(ctx, &search); err != nil {
				return err
			}
		}
	}
	return w.runSearch(ctx, &search)
}

// keySearch is some keys in order, and the place of each in the file.
type keySearch struct {
	keys   []store.ImportedClick
	places []uint32
}

// runSearch marks those of a search's keys that are stored, and empties the search.
func (w *clickWriter) runSearch(ctx context.Context, search *keySearch) error {
	err := w.findStoredKeys(ctx, search.keys, func(index int, _ store.StoredKey) { w.taken.add(search.places[index]) })
	if err != nil {
		return err
	}
	search.keys = search.keys[:0]
	search.places = search.places[:0]
	return w.showProgress(ctx)
}

// sortKeys gives the keys of all the file's clicks to a new sorter.
func (w *clickWriter) sortKeys(ctx context.Context) error {
	var err error
	w.sortedKeys, err = scratch.NewSorter(w.config.ScratchDir, sorterBytes)
	if err != nil {
		return err
	}

	var keyRecord []byte
	return readAhead(ctx, w.readSorted, func(sorted *sortedClicks) error {
		for _, click := range sorted.clicks {
			for _, key := range [...]fileKey{click.keys.byMeaning, click.keys.byCells} {
				keyRecord = appendKeyRecord(keyRecord[:0], key)
				if err := w.sortedKeys.Add(keyRecord); err != nil {
					return err
				}
			}
		}
		return w.showProgress(ctx)
	})
}

// appendKeyRecord appends a key in a form that sorts as the store's keys do, and then by place.
func appendKeyRecord(to []byte, key fileKey) []byte {
	to = binary.BigEndian.AppendUint64(to, uint64(key.LinkID))
	to = binary.BigEndian.AppendUint64(to, uint64(key.Key))
	return binary.BigEndian.AppendUint32(to, key.place)
}

func readKeyRecord(record []byte) fileKey {
	var key fileKey
	key.LinkID = int64(binary.BigEndian.Uint64(record))
	key.Key = int64(binary.BigEndian.Uint64(record[8:]))
	key.place = binary.BigEndian.Uint32(record[16:])
	return key
}

func (c *clickImport) readKeyState(ctx context.Context) (store.ImportedKeyState, error) {
	return api.Query(ctx, c.db, func(ctx context.Context) (store.ImportedKeyState, error) {
		return c.db.Store.ImportedKeyState(ctx, c.caller.WorkspaceID())
	})
}

// findStoredKeys calls found for each of the keys that is stored. They must be in order, and differ.
func (c *clickImport) findStoredKeys(
	ctx context.Context, keys []store.ImportedClick, found func(index int, key store.StoredKey),
) error {
	return c.db.Run(ctx, func(ctx context.Context) error {
		return c.db.Store.FindImportedClicks(ctx, c.caller.WorkspaceID(), keys, found)
	})
}
