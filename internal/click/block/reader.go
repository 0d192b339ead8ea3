package block

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/memo"
	"github.com/waypost/waypost/internal/pace"
	"github.com/waypost/waypost/models"
)

// Cache holds the columns that are used most, and the numbers of their links. Blocks never change, so nothing in it is
// ever stale. It is safe for concurrent use.
type Cache struct {
	columns memo.Cache[columnKey, *Column]
	links   memo.Cache[models.WorkspaceID, *LinkNumbers]
	// clicks has single clicks of which a reader wanted only a few in their block.
	clicks     memo.Cache[clickKey, *clickdata.Click]
	lastSerial atomic.Int64
}

type columnKey struct {
	blockID int64
	part    Part
	// serial is that of the numbers in a column of links, and 0 for any other.
	serial int64
}

type clickKey struct {
	blockID int64
	row     Row
}

// NewCache makes a cache with room for so many bytes of columns. The numbers of links take up to half as much again,
// and single clicks a thirty-second.
func NewCache(maxBytes int) *Cache {
	// The largest workspace must still fit, or each of its reports would number all its links anew.
	weighLinks := func(_ models.WorkspaceID, links *LinkNumbers) int { return min(links.bytes(), maxBytes/3) }
	const clickBytes = 450
	weighClick := func(_ clickKey, click *clickdata.Click) int { return clickBytes + click.TextBytes() }
	return &Cache{
		columns: memo.NewWeighed(uint64(maxBytes), func(_ columnKey, column *Column) int { return column.bytes() }),
		links:   memo.NewWeighed(uint64(maxBytes/2), weighLinks),
		clicks:  memo.NewWeighed(uint64(maxBytes/32), weighClick),
	}
}

func (c *Cache) linksOf(workspaceID models.WorkspaceID) *LinkNumbers {
	links := c.links.Obtain(workspaceID, func() *LinkNumbers {
		return &LinkNumbers{Serial: c.lastSerial.Add(1)}
	})
	// The numbers grow, so they are weighed again.
	c.links.Set(workspaceID, links)
	return links
}

// ErrCorrupted is in the error of a Fetch if the database itself has found the parts' bytes spoiled.
var ErrCorrupted = errors.New("the database cannot read it")

// Fetch reads some parts of a block from the database. It leaves out those that are not there.
type Fetch func(ctx context.Context, blockID int64, parts Parts) ([]StoredPart, error)

// Reader reads the blocks of one snapshot of the database. It is safe for concurrent use, and fetches one at a time.
type Reader struct {
	cache *Cache

	fetching sync.Mutex
	fetch    Fetch

	mu sync.Mutex
	// links keeps each workspace's numbers the same for as long as the reader lives, whatever the cache drops.
	links map[models.WorkspaceID]*LinkNumbers
}

// NewReader makes a Reader.
func NewReader(cache *Cache, fetch Fetch) *Reader {
	return &Reader{cache: cache, fetch: fetch, links: map[models.WorkspaceID]*LinkNumbers{}}
}

// KeepLinksOf makes a new reader number links as an earlier one did, so that sets of links stay valid.
func (r *Reader) KeepLinksOf(earlier *Reader) {
	r.links = maps.Clone(earlier.links)
}

// Links returns the numbers of a workspace's links.
func (r *Reader) Links(workspaceID models.WorkspaceID) *LinkNumbers {
	r.mu.Lock()
	defer r.mu.Unlock()

	if r.links[workspaceID] == nil {
		r.links[workspaceID] = r.cache.linksOf(workspaceID)
	}
	return r.links[workspaceID]
}

// Open returns a stored block as a table. It reads nothing yet.
func (r *Reader) Open(info *Info) *Table {
	return &Table{Info: info, reader: r, links: r.Links(info.WorkspaceID)}
}

// load fills in some columns of a stored block's table, from the cache or else from the database.
func (r *Reader) load(ctx context.Context, table *Table, parts Parts) error {
	var missing Parts
	for part := range parts.All() {
		column, isCached := r.cache.columns.Get(table.keyOf(part))
		table.columns[part] = column
		if !isCached {
			missing |= PartsOf(part)
		}
	}
	if missing == 0 {
		return nil
	}

	r.fetching.Lock()
	fetched, err := r.fetch(ctx, table.ID, missing)
	r.fetching.Unlock()
	if errors.Is(err, ErrCorrupted) {
		return &DamageError{Block: *table.Info, Part: slices.Collect(missing.All())[0], Cause: err}
	}
	if err != nil {
		return err
	}

	for part := range missing.All() {
		pace.Pause(ctx)
		var stored StoredPart
		if i := slices.IndexFunc(fetched, func(p StoredPart) bool { return p.Part == part }); i >= 0 {
			stored = fetched[i]
		}
		column, err := decodePart(table.Info, stored, table.links)
		if err != nil {
			return &DamageError{Block: *table.Info, Part: part, Cause: err}
		}
		table.columns[part] = column
		if !table.isPassing {
			r.cache.columns.Set(table.keyOf(part), column)
		}
	}
	return nil
}

// fewRows is the most rows of a block that are cached as single clicks.
const fewRows = 32

// ReadClicks returns some rows of a block of clicks, which must not be changed.
//
// A quiet link has a click or two in each of many blocks, whose columns would fill the cache. So for a few rows the
// cache keeps the clicks instead.
func (r *Reader) ReadClicks(ctx context.Context, info *Info, rows []Row) ([]*clickdata.Click, error) {
	isFew := len(rows) <= fewRows
	clicks := make([]*clickdata.Click, len(rows))
	if isFew {
		for i, row := range rows {
			clicks[i], _ = r.cache.clicks.Get(clickKey{blockID: info.ID, row: row})
		}
		if !slices.Contains(clicks, nil) {
			return clicks, nil
		}
	}

	table := r.Open(info)
	table.isPassing = isFew
	var read Rows
	if err := table.Read(ctx, rows, &read); err != nil {
		return nil, err
	}
	for i, row := range rows {
		clicks[i] = &read.Clicks[i]
		if isFew {
			clicks[i] = new(read.Clicks[i].Clone())
			r.cache.clicks.Set(clickKey{blockID: info.ID, row: row}, clicks[i])
		}
	}
	return clicks, nil
}
