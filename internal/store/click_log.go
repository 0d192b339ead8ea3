package store

import (
	"context"
	"errors"
	"slices"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/scan"
	"github.com/waypost/waypost/models"
)

// clicksPerWalkStep keeps the snapshot of each step of a ClickWalk short, and bounds its memory.
const clicksPerWalkStep = 30_000

// ClicksAfter reads the first clicks in the positions (after, through], in order.
// It leaves it to the caller to apply the filter's tags, and to pass over the clicks of erased links.
func (s *Snapshot) ClicksAfter(
	ctx context.Context,
	filter ClickFilter,
	after, through int64,
	limit int,
) ([]*clickdata.Click, error) {
	picked, err := s.resolveIDs(ctx, filter, clickdata.AllTime())
	if err != nil {
		return nil, err
	}
	filter.TagKeys = nil
	page := scan.Page{Order: scan.OldestFirst, After: after, Through: through, Limit: limit}
	return s.search(ctx, filter, picked, page)
}

// ClickAt reads the click at a position, of any workspace. It returns nil if there is none.
func (s *Snapshot) ClickAt(ctx context.Context, position int64) (*clickdata.Click, error) {
	click, readErr := s.filteredClickAt(ctx, ClickFilter{}, position)
	if _, isDamage := errors.AsType[*block.DamageError](readErr); !isDamage {
		return click, readErr
	}
	s.cache.noteDamage(readErr)

	// The workspaces' blocks overlap, so the click may be in a sound one of another workspace.
	workspaceIDs, err := s.WorkspacesWithClicks(ctx, position-1, position)
	for _, id := range workspaceIDs {
		click, _ := s.filteredClickAt(ctx, ClickFilter{WorkspaceID: id}, position)
		if click != nil {
			return click, nil
		}
	}
	return nil, errors.Join(readErr, err)
}

func (s *Snapshot) filteredClickAt(ctx context.Context, filter ClickFilter, position int64) (*clickdata.Click, error) {
	clicks, err := s.ClicksAfter(ctx, filter, position-1, position, 1)
	if err != nil || len(clicks) == 0 {
		return nil, err
	}
	return clicks[0], nil
}

// ClicksBefore reads the last clicks before a position whose visits lie in a range of time, last recorded first.
func (s *Snapshot) ClicksBefore(
	ctx context.Context,
	filter ClickFilter,
	times clickdata.Range,
	before int64,
	limit int,
) ([]*clickdata.Click, error) {
	picked, err := s.resolve(ctx, filter, s.kept(times))
	if err != nil {
		return nil, err
	}
	return s.search(ctx, filter, picked, scan.Page{Order: scan.NewestFirst, Through: before - 1, Limit: limit})
}

// LatestClicks reads the last clicks in a range by the time of the visit, latest first. An import or a late journal
// makes that order differ from the log's. Unless before is nil, the clicks all come after that one in this order.
func (s *Snapshot) LatestClicks(
	ctx context.Context,
	filter ClickFilter,
	times clickdata.Range,
	before *clickdata.Click,
	limit int,
) ([]*clickdata.Click, error) {
	if before != nil {
		times.To = min(times.To, before.UnixMicro+1)
	}
	picked, err := s.resolve(ctx, filter, s.kept(times))
	if err != nil {
		return nil, err
	}
	page := scan.Page{Order: scan.LatestVisitFirst, Through: s.Head.Position, Follows: before, Limit: limit}
	return s.search(ctx, filter, picked, page)
}

// kept returns the part of a range whose single clicks have not expired.
func (s *Snapshot) kept(times clickdata.Range) clickdata.Range {
	return clickdata.Range{From: max(times.From, s.KeptFrom), To: times.To}
}

// search reads a page from the head and the blocks. picked is the filter as the blocks take it.
func (s *Snapshot) search(
	ctx context.Context, filter ClickFilter, picked scan.Filter, page scan.Page,
) ([]*clickdata.Click, error) {
	search := scan.NewSearch(s.blocks, picked, page)

	head := headQuery{filter: filter, times: picked.Times, page: page}
	if len(filter.TagKeys) > 0 || picked.Hidden != nil || filter.LinkIDs != nil {
		// The search may pass over some of the rows, so Postgres cannot know how many it needs.
		head.page.Limit = 0
	}
	if err := s.eachHeadClick(ctx, head, search.AddClick); err != nil {
		return nil, err
	}

	blocks, err := s.blocksOf(ctx, filter, picked.Times, &page)
	if err != nil {
		return nil, err
	}
	if err := search.AddBlocks(ctx, blocks); err != nil {
		return nil, err
	}
	return search.Clicks(ctx)
}

// HasExpired reports whether retention has removed the click at a position. It looks for the click itself,
// because one that was stored late can expire long before those around it, and must not take their cursors along.
func (s *Snapshot) HasExpired(ctx context.Context, position int64) (bool, error) {
	if position > s.ExpiredThrough || s.ExpiredThrough == 0 {
		return false, nil
	}
	click, err := s.ClickAt(ctx, position)
	if err != nil {
		return false, err
	}
	return click == nil, nil
}

// LastClickedLinks lists the links behind at least so many of the last clicks, of all workspaces, each once.
func (s *Store) LastClickedLinks(ctx context.Context, clicks int) ([]int64, error) {
	var ids []int64
	err := s.ReadClicks(ctx, func(snapshot *Snapshot) error {
		var err error
		ids, err = snapshot.lastClickedLinks(ctx, clicks)
		return err
	})
	return ids, err
}

func (s *Snapshot) lastClickedLinks(ctx context.Context, clicks int) ([]int64, error) {
	after := s.Head.Position - int64(clicks)
	ids, err := s.readIDs(ctx, `SELECT link_id FROM clicks WHERE position > $1`, parameters{max(after, s.sealed)})
	if err != nil {
		return nil, failed("read the links clicked last", err)
	}
	blocks, err := s.listBlocks(ctx, `WHERE last_position > $1 AND kind = 'clicks'`, parameters{after})
	if err != nil {
		return nil, err
	}

	// A new reader has numbered only the links that it has read.
	reader := s.passingReader()
	workspaces := map[models.WorkspaceID]bool{}
	for _, info := range blocks {
		if err := reader.Open(info).Load(ctx, block.PartsOf(block.Link)); err != nil {
			return nil, err
		}
		workspaces[info.WorkspaceID] = true
	}
	for workspaceID := range workspaces {
		ids = append(ids, reader.Links(workspaceID).IDs()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// ClickWalk goes through the clicks that the log held when the walk began, in order.
// No snapshot lasts between its steps, so an export can take as long as its reader does.
type ClickWalk struct {
	filter ClickFilter
	// picked has the links that the filter kept when the walk began, by the numbers of reader.
	picked scan.Filter
	reader *block.Reader
	// The positions (after, through] are still to be read.
	after   int64
	through int64
}

// WalkClicks begins a walk through a filter's clicks in a range of time.
func (s *Snapshot) WalkClicks(ctx context.Context, filter ClickFilter, times clickdata.Range) (*ClickWalk, error) {
	picked, err := s.resolve(ctx, filter, s.kept(times))
	if err != nil {
		return nil, err
	}
	return &ClickWalk{filter: filter, picked: picked, reader: s.blocks, through: s.Head.Position}, nil
}

// IsDone reports whether no step is left.
func (w *ClickWalk) IsDone() bool { return w.after >= w.through }

// Step reads the next clicks, which may be none. After a failure it can be called again.
// The snapshot must not have been used for anything else.
func (w *ClickWalk) Step(ctx context.Context, snapshot *Snapshot) ([]*clickdata.Click, error) {
	snapshot.blocks.KeepLinksOf(w.reader)
	page := scan.Page{Order: scan.OldestFirst, After: w.after, Through: w.through, Limit: clicksPerWalkStep}
	// The head may have to be read whole, and is long after an upgrade.
	page.Through = min(page.Through, max(w.after, snapshot.sealed)+clicksPerWalkStep)

	clicks, err := snapshot.search(ctx, w.filter, w.picked, page)
	if err != nil {
		return nil, err
	}
	w.after = page.Through
	if len(clicks) == page.Limit {
		w.after = clicks[len(clicks)-1].Position
	}
	return clicks, nil
}

// ClickRevision counts the steps of imports and erasures that have changed a workspace's clicks.
func (s *Store) ClickRevision(ctx context.Context, workspaceID models.WorkspaceID) (int64, error) {
	var revision int64
	err := s.db.NewSelect().
		Table("click_revisions").
		ColumnExpr("coalesce(max(revision), 0)").
		Where("workspace_id = ?", workspaceID).
		Scan(ctx, &revision)
	return revision, failed("read the revision of the clicks", err)
}

// queueRevision notes that a workspace's clicks have changed in a way that no subscription tells of.
func (w *logWriter) queueRevision(workspaceID models.WorkspaceID) {
	w.writes.Queue(`
		INSERT INTO click_revisions (workspace_id, revision) VALUES ($1, 1)
		ON CONFLICT (workspace_id) DO UPDATE SET revision = click_revisions.revision + 1`, workspaceID)
}
