package store

import (
	"context"
	"time"

	"github.com/uptrace/bun/dialect/pgdialect"
)

// Click is a row of the click log.
type Click struct {
	Position      int64
	At            time.Time
	WorkspaceID   int64
	LinkID        int64
	SegmentID     int64
	SegmentOffset int32
	IsBot         bool
	// ReferrerHost is empty when it is unknown.
	ReferrerHost string
}

// ClickScan asks for the first clicks in the positions (After, Through]. Its zero filters keep all.
type ClickScan struct {
	After, Through int64
	Limit          int
	WorkspaceID    int64
	LinkIDs        []int64
	OnlyPeople     bool
}

// ScanClicks reads the click log in order.
func (s *Store) ScanClicks(ctx context.Context, scan ClickScan) ([]Click, error) {
	q := s.db.NewSelect().Table("clicks").
		Column("position", "at", "workspace_id", "link_id", "segment_id", "segment_offset", "is_bot", "referrer_host").
		Where("position > ? AND position <= ?", scan.After, scan.Through).Order("position").Limit(int64(scan.Limit))
	if scan.WorkspaceID != 0 {
		q.Where("workspace_id = ?", scan.WorkspaceID)
	}
	if len(scan.LinkIDs) > 0 {
		q.Where("link_id = ANY(?)", pgdialect.Array(scan.LinkIDs))
	}
	if scan.OnlyPeople {
		q.Where("NOT is_bot")
	}
	var clicks []Click
	err := q.Scan(ctx, &clicks)
	return clicks, failed("read clicks", err)
}
