package ingest

import (
	"context"
	"maps"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/waypost/waypost/internal/store/feed"
)

// These and the longest pause between two polls must fit in the time that a new click limit gives other processes.
const (
	lagCheckInterval = 200 * time.Millisecond
	minSharedLag     = 400 * time.Millisecond
)

// storedOffsets is how far each segment is known to be stored.
// Unlike the ingester's cursors, it outlasts an error and is safe for concurrent use.
type storedOffsets struct {
	mu        sync.Mutex
	bySegment map[int64]int64
}

func (s *storedOffsets) set(segmentID, offset int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bySegment[segmentID] = offset
}

func (s *storedOffsets) remove(segmentID int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.bySegment, segmentID)
}

func (s *storedOffsets) snapshot() map[int64]int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.bySegment)
}

// Lag returns the age of the oldest click that Postgres lacks, or 0 if there is none.
func (in *Ingester) Lag() time.Duration {
	_, age := in.backlog()
	return age
}

// backlog returns the size of the part of the journal that Postgres lacks, and the age of its oldest click.
func (in *Ingester) backlog() (bytes int64, age time.Duration) {
	// The offsets are read before the segments, so that a segment removed in between is not taken for a new one.
	offsets := in.storedOffsets.snapshot()
	for _, segment := range in.journal.Segments() {
		from := offsets[segment.ID]
		if from >= segment.Size {
			continue
		}
		bytes += segment.Size - from

		if age > 0 {
			continue
		}
		if oldest := segment.TimeAt(from); !oldest.IsZero() {
			age = max(time.Since(oldest), 0)
		}
	}
	return bytes, age
}

// ShareLag tells the other processes, through the database, whenever this one is behind. It runs until ctx ends.
// They need to know because a click limit that was just added must wait for those clicks.
func (in *Ingester) ShareLag(ctx context.Context) {
	processID := rand.Int64()
	isShared := false
	share := func(ctx context.Context) (hasMore bool, err error) {
		if lag := in.Lag(); lag >= minSharedLag {
			isShared = true
			return false, in.store.NoteJournalLag(ctx, processID, lag)
		}
		if !isShared {
			return false, nil
		}
		if err := in.store.ClearJournalLag(ctx, processID); err != nil {
			return false, err
		}
		isShared = false
		return false, nil
	}

	job := feed.Job{Name: "share the journal's lag", Step: share, Timeout: time.Second}
	in.monitor.Repeat(ctx, lagCheckInterval, nil, job)
}
