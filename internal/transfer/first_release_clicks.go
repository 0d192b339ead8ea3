package transfer

import (
	"context"
	"slices"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/transfer/format"
)

// This file finds the clicks that the first release imported, so that importing the same history again does not count
// them twice.
//
// That release stored only a click's key by meaning. The key depends on how the file was read: in which time zone,
// order of day and month, and encoding, and with which columns. It did not record those options. So an import takes
// a sample of its rows, computes their keys for every way of reading them, and looks those keys up. If one way finds
// the first release's keys, the whole file's keys are computed in that way. The clicks themselves are always stored
// as today's options say.

// findFirstReleaseReading returns the way in which the first release read this history.
// If that release has not imported it, the result is the zero reading, which is today's.
func (c *clickImport) findFirstReleaseReading(ctx context.Context) (format.ClickReading, error) {
	var today format.ClickReading
	state, err := c.readKeyState(ctx)
	if err != nil || !state.MayHaveKeys {
		return today, err
	}
	sample, err := c.sampleClicks(ctx)
	if err != nil {
		return today, err
	}

	likely := append([]format.ClickReading{today}, c.file.ReadingsWithoutOptions()...)
	readings := slices.Concat(likely, c.file.ReadingsWithOptions())
	keys := make([][]store.ImportedClick, len(readings))
	for i, reading := range readings {
		keys[i] = c.keysOfSample(sample, reading)
	}
	isFirstRelease, err := c.findFirstReleaseKeys(ctx, slices.Concat(keys...))
	if err != nil {
		return today, err
	}

	best := today
	mostFound := 0
	for i, reading := range readings {
		found := 0
		for _, key := range keys[i] {
			if isFirstRelease[key] {
				found++
			}
		}
		// Among so many readings, one can meet some clicks of another file by chance, but hardly nine in ten.
		isCredible := i < len(likely) || 10*found >= 9*len(sample)
		if isCredible && found > mostFound {
			best = reading
			mostFound = found
		}
	}
	return best, nil
}

// findFirstReleaseKeys returns those of the keys that the first release stored. It changes the list.
func (c *clickImport) findFirstReleaseKeys(
	ctx context.Context, keys []store.ImportedClick,
) (map[store.ImportedClick]bool, error) {
	slices.SortFunc(keys, store.ImportedClick.Compare)
	keys = slices.Compact(keys)

	isFirstRelease := map[store.ImportedClick]bool{}
	err := c.findStoredKeys(ctx, keys, func(_ int, key store.StoredKey) {
		isFirstRelease[key.ImportedClick] = key.IsFirstRelease
	})
	return isFirstRelease, err
}

// sampleClicks returns valid rows from all through the file.
func (c *clickImport) sampleClicks(ctx context.Context) ([]matchedClick, error) {
	sample, err := c.newClickMatcher().matchBatch(ctx, c.file.SampleClicks())
	return slices.DeleteFunc(sample, func(row matchedClick) bool { return row.Err != nil }), err
}

// keysOfSample returns the keys by meaning that the sample's rows have in one reading.
func (c *clickImport) keysOfSample(sample []matchedClick, reading format.ClickReading) []store.ImportedClick {
	var keys []store.ImportedClick
	for _, sampled := range sample {
		meaning := meaningOf(c.file.Reread(sampled.clickRow, reading), sampled.linkID)
		keys = append(keys, numberedKey(sampled.linkID, meaning, 0))
	}
	return keys
}
