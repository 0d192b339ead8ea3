package scan

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/pace"
)

// maxWorkers is the most processors that one question uses.
const maxWorkers = 4

// tree arranges blocks under their summaries.
type tree struct {
	// roots are the blocks whose summary is not in the tree.
	roots []*block.Info
	// children has the blocks that each summary stands for, by its id.
	children map[int64][]*block.Info
}

func newTree(blocks []*block.Info) tree {
	t := tree{children: map[int64][]*block.Info{}}
	for _, info := range blocks {
		if info.Kind == block.Summary {
			t.children[info.ID] = nil
		}
	}
	for _, info := range blocks {
		if siblings, hasSummary := t.children[info.SummaryID]; hasSummary {
			t.children[info.SummaryID] = append(siblings, info)
		} else {
			t.roots = append(t.roots, info)
		}
	}
	return t
}

// leaves lists the blocks of rows among and below some blocks. It passes over all below a summary whose link filter has
// none of the selector's links, so the tree is an index from links to blocks.
func (t tree) leaves(ctx context.Context, s *selector, blocks []*block.Info) ([]*block.Info, error) {
	var leaves []*block.Info
	for _, info := range blocks {
		if info.Kind != block.Summary {
			leaves = append(leaves, info)
			continue
		}

		mayKeep, err := s.mayKeepAny(ctx, s.reader.Open(info))
		if err != nil {
			return nil, err
		}
		if !mayKeep {
			continue
		}
		below, err := t.leaves(ctx, s, t.children[info.ID])
		if err != nil {
			return nil, err
		}
		leaves = append(leaves, below...)
	}
	return leaves, nil
}

// buffers is the memory in which one goroutine scans tables.
type buffers struct {
	rows    [block.MaxSize]block.Row
	numbers [block.MaxSize]int64
	weights [block.MaxSize]int64
	counts  [block.MaxSize]int64
}

// spareBuffers spares a small question the time that it takes to clear new ones.
var spareBuffers = sync.Pool{New: func() any { return new(buffers) }}

// inParallel calls work for each item, on several goroutines. It stops at the first error.
func inParallel[Item any](ctx context.Context, items []Item, work func(Item, *buffers) error) error {
	// The work keeps ctx, since cancelling a fetch would end the snapshot's connection.
	group, untilFailure := errgroup.WithContext(ctx)
	var taken atomic.Int64

	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	if pace.IsPaced(ctx) {
		workers = 1
	}
	for range min(len(items), workers) {
		group.Go(func() error {
			memory := spareBuffers.Get().(*buffers)
			defer spareBuffers.Put(memory)

			for untilFailure.Err() == nil {
				next := int(taken.Add(1)) - 1
				if next >= len(items) {
					return nil
				}
				if err := work(items[next], memory); err != nil {
					return err
				}
				// A redirect that waits for a processor then does so for one block at most.
				runtime.Gosched()
				pace.Pause(ctx)
			}
			return untilFailure.Err()
		})
	}
	return group.Wait()
}
