package redirect

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/VictoriaMetrics/fastcache"

	"github.com/waypost/waypost/internal/store"
)

const (
	// maxSmallEntryBytes leaves room for the longest key in one of fastcache's 64 KiB chunks.
	maxSmallEntryBytes = 56 << 10
	// bigMarker stands in for a larger entry, which is stored in pieces under its bigKey. No entry is this short.
	bigMarker = "*"
	// usualKeyBytes is the size of a buffer on the stack that fits nearly every key.
	usualKeyBytes = 64
)

// ring keeps entries outside the Go heap, where a million of them cost the garbage collector nothing.
// When it is full the oldest entries go, and one that is still in use is loaded again on its next visit.
type ring struct {
	entries  *fastcache.Cache
	maxBytes int64
	// writtenBytes does not fall when an entry is removed, since the ring reuses no space before it wraps.
	writtenBytes atomic.Int64
}

func newRing(maxBytes int64) *ring {
	return &ring{entries: fastcache.New(int(maxBytes)), maxBytes: maxBytes}
}

func appendKey(buffer []byte, key store.CodeKey) []byte {
	buffer = binary.AppendVarint(buffer, key.DomainID)
	return append(buffer, key.FoldedCode...)
}

// bigKey ends in a NUL, which no code has.
func bigKey(key store.CodeKey) []byte {
	return append(appendKey(nil, key), 0)
}

// get returns the empty entry if the key is not there.
func (r *ring) get(key store.CodeKey) entry {
	// These buffers stay on the stack, and fit nearly every link.
	var keyBuffer [usualKeyBytes]byte
	var valueBuffer [512]byte
	value := r.entries.Get(valueBuffer[:0], appendKey(keyBuffer[:0], key))
	if string(value) == bigMarker {
		value = r.entries.GetBig(nil, bigKey(key))
	}
	return entry(value)
}

func (r *ring) has(key store.CodeKey) bool {
	var keyBuffer [usualKeyBytes]byte
	return r.entries.Has(appendKey(keyBuffer[:0], key))
}

func (r *ring) set(key store.CodeKey, value entry) {
	var keyBuffer [usualKeyBytes]byte
	keyBytes := appendKey(keyBuffer[:0], key)
	r.writtenBytes.Add(int64(len(keyBytes) + len(value)))
	if len(value) > maxSmallEntryBytes {
		r.entries.SetBig(bigKey(key), []byte(value))
		value = bigMarker
	}
	r.entries.Set(keyBytes, []byte(value))
}

// remove reports whether the key was there.
func (r *ring) remove(key store.CodeKey) bool {
	keyBytes := appendKey(nil, key)
	wasThere := r.entries.Has(keyBytes)
	r.entries.Del(keyBytes)
	return wasThere
}

func (r *ring) clear() {
	r.entries.Reset()
	r.writtenBytes.Store(0)
}

func (r *ring) count() uint64 {
	var stats fastcache.Stats
	r.entries.UpdateStats(&stats)
	return stats.EntriesCount
}

// hasRoom reports whether an entry can be added without pushing one out.
// It stops at four fifths of the size, since fastcache's buckets fill unevenly.
func (r *ring) hasRoom() bool {
	return r.writtenBytes.Load() < r.maxBytes/5*4
}

// hasRoomForImports allows far less, since most of a large import is links that nobody visits any more.
func (r *ring) hasRoomForImports() bool {
	return r.writtenBytes.Load() < r.maxBytes/32
}
