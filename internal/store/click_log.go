package store

import (
	"context"
	"math"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

const (
	// maxScannedSpans bounds the seeks of one scan. Past it the nearest spans are joined.
	maxScannedSpans = 100_000
	// positionsPerWalkStep keeps the snapshot of each step of a ClickWalk short.
	positionsPerWalkStep = 10_000
)

// ClicksAfter reads the first clicks in the positions (after, through], in order.
// It leaves the filter's tags to the caller.
func (s *Snapshot) ClicksAfter(
	ctx context.Context,
	filter ClickFilter,
	after, through int64,
	limit int,
) ([]*clickdata.Click, error) {
	scan := clickScan{
		spans:  clickdata.Spans{{First: after + 1, Last: through}},
		filter: filter,
		order:  oldestFirst,
		limit:  limit,
	}
	return scan.all(ctx, s.conn)
}

// ClickAt reads the click at a position, of any workspace. It returns nil if there is none.
func (s *Snapshot) ClickAt(ctx context.Context, position int64) (*clickdata.Click, error) {
	clicks, err := s.ClicksAfter(ctx, ClickFilter{}, position-1, position, 1)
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
	scan, err := s.planScan(ctx, filter, times)
	if err != nil {
		return nil, err
	}

	scan.spans = scan.spans.Within(0, before-1)
	scan.order = newestFirst
	scan.limit = limit
	return scan.all(ctx, s.conn)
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

// ClickWalk goes through the clicks that the log held when the walk began, in order.
// No snapshot lasts between its steps, so an export can take as long as its reader does.
type ClickWalk struct {
	// scan has the spans that are still to be read.
	scan clickScan
}

// WalkClicks begins a walk through a filter's clicks in a range of time.
func (s *Snapshot) WalkClicks(ctx context.Context, filter ClickFilter, times clickdata.Range) (*ClickWalk, error) {
	scan, err := s.planScan(ctx, filter, times)
	if err != nil {
		return nil, err
	}
	return &ClickWalk{scan: scan}, nil
}

// IsDone reports whether no step is left.
func (w *ClickWalk) IsDone() bool { return len(w.scan.spans) == 0 }

// Step reads the next clicks, which may be none. After a failure it can be called again.
func (w *ClickWalk) Step(ctx context.Context, snapshot *Snapshot) ([]*clickdata.Click, error) {
	chunk, err := w.scan.firstChunk(ctx, snapshot.conn, positionsPerWalkStep)
	if err != nil {
		return nil, err
	}
	w.scan.spans = w.scan.spans.Within(chunk.through+1, math.MaxInt64)
	return chunk.clicks, nil
}

// planScan makes the scan for a filter's clicks in a range of time.
func (s *Snapshot) planScan(ctx context.Context, filter ClickFilter, times clickdata.Range) (clickScan, error) {
	filter, err := s.resolveLinks(ctx, filter)
	if err != nil {
		return clickScan{}, err
	}

	kept := clickdata.Range{From: max(times.From, s.KeptFrom), To: times.To}
	spans, err := s.locate(ctx, filter, kept)
	if err != nil {
		return clickScan{}, err
	}
	return clickScan{spans: spans, filter: filter, times: &times}, nil
}

// locate finds spans that hold all of a resolved filter's clicks in a range: those of its rollups, and the tail.
func (s *Snapshot) locate(ctx context.Context, filter ClickFilter, times clickdata.Range) (clickdata.Spans, error) {
	grains := filter.spanGrains()
	finest := grains[len(grains)-1]
	periods := times.Outer(finest).Cover(grains)

	found := spanList{spans: s.tail()}
	err := s.eachRollup(ctx, filter, periods, rollupFields{spans: true}, func(row *rollupRow) { found.add(row.Spans) })
	if err != nil {
		return nil, err
	}
	return found.merged(), nil
}

// spanList gathers any number of spans in bounded memory.
type spanList struct {
	spans clickdata.Spans
}

func (l *spanList) add(spans clickdata.Spans) {
	l.spans = append(l.spans, spans...)
	if len(l.spans) > 2*maxScannedSpans {
		l.spans = l.merged()
	}
}

// merged returns the spans ready for a scan. It reuses the list's memory.
func (l *spanList) merged() clickdata.Spans {
	return l.spans.Merge(maxScannedSpans)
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
