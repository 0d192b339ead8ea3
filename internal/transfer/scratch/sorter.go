package scratch

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
)

const (
	// entryBytes is the memory that a buffered record takes beside its bytes.
	entryBytes = 24
	// These are the sizes of the buffers through which a run is written, and through which each is read.
	writeBufferBytes = 64 << 10
	readBufferBytes  = 16 << 10
)

// Sorter sorts more records than fit in memory. It writes sorted runs to disk, and then merges them.
type Sorter struct {
	file     *os.File
	runBytes int
	// runEnds has the offset in the file at which each run ends.
	runEnds []int64

	// buffer holds the records that no run has yet, and entries says where each is.
	buffer  []byte
	entries []entry
}

// entry is a record's place in the buffer.
type entry struct {
	prefix     prefix
	start, end uint32
}

// prefix is a record's first 16 bytes, filled up with zeros. It settles most comparisons without a look at the record.
type prefix struct {
	high, low uint64
}

func prefixOf(record []byte) prefix {
	var first [16]byte
	copy(first[:], record)
	return prefix{high: binary.BigEndian.Uint64(first[:]), low: binary.BigEndian.Uint64(first[8:])}
}

func (p prefix) compare(other prefix) int {
	if p.high != other.high {
		return cmp.Compare(p.high, other.high)
	}
	return cmp.Compare(p.low, other.low)
}

// NewSorter returns a sorter that keeps about runBytes in memory, and the rest in a file in dir.
func NewSorter(dir string, runBytes int) (*Sorter, error) {
	file, err := File(dir)
	if err != nil {
		return nil, err
	}
	return &Sorter{file: file, runBytes: runBytes}, nil
}

// Add adds a copy of a record. It fails if a run cannot be written.
func (s *Sorter) Add(record []byte) error {
	// A buffer that has outgrown a small file's takes its full size at once, which leaves no copies to collect.
	start := len(s.buffer)
	if start > s.runBytes/32 && cap(s.buffer) < s.runBytes {
		s.buffer = slices.Grow(s.buffer, s.runBytes-start)
		s.entries = slices.Grow(s.entries, s.runBytes/(len(record)+entryBytes))
	}
	s.buffer = append(s.buffer, record...)
	s.entries = append(s.entries, entry{prefix: prefixOf(record), start: uint32(start), end: uint32(len(s.buffer))})
	if len(s.buffer)+entryBytes*len(s.entries) < s.runBytes {
		return nil
	}
	return s.writeRun()
}

// Close frees the sorter's room on disk.
func (s *Sorter) Close() error {
	return s.file.Close()
}

// writeRun sorts the buffer and appends it to the file, each record after its length.
func (s *Sorter) writeRun() error {
	if len(s.entries) == 0 {
		return nil
	}
	slices.SortFunc(s.entries, func(a, b entry) int {
		if a.prefix != b.prefix {
			return a.prefix.compare(b.prefix)
		}
		return bytes.Compare(s.buffer[a.start:a.end], s.buffer[b.start:b.end])
	})

	out := bufio.NewWriterSize(s.file, writeBufferBytes)
	for _, sorted := range s.entries {
		encoded := binary.AppendUvarint(out.AvailableBuffer(), uint64(sorted.end-sorted.start))
		encoded = append(encoded, s.buffer[sorted.start:sorted.end]...)
		if _, err := out.Write(encoded); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}

	end, err := s.file.Seek(0, io.SeekCurrent)
	s.runEnds = append(s.runEnds, end)
	s.buffer = s.buffer[:0]
	s.entries = s.entries[:0]
	return err
}

// Sorted yields all records in the order of their bytes, each of which is valid until the next. An error ends it.
// It can be used any number of times. Once one use has yielded a record, others can run beside it.
func (s *Sorter) Sorted() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if err := s.merge(yield); err != nil {
			yield(nil, err)
		}
	}
}

func (s *Sorter) merge(yield func([]byte, error) bool) error {
	if err := s.writeRun(); err != nil {
		return err
	}
	s.buffer = nil
	s.entries = nil

	var unfinished runHeap
	var start int64
	for _, end := range s.runEnds {
		next := &run{rest: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), readBufferBytes)}
		if err := next.advance(); err != nil {
			return err
		}
		heap.Push(&unfinished, next)
		start = end
	}

	for len(unfinished) > 0 {
		least := unfinished[0]
		if !yield(least.record, nil) {
			return nil
		}
		err := least.advance()
		switch {
		case err == nil:
			heap.Fix(&unfinished, 0)
		case errors.Is(err, io.EOF):
			heap.Pop(&unfinished)
		default:
			return err
		}
	}
	return nil
}

// run is a sorted part of the file that is being merged.
type run struct {
	record []byte
	prefix prefix
	rest   *bufio.Reader
}

// advance reads the run's next record. It returns io.EOF if there is none.
func (r *run) advance() error {
	size, err := binary.ReadUvarint(r.rest)
	if err != nil {
		return err
	}
	r.record = slices.Grow(r.record[:0], int(size))[:size]
	_, err = io.ReadFull(r.rest, r.record)
	r.prefix = prefixOf(r.record)
	return err
}

// runHeap orders runs by their records.
type runHeap []*run

func (h runHeap) Len() int      { return len(h) }
func (h runHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)   { *h = append(*h, r.(*run)) }

func (h runHeap) Less(i, j int) bool {
	if h[i].prefix != h[j].prefix {
		return h[i].prefix.compare(h[j].prefix) < 0
	}
	return bytes.Compare(h[i].record, h[j].record) < 0
}

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
